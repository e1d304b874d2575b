//! What is to be generated, as plain settings.

use std::fmt;
use std::path::PathBuf;

use serde::Deserialize;

use crate::generate::runtime::Runtime;
use crate::input::typing::SavedSchema;
use crate::model::module_source::ModuleSource;

/// What to generate, and where. Start from [`Job::new`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The output of `terraform providers schema -json`.
    pub schema: SchemaSource,
    /// The folder of the output, which the generator takes for its own.
    pub out: PathBuf,
    /// Which of the schema's providers to take: its source address, or the end of it.
    pub provider: Option<String>,
    /// The provider's version, which the schema does not tell.
    pub provider_version: Option<String>,
    /// The provider's rules, as `terrabind add` learnt them.
    pub facts: Option<PathBuf>,
    /// The provider's documentation, as `terrabind add --docs` saved it.
    pub docs: Option<PathBuf>,
    /// Where `add` reads the documentation of another version.
    pub(crate) docs_from: Option<String>,
    /// Makes the bindings those of a module. `schema` is then its folder, or the file that `terrabind add` saved.
    pub module: Option<ModuleSource>,
    /// If a module's outputs are to be typed, the providers' schemas that say how.
    pub(crate) output_schemas: Option<Vec<SavedSchema>>,
    /// Makes the bindings those of custom resources or of a JSON Schema.
    pub(crate) documents: Option<DocumentSettings>,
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
    /// Features that libraries ask for. Those that the crate lacks are declared, and turn nothing on.
    pub(crate) empty_features: Vec<String>,
    /// Where a local module's source starts, if not in the folder that the program runs in.
    pub(crate) module_base: Option<PathBuf>,
    /// The other versions that a library's users may have, as cargo writes a requirement.
    pub(crate) compatible: Option<semver::VersionReq>,
    /// The library that `sync` took the entry from, and that it follows.
    pub(crate) library: Option<String>,
    /// Whether the output keeps itself out of git.
    pub(crate) is_ignored: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DocumentSettings {
    /// As `terrabind.toml` spells it, and where that is. The job's schema is a saved copy.
    pub source: Option<(String, PathBuf)>,
    pub is_all_optional: bool,
    /// The name and the output folder of the kubernetes provider's entry.
    pub provider: Option<(String, PathBuf)>,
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
            facts: None,
            docs: None,
            docs_from: None,
            module: None,
            output_schemas: None,
            documents: None,
            name: None,
            license: None,
            include: Vec::new(),
            exclude: Vec::new(),
            features: None,
            layout: Layout::default(),
            runtime: Runtime::default(),
            empty_features: Vec::new(),
            module_base: None,
            compatible: None,
            library: None,
            is_ignored: false,
        }
    }

    pub(crate) fn is_provider(&self) -> bool {
        self.module.is_none() && self.documents.is_none()
    }

    /// The file of a provider's schema.
    pub(crate) fn saved_schema(&self) -> Option<SavedSchema> {
        match &self.schema {
            SchemaSource::File(path) if self.is_provider() => Some((self.provider.clone(), path.clone())),
            _ => None,
        }
    }

    /// The schema, the facts and the documentation.
    pub(crate) fn stored_files(&self) -> impl Iterator<Item = &PathBuf> {
        let schema = match &self.schema {
            SchemaSource::File(path) => Some(path),
            SchemaSource::Stdin => None,
        };
        schema.into_iter().chain(&self.facts).chain(&self.docs)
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
