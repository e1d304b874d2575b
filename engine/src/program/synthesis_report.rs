//! How the command learns which folders a program wrote: each synthesis adds a line to a file that the environment names.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::files::{read_text, resolved};
use crate::report::{Error, Result};

#[derive(Deserialize)]
struct Line {
    folder: PathBuf,
    stacks: BTreeSet<String>,
}

/// The file for one run of a program.
pub struct Report(NamedTempFile);

impl Report {
    /// An empty one.
    pub fn new() -> Result<Self> {
        NamedTempFile::new().map(Self).map_err(Error::file(&env::temp_dir()))
    }

    /// The variable to give the program, and its value.
    pub fn variable(&self) -> (&'static str, &Path) {
        ("TERRABIND_REPORT", self.0.path())
    }

    /// The output folders that the program wrote. It is an error if it wrote over one of its own stacks.
    pub fn folders(&self) -> Result<BTreeSet<PathBuf>> {
        let (path, mut written) = (self.0.path(), BTreeMap::<PathBuf, BTreeSet<String>>::new());
        for line in read_text(path).map_err(Error::file(path))?.lines() {
            let Line { folder, stacks } = serde_json::from_str(line).map_err(Error::file(path))?;
            let earlier = written.insert(resolved(&folder), stacks.clone()).unwrap_or_default();
            if let Some(lost) = earlier.difference(&stacks).next() {
                return Err(Error::refused(format!(
                    "the program synthesized the stack {lost:?} into {}, and then wrote over it. Give all stacks to one \
                     `App::new([..])`, or each a folder of its own",
                    folder.display()
                )));
            }
        }
        Ok(written.into_keys().collect())
    }

    /// Whether `folder` is among the `written` ones, however it is spelled.
    pub fn includes(written: &BTreeSet<PathBuf>, folder: &Path) -> bool {
        written.contains(&resolved(folder))
    }
}
