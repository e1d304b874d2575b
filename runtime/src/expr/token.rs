//! Tokens: single values that the engine works out.

use std::marker::PhantomData;
use std::sync::Arc;

pub use serde_json::Number;
use terrabind_untyped::tree::layers::{Collection, Layers};
use terrabind_untyped::tree::node::{Class, Form, Node};

use super::arg::Arg;
use super::evaluate;
use super::list::List;
use super::reference::{ReadOnly, Reference};
use super::value::IntoValue;

/// A value of type `T` that may be known only once the engine runs.
///
/// `T` is `String`, [`Number`], `bool` or [`Dynamic`]. A token is an expression tree, not a placeholder: it has no
/// `Display` and no `PartialEq`. Put it into text with [`template!`](crate::template), and compare it with
/// [`eq`](Self::eq).
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let nodes = stack.variable::<Number>("nodes", |v| v);
/// let size = (&nodes * 2).gt(10).if_else("large", "small");
/// assert_eq!(stack.render(&size)?, r#"var.nodes * 2 > 10 ? "large" : "small""#);
/// # terrabind::Result::Ok(())
/// ```
// The compiler shows the next line, with its comment, to whoever writes `==` or `>`.
pub struct Token<T>(Node, PhantomData<fn() -> T>); // Compare tokens with `.eq(..)`, `.ne(..)`, `.lt(..)` or `.gt(..)`.

crate::__generated_reference!(Token<T> where Scalar);

/// The type of a value whose type only the engine knows. Use [`cast`](Reference::cast) to give such a value a type.
#[derive(Debug)]
pub enum Dynamic {}

/// Terraform's `null`. Unlike `None`, it is written out.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// What a [`Token`] can hold.
pub trait Scalar {
    type Value;
    const CLASS: Class = Class::Unknown;

    fn read(literal: &Node) -> Option<Self::Value>;
}

impl Scalar for String {
    type Value = Self;
    const CLASS: Class = Class::String;

    fn read(literal: &Node) -> Option<Self> {
        literal.scalar_text().map(str::to_owned)
    }
}

impl Scalar for Number {
    type Value = Self;
    const CLASS: Class = Class::Number;

    fn read(literal: &Node) -> Option<Self> {
        let digits = String::read(literal)?;
        // Rounding a fraction is normal, but a rounded integer would identify something else, so it is refused.
        let is_exact = |number: &Self| {
            !is_long_integer(&digits)
                || number.to_string() == digits
                || String::read(&number.node()) == Some(digits.clone())
        };
        digits.parse().ok().filter(is_exact)
    }
}

/// Whether a number's text is an integer that 64 bits may not hold.
pub fn is_long_integer(digits: &str) -> bool {
    digits.len() > 18 && digits.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

impl Scalar for bool {
    type Value = Self;
    const CLASS: Class = Class::Bool;

    fn read(literal: &Node) -> Option<Self> {
        String::read(literal)?.parse().ok()
    }
}

impl Scalar for Dynamic {
    type Value = serde_json::Value;

    fn read(literal: &Node) -> Option<Self::Value> {
        evaluate::to_json(literal)
    }
}

impl Scalar for Null {
    type Value = Self;

    fn read(_: &Node) -> Option<Self> {
        None
    }
}

impl<T: Scalar> Reference for Token<T> {
    type Value = T::Value;
    type Editor = ReadOnly;
    type Leaf = Self;
    const CLASS: Class = T::CLASS;

    fn from_node(mut node: Node) -> Self {
        if let Node::Tree(tree) = &mut node {
            // A shared tree is left unchanged. Changing it would need a copy, and a loop variable is identified by its
            // allocation.
            if let Some(tree) = Arc::get_mut(tree)
                && (tree.class.is_none() || T::CLASS != Class::Unknown)
            {
                tree.class = Some(T::CLASS);
            }
        }
        Self(node, PhantomData)
    }

    fn read(literal: &Node) -> Option<T::Value> {
        T::read(literal)
    }
}

impl<T: Scalar> Token<T> {
    /// Converts a literal to a token, so that it can be kept beside other tokens: `vec![Token::of("a"), name]`.
    pub fn of(value: impl IntoValue<Type = Self>) -> Self {
        Self::from_node(value.node())
    }
}

impl Token<Dynamic> {
    /// The item at a position or under a key.
    pub fn get(&self, index: impl Arg<Token<Dynamic>>) -> Self {
        Self::from_node(self.node().key(index.node()))
    }

    /// Terraform's `[*]`: a list or set gives its items, null gives none, and any other value is the only item.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let website = stack.variable::<Dynamic>("website", |v| v);
    /// assert_eq!(stack.render(website.splat().length())?, "length(var.website[*])");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn splat(&self) -> List<Self> {
        let layers = Layers::NONE.inside(Collection::List);
        List::from_node(Node::tree(Form::Splat, vec![self.node(), Node::word("")], layers))
    }
}
