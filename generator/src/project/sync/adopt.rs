//! Entries for the bindings that a project's libraries need.

use std::path::PathBuf;

use toml_edit::Array;

use super::Plan;
use super::pins::{self, Wish, is_local, is_same_entry, is_same_subject};
use crate::generate::job::{DocumentSettings, Job, SchemaSource};
use crate::input::module::Interface;
use crate::model::module_source::ModuleSource;
use crate::project::entries::{find, recorded_source, recorded_version, schema_path, table_of};
use crate::project::graph::package_of;
use crate::project::source::Source;
use crate::support::error::Error;
use crate::support::stored;

impl Plan<'_> {
    pub(super) fn adopt(&mut self, wishes: &[Wish]) -> Result<(), Error> {
        // Whoever has a module's folder knows best where it is.
        let (folders, others): (Vec<Wish>, Vec<Wish>) = wishes.iter().partition(|wish| is_local(wish.job));
        // Documents without a source came from a library, and move with it.
        let follows = |job: &Job| job.documents.as_ref().is_some_and(|settings| settings.source.is_none());
        let own = Vec::from_iter(self.jobs.iter().filter(|job| !follows(job)).cloned());
        folders.iter().try_for_each(|wish| self.adopt_folder(wish, &folders))?;
        for wish in &others {
            let name = wish.job.name.as_deref().unwrap_or_default();
            if find(&self.jobs, name).is_some_and(|job| !is_same_entry(wish.job, job)) {
                return Err(self.clash(wish));
            }
            if folders.iter().any(|folder| folder.job.name == wish.job.name) {
                continue;
            }
            let holder = pins::settle(wish.job, &own, &others, &self.project.config_path())?;
            match self.jobs.iter().position(|job| job.name == wish.job.name) {
                None => self.copy_entry(wish, holder)?,
                Some(index) if follows(&self.jobs[index]) && pins::pin(&self.jobs[index]) != pins::pin(holder) => {
                    let outdated = self.jobs.remove(index);
                    self.files.extend(schema_path(&outdated).map(|path| (path.clone(), None)));
                    self.copy_entry(wish, holder)?;
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Adds an entry under the name of `wish`, with the version and the files of `holder`.
    fn copy_entry(&mut self, wish: &Wish, holder: &Job) -> Result<(), Error> {
        let (name, library) = (wish.job.name.as_deref().unwrap_or_default(), &wish.library.package.name);
        if let Some(twin) = self.jobs.iter().find(|job| is_same_subject(job, wish.job)) {
            let (own, other) = (package_of(twin), package_of(wish.job));
            self.notes.push(format!(
                "warning: {own} and {other}, which {library} uses, are two crates for one provider. Tokens pass between \
                 them, but handles do not. Give their entries one name."
            ));
        }
        let entry = [table_of(holder), name];
        let source = holder.module.as_ref().map(|module| &module.source).or(holder.provider.as_ref());
        self.config.set(&entry, "source", source)?;
        self.config.set(&entry, "version", recorded_version(holder))?;
        self.config.set(&entry, "compatible", holder.compatible.as_ref().map(ToString::to_string))?;
        if let Some(schema) = schema_path(holder) {
            self.store_new(&entry, "schema", stored::read(schema)?)?;
        }
        if let Some(docs) = &holder.docs {
            self.store_new(&entry, "docs", stored::read(docs)?)?;
            self.config.set(&entry, "docs_from", holder.docs_from.as_ref().filter(|from| from.contains("://")))?;
        }
        self.config.set_if_absent(&entry, "out", format!("generated/{name}"))?;
        self.config.set(&entry, "license", holder.license.as_ref())?;
        for (key, globs) in [("include", &holder.include), ("exclude", &holder.exclude)] {
            self.config.set(&entry, key, (!globs.is_empty()).then(|| Array::from_iter(globs)))?;
        }
        self.config.set(&entry, "features", holder.features)?;
        self.config.set(&entry, "typed_outputs", holder.output_schemas.as_ref().map(|_| true))?;
        let documents = holder.documents.clone().map(|settings| DocumentSettings { source: None, ..settings });
        if let Some(settings) = &documents {
            self.config.set(&entry, "provider", settings.provider.as_ref().map(|(name, _)| name))?;
            self.config.set(&entry, "all_optional", settings.is_all_optional.then_some(true))?;
        }
        self.say(match documents {
            Some(_) => format!("take the documents {name} from {library}"),
            None => format!("add {name} at {}, for {library}", pins::pin(holder)),
        });
        // Until the plan is carried out, the files are read where they are.
        self.jobs.push(Job {
            name: wish.job.name.clone(),
            out: self.out(name),
            facts: None,
            documents,
            ..holder.clone()
        });
        Ok(())
    }

    fn adopt_folder(&mut self, wish: &Wish, all: &[Wish]) -> Result<(), Error> {
        let (name, root) = (wish.job.name.as_deref().unwrap_or_default(), self.project.root());
        let (folder, source) = wish.module(root)?;
        let is_rival =
            |other: &Wish| other.job.name == wish.job.name && other.module(root).is_ok_and(|it| it.1 != source);
        let previous = find(&self.jobs, name).cloned();
        match &previous {
            _ if all.iter().any(is_rival) => return Err(self.clash(wish)),
            Some(job) if recorded_source(job) == Some(Source::Module(source.clone())) => return Ok(()),
            Some(job) if job.library.is_none() => return Err(self.clash(wish)),
            _ => {}
        }
        let (entry, library) = (["modules", name], &wish.library.package.name);
        self.config.set(&entry, "source", Some(&source))?;
        self.config.set(&entry, "library", Some(library))?;
        let saved = previous.as_ref().and_then(schema_path).filter(|path| path.is_file());
        self.files.extend(saved.map(|path| (path.clone(), None)));
        let output_schemas = wish.job.output_schemas.clone();
        self.config.set(&entry, "typed_outputs", output_schemas.as_ref().map(|_| true))?;
        match wish.library.checkout {
            Some(_) => {
                let interface = Interface::read_typed(&folder, output_schemas.as_deref())?;
                self.store_new(&entry, "schema", interface.to_json().into_bytes())?;
            }
            None => self.config.set(&entry, "schema", None::<String>)?,
        }
        self.config.set_if_absent(&entry, "out", format!("generated/{name}"))?;
        self.say(format!("take the module {name} from {source}, for {library}"));
        let job = Job::new(SchemaSource::File(folder), previous.map_or_else(|| self.out(name), |job| job.out));
        self.jobs.retain(|job| job.name != wish.job.name);
        self.jobs.push(Job {
            name: wish.job.name.clone(),
            module: Some(ModuleSource::new(source, None)),
            output_schemas,
            ..job
        });
        Ok(())
    }

    fn out(&self, name: &str) -> PathBuf {
        self.project.root().join("generated").join(name)
    }

    fn clash(&self, Wish { library, job }: &Wish) -> Error {
        let source = job.module.as_ref().map(|module| &module.source).or(job.provider.as_ref());
        let (name, source) =
            (job.name.as_deref().unwrap_or_default(), source.map_or("its own bindings", String::as_str));
        let problem = format!(
            "{} needs {} to be a crate for {source}, but the project or another library has something else under that \
             name. If nothing needs that any longer, run `terrabind remove {name}`. Else add one of them anew with --name.",
            library.package.name,
            package_of(job)
        );
        Error::in_file(&self.project.config_path(), problem)
    }
}
