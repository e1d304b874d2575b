//! One schema to one crate: the pipeline.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::bindings::Bindings;
use crate::emit::{Package, emit};
use crate::error::{Error, SchemaError};
use crate::filter::Filter;
use crate::lower::lower;
use crate::merge::merge;
use crate::modules::{self, ModuleSource};
use crate::name::name;
use crate::parse::{MAX_BYTES, choose, parse};
use crate::runtime::Runtime;
use crate::write::{Mode, Report, write};

/// The stages recurse once for each level of nesting, which at the limit is more than a default stack holds.
const STACK_BYTES: usize = 64 << 20;

/// What to generate, and where. Start from [`Job::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The output of `terraform providers schema -json`.
    pub schema: SchemaSource,
    /// The crate's own folder.
    pub out: PathBuf,
    /// Which of the schema's providers to take: its address, or the end of it.
    pub provider: Option<String>,
    /// The provider's version, which the schema does not tell.
    pub provider_version: Option<String>,
    /// Makes the bindings those of a module. `schema` is then its folder, or the file that `terrabind add` saved.
    pub module: Option<ModuleSource>,
    /// The crate is `terrabind-NAME`. By default that is the provider's name.
    pub name: Option<String>,
    /// The provider's licence as an SPDX expression. It covers the descriptions that the crate quotes.
    pub license: Option<String>,
    /// Globs over wire names. If there are any, only the types that match are generated.
    pub include: Vec<String>,
    /// Globs over wire names, of types to leave out.
    pub exclude: Vec<String>,
    /// Whether each service gets a cargo feature. By default only those of a large crate do.
    pub features: Option<bool>,
    /// Whether to write a crate or a module.
    pub layout: Layout,
    /// Where the crate finds the runtime.
    pub runtime: Runtime,
}

/// Where a schema is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaSource {
    /// A file.
    File(PathBuf),
    /// Standard input.
    Stdin,
}

/// The form of the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Layout {
    /// `Cargo.toml` and `src/`.
    #[default]
    Crate,
    /// A `mod.rs` and its submodules, for a crate that depends on the runtime to mount. It has no features.
    Module,
}

/// How far a job has come with printing, which is most of its work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The modules that are printed.
    pub done: usize,
    /// The modules in all.
    pub total: usize,
}

impl Job {
    /// A job for the whole of the schema's only provider.
    pub fn new(schema: SchemaSource, out: impl Into<PathBuf>) -> Self {
        Self {
            schema,
            out: out.into(),
            provider: None,
            provider_version: None,
            module: None,
            name: None,
            license: None,
            include: Vec::new(),
            exclude: Vec::new(),
            features: None,
            layout: Layout::default(),
            runtime: Runtime::default(),
        }
    }

    /// Generates the crate, or checks that it is up to date.
    pub fn run(&self, mode: Mode) -> Result<Report, Error> {
        self.run_with_progress(mode, &|_| {})
    }

    /// Like [`run`](Self::run), and calls `progress` from the threads that do the work.
    pub fn run_with_progress(&self, mode: Mode, progress: &(dyn Fn(Progress) + Sync)) -> Result<Report, Error> {
        let package = Package::new(self)?;
        let bindings = self.bindings()?;
        let files = workers()?.install(|| emit(&bindings, &package, progress));
        write(&self.out, self.layout, &files, mode)
    }

    /// The named model of the provider or module.
    pub(crate) fn bindings(&self) -> Result<Bindings, Error> {
        workers()?.install(|| match (&self.module, &self.schema) {
            (Some(module), SchemaSource::File(path)) => modules::bind(module, self.name.as_deref(), path),
            (Some(_), SchemaSource::Stdin) => Err(Error::setting("module", "-", "give a folder or a file")),
            (None, schema) => {
                let filter = Filter::new(&self.include, &self.exclude)?;
                self.bind(schema.read()?, &filter).map_err(|problem| schema.blame(problem))
            }
        })
    }

    pub(crate) fn bind(&self, bytes: Vec<u8>, filter: &Filter) -> Result<Bindings, SchemaError> {
        let (address, json) = choose(parse(&bytes)?, self.provider.as_deref())?;
        drop(bytes);
        let mut provider = lower(address, json)?;
        filter.apply(&mut provider.roots)?;
        let merged = merge(&mut provider, if self.layout == Layout::Module { Some(false) } else { self.features });
        Ok(name(provider.origin, merged))
    }
}

pub(crate) fn workers() -> Result<rayon::ThreadPool, Error> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(|error| Error::Threads(error.to_string()))
}

impl SchemaSource {
    /// The addresses of the providers that the schema describes.
    pub fn providers(&self) -> Result<Vec<String>, Error> {
        let bytes = self.read()?;
        let addresses = || Ok(parse(&bytes)?.iter().map(|(address, _)| address.to_string()).collect());
        workers()?.install(addresses).map_err(|problem| self.blame(problem))
    }

    fn read(&self) -> Result<Vec<u8>, Error> {
        let read = |source: &mut dyn Read, expected: u64| {
            let mut bytes = Vec::with_capacity(expected as usize);
            source.take(MAX_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
        };
        match self {
            Self::Stdin => read(&mut io::stdin(), 0).map_err(Error::io("read", Path::new(&self.to_string()))),
            Self::File(path) => match path.metadata().map_err(Error::io("read", path))?.len() {
                size if size > MAX_BYTES => Err(self.blame(SchemaError::TooLarge)),
                size => File::open(path).and_then(|mut file| read(&mut file, size)).map_err(Error::io("read", path)),
            },
        }
    }

    fn blame(&self, problem: SchemaError) -> Error {
        Error::Schema { input: self.to_string(), problem }
    }
}

impl fmt::Display for SchemaSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}
