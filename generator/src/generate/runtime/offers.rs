//! Whether a project's runtime is new enough for what generated code would name.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Runtime;

impl Runtime {
    /// Whether its member tables take rules. Cargo fetches a runtime that is neither a folder nor this program's own.
    pub(crate) fn has_rules(&self) -> bool {
        match self {
            Self::RelativePath(_) | Self::AbsolutePath(_) => !self.is_known_to_lack_rules(),
            _ => *self == Self::default() || self.fetched_manifest().is_some_and(|manifest| offers_rules(&manifest)),
        }
    }

    /// Needs neither cargo nor the network.
    pub(crate) fn is_known_to_lack_rules(&self) -> bool {
        matches!(self, Self::RelativePath(path) | Self::AbsolutePath(path) if !offers_rules(&path.join("Cargo.toml")))
    }

    fn fetched_manifest(&self) -> Option<PathBuf> {
        let scratch = tempfile::tempdir().ok()?;
        let keys = self.dependency(scratch.path()).ok()?.into_iter().map(|(key, value)| (key.to_owned(), value.into()));
        let dependency = toml::Table::from_iter(keys);
        let manifest = scratch.path().join("Cargo.toml");
        let package = "[workspace]\n[package]\nname = \"probe\"\n[lib]\npath = \"lib.rs\"";
        fs::write(&manifest, format!("{package}\n[dependencies.terrabind]\n{dependency}")).ok()?;
        let metadata = |options: &[&str]| {
            let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
            cargo.args(["metadata", "--format-version=1", "--manifest-path"]).arg(&manifest).args(options);
            serde_json::from_slice::<serde_json::Value>(&cargo.output().ok()?.stdout).ok()
        };
        let metadata = metadata(&["--offline"]).or_else(|| metadata(&[]))?;
        let runtime = metadata["packages"].as_array()?.iter().find(|package| package["name"] == "terrabind")?;
        runtime["manifest_path"].as_str().map(PathBuf::from)
    }
}

fn offers_rules(manifest: &Path) -> bool {
    let manifest = fs::read_to_string(manifest).ok().and_then(|text| toml::from_str::<toml::Value>(&text).ok());
    let keys = ["package", "metadata", "terrabind", "rules"];
    manifest.is_some_and(|manifest| keys.iter().try_fold(&manifest, |table, key| table.get(key)).is_some())
}
