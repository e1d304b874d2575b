//! The files of a new project.

use std::fs;
use std::path::Path;

use toml_edit::{InlineTable, Value};

use super::cargo::MANIFEST;
use super::init::Setup;
use super::marker;
use crate::generate::runtime::Runtime;
use crate::model::ident::snake_case;
use crate::project::settings::CONFIG_FILE;
use crate::support::edits::Edits;
use crate::support::error::Error;
use crate::support::paths::{dotted, normalize};

const STATE_AND_OUTPUT: &str = "\
# What the program synthesizes, except for the engine's lock files.
/terraform.out/**
!/terraform.out/**/
!/terraform.out/**/.terraform.lock.hcl
.terraform/

# State holds secrets in clear text.
*.tfstate
*.tfstate.*
";

const PARTS: &str = "\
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

pub const FIRST_LIBRARY: &str = r#"//! Components, for any program to put into its stacks.

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

/// A component is a function. Its scope keeps its names apart from those of other calls.
pub fn greeting(stack: &mut Stack, id: &str, name: impl Arg<Token<String>>) -> TerraformData {
    stack.scope(id, |stack| TerraformData::new(stack, "greeting", |d| d.input(template!("Hello, {name}!"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_greets() -> terrabind::Result<()> {
        let mut stack = Stack::new("test");
        greeting(&mut stack, "first", "world");
        assert!(stack.to_hcl()?.contains("Hello, world!"));
        Ok(())
    }
}
"#;

/// Writes all files except `terrabind.toml`. With a `workspace`, the package is a member of the workspace in that
/// folder.
pub fn write(
    setup: &Setup,
    runtime: &Runtime,
    workspace: Option<&Path>,
    source: &str,
    edits: &mut Edits,
) -> Result<(), Error> {
    let folder = &setup.folder;
    let first_file = if setup.is_library { "src/lib.rs" } else { "src/main.rs" };
    let files = [(MANIFEST, manifest(setup, runtime, workspace.is_some())?), (first_file, source.to_owned())];
    edits.create_folder(folder)?;
    edits.lock(folder)?;
    if let Some(path) =
        [MANIFEST, CONFIG_FILE, first_file].iter().map(|name| folder.join(name)).find(|path| path.exists())
    {
        return Err(Error::in_file(&path, "it exists, so nothing was changed. Make the project in another folder."));
    }
    for (name, text) in files {
        edits.write(&folder.join(name), text)?;
    }
    let has_formatting =
        |folder: &Path| ["rustfmt.toml", ".rustfmt.toml"].iter().any(|name| folder.join(name).exists());
    if !has_formatting(folder) && !workspace.is_some_and(has_formatting) {
        edits.write(&folder.join("rustfmt.toml"), FORMATTING)?;
    }
    match workspace {
        None => ignore(folder, &["/target/\n", STATE_AND_OUTPUT, PARTS], edits),
        Some(root) => {
            if !root.join(".gitignore").exists() {
                ignore(root, &["/target/\n"], edits)?;
            }
            // A plain `cargo run -p NAME` at the root synthesizes there.
            ignore(root, &[STATE_AND_OUTPUT, PARTS], edits)?;
            ignore(folder, &[STATE_AND_OUTPUT], edits)
        }
    }
}

/// Appends those `paragraphs` to the folder's `.gitignore` that it lacks.
fn ignore(folder: &Path, paragraphs: &[&str], edits: &mut Edits) -> Result<(), Error> {
    let file = folder.join(".gitignore");
    let mut text = if file.exists() { fs::read(&file).map_err(Error::io("read", &file))? } else { Vec::new() };
    for paragraph in paragraphs {
        if !String::from_utf8_lossy(&text).replace("\r\n", "\n").contains(paragraph) {
            text.extend((!text.is_empty()).then_some(b'\n').into_iter().chain(paragraph.bytes()));
        }
    }
    edits.write(&file, text)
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

/// The `[profile.dev]` table. Libraries keep their line tables, so that an error can name a component's callers.
fn profile(package: &str) -> String {
    format!(
        "# Code that you do not edit builds faster without the compiler's caches and debug information.\n\
         [profile.dev]\ndebug = \"line-tables-only\"\nincremental = false\n\
         package.terrabind.debug = false\npackage.terrabind-untyped.debug = false\n\
         package.{package} = {{ debug = true, incremental = true }}\n\n"
    )
}

fn manifest(setup: &Setup, runtime: &Runtime, is_member: bool) -> Result<String, Error> {
    let (name, workspace) = (package_name(&setup.folder)?, if is_member { "" } else { "[workspace]\n\n" });
    let own = InlineTable::from_iter(runtime.dependency(&setup.folder)?);
    let dependencies = match setup.is_library {
        true => format!(
            "# Whoever builds the library says where these are. `terrabind sync` writes that into their [patch].\n\
             {} = {{ version = \"0.1\", features = [] }}\nterrabind = \"{}\"\n",
            marker::NAME,
            marker::ANY_VERSION
        ),
        false => format!("terrabind = {own}\n"),
    };
    // Cargo reads profiles only at the root of a workspace.
    let profile = if is_member || setup.is_library { String::new() } else { profile(&name) };
    Ok(format!(
        "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\npublish = false\n\n\
         {workspace}{profile}[dependencies]\n{dependencies}"
    ))
}

/// The text of a new `terrabind.toml`. It names the runtime, so that every machine generates the same crates.
pub fn config(folder: &Path, runtime: &Runtime) -> Result<String, Error> {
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
