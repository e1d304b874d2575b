//! The expression tree behind every token, and the member tables that describe blocks.

pub mod body;
pub mod call;
pub mod choice;
pub mod convert;
pub mod deep;
pub mod document;
pub mod layers;
pub mod member;
pub mod merge;
pub mod moment;
pub mod node;
pub mod operators;
pub mod path;
pub mod pattern;
mod positions;
pub mod provider;
pub mod quantity;
pub mod quoting;
pub mod repeat;
pub mod rule;
pub mod sharing;
