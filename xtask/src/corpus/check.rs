//! Clippy and rustdoc over generated crates.

use std::fs;
use std::path::Path;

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
    let features = packages.iter().flat_map(|Package { name, features }| {
        features.iter().map(move |feature| format!("--features=terrabind-{name}/{feature}"))
    });
    let cargo = |subcommand| {
        let mut cargo = workspace::cargo();
        cargo.current_dir(root).args([subcommand, "--workspace", "--keep-going"]).args(features.clone());
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", root.join("target"));
        cargo
    };
    // Clippy is `cargo check` with more lints.
    workspace::run(cargo("clippy").args(["--", "-D", "warnings"]))?;
    // Without `--lib`, cargo skips the parts of a large crate.
    workspace::run(cargo("doc").args(["--no-deps", "--lib"]).env("RUSTDOCFLAGS", "-D warnings"))?;
    packages.iter().try_for_each(|package| {
        refuse_doctests(&root.join("target/doc").join(format!("terrabind_{}", package.name.replace('-', "_"))))
    })
}

/// Looks in the pages for code that rustdoc took for Rust. `cargo test --doc` would need a full build to say the same.
fn refuse_doctests(folder: &Path) -> Result<()> {
    let pages = workspace::files(folder, "**/*.html")?;
    ensure!(!pages.is_empty(), "rustdoc wrote nothing into {}", folder.display());
    for page in pages {
        ensure!(!fs::read_to_string(&page)?.contains("rust-example-rendered"), "{} has a doctest", page.display());
    }
    Ok(())
}
