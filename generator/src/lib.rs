//! Turns the output of `terraform providers schema -json` into typed Rust crates.
//!
//! A [`Job`] makes one crate, and [`generate_all`] runs every job of a `terrabind.toml`:
//!
//! ```no_run
//! use terrabind_generator::{Mode, generate_all};
//!
//! for report in generate_all("terrabind.toml".as_ref(), Mode::Check)? {
//!     for drift in &report.drift {
//!         println!("{drift}");
//!     }
//! }
//! # Ok::<(), terrabind_generator::Error>(())
//! ```

mod address;
mod bindings;
mod builtins;
mod config;
mod convert;
mod diff;
mod emit;
mod error;
mod features;
mod filter;
mod job;
mod lower;
mod merge;
mod model;
mod modules;
mod name;
mod parse;
mod project;
#[cfg(test)]
mod reachability;
mod runtime;
mod text;
mod write;

#[doc(hidden)]
pub use builtins::generate_builtins;
pub use config::{CONFIG_FILE, generate_all, read_config};
pub use convert::{Conversion, Converted, Note};
pub use diff::{Change, ChangeKind, Diff};
pub use error::{Error, SchemaError};
pub use job::{Job, Layout, Progress, SchemaSource};
pub use modules::ModuleSource;
pub use project::{Added, Addition, Project};
pub use runtime::Runtime;
pub use write::{Drift, DriftKind, Mode, Report};
