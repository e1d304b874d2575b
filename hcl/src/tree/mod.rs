//! Blocks and expressions as plain data, the same for both syntaxes.

mod body;
mod expression;
mod operator;
mod print;

pub use self::body::{Attribute, Block, Body, Entry};
pub use self::expression::{Call, Expr, For, SPLAT_ITEM, Term, number_literal};
pub use self::operator::{Arithmetic, Comparison, Logic, Operator, UnaryOperator};

/// How many brackets, strings, blocks and directives may lie inside one another.
pub const MAX_NESTING: usize = 256;

/// How deep a tree may be. Each operator, branch and step of a chain is a level.
pub const MAX_HEIGHT: usize = 2_000;
