//! `terrabind convert`: a Terraform configuration to a cargo project that synthesizes the same.
//!
//! **read** (both syntaxes to plain blocks) → **gather** (items and their addresses) → **order** → **install**
//! (bindings, as `terrabind add` makes them) → **translate** (typed Rust, as a tree) → **print**.

mod config;
mod crates;
mod files;
mod names;
mod note;
mod order;
mod read;
mod rust;
mod syntax;
mod translate;
mod types;

use std::path::{Path, PathBuf};
use std::process::Command;

use terrabind_engine::Engine;

use self::config::Config;
use self::crates::Installer;
use self::files::Files;
pub use self::note::Note;
use self::note::Place;
use crate::error::Error;
use crate::job::workers;
use crate::project::{Edits, Project, skeleton};
use crate::runtime::{Runtime, normalize};

/// What to convert, and where to. Start from [`Conversion::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conversion {
    /// The folder with the `.tf` and `.tf.json` files. It is never changed.
    pub input: PathBuf,
    /// The project's folder, which must be empty or absent.
    pub out: PathBuf,
    /// Where the project finds the runtime.
    pub runtime: Runtime,
    /// What fetches providers and modules; by default [`Engine::find`].
    pub engine: Option<Engine>,
}

/// The outcome of a [`Conversion`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Converted {
    /// How many values the configuration gives to arguments, at any depth of blocks.
    pub expressions: usize,
    /// The expressions that have no typed form, and are passed on as HCL.
    pub raw: Vec<Note>,
    /// Whatever else differs from the original, or is left for the user to do.
    pub notes: Vec<Note>,
}

impl Conversion {
    /// A conversion with the default runtime and engine.
    pub fn new(input: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), out: out.into(), runtime: Runtime::default(), engine: None }
    }

    /// Writes the project. After an error nothing is left of it.
    pub fn run(&self) -> Result<Converted, Error> {
        workers()?.install(|| self.convert())
    }

    fn convert(&self) -> Result<Converted, Error> {
        self.check_folders()?;
        let sources = read::read(&self.input)?;
        let config = Config::gather(sources.files).map_err(unconvertible)?;
        let order = order::order(&config).map_err(|cycle| unconvertible(vec![cycle]))?;
        let expressions = config.items.iter().map(|item| item.block.body.values().len()).sum();
        let mut outcome = Converted { expressions, raw: Vec::new(), notes: sources.notes };

        let mut edits = Edits::default();
        let project = Project::create(&self.out, &self.runtime, "", &mut edits)?;
        let files = Files::carry(&self.input, &self.out, &config, &mut edits, &mut outcome.notes)?;
        let installer =
            Installer { project: &project, edits: &mut edits, engine: self.engine.clone(), notes: &mut outcome.notes };
        let crates = installer.install(&config, &files)?;

        let program =
            translate::translate(&config, &order, &crates, sources.comments, &mut outcome).map_err(unconvertible)?;
        for (path, text) in program.files(&skeleton::package_name(&self.out)?, files.has_companions) {
            edits.write(&self.out.join(path), text)?;
        }
        outcome.notes.extend(format(&self.out.join("src/main.rs")).err());
        edits.keep();

        outcome.raw.sort();
        outcome.notes.sort();
        outcome.notes.dedup();
        Ok(outcome)
    }

    fn check_folders(&self) -> Result<(), Error> {
        if self.out.exists() && !read::list(&self.out)?.is_empty() {
            return Err(Error::in_file(&self.out, "it is not empty, so nothing was written. Give another --out."));
        }
        let input = self.input.canonicalize().map_err(Error::io("read", &self.input))?;
        if normalize(&self.out)?
            .ancestors()
            .find_map(|it| it.canonicalize().ok())
            .is_some_and(|it| it.starts_with(input))
        {
            return Err(Error::in_file(
                &self.out,
                "it lies in the input folder, which is never changed. Give another --out.",
            ));
        }
        Ok(())
    }
}

fn unconvertible(mut problems: Vec<Note>) -> Error {
    problems.sort();
    problems.dedup();
    Error::Unconvertible { problems }
}

/// The program is readable without this, so a missing rustfmt is no error.
fn format(main: &Path) -> Result<(), Note> {
    let reason = match Command::new("rustfmt").args(["--edition", "2024", "--"]).arg(main).output() {
        Ok(output) if output.status.success() => return Ok(()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Place::of_file(main).note(format_args!("rustfmt did not format it: {reason}")))
}
