//! Lists and sets.

use std::marker::PhantomData;

use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::repeat::Loop;

use super::arg::Arg;
use super::map::Map;
use super::reference::Reference;
use super::token::{Number, Token};
use super::value::{self, IntoValue};

/// A list or a set of tokens or references, whose length may be known only once the engine runs.
///
/// The closures of its methods run once, on a stand-in for the item, and become a `for` expression or a splat.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let ports = stack.variable::<Vec<Number>>("ports", |v| v);
/// let addresses = ports.filter(|port| port.gt(1023)).map(|port| template!("localhost:{port}"));
/// assert_eq!(stack.render(&addresses)?, r#"[for item in var.ports : "localhost:${item}" if item > 1023]"#);
/// # terrabind::Result::Ok(())
/// ```
pub struct List<R>(Node, PhantomData<fn() -> R>);

crate::__generated_reference!(List<R> where Reference);

impl<R: Reference> Reference for List<R> {
    type Value = Vec<R::Value>;
    type Editor = R::Editor;
    type Leaf = R::Leaf;

    fn from_node(node: Node) -> Self {
        Self(node, PhantomData)
    }

    fn read(literal: &Node) -> Option<Self::Value> {
        literal.items()?.iter().map(R::read).collect()
    }
}

impl<R: Reference> Default for List<R> {
    fn default() -> Self {
        Self::from_node(Node::list([]))
    }
}

impl<R: Reference> List<R> {
    /// Converts a Rust collection to a list: `List::of(["a", "b"])`.
    pub fn of(items: impl IntoValue<Type = Self>) -> Self {
        Self::from_node(items.node())
    }

    /// The item at `index`, from zero. A set is first put in the engine's order.
    pub fn get(&self, index: impl Arg<Token<Number>>) -> R {
        R::from_node(self.node().position(index.node()))
    }

    /// The number of items.
    pub fn length(&self) -> Token<Number> {
        let written_out = self.0.items().map(|items| Node::integer(items.len()));
        Token::from_node(written_out.unwrap_or_else(|| Node::call("length", [self.node()])))
    }

    /// The list of what `transform` makes of each item. A plain path into the item becomes a splat.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let users = stack.variable::<Vec<Dynamic>>("users", |v| v);
    /// let ids = users.map(|user| user.attribute::<Vec<Dynamic>>("roles").map(|role| role.attribute::<Number>("id")));
    /// assert_eq!(stack.render(ids)?, "var.users[*].roles[*].id");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn map<V: IntoValue>(&self, transform: impl FnOnce(R) -> V) -> List<V::Type> {
        self.each(|each, item| Loop { value: transform(item).node().or_null(), ..each })
    }

    /// The items for which `keep` is true.
    #[must_use]
    pub fn filter<C: Arg<Token<bool>>>(&self, keep: impl FnOnce(R) -> C) -> Self {
        self.each(|each, item| Loop { condition: keep(item).node(), ..each })
    }

    /// Builds a map of the items, each under the key that `key` gives for it. Use it to pass a list to `for_each`.
    pub fn key_by<K: Arg<Token<String>>>(&self, key: impl FnOnce(R) -> K) -> Map<R> {
        self.each(|each, item| Loop { key: value::key(&key(item)), ..each })
    }

    /// Builds a map. `entry` gives the key and the value for each item.
    pub fn to_map<K: Arg<Token<String>>, V: IntoValue>(&self, entry: impl FnOnce(R) -> (K, V)) -> Map<V::Type> {
        self.each(|each, item| keyed(each, entry(item)))
    }

    /// Like [`to_map`](Self::to_map), but keys may repeat: each gets the list of its values.
    pub fn group_by<K: Arg<Token<String>>, V: IntoValue>(&self, entry: impl FnOnce(R) -> (K, V)) -> Map<List<V::Type>> {
        self.each(|each, item| Loop { grouped: true, ..keyed(each, entry(item)) })
    }

    fn each<Output: Reference>(&self, complete: impl FnOnce(Loop, R) -> Loop) -> Output {
        let each = Loop::over_values(self.node());
        let item = R::from_node(each.value_variable.clone());
        Output::from_node(complete(each, item).into_node())
    }
}

pub fn keyed(each: Loop, (key, value): (impl IntoValue, impl IntoValue)) -> Loop {
    Loop { key: value::key(&key), value: value.node().or_null(), ..each }
}
