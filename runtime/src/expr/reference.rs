//! What every token, collection and handle can do.

use terrabind_untyped::tree::member::{self, HasMembers, Members};
use terrabind_untyped::tree::node::{Class, NOT_SINGLE, Node};
use terrabind_untyped::tree::operators;

use super::arg::{Arg, Optional, Required};
use super::evaluate;
use super::token::Token;
use super::types::Type;
use super::value::IntoValue;

/// A typed expression: a [`Token`], a [`List`](crate::List), a [`Map`](crate::Map), a handle or a nested object.
///
/// If a generated getter has the same name as a method here, method syntax calls the getter; write
/// `Reference::cast(&handle)` to call the method here.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one token or handle",
    note = "for several, make one call for each"
)]
pub trait Reference: IntoValue<Type = Self, Presence = Required> + Clone {
    /// The Rust type of its value, when that is read from [`State`](crate::State) or with [`literal`](Self::literal).
    type Value;

    /// The builder that [`Stack::update`](crate::Stack::update) edits it with.
    #[doc(hidden)]
    type Editor;

    /// The type of the items that remain when `flatten` has unnested it.
    #[doc(hidden)]
    type Leaf: Reference;

    #[doc(hidden)]
    const CLASS: Class = Class::Structure;

    #[doc(hidden)]
    fn from_node(node: Node) -> Self;

    /// Reads a literal. `None` if it is of another type.
    #[doc(hidden)]
    fn read(literal: &Node) -> Option<Self::Value>;

    /// Reads an attribute by name. Use it for an attribute that has no getter:
    /// `object.attribute::<Vec<String>>("zones")`.
    fn attribute<T: Type>(&self, name: &str) -> T::Reference {
        T::Reference::from_node(self.node().attribute(name, T::layers()))
    }

    /// Like [`attribute`](Self::attribute), but gives `default` if there is no attribute of that name. This is
    /// Terraform's `lookup`.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let rule = stack.variable::<Dynamic>("rule", |v| v);
    /// assert_eq!(stack.render(rule.attribute_or::<Number>("port", 80))?, r#"lookup(var.rule, "port", 80)"#);
    /// # terrabind::Result::Ok(())
    /// ```
    fn attribute_or<T: Type>(
        &self,
        name: impl Arg<Token<String>>,
        default: impl Arg<T::Reference, Optional>,
    ) -> T::Reference {
        let arguments = [self.node(), name.node(), default.node().or_null()];
        T::Reference::from_node(Node::call_as("lookup", arguments, T::layers()))
    }

    /// Casts the value to a `T`. A cast to a string, a number, a bool or a set converts the value, as `tonumber` does,
    /// and so does a cast from a set to a list. Any other cast only asserts that the value has the type.
    ///
    /// Synthesis refuses what the engine never converts: a bool to a number or back, and a collection or an object
    /// to a string, a number or a bool. To make a string of those, use [`jsonencode`](crate::functions::jsonencode).
    fn cast<T: Type>(&self) -> T::Reference {
        T::Reference::from_node(match (Self::CLASS, T::Reference::CLASS) {
            (Class::Bool, Class::Number) => Node::invalid("a bool is no number; choose one with `.if_else(1, 0)`"),
            (Class::Number, Class::Bool) => Node::invalid("a number is no bool; compare it, as with `.ne(0)`"),
            (Class::Structure, Class::String | Class::Number | Class::Bool) => Node::invalid(NOT_SINGLE),
            _ => T::convert(self.node()),
        })
    }

    /// A token that is true if the value is null: `== null`.
    fn is_null(&self) -> Token<bool> {
        Token::from_node(operators::is_null(self.node()))
    }

    /// A token that is true if the value is not null: `!= null`.
    fn is_not_null(&self) -> Token<bool> {
        !self.is_null()
    }

    /// The value, if it is known without the engine and is not null.
    fn literal(&self) -> Option<Self::Value> {
        evaluate::read::<Self>(&self.node(), &|_| Err(String::new())).ok().flatten()
    }
}

/// A reference with a member table. Generated code implements it.
// The compiler reports this trait for `Type` and `Reference`, whose blanket implementations lead to it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no Terraform type, token or handle",
    note = "name a type as plain Rust does, such as `String`, `Number` or `Vec<String>`; declare a struct with `object!`",
    note = "any value may be null, so a type needs no `Option`: give a default of `Null`"
)]
pub trait Object: HasMembers + IntoValue<Type = Self, Presence = Required> + Clone {
    /// Its builder with all required arguments set, or [`ReadOnly`] if it has no builder.
    type Builder;

    /// Gives an expression this type.
    fn wrap(node: Node) -> Self;

    /// Its type in a `variable` block.
    fn constraint() -> Node {
        Node::word("any")
    }
}

/// Stands in for the builder of a type that has no builder.
#[derive(Debug)]
pub enum ReadOnly {}

#[diagnostic::do_not_recommend]
impl<R: Object> Reference for R {
    type Value = serde_json::Value;
    type Editor = R::Builder;
    type Leaf = Self;

    fn from_node(node: Node) -> Self {
        R::wrap(node)
    }

    fn read(literal: &Node) -> Option<Self::Value> {
        evaluate::to_json(literal)
    }
}

/// The body of every generated getter.
pub fn get<O: Object, R: Reference>(object: &O, name: &str) -> R {
    R::from_node(member_of(object.node(), O::MEMBERS, name))
}

fn member_of(object: Node, members: Members, name: &str) -> Node {
    match member::find(members, name) {
        Some(member) => object.member(member),
        None => Node::invalid(format!("the bindings have no member `{name}`; generate them again")),
    }
}

/// Implements `Clone`, `Debug` and `IntoValue` for a tuple struct that wraps a node.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_reference {
    ($name:ident $(<$parameter:ident>)? $(where $bound:path)?) => {
        impl$(<$parameter>)? ::core::clone::Clone for $name$(<$parameter>)? {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone() $(, ::core::marker::PhantomData::<fn() -> $parameter>)?)
            }
        }

        // An expression can hold a secret, so only its type is shown. `Node::user_text` looks for this ending, to catch
        // a token that was formatted with `{:?}`.
        impl$(<$parameter>)? ::core::fmt::Debug for $name$(<$parameter>)? {
            #[inline]
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.write_str(::core::concat!(::core::stringify!($name), "(‹..›)"))
            }
        }

        impl$(<$parameter>)? $crate::IntoValue for $name$(<$parameter>)? where $($parameter:)? $($bound)? {
            type Type = Self;
            type Presence = $crate::Required;

            #[inline]
            fn node(&self) -> $crate::__generated::Node {
                self.0.clone()
            }
        }
    };
}
