//! `list!`, `map!` and `value!`.

#![expect(missing_docs, reason = "only the macros' expansions name these items")]

use std::marker::PhantomData;

use super::arg::{Arg, Unify};
use super::list::List;
use super::map::Map;
use super::node::Node;
use super::reference::Reference;
use super::token::{Dynamic, Null, Token};
use super::value::{self, IntoValue};

/// Builds a [`List`] from literals and tokens of one type. Items are borrowed, and a `None` is left out.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let zone = stack.variable::<String>("zone", |v| v);
/// assert_eq!(stack.render(list!["a", zone])?, r#"["a", var.zone]"#);
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! list {
    ($($item:expr),* $(,)?) => {{
        let items = $crate::__macros::collector();
        $(let items = $crate::__macros::item(items, &$item);)*
        items.into_list()
    }};
}

/// Builds a [`Map`] from pairs of literals and tokens. Both are borrowed, and an entry with `None` is left out.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let team = stack.variable::<String>("team", |v| v);
/// let tags = map![("tier", "web"), ("team", team)];
/// assert_eq!(stack.render(tags)?, r#"{ tier = "web", team = var.team }"#);
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! map {
    ($(($key:expr, $value:expr $(,)?)),* $(,)?) => {{
        let entries = $crate::__macros::collector();
        $(let entries = $crate::__macros::entry(entries, &$key, &$value);)*
        entries.into_map()
    }};
}

/// Builds a `Token<Dynamic>` from a JSON-like tree with Rust values and tokens in it, as keys too.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let bucket = stack.variable::<String>("bucket", |v| v);
/// let statement = value!({ "Action": ["s3:GetObject"], "Resource": template!("{bucket}/*"), "Sid": null });
/// assert_eq!(stack.render(statement)?, r#"{ Action = ["s3:GetObject"], Resource = "${var.bucket}/*", Sid = null }"#);
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! value {
    ($($tree:tt)+) => {
        $crate::__macros::value!(($crate) $($tree)+)
    };
}

/// Items whose common type so far is `R`.
pub struct Collector<R>(Vec<(Node, Node)>, PhantomData<R>);

pub fn collector() -> Collector<Token<Null>> {
    Collector(Vec::new(), PhantomData)
}

// Not methods, since the compiler would report an unmet bound as a missing method.
pub fn item<R: Reference + Unify<V::Type>, V: IntoValue>(items: Collector<R>, item: V) -> Collector<R::Output> {
    items.with(Node::Unset, item.node())
}

pub fn entry<R: Reference + Unify<V::Type>, V: IntoValue>(
    entries: Collector<R>,
    key: impl Arg<Token<String>>,
    value: V,
) -> Collector<R::Output> {
    entries.with(value::key(&key), value.node())
}

impl<R: Reference> Collector<R> {
    fn with<Next>(mut self, key: Node, value: Node) -> Collector<Next> {
        self.0.push((key, value));
        Collector(self.0, PhantomData)
    }

    pub fn into_list(self) -> List<R> {
        List::from_node(Node::list(self.0.into_iter().map(|(_, item)| item)))
    }

    pub fn into_map(self) -> Map<R> {
        Map::from_node(Node::object(self.0))
    }
}

pub fn leaf(value: impl IntoValue) -> Token<Dynamic> {
    Token::from_node(value.node())
}

pub fn key(key: impl Arg<Token<String>>) -> Token<String> {
    Token::from_node(value::key(&key))
}

pub fn array<const N: usize>(items: [Token<Dynamic>; N]) -> Token<Dynamic> {
    leaf(items)
}

pub fn object<const N: usize>(entries: [(Token<String>, Token<Dynamic>); N]) -> Token<Dynamic> {
    leaf(entries)
}
