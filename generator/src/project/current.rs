//! Makes sure that a program is built with bindings that match their inputs.
//!
//! While nothing has changed, this reads only the project's own files: it starts no engine and fetches nothing.

use std::path::Path;

use super::cargo::MANIFEST;
use super::cargo::package::Origin;
use super::graph::provides;
use super::settings::read_config;
use super::sync::has_changed;
use super::wiring::Wiring;
use super::{Project, runtime};
use crate::generate::emit::GITIGNORE;
use crate::generate::job::Job;
use crate::generate::write::Mode;
use crate::support::edits::Edits;
use crate::support::error::Error;
use crate::support::paths::{physical, shown};

impl Project {
    /// Generates the crates that are missing or out of date, for the program in `folder`. Returns their folders.
    ///
    /// Fails if the runtime has another version, or if a library does not accept a version that the project pins.
    #[doc(hidden)]
    pub fn update_bindings(&self, folder: &Path) -> Result<Vec<String>, Error> {
        self.refresh(folder, Mode::Write)
    }

    /// Like [`update_bindings`](Self::update_bindings), but it writes nothing, and fails if a crate is out of date.
    #[doc(hidden)]
    pub fn check_bindings(&self, folder: &Path) -> Result<(), Error> {
        let outdated = self.refresh(folder, Mode::Check)?;
        if outdated.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "the bindings in {} do not match their inputs, so the synthesized output is out of date too. Run the command \
             without --no-synth, or run `terrabind synth` first.",
            outdated.join(", ")
        );
        Err(Error::in_file(&self.config_path(), problem))
    }

    /// Returns the folders of the crates that were out of date.
    fn refresh(&self, folder: &Path, mode: Mode) -> Result<Vec<String>, Error> {
        if mode == Mode::Write {
            self.recover()?;
        }
        runtime::check_dependency(folder)?;
        // Without a `terrabind.toml`, the package has no bindings of its own.
        if !self.config_path().exists() {
            return Ok(Vec::new());
        }
        self.check_runtime()?;
        let mut edits = Edits::default();
        if mode == Mode::Write {
            edits.lock(&self.root)?;
        }
        let jobs = read_config(&self.config_path())?;
        self.check_paths(&jobs)?;
        let mut outdated = Vec::new();
        for job in &jobs {
            // A fresh clone has no git-ignored crates. That is no error, since nothing stale can have been built from
            // them.
            if mode == Mode::Check && job.is_ignored && !job.out.join(GITIGNORE).exists() {
                continue;
            }
            let report = job.run(mode).map_err(|cause| cannot_update(job, cause))?;
            if has_changed(&report) {
                outdated.push(shown(&job.out));
            }
        }
        if mode == Mode::Write && self.switches()?.ignore_generated {
            // Writes the marker crate, whose source git ignores too.
            Wiring::new(self, self.workspace()?)?.save(true, &mut edits)?;
        }
        edits.keep()?;
        self.check_pins()?;
        Ok(outdated)
    }

    /// Fails if a package takes an entry's crate from another folder than its `out`, where nothing keeps it up to date.
    fn check_paths(&self, jobs: &[Job]) -> Result<(), Error> {
        let workspace = self.workspace()?;
        for package in self.packages(&workspace)? {
            for dependency in &package.dependencies {
                let Some(job) = jobs.iter().find(|job| provides(job, &dependency.package)) else { continue };
                if let Origin::Path(folder) = workspace.patched(dependency)?
                    && physical(&folder)? != physical(&job.out)?
                {
                    let problem = format!(
                        "it takes {} from {}, but terrabind.toml generates that crate into {}. Have both name one folder, \
                         and run `terrabind sync`.",
                        dependency.package,
                        shown(&folder),
                        shown(&job.out)
                    );
                    return Err(Error::in_file(&package.folder.join(MANIFEST), problem));
                }
            }
        }
        Ok(())
    }
}

fn cannot_update(job: &Job, cause: Error) -> Error {
    let pin = job.version().map(|version| format!("@{version}")).unwrap_or_default();
    let name = job.name.as_deref().unwrap_or_default();
    // A local module has no saved inputs, so `add` can help only if the module has moved.
    let is_local_module = job.module().is_some_and(|module| module.call.is_local());
    let entry = if is_local_module { format!("./FOLDER --name {name}") } else { format!("{name}{pin}") };
    Error::Outdated { out: shown(&job.out).into(), entry, cause: cause.into() }
}
