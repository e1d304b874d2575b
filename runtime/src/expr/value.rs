//! Rust values as Terraform values.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use terrabind_untyped::tree::convert;
use terrabind_untyped::tree::node::Node;

use super::arg::{Arg, Optional, Required};
use super::list::List;
use super::map::Map;
use super::reference::Reference;
use super::token::{Dynamic, Null, Number, Token};

/// Anything that Terraform can take: literals, tokens, references to either, and collections of them.
///
/// A string is always literal text. A path is literal text too, and must be UTF-8. The engine resolves a relative path
/// from the output folder. An array, slice or `Vec` of pairs is a map. `None` is left out of a collection.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a Terraform value",
    note = "values are strings, paths, numbers, bools, tokens, and collections of them; collect an iterator first",
    note = "put the fields of a Rust struct or tuple into `value!({{..}})`",
    note = "to declare a resource for each Rust struct, call `new` in a `for` loop, with another id each time"
)]
pub trait IntoValue {
    /// The token that stands for this value, such as `Token<String>` for `&str`.
    type Type: Reference;
    /// [`Optional`] if the value can be absent, else [`Required`].
    type Presence;

    #[doc(hidden)]
    fn node(&self) -> Node;
}

macro_rules! values {
    ($(impl$([$($generics:tt)*])? for $($source:ty),+ => $target:ty, $presence:ty, |$value:ident| $node:expr;)*) => {
        $(values!(@each [$($($generics)*)?] [$($source),+] $target, $presence, $value, $node);)*
    };
    (@each $generics:tt [$($source:ty),+] $target:ty, $presence:ty, $value:ident, $node:expr) => {
        $(values!(@one $generics $source, $target, $presence, $value, $node);)+
    };
    (@one [$($generics:tt)*] $source:ty, $target:ty, $presence:ty, $value:ident, $node:expr) => {
        impl<$($generics)*> IntoValue for $source {
            type Type = $target;
            type Presence = $presence;

            fn node(&self) -> Node {
                let $value = self;
                $node
            }
        }
    };
}

values! {
    impl for str, String, Cow<'_, str> => Token<String>, Required, |text| Node::user_text(text);
    impl for Path, PathBuf, Cow<'_, Path> => Token<String>, Required, |path| path_text(path);
    impl for char => Token<String>, Required, |letter| Node::text(letter.encode_utf8(&mut [0; 4]));
    impl for bool => Token<bool>, Required, |flag| Node::Bool(*flag);
    impl for i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        => Token<Number>, Required, |integer| Node::integer(integer);
    impl for f32, f64 => Token<Number>, Required, |number| float(number.is_finite(), number.to_string());
    impl for Number => Token<Number>, Required, |number| json_number(number);
    impl for serde_json::Value => Token<Dynamic>, Required, |value| json(value);
    impl for Null => Token<Null>, Optional, |_null| Node::Null;
    impl[V: IntoValue] for Option<V> => V::Type, Optional, |value| value.as_ref().map_or(Node::Unset, V::node);
    impl[V: IntoValue + ?Sized] for &V, Box<V>, Rc<V>, Arc<V> => V::Type, V::Presence, |value| V::node(value);
    impl[I: Item] for [I], Vec<I>, VecDeque<I>, BTreeSet<I> => I::Collection, Required, |items| I::collect(items);
    impl[I: Item, const N: usize] for [I; N] => I::Collection, Required, |items| I::collect(items);
    impl[I: Item + Ord, S] for HashSet<I, S>
        => I::Collection, Required, |items| I::collect(items.iter().collect::<BTreeSet<_>>());
    impl[K: Arg<Token<String>>, V: IntoValue] for BTreeMap<K, V> => Map<V::Type>, Required, |map| object(map);
    impl[K: Arg<Token<String>> + Ord, V: IntoValue, S] for HashMap<K, V, S>
        => Map<V::Type>, Required, |map| object(map.iter().collect::<BTreeMap<_, _>>());
}

/// An item of a Rust collection: values make a list, and pairs a map.
pub trait Item {
    type Collection: Reference;

    fn collect<'a>(items: impl IntoIterator<Item = &'a Self>) -> Node
    where
        Self: 'a;
}

impl<V: IntoValue> Item for V {
    type Collection = List<V::Type>;

    fn collect<'a>(items: impl IntoIterator<Item = &'a Self>) -> Node
    where
        Self: 'a,
    {
        Node::list(items.into_iter().map(V::node))
    }
}

impl<K: Arg<Token<String>>, V: IntoValue> Item for (K, V) {
    type Collection = Map<V::Type>;

    fn collect<'a>(items: impl IntoIterator<Item = &'a Self>) -> Node
    where
        Self: 'a,
    {
        object(items.into_iter().map(|(key, value)| (key, value)))
    }
}

/// Converts a value to a map key. A literal number or bool becomes text, since a look-up only finds keys that are text.
pub fn key(key: &impl IntoValue) -> Node {
    match key.node() {
        literal @ (Node::Number(_) | Node::Bool(_)) => convert::to_string(literal),
        key => key,
    }
}

fn object(entries: impl IntoIterator<Item = (impl IntoValue, impl IntoValue)>) -> Node {
    Node::object(entries.into_iter().map(|(name, value)| (key(&name), value.node())))
}

fn path_text(path: &Path) -> Node {
    match path.to_str() {
        Some(text) => Node::user_text(text),
        None => Node::invalid(format!("the path {path:?} is not UTF-8, as every Terraform string must be")),
    }
}

fn float(is_finite: bool, digits: String) -> Node {
    if is_finite { Node::Number(digits.into()) } else { Node::invalid(format!("Terraform has no number {digits}")) }
}

/// Converts a JSON number to a node, with digits that do not depend on which features of `serde_json` are on.
fn json_number(number: &Number) -> Node {
    let integer = number.as_i128().map(Node::integer).or_else(|| number.as_u128().map(Node::integer));
    integer.unwrap_or_else(|| number.as_f64().unwrap_or(f64::INFINITY).node())
}

fn json(value: &serde_json::Value) -> Node {
    use serde_json::Value;
    match value {
        Value::Null => Node::Null,
        Value::Bool(flag) => Node::Bool(*flag),
        Value::Number(number) => json_number(number),
        Value::String(text) => Node::user_text(text),
        Value::Array(items) => items.node(),
        Value::Object(entries) => {
            // Sort the keys, since `serde_json` keeps their order if any crate turns on `preserve_order`.
            let mut sorted = Vec::from_iter(entries.keys().cloned());
            sorted.sort();
            Node::object(sorted.iter().map(|key| (key.node(), json(&entries[key]))))
        }
    }
}
