//! The stack's side of a service's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use terrabind_untyped::tree::convert;
use terrabind_untyped::tree::node::Node;

use super::arg::Required;
use super::list::List;
use super::map::Map;
use super::reference::Reference;
use super::token::{Null, Number, Token};
use super::value::IntoValue;

/// Sets a service's settings, and gives them as its environment variables: a `Map<Token<String>>`.
///
/// It is written like the struct that `terrabind_service_settings::settings!` declares, and each value may also be a
/// token. A forgotten, misspelt or mistyped setting does not compile. An optional setting also takes [`Null`](crate::Null).
///
/// ```
/// use terrabind::prelude::*;
///
/// terrabind_service_settings::settings! {
///     pub struct Worker { pub table: String, pub batch: u8, pub proxy: Option<String> }
/// }
///
/// let mut stack = Stack::new("shop");
/// let table = stack.variable::<String>("table", |v| v);
/// let variables = environment!(Worker { table, batch: 10, proxy: Null });
/// assert_eq!(stack.render(variables)?, r#"{ TABLE = var.table, BATCH = "10" }"#);
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! environment {
    ($($settings:ident)::+ { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        type Declared = $($settings)::+;
        let mut variables = $crate::__macros::Variables::default();
        // The struct is made only so that the compiler checks its fields.
        let _ = $($settings)::+ {
            $($field: variables.set(Declared::variable(stringify!($field)), $crate::environment!(@value $field $($value)?))),*
        };
        variables.into_map()
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}

/// The variables that [`environment!`] has set so far.
#[derive(Default)]
pub struct Variables(Vec<(Node, Node)>);

impl Variables {
    /// Records the environment variable, and returns a placeholder for the struct's field. The field's type `T` decides
    /// which values are accepted.
    pub fn set<T: Default, How>(&mut self, variable: String, value: impl Sets<T, How>) -> T {
        let text = value.text();
        if text.is_set() {
            self.0.push((Node::text(&variable), text));
        }
        T::default()
    }

    /// The variables, by their names.
    pub fn into_map(self) -> Map<Token<String>> {
        Map::from_node(Node::object(self.0))
    }
}

/// A value for a setting of the type `T`. `How` only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "wrong type: this setting is a `{T}`, which `{Self}` cannot set",
    label = "give a `{T}`, or a token of its kind",
    note = "an optional setting that is left unset takes `Null`"
)]
pub trait Sets<T, How> {
    /// The text of the environment variable, or an unset node if the variable is not to be set.
    fn text(&self) -> Node;
}

pub enum Directly {}
pub struct Each<How>(How);
pub struct Present<How>(How);
pub struct Perhaps<How>(How);

macro_rules! sets {
    ($([$($generics:tt)*] $value:ty => $setting:ty, $text:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sets<$setting, Directly> for $value {
            fn text(&self) -> Node {
                $text(self.node())
            }
        }
    )*};
    // A literal must have the setting's own type, so that one which is out of its range does not compile.
    (numbers: $($number:ty)*) => {$(sets! {
        [] $number => $number, convert::to_string;
        [] Token<Number> => $number, convert::to_string;
        [] &Token<Number> => $number, convert::to_string;
    })*};
}

sets!(numbers: f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

sets! {
    [V: IntoValue<Type = Token<String>, Presence = Required>] V => String, std::convert::identity;
    [V: IntoValue<Type = Token<String>, Presence = Required>] V => PathBuf, std::convert::identity;
    [V: IntoValue<Type = Token<bool>, Presence = Required>] V => bool, convert::to_string;
    [T] Null => Option<T>, |_| Node::Unset;
}

macro_rules! sets_as_json {
    ($([$($generics:tt)*] $value:ty => $setting:ty, $how:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Sets<$setting, $how> for $value where $value: IntoValue {
            fn text(&self) -> Node {
                Node::call("jsonencode", [self.node()])
            }
        }
    )*};
}

sets_as_json! {
    [T, How, V: Sets<T, How>, const N: usize] [V; N] => Vec<T>, Each<How>;
    [T, How, V: Sets<T, How>] Vec<V> => Vec<T>, Each<How>;
    [T, How, V: Sets<T, How>] List<V> => Vec<T>, Each<How>;
    ['a, T, How, V: Sets<T, How>] &'a [V] => Vec<T>, Each<How>;
    ['a, T, How, V: Sets<T, How>] &'a Vec<V> => Vec<T>, Each<How>;
    ['a, T, How, V: Sets<T, How>] &'a List<V> => Vec<T>, Each<How>;
    [T, How, K, V: Sets<T, How>, const N: usize] [(K, V); N] => BTreeMap<String, T>, Each<How>;
    [T, How, K, V: Sets<T, How>] BTreeMap<K, V> => BTreeMap<String, T>, Each<How>;
    [T, How, V: Sets<T, How>] Map<V> => BTreeMap<String, T>, Each<How>;
    ['a, T, How, K, V: Sets<T, How>] &'a BTreeMap<K, V> => BTreeMap<String, T>, Each<How>;
    ['a, T, How, V: Sets<T, How>] &'a Map<V> => BTreeMap<String, T>, Each<How>;
}

#[diagnostic::do_not_recommend]
impl<T, How, V: Sets<T, How>> Sets<Option<T>, Present<How>> for V {
    fn text(&self) -> Node {
        V::text(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, How, V: Sets<T, How>> Sets<Option<T>, Perhaps<How>> for Option<V> {
    fn text(&self) -> Node {
        self.as_ref().map_or(Node::Unset, V::text)
    }
}
