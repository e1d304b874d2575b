//! Terraform's own language: a folder of files in either syntax as one plain tree.
//!
//! [`files`] says which files count, `native` and `json` parse them to the [`tree`], and [`Configuration`] gathers the
//! tree's blocks and applies the overrides. [`Constraint`] reads a type, and [`Evaluator`] works out a constant.

mod comment;
mod configuration;
mod constant;
mod constraint;
pub mod files;
pub mod functions;
mod json;
mod native;
mod span;
#[cfg(test)]
mod tests;
pub mod tree;

pub use self::comment::Comment;
pub use self::configuration::{Configuration, Item, Requirement, Role, bare, provider_path, with_templates};
pub use self::constant::{Evaluator, Folded};
pub use self::constraint::{Constraint, ObjectAttribute};
pub use self::native::{expression, template};
pub use self::span::Span;
