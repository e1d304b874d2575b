//! One module for each subcommand.

pub mod add;
pub mod completions;
pub mod convert;
pub mod deploy;
pub mod diff;
mod environment;
pub mod generate;
pub mod init;
