//! The changes to `Cargo.toml` files that give a build one runtime, and one crate for each entry.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use toml_edit::{InlineTable, Item};

use super::cargo::git::is_same_repository;
use super::cargo::package::Package;
use super::cargo::workspace::Workspace;
use super::cargo::{MANIFEST, REGISTRY};
use super::graph::package_of;
use super::manifest::Manifest;
use super::packages::{RUNTIME, is_terrabinds};
use super::{Project, marker};
use crate::generate::emit::GeneratedFile;
use crate::generate::features::FULL;
use crate::generate::job::{Job, Layout};
use crate::generate::runtime::{PREVIEW, Runtime, split_revision};
use crate::generate::write::{Mode, write};
use crate::support::edits::Edits;
use crate::support::error::Error;
use crate::support::paths::{normalize, relative, shown, with_slashes};

pub struct Wiring {
    pub workspace: Workspace,
    project: PathBuf,
    /// By folder.
    manifests: BTreeMap<PathBuf, Manifest>,
    pub changes: Vec<String>,
}

impl Wiring {
    pub fn new(project: &Project, workspace: Workspace) -> Result<Self, Error> {
        Ok(Self { workspace, project: normalize(project.root())?, manifests: BTreeMap::new(), changes: Vec::new() })
    }

    pub fn manifest(&mut self, folder: &Path) -> Result<&mut Manifest, Error> {
        Ok(match self.manifests.entry(folder.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Manifest::read(&folder.join(MANIFEST))?),
        })
    }

    pub fn root(&mut self) -> Result<&mut Manifest, Error> {
        self.manifest(&self.workspace.root.clone())
    }

    /// Has `package` depend on the crate of `job`, with at least these `features`.
    pub fn depend(&mut self, package: &Package, job: &Job, features: &BTreeSet<&str>) -> Result<(), Error> {
        let (name, folder) = (package_of(job), &package.folder);
        let existing = package.dependency(&name);
        let marker = package.dependency(marker::NAME);
        if existing.is_none() {
            let source = match marker {
                Some(_) => ("version", marker::ANY_VERSION.to_owned()),
                None => ("path", with_slashes(&relative(&job.out, folder)?)),
            };
            self.manifest(folder)?.set_if_absent(&["dependencies"], &name, InlineTable::from_iter([source]))?;
            self.say(folder, format!("depend on {name}"));
        }
        if existing.is_none_or(|it| it.is_passed_on())
            && let Some(marker) = marker
        {
            self.turn_on(folder, &marker.table(), &marker.key, &[&name])?;
            self.patch_bindings(REGISTRY, job)?;
        }
        let is_on = |feature: &str| existing.is_some_and(|it| it.features.iter().any(|on| on == feature));
        let missing = Vec::from_iter(features.iter().copied().filter(|feature| !is_on(feature)));
        if !missing.is_empty() && !is_on(FULL) {
            let (table, key) = existing.map_or((vec!["dependencies"], &name), |it| (it.table(), &it.key));
            self.turn_on(folder, &table, key, &missing)?;
            self.say(folder, format!("turn on {} in {name}", missing.join(", ")));
        }
        Ok(())
    }

    /// Has `package` ask the runtime for these `features`, unless it does already or one of its own features does.
    pub fn turn_on_in_runtime(&mut self, package: &Package, features: &BTreeSet<&str>) -> Result<(), Error> {
        let Some(runtime) = package.dependency(RUNTIME) else { return Ok(()) };
        let declarations = package.dependencies.iter().filter(|dependency| dependency.package == RUNTIME);
        let asked = BTreeSet::from_iter(declarations.flat_map(|it| it.features.iter().chain(&it.forwarded)));
        let missing = Vec::from_iter(features.iter().copied().filter(|&feature| !asked.contains(&feature.to_owned())));
        if !missing.is_empty() {
            self.turn_on(&package.folder, &runtime.table(), &runtime.key, &missing)?;
            self.say(&package.folder, format!("turn on {} in {RUNTIME}", missing.join(", ")));
        }
        Ok(())
    }

    /// Has `package` depend on the preview that belongs to the `runtime`. A library leaves the choice to its users.
    pub fn depend_on_preview(&mut self, package: &Package, runtime: &Runtime) -> Result<(), Error> {
        let Some(preview) = runtime.preview() else { return Ok(()) };
        let marker = package.dependency(marker::NAME);
        let keys = match marker {
            Some(_) => vec![("version", marker::ANY_VERSION.to_owned())],
            None => preview.dependency(&package.folder)?,
        };
        self.manifest(&package.folder)?.set_if_absent(&["dependencies"], PREVIEW, InlineTable::from_iter(keys))?;
        self.say(&package.folder, format!("depend on {PREVIEW}"));
        if let Some(marker) = marker {
            self.turn_on(&package.folder, &marker.table(), &marker.key, &[PREVIEW])?;
            self.patch_own_crate(&[REGISTRY], PREVIEW, &preview)?;
        }
        self.patch_under_preview(runtime)
    }

    /// Tells cargo where the crates are that an unpacked preview depends on.
    pub fn patch_under_preview(&mut self, runtime: &Runtime) -> Result<(), Error> {
        let Some(hcl) = runtime.unpacked("terrabind-hcl") else { return Ok(()) };
        self.patch_own_crate(&[REGISTRY], "terrabind-hcl", &hcl)?;
        self.patch_own_crate(&[REGISTRY], RUNTIME, runtime)
    }

    fn turn_on(&mut self, folder: &Path, table: &[&str], key: &str, features: &[&str]) -> Result<(), Error> {
        let manifest = self.manifest(folder)?;
        manifest.expand(table, key)?;
        manifest.extend(&[table, &[key]].concat(), "features", features)
    }

    /// Patches `source` so that dependencies on the crate of `job` get the project's crate.
    pub fn patch_bindings(&mut self, source: &str, job: &Job) -> Result<(), Error> {
        self.patch_with_folder(source, &package_of(job), &job.out)
    }

    pub fn patch_marker(&mut self) -> Result<(), Error> {
        self.patch_with_folder(REGISTRY, marker::NAME, &self.project.join(marker::FOLDER))
    }

    /// Patches each of the `sources` so that dependencies on `package`, one of terrabind's own crates, lead to
    /// `runtime`.
    pub fn patch_own_crate(&mut self, sources: &[&str], package: &str, runtime: &Runtime) -> Result<(), Error> {
        let is_patched = |url: &str| sources.iter().any(|source| is_same_repository(url, source));
        let runtime = match runtime {
            // Cargo refuses a patch that points at its own source, but treats a URL with a doubled slash as another
            // source. The project's own dependency is then patched to that URL too, so every patch must use it.
            Runtime::Git(text) if is_patched(split_revision(text).0) => {
                let name = split_revision(text).0.trim_end_matches('/').rfind('/').unwrap_or_default();
                &Runtime::Git(format!("{}/{}", &text[..name], &text[name..]))
            }
            _ => runtime,
        };
        let mut others =
            sources.iter().filter(|source| **source != REGISTRY || !matches!(runtime, Runtime::Version(_)));
        others.try_for_each(|source| self.patch(source, package, runtime.dependency(&self.workspace.root)?))
    }

    fn patch_with_folder(&mut self, source: &str, package: &str, folder: &Path) -> Result<(), Error> {
        self.patch(source, package, vec![("path", with_slashes(&relative(folder, &self.workspace.root)?))])
    }

    pub fn patch(&mut self, source: &str, package: &str, keys: Vec<(&str, String)>) -> Result<(), Error> {
        let root = self.root()?;
        // Cargo refuses two tables for one source.
        let table = root.keys(&["patch"]).into_iter().find(|other| is_same_repository(other, source));
        let source = table.as_deref().unwrap_or(source);
        let says = |(key, value): &(&str, String)| {
            root.get(&["patch", source, package, key]).and_then(Item::as_str) == Some(value)
        };
        if !keys.iter().all(says) {
            root.set(&["patch", source], package, Some(InlineTable::from_iter(keys)))?;
            self.say_at_root(format!(
                "have all crates use the project's {package}, in [patch.{}]",
                toml_edit::Key::new(source)
            ));
        }
        Ok(())
    }

    /// The sources and names of the patches for the runtime, for bindings and for the marker.
    pub fn patches(&mut self) -> Result<Vec<(String, String)>, Error> {
        let root = self.root()?;
        let of = |source: String| root.keys(&["patch", &source]).into_iter().map(move |name| (source.clone(), name));
        let all = root.keys(&["patch"]).into_iter().flat_map(of);
        Ok(all.filter(|(_, name)| is_terrabinds(name) || name == marker::NAME).collect())
    }

    pub fn unpatch(&mut self, source: &str, package: &str) -> Result<(), Error> {
        self.root()?.remove(&["patch", source], package)?;
        self.say_at_root(format!("drop the patch of {package} in [patch.{}]", toml_edit::Key::new(source)));
        Ok(())
    }

    /// Excludes `package` from the workspace. Cargo treats a package under the root as a member, and then refuses it if
    /// it has a workspace of its own.
    pub fn exclude_foreign(&mut self, package: &Path) -> Result<(), Error> {
        let package = normalize(package)?;
        if self.workspace.is_declared()
            && package.starts_with(&self.workspace.root)
            && !self.workspace.excludes(&package)
        {
            let root = Workspace::of(&package)?.root;
            if root != self.workspace.root && root.starts_with(&self.workspace.root) {
                self.exclude(&root)?;
            }
        }
        Ok(())
    }

    pub fn exclude(&mut self, folder: &Path) -> Result<(), Error> {
        let path = with_slashes(&relative(folder, &self.workspace.root)?);
        self.root()?.extend(&["workspace"], "exclude", &[&path])?;
        self.say_at_root(format!("exclude {path} from the workspace"));
        Ok(())
    }

    /// Whether the marker is as [`save`](Self::save) would leave it.
    pub fn has_current_marker(&mut self, is_ignored: bool) -> Result<bool, Error> {
        let files = self.marker_files(is_ignored)?;
        Ok(write(&self.project.join(marker::FOLDER), Layout::Crate, &files, Mode::Check)?.drift.is_empty())
    }

    pub fn save(&mut self, is_ignored: bool, edits: &mut Edits) -> Result<(), Error> {
        let (files, folder) = (self.marker_files(is_ignored)?, self.project.join(marker::FOLDER));
        self.manifests.values().try_for_each(|manifest| manifest.save(edits))?;
        match files.is_empty() {
            true => super::remove::generated(&folder, edits),
            false => edits.write_generated(&folder, Layout::Crate, &files).map(drop),
        }
    }

    fn marker_files(&mut self, is_ignored: bool) -> Result<Vec<GeneratedFile>, Error> {
        let patched = self.patches()?.into_iter().filter(|(source, _)| source == REGISTRY).map(|(_, name)| name);
        let mut patched = BTreeSet::from_iter(patched);
        // A runtime from the registry has its preview there too, so no patch is awaited for that.
        if !patched.remove(RUNTIME) {
            patched.insert(PREVIEW.to_owned());
        }
        Ok(if patched.remove(marker::NAME) { marker::files(&patched, is_ignored) } else { Vec::new() })
    }

    fn say_at_root(&mut self, change: String) {
        self.say(&self.workspace.root.clone(), change);
    }

    pub fn say(&mut self, folder: &Path, change: String) {
        let line = format!("{}: {change}", shown(&folder.join(MANIFEST)));
        if !self.changes.contains(&line) {
            self.changes.push(line);
        }
    }
}
