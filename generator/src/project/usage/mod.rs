//! Which types of which bindings a package's sources name.
//!
//! An import is treated as visible in the whole package. That may find an unused type, which only costs build time.

mod paths;
mod runtime;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

use self::paths::{Path, Paths, Role};
use super::graph::{Crate, Graph, package_of, provides};
use crate::generate::job::{Job, Layout};
use crate::model::Kind;
use crate::support::error::Error;

/// A path that starts with one of these never leads to bindings.
const OTHER_CRATES: [&str; 4] = ["std", "core", "alloc", "terrabind"];

/// What one package's sources name.
#[derive(Default)]
pub struct Usage {
    /// By the index of the job.
    pub bindings: BTreeMap<usize, Used>,
    pub runtime_features: BTreeSet<&'static str>,
    pub names_preview: bool,
}

#[derive(Default)]
pub struct Used {
    /// Whether a path starts with the crate's own name.
    pub is_named: bool,
    /// The names that may be the crate's handles and modules.
    pub names: BTreeSet<(Kind, String)>,
    /// The names that may be the crate's top-level modules, such as Kubernetes groups.
    pub groups: BTreeSet<String>,
}

/// The top of a job's crate, or its module for one kind.
type Place = (usize, Option<Kind>);

#[derive(Clone, Default, PartialEq)]
struct Imports {
    names: BTreeMap<String, BTreeSet<Place>>,
    /// The glob imports, each with whether other modules can see it.
    globs: BTreeSet<(Place, bool)>,
}

/// One for each crate of the `graph`.
pub fn find(graph: &Graph, jobs: &[Job], notes: &mut Vec<String>) -> Result<Vec<Usage>, Error> {
    let has_bindings = |krate: &Crate| krate.dependencies().any(|it| jobs.iter().any(|job| provides(job, &it.package)));
    let read = |krate: &Crate| match krate.is_own || krate.is_library() || has_bindings(krate) {
        true => sources::read(krate, notes),
        false => Ok(Paths::default()),
    };
    let sources = graph.crates.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let mut crates = Imports::default();
    for (index, job) in jobs.iter().enumerate().filter(|(_, job)| job.layout == Layout::Crate) {
        let package = package_of(job);
        let keys = graph.crates.iter().flat_map(|it| it.dependencies()).filter(|it| it.package == package);
        for name in keys.map(|dependency| &dependency.key).chain([&package]) {
            crates.names.entry(name.replace('-', "_")).or_default().insert((index, None));
        }
    }
    let usage = |index: usize| {
        let mut imports = crates.clone();
        // A library may re-export bindings under another name.
        let offered = graph.reach(index).into_iter().map(|library| (&sources[library], true));
        imports.learn(&Vec::from_iter(offered.chain([(&sources[index], false)])));
        let mut usage = Usage { runtime_features: runtime::features(&sources[index]), ..Usage::default() };
        for path in &sources[index].all {
            let may_be_crate = path.segments.len() > 1 || path.role != Role::Mention;
            usage.names_preview |= may_be_crate && path.segments[0] == "terrabind_preview";
            imports.follow(path, &sources[index], &mut usage);
            let named = crates.names.get(&path.segments[0]).filter(|_| may_be_crate);
            named.into_iter().flatten().for_each(|(job, _)| usage.bindings.entry(*job).or_default().is_named = true);
        }
        usage
    };
    Ok((0..sources.len()).map(usage).collect())
}

impl Imports {
    /// Takes in the imports of each source, or only its public ones. They may build on each other in any order.
    fn learn(&mut self, sources: &[(&Paths, bool)]) {
        let imports = sources.iter().flat_map(|&(paths, only_public)| {
            let seen =
                paths.all.iter().filter(move |path| path.role != Role::Mention && (path.is_public || !only_public));
            seen.map(move |path| (path, paths))
        });
        let imports = Vec::from_iter(imports);
        loop {
            let before = self.clone();
            for &(path, paths) in &imports {
                for place in self.follow(path, paths, &mut Usage::default()) {
                    match &path.role {
                        Role::Import(name) => self.names.entry(name.clone()).or_default().insert(place),
                        _ => self.globs.insert((place, path.is_public)),
                    };
                }
            }
            if *self == before {
                return;
            }
        }
    }

    /// Returns the places that `path` may lead to, and adds the items that it names to `usage`.
    fn follow(&self, path: &Path, paths: &Paths, usage: &mut Usage) -> BTreeSet<Place> {
        let mut places = BTreeSet::new();
        let is_type = |name: &str| name.starts_with(char::is_uppercase);
        let is_relative = |name: &String| ["crate", "self", "super"].contains(&name.as_str());
        for (index, name) in path.segments.iter().enumerate() {
            let before = &path.segments[..index];
            let mut next = BTreeSet::new();
            if places.is_empty() {
                if before.iter().any(|name| is_type(name) || OTHER_CRATES.contains(&name.as_str())) {
                    break;
                }
                next.extend(self.names.get(name).into_iter().flatten());
                // A lone word in lower case is a variable, not a module.
                let is_item = is_type(name) || index + 1 < path.segments.len() || path.role != Role::Mention;
                let is_open = is_item && (index > 0 || !paths.is_declared(path));
                let globs = self
                    .globs
                    .iter()
                    .filter(|(_, is_public)| is_open && (*is_public || before.iter().all(is_relative)));
                places.extend(globs.map(|(place, _)| place));
            }
            for (job, kind) in places {
                match kind {
                    Some(kind) => drop(usage.bindings.entry(job).or_default().names.insert((kind, name.clone()))),
                    None => {
                        usage.bindings.entry(job).or_default().groups.insert(name.clone());
                        next.extend(kinds().find(|kind| kind.keyword() == name).map(|kind| (job, Some(kind))));
                    }
                }
            }
            places = next;
        }
        // In `terrabind_p::$kind::$handle`, the kind is one of the macro's arguments too.
        let tops = Vec::from_iter(places.iter().filter(|(_, kind)| kind.is_none() && path.is_templated).copied());
        places.extend(tops.into_iter().flat_map(|(job, _)| kinds().map(move |kind| (job, Some(kind)))));
        places
    }
}

fn kinds() -> impl Iterator<Item = Kind> {
    Kind::IN_FOLDERS.into_iter().filter(|kind| kind.is_typed())
}
