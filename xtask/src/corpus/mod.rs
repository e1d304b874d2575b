//! `cargo xtask corpus`: every schema at hand gives a crate that is clean under clippy and rustdoc.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use terrabind_generator::{Job, Mode, Runtime, SchemaSource};

use crate::workspace;

/// In a quick run, a larger schema is checked in part.
const MAX_QUICK_BYTES: u64 = 600_000;

/// How many services of such a schema a quick run checks, evenly spread over the alphabet.
const QUICK_SERVICES: usize = 4;

#[derive(clap::Args)]
pub struct Options {
    /// Schema files, or folders of them [default: the fixtures, schemas/, and schemas/ under --shared]
    paths: Vec<PathBuf>,
    /// The folder whose schemas/ holds third-party schemas
    #[arg(long, value_name = "DIR", env = "TERRABIND_SHARED")]
    shared: Option<PathBuf>,
    /// Check large schemas whole, not just a few of their services
    #[arg(long)]
    all: bool,
}

/// A generated crate, and the features to check it with.
struct Package {
    name: String,
    features: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let started = Instant::now();
    let root = workspace::path("target/corpus");
    let mut packages = Vec::new();
    for schema in schemas(options)? {
        let is_sampled = !options.all && schema.metadata()?.len() > MAX_QUICK_BYTES;
        let source = SchemaSource::File(schema.clone());
        for (index, provider) in (packages.len()..).zip(source.providers()?) {
            // Numbered, since two folders may have a file of one name, and one file several providers.
            let stem = schema.file_stem().unwrap_or_default().to_string_lossy();
            let name = format!("{}-{index}", stem.replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_lowercase());
            let mut job = Job::new(source.clone(), root.join(&name));
            job.provider = Some(provider);
            job.name = Some(name.clone());
            job.features = is_sampled.then_some(true);
            job.runtime = Runtime::Fixed(workspace::path("runtime"));
            job.run(Mode::Write)?;
            let features = features(&job.out)?;
            let step = if is_sampled { features.len().div_ceil(QUICK_SERVICES).max(1) } else { 1 };
            packages.push(Package { name, features: features.into_iter().skip(step / 2).step_by(step).collect() });
        }
    }
    check(&root, &packages)?;
    println!("{} crates are clean ({:.0?})", packages.len(), started.elapsed());
    Ok(())
}

fn schemas(options: &Options) -> Result<BTreeSet<PathBuf>> {
    let mut paths = options.paths.clone();
    if paths.is_empty() {
        paths.extend(["generator/tests/fixtures", "schemas"].map(workspace::path));
        match &options.shared {
            Some(shared) => paths.push(shared.join("schemas")),
            None => {
                eprintln!("warning: neither --shared nor TERRABIND_SHARED is set, so no third-party schema is checked")
            }
        }
    }
    let mut schemas = BTreeSet::new();
    for path in paths {
        let found = if path.is_file() { vec![path.clone()] } else { files(&path, "json")? };
        ensure!(!found.is_empty(), "{} holds no .json file", path.display());
        schemas.extend(found);
    }
    Ok(schemas)
}

/// The services of the crate in `folder`.
fn features(folder: &Path) -> Result<Vec<String>> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
    Ok(manifest.lines().filter_map(|line| line.strip_suffix(" = []")).map(str::to_owned).collect())
}

fn check(root: &Path, packages: &[Package]) -> Result<()> {
    let members: Vec<_> = packages.iter().map(|package| &package.name).collect();
    fs::write(root.join("Cargo.toml"), format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n"))?;
    fs::copy(workspace::path("Cargo.lock"), root.join("Cargo.lock"))?;
    let features =
        packages.iter().flat_map(|p| p.features.iter().map(|f| format!("--features=terrabind-{}/{f}", p.name)));
    let cargo = |arguments: &[&str]| {
        let mut cargo = workspace::cargo();
        cargo.current_dir(root).env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", root.join("target"));
        cargo
            .env("RUSTDOCFLAGS", "-D warnings")
            .args(arguments)
            .args(["--workspace", "--keep-going"])
            .args(features.clone());
        cargo
    };
    // Clippy is `cargo check` with more lints.
    workspace::run(cargo(&["clippy"]).args(["--", "-D", "warnings"]))?;
    workspace::run(&mut cargo(&["doc", "--no-deps"]))?;
    packages.iter().try_for_each(|package| {
        refuse_doctests(&root.join("target/doc").join(format!("terrabind_{}", package.name.replace('-', "_"))))
    })
}

/// Looks in the pages for code that rustdoc took for Rust. `cargo test --doc` would need a full build to say the same.
fn refuse_doctests(folder: &Path) -> Result<()> {
    for page in files(folder, "html")? {
        ensure!(!fs::read_to_string(&page)?.contains("rust-example-rendered"), "{} has a doctest", page.display());
    }
    entries(folder)?.iter().filter(|path| path.is_dir()).try_for_each(|path| refuse_doctests(path))
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    Ok(entries(folder)?.into_iter().filter(|path| path.extension().is_some_and(|own| own == extension)).collect())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    list().with_context(|| format!("cannot list {}", folder.display()))
}
