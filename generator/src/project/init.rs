//! `terrabind init`: a new package, as a project of its own or in the workspace around it.

use std::path::{Path, PathBuf};

use url::Url;

use super::cargo::package::Origin;
use super::cargo::workspace::Workspace;
use super::cargo::{MANIFEST, REGISTRY};
use super::manifest::Manifest;
use super::packages::{RUNTIME, project_around};
use super::settings::{read_config, read_runtime};
use super::wiring::Wiring;
use super::{Project, skeleton};
use crate::generate::runtime::{Runtime, SERVICE_SETTINGS};
use crate::support::credentials;
use crate::support::edits::Edits;
use crate::support::error::Error;
use crate::support::paths::{normalize, relative, with_slashes};

/// The options of `terrabind init`.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Setup {
    pub folder: PathBuf,
    /// Ignored if the workspace already has a runtime.
    pub runtime: Runtime,
    pub is_library: bool,
    /// Whether to join the surrounding workspace even if its `members` do not match the folder.
    pub joins_workspace: bool,
    pub ignores_generated: bool,
}

impl Setup {
    pub fn new(folder: &Path, runtime: &Runtime) -> Self {
        let (folder, runtime) = (folder.to_owned(), runtime.clone());
        Self { folder, runtime, is_library: false, joins_workspace: false, ignores_generated: false }
    }

    /// Makes the package, and returns its project, which may have existed before. No existing file is replaced.
    pub fn run(&self) -> Result<Project, Error> {
        let mut edits = Edits::default();
        let source =
            if self.is_library { skeleton::FIRST_LIBRARY.to_owned() } else { skeleton::first_program(&self.folder)? };
        let project = self.create(&source, &mut edits)?;
        edits.keep()?;
        Ok(project)
    }

    /// Makes the package, with `source` as its first Rust file. It is undone unless the caller keeps the `edits`.
    pub(crate) fn create(&self, source: &str, edits: &mut Edits) -> Result<Project, Error> {
        let folder = normalize(&self.folder)?;
        let outer = folder.parent().map(Workspace::around).transpose()?.flatten();
        let joined = outer.as_ref().filter(|outer| self.joins_workspace || outer.lists(&folder));
        let project = match joined {
            Some(workspace) => {
                let shared = folder.parent().and_then(project_around).filter(|it| it.starts_with(&workspace.root));
                Project::open(relative(shared.unwrap_or(&workspace.root), Path::new(""))?)
            }
            None if self.joins_workspace => {
                let remedy = "there is no workspace above it. Make a Cargo.toml with `[workspace]` in a folder above.";
                return Err(Error::in_file(&self.folder, remedy));
            }
            None => Project::open(&self.folder),
        };
        if let Some(workspace) = joined {
            edits.lock(project.root())?;
            let name = skeleton::package_name(&folder)?;
            if workspace.members()?.iter().any(|member| member.name == name && member.folder != folder) {
                return Err(Error::in_file(
                    &self.folder,
                    format!("the workspace has a package {name}. Choose another name."),
                ));
            }
        }
        let is_shared = joined.is_some() && project.config_path().exists();
        let runtime = match joined {
            _ if is_shared => read_runtime(&project.config_path())?,
            Some(workspace) => runtime_of(workspace)?.unwrap_or_else(|| self.runtime.clone()),
            None => self.runtime.clone(),
        };
        if let (false, Runtime::Git(url)) = (is_shared, &runtime)
            && let Some(masked) = Url::parse(url).ok().as_ref().and_then(credentials::masked)
        {
            let remedy = "it would be recorded in files that you commit. Give --runtime the URL without its credentials, \
                          and leave those to a credential helper of git.";
            return Err(Error::setting("runtime", &masked, remedy));
        }
        runtime.check_version()?;
        skeleton::write(self, &runtime, joined.map(|workspace| &*workspace.root), source, edits)?;
        if !is_shared {
            edits.write(&project.config_path(), skeleton::config(project.root(), &runtime)?)?;
        }
        self.set_switches(&project, joined.is_some(), edits)?;

        let is_member = joined.is_some();
        if let Some(outer) = outer {
            self.make_room(Wiring::new(&project, outer)?, is_member.then_some(&project), edits)?;
        }
        let mut wiring = Wiring::new(&project, Workspace::of(&folder)?)?;
        if let Runtime::RelativePath(path) | Runtime::AbsolutePath(path) = &runtime {
            wiring.exclude_foreign(path)?;
        }
        for (package, source) in runtime.unpacked_parts() {
            let keys = toml_edit::InlineTable::from_iter(source.dependency(&wiring.workspace.root)?);
            wiring.root()?.set_if_absent(&["patch", REGISTRY], package, keys)?;
        }
        // Cargo ignores this workspace dependency until a member uses it.
        if is_member
            && !self.is_library
            && let Some(settings) = runtime.service_settings()
        {
            let keys = toml_edit::InlineTable::from_iter(settings.dependency(&wiring.workspace.root)?);
            wiring.root()?.set_if_absent(&["workspace", "dependencies"], SERVICE_SETTINGS, keys)?;
        }
        if self.is_library {
            if wiring.root()?.get(&["patch", REGISTRY, RUNTIME]).is_none() {
                wiring.patch_own_crate(&[REGISTRY], RUNTIME, &runtime)?;
            }
            wiring.patch_marker()?;
        }
        wiring.save(project.switches()?.ignore_generated, edits)?;
        Ok(project)
    }

    fn set_switches(&self, project: &Project, is_member: bool, edits: &mut Edits) -> Result<(), Error> {
        let (before, mut config) = (project.switches()?, Manifest::read(&project.config_path())?);
        let switches = [
            ("workspace", is_member && !before.workspace),
            ("ignore_generated", self.ignores_generated && !before.ignore_generated),
        ];
        for (key, _) in switches.iter().filter(|(_, turns_on)| *turns_on) {
            config.set(&[], key, Some(true))?;
        }
        config.save(edits)?;
        // Both switches change the generated crates.
        if switches.iter().any(|(_, turns_on)| *turns_on) {
            read_config(&project.config_path())?.iter().try_for_each(|job| edits.generate(job).map(drop))?;
        }
        Ok(())
    }

    /// Lists a new member, and excludes each new folder that `members` match though it is no package.
    fn make_room(&self, mut outer: Wiring, joined: Option<&Project>, edits: &mut Edits) -> Result<(), Error> {
        let (folder, root) = (normalize(&self.folder)?, outer.workspace.root.clone());
        let mut plain = Vec::from_iter(folder.ancestors().take_while(|it| *it != root).map(Path::to_owned));
        if let Some(project) = joined {
            plain.extend([normalize(&project.root().join("schemas"))?, normalize(&project.root().join("generated"))?]);
        }
        plain.retain(|it| outer.workspace.lists(it) && !it.join(MANIFEST).exists());
        plain.iter().try_for_each(|it| outer.exclude(it))?;
        if joined.is_some() && !outer.workspace.lists(&folder) {
            outer.root()?.extend(&["workspace"], "members", &[with_slashes(&relative(&folder, &root)?)])?;
        }
        outer.root()?.save(edits)
    }
}

/// The runtime that the workspace's members already use, if `terrabind.toml` can name it.
fn runtime_of(workspace: &Workspace) -> Result<Option<Runtime>, Error> {
    let declared = workspace.dependency(RUNTIME).map(|entry| Origin::of(entry, &workspace.root)).transpose()?;
    let used = workspace.members()?.into_iter().filter(|member| !member.is_generated);
    let used = used.filter_map(|member| Some(member.dependency(RUNTIME)?.origin.clone()));
    Ok(declared.into_iter().chain(used).find_map(|origin| match origin {
        Origin::Path(folder) => Some(Runtime::RelativePath(folder)),
        Origin::Git(url, None) => Some(Runtime::Git(url)),
        Origin::Git(url, Some(("rev", revision))) => Some(Runtime::Git(format!("{url}#{revision}"))),
        Origin::Git(..) | Origin::Registry => None,
    }))
}
