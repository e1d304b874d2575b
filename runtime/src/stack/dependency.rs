//! Elements as a whole, as `depends_on` and `moved` name them.

use super::element::Element;
use super::kinds::InGraph;
use crate::expr::node::{Form, Node};
use crate::{List, Map, Reference};

/// An element, one of its instances, or all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element",
    note = "pass the handle itself, not one of its attributes"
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

/// What `depends_on` takes: an element, one of its instances, or all of them.
pub trait Dependency: Whole<Element: Element<Kind: InGraph>> {}

impl<W: Whole<Element: Element<Kind: InGraph>>> Dependency for W {}

/// What `depends_on` lists for `other`. The engine takes no token as an index there, and waits for all instances anyway.
pub fn dependencies(other: &impl Dependency) -> Node {
    let other = other.node();
    if other.place().is_some() {
        return Node::list([other]);
    }
    let elements = Node::descendants([&other]).filter_map(|node| match node.form()? {
        Form::Element(id) if other.origin().is_none_or(|origin| std::ptr::eq(origin, id)) => Some(node.clone()),
        _ => None,
    });
    Node::list(elements)
}
