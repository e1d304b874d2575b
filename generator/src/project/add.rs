//! `terrabind add`: fetch, record, generate, depend.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use terrabind_engine::Engine;
use toml_edit::Array;

use super::Project;
use super::addition::{Added, Addition};
use super::cargo::package::Package;
use super::docs::{self, Outcome};
use super::entries::{choose_name, find, named_by, recorded_source};
use super::facts::Learnt;
use super::fetch::{Fetched, Kept, fetch};
use super::manifest::Manifest;
use super::source::Source;
use super::stored_file::ProviderEntry;
use super::sync::types::widen;
use super::wiring::Wiring;
use crate::diff::Diff;
use crate::generate::crate_name;
use crate::generate::job::{Job, Layout};
use crate::model::bindings::Bindings;
use crate::model::{Origin, RuleState};
use crate::project::settings::{CONFIG_FILE, read_config};
use crate::support::edits::Edits;
use crate::support::error::Error;
use crate::support::paths::{relative, with_slashes};
use crate::support::stored;
use crate::support::workers::on_workers;

/// What `add` has fetched and learnt, and the project's jobs as they were read after locking.
struct Gathered {
    jobs: Vec<Job>,
    source: Source,
    fetched: Option<Fetched>,
    pages: Outcome,
    learnt: Learnt,
}

impl Project {
    /// Adds bindings to the project, or upgrades them. After an error the project is as it was.
    ///
    /// Once it has fetched what it needs, it waits for any other thread or command that is writing the project.
    pub fn add(&self, addition: &Addition) -> Result<Added, Error> {
        self.recover()?;
        self.check_runtime()?;
        let mut edits = Edits::default();
        let mut added = match self.documents_named_by(addition)? {
            Some(source) => self.add_documents(addition, &source, &mut edits)?,
            None => self.add_within(addition, &mut edits)?.0,
        };
        edits.keep()?;
        // Only a warning, since the project and a library may have to change their versions one after the other.
        added.notes.extend(self.check_pins().err().map(|error| format!("warning: {error}")));
        Ok(added)
    }

    /// Like [`add`](Self::add), but as part of the caller's `edits`. Also returns the crate's named model.
    pub(crate) fn add_within(&self, addition: &Addition, edits: &mut Edits) -> Result<(Added, Bindings), Error> {
        let config_path = self.root.join(CONFIG_FILE);
        let Gathered { jobs, source, fetched, pages, learnt } = self.fetch_and_lock(addition, edits)?;
        let mut config = Manifest::read(&config_path)?;

        let version = fetched.as_ref().and_then(|fetched| fetched.version.clone());
        let name = choose_name(addition, &source, &jobs)?;
        let previous = find(&jobs, &name);
        // A local module has no saved schema to compare with. A lost or damaged schema is no error, since `add`
        // replaces it.
        let old = if source.is_local() { None } else { previous };
        let old = old.and_then(|job| job.bindings().or_else(|_| without_facts(job).bindings()).ok());

        let (entry, source_text) = match &source {
            Source::Provider(address) => (["providers", &name], address.to_string()),
            Source::Module(source) => (["modules", &name], source.clone()),
        };
        config.set(&entry, "source", Some(source_text))?;
        config.set(&entry, "version", version.as_ref())?;
        config.set(&entry, "library", None::<String>)?;
        let schema = fetched.as_ref().map(|it| self.save_schema(it, &name, &jobs, edits)).transpose()?;
        config.set(&entry, "schema", schema.as_ref())?;
        config.set_if_absent(&entry, "out", format!("generated/{name}"))?;
        for (key, globs) in [("include", &addition.include), ("exclude", &addition.exclude)] {
            if !globs.is_empty() {
                config.set(&entry, key, Some(Array::from_iter(globs)))?;
            }
        }
        let mut provider = ProviderEntry { project: self, name: &name, jobs: &jobs, config: &mut config, edits };
        let mut notes = Vec::from_iter(learnt.record(&mut provider)?);
        notes.extend(pages.record(&mut provider)?);
        config.save(edits)?;

        // Read back, so that `terrabind generate` is sure to do the same.
        let jobs = read_config(&config_path)?;
        let job = find(&jobs, &name).expect("the entry was just written");
        let mut bindings = job.bindings()?;
        let has_features = !bindings.features().is_empty();
        if job.is_provider() {
            config.set_if_absent(&entry, "features", has_features)?;
            config.save(edits)?;
        }
        let package = crate_name::package(&name);
        self.depend(addition.package.as_ref().unwrap_or(&self.root), job, &BTreeSet::new(), edits)?;
        edits.write_generated(&job.out, job.layout, &job.files_of(&mut bindings)?)?;
        if job.is_provider() {
            // Regenerate the modules, since the types of their outputs depend on this schema.
            let mut modules = jobs.iter().filter(|other| other.module().is_some() && other.out.exists());
            modules.try_for_each(|module| edits.generate(module).map(drop))?;
        }

        if let (Source::Provider(address), Some(fetched)) = (&source, fetched)
            && bindings.modules.iter().any(|module| module.head.rules == RuleState::Awaited)
        {
            Kept::of(&fetched.engine, address, version.as_deref(), &fetched.schema).keep(fetched);
        }
        if let (Some(Origin::Provider(before)), Origin::Provider(now)) =
            (old.as_ref().map(|it| &it.origin), &bindings.origin)
            && before != now
        {
            notes.push(format!(
                "warning: the provider is now {now}, and was {before}. `add` asks the engine's own registry."
            ));
        }
        if previous.is_none() {
            notes.extend(docs::hint(addition, job, &bindings));
        }
        let added = Added {
            handle: format!("{}::{}", crate_name::rust_path(&name), bindings.entrance()),
            package,
            version,
            previous_version: previous.and_then(Job::version).map(str::to_owned),
            has_features,
            diff: old.map(|old| Diff::of(&old, &bindings)),
            notes,
        };
        Ok((added, bindings))
    }

    /// Makes the package in `folder`, if there is one, depend on the crate of `job` with these `features`.
    pub(crate) fn depend(
        &self,
        folder: &Path,
        job: &Job,
        features: &BTreeSet<&str>,
        edits: &mut Edits,
    ) -> Result<(), Error> {
        let mut wiring = Wiring::new(self, self.workspace()?)?;
        if job.layout == Layout::Crate
            && let Some(package) = Package::read(folder)?
        {
            wiring.depend(&package, job, features)?;
        }
        wiring.save(job.is_ignored, edits)
    }

    /// Changes the globs in the entry of `job` so that the next `add` also generates these `types`.
    pub(crate) fn widen<'a>(
        &self,
        job: &Job,
        types: impl Iterator<Item = &'a str>,
        edits: &mut Edits,
    ) -> Result<(), Error> {
        let mut config = Manifest::read(&self.config_path())?;
        widen(&mut job.clone(), &on_workers(|| job.model())?.roots, types, &mut config)?;
        config.save(edits)
    }

    /// Fetching is slow, so it comes before the lock.
    fn fetch_and_lock(&self, addition: &Addition, edits: &mut Edits) -> Result<Gathered, Error> {
        let config_path = self.root.join(CONFIG_FILE);
        let jobs = read_config(&config_path)?;
        let (source, version) = self.resolve(addition, &jobs)?;
        let mut fetched = None;
        if !source.is_local() {
            let engine = addition.engine.clone().map_or_else(Engine::find, Ok)?;
            let schemas = Vec::from_iter(jobs.iter().filter_map(Job::saved_schema));
            fetched = Some(fetch(&engine, &source, version.as_deref(), &schemas)?);
        }
        let jobs = read_config(&config_path)?;
        let pages = self.read_docs(addition, &source, fetched.as_ref(), &jobs)?;
        let learnt = self.learn_facts(addition, &source, fetched.as_ref(), &jobs)?;
        edits.lock(&self.root)?;
        let jobs = read_config(&config_path)?;
        // While we fetched, another `add` may have changed this entry's source. If so, fetch again.
        match self.resolve(addition, &jobs)?.0.is_same_as(&source) {
            true => Ok(Gathered { jobs, source, fetched, pages, learnt }),
            false => self.fetch_and_lock(addition, edits),
        }
    }

    fn resolve(&self, addition: &Addition, jobs: &[Job]) -> Result<(Source, Option<String>), Error> {
        let text = &addition.source;
        let (source, version) = Source::parse(text, &self.root)?;
        let stem = text.split('@').next().unwrap_or_default();
        let source = match named_by(jobs, text).and_then(recorded_source) {
            Some(recorded) => recorded,
            None if !source.is_local() && Path::new(stem).join("main.tf").is_file() && stem.contains('/') => {
                return Err(Error::setting("source", text, format!("write `./{stem}` for the folder of that name")));
            }
            None => source,
        };
        let glob = addition.include.iter().chain(&addition.exclude).next();
        match (glob, &source) {
            (Some(glob), Source::Module(_)) => {
                Err(Error::setting("glob", glob, "a module has no types to choose from"))
            }
            _ => Ok((source, version)),
        }
    }

    /// Saves the schema, and returns the path to record in `terrabind.toml`.
    fn save_schema(&self, fetched: &Fetched, name: &str, jobs: &[Job], edits: &mut Edits) -> Result<String, Error> {
        let is_shared = |path: &PathBuf| jobs.iter().filter(|job| job.schema_path() == Some(path)).count() > 1;
        let own = find(jobs, name).and_then(Job::schema_path).filter(|path| !path.is_dir() && !is_shared(path));
        let path = own.cloned().unwrap_or(self.stored_path(name, "schema", self.switches()?.ignore_generated));
        if own.is_none()
            && stored::read(&path).is_ok_and(|saved| !stored::is_same_text(&saved, fetched.schema.as_bytes()))
        {
            return Err(Error::in_file(&path, "it exists, so nothing was changed. Move it away, or give --name."));
        }
        edits.store(&path, &fetched.schema)?;
        self.spell(&path)
    }

    /// A path as the project's manifests write it.
    pub(super) fn spell(&self, path: &Path) -> Result<String, Error> {
        relative(path, &self.root).map(|path| with_slashes(&path))
    }
}

fn without_facts(job: &Job) -> Job {
    let mut job = job.clone();
    if let Some(provider) = job.provider_mut() {
        provider.facts = None;
    }
    job
}
