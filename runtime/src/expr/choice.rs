//! A choice between two values that leaves both as they are. The engine's conditional converts them to one type, so
//! that `false ? { a = "x" } : { a = 1 }` holds the text `"1"`.

use std::collections::BTreeMap;

use super::layers::Layers;
use super::member::{Member, Nesting};
use super::node::{Form, Node};
use super::reference::Class;

/// What `member` is set to: `then` if `condition` holds.
///
/// It is a plain conditional where that converts no string, number or bool. That makes a map of objects with different
/// keys, and a state that holds the map would take an object for a change. So where it is sure to reshape a value, and
/// only may convert one, it stays too.
pub fn choice(member: &Member, condition: Node, then: Node, otherwise: Node) -> Node {
    let is_open = [&then, &otherwise].iter().all(|value| !value.is_absent() && value.check_limits().is_ok());
    if member.nesting != Nesting::Plain || !is_open || !converts(member.layers, vec![&then, &otherwise]) {
        return Node::conditional(condition, then, otherwise);
    }
    either(condition, then, otherwise)
}

/// Like a conditional that converts nothing.
pub fn either(condition: Node, then: Node, otherwise: Node) -> Node {
    // Each stays behind the condition, which may guard it. Null has a type in common with anything.
    let guarded =
        [(then, Node::Null), (Node::Null, otherwise)].map(|(a, b)| Node::conditional(condition.clone(), a, b));
    Node::list(guarded).key(Node::conditional(condition, Node::integer(0), Node::integer(1)))
}

/// Follows the engine through the groups of values that it gives one type.
fn converts(layers: Layers, values: Vec<&Node>) -> bool {
    let typed_levels = std::iter::successors(Some(layers), |it| Some(it.inner())).map_while(Layers::outer).count();
    let (mut pending, mut has_doubt, mut reshapes) = (vec![(values, 0)], false, false);
    while let Some((group, level)) = pending.pop() {
        let size = group.len();
        let group = Vec::from_iter(group.into_iter().map(any_branch).filter(|value| !value.is_absent()));
        let known = Vec::from_iter(group.iter().map(|value| class(value)).filter(|class| *class != Class::Unknown));
        let is_choice = |value: &&Node| matches!((value.form(), value.parts()), (Some(Form::Key), [list, _]) if list.items().is_some());
        if known.iter().any(|class| *class != known[0]) || group.iter().any(is_choice) {
            return true;
        }
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        group.iter().flat_map(|value| items(value)).for_each(|(key, item)| columns.entry(key).or_default().push(item));
        let is_structure =
            known.first() == Some(&Class::Structure) || group.iter().any(|it| it.layers().outer().is_some());
        // A typed member converts either value anyway, and dynamic values on their own may be structures.
        let is_dynamic = |value: &&Node| matches!(value, Node::Tree(tree) if tree.class == Some(Class::Unknown));
        let is_untyped = if group.iter().any(is_dynamic) { !known.is_empty() } else { level > typed_levels };
        has_doubt |= known.len() < group.len() && is_untyped;
        // A null gets a type, and `[]` beside a list becomes a list.
        reshapes |= group.len() < size || (known.len() < group.len() && is_structure);
        if columns.values().all(|column| column.len() == group.len()) {
            pending.extend(columns.into_values().map(|column| (column, level + 1)));
        } else {
            reshapes = true;
            pending.push((columns.into_values().flatten().collect(), level + 1));
        }
    }
    has_doubt && !reshapes
}

/// The branches of a conditional end with one type, so one speaks for both.
fn any_branch(mut value: &Node) -> &Node {
    while let (Some(Form::Conditional), [_, then, otherwise]) = (value.form(), value.parts()) {
        value = if then.is_absent() { otherwise } else { then };
    }
    value
}

fn class(value: &Node) -> Class {
    match (value, value.form()) {
        (Node::Text(_), _) | (_, Some(Form::Template)) => Class::String,
        (Node::Number(_), _) => Class::Number,
        (Node::Bool(_), _) => Class::Bool,
        (Node::Body(_), _) | (_, Some(Form::List | Form::Object)) => Class::Structure,
        (Node::Tree(tree), _) => tree.class.unwrap_or(Class::Unknown),
        (Node::Unset | Node::Null, _) => Class::Unknown,
    }
}

/// The items of a structure that is written out, by their literal key or else their position.
fn items(value: &Node) -> Vec<(Result<&str, usize>, &Node)> {
    match (value, value.entries()) {
        (Node::Body(body), _) => body.entries().iter().map(|entry| (Ok(entry.key.name()), &entry.value)).collect(),
        (_, Some(entries)) => {
            entries.iter().zip(0..).map(|([key, item], at)| (key.as_text().ok_or(at), item)).collect()
        }
        _ => value.items().unwrap_or_default().iter().zip(0..).map(|(item, at)| (Err(at), item)).collect(),
    }
}
