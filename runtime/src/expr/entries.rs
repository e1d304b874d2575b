//! Loops that read both the key and the value.

use std::marker::PhantomData;

use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::operators;
use terrabind_untyped::tree::repeat::Loop;

use super::arg::Arg;
use super::list::{List, keyed};
use super::map::Map;
use super::reference::Reference;
use super::token::{Dynamic, Number, Token};
use super::value::IntoValue;

/// The keys and values of a collection, for a `for` expression or an `_each` setter.
///
/// It comes from [`List::enumerate`], [`List::entries`] or [`Token::entries`].
#[derive(Clone)]
#[must_use]
pub struct Entries<K, R>(pub(crate) Loop, PhantomData<fn() -> (K, R)>);

opaque!(Entries<K, R>);

impl<R: Reference> List<R> {
    /// Each item with its position. A [`filter`](Entries::filter) leaves the positions as they were.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let zones = stack.variable::<Vec<String>>("zones", |v| v);
    /// let spare = zones.enumerate().filter(|at, _| at.gt(0)).to_map(|at, zone| (zone, at));
    /// assert_eq!(stack.render(spare)?, "{ for key, value in var.zones : value => key if key > 0 }");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn enumerate(&self) -> Entries<Token<Number>, R> {
        Entries::over(self.node().ordered())
    }

    /// Each item with the key that the engine gives it: its position in a list, and in a set the item itself.
    pub fn entries(&self) -> Entries<Token<Dynamic>, R> {
        Entries::over(self.node())
    }

    /// Like [`map`](Self::map), but always writes a `for` expression and never a splat. A splat gives a list where a
    /// `for` gives a tuple, and the difference shows in the state.
    pub fn to_list<V: IntoValue>(&self, transform: impl FnOnce(R) -> V) -> List<V::Type> {
        self.entries().to_list(|_, item| transform(item))
    }
}

impl Token<Dynamic> {
    /// The keys and values, whether this turns out to be a list, a set, a map or an object.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let rules = stack.variable::<Dynamic>("rules", |v| v);
    /// let ports = rules.entries().to_list(|_, rule| rule.attribute::<Number>("port"));
    /// assert_eq!(stack.render(ports)?, "[for key, value in var.rules : value.port]");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn entries(&self) -> Entries<Self, Self> {
        Entries::over(self.node())
    }
}

impl<K: Reference, R: Reference> Entries<K, R> {
    /// The entries for which `keep` is true.
    pub fn filter<C: Arg<Token<bool>>>(&self, keep: impl FnOnce(K, R) -> C) -> Self {
        let (earlier, more) = (self.0.condition.clone(), self.apply(keep).node());
        let condition = if earlier.is_set() { operators::and(earlier, more) } else { more };
        Self(Loop { condition, ..self.0.clone() }, PhantomData)
    }

    /// The list of what `transform` makes of each entry.
    pub fn to_list<V: IntoValue>(&self, transform: impl FnOnce(K, R) -> V) -> List<V::Type> {
        List::from_node(Loop { value: self.apply(transform).node().or_null(), ..self.0.clone() }.into_node())
    }

    /// Builds a map. `entry` gives the new key and value for each entry.
    pub fn to_map<Key: Arg<Token<String>>, V: IntoValue>(&self, entry: impl FnOnce(K, R) -> (Key, V)) -> Map<V::Type> {
        Map::from_node(keyed(self.0.clone(), self.apply(entry)).into_node())
    }

    /// Like [`to_map`](Self::to_map), but keys may repeat: each gets the list of its values.
    pub fn group_by<Key: Arg<Token<String>>, V: IntoValue>(
        &self,
        entry: impl FnOnce(K, R) -> (Key, V),
    ) -> Map<List<V::Type>> {
        Map::from_node(Loop { grouped: true, ..keyed(self.0.clone(), self.apply(entry)) }.into_node())
    }

    pub(crate) fn over(collection: Node) -> Self {
        Self(Loop::over_entries(collection), PhantomData)
    }

    pub(crate) fn apply<T>(&self, to: impl FnOnce(K, R) -> T) -> T {
        to(K::from_node(self.0.key_variable.clone()), R::from_node(self.0.value_variable.clone()))
    }
}
