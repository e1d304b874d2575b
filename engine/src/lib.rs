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
//! A [`Deployment`] does the same for all the stacks that a program synthesized, in order, and tells in a
//! [`Summary`] what became of each.
//!
//! The engine inherits this process's environment, so its own settings (`TF_CLI_CONFIG_FILE`, `TF_VAR_…`) apply.

mod arguments;
mod attached;
mod configuration;
mod console;
mod data_folder;
mod deployment;
mod engine;
mod error;
mod fetch;
mod files;
mod folder;
mod folder_lock;
mod guard;
mod init;
mod manifest;
mod printed;
mod report;
mod run;
mod saved;
mod sites;
mod stack;
mod state;
mod summary;

pub use deployment::Deployment;
pub use engine::Engine;
pub use error::{Error, Result};
pub use fetch::FetchedModule;
#[doc(hidden)]
pub use files::lock_synthesis;
pub use folder::Folder;
#[doc(hidden)]
pub use folder_lock::FolderLock;
pub use guard::{DroppedStack, Ledger};
#[doc(hidden)]
pub use manifest::MANIFEST;
pub use manifest::{ListedStack, Manifest, Read, Site, Warning};
pub use report::{Diagnostic, Plan, Severity, Validation, Version};
pub use run::Operation;
pub use summary::{Change, ChangeKind, Counts, Note, Outcome, StackSummary, Summary};
