//! One module for each subcommand.

pub mod add;
pub mod diff;
mod environment;
pub mod generate;
pub mod init;
