//! `list!`, `map!` and `value!`.

#![expect(missing_docs, reason = "only the macros' expansions name these items")]

use std::marker::PhantomData;
use std::str::Chars;
use std::{iter, slice};

use terrabind_untyped::tree::node::Node;

use super::arg::{Arg, Unify};
use super::list::List;
use super::map::Map;
use super::reference::Reference;
use super::token::{Dynamic, Null, Number, Token};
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
    ($($item:expr),* $(,)?) => {
        $crate::__macros::Collector::into_list($crate::__macros::collection!(($crate) $((($item)))*))
    };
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
    ($(($key:expr, $value:expr $(,)?)),* $(,)?) => {
        $crate::__macros::Collector::into_map($crate::__macros::collection!(($crate) $((($key) ($value)))*))
    };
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

// These are free functions, since for a method the compiler would report an unmet bound as a missing method.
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

pub type Text = Token<String>;
pub type Numeral = Token<Number>;
pub type Flag = Token<bool>;

/// Adds literals of the type `T`, from a table in the format that [`tree`] takes. If `have_keys` is true, the table has
/// a key before each literal.
pub fn constants<R: Reference + Unify<T>, T>(
    Collector(mut items, _): Collector<R>,
    have_keys: bool,
    shape: &str,
    texts: &[&str],
) -> Collector<R::Output> {
    let mut table = Table { shape: shape.chars(), texts: texts.iter(), parts: [].iter() };
    while let Some(first) = table.next() {
        items.push(if have_keys { (first, table.next().unwrap_or_default()) } else { (Node::Unset, first) });
    }
    Collector(items, PhantomData)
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

pub fn key(key: impl Arg<Token<String>>) -> Token<Dynamic> {
    Token::from_node(Token::<String>::from_node(value::key(&key)).node())
}

/// Builds what `value!` has written as a table, in which each character of `shape` is one piece.
///
/// `[` opens a list, `{` an object, and `.` closes either. `s` and `n` take a string or a number from `texts`, and `?`
/// takes one of the `parts`. `t`, `f` and `0` are true, false and null.
pub fn tree(shape: &str, texts: &[&str], parts: &[Token<Dynamic>]) -> Token<Dynamic> {
    Token::from_node(
        Table { shape: shape.chars(), texts: texts.iter(), parts: parts.iter() }.next().unwrap_or_default(),
    )
}

struct Table<'a> {
    shape: Chars<'a>,
    texts: slice::Iter<'a, &'a str>,
    parts: slice::Iter<'a, Token<Dynamic>>,
}

impl Iterator for Table<'_> {
    type Item = Node;

    /// The next value, or `None` at the end of a list or an object.
    fn next(&mut self) -> Option<Node> {
        Some(match self.shape.next()? {
            '[' => leaf_of(Node::list(Vec::from_iter(self))),
            '{' => leaf_of(Node::object(Vec::from_iter(iter::from_fn(|| Some((self.next()?, self.next()?)))))),
            's' => Node::user_text(self.texts.next()?),
            'n' => Node::Number((*self.texts.next()?).into()),
            '?' => self.parts.next()?.node(),
            't' => Node::Bool(true),
            'f' => Node::Bool(false),
            '0' => Node::Null,
            _ => return None,
        })
    }
}

/// Marks a tree as a dynamic value.
fn leaf_of(node: Node) -> Node {
    Token::<Dynamic>::from_node(node).node()
}
