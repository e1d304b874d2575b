//! The untyped half of terrabind's runtime. Programs use the crate `terrabind`, since this one may change in any version.
//!
//! It holds what a program has declared as plain data, links stacks, and turns each stack into JSON or HCL.

#![expect(missing_docs, reason = "programs see only the few types that `terrabind` re-exports")]

pub mod callers;
mod engine;
mod features;
mod finding;
pub mod link;
pub mod print;
pub mod stack;
pub mod synth;
pub mod tree;

pub use engine::{Engine, EngineVersion};
pub use finding::{Finding, Severity, WarningKind};
pub use stack::StackData;
pub use stack::declaration::Kind;
