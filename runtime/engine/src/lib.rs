//! Runs Terraform or OpenTofu in a folder and returns what it prints.
//!
//! ```no_run
//! use terrabind_engine::Engine;
//!
//! let folder = Engine::find()?.in_folder("terraform.out");
//! folder.init(&[])?;
//! if folder.plan(&["-var=domain=example.com"])?.has_changes {
//!     folder.attach(["apply", "-var=domain=example.com"])?; // the engine asks before it acts
//! }
//! println!("{}", folder.show()?);
//! # Ok::<(), terrabind_engine::Error>(())
//! ```
//!
//! The engine inherits this process's environment, so its own settings (`TF_CLI_CONFIG_FILE`, `TF_VAR_…`) apply.

mod engine;
mod error;
mod fetch;
mod folder;
mod report;

pub use engine::Engine;
pub use error::{Error, Result};
pub use fetch::FetchedModule;
pub use folder::Folder;
pub use report::{Diagnostic, Plan, Severity, Validation, Version};
