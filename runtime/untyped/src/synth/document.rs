//! The model that both printers read. Its expressions hold no handles or variables, only words.

use std::borrow::Cow;

use crate::tree::node::Node;

#[derive(Clone)]
pub struct Block {
    pub name: Cow<'static, str>,
    pub labels: Vec<String>,
    /// Whether more blocks of the same name may follow. If so, the blocks are an array in JSON.
    pub repeats: bool,
    pub items: Vec<Item>,
    /// The index of the element that this block comes from.
    pub element: Option<usize>,
}

#[derive(Clone)]
pub enum Item {
    Attribute(Attribute),
    Block(Block),
    /// Sets the items before it apart from those after it.
    Gap,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: Cow<'static, str>,
    pub value: Node,
    pub reading: Reading,
    /// The index of the local that this attribute comes from.
    pub element: Option<usize>,
}

/// How the engine reads a JSON string at some position. In HCL output, this makes no difference.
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
}

impl Item {
    pub fn attribute(name: impl Into<Cow<'static, str>>, value: Node, reading: Reading) -> Self {
        Self::Attribute(Attribute { name: name.into(), value, reading, element: None })
    }
}
