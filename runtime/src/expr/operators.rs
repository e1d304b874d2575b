//! Arithmetic, comparison, logic and the conditional.

use std::ops::{Add, Div, Mul, Neg, Not, Rem, Sub};

use terrabind_untyped::tree::node::{Form, Node, Precedence};
use terrabind_untyped::tree::operators::{binary, not};

use super::arg::{Arg, Common, Unify};
use super::reference::Reference;
use super::token::{Number, Scalar, Token};
use super::value::IntoValue;

macro_rules! arithmetic {
    ($($trait:ident $method:ident $symbol:literal $precedence:ident;)*) => {$(
        arithmetic!(@one $trait $method $symbol $precedence [V: Arg<Token<Number>>] Token<Number>, V);
        arithmetic!(@one $trait $method $symbol $precedence [V: Arg<Token<Number>>] &Token<Number>, V);
        // One integer and one float type only, or the type of `1 + token` would be ambiguous.
        arithmetic!(@one $trait $method $symbol $precedence [] i64, Token<Number>);
        arithmetic!(@one $trait $method $symbol $precedence [] i64, &Token<Number>);
        arithmetic!(@one $trait $method $symbol $precedence [] f64, Token<Number>);
        arithmetic!(@one $trait $method $symbol $precedence [] f64, &Token<Number>);
    )*};
    (@one $trait:ident $method:ident $symbol:literal $precedence:ident [$($generics:tt)*] $left:ty, $right:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = Token<Number>;

            fn $method(self, right: $right) -> Token<Number> {
                Token::from_node(binary(self.node(), $symbol, Precedence::$precedence, right.node()))
            }
        }
    };
}

arithmetic! {
    Add add "+" Sum;
    Sub sub "-" Sum;
    Mul mul "*" Product;
    Div div "/" Product;
    Rem rem "%" Product;
}

macro_rules! unary {
    ($($trait:ident $method:ident for $($operand:ty),* => $output:ty, $node:expr;)*) => {$($(
        impl $trait for $operand {
            type Output = $output;

            fn $method(self) -> $output {
                Token::from_node($node(self.node()))
            }
        }
    )*)*};
}

unary! {
    Neg neg for Token<Number>, &Token<Number> => Token<Number>, |number| Node::of(Form::Unary('-'), [number]);
    Not not for Token<bool>, &Token<bool> => Token<bool>, not;
}

macro_rules! predicates {
    ($($method:ident $symbol:literal $precedence:ident $other:ty;)*) => {$(
        #[doc = concat!("Terraform's `", $symbol, "`.")]
        pub fn $method(&self, other: $other) -> Token<bool> {
            Token::from_node(binary(self.node(), $symbol, Precedence::$precedence, other.node()))
        }
    )*};
}

// The engine converts nothing for `==`, so a number must not pass for a string here.
impl<T: Scalar> Token<T> {
    predicates! {
        eq "==" Equality impl IntoValue<Type: Comparable<Self>>;
        ne "!=" Equality impl IntoValue<Type: Comparable<Self>>;
    }
}

#[diagnostic::on_unimplemented(
    message = "a `{T}` cannot be compared with a `{Self}`",
    note = "Terraform converts nothing for `==`: give both sides one type, as with `.cast::<String>()` on a number or a bool",
    note = "`.is_null()` tests for null, and `functions::contains` looks for a value in a list"
)]
pub trait Comparable<T> {}

impl Comparable<Token<String>> for Token<String> {}
impl Comparable<Token<Number>> for Token<Number> {}
impl Comparable<Token<bool>> for Token<bool> {}
impl<R> Comparable<Token<super::token::Dynamic>> for R {}

impl Token<Number> {
    predicates! {
        lt "<" Comparison impl Arg<Self>;
        le "<=" Comparison impl Arg<Self>;
        gt ">" Comparison impl Arg<Self>;
        ge ">=" Comparison impl Arg<Self>;
    }
}

impl Token<bool> {
    predicates! {
        and "&&" And impl Arg<Self>;
        or "||" Or impl Arg<Self>;
    }

    /// Terraform's `condition ? then : otherwise`.
    pub fn if_else<A: IntoValue<Type: Unify<B::Type>>, B: IntoValue>(&self, then: A, otherwise: B) -> Common<A, B> {
        Reference::from_node(Node::conditional(self.node(), then.node(), otherwise.node()))
    }
}
