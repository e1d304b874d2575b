//! Builds the expressions that cut a value down to its used parts (its projection), and those that record which of its
//! parts are marked sensitive.
//!
//! Only the engine knows a value's type, so each expression finds it out by trying. None of them can fail.
//! The engine evaluates the arguments of `try` twice, so the expression for a part never stands within a `try`: time
//! would double with each level.

use super::usage::Usage;
use crate::tree::layers::Layers;
use crate::tree::node::{Form, Node};
use crate::tree::operators::{equals, is_null, not};
use crate::tree::repeat::Loop;

/// `value` without the parts that `usage` leaves out. A part that `value` lacks is absent from the result too.
pub fn projected(value: &Node, usage: &Usage) -> Node {
    project(value, usage, false)
}

/// Projects `value`. `is_unified` says whether the engine will convert the result and other projections to one type.
fn project(value: &Node, usage: &Usage, is_unified: bool) -> Node {
    if usage.is_whole {
        return value.clone();
    }
    let is_unified = is_unified || usage.is_unified;
    let null = only_if(is_null(value.clone()), Node::Null);
    if usage.each.is_none() && !usage.keeps_type && !usage.names_position() {
        return bind(attributes(value, usage, is_unified), |object| Node::call("try", [null, object.clone()]));
    }
    // A splat fails on a null of a list type, but not on an untyped null, so the null keeps its type. A null that is to
    // be unified must lose its type, since that differs from the type of any projection.
    let null = if usage.keeps_type && !is_unified { only_if(is_null(value.clone()), value.clone()) } else { null };
    let are_items_unified = is_unified || usage.keeps_type;
    map_items(value, usage, null, |key, item| {
        let project = |usage: &Usage| project(item, usage, are_items_unified);
        let unnamed = match &usage.each {
            Some(each) => project(each),
            None if usage.keeps_type && has_whole_items(usage) => null_like(item),
            None => Node::Null,
        };
        if usage.named.is_empty() {
            return unnamed;
        }
        let named = usage.named.keys().map(|name| (Node::text(name), project(&usage.item(Some(name)))));
        Node::call("merge", [Node::object([(key.clone(), unnamed)]), Node::object(named)]).key(key.clone())
    })
}

/// Whether each item either crosses whole or not at all, so that the items keep their type.
fn has_whole_items(usage: &Usage) -> bool {
    usage.each.is_none() && usage.named.values().all(|item| item.is_whole)
}

fn null_like(value: &Node) -> Node {
    Node::conditional(Node::Bool(true), Node::Null, value.clone())
}

/// An object with the used attributes of `value`. Each attribute is picked by a loop, since within a loop it has only
/// its own marks and not those of its object.
fn attributes(value: &Node, usage: &Usage, is_unified: bool) -> Node {
    let object = choose(is_map(value), value.clone(), Node::object([]));
    let mut attributes = Vec::new();
    for (name, usage) in &usage.named {
        let each = Loop::over_entries(object.clone());
        let (key, value) = (each.key_variable.clone(), project(&each.value_variable, usage, is_unified));
        attributes.push(Loop { condition: equals(key.clone(), Node::text(name)), key, value, ..each }.into_node());
    }
    match attributes.len() {
        0 => Node::object([]),
        1 => attributes.remove(0),
        _ => Node::call("merge", attributes),
    }
}

/// Which parts of `value` are marked sensitive. At the last of the `levels`, a mark anywhere within a part counts.
pub fn marks(value: &Node, levels: usize) -> Node {
    let is_sensitive = |value: Node| {
        // The `try` is for engines that do not have `issensitive` yet.
        (Node::text("is_sensitive"), Node::call("try", [Node::call("issensitive", [value]), Node::Bool(true)]))
    };
    if levels == 0 {
        return Node::object([is_sensitive(Node::call("jsonencode", [value.clone()]))]);
    }
    let each = Loop::over_entries(choose(is_indexable(value), value.clone(), Node::list([])));
    let items = Loop { key: each.key_variable.clone(), value: marks(&each.value_variable, levels - 1), ..each };
    Node::object([is_sensitive(value.clone()), (Node::text("items"), items.into_node())])
}

/// `value` with the marks that [`marks`] found in it.
pub fn marked(value: &Node, marks: Node, levels: usize) -> Node {
    let is_sensitive = marks.clone().attribute("is_sensitive", Layers::NONE);
    let mark = |value: &Node| choose(is_sensitive, Node::call("sensitive", [value.clone()]), value.clone());
    if levels == 0 {
        return mark(value);
    }
    let of_items = marks.attribute("items", Layers::NONE);
    let usage = Usage { keeps_type: true, reads_keys: true, ..Usage::default() };
    let mark_item = |key: &Node, item: &Node| marked(item, of_items.key(key.clone()), levels - 1);
    bind(map_items(value, &usage, only_if(is_null(value.clone()), value.clone()), mark_item), mark)
}

/// An expression for the collection of what `transform` makes of each key and item of `value`. The expression `null` is
/// tried first: it gives the result if `value` is null, and fails otherwise.
///
/// The collection is a tuple or an object, unless the usage keeps the type of a list or a map. A value that is not a
/// collection stays as it is, and so does a set whose keys are read.
fn map_items(value: &Node, usage: &Usage, null: Node, transform: impl FnOnce(&Node, &Node) -> Node) -> Node {
    let is_collection = Node::call("can", [Loop { value: Node::Null, ..Loop::over_values(value.clone()) }.into_node()]);
    let is_mapped = if usage.reads_keys { is_indexable(value) } else { is_collection };
    let mut collection = choose(is_mapped.clone(), value.clone(), Node::list([]));
    if !usage.named.is_empty() {
        // A splat gives the items of a set their positions.
        collection = bind(collection, |it| choose(is_map(it), it.clone(), splat(it)));
    }
    let each = Loop::over_entries(collection);
    let mut items = Loop { value: transform(&each.key_variable, &each.value_variable), ..each }.into_node();
    if usage.keeps_type {
        // The keys of an object are a tuple, and those of a map are a list. No list equals `[]`.
        let is_tuple = Node::call("try", [equals(no_indexes(value), Node::list([])), Node::Bool(false)]);
        items = bind(items, |items| choose(is_tuple, items.clone(), list_if_possible(items, value, usage)));
    }
    bind(items, |items| {
        let entries = Node::call("zipmap", [Node::call("keys", [value.clone()]), items.clone()]);
        Node::call("try", [null, entries, only_if(is_mapped, items.clone()), value.clone()])
    })
}

/// The tuple `items`, which are the projected items of `collection`, as a list.
fn list_if_possible(items: &Node, collection: &Node, usage: &Usage) -> Node {
    // Without an item, the list's type has to come from the type of the collection.
    let empty = only_if_empty(collection);
    let empty = Node::call("try", [Node::call("values", [empty.clone()]), splat(&empty)]);
    let empty = bind(empty, |empty| emptied(&example_list(empty, usage)));

    // A projected null has no type, and `tolist` refuses it beside an object. So it gets the type of another item.
    let each = Loop::over_values(items.clone());
    let other = Loop { condition: not(is_null(each.value.clone())), ..each }.into_node().key(Node::integer(0));
    let typed = bind(other, |other| {
        let each = Loop::over_values(items.clone());
        Loop { value: Node::conditional(Node::Bool(true), each.value.clone(), other.clone()), ..each }.into_node()
    });
    Node::call("try", [empty, Node::call("tolist", [items.clone()]), Node::call("tolist", [typed]), items.clone()])
}

/// A list with the type that the projection of the empty list `empty` should have. It relies on a splat over an empty
/// list having the type that the splat's path leads to.
fn example_list(empty: &Node, usage: &Usage) -> Node {
    fn example(empty: &Node, usage: &Usage) -> Node {
        let column = |key: Node| Node::of(Form::Splat, [empty.clone(), Node::word("").key(key)]);
        if usage.is_whole {
            return Node::call("try", [Node::call("one", [empty.clone()]), Node::Null]);
        }
        if usage.keeps_type {
            return example_list(&column(Node::integer(0)), usage);
        }
        Node::object(
            usage.named.iter().map(|(name, part)| (Node::text(name), example(&column(Node::text(name)), part))),
        )
    }
    let item = if has_whole_items(usage) { Usage::whole() } else { usage.item(None) };
    Node::call("tolist", [Node::list([example(empty, &item)])])
}

/// Converts a projection to a list. It falls back on a splat where `tolist` fails, since the items have no common type
/// if some are null.
pub fn as_list(projection: Node, layers: Layers) -> Node {
    Node::call_as("try", [Node::call("tolist", [projection.clone()]), splat(&projection)], layers)
}

fn splat(value: &Node) -> Node {
    Node::of(Form::Splat, [value.clone(), Node::word("")])
}

/// Whether `value` is a map or an object.
pub fn is_map(value: &Node) -> Node {
    Node::call("can", [Node::call("keys", [value.clone()])])
}

/// Whether `value` is a list or a tuple.
pub fn is_sequence(value: &Node) -> Node {
    Node::call("can", [emptied(value)])
}

/// Whether `value` is a collection, but no set.
fn is_indexable(value: &Node) -> Node {
    Node::call("can", [no_indexes(value)])
}

/// An empty tuple for a tuple or an object, an empty list for a list or a map, and a failure for anything else.
fn no_indexes(value: &Node) -> Node {
    Node::call("try", [emptied(&Node::call("keys", [value.clone()])), emptied(value)])
}

fn emptied(sequence: &Node) -> Node {
    Node::call("slice", [sequence.clone(), Node::integer(0), Node::integer(0)])
}

/// Evaluates `value` once, and lets `body` use it many times, like a `let`. It is written as a loop over one item.
pub fn bind(value: Node, body: impl FnOnce(&Node) -> Node) -> Node {
    let each = Loop::over_values(Node::list([value]));
    Loop { value: body(&each.value_variable), ..each }.into_node().key(Node::integer(0))
}

/// Picks `then` or `otherwise` by indexing a tuple. A conditional would convert both values to one type, and give the
/// result the marks of both.
pub fn choose(condition: Node, then: Node, otherwise: Node) -> Node {
    Node::list([then, otherwise]).key(Node::conditional(condition, Node::integer(0), Node::integer(1)))
}

/// An expression that gives `value` if `condition` holds, and fails otherwise.
fn only_if(condition: Node, value: Node) -> Node {
    Node::list([value]).key(Node::conditional(condition, Node::integer(0), Node::integer(1)))
}

/// An expression that gives `collection` if it is empty, and fails otherwise.
fn only_if_empty(collection: &Node) -> Node {
    Node::list([collection.clone()]).key(Node::call("length", [collection.clone()]))
}
