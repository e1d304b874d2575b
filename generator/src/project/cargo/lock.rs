//! `Cargo.lock`.

use std::path::Path;

use serde::Deserialize;

use super::git::is_same_repository;
use super::read_table;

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

impl Lock {
    /// Empty if `folder` has none that can be read. That is for cargo to report.
    pub fn read(folder: &Path) -> Self {
        read_table(&folder.join(FILE)).ok().and_then(|table| table.try_into().ok()).unwrap_or_default()
    }

    /// The commit at which a git dependency is held.
    pub fn commit(&self, package: &str, url: &str, reference: Option<&(&str, String)>) -> Option<&str> {
        let mut namesakes = self.packages.iter().chain(&self.patch.unused).filter(|locked| locked.name == package);
        namesakes.find_map(|locked| {
            let (source, commit) = locked.source.as_ref()?.strip_prefix("git+")?.rsplit_once('#')?;
            let (own_url, query) = source.split_once('?').unwrap_or((source, ""));
            let query = form_urlencoded::parse(query.as_bytes()).next();
            let has_reference = query.as_ref().map(|(key, value)| (&**key, &**value))
                == reference.map(|(key, value)| (*key, value.as_str()));
            (has_reference && is_same_repository(own_url, url)).then_some(commit)
        })
    }
}

/// Has cargo bring the lock file of the workspace at `root` in line with its manifests, and move the `updated` packages.
pub fn resolve(root: &Path, updated: &[&str]) -> Result<Lock, String> {
    let which = if updated.is_empty() { &["--workspace"] } else { updated };
    super::run(root, &[&["update"], which].concat()).map(|()| Lock::read(root))
}
