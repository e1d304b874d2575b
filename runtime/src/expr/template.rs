//! What `template!` expands to.

#![expect(missing_docs, reason = "only the macros' expansions name these items")]

use std::fmt::Display;

use terrabind_untyped::tree::node::{Class, Form, Node};

use super::arg::{Fits, Required, Satisfies};
use super::reference::Reference;
use super::token::{Dynamic, Token};
use super::value::IntoValue;

/// Builds a `Token<String>` from text, Rust values and tokens, with the syntax of `format!`.
///
/// The text is literal: `${` and `%{` mean nothing in it. A Rust value may have a format such as `{:03}`; a token may
/// not, since its value is unknown here.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let domain = stack.variable::<String>("domain", |v| v);
/// let host = template!("node-{:02}.{domain}", 7);
/// assert_eq!(stack.render(&host)?, r#""node-07.${var.domain}""#);
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! template {
    ($format:literal $(, $argument:expr)* $(,)?) => {
        $crate::__macros::template!(($crate) ($format) $(($argument))*)
    };
}

/// A part of a template, and whether it is known to be a string.
pub struct Piece(Node, bool);

pub fn text(text: &str) -> Piece {
    Piece(Node::user_text(text), true)
}

pub fn join(pieces: Vec<Piece>) -> Token<String> {
    let literal: Option<String> = pieces.iter().map(|Piece(node, _)| Token::<String>::read(node)).collect();
    Token::from_node(match (literal, pieces.as_slice()) {
        (Some(text), _) => Node::text(&text),
        // To the engine a lone `"${x}"` is `x` itself, whatever its type.
        (None, [Piece(only, true)]) => only.clone(),
        (None, [Piece(only, false)]) => Node::call("tostring", [only.clone()]),
        (None, _) => Node::of(Form::Template, pieces.into_iter().map(|Piece(node, _)| node).collect::<Vec<_>>()),
    })
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be part of a string",
    note = "of a resource or a block, take an attribute, such as `.id()`",
    note = "`functions::jsonencode` makes a string of any collection, and `functions::join` of a list of strings"
)]
pub trait Interpolates {}

#[diagnostic::do_not_recommend]
impl<R: Fits<Token<String>>> Interpolates for R {}
#[diagnostic::do_not_recommend]
impl Interpolates for Token<Dynamic> {}

#[diagnostic::on_unimplemented(
    message = "a token cannot take a format such as `{{:?}}` or `{{:>8}}`",
    note = "its value is unknown until the engine runs; `functions::format(\"%02d\", list![token])` formats it there"
)]
pub trait Formattable {}

/// Wraps an argument of `template!`. Method lookup tries the traits that are implemented on `Argument` first, so those
/// on `&Argument` act as fallbacks.
pub struct Argument<'a, V: ?Sized>(pub &'a V);

pub trait AsValue {
    type Value: IntoValue + ?Sized;

    fn piece(&self) -> Piece
    where
        <Self::Value as IntoValue>::Type: Interpolates,
        <Self::Value as IntoValue>::Presence: Satisfies<Required>;
}

impl<V: IntoValue + ?Sized> AsValue for Argument<'_, V> {
    type Value = V;

    fn piece(&self) -> Piece {
        Piece(self.0.node(), V::Type::CLASS == Class::String)
    }
}

pub trait AsDisplay {
    fn piece(&self) -> Piece;
}

impl<V: Display + ?Sized> AsDisplay for &Argument<'_, V> {
    fn piece(&self) -> Piece {
        text(&self.0.to_string())
    }
}

/// A token, a list or a map, behind any number of `&`.
pub trait Symbolic {}

impl<T> Symbolic for Token<T> {}
impl<R> Symbolic for super::list::List<R> {}
impl<R> Symbolic for super::map::Map<R> {}
impl<V: Symbolic + ?Sized> Symbolic for &V {}

pub trait RefuseFormat {
    fn allow_format(&self)
    where
        Self: Formattable,
    {
    }
}

impl<V: Symbolic + ?Sized> RefuseFormat for Argument<'_, V> {}

pub trait AllowFormat {
    fn allow_format(&self) {}
}

impl<V: ?Sized> AllowFormat for &Argument<'_, V> {}
