//! One module for each subcommand.

pub mod generate;
pub mod init;
