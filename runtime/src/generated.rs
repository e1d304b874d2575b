//! Everything that generated code may name. This may change in any version, so `generated_by!` checks that the bindings
//! come from this version.

pub use terrabind_untyped::tree::document::document;
pub use terrabind_untyped::tree::member::{HasMembers, Member, computed, defaulted, optional, required};
pub use terrabind_untyped::tree::node::Node;
pub use terrabind_untyped::tree::pattern::Pattern;
pub use terrabind_untyped::tree::rule::{Format, Rule};

pub use crate::builder::setters::{nest, nest_each, nest_each_keyed, nest_keyed, set, set_extra, set_text};
pub use crate::builder::{Draft, HelpersMustBeGenericOver, empty};
pub use crate::expr::arg::Keyed;
pub use crate::expr::call::Call;
pub use crate::expr::reference::{Object, ReadOnly, get};
pub use crate::stack::element::{Identified, configure, declare};
pub use crate::stack::kinds::{Action, Data, Ephemeral, Module, Query, Resource};
pub use crate::stack::module::output;
pub use crate::{
    __generated_builder as builder, __generated_by as generated_by, __generated_reference as reference,
    __generated_root as root, __generated_shape as shape, __generated_values as values, Arg, Build, BuildEach, Dynamic,
    Element, Finished, Given, IntoValue, Items, KeyedItems, List, Map, Missing, Number, Optional, Provider, Reference,
    Stack, Token, Type,
};

/// Declares a nested block or object: `shape!(PortOutputReference, Port, R0 = required::number)`.
///
/// The reference type must go on to define `TABLE`, its members. Without a builder it is read-only.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_shape {
    ($reference:ident $(, $($builder:tt)+)?) => {
        /// A typed reference to a nested block or object, with a getter for each member.
        pub struct $reference($crate::__generated::Node);
        $crate::__generated::root!($reference $(, $($builder)+)?);
    };
}

/// Like `shape!`, for a handle that is already declared, with docs of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_root {
    (@object $reference:ident, $builder:ty) => {
        $crate::__generated::reference!($reference);

        impl $crate::__generated::HasMembers for $reference {
            const MEMBERS: &[$crate::__generated::Member] = Self::TABLE;
        }

        impl $crate::__generated::Object for $reference {
            type Builder = $builder;

            #[inline]
            fn wrap(node: $crate::__generated::Node) -> Self {
                Self(node)
            }
        }
    };
    ($reference:ident) => {
        $crate::__generated::root!(@object $reference, $crate::__generated::ReadOnly);
    };
    ($reference:ident, $builder:ident) => {
        $crate::__generated::root!(@object $reference, $builder);

        /// A builder, with a setter for each argument. None of them is required.
        pub struct $builder<S = ()>($crate::__generated::Draft, ::core::marker::PhantomData<S>);
        $crate::__generated::builder!($builder, $reference, ());

        impl $crate::Finished for $builder {}
    };
    // No caller passes `$unused`. It only lets a repetition emit one item for each slot without naming the slot.
    ($reference:ident, $builder:ident $(, $slot:ident = $required:path $(; $unused:tt)?)+) => {
        $crate::__generated::root!(@object $reference, $builder);

        /// A builder, with a setter for each argument. `S` tracks the required ones, so a helper is generic over it.
        pub struct $builder<S = ($($($unused)? $crate::Given,)+), Hint = $crate::__generated::HelpersMustBeGenericOver<S>>(
            $crate::__generated::Draft,
            ::core::marker::PhantomData<(S, Hint)>,
        );
        $crate::__generated::builder!($builder, $reference, ($($($unused)? $crate::Missing,)+));

        impl<$($slot: $required),+> $crate::Finished for $builder<($($slot,)+)> {}
    };
}

/// Lets an enum without fields be used as a string value: `values!(Protocol, ["TCP", "UDP"])`. The texts are in the
/// order of the variants.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_values {
    ($name:ident, $values:expr) => {
        impl $name {
            /// The text of each variant.
            pub const VALUES: &[&str] = &$values;

            /// The text that the provider gets.
            #[inline]
            pub const fn as_str(self) -> &'static str {
                Self::VALUES[self as usize]
            }
        }

        impl $crate::IntoValue for $name {
            type Type = $crate::Token<::std::string::String>;
            type Presence = $crate::Required;

            #[inline]
            fn node(&self) -> $crate::__generated::Node {
                $crate::IntoValue::node(self.as_str())
            }
        }

        // Deriving these would make each enum take twice as long to build.
        impl ::std::clone::Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl ::std::marker::Copy for $name {}

        impl ::std::cmp::PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                *self as usize == *other as usize
            }
        }

        impl ::std::cmp::Eq for $name {}

        impl ::std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}
