//! The printers: a document as JSON or as HCL.

pub mod expression;
pub mod hcl;
pub mod json;
mod text;

/// The first thing in every file. It is also how a file is known to be ours.
pub const HEADER: &str = "Synthesized by terrabind. Do not edit.";
