//! Rust types that name Terraform types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::arg::{Arg, Optional};
use super::layers::{Collection, Layers};
use super::list::List;
use super::map::Map;
use super::node::Node;
use super::reference::{Object, Reference};
use super::token::{Dynamic, Number, Token};

/// A Rust type that names a Terraform type, for variables and casts.
///
/// | Rust | Terraform | Token |
/// | --- | --- | --- |
/// | `String`, `bool` | `string`, `bool` | `Token<String>`, `Token<bool>` |
/// | [`Number`], or any integer or float type | `number` | `Token<Number>` |
/// | [`Dynamic`] | `any` | `Token<Dynamic>` |
/// | `Vec<T>` | `list(T)` | [`List`] |
/// | `BTreeSet<T>`, `HashSet<T>` | `set(T)` | [`List`] |
/// | `BTreeMap<String, T>`, `HashMap<String, T>` | `map(T)` | [`Map`] |
/// | `(A, B)`, up to six items | `tuple([A, B])` | `Token<Dynamic>` |
/// | a type from [`object!`](crate::object) | `object({..})` | itself |
/// | a generated handle or reference | `any` | itself |
#[diagnostic::on_unimplemented(
    message = "`{Self}` names no Terraform type",
    note = "write the plain Rust type, such as `String`, `Number`, `Vec<String>` or `BTreeMap<String, bool>`"
)]
pub trait Type {
    /// The token for a value of this type.
    type Reference: Reference;

    #[doc(hidden)]
    fn constraint() -> Node;

    #[doc(hidden)]
    fn layers() -> Layers {
        Layers::NONE
    }

    #[doc(hidden)]
    fn convert(value: Node) -> Node {
        match (Self::layers().outer(), value.layers().outer()) {
            (Some(Collection::Set), _) => value.unordered(),
            (Some(Collection::List), Some(Collection::Set)) => value.ordered(),
            _ => value,
        }
        .with_layers(Self::layers())
    }
}

macro_rules! primitives {
    ($($($rust:ty),* => $scalar:ty, $name:literal;)*) => {$($(
        impl Type for $rust {
            type Reference = Token<$scalar>;

            fn constraint() -> Node {
                Node::word($name)
            }

            fn convert(value: Node) -> Node {
                Node::call(concat!("to", $name), [value])
            }
        }
    )*)*};
}

primitives! {
    String => String, "string";
    bool => bool, "bool";
    Number, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => Number, "number";
}

macro_rules! collections {
    ($($($rust:ty),* => $wrapper:ident, $collection:ident, $name:literal;)*) => {$($(
        impl<T: Type> Type for $rust {
            type Reference = $wrapper<T::Reference>;

            fn constraint() -> Node {
                Node::call($name, [T::constraint()])
            }

            fn layers() -> Layers {
                T::layers().inside(Collection::$collection)
            }
        }
    )*)*};
}

collections! {
    Vec<T> => List, List, "list";
    BTreeSet<T>, HashSet<T> => List, Set, "set";
    BTreeMap<String, T>, HashMap<String, T> => Map, Map, "map";
}

macro_rules! tuples {
    ($(($($item:ident),*))*) => {$(
        impl<$($item: Type),*> Type for ($($item,)*) {
            type Reference = Token<Dynamic>;

            fn constraint() -> Node {
                Node::call("tuple", [Node::list([$($item::constraint()),*])])
            }
        }
    )*};
}

tuples!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

impl Type for Dynamic {
    type Reference = Token<Dynamic>;

    fn constraint() -> Node {
        Node::word("any")
    }
}

impl<R: Object> Type for R {
    type Reference = Self;

    fn constraint() -> Node {
        <R as Object>::constraint()
    }
}

/// One attribute of an [`object!`](crate::object) type.
pub struct Field(&'static str, Node);

#[expect(missing_docs, reason = "only the macro's expansion names these")]
impl Field {
    pub fn new<T: Type>(name: &'static str) -> Self {
        Self(unraw(name), T::constraint())
    }

    pub fn or(self, default: Node) -> Self {
        let arguments = if default.is_absent() { vec![self.1] } else { vec![self.1, default] };
        Self(self.0, Node::call("optional", arguments))
    }

    pub fn get<T: Type>(object: &Node, name: &'static str) -> T::Reference {
        T::Reference::from_node(object.clone().attribute(unraw(name), T::layers()))
    }

    pub fn object(fields: Vec<Self>) -> Node {
        Node::call("object", [Node::object(fields.into_iter().map(|Self(name, of)| (Node::text(name), of)))])
    }
}

fn unraw(name: &str) -> &str {
    name.trim_start_matches("r#")
}

/// Declares an object type for variables, with a getter for each attribute.
///
/// An attribute with a default is optional; `= Null` makes it optional without one. `as` gives an attribute
/// a name that its getter cannot have.
///
/// ```
/// use terrabind::prelude::*;
///
/// object! {
///     /// A machine to deploy.
///     pub struct Server {
///         name: String,
///         port: Number = 80,
///         zone: String = Null,
///         disk_size as "disk-size": Number = 10,
///     }
/// }
///
/// let mut stack = Stack::new("example");
/// let server = stack.variable::<Server>("server", |v| v.default(value!({ "name": "web" })));
/// assert_eq!(stack.render(server.port())?, "var.server.port");
/// assert_eq!(stack.render(server.disk_size())?, "var.server.disk-size");
/// assert!(stack.to_hcl()?.contains("= optional(number, 80)"));
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! object {
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident $(as $wire_name:literal)?: $type:ty $(= $default:expr)?),* $(,)?
        }
    )*) => {$(
        $(#[$meta])*
        $visibility struct $name($crate::__v1::Node);

        $crate::__v1::reference!($name);

        impl $crate::__v1::Object for $name {
            type Builder = $crate::__v1::ReadOnly;
            const MEMBERS: &[$crate::__v1::Member] = &[];

            fn wrap(node: $crate::__v1::Node) -> Self {
                Self(node)
            }

            fn constraint() -> $crate::__v1::Node {
                $crate::__macros::Field::object(::std::vec![$(
                    $crate::__macros::Field::new::<$type>([$($wire_name,)? ::core::stringify!($field)][0])
                        $(.or($crate::__macros::default_of::<$type>($default)))?
                ),*])
            }
        }

        #[allow(dead_code, reason = "an attribute belongs to the type whether or not Rust reads it")]
        impl $name {$(
            #[doc = ::core::concat!("The attribute `", ::core::stringify!($field), "`.")]
            $(#[$field_meta])*
            $visibility fn $field(&self) -> <$type as $crate::Type>::Reference {
                $crate::__macros::Field::get::<$type>(&self.0, [$($wire_name,)? ::core::stringify!($field)][0])
            }
        )*}
    )*};
}

/// Checks an attribute's default against its type.
pub fn default_of<T: Type>(default: impl Arg<T::Reference, Optional>) -> Node {
    default.node()
}
