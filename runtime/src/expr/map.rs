//! Maps.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use terrabind_untyped::tree::layers::Collection;
use terrabind_untyped::tree::merge::overlaid;
use terrabind_untyped::tree::node::Node;

use super::arg::{Arg, Optional};
use super::entries::Entries;
use super::list::List;
use super::reference::Reference;
use super::token::{Number, Token};
use super::value::{self, IntoValue};

/// A map from strings to tokens or references, whose keys may be known only once the engine runs.
///
/// The closures of its methods run once, on stand-ins for the key and the value, and become a `for` expression.
///
/// ```
/// use std::collections::BTreeMap;
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let ports = stack.variable::<BTreeMap<String, Number>>("ports", |v| v);
/// let secure = ports.filter(|_, port| port.eq(443)).to_list(|name, _| name);
/// assert_eq!(stack.render(secure)?, "[for key, value in var.ports : key if value == 443]");
/// # terrabind::Result::Ok(())
/// ```
pub struct Map<R>(Node, PhantomData<fn() -> R>);

crate::__generated_reference!(Map<R> where Reference);

impl<R: Reference> Reference for Map<R> {
    type Value = BTreeMap<String, R::Value>;
    type Editor = R::Editor;
    type Leaf = Self;

    fn from_node(node: Node) -> Self {
        Self(node, PhantomData)
    }

    fn read(literal: &Node) -> Option<Self::Value> {
        literal.entries()?.iter().map(|[key, value]| Some((key.as_text()?.to_owned(), R::read(value)?))).collect()
    }
}

impl<R: Reference> Default for Map<R> {
    fn default() -> Self {
        Self::from_node(Node::object([]))
    }
}

impl<R: Reference> Map<R> {
    /// Converts a Rust map, or a collection of pairs, to a map: `Map::of([("team", "web")])`.
    pub fn of(entries: impl IntoValue<Type = Self>) -> Self {
        Self::from_node(entries.node())
    }

    /// The value under `key`.
    pub fn get(&self, key: impl Arg<Token<String>>) -> R {
        R::from_node(self.node().key(value::key(&key)))
    }

    /// The number of entries.
    pub fn length(&self) -> Token<Number> {
        Token::from_node(Node::call("length", [self.node()]))
    }

    /// The keys, sorted.
    pub fn keys(&self) -> List<Token<String>> {
        self.listed("keys")
    }

    /// The values, in the order of their keys.
    pub fn values(&self) -> List<R> {
        self.listed("values")
    }

    /// Merges this map with `later`, whose value wins where both have a key. If both maps are written out entry by
    /// entry, so is the result.
    #[must_use]
    pub fn merge(&self, later: impl Arg<Self, Optional>) -> Self {
        let (earlier, later) = (self.node(), later.node());
        if later.is_absent() {
            return self.clone();
        }
        Self::from_node(overlaid(earlier, later))
    }

    /// The same keys, with what `transform` makes of each entry.
    pub fn map<V: IntoValue>(&self, transform: impl FnOnce(Token<String>, R) -> V) -> Map<V::Type> {
        self.to_map(|key, value| (key.clone(), transform(key, value)))
    }

    /// The entries for which `keep` is true.
    #[must_use]
    pub fn filter<C: Arg<Token<bool>>>(&self, keep: impl FnOnce(Token<String>, R) -> C) -> Self {
        self.entries().filter(keep).to_map(|key, value| (key, value))
    }

    /// The list of what `transform` makes of each entry, in the order of the keys.
    pub fn to_list<V: IntoValue>(&self, transform: impl FnOnce(Token<String>, R) -> V) -> List<V::Type> {
        self.entries().to_list(transform)
    }

    /// Builds another map. `entry` gives the new key and value for each entry.
    pub fn to_map<K: Arg<Token<String>>, V: IntoValue>(
        &self,
        entry: impl FnOnce(Token<String>, R) -> (K, V),
    ) -> Map<V::Type> {
        self.entries().to_map(entry)
    }

    /// Like [`to_map`](Self::to_map), but keys may repeat: each gets the list of its values.
    pub fn group_by<K: Arg<Token<String>>, V: IntoValue>(
        &self,
        entry: impl FnOnce(Token<String>, R) -> (K, V),
    ) -> Map<List<V::Type>> {
        self.entries().group_by(entry)
    }

    fn listed<Item: Reference>(&self, function: &'static str) -> List<Item> {
        List::from_node(Node::call_as(function, [self.node()], self.0.layers().inner().inside(Collection::List)))
    }

    pub(crate) fn entries(&self) -> Entries<Token<String>, R> {
        Entries::over(self.node())
    }
}
