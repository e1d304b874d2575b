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

    // Rustdoc merges each crate into one search index, which takes a minute a crate once a large provider is in it.
    let (large, small): (Vec<_>, Vec<_>) = packages.iter().partition(|it| root.join(&it.name).join("parts").exists());
    for package in large {
        document(root, &[package], &["", "-part-*"])?;
        refuse_doctests(root, package)?;
    }
    if !small.is_empty() {
        document(root, &small, &[""])?;
    }
    small.into_iter().try_for_each(|package| refuse_doctests(root, package))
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

/// Writes the pages of the crates whose name is a package's and then one of `suffixes`, in place of all earlier ones.
fn document(root: &Path, packages: &[&Package], suffixes: &[&str]) -> Result<()> {
    workspace::remove(&root.join("target/doc"))?;
    let mut doc = cargo(root, "doc", packages.iter().copied());
    for Package { name, .. } in packages {
        doc.args(suffixes.iter().map(|suffix| format!("--package=terrabind-{name}{suffix}")));
    }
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
