//! The files of a new project.

use std::fs;
use std::path::Path;

use toml_edit::{InlineTable, Value};

use super::edits::Edits;
use crate::generate::runtime::Runtime;
use crate::model::ident::snake_case;
use crate::project::settings::CONFIG_FILE;
use crate::support::error::Error;
use crate::support::paths::{dotted, normalize};

const IGNORED: &str = "\
/target/

# What the program synthesizes, except for the engine's lock files.
/terraform.out/**
!/terraform.out/**/
!/terraform.out/**/.terraform.lock.hcl
.terraform/

# State holds secrets in clear text.
*.tfstate
*.tfstate.*

# The code of a large provider, under a name that other ignore lists have.
!/generated/*/parts/
";

const FORMATTING: &str = "\
# Keeps a short chain of setters on one line, however deeply it is nested.
max_width = 120
use_small_heuristics = \"Max\"
";

/// Cargo has folders of these names beside the programs that it builds.
const CARGO_FOLDERS: [&str; 4] = ["build", "deps", "examples", "incremental"];

pub fn write(folder: &Path, runtime: &Runtime, main: &str, edits: &mut Edits) -> Result<(), Error> {
    let files = [
        ("Cargo.toml", manifest(folder, runtime)?),
        (CONFIG_FILE, config(folder, runtime)?),
        ("src/main.rs", main.to_owned()),
    ];
    edits.create_folder(folder)?;
    edits.lock(folder)?;
    if let Some(path) = files.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists()) {
        // Even if the folder was made just now, another command has filled it.
        std::mem::take(edits).keep();
        return Err(Error::in_file(&path, "it exists, so nothing was changed. Make the project in another folder."));
    }
    for (name, text) in files {
        edits.write(&folder.join(name), text)?;
    }
    if !["rustfmt.toml", ".rustfmt.toml"].iter().any(|name| folder.join(name).exists()) {
        edits.write(&folder.join("rustfmt.toml"), FORMATTING)?;
    }
    let ignore_file = folder.join(".gitignore");
    let mut ignored = Vec::new();
    if ignore_file.exists() {
        ignored = fs::read(&ignore_file).map_err(Error::io("read", &ignore_file))?;
        ignored.push(b'\n');
    }
    edits.write(&ignore_file, [&ignored, IGNORED.as_bytes()].concat())
}

pub fn first_program(folder: &Path) -> Result<String, Error> {
    Ok(format!(
        r#"use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {{
    let mut stack = Stack::new("{}");

    // `terrabind add hashicorp/random` makes the crate `terrabind_random`, whose resources go here.
    let name = stack.variable::<String>("name", |v| v.default("world"));
    stack.output("greeting", template!("Hello, {{name}}!"));

    stack.synth("terraform.out")
}}
"#,
        package_name(folder)?
    ))
}

/// The folder's name, changed only as far as cargo demands and so that it differs from every generated crate's.
pub fn package_name(folder: &Path) -> Result<String, Error> {
    let folder = normalize(folder)?;
    let name = snake_case(&folder.file_name().unwrap_or_default().to_string_lossy()).replace('_', "-");
    let is_usable = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.starts_with("terrabind")
        && !CARGO_FOLDERS.contains(&name.as_str());
    Ok(if is_usable { name } else { format!("infra-{name}").trim_end_matches('-').to_owned() })
}

fn manifest(folder: &Path, runtime: &Runtime) -> Result<String, Error> {
    let dependency = |source: &Runtime| source.dependency(folder).map(InlineTable::from_iter);
    let mut text = format!(
        "[package]\nname = \"{}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n\n\
         [workspace]\n\n[dependencies]\nterrabind = {}\n",
        package_name(folder)?,
        dependency(runtime)?
    );
    if let Some(macros) = runtime.unpacked_macros() {
        text += &format!("\n[patch.crates-io]\nterrabind-macros = {}\n", dependency(&macros)?);
    }
    Ok(text)
}

/// The runtime is spelled out, so that every machine generates the same crates.
fn config(folder: &Path, runtime: &Runtime) -> Result<String, Error> {
    let runtime = match runtime {
        Runtime::Git(text) | Runtime::Version(text) => text.clone(),
        Runtime::RelativePath(path) => dotted(path, folder)?,
        Runtime::AbsolutePath(path) => normalize(path)?.to_string_lossy().into_owned(),
    };
    Ok(format!(
        "# The bindings of this project. `terrabind add` extends the list, and `terrabind generate` writes the crates.\n\n\
         # Where those crates find the `terrabind` crate. Cargo.toml must name the same source.\n\
         runtime = {}\n",
        Value::from(runtime)
    ))
}
