//! Typed reads of an instance, or of a block in one.

use std::fmt;
use std::marker::PhantomData;

use terrabind::__preview::tree::node::Node;
use terrabind::{List, Reference, Result};

use crate::{Content, Seen};

/// An instance or one of its blocks, which is read through the getters of `R`.
pub struct View<'p, R> {
    content: Content<'p>,
    /// What the getters read, if that is not `content`.
    outputs: Option<Content<'p>>,
    getters: PhantomData<fn() -> R>,
}

impl<'p, R: Reference> View<'p, R> {
    pub(crate) fn new(content: Content<'p>) -> Self {
        Self { content, outputs: None, getters: PhantomData }
    }

    /// The view of a module's call, whose members are its inputs, and whose getters read its outputs.
    pub(crate) fn of_module(inputs: Content<'p>, outputs: Content<'p>) -> Self {
        Self { outputs: Some(outputs), ..Self::new(inputs) }
    }

    /// The value of a getter, or of any expression over getters: `queue.get(|q| q.name())`.
    #[track_caller]
    pub fn get<T: Reference>(&self, getter: impl FnOnce(R) -> T) -> Result<Seen<T::Value>> {
        self.content(getter)?.read::<T>()
    }

    /// What is known of a getter's value, to read or compare its parts.
    #[track_caller]
    pub fn content<T: Reference>(&self, getter: impl FnOnce(R) -> T) -> Result<Content<'p>> {
        let this = self.outputs.as_ref().unwrap_or(&self.content);
        this.preview.evaluate(&getter(R::from_node(Node::word("self"))).node(), Some(this))
    }

    /// What is known of all its members, to read them by name. Those of a module are its inputs, with their defaults.
    pub fn members(&self) -> &Content<'p> {
        &self.content
    }

    /// Whether the configuration gives an argument a value that is not empty, such as another resource's ARN.
    #[track_caller]
    pub fn is_set<T: Reference>(&self, getter: impl FnOnce(R) -> T) -> Result<Seen<bool>> {
        Ok(self.content(getter)?.is_set())
    }

    /// A view of each block or object that the configuration puts into a list. The items of a set come in the order in
    /// which they are written.
    #[track_caller]
    pub fn each<T: Reference>(&self, getter: impl FnOnce(R) -> List<T>) -> Result<Seen<Vec<View<'p, T>>>> {
        let content = self.content(getter)?;
        let items = if content.is_left_out() { Seen::Known(Vec::new()) } else { content.items() };
        Ok(items.map(|items| items.into_iter().map(View::new).collect()))
    }
}

impl<R> fmt::Debug for View<'_, R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("View").field(&self.content.address()).finish()
    }
}
