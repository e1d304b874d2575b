//! A user's cargo project: making one, and adding bindings to it.

mod add;
mod addition;
mod docs;
mod edits;
mod entries;
mod facts;
mod fetch;
mod manifest;
pub(crate) mod settings;
pub(crate) mod skeleton;
mod source;

use std::path::{Path, PathBuf};

pub use self::addition::{Added, Addition};
pub use self::docs::Docs;
pub(crate) use self::edits::Edits;
use crate::generate::runtime::Runtime;
use crate::support::error::Error;

/// A cargo package with a `terrabind.toml` beside its `Cargo.toml`.
#[derive(Clone, Debug)]
pub struct Project {
    root: PathBuf,
}

impl Project {
    /// Makes a project that runs at once, as `terrabind init` does. No file that exists is replaced.
    pub fn init(folder: &Path, runtime: &Runtime) -> Result<Self, Error> {
        let mut edits = Edits::default();
        let project = Self::create(folder, runtime, &skeleton::first_program(folder)?, &mut edits)?;
        edits.keep();
        Ok(project)
    }

    /// Makes a project whose `src/main.rs` is `main`. It vanishes again unless the caller keeps the `edits`.
    pub(crate) fn create(folder: &Path, runtime: &Runtime, main: &str, edits: &mut Edits) -> Result<Self, Error> {
        skeleton::write(folder, runtime, main, edits)?;
        Ok(Self::open(folder))
    }

    /// The project whose `terrabind.toml` is in `folder`.
    pub fn open(folder: impl Into<PathBuf>) -> Self {
        Self { root: folder.into() }
    }

    /// The folder that holds `terrabind.toml`.
    pub fn root(&self) -> &Path {
        &self.root
    }
}
