//! `terrabind sync`: makes the bindings match what the project's sources and its libraries need.

mod adopt;
mod patches;
mod pins;
mod plan;
pub(crate) mod types;

use std::collections::BTreeSet;

use terrabind_engine::Engine;

pub(super) use self::pins::is_same_entry;
use self::plan::Plan;
use super::cargo::MANIFEST;
use super::cargo::lock::{self, Lock};
use super::edits::Edits;
use super::entries::{find, recorded_source};
use super::fetch::fetch;
use super::graph::{Graph, package_of};
use super::packages::RUNTIME;
use super::settings::read_config;
use super::wiring::Wiring;
use super::{Addition, Project};
use crate::generate::write::{DriftKind, Mode, Report};
use crate::input::facts::learn::Learning;
use crate::support::error::Error;
use crate::support::paths::shown;

/// The options of `terrabind sync`.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Syncing {
    pub only_checks: bool,
    pub ignores_generated: bool,
    /// Whether libraries in git move to their newest commits.
    pub updates: bool,
    /// What learns the rules of new types; by default [`Engine::find`].
    pub engine: Option<Engine>,
    pub progress: Option<fn(Learning)>,
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Synced {
    /// What was changed, or would be: a file and an instruction each.
    pub changes: Vec<String>,
    pub notes: Vec<String>,
}

impl Project {
    /// After an error the project is as it was.
    #[doc(hidden)]
    pub fn sync(&self, options: &Syncing) -> Result<Synced, Error> {
        let mut edits = Edits::default();
        if !options.only_checks {
            edits.lock(&self.root)?;
        }
        let (mut plan, graph) = self.plan(options)?;
        match options.only_checks {
            true => plan.check()?,
            false => plan.carry_out(&graph, options, &mut edits)?,
        }
        edits.keep();
        Ok(Synced { changes: plan.changes, notes: plan.notes })
    }

    /// What [`sync`](Self::sync) would change in the manifests.
    #[doc(hidden)]
    pub fn lacks(&self) -> Result<Vec<String>, Error> {
        let (plan, _) = self.plan(&Syncing::default())?;
        let missing = plan.jobs.iter().filter(|job| plan.changes.is_empty() && !job.out.exists());
        Ok(missing.map(|job| format!("{}: generate it", shown(&job.out))).chain(plan.changes.clone()).collect())
    }

    /// Generates the crates that git does not hold, unless they are there and up to date. Returns their folders.
    #[doc(hidden)]
    pub fn restore(&self) -> Result<Vec<String>, Error> {
        if !self.switches()?.ignore_generated {
            return Ok(Vec::new());
        }
        let mut edits = Edits::default();
        edits.lock(&self.root)?;
        let stale = read_config(&self.config_path())?.into_iter().filter(|job| !job.is_stamped());
        let reports = stale.map(|job| edits.generate(&job)).collect::<Result<Vec<_>, _>>()?;
        Wiring::new(self, self.workspace()?)?.save(true, &mut edits)?;
        edits.keep();
        Ok(reports.iter().filter(|report| has_changed(report)).map(|report| shown(&report.out)).collect())
    }

    /// Fails if a library cannot have the version of a provider or module that the project gives it.
    #[doc(hidden)]
    pub fn check_pins(&self) -> Result<(), Error> {
        let Some(workspace) = self.workspace().ok().filter(|_| self.config_path().exists()) else { return Ok(()) };
        let mut wiring = Wiring::new(self, workspace)?;
        if wiring.patches()?.iter().all(|(_, package)| package == RUNTIME) {
            return Ok(());
        }
        let (jobs, workspace) = (read_config(&self.config_path())?, wiring.workspace);
        let graph = Graph::read(self, &workspace, &jobs, &Lock::read(&workspace.root))?;
        pins::check(&jobs, &graph, &self.config_path())
    }

    fn plan(&self, options: &Syncing) -> Result<(Plan<'_>, Graph), Error> {
        let mut plan = Plan::new(self)?;
        let workspace = &plan.wiring.workspace;
        let lock = if options.updates { Lock::default() } else { Lock::read(&workspace.root) };
        let graph = Graph::read(self, workspace, &plan.jobs, &lock)?;
        if options.ignores_generated {
            plan.ignore_generated()?;
        }
        plan.follow(&graph)?;
        let unlocked = graph.libraries().filter(|it| it.checkout.as_ref().is_some_and(|checkout| !checkout.is_locked));
        let path = plan.wiring.workspace.root.join(lock::FILE);
        for library in unlocked.filter(|_| !options.updates && path.exists()) {
            plan.changes.push(format!("{}: record the commit of {}", shown(&path), library.package.name));
        }
        if options.ignores_generated {
            plan.compress()?;
        }
        Ok((plan, graph))
    }
}

impl Plan<'_> {
    /// What git does not hold cannot be out of date in it.
    fn check(&mut self) -> Result<(), Error> {
        if self.changes.is_empty() && !self.is_ignored {
            for job in &self.jobs {
                let report = job.run(Mode::Check)?;
                self.changes.extend(has_changed(&report).then(|| generated(&report)));
            }
            if !self.wiring.has_current_marker(false)? {
                self.changes.push(format!("{}: generate it", shown(&self.project.root().join(super::marker::FOLDER))));
            }
        }
        Ok(())
    }

    fn carry_out(&mut self, graph: &Graph, options: &Syncing, edits: &mut Edits) -> Result<(), Error> {
        let is_rewired = !self.changes.is_empty();
        for (path, content) in &self.files {
            match content {
                Some(content) => edits.store(path, content)?,
                None => edits.remove(path)?,
            }
        }
        self.config.save(edits)?;
        self.wiring.save(self.is_ignored, edits)?;
        for name in std::mem::take(&mut self.unlearnt) {
            self.learn(&name, options, edits)?;
        }
        // Read back, so that `terrabind generate` is sure to do the same.
        self.jobs = read_config(&self.project.config_path())?;
        for job in &self.jobs {
            let report = edits.generate(job)?;
            self.changes.extend(has_changed(&report).then(|| generated(&report)));
        }
        if (is_rewired || options.updates) && graph.libraries().next().is_some() {
            self.resolve(graph, options.updates, edits)?;
        }
        Ok(())
    }

    /// The types work without their rules, so a failure is only a note.
    fn learn(&mut self, name: &str, options: &Syncing, edits: &mut Edits) -> Result<(), Error> {
        let jobs = read_config(&self.project.config_path())?;
        let Some((job, source)) = find(&jobs, name).and_then(|job| Some((job, recorded_source(job)?))) else {
            return Ok(());
        };
        let version = job.provider_version.as_deref();
        let engine = options.engine.clone().map_or_else(Engine::find, Ok).map_err(Error::from);
        let fetched = match engine.and_then(|engine| fetch(&engine, &source, version)) {
            Ok(fetched) => fetched,
            Err(error) => {
                let pin = version.map(|version| format!("@{version}")).unwrap_or_default();
                let remedy = format!("To learn them, run `terrabind add {name}{pin}`.");
                self.notes.push(format!("warning: the new types of {name} have no rules yet: {error}\n{remedy}"));
                return Ok(());
            }
        };
        let addition = Addition { progress: options.progress, ..Addition::new(name) };
        let learnt = self.project.learn_facts(&addition, &source, Some(&fetched), &jobs, &self.runtime)?;
        self.notes.extend(self.project.record_facts(learnt, name, None, &jobs, &mut self.config, edits)?);
        Ok(())
    }

    /// Cargo has the last word on whether the build has one of each crate.
    fn resolve(&mut self, graph: &Graph, updates: bool, edits: &mut Edits) -> Result<(), Error> {
        let root = &self.wiring.workspace.root;
        let before = Lock::read(root);
        let in_git = graph.libraries().filter_map(|library| Some((&library.package.name, library.checkout.as_ref()?)));
        let moved = Vec::from_iter(in_git.filter(|(name, checkout)| {
            let mut sources = before.packages.iter().filter(|it| it.name == **name).filter_map(|it| it.source.as_ref());
            updates && sources.any(|source| !source.ends_with(&checkout.commit))
        }));
        let path = root.join(lock::FILE);
        self.changes.extend(moved.iter().map(|(name, it)| format!("{}: move {name} to {}", shown(&path), it.commit)));
        edits.remember(&path)?;
        let refuse = |problem| Error::in_file(&root.join(MANIFEST), format!("nothing was changed, since {problem}"));
        let lock = lock::resolve(root, &Vec::from_iter(moved.iter().map(|(name, _)| name.as_str())))
            .map_err(|message| refuse(format!("cargo cannot resolve the result:\n{message}")))?;
        for name in BTreeSet::from_iter(self.jobs.iter().map(package_of).chain([RUNTIME.to_owned()])) {
            let copies = lock.packages.iter().filter(|package| package.name == name);
            let copies = Vec::from_iter(
                copies.map(|it| format!("{} from {}", it.version, it.source.as_deref().unwrap_or("a path"))),
            );
            if copies.len() > 1 {
                let remedy = "Have the project's packages take it from where terrabind.toml says.";
                return Err(refuse(format!(
                    "the build would have several {name}:\n  {}\n{remedy}",
                    copies.join("\n  ")
                )));
            }
        }
        Ok(())
    }
}

fn has_changed(report: &Report) -> bool {
    report.drift.iter().any(|drift| drift.kind != DriftKind::Foreign)
}

fn generated(report: &Report) -> String {
    format!("{}: generate it", shown(&report.out))
}
