//! Numbers as strings, also inside collections. Null stays null.

use super::node::Node;
use super::operators;
use super::repeat::Loop;

pub fn to_string(number: Node) -> Node {
    match number {
        Node::Number(digits) => Node::Text(digits),
        Node::Unset | Node::Null => number,
        number => Node::call("tostring", [number]),
    }
}

pub fn items(list: Node, convert: fn(Node) -> Node) -> Node {
    match list.items() {
        Some(items) => Node::list(items.iter().cloned().map(convert)),
        None => in_engine(Loop::over_values(list), convert),
    }
}

pub fn values(map: Node, convert: fn(Node) -> Node) -> Node {
    if let Some(entries) = map.entries() {
        return Node::object(entries.iter().map(|[key, value]| (key.clone(), convert(value.clone()))));
    }
    let each = Loop::over_entries(map);
    in_engine(Loop { key: each.key_variable.clone(), ..each }, convert)
}

fn in_engine(each: Loop, convert: fn(Node) -> Node) -> Node {
    let collection = each.collection.clone();
    if collection.is_absent() {
        return collection;
    }
    let converted = Loop { value: convert(each.value_variable.clone()), ..each }.into_node();
    Node::conditional(operators::is_null(collection), Node::Null, converted)
}
