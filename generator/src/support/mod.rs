//! What every job needs: errors, notes, paths, text and threads.

pub mod error;
pub mod note;
pub mod paths;
#[cfg(test)]
pub mod scratch;
pub mod text;
pub mod workers;
