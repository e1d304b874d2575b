//! A choice between two values that leaves both as they are. The engine's conditional converts them to one type, so
//! that `false ? { a = "x" } : { a = 1 }` holds the text `"1"`.

use std::collections::HashSet;
use std::mem::discriminant;

use super::layers::Layers;
use super::member::{Member, Nesting};
use super::node::{Form, Node};

/// What `member` is set to: `then` if `condition` holds. It is a plain conditional where that converts nothing.
pub fn choice(member: &Member, condition: Node, then: Node, otherwise: Node) -> Node {
    let values = [&then, &otherwise];
    let is_open = |value: &&Node| !value.is_absent() && value.check_limits().is_ok();
    if member.nesting != Nesting::Plain || !values.iter().all(is_open) || !may_convert(member.layers, values) {
        return Node::conditional(condition, then, otherwise);
    }
    // Each stays behind the condition, which may guard it. Null has a type in common with anything.
    let guarded =
        [(then, Node::Null), (Node::Null, otherwise)].map(|(a, b)| Node::conditional(condition.clone(), a, b));
    Node::list(guarded).key(Node::conditional(condition, Node::integer(0), Node::integer(1)))
}

/// Whether the values hold different types, or tokens within a structure that the member's type says nothing of.
fn may_convert(layers: Layers, values: [&Node; 2]) -> bool {
    let typed_levels = std::iter::successors(Some(layers), |it| Some(it.inner())).map_while(Layers::outer).count();
    let (mut literals, mut has_token, mut is_untyped) = (HashSet::new(), false, false);
    let mut pending = Vec::from(values.map(|value| (value, 0)));
    while let Some((node, level)) = pending.pop() {
        is_untyped |= level > typed_levels;
        match (node, node.form(), node.parts()) {
            (Node::Unset | Node::Null, ..) => {}
            (Node::Body(body), ..) => pending.extend(body.values().map(|value| (value, level + 1))),
            (_, Some(Form::List), items) => pending.extend(items.iter().map(|item| (item, level + 1))),
            (_, Some(Form::Object), parts) => pending.extend(parts.iter().skip(1).step_by(2).map(|it| (it, level + 1))),
            // Its branches end with one type, so one speaks for both.
            (_, Some(Form::Conditional), [_, a, b]) => pending.push((if a.is_absent() { b } else { a }, level)),
            // An earlier choice.
            (_, Some(Form::Key), [list, _]) if list.items().is_some() => return true,
            (_, Some(Form::Template), _) => _ = literals.insert((discriminant(&Node::text("")), level)),
            (Node::Tree(_), ..) => has_token = true,
            (literal, ..) => _ = literals.insert((discriminant(literal), level)),
        }
    }
    literals.len() > 1 || (has_token && is_untyped)
}
