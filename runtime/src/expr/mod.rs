//! Values: the typed tokens and collections over the expression tree.

pub mod arg;
pub mod call;
pub mod entries;
pub mod environment;
pub mod evaluate;
mod from;
pub mod hash_order;
pub mod language;
pub mod list;
pub mod macros;
pub mod map;
pub mod object;
pub mod operators;
pub mod reference;
pub mod template;
pub mod token;
pub mod types;
pub mod unchecked;
pub mod value;
