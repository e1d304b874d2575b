//! Blocks and expressions as plain data, the same for both syntaxes.

mod body;
mod expression;

pub use self::body::{Attribute, Block, Body, Entry};
pub use self::expression::{Call, Expr, For, Form, SPLAT_ITEM};
