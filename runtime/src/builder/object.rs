//! The builders of `object!` types.

use std::panic::Location;

use terrabind_untyped::tree::body::{Key, UNKNOWN_ATTRIBUTE};

use super::setters::edit;
use super::{Builder, Given};
use crate::expr::object::unraw;
use crate::{Arg, Optional, Type};

/// Holds for the state of an attribute that is set. `Name` is a type named after the attribute, for the error message.
#[diagnostic::on_unimplemented(message = "missing required attribute `{Name}`")]
pub trait Has<Name> {}

impl<Name> Has<Name> for Given {}

/// The body of a setter.
#[track_caller]
pub fn set_attribute<T: Type, From: Builder, To: Builder>(
    builder: From,
    name: &str,
    value: impl Arg<T::Reference, Optional>,
) -> To {
    let (value, site) = (crate::IntoValue::node(&value.to_token()), Location::caller());
    edit(builder, |body| body.set(Key::named(unraw(name), UNKNOWN_ATTRIBUTE), value, site))
}

/// Declares the builder of an `object!` type. Its state has a slot for each attribute, and the slot of an attribute
/// with a default is `Given` from the start.
#[doc(hidden)]
#[macro_export]
macro_rules! __object_builder {
    ($builder:ident, $visibility:vis, $name:ident, $({
        [$($before:ident)*] $slot:ident [$($after:ident)*] $field:ident $wire_name:expr, $type:ty, [$($default:expr)?]
    })*) => {
        #[allow(dead_code)]
        #[doc = ::core::concat!("Builds a [`", ::core::stringify!($name), "`]. `S` tracks the required attributes.")]
        $visibility struct $builder<S = ($($crate::__object_builder!(@slot $field),)*)>(
            $crate::__generated::Draft,
            ::core::marker::PhantomData<S>,
        );

        #[allow(dead_code, non_camel_case_types, private_bounds, clippy::type_complexity)]
        const _: () = {
            type __Blank = $builder<($($crate::__object_builder!(@blank $($default)?),)*)>;

            mod __attribute {
                $(pub enum $field {})*
            }

            impl<S> $crate::Builder for $builder<S> {
                type Blank = __Blank;
                type Complete = $builder;
                type Reference = $name;

                fn from_draft(draft: $crate::__generated::Draft) -> Self {
                    Self(draft, ::core::marker::PhantomData)
                }

                fn into_draft(builder: Self) -> $crate::__generated::Draft {
                    builder.0
                }
            }

            impl<S> ::core::clone::Clone for $builder<S> {
                fn clone(&self) -> Self {
                    Self(self.0.clone(), self.1)
                }
            }

            impl<$($slot: $crate::__macros::Has<__attribute::$field>),*> $crate::Finished for $builder<($($slot,)*)> {}

            impl $builder {
                /// A builder that has only the defaults.
                #[allow(clippy::new_without_default, clippy::new_ret_no_self)]
                #[track_caller]
                $visibility fn new() -> __Blank {
                    let builder: __Blank = $crate::__generated::empty();
                    $($(let builder: __Blank = $crate::__macros::set_attribute::<$type, _, _>(builder, $wire_name, $default);)?)*
                    builder
                }
            }

            $(impl<$($before,)* $slot, $($after),*> $builder<($($before,)* $slot, $($after,)*)> {
                #[doc = ::core::concat!("Sets the attribute `", ::core::stringify!($field), "`.")]
                #[allow(clippy::wrong_self_convention, clippy::should_implement_trait)]
                #[track_caller]
                $visibility fn $field(
                    self,
                    value: impl $crate::Arg<<$type as $crate::Type>::Reference, $crate::__object_builder!(@presence $($default)?)>,
                ) -> $builder<($($before,)* $crate::Given, $($after,)*)> {
                    $crate::__macros::set_attribute::<$type, _, _>(self, $wire_name, value)
                }
            })*
        };
    };
    (@slot $field:ident) => { $crate::Given };
    (@blank) => { $crate::Missing };
    (@blank $default:expr) => { $crate::Given };
    (@presence) => { $crate::Required };
    (@presence $default:expr) => { $crate::Optional };
}
