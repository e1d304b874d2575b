//! Builders: the traits behind closures, required arguments and repetition.

pub mod adding;
pub mod items;
pub mod object;
pub mod setters;

use std::panic::Location;

use terrabind_untyped::tree::body::Body;
use terrabind_untyped::tree::member::HasMembers;
use terrabind_untyped::tree::node::Node;

use self::items::{Items, Repeated};
use crate::expr::arg::Arg;
use crate::expr::reference::Object;
use crate::expr::token::Token;

/// The state of a required argument that was set.
#[derive(Debug)]
pub enum Given {}

/// The state of a required argument that is still to be set.
#[derive(Debug)]
pub enum Missing {}

/// The type of a builder's second type parameter, which exists only so that its name shows up as a hint in errors. The
/// compiler prints it only where the states of two builders differ, as when a helper is written `fn(Config) -> Config`
/// and not `fn<S>(Config<S>) -> Config<S>`.
pub struct HelpersMustBeGenericOver<S>(S);

/// What a builder holds.
#[derive(Clone)]
pub struct Draft {
    pub(crate) body: Body,
    /// The value from [`whole`], unless setters have taken it apart.
    whole: Node,
}

impl Draft {
    fn of(body: Body) -> Self {
        Self { body, whole: Node::Unset }
    }

    pub(crate) fn into_body(self) -> Body {
        if !self.whole.is_set() {
            return self.body;
        }
        let mut body = Body::spread(self.body.members, self.whole, self.body.site);
        body.merge(self.body);
        body
    }

    pub(crate) fn into_node(self) -> Node {
        if self.whole.is_set() && self.body.entries().is_empty() { self.whole } else { self.into_body().into_node() }
    }
}

/// What every generated builder can do besides its setters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a builder",
    note = "a closure returns its builder, so it ends without `;`"
)]
pub trait Builder: Sized {
    /// The builder with nothing set.
    type Blank: Builder<Complete = Self::Complete, Reference = Self::Reference>;
    /// The builder with every required argument set.
    type Complete: Builder<Reference = Self::Reference>;
    /// The reference to what it builds.
    type Reference: Object;

    #[doc(hidden)]
    fn from_draft(draft: Draft) -> Self;
    #[doc(hidden)]
    fn into_draft(builder: Self) -> Draft;

    /// Applies `apply` if `condition` is true.
    ///
    /// With a token the engine decides: attributes become conditionals, and blocks become `dynamic`.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let is_large = stack.variable::<bool>("is_large", |v| v);
    /// TerraformData::new(&mut stack, "size", |d| d.input(1).when(&is_large, |d| d.input(8)));
    /// assert!(stack.to_hcl()?.contains("input = var.is_large ? 8 : 1"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[must_use]
    #[track_caller]
    fn when(self, condition: impl Arg<Token<bool>>, apply: impl FnOnce(Self) -> Self) -> Self {
        match condition.node() {
            Node::Bool(true) => apply(self),
            Node::Bool(false) => self,
            condition => {
                let later = Self::into_draft(apply(empty())).into_body();
                let mut body = Self::into_draft(self).into_body();
                body.merge_when(&condition, later);
                Self::from_draft(Draft::of(body))
            }
        }
    }

    /// Applies `apply` if `option` has a value.
    #[must_use]
    fn when_some<T>(self, option: Option<T>, apply: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => apply(self, value),
            None => self,
        }
    }

    /// Applies `apply` to the item of a collection that has at most one item. This is the counterpart of
    /// [`when_some`](Self::when_some) for tokens.
    ///
    /// Use it to make a block that occurs once `dynamic`: `.when_one(&probes, |c, probe| c.liveness_probe(..))`. The
    /// engine refuses a second item.
    ///
    /// ```
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let names = stack.variable::<Vec<String>>("names", |v| v);
    /// TerraformData::new(&mut stack, "name", |d| d.when_one(&names, |d, name| d.input(name)));
    /// assert!(stack.to_hcl()?.contains("length(var.names) > 0 ? one([for item in var.names : item]) : null"));
    /// # terrabind::Result::Ok(())
    /// ```
    #[must_use]
    #[track_caller]
    fn when_one<I: Items, B: Builder<Complete = Self::Complete>>(
        self,
        items: I,
        mut apply: impl FnMut(Self, I::Item) -> B,
    ) -> B {
        let (blank, members) = (Self::into_draft(empty()), Self::Reference::MEMBERS);
        let mut body = Self::into_draft(self).into_body();
        let mut build = |item| B::into_draft(apply(Self::from_draft(blank.clone()), item)).into_body().into_node();
        let site = body.site;
        match items.repeat(|item| (Node::Unset, build(item))) {
            Repeated::InEngine(each) => body.merge_each(&each, Body::spread(members, each.value.clone(), site)),
            Repeated::Now(built) => {
                let is_ambiguous = built.len() > 1;
                for (_, later) in built {
                    let later = Body::spread(members, later, site);
                    if is_ambiguous {
                        body.refuse(later, "`when_one` was given several items")
                    } else {
                        body.merge(later)
                    }
                }
            }
        }
        B::from_draft(Draft::of(body))
    }

    /// Writes an attribute that has no setter, unchecked. Unlike an override, this also reaches into a `dynamic` block.
    #[must_use]
    #[track_caller]
    fn override_argument(self, name: &str, value: impl crate::IntoValue) -> Self {
        setters::set(self, name, value)
    }

    /// Turns the finished builder into a value, for use as an item of a nested collection, a local or a function's
    /// argument.
    fn into_value(self) -> Self::Reference
    where
        Self: Finished,
    {
        Object::wrap(Self::into_draft(self).into_node())
    }
}

/// A builder that has all its required arguments.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a builder with all its required arguments")]
pub trait Finished {}

/// The builder `S` with nothing set, as its closure receives it: `fn app(c: Blank<Container>) -> Container`.
pub type Blank<S> = <S as Builder>::Blank;

/// A closure that takes the blank builder `S` and sets at least its required arguments.
// The `FnOnce` supertrait is what lets the compiler infer the closure's parameter.
#[diagnostic::on_unimplemented(
    message = "expected a closure that builds a `{S}`, found `{Self}`",
    note = "a builder that is made already is passed as `|_| built`, and a token as `whole(token)`"
)]
pub trait Build<S: Builder>: FnOnce(Blank<S>) -> <Self as Build<S>>::Built {
    /// What the closure returns.
    type Built: Builder;
}

impl<S: Builder, B: Builder<Complete = S> + Finished, F: FnOnce(Blank<S>) -> B> Build<S> for F {
    type Built = B;
}

/// Passes a whole object where a setter expects a builder's closure: `.metadata(whole(other.metadata()))`.
///
/// The engine takes no expression for a block. So for a block, each argument is read from the value by name.
///
/// ```
/// use terrabind::prelude::*;
/// use terrabind_kubernetes::resource::NamespaceV1;
///
/// let mut stack = Stack::new("example");
/// let shop = NamespaceV1::new(&mut stack, "shop", |n| n.metadata(whole(value!({ "name": "shop" }))));
/// assert!(stack.element_to_hcl(&shop)?.contains("metadata {\n    name = \"shop\""));
/// # terrabind::Result::Ok(())
/// ```
pub fn whole<B: Builder>(value: impl Arg<B::Reference>) -> impl FnOnce(B) -> B::Complete {
    let whole = value.node();
    |blank| Builder::from_draft(Draft { whole, ..B::into_draft(blank) })
}

/// A builder with nothing set, whatever its state claims.
#[track_caller]
pub fn empty<B: Builder>() -> B {
    B::from_draft(Draft::of(Body::new(B::Reference::MEMBERS, Location::caller())))
}

/// Runs a builder's closure.
#[track_caller]
pub(crate) fn run<S: Builder, F: Build<S>>(build: F) -> Draft {
    F::Built::into_draft(build(empty()))
}

/// Implements `Builder`, `Clone` and `new` for a tuple struct that wraps a draft.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_builder {
    ($name:ident, $reference:ty, $blank:ty) => {
        impl<S> $crate::Builder for $name<S> {
            type Blank = $name<$blank>;
            type Complete = $name;
            type Reference = $reference;

            fn from_draft(draft: $crate::__generated::Draft) -> Self {
                Self(draft, ::core::marker::PhantomData)
            }

            fn into_draft(builder: Self) -> $crate::__generated::Draft {
                builder.0
            }
        }

        impl<S> ::core::clone::Clone for $name<S> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), self.1)
            }
        }

        impl $name {
            /// A builder with nothing set, for use outside a closure.
            #[allow(clippy::new_without_default, clippy::new_ret_no_self)]
            #[inline]
            #[track_caller]
            pub fn new() -> $name<$blank> {
                $crate::__generated::empty()
            }
        }
    };
}
