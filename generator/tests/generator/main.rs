//! The generator, from outside. These are one test binary, which is linked once.

mod command_line;
mod init;
mod input;
mod snapshots;
mod support;
mod writing;
