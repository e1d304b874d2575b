//! The model that both printers read. Its expressions hold no handles or variables, only words.

use std::borrow::Cow;

use crate::expr::node::Node;
use crate::expr::token::Scalar;

pub struct Block {
    pub name: Cow<'static, str>,
    pub labels: Vec<String>,
    /// Whether others of its name may follow, which makes it an array in JSON.
    pub repeats: bool,
    pub items: Vec<Item>,
    /// The index of the element that it is.
    pub element: Option<usize>,
}

pub enum Item {
    Attribute(Attribute),
    Block(Block),
    /// Sets the items before it apart from those after it.
    Gap,
}

pub struct Attribute {
    pub name: Cow<'static, str>,
    pub value: Node,
    pub reading: Reading,
    /// The index of the local that it is.
    pub element: Option<usize>,
}

/// How the engine reads a string of JSON at some position. HCL is the same for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Template,
    Verbatim,
    /// As an expression, without `${}`.
    Bare,
}

impl Block {
    pub fn new(name: impl Into<Cow<'static, str>>, items: Vec<Item>) -> Self {
        Self { name: name.into(), labels: Vec::new(), repeats: false, items, element: None }
    }

    pub fn prevents_destroy(&self) -> bool {
        let is_guard = |item: &Item| matches!(item, Item::Attribute(it) if it.name == "prevent_destroy" && bool::read(&it.value) == Some(true));
        self.items
            .iter()
            .any(|item| matches!(item, Item::Block(it) if it.name == "lifecycle" && it.items.iter().any(is_guard)))
    }
}

impl Item {
    pub fn attribute(name: impl Into<Cow<'static, str>>, value: Node, reading: Reading) -> Self {
        Self::Attribute(Attribute { name: name.into(), value, reading, element: None })
    }
}
