//! `terrabind.toml`: the jobs of a project.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::Error;
use crate::job::{Job, Layout, SchemaSource};
use crate::runtime::{Runtime, normalize};
use crate::write::{Mode, Report};

/// The name under which the command line looks for a project's settings.
pub const CONFIG_FILE: &str = "terrabind.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    runtime: Option<String>,
    #[serde(default)]
    providers: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    schema: PathBuf,
    out: PathBuf,
    source: Option<String>,
    version: Option<String>,
    license: Option<String>,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    features: Option<bool>,
    #[serde(default)]
    layout: Layout,
}

/// Runs every job of the `terrabind.toml` at `path`, as `terrabind generate` does.
pub fn generate_all(path: &Path, mode: Mode) -> Result<Vec<Report>, Error> {
    read_config(path)?.iter().map(|job| job.run(mode)).collect()
}

/// The jobs of the `terrabind.toml` at `path`, by name.
pub fn read_config(path: &Path) -> Result<Vec<Job>, Error> {
    let invalid = |message: String| Error::Config { path: path.to_owned(), message };
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let config: Config = toml::from_str(&text).map_err(|error| invalid(error.to_string().trim_end().to_owned()))?;

    let base = path.parent().unwrap_or(Path::new(""));
    let runtime = config.runtime.map(|text| Runtime::parse(&text, base)).unwrap_or_default();
    let mut owners = BTreeMap::new();
    let mut jobs = Vec::new();
    for (name, entry) in config.providers {
        let out = base.join(entry.out);
        if let Some(other) = owners.insert(normalize(&out)?, name.clone()) {
            return Err(invalid(format!("providers.{other} and providers.{name} have the same `out`")));
        }
        jobs.push(Job {
            schema: SchemaSource::File(base.join(entry.schema)),
            out,
            provider: entry.source,
            provider_version: entry.version,
            name: Some(name),
            license: entry.license,
            include: entry.include,
            exclude: entry.exclude,
            features: entry.features,
            layout: entry.layout,
            runtime: runtime.clone(),
        });
    }
    Ok(jobs)
}
