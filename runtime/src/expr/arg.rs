//! Which values fit where.

use terrabind_untyped::tree::convert;
use terrabind_untyped::tree::node::Node;

use super::list::List;
use super::map::Map;
use super::reference::{Object, Reference};
use super::token::{Dynamic, Null, Number, Token};
use super::value::IntoValue;

/// A value that fits where the token `T` is expected.
///
/// `impl Arg<Token<String>>` takes `"text"`, a `String`, a path, a number, a bool, a token of these, or a reference to
/// any of them. With [`Optional`] it also takes [`Null`] and an `Option`, whose `None` does nothing.
///
/// ```
/// use terrabind::prelude::*;
///
/// fn greeting(name: impl Arg<Token<String>>) -> Token<String> {
///     template!("Hello, {name}")
/// }
/// assert_eq!(greeting("Ada").literal().unwrap(), "Hello, Ada");
/// ```
// The compiler prints this trait's message for a handle, and for a type that is no Terraform value at all.
#[diagnostic::on_unimplemented(
    message = "wrong type: expected `{T}`, found `{Self}`",
    label = "this is not a `{T}`",
    note = "of a resource or a block, pass an attribute, such as `.id()`",
    note = "a Rust struct or iterator is no Terraform value: put the fields into `value!({{..}})`, or collect the items",
    note = "`functions::jsonencode(..)` makes a string of an object, such as a policy"
)]
pub trait Arg<T, P = Required>: IntoValue<Type: Fits<T>, Presence: Satisfies<P>> {
    /// Converts the argument to the token `T`, so that you can keep it, compute with it, or put it into `list!` and
    /// `map!`.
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
        // A number or a bool fits a string argument, but `==` and `for_each` do not treat it as a string. So convert
        // it.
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

/// A token that an argument of the type `T` takes.
#[diagnostic::on_unimplemented(
    message = "wrong type: expected `{T}`, found `{Self}`",
    label = "this is not a `{T}`",
    note = "of a resource or a block, pass an attribute, such as `.id()`",
    note = "`functions::jsonencode(..)` makes a string of an object, such as a policy"
)]
pub trait Fits<T> {
    /// Whether the token fits only because the engine accepts a number or a bool where a string is expected.
    const IS_CONVERTED: bool = false;

    /// Converts the numbers and bools that stand for strings in `value` to strings.
    fn convert(value: Node) -> Node {
        value
    }
}

#[diagnostic::do_not_recommend]
impl<T> Fits<T> for Token<Null> {}
#[diagnostic::do_not_recommend]
impl<R: Object> Fits<R> for R {}
#[diagnostic::do_not_recommend]
impl<R: Object> Fits<Token<Dynamic>> for R {}

/// The remaining rules of [`Fits`], implemented on the expected type rather than the given type. `hinted!` implements
/// `Fits` in terms of this trait.
pub trait Takes<Given> {
    const IS_CONVERTED: bool = false;

    fn convert(value: Node) -> Node {
        value
    }
}

macro_rules! fits {
    ($([$($generics:tt)*] $given:ty => $expected:ty $(, if $is_converted:expr => $convert:expr)?;)*) => {$(
        impl<$($generics)*> Takes<$given> for $expected {$(
            const IS_CONVERTED: bool = $is_converted;

            fn convert(value: Node) -> Node {
                if $is_converted { $convert(value) } else { value }
            }
        )?}
    )*};
}

fits! {
    [] Token<String> => Token<String>;
    [] Token<Number> => Token<Number>;
    [] Token<bool> => Token<bool>;
    [] Token<Number> => Token<String>, if true => convert::to_string;
    [] Token<bool> => Token<String>, if true => convert::to_string;
    [A: Fits<B>, B] List<A> => List<B>, if A::IS_CONVERTED => |list| convert::items(list, A::convert);
    [A: Fits<B>, B] Map<A> => Map<B>, if A::IS_CONVERTED => |map| convert::values(map, A::convert);

    // Everything is a dynamic value.
    [T] T => Token<Dynamic>;

    // What `value!` builds stands in for objects, which have no literal of their own.
    [R: Object] Token<Dynamic> => R;
    [R: Untyped] Token<Dynamic> => List<R>;
    [R: Untyped] Token<Dynamic> => Map<R>;
}

/// An item that a dynamic value can stand for without a cast.
pub trait Untyped {}

impl Untyped for Token<Dynamic> {}
impl<R: Object> Untyped for R {}

/// Implements `Fits` for a token wherever the expected type [`Takes`] it. A trait can have only one error message, so
/// each token type goes through a trait of its own, whose notes say what to do with that token.
macro_rules! hinted {
    ($($name:ident for [$($item:ident)?] $given:ty: $($note:literal),+;)*) => {$(
        #[diagnostic::on_unimplemented(
            message = "wrong type: expected `{Self}`, found `{Given}`",
            label = "this is not a `{Self}`",
            $(note = $note),+
        )]
        pub trait $name<Given>: Takes<Given> {}

        #[diagnostic::do_not_recommend]
        impl<T: Takes<Given>, Given> $name<Given> for T {}

        impl<T: $name<$given>, $($item)?> Fits<T> for $given {
            const IS_CONVERTED: bool = T::IS_CONVERTED;

            fn convert(value: Node) -> Node {
                T::convert(value)
            }
        }
    )*};
}

hinted! {
    TakesString for [] Token<String>:
        "write a literal number or bool without quotes",
        "`.cast::<Number>()` converts a token whose text is a number, and `.eq(\"yes\")` gives a bool",
        "`list![item]` makes a list of a single value, and `map![(key, value)]` a map";
    TakesNumber for [] Token<Number>:
        "a comparison such as `.gt(0)` gives a bool",
        "`list![item]` makes a list of a single value, and `map![(key, value)]` a map";
    TakesBool for [] Token<bool>:
        "`.if_else(1, 0)` chooses a number by a token, as `if` does by a Rust `bool`",
        "`list![item]` makes a list of a single value, and `map![(key, value)]` a map";
    TakesDynamic for [] Token<Dynamic>:
        "`functions::jsonencode(..)` makes a string of an object or a list, such as a policy",
        "for a list or a map, write `list!` or `map!` in place of `value!`",
        "only a value that has the expected type already, such as a module's output, takes `.cast::<T>()`";
    TakesList for [R] List<R>:
        "for a single value, `.get(0)` takes an item, and `.length()` counts them",
        "`functions::jsonencode` makes a string of any list, and `functions::join` of a list of strings",
        "`.map(|item| item.id())` changes each item, `functions::flatten` unnests lists, and `.to_map(..)` makes a map";
    TakesMap for [R] Map<R>:
        "for a single value, `.get(key)` takes one, and `functions::jsonencode` makes a string of the whole map",
        "`.map(|key, value| ..)` changes each value, and `.keys()` or `.values()` makes a list";
}

/// A map, an object, or a dynamic value that is taken to be one.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a map nor an object")]
pub trait Keyed: Reference {}

impl Keyed for Token<Dynamic> {}
impl<R: Reference> Keyed for Map<R> {}
impl<R: Object> Keyed for R {}

/// The type that two values share, as items of one list or as the branches of a conditional.
#[diagnostic::on_unimplemented(
    message = "`{Self}` and `{Other}` have no common type",
    note = "an `impl Arg` first needs `.to_token()`, and a single value beside a list needs `list![..]`",
    note = "in place of `list!` or `map!`, `value!` builds a tree of mixed types, for a dynamic argument or `jsonencode`",
    note = "for resources of several types, call `depends_on` once for each"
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
    [] Token<String>, Token<bool> => Token<String>;
    [] Token<bool>, Token<String> => Token<String>;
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
