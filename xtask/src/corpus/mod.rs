//! `cargo xtask corpus`: every schema at hand gives a crate that is clean under clippy and rustdoc.

mod check;
mod schemas;

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use terrabind_generator::{Job, Mode, ProviderSettings, Runtime, SchemaSource};

use self::check::{Package, check};
use self::schemas::Selection;
use crate::workspace;

/// In a quick run, a larger schema is checked in part.
const MAX_QUICK_BYTES: u64 = 600_000;

/// How many services of such a schema a quick run checks, evenly spread over the alphabet.
const QUICK_SERVICES: usize = 4;

#[derive(clap::Args)]
pub struct Options {
    /// Check large schemas whole, not just a few of their services, and add those of the pinned providers
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(options: &Options) -> Result<()> {
    let started = Instant::now();
    let root = workspace::path("target/corpus");
    let mut packages = Vec::new();
    for schema in options.selection.gather(&root.join("dumps"))? {
        let is_sampled = !options.all && schema.metadata()?.len() > MAX_QUICK_BYTES;
        let stem = schema.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_lowercase();
        for provider in providers(&schema)? {
            // Numbered, since two folders may have a file of one name, and one file several providers.
            let name = format!("{stem}-{}", packages.len());
            let mut settings = ProviderSettings::default();
            (settings.source, settings.features) = (Some(provider), is_sampled.then_some(true));
            let mut job = Job::of_provider(settings, SchemaSource::File(schema.clone()), root.join(&name));
            job.name = Some(name.clone());
            job.runtime = Runtime::AbsolutePath(workspace::path("runtime"));
            job.run(Mode::Write)?;
            let services = services(&job.out)?;
            let step = if is_sampled { services.len().div_ceil(QUICK_SERVICES).max(1) } else { 1 };
            packages.push(Package { name, features: services.into_iter().skip(step / 2).step_by(step).collect() });
        }
    }
    check(&root, &packages)?;
    println!("{} crates are clean ({:.0?})", packages.len(), started.elapsed());
    Ok(())
}

/// The addresses of the providers that the `schema` describes.
fn providers(schema: &Path) -> Result<Vec<String>> {
    #[derive(serde::Deserialize)]
    struct Dump {
        provider_schemas: std::collections::BTreeMap<String, serde::de::IgnoredAny>,
    }
    let dump: Dump = serde_json::from_slice(&fs::read(schema)?)?;
    Ok(dump.provider_schemas.into_keys().collect())
}

/// The features of the crate in `folder`, without the one that enables all others.
fn services(folder: &Path) -> Result<Vec<String>> {
    let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml"))?.parse()?;
    let features = manifest.get("features").and_then(toml::Value::as_table).into_iter().flatten();
    Ok(features.map(|(name, _)| name.clone()).filter(|name| name != "full").collect())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Task {
        #[command(flatten)]
        options: Options,
    }

    fn selection(arguments: &[&str]) -> Selection {
        Task::parse_from([&["corpus"], arguments].concat()).options.selection
    }

    #[test]
    fn only_a_whole_run_needs_the_tools() {
        assert!(selection(&[]).pinned.is_empty());
        assert_eq!(selection(&["--all", "mine.json"]).pinned, ["aws", "google", "helm"]);
        assert_eq!(selection(&["--all", "--pinned", "helm"]).pinned, ["helm"]);
    }

    #[test]
    fn a_schema_that_is_there_twice_is_checked_once() {
        let folder = tempfile::TempDir::with_prefix("[schemas]").unwrap();
        for (name, text) in [("a.json", "1"), ("b.json", "1"), ("c.json", "2"), ("c.facts.json", "4"), ("d.txt", "3")] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let files = selection(&[folder.path().to_str().unwrap()]).gather(folder.path()).unwrap();
        assert_eq!(files, ["a.json", "c.json"].map(|name| folder.path().join(name)));
    }
}
