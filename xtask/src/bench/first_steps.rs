//! What a new user waits for, with this checkout and with the last release.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::json;

use super::measure::{self, Cost, cargo_in};
use super::{projects, scratch};
use crate::tools::Tools;
use crate::workspace;

pub const LAST_RELEASE: &str = "28b2922";

/// `$0` is the command, and `$1` its sources.
const AWS_EXAMPLE: &str = r#"
"$0" init shop --runtime "$1/runtime" && cd shop
"$0" add hashicorp/aws
cp "$1"/examples/aws_service/* src
"$0" sync
"$0" synth
"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    Current,
    Released,
}

impl Version {
    /// The repository's files. Those of the release come from git's history.
    fn sources(self) -> Result<PathBuf> {
        if self == Self::Current {
            return Ok(workspace::path(""));
        }
        let (folder, archive) = (scratch(LAST_RELEASE), scratch("release.tar"));
        if !folder.exists() {
            let mut git = Command::new("git");
            workspace::run(
                git.args(["archive", LAST_RELEASE, "--output"]).arg(&archive).current_dir(workspace::path("")),
            )?;
            fs::create_dir_all(&folder)?;
            workspace::run(Command::new("tar").arg("-xf").arg(archive).current_dir(&folder))?;
        }
        Ok(folder)
    }
}

/// The release build of the command in `sources`.
fn command(sources: &Path) -> Result<PathBuf> {
    workspace::run(cargo_in(sources, "build").args(["--release", "--package", "terrabind-generator"]))?;
    Ok(sources.join(format!("target/release/terrabind{EXE_SUFFIX}")))
}

/// From an empty folder and an empty cache to the synthesized aws example.
pub fn aws_example(tools: &Tools, version: Version) -> Result<Cost> {
    let (sources, folder) = (version.sources()?, scratch("first-aws"));
    let mut script = Command::new("sh");
    script.args(["-ec", AWS_EXAMPLE]).arg(command(&sources)?).arg(&sources).current_dir(&folder);
    script.env("TERRABIND_ENGINE", tools.program("terraform")).env("TERRABIND_CACHE", folder.join("cache"));
    script.env("TF_CLI_CONFIG_FILE", tools.mirror_settings(&scratch(""))?).env("CHECKPOINT_DISABLE", "1");
    script.env_remove("CARGO_TARGET_DIR").env_remove("CARGO_INCREMENTAL");
    measure::median(&script, || {
        workspace::remove(&folder)?;
        Ok(fs::create_dir_all(&folder)?)
    })
}

/// The first `cargo run` of a new project with the kubernetes example: with the current version, and with the released
/// one.
pub fn cold_builds() -> Result<[Cost; 2]> {
    let current = kubernetes_project(Version::Current, "first-build")?;
    measure::first_runs([&current, &kubernetes_project(Version::Released, "first-build-released")?])
}

fn kubernetes_project(version: Version, name: &str) -> Result<PathBuf> {
    let (sources, package) = (version.sources()?, scratch(name));
    workspace::remove(&package)?;
    let mut init = Command::new(command(&sources)?);
    workspace::run(init.arg("init").arg(&package).arg("--runtime").arg(sources.join("runtime")).stdout(Stdio::null()))?;
    projects::depend(
        &package,
        &format!("terrabind-kubernetes.path = {}", json!(sources.join("generated/kubernetes"))),
    )?;
    fs::copy(sources.join("examples/shop.rs"), package.join("src/main.rs"))?;
    workspace::run(&mut cargo_in(&package, "fetch"))?;
    Ok(package)
}
