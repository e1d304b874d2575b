//! Which values fit where.

use super::convert;
use super::list::List;
use super::map::Map;
use super::node::Node;
use super::reference::{Object, Reference};
use super::token::{Dynamic, Null, Number, Token};
use super::value::IntoValue;

/// A value that fits where the token `T` is expected.
///
/// `impl Arg<Token<String>>` takes `"text"`, a `String`, a number, a `Token<String>`, or a reference to any of them.
/// With [`Optional`] it also takes [`Null`] and an `Option`, whose `None` does nothing.
///
/// ```
/// use terrabind::prelude::*;
///
/// fn greeting(name: impl Arg<Token<String>>) -> Token<String> {
///     template!("Hello, {name}")
/// }
/// assert_eq!(greeting("Ada").literal().unwrap(), "Hello, Ada");
/// ```
// When the argument is itself a token, rustc reports this trait instead of `Fits`.
#[diagnostic::on_unimplemented(
    message = "wrong type: expected `{T}`, found `{Self}`",
    label = "this is not a `{T}`",
    note = "`.cast::<T>()` converts a token where Terraform can; an iterator must be collected first"
)]
pub trait Arg<T, P = Required>: IntoValue<Type: Fits<T>, Presence: Satisfies<P>> {
    /// The argument as the token that it stands for: to keep it, compute with it, or put it into `list!` and `map!`.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// fn labels(app: impl Arg<Token<String>>) -> Map<Token<String>> {
    ///     map![("app", app.to_token()), ("team", "shop")]
    /// }
    /// assert_eq!(Stack::new("example").render(labels(7))?, r#"{ app = "7", team = "shop" }"#);
    /// # terrabind::Result::Ok(())
    /// ```
    fn to_token(&self) -> T
    where
        T: Reference,
    {
        // A number fits a string argument, but `==` and `for_each` tell the two apart.
        T::from_node(<Self::Type as Fits<T>>::convert(self.node()))
    }
}

impl<T, P, V: IntoValue<Type: Fits<T>, Presence: Satisfies<P>> + ?Sized> Arg<T, P> for V {}

/// Marks an argument that must have a value.
#[derive(Debug)]
pub enum Required {}

/// Marks an argument that may be `None` or [`Null`].
#[derive(Debug)]
pub enum Optional {}

#[diagnostic::on_unimplemented(
    message = "this argument needs a value, but `None` or `Null` could be given",
    label = "unwrap the option, or give a default"
)]
pub trait Satisfies<P> {}

impl Satisfies<Required> for Required {}
impl<Presence> Satisfies<Optional> for Presence {}

#[diagnostic::on_unimplemented(
    message = "wrong type: expected `{T}`, found `{Self}`",
    label = "this is not a `{T}`",
    note = "`.cast::<T>()` converts a token where Terraform can; an iterator must be collected first"
)]
pub trait Fits<T> {
    /// Whether it only fits because the engine takes a number for a string.
    const HAS_NUMBERS: bool = false;

    /// The value with those numbers as strings.
    fn convert(value: Node) -> Node {
        value
    }
}

macro_rules! fits {
    ($([$($generics:tt)*] $given:ty => $expected:ty;)*) => {
        $(#[diagnostic::do_not_recommend] impl<$($generics)*> Fits<$expected> for $given {})*
    };
}

fits! {
    [] Token<String> => Token<String>;
    [] Token<Number> => Token<Number>;
    [] Token<bool> => Token<bool>;
    [T] Token<Null> => T;
    [R: Object] R => R;

    // Everything is a dynamic value.
    [] Token<String> => Token<Dynamic>;
    [] Token<Number> => Token<Dynamic>;
    [] Token<bool> => Token<Dynamic>;
    [] Token<Dynamic> => Token<Dynamic>;
    [R] List<R> => Token<Dynamic>;
    [R] Map<R> => Token<Dynamic>;
    [R: Object] R => Token<Dynamic>;

    // What `value!` builds stands in for objects, which have no literal of their own.
    [R: Object] Token<Dynamic> => R;
    [R: Untyped] Token<Dynamic> => List<R>;
    [R: Untyped] Token<Dynamic> => Map<R>;
}

#[diagnostic::do_not_recommend]
impl Fits<Token<String>> for Token<Number> {
    const HAS_NUMBERS: bool = true;

    fn convert(number: Node) -> Node {
        convert::to_string(number)
    }
}

macro_rules! collections_fit {
    ($($collection:ident $each:path;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Fits<B>, B> Fits<$collection<B>> for $collection<A> {
            const HAS_NUMBERS: bool = A::HAS_NUMBERS;

            fn convert(collection: Node) -> Node {
                if A::HAS_NUMBERS { $each(collection, A::convert) } else { collection }
            }
        }
    )*};
}

collections_fit! {
    List convert::items;
    Map convert::values;
}

/// An item that a dynamic value can stand for without a cast.
#[diagnostic::on_unimplemented(message = "a dynamic value needs `.cast::<T>()` to be a collection of `{Self}`")]
pub trait Untyped {}

impl Untyped for Token<Dynamic> {}
impl<R: Object> Untyped for R {}

/// A map, an object, or a dynamic value that is taken to be one.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a map nor an object")]
pub trait Keyed: Reference {}

impl Keyed for Token<Dynamic> {}
impl<R: Reference> Keyed for Map<R> {}
impl<R: Object> Keyed for R {}

/// The type that two values share, as items of one list or as the branches of a conditional.
#[diagnostic::on_unimplemented(
    message = "`{Self}` and `{Other}` have no common type",
    note = "an `impl Arg` first needs `.to_token()`, and a bool among strings `.cast::<String>()`",
    note = "`value!` builds a tree of mixed types, for a dynamic argument"
)]
pub trait Unify<Other> {
    type Output: Reference;
}

macro_rules! unify {
    ($([$($generics:tt)*] $first:ty, $second:ty => $output:ty;)*) => {
        $(#[diagnostic::do_not_recommend] impl<$($generics)*> Unify<$second> for $first { type Output = $output; })*
    };
    (with null and dynamic: $([$($generics:tt)*] $typed:ty;)*) => {
        $(unify! {
            [$($generics)*] $typed, Token<Null> => $typed;
            [$($generics)*] $typed, Token<Dynamic> => Token<Dynamic>;
        })*
    };
}

unify! {
    [R: Reference] Token<Null>, R => R;
    [R] Token<Dynamic>, R => Token<Dynamic>;
    [] Token<String>, Token<String> => Token<String>;
    [] Token<String>, Token<Number> => Token<String>;
    [] Token<Number>, Token<String> => Token<String>;
    [] Token<Number>, Token<Number> => Token<Number>;
    [] Token<bool>, Token<bool> => Token<bool>;
    [A: Unify<B>, B] List<A>, List<B> => List<A::Output>;
    [A: Unify<B>, B] Map<A>, Map<B> => Map<A::Output>;
    [R: Object] R, R => R;
}

unify! {
    with null and dynamic:
    [] Token<String>;
    [] Token<Number>;
    [] Token<bool>;
    [R: Reference] List<R>;
    [R: Reference] Map<R>;
    [R: Object] R;
}

/// The common type of the values `A` and `B`.
pub type Common<A, B> = <<A as IntoValue>::Type as Unify<<B as IntoValue>::Type>>::Output;
