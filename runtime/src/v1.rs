//! All that generated code may name. It only ever grows: a change that cannot be made compatibly gets a `__v2`.

pub use crate::builder::setters::{nest, nest_each, nest_each_keyed, nest_keyed, set, set_extra, set_text};
pub use crate::builder::{Draft, empty};
pub use crate::expr::arg::Keyed;
pub use crate::expr::call::Call;
pub use crate::expr::document::document;
pub use crate::expr::member::{Member, computed, optional, required};
pub use crate::expr::node::Node;
pub use crate::expr::reference::{Object, ReadOnly, get};
pub use crate::expr::rule::{Format, Rule};
pub use crate::stack::element::{Identified, configure, declare};
pub use crate::stack::kinds::{Action, Data, Ephemeral, Module, Query, Resource};
pub use crate::stack::module::output;
pub use crate::{
    __v1_builder as builder, __v1_reference as reference, __v1_root as root, __v1_shape as shape,
    __v1_values as values, Arg, Build, BuildEach, Dynamic, Element, Engine, Finished, Given, IntoValue, Items,
    KeyedItems, List, Map, Missing, Number, Optional, Provider, Reference, Stack, Token, Type,
};

/// Declares a nested block or object: `shape!(PortOutputReference, Port, R0 = required::number)`.
///
/// The reference type must go on to define `TABLE`, its members. Without a builder it is read-only.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_shape {
    ($reference:ident $(, $($builder:tt)+)?) => {
        /// A typed reference to a nested block or object, with a getter for each member.
        pub struct $reference($crate::__v1::Node);
        $crate::__v1::root!($reference $(, $($builder)+)?);
    };
}

/// Like `shape!`, for a handle that is already declared, with docs of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __v1_root {
    (@object $reference:ident, $builder:ty) => {
        $crate::__v1::reference!($reference);

        impl $crate::__v1::Object for $reference {
            type Builder = $builder;
            const MEMBERS: &[$crate::__v1::Member] = Self::TABLE;

            #[inline]
            fn wrap(node: $crate::__v1::Node) -> Self {
                Self(node)
            }
        }
    };
    ($reference:ident) => {
        $crate::__v1::root!(@object $reference, $crate::__v1::ReadOnly);
    };
    // Nobody writes `$unused`: it lets a repetition have one item for each slot without naming the slot.
    ($reference:ident, $builder:ident $(, $slot:ident = $required:path $(; $unused:tt)?)*) => {
        $crate::__v1::root!(@object $reference, $builder);

        /// A builder, with a setter for each argument. `S` tracks the required ones.
        pub struct $builder<S = ($($($unused)? $crate::Given,)*)>($crate::__v1::Draft<S>);
        $crate::__v1::builder!($builder, $reference, ($($($unused)? $crate::Missing,)*));

        impl<$($slot: $required),*> $crate::Finished for $builder<($($slot,)*)> {}
    };
}
