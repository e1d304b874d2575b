//! Iterators over a `HashMap` or a `HashSet`, whose order differs from one run of the program to the next.
//!
//! No trait tells them from other iterators, so they are known by the name of their type, which also names what an
//! adapter such as `map` wraps.

use terrabind_untyped::tree::node::{Form, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Fixed,
    /// Each run gives the same items, in another order.
    Shuffled,
    /// The items themselves depend on the order, as after `enumerate` or `take`.
    Arbitrary,
}

impl Order {
    pub fn of<I: Iterator>() -> Self {
        Self::of_type(std::any::type_name::<I>())
    }

    fn of_type(name: &str) -> Self {
        let modules = ["collections::hash::map::", "collections::hash::set::", "hashbrown::map::", "hashbrown::set::"];
        let mut items = modules.iter().flat_map(|module| name.split(module).skip(1));
        // `HashMap` or `HashSet` itself in the name is the type of an item, as in a slice of maps, and not an iterator.
        if items.all(|item| item.starts_with("Hash")) {
            return Self::Fixed;
        }
        let is_order_free = |adapter: &str| {
            let module = adapter.split("::").next().unwrap_or_default();
            ["map", "filter", "filter_map", "flatten", "cloned", "copied", "chain", "peekable", "inspect", "fuse"]
                .contains(&module)
        };
        if name.split("iter::adapters::").skip(1).all(is_order_free) { Self::Shuffled } else { Self::Arbitrary }
    }

    /// Sorts a list or map that was made from an iterator with this order, so that every run gives the same result.
    /// Where that is not possible, it returns an invalid node, which synthesis reports.
    ///
    /// A list is not sorted unless it `is_set`: positions in a list matter, and no sorting could know which order was
    /// meant.
    pub fn settle(self, collection: Node, is_set: bool) -> Node {
        match (self, collection.entries(), collection.items()) {
            (Self::Fixed, ..) => collection,
            (Self::Shuffled, Some(entries), _) => {
                let mut entries = entries.to_vec();
                entries.sort_by_cached_key(|[key, _]| contents(key));
                Node::object(entries.into_iter().map(Into::into))
            }
            (Self::Shuffled, _, Some(items)) if is_set || items.len() < 2 => {
                let mut items = items.to_vec();
                items.sort_by_cached_key(contents);
                Node::list(items)
            }
            _ => Node::invalid(
                "these items come from a `HashMap` or a `HashSet`, whose order differs on every run, so every plan \
                 would show a change; use a `BTreeMap` or a `BTreeSet`, or sort a `Vec` of them in Rust",
            ),
        }
    }
}

/// A sort key for `value`: the literals and names in it, which tell it apart from the other items.
fn contents(value: &Node) -> Vec<String> {
    let own = |node: &Node| match (node, node.form()) {
        (Node::Text(text) | Node::Number(text), _) | (_, Some(Form::Attribute(text))) => text.to_string(),
        (Node::Bool(flag), _) => flag.to_string(),
        (Node::Body(body), _) => body.entries().iter().map(|entry| entry.key.name()).collect(),
        (_, Some(Form::Member(member))) => member.name.to_owned(),
        (_, Some(Form::Element(id))) => id.index.to_string(),
        _ => String::new(),
    };
    // A value that is past the limits is refused later, so it needs no key.
    if value.check_limits().is_ok() { Node::descendants([value]).map(own).collect() } else { Vec::new() }
}
