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
//!
//! | Command | In Rust |
//! | --- | --- |
//! | `terrabind generate` | [`Job::run`], [`generate_all`] |
//! | `terrabind init`, `terrabind add` | [`Project::init`], [`Project::add`] |
//! | `terrabind diff` | [`Diff::between`] |
//! | `terrabind convert` | [`Conversion::run`] |

mod address;
mod bindings;
mod builtins;
mod config;
mod convert;
mod crate_name;
mod diff;
mod emit;
mod error;
mod features;
mod filter;
mod ident;
mod job;
mod lower;
mod merge;
mod model;
mod module_source;
mod modules;
mod name;
mod note;
mod parse;
mod parts;
mod paths;
mod pipeline;
mod project;
#[cfg(test)]
mod reachability;
mod runtime;
mod text;
mod tf_file;
mod write;

#[doc(hidden)]
pub use builtins::generate_builtins;
pub use config::{CONFIG_FILE, generate_all, read_config};
pub use convert::{Conversion, Converted};
pub use diff::{Change, ChangeKind, Diff};
pub use error::Error;
#[doc(hidden)]
pub use job::Progress;
pub use job::{Job, Layout, SchemaSource};
pub use module_source::ModuleSource;
pub use note::Note;
pub use project::{Added, Addition, Project};
pub use runtime::Runtime;
pub use write::{Drift, DriftKind, Mode, Report};
