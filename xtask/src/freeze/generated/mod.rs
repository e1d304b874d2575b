//! The facts of generated code: its packages, features, paths, types and methods.

pub mod inputs;
mod items;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::Facts;
use crate::workspace;

pub fn facts(terrabind: &Path, checkout: &Path, inputs: &Path) -> Result<Facts> {
    let scratch = tempfile::tempdir()?;
    inputs::restore(checkout, inputs, scratch.path())?;
    workspace::output(Command::new(terrabind).arg("generate").current_dir(&scratch))?;
    facts_under(&scratch.path().join("out"))
}

/// Each folder in `out` holds a crate or a module.
fn facts_under(out: &Path) -> Result<Facts> {
    let mut facts = Facts::new();
    for folder in workspace::files(out, "*")? {
        let manifest = folder.join("Cargo.toml");
        let listed = if manifest.exists() { of_crate(&folder)? } else { items::of_root(&folder.join("mod.rs"))? };
        let name = folder.strip_prefix(out)?.display();
        facts.extend(listed.iter().map(|fact| format!("{name}: {fact}")));
    }
    Ok(facts)
}

fn of_crate(folder: &Path) -> Result<Vec<String>> {
    let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml"))?.parse()?;
    let package = manifest["package"]["name"].as_str().context("the package has no name")?;
    let mut facts = vec![format!("package {package}")];
    for (feature, enabled) in manifest.get("features").and_then(toml::Value::as_table).into_iter().flatten() {
        facts.push(format!("feature {feature}"));
        // Which part holds a feature is private.
        let enabled = enabled.as_array().into_iter().flatten().filter_map(toml::Value::as_str);
        let features = enabled.filter(|it| !it.starts_with("dep:")).filter_map(|it| it.rsplit('/').next());
        facts.extend(features.map(|other| format!("feature {feature} turns on {other}")));
    }
    facts.extend(items::of_root(&folder.join("src/lib.rs"))?);

    // A part has the paths of the crate that re-exports it, and items may move between parts.
    let parts = workspace::files(folder, "parts/*/src/lib.rs")?;
    facts.extend(parts.par_iter().map(|root| items::of_part(root)).collect::<Result<Vec<_>>>()?.concat());
    Ok(facts)
}

#[cfg(test)]
mod tests {
    use terrabind_generator::{Job, Mode, SchemaSource};

    use super::*;

    /// What the first release's sample crate loses when `before` becomes `after` in all of its files.
    fn lost_by(before: &str, after: &str) -> String {
        let out = tempfile::tempdir().unwrap();
        let schema = SchemaSource::File(workspace::path("compatibility/first/sample.json"));
        let mut job = Job::new(schema, out.path().join("sample"));
        job.features = Some(true);
        job.run(Mode::Write).unwrap();

        let recorded = facts_under(out.path()).unwrap();
        let mut edits = 0;
        for file in workspace::files(out.path(), "**/*.*").unwrap() {
            let text = fs::read_to_string(&file).unwrap();
            edits += text.matches(before).count();
            fs::write(file, text.replace(before, after)).unwrap();
        }
        assert_ne!(edits, 0, "{before}");
        recorded.difference(&facts_under(out.path()).unwrap()).cloned().collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn each_kind_of_break_loses_a_fact() {
        for (before, after, expected) in [
            ("fn type_(", "fn kind(", "Server: fn type_(&self)->Token<String> = \"type\""),
            ("(self, \"type\"", "(self, \"kind\"", "fn type_("),
            (", Optional>", ">", "fn tags(self,impl Arg<Map<Token<String>>,Optional>)"),
            ("ServerListener,", "ServerPort,", "ServerListener,"),
            ("pub mod data;", "mod data;", "data::Image = data::image::Image"),
            ("feature = \"image\"", "feature = \"server\"", "with feature image"),
            ("terrabind-sample", "sample", "package terrabind-sample"),
        ] {
            let lost = lost_by(before, after);
            assert!(lost.contains(expected), "`{before}` to `{after}` lost:\n{lost}");
        }
    }

    #[test]
    fn additions_and_private_changes_lose_none() {
        for (before, after) in [
            ("impl Server {", "impl Server { pub fn added(&self) {}"),
            ("value: impl", "given: impl"),
            ("/// Required.", "/// Needed."),
            (".sensitive()", ".sensitive().checked()"),
        ] {
            assert_eq!(lost_by(before, after), "");
        }
    }
}
