//! Points each library at the project's runtime and crates.

use toml_edit::Item;
use url::Url;

use super::Plan;
use crate::generate::runtime::{PREVIEW, Runtime};
use crate::project::cargo::git::{is_same_in_any_spelling, is_same_repository};
use crate::project::cargo::package::{Dependency, Origin};
use crate::project::cargo::{MANIFEST, REGISTRY};
use crate::project::graph::{Crate, Graph, provides};
use crate::project::marker;
use crate::project::packages::RUNTIME;
use crate::support::error::Error;
use crate::support::paths::{normalize, shown};

impl Plan<'_> {
    pub(super) fn patch(&mut self, graph: &Graph) -> Result<(), Error> {
        let mut needed = Vec::new();
        for krate in graph.crates.iter().filter(|it| it.is_own || it.is_library()) {
            if krate.checkout.is_none() {
                self.wiring.exclude_foreign(&krate.package.folder)?;
            }
            for dependency in krate.dependencies() {
                let job = self.jobs.iter().find(|job| provides(job, &dependency.package)).cloned();
                let own = match (&job, self.own_crate(&dependency.package)) {
                    (Some(job), _) => Origin::Path(normalize(&job.out)?),
                    (None, Some(source)) => Origin::of_runtime(&source)?,
                    (None, None) if dependency.package == marker::NAME => {
                        Origin::Path(normalize(&self.project.root().join(marker::FOLDER))?)
                    }
                    (None, None) => continue,
                };
                if job.is_none() && dependency.package == PREVIEW && self.runtime.unpacked(PREVIEW).is_some() {
                    self.wiring.patch_under_preview(&self.runtime)?;
                    needed.push((REGISTRY.to_owned(), RUNTIME.to_owned()));
                }
                let Some(source) = self.source_to_patch(krate, dependency, &own)? else { continue };
                match &job {
                    Some(job) => self.wiring.patch_bindings(&source, job)?,
                    None if dependency.package == marker::NAME => self.wiring.patch_marker()?,
                    None => {}
                }
                // A preview from a repository brings that repository's runtime.
                if job.is_none() && dependency.package == PREVIEW && source != REGISTRY {
                    needed.push((source.clone(), RUNTIME.to_owned()));
                }
                needed.push((source, dependency.package.clone()));
            }
        }
        for package in [RUNTIME, PREVIEW] {
            let sources = needed.iter().filter(|(_, name)| name == package).map(|(source, _)| source.as_str());
            if let Some(own) = self.own_crate(package) {
                self.wiring.patch_own_crate(&Vec::from_iter(sources), package, &own)?;
            }
        }
        for (source, package) in self.wiring.patches()? {
            let is_needed = needed.iter().any(|(other, name)| *name == package && is_same_repository(other, &source));
            if !is_needed && self.is_own_patch(&source, &package)? {
                self.wiring.unpatch(&source, &package)?;
            }
        }
        Ok(())
    }

    /// The project's source of the runtime or of the preview, if `package` is one of those and not an entry.
    fn own_crate(&self, package: &str) -> Option<Runtime> {
        match package {
            RUNTIME => Some(self.runtime.clone()),
            PREVIEW if !self.jobs.iter().any(|job| provides(job, PREVIEW)) => self.runtime.preview(),
            _ => None,
        }
    }

    /// The key in `[patch]` that redirects `dependency`, unless it leads to `own` already.
    fn source_to_patch(
        &mut self,
        user: &Crate,
        dependency: &Dependency,
        own: &Origin,
    ) -> Result<Option<String>, Error> {
        Ok(match (&dependency.origin, &user.checkout) {
            (Origin::Path(_), Some(checkout)) => Some(checkout.url.clone()),
            (origin, _) if origin == own => None,
            (Origin::Registry, _) => Some(REGISTRY.to_owned()),
            // Refuse a second runtime here, since the compiler would report it only as mismatched types.
            (origin, _)
                if user.is_own
                    && dependency.package == RUNTIME
                    && self.wiring.workspace.patched(dependency)? == *origin =>
            {
                let problem = "it takes `terrabind` from another source than `runtime` in terrabind.toml. Have both name the same.";
                return Err(Error::in_file(&user.package.folder.join(MANIFEST), problem));
            }
            _ if user.is_own => None,
            (Origin::Git(url, _), _) => Some(url.clone()),
            (Origin::Path(folder), None) if !folder.join(MANIFEST).is_file() => {
                let problem = format!("{} is missing. Run `terrabind sync` in the library first.", shown(folder));
                return Err(Error::in_file(&user.package.folder.join(MANIFEST), problem));
            }
            (Origin::Path(folder), None) => {
                let note = format!(
                    "warning: {} names its bindings by path, and cargo can redirect those only by an absolute one. Each \
                     checkout needs its own `terrabind sync`, unless the library is written as `terrabind init --lib` does.",
                    user.package.name
                );
                self.notes.extend((!self.notes.contains(&note)).then_some(note));
                Url::from_file_path(folder).ok().map(String::from)
            }
        })
    }

    /// Whether an earlier `sync` wrote it. The user may have patches of their own, such as for a fork of the runtime.
    fn is_own_patch(&mut self, source: &str, package: &str) -> Result<bool, Error> {
        let root = self.wiring.workspace.root.clone();
        let own = self.own_crate(package).map(|source| source.dependency(&root)).transpose()?;
        let manifest = self.wiring.root()?;
        let text = |key| manifest.get(&["patch", source, package, key]).and_then(Item::as_str);
        Ok(match (self.jobs.iter().find(|job| provides(job, package)), own) {
            (Some(job), _) => {
                text("path").map(|path| normalize(&root.join(path))).transpose()? == Some(normalize(&job.out)?)
            }
            (None, Some(keys)) => {
                // A patch of the runtime's own URL has an extra slash.
                let mut source = keys.iter().filter(|(key, _)| *key != "version" || keys.len() == 1);
                source.all(|(key, value)| text(key).is_some_and(|own| is_same_in_any_spelling(own, value)))
            }
            (None, None) => package == marker::NAME,
        })
    }
}
