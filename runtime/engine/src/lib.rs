//! Runs Terraform or OpenTofu in a folder and returns what it prints.
//!
//! ```no_run
//! use terrabind_engine::Engine;
//!
//! let folder = Engine::find()?.in_folder("terraform.out");
//! folder.init(&[])?;
//! if folder.plan(&["-var=domain=example.com"])?.has_changes {
//!     folder.apply(&["-var=domain=example.com"])?;
//! }
//! println!("{}", folder.show()?);
//! # Ok::<(), terrabind_engine::Error>(())
//! ```
//!
//! A [`Deployment`] does the same for all the stacks that a program synthesized, in order.
//!
//! The engine inherits this process's environment, so its own settings (`TF_CLI_CONFIG_FILE`, `TF_VAR_…`) apply.

mod attached;
mod deployment;
mod engine;
mod error;
mod fetch;
mod folder;
mod manifest;
mod report;
mod sites;
mod variables;

pub use attached::Action;
pub use deployment::Deployment;
pub use engine::Engine;
pub use error::{Error, Result};
pub use fetch::FetchedModule;
pub use folder::Folder;
#[doc(hidden)]
pub use manifest::MANIFEST;
pub use report::{Diagnostic, Plan, Severity, Validation, Version};
