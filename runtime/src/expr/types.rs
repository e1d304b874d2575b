//! Rust types that name Terraform types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use terrabind_untyped::tree::layers::{Collection, Layers};
use terrabind_untyped::tree::node::Node;

use super::list::List;
use super::map::Map;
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

#[diagnostic::do_not_recommend]
impl<R: Object> Type for R {
    type Reference = Self;

    fn constraint() -> Node {
        <R as Object>::constraint()
    }
}
