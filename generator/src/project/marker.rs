//! The empty crate that every library depends on.
//!
//! A library depends on the runtime and its bindings by version, and the program's `[patch]` says where they are.
//! Without that patch, cargo would download whatever the registry has under those names. The registry cannot have this
//! crate's name, so cargo fails on it first. The crate has a feature for each patched crate, so cargo also fails when a
//! library later gains bindings that are not patched yet.

use std::collections::BTreeSet;

use crate::generate::emit::{GeneratedFile, MARKER, gitignore};

pub const NAME: &str = "_run-terrabind-sync";

/// Under the project's root.
pub const FOLDER: &str = "generated/_run-terrabind-sync";

/// A library's version requirement for the runtime and for bindings. It accepts every release.
pub const ANY_VERSION: &str = ">=0.1";

pub fn files(patched: &BTreeSet<String>, is_ignored: bool) -> Vec<GeneratedFile> {
    let features = String::from_iter(patched.iter().map(|package| format!("{package} = []\n")));
    let path = if is_ignored { "path = \"src/lib.rs\"\n" } else { "" };
    let manifest = format!(
        "# {MARKER}. Do not edit.\n\n[package]\nname = \"{NAME}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\
         publish = false\n\n[lib]\n{path}test = false\ndoctest = false\ndoc = false\n\n[features]\n{features}"
    );
    let source =
        format!("// {MARKER}. Do not edit.\n\n//! Shows that `terrabind sync` has seen the project's libraries.\n");
    let files = [("Cargo.toml", manifest), ("src/lib.rs", source)];
    let files = files.map(|(path, text)| GeneratedFile { path: path.into(), text });
    files.into_iter().chain(is_ignored.then(gitignore)).collect()
}
