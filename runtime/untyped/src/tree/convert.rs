//! Numbers and bools as strings, also inside collections. Null stays null.

use super::layers::{Collection, Layers};
use super::node::{Class, Form, Node};
use super::operators;
use super::repeat::Loop;

pub fn to_string(value: Node) -> Node {
    match value {
        Node::Number(digits) => Node::Text(digits),
        Node::Bool(flag) => Node::text(&flag.to_string()),
        Node::Unset | Node::Null => value,
        value => Node::call("tostring", [value]),
    }
}

/// Converts every leaf of a value with these `layers` to a string. Even a list of strings may hold other leaves, as
/// `list![1, "a"]` does.
pub fn to_texts(value: Node, layers: Layers) -> Node {
    let inner = |item: Node| to_texts(item, layers.inner());
    match (&value, layers.outer()) {
        (Node::Tree(tree), _) if matches!(tree.form, Form::Added) => Node::tree(
            Form::Added,
            tree.parts.iter().map(|more| to_texts(more.clone(), layers)).collect(),
            value.layers(),
        ),
        (Node::Tree(tree), None)
            if !matches!(tree.class, Some(Class::Number | Class::Bool)) && !matches!(tree.form, Form::Variable(_)) =>
        {
            value
        }
        (Node::Text(_), None) => value,
        (_, None) => to_string(value),
        (_, Some(Collection::Map)) => values(value, inner),
        (_, Some(_)) => items(value, inner),
    }
}

pub fn items(list: Node, convert: impl Fn(Node) -> Node) -> Node {
    match list.items() {
        Some(items) => Node::list(items.iter().cloned().map(convert)),
        None => in_engine(Loop::over_values(list), convert),
    }
}

pub fn values(map: Node, convert: impl Fn(Node) -> Node) -> Node {
    if let Some(entries) = map.entries() {
        return Node::object(entries.iter().map(|[key, value]| (key.clone(), convert(value.clone()))));
    }
    let each = Loop::over_entries(map);
    in_engine(Loop { key: each.key_variable.clone(), ..each }, convert)
}

fn in_engine(each: Loop, convert: impl Fn(Node) -> Node) -> Node {
    let collection = each.collection.clone();
    if collection.is_absent() {
        return collection;
    }
    let converted = Loop { value: convert(each.value_variable.clone()), ..each }.into_node();
    Node::conditional(operators::is_null(collection), Node::Null, converted)
}
