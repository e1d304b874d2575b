//! A choice between two values that leaves both as they are. The engine's conditional converts them to one type, so
//! that `false ? { a = "x" } : { a = 1 }` holds the text `"1"`.

use super::member::{Member, Nesting, Primitive};
use super::node::{Class, Form, Node};

/// The value for `member` that is `then` if `condition` holds, and `otherwise` if not.
///
/// A plain conditional is easier to read, and is written where it cannot change the value: if the engine converts the
/// result to the member's type anyway, or both values are strings, both numbers or both bools.
pub fn choice(member: &Member, is_in_document: bool, condition: Node, then: Node, otherwise: Node) -> Node {
    let has_own_type = member.nesting != Nesting::Plain || !(member.primitive == Primitive::Dynamic || is_in_document);
    let is_alike = scalar_class(&then).is_some_and(|class| Some(class) == scalar_class(&otherwise));
    if has_own_type || is_alike || then.is_absent() || otherwise.is_absent() {
        Node::conditional(condition, then, otherwise)
    } else {
        either(condition, then, otherwise)
    }
}

/// Like a conditional that converts nothing.
pub fn either(condition: Node, then: Node, otherwise: Node) -> Node {
    // Each value stays within a conditional, since it may only be valid when its branch is taken. The other branch is
    // null, which has a type in common with anything, so nothing is converted.
    let guarded =
        [(then, Node::Null), (Node::Null, otherwise)].map(|(a, b)| Node::conditional(condition.clone(), a, b));
    Node::list(guarded).key(Node::conditional(condition, Node::integer(0), Node::integer(1)))
}

/// The class of a value that is known to be a string, a number or a bool, and otherwise `None`.
fn scalar_class(mut value: &Node) -> Option<Class> {
    // The branches of a conditional end with one type, unless one is a number and the other a string.
    while let (Some(Form::Conditional), [_, then, otherwise]) = (value.form(), value.parts()) {
        if !otherwise.is_absent() && !then.is_absent() && own_class(then) != Some(Class::String) {
            return own_class(then).filter(|class| Some(*class) == own_class(otherwise));
        }
        value = if then.is_absent() { otherwise } else { then };
    }
    own_class(value)
}

fn own_class(value: &Node) -> Option<Class> {
    match (value, value.form()) {
        (Node::Text(_), _) | (_, Some(Form::Template)) => Some(Class::String),
        (Node::Number(_), _) => Some(Class::Number),
        (Node::Bool(_), _) => Some(Class::Bool),
        (Node::Tree(tree), _) => tree.class.filter(|class| !matches!(class, Class::Structure | Class::Unknown)),
        (Node::Body(_) | Node::Unset | Node::Null, _) => None,
    }
}
