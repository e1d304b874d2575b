//! Elements as a whole, as `depends_on` and `moved` name them.

use terrabind_untyped::tree::node::{Form, Node};

use super::element::Element;
use super::kinds::InGraph;
use crate::{IntoValue, List, Map, Reference};

/// An element, one of its instances, or all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "pass the handle itself, not its address or one of its attributes"
)]
pub trait Whole: Reference {
    type Element: Element;
}

impl<E: Element> Whole for E {
    type Element = E;
}

impl<E: Element> Whole for List<E> {
    type Element = E;
}

impl<E: Element> Whole for Map<E> {
    type Element = E;
}

/// What `depends_on` takes: an element, one of its instances, or all of them; or a `Vec` or an `Option` of elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "pass the handle itself, not its address or one of its attributes",
    note = "for elements of several types, make one call for each"
)]
pub trait Dependency: IntoValue<Type: Whole<Element: Element<Kind: InGraph>>> {}

impl<V: IntoValue<Type: Whole<Element: Element<Kind: InGraph>>>> Dependency for V {}

/// The addresses that `depends_on` lists for `other`. An instance that is picked by a token becomes its whole element:
/// the engine takes no token as an index there, and waits for all instances anyway.
pub fn dependencies(other: &impl Dependency) -> Node {
    let other = other.node();
    Node::list(other.items().unwrap_or(std::slice::from_ref(&other)).iter().flat_map(addresses))
}

fn addresses(other: &Node) -> Vec<Node> {
    if other.place().is_some() {
        return vec![other.clone()];
    }
    let elements = Node::descendants([other]).filter_map(|node| match node.form()? {
        Form::Element(id) if other.origin().is_none_or(|origin| std::ptr::eq(origin, id)) => Some(node.clone()),
        _ => None,
    });
    elements.collect()
}
