//! Values: the expression tree, and the typed tokens and collections over it.

pub mod arg;
pub mod body;
pub mod call;
mod choice;
mod convert;
pub mod deep;
pub mod entries;
pub mod evaluate;
pub mod language;
pub mod layers;
pub mod list;
pub mod macros;
pub mod map;
pub mod member;
mod merge;
pub mod node;
pub mod object;
pub mod operators;
pub mod path;
pub mod provider;
pub mod reference;
pub mod repeat;
pub mod rule;
pub mod template;
pub mod token;
pub mod types;
pub mod value;
