//! terrabind's side of each row, through the `terrabind` binary and cargo as a user runs them.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use super::measure::{self, Cost, cargo_in};
use super::scratch;
use crate::{tools, workspace};

pub const AWS_OUTPUT: &str = "terrabind-aws";

const INGRESSES: &str = "xtask/bench/ingresses.rs";

pub fn generate(schema: &Path, out: &str, args: &[&str]) -> Result<Cost> {
    let out = scratch(out);
    measure::median(generator(schema, &out)?.args(args), || workspace::remove(&out))
}

/// Of what [`generate`] has left.
pub fn check(schema: &Path, out: &str) -> Result<Cost> {
    measure::median(generator(schema, &scratch(out))?.arg("--check"), || Ok(()))
}

/// Generates from a schema that holds the kubernetes types `copies` times over.
pub fn generate_copies(copies: usize) -> Result<Cost> {
    let mut schema: Value = serde_json::from_slice(&fs::read(workspace::path("schemas/kubernetes.json"))?)?;
    let provider = &mut schema["provider_schemas"]["registry.terraform.io/hashicorp/kubernetes"];
    let sections = provider.as_object_mut().context("the schema lacks the kubernetes provider")?;
    for (_, types) in sections.iter_mut().filter(|(section, _)| *section != "provider") {
        *types = (0..copies).flat_map(|copy| renamed(types, copy)).collect();
    }
    let file = scratch("copies.json");
    fs::write(&file, schema.to_string())?;
    generate(&file, "terrabind-copies", &["--features=false"])
}

/// The entries of an object under new names, and so all attributes within: copies must not merge into one shape.
fn renamed(entries: &Value, copy: usize) -> Map<String, Value> {
    fn within(value: &Value, copy: usize) -> Value {
        let Value::Object(object) = value else { return value.clone() };
        let entry = |(key, value): (&String, &Value)| {
            (key.clone(), if key == "attributes" { renamed(value, copy).into() } else { within(value, copy) })
        };
        object.iter().map(entry).collect()
    }
    entries.as_object().into_iter().flatten().map(|(name, it)| (format!("{name}_c{copy}"), within(it, copy))).collect()
}

pub fn build(schema: &Path, features: &str) -> Result<Cost> {
    let package = scratch("bindings");
    ["src", "parts"].iter().try_for_each(|folder| workspace::remove(&package.join(folder)))?;
    workspace::run(&mut generator(schema, &package)?)?;
    let manifest = package.join("Cargo.toml");
    fs::write(&manifest, fs::read_to_string(&manifest)? + "\n[workspace]\n")?;
    measure::library_build(&package, features)
}

pub fn synthesize(ingresses: usize) -> Result<Cost> {
    synthesize_in(&program("ingresses", INGRESSES, "kubernetes")?, ingresses)
}

pub fn synthesize_without_rules(ingresses: usize) -> Result<Cost> {
    let bindings = scratch("kubernetes-without-rules");
    let mut generate = generator(&workspace::path("schemas/kubernetes.json"), &bindings)?;
    workspace::run(generate.args(["--provider-version", tools::pinned_version("kubernetes")?]))?;
    synthesize_in(&program_with("ingresses", INGRESSES, "kubernetes", &bindings)?, ingresses)
}

fn synthesize_in(package: &Path, ingresses: usize) -> Result<Cost> {
    workspace::run(cargo_in(package, "build").arg("--release"))?;
    let out = scratch("terraform.out");
    let mut synthesize = Command::new(package.join(format!("target/release/ingresses{EXE_SUFFIX}")));
    measure::median(synthesize.arg(ingresses.to_string()).arg(&out), || workspace::remove(&out))
}

/// A package of its own around one source file of this repository, with the bindings of one provider.
pub fn program(name: &str, source: &str, provider: &str) -> Result<PathBuf> {
    program_with(name, source, provider, &workspace::path(format!("generated/{provider}")))
}

fn program_with(name: &str, source: &str, provider: &str, bindings: &Path) -> Result<PathBuf> {
    let (package, runtime, bindings) = (scratch(name), json!(workspace::path("runtime")), json!(bindings));
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n\n[workspace]\n\n[dependencies]\n\
         terrabind.path = {runtime}\nterrabind-{provider}.path = {bindings}\n"
    );
    fs::create_dir_all(package.join("src"))?;
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::copy(workspace::path(source), package.join("src/main.rs"))?;
    Ok(package)
}

/// The `terrabind` command, built for release.
pub fn release_build() -> Result<PathBuf> {
    let mut build = cargo_in(&workspace::path(""), "build");
    workspace::run(build.args(["--release", "--package", "terrabind-generator"]))?;
    Ok(workspace::path(format!("target/release/terrabind{EXE_SUFFIX}")))
}

pub fn generator(schema: &Path, out: &Path) -> Result<Command> {
    let mut generate = Command::new(release_build()?);
    generate.args(["generate", "--runtime"]).arg(workspace::path("runtime"));
    generate.arg("--schema").arg(schema).arg("--out").arg(out);
    Ok(generate)
}
