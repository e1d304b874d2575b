//! A project's packages, and the libraries that they reach by path or by git.

use std::collections::BTreeSet;
use std::path::Path;

use super::Project;
use super::cargo::MANIFEST;
use super::cargo::git::Checkout;
use super::cargo::lock::Lock;
use super::cargo::package::{Dependency, Origin, Package};
use super::cargo::workspace::Workspace;
use super::marker;
use super::packages::{RUNTIME, project_around};
use super::settings::{CONFIG_FILE, read_config};
use crate::generate::crate_name;
use crate::generate::job::{Job, Layout};
use crate::generate::runtime::PREVIEW;
use crate::support::error::Error;
use crate::support::paths::normalize;

pub struct Graph {
    /// The project's own come first.
    pub crates: Vec<Crate>,
}

pub struct Crate {
    pub package: Package,
    pub is_own: bool,
    pub checkout: Option<Checkout>,
    /// For a library: the entries of its own `terrabind.toml` that it depends on.
    pub bindings: Vec<Job>,
    uses: Vec<usize>,
}

impl Crate {
    /// The dependencies that are part of the project's build.
    pub fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.package.dependencies.iter().filter(|dependency| self.is_own || dependency.is_passed_on())
    }

    /// Whether it belongs to another project, and uses terrabind.
    pub fn is_library(&self) -> bool {
        !self.is_own && (!self.bindings.is_empty() || self.dependencies().any(|it| it.package == RUNTIME))
    }
}

impl Graph {
    /// With an empty `lock`, each git dependency is at its newest commit.
    pub fn read(project: &Project, workspace: &Workspace, jobs: &[Job], lock: &Lock) -> Result<Self, Error> {
        let root = normalize(project.root())?;
        let own = project.packages(workspace)?.into_iter();
        let own =
            own.map(|package| Crate { package, is_own: true, checkout: None, bindings: Vec::new(), uses: Vec::new() });
        let (mut crates, mut next) = (Vec::from_iter(own), 0);
        while let Some(user) = crates.get(next) {
            let entries = if user.is_own { jobs } else { &user.bindings };
            let is_terrabinds = |package: &str| {
                [RUNTIME, PREVIEW].contains(&package) || entries.iter().any(|job| provides(job, package))
            };
            let others = user.dependencies().filter(|it| !is_terrabinds(&it.package));
            let found =
                others.map(|dependency| find(user, dependency, workspace, lock)).collect::<Result<Vec<_>, _>>()?;
            for (package, checkout) in found.into_iter().flatten() {
                let known = crates.iter().position(|it| it.package.folder == package.folder);
                let index = known.unwrap_or(crates.len());
                crates[next].uses.push(index);
                if known.is_none() {
                    crates.push(describe(package, checkout, &root)?);
                }
            }
            next += 1;
        }
        Ok(Self { crates })
    }

    pub fn libraries(&self) -> impl Iterator<Item = &Crate> {
        self.crates.iter().filter(|it| it.is_library())
    }

    /// The indexes of what the crate at `index` depends on, directly or not.
    pub fn reach(&self, index: usize) -> BTreeSet<usize> {
        let (mut reached, mut waiting) = (BTreeSet::new(), self.crates[index].uses.clone());
        while let Some(next) = waiting.pop() {
            if reached.insert(next) {
                waiting.extend(&self.crates[next].uses);
            }
        }
        reached
    }
}

pub fn package_of(job: &Job) -> String {
    crate_name::package(job.name.as_deref().unwrap_or_default())
}

pub fn provides(job: &Job, package: &str) -> bool {
    job.layout == Layout::Crate && package_of(job) == package
}

fn find(
    user: &Crate,
    dependency: &Dependency,
    workspace: &Workspace,
    lock: &Lock,
) -> Result<Option<(Package, Option<Checkout>)>, Error> {
    let origin = workspace.patched(dependency)?;
    let found = match &origin {
        Origin::Registry => None,
        Origin::Path(folder) => {
            let checkout = user.checkout.clone().filter(|checkout| folder.starts_with(&checkout.root));
            Package::read(folder)?.map(|package| (package, checkout))
        }
        Origin::Git(url, reference) => {
            match Checkout::find(&workspace.working_folder, &dependency.package, url, reference.as_ref(), lock) {
                Ok(checkout) => checkout.package(&dependency.package).map(|package| (package, Some(checkout))),
                // A library's optional dependency may never be turned on, so a failure to fetch it is no error.
                Err(_) if dependency.is_optional && !user.is_own => None,
                // The package does not use terrabind, so its files are not needed. Ask the workspace's lock file, since
                // `lock` is empty during an update.
                Err(_) if workspace.lock().shows_independent(&dependency.package, RUNTIME) => None,
                Err(reason) => {
                    let manifest = user.package.folder.join(MANIFEST);
                    return Err(Error::in_file(
                        &manifest,
                        format!("cannot read `{}` from {url}: {reason}", dependency.key),
                    ));
                }
            }
        }
    };
    Ok(found.filter(|(package, _)| !package.is_generated && package.name != marker::NAME))
}

fn describe(package: Package, checkout: Option<Checkout>, own_root: &Path) -> Result<Crate, Error> {
    let is_inside = |root: &&Path| checkout.as_ref().is_none_or(|checkout| root.starts_with(&checkout.root));
    let root = project_around(&package.folder).filter(is_inside);
    // A vendored crate has the project's file above it too, but a workspace of its own.
    let is_own = root == Some(own_root) && own_root.starts_with(Workspace::of(&package.folder)?.root);
    let is_needed = |job: &Job| package.dependencies.iter().any(|it| it.is_passed_on() && provides(job, &it.package));
    let has_bindings = package.dependencies.iter().any(|dependency| dependency.package.starts_with("terrabind-"));
    let root = if !is_own && has_bindings { root } else { None };
    let mut bindings = root.map(|root| read_config(&root.join(CONFIG_FILE))).transpose()?.unwrap_or_default();
    let providers = bindings.iter().filter(|job| is_needed(job)).filter_map(|job| job.documents()?.provider.clone());
    let providers = Vec::from_iter(providers.map(|(name, _)| name));
    bindings.retain(|job| is_needed(job) || job.name.as_ref().is_some_and(|name| providers.contains(name)));
    Ok(Crate { package, is_own, checkout, bindings, uses: Vec::new() })
}
