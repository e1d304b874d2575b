//! Clippy and rustdoc over generated crates.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace;

/// A generated crate, and the features to check it with.
pub struct Package {
    /// Of its folder, and after `terrabind-` of itself.
    pub name: String,
    pub features: Vec<String>,
}

/// Makes a workspace of the `packages`, which lie in `root`.
pub fn check(root: &Path, packages: &[Package]) -> Result<()> {
    let members: Vec<_> = packages.iter().map(|package| &package.name).collect();
    fs::write(root.join("Cargo.toml"), format!("[workspace]\nresolver = \"3\"\nmembers = {members:?}\n"))?;
    fs::copy(workspace::path("Cargo.lock"), root.join("Cargo.lock"))?;
    // Clippy is `cargo check` with more lints.
    workspace::run(cargo(root, "clippy", packages).args(["--workspace", "--", "-D", "warnings"]))?;

    packages.iter().try_for_each(|package| document(root, package).and_then(|()| refuse_doctests(root, package)))
}

fn cargo<'a>(root: &Path, subcommand: &str, packages: impl IntoIterator<Item = &'a Package>) -> Command {
    let mut cargo = workspace::cargo();
    cargo.current_dir(root).args([subcommand, "--keep-going"]);
    for Package { name, features } in packages {
        cargo.args(features.iter().map(|feature| format!("--features=terrabind-{name}/{feature}")));
    }
    cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", root.join("target"));
    cargo
}

/// Writes the pages of the package and its parts, after deleting all earlier pages. Otherwise rustdoc would merge
/// them all into one search index, which takes longer than documenting a small crate.
fn document(root: &Path, package: &Package) -> Result<()> {
    workspace::remove(&root.join("target/doc"))?;
    let (mut doc, name) = (cargo(root, "doc", [package]), &package.name);
    doc.arg(format!("--package=terrabind-{name}"));
    doc.args(root.join(name).join("parts").exists().then(|| format!("--package=terrabind-{name}-part-*")));
    // Without `--lib`, cargo skips parts.
    workspace::run(doc.args(["--no-deps", "--lib"]).env("RUSTDOCFLAGS", "-D warnings"))
}

/// Looks in the pages for code that rustdoc took for Rust. `cargo test --doc` would need a full build to say the same.
fn refuse_doctests(root: &Path, package: &Package) -> Result<()> {
    let folder = root.join("target/doc").join(format!("terrabind_{}", package.name.replace('-', "_")));
    let pages = workspace::files(&folder, "**/*.html")?;
    ensure!(!pages.is_empty(), "rustdoc wrote nothing into {}", folder.display());
    for page in pages {
        ensure!(!fs::read_to_string(&page)?.contains("rust-example-rendered"), "{} has a doctest", page.display());
    }
    Ok(())
}
