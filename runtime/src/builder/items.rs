//! What an `_each` setter repeats over.

use terrabind_untyped::tree::node::Node;
use terrabind_untyped::tree::repeat::Loop;

use super::{Blank, Builder, Finished};
use crate::expr::arg::Arg;
use crate::expr::entries::Entries;
use crate::expr::hash_order::Order;
use crate::expr::list::List;
use crate::expr::map::Map;
use crate::expr::reference::Reference;
use crate::expr::token::Token;
use crate::expr::value::{self, IntoValue};

/// The result of repeating a closure over some items: either the keys and values that it gave, or a loop for the engine
/// to run. Keys are unset for a list.
pub enum Repeated {
    Now(Vec<(Node, Node)>),
    InEngine(Loop),
}

/// What an `_each` setter takes: a Rust iterator, which is run now, or a [`List`] or [`Map`], which the engine runs.
///
/// The item of a map is its key and its value.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither an iterator, a `List` nor a `Map`")]
pub trait Items {
    /// What the closure receives.
    type Item;

    #[doc(hidden)]
    fn order() -> Order {
        Order::Fixed
    }

    #[doc(hidden)]
    fn repeat(self, build: impl FnMut(Self::Item) -> (Node, Node)) -> Repeated;
}

impl<I: IntoIterator> Items for I {
    type Item = I::Item;

    fn order() -> Order {
        Order::of::<I::IntoIter>()
    }

    fn repeat(self, build: impl FnMut(I::Item) -> (Node, Node)) -> Repeated {
        Repeated::Now(self.into_iter().map(build).collect())
    }
}

impl<R: Reference> Items for &List<R> {
    type Item = R;

    fn repeat(self, mut build: impl FnMut(R) -> (Node, Node)) -> Repeated {
        let list = self.node();
        if let Some(items) = list.items() {
            return items.iter().cloned().map(R::from_node).repeat(build);
        }
        let each = Loop::over_values(list);
        let (key, value) = build(R::from_node(each.value_variable.clone()));
        Repeated::InEngine(Loop { key, value, ..each })
    }
}

impl<R: Reference> Items for &Map<R> {
    type Item = (Token<String>, R);

    fn repeat(self, build: impl FnMut(Self::Item) -> (Node, Node)) -> Repeated {
        self.entries().repeat(build)
    }
}

impl<R: Reference> Items for List<R> {
    type Item = R;

    fn repeat(self, build: impl FnMut(R) -> (Node, Node)) -> Repeated {
        (&self).repeat(build)
    }
}

impl<R: Reference> Items for Map<R> {
    type Item = (Token<String>, R);

    fn repeat(self, build: impl FnMut(Self::Item) -> (Node, Node)) -> Repeated {
        (&self).repeat(build)
    }
}

impl<K: Reference, R: Reference> Items for Entries<K, R> {
    type Item = (K, R);

    fn repeat(self, mut build: impl FnMut(Self::Item) -> (Node, Node)) -> Repeated {
        let (key, value) = self.apply(|key, value| build((key, value)));
        Repeated::InEngine(Loop { key, value, ..self.0 })
    }
}

impl<K: Reference, R: Reference> Items for &Entries<K, R> {
    type Item = (K, R);

    fn repeat(self, build: impl FnMut(Self::Item) -> (Node, Node)) -> Repeated {
        self.clone().repeat(build)
    }
}

/// [`Items`] that are pairs of a key and a value, for the `_each` setter of a map.
#[diagnostic::on_unimplemented(message = "the items of `{Self}` are not pairs of a key and a value")]
pub trait KeyedItems: Items {
    #[doc(hidden)]
    fn key(item: &Self::Item) -> Node;
}

impl<K: Arg<Token<String>>, V, I: Items<Item = (K, V)>> KeyedItems for I {
    fn key((key, _): &(K, V)) -> Node {
        value::key(key)
    }
}

/// A closure that takes the blank builder `S` and an item of `I`, and sets at least the required arguments.
pub trait BuildEach<S: Builder, I: Items>: FnMut(Blank<S>, I::Item) -> <Self as BuildEach<S, I>>::Built {
    /// What the closure returns.
    type Built: Builder;
}

impl<S: Builder, I: Items, B: Builder<Complete = S> + Finished, F: FnMut(Blank<S>, I::Item) -> B> BuildEach<S, I>
    for F
{
    type Built = B;
}
