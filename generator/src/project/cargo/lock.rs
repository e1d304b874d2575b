//! `Cargo.lock`.

use std::path::Path;

use serde::Deserialize;

use super::git::is_same_in_any_spelling;
use super::read_table;
use crate::support::git_source::GitSource;

pub const FILE: &str = "Cargo.lock";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lock {
    #[serde(rename = "package")]
    pub packages: Vec<Locked>,
    patch: Patches,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Patches {
    unused: Vec<Locked>,
}

#[derive(Deserialize)]
pub struct Locked {
    pub name: String,
    pub version: String,
    /// None for a path.
    pub source: Option<String>,
}

pub struct Revision {
    pub commit: String,
    pub version: String,
}

impl Lock {
    /// Empty if `folder` has none that can be read. That is for cargo to report.
    pub fn read(folder: &Path) -> Self {
        read_table(&folder.join(FILE)).ok().and_then(|table| table.try_into().ok()).unwrap_or_default()
    }

    /// The commit at which a git dependency is held, and its version there.
    pub fn in_git(&self, package: &str, url: &str, reference: Option<&(&str, String)>) -> Option<Revision> {
        let mut namesakes = self.packages.iter().chain(&self.patch.unused).filter(|locked| locked.name == package);
        namesakes.find_map(|locked| {
            let source = GitSource::parse(locked.source.as_ref()?)?;
            let has_reference = source.reference.as_ref().map(|(key, value)| (key.as_str(), value))
                == reference.map(|(key, value)| (*key, value));
            let is_it = has_reference && is_same_in_any_spelling(&source.url, url);
            is_it.then(|| Revision { commit: source.commit, version: locked.version.clone() })
        })
    }
}

/// Has cargo bring the lock file of the workspace at `root` in line with its manifests, and move the `updated` packages.
pub fn resolve(root: &Path, updated: &[&str]) -> Result<Lock, String> {
    let which = if updated.is_empty() { &["--workspace"] } else { updated };
    super::run(root, &[&["update"], which].concat()).map(|_| Lock::read(root))
}
