//! Operators in the tree.

use super::node::{Form, Node, Operator, Precedence};

pub fn binary(left: Node, symbol: &'static str, precedence: Precedence, right: Node) -> Node {
    Node::of(Form::Binary(Operator { symbol, precedence }), [left, right])
}

pub fn and(left: Node, right: Node) -> Node {
    binary(left, "&&", Precedence::And, right)
}

pub fn not(condition: Node) -> Node {
    match (condition.form(), condition.parts()) {
        (Some(Form::Binary(Operator { symbol: "==", precedence })), [left, right]) => {
            binary(left.clone(), "!=", *precedence, right.clone())
        }
        _ => Node::of(Form::Unary('!'), [condition]),
    }
}

pub fn is_null(value: Node) -> Node {
    equals(value, Node::Null)
}

pub fn equals(left: Node, right: Node) -> Node {
    binary(left, "==", Precedence::Equality, right)
}

pub fn has_items(collection: Node) -> Node {
    binary(Node::call("length", [collection]), ">", Precedence::Comparison, Node::integer(0))
}
