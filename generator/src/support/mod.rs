//! What every job needs: errors, notes, paths, text and threads.

pub mod error;
pub mod note;
pub mod paths;
pub mod text;
pub mod workers;
