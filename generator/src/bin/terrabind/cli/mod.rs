//! One module for each subcommand, and what they share.

pub mod add;
pub mod apply_patch;
pub mod completions;
pub mod convert;
pub mod deploy;
pub mod diff;
pub mod forget;
pub mod generate;
pub mod import;
pub mod init;
mod locate;
mod options;
mod policies;
mod program;
mod recovery;
pub mod remove;
mod revision;
pub mod sync;
pub mod synth;
mod terminal;
pub mod usage;

pub use self::terminal::message_of;

/// An error's message is complete, and is all that the user sees of it.
pub type Result<T = std::process::ExitCode> = std::result::Result<T, Box<dyn std::error::Error>>;
