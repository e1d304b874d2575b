//! Brings up to date what an earlier version of terrabind wrote into the project's manifests.

use std::path::Path;

use toml_edit::Item;

use super::Plan;
use crate::generate::runtime::PATH_REQUIREMENT;
use crate::project::cargo::REGISTRY;
use crate::project::cargo::package::Origin;
use crate::project::graph::{Graph, provides};
use crate::project::packages::RUNTIME;
use crate::project::runtime::admits_own_version;
use crate::support::error::Error;

impl Plan<'_> {
    pub(super) fn upgrade(&mut self, graph: &Graph) -> Result<(), Error> {
        let root = self.wiring.workspace.root.clone();
        for krate in graph.crates.iter().filter(|krate| krate.is_own) {
            for dependency in krate.dependencies().filter(|dependency| dependency.origin != Origin::Registry) {
                if dependency.package == RUNTIME || self.jobs.iter().any(|job| provides(job, &dependency.package)) {
                    self.widen_requirement(&krate.package.folder, &dependency.table(), &dependency.key)?;
                    self.widen_requirement(&root, &["workspace", "dependencies"], &dependency.key)?;
                }
            }
        }
        for (package, source) in self.runtime.unpacked_parts() {
            self.wiring.patch(REGISTRY, package, source.dependency(&root)?)?;
        }
        Ok(())
    }

    /// Widens a dependency's `version` if it excludes this release. Cargo checks that version even for a path or git
    /// dependency.
    fn widen_requirement(&mut self, folder: &Path, table: &[&str], key: &str) -> Result<(), Error> {
        let (manifest, entry) = (self.wiring.manifest(folder)?, [table, &[key]].concat());
        let requirement = manifest.get(&entry).and_then(|entry| entry.get("version")).and_then(Item::as_str);
        if requirement.is_some_and(|requirement| !admits_own_version(requirement)) {
            manifest.set(&entry, "version", Some(PATH_REQUIREMENT))?;
            self.wiring.say(folder, format!("require version {PATH_REQUIREMENT} of {key}"));
        }
        Ok(())
    }
}
