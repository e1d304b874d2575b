//! The other tools' side of each row. They are installed from their registries into `target/bench`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::json;

use super::measure::{self, Cost};
use super::scratch;
use crate::{tools, workspace};

pub const CDKTN_OUTPUT: &str = "cdktn-aws";

const TERRARS: &str = "0.4.0";
const NPM_PACKAGES: [&str; 4] =
    ["@cdktn/provider-generator@0.24.0", "cdktf@0.21.0", "@cdktf/provider-kubernetes@12.1.1", "constructs@10.6.0"];

pub fn generate_with_cdktn(schema: &Path) -> Result<Cost> {
    let out = scratch(CDKTN_OUTPUT);
    measure::median(node("cdktn-generate.js")?.arg(schema).arg(&out), || workspace::remove(&out))
}

pub fn synthesize_with_cdktf(ingresses: usize) -> Result<Cost> {
    let out = scratch("cdktf.out");
    measure::median(node("ingresses.js")?.arg(ingresses.to_string()).arg(&out), || workspace::remove(&out))
}

pub fn build_kubernetes_with_terrars() -> Result<Cost> {
    let (installed, package) = (scratch("terrars"), scratch("terrars-kubernetes"));
    let mut install = workspace::cargo();
    workspace::run(install.args(["install", "--quiet", "terrars", "--version", TERRARS, "--root"]).arg(&installed))?;

    let manifest = format!(
        "[package]\nname = 'terrars-kubernetes'\nedition = '2021'\n\n[workspace]\n\n[dependencies]\n\
         terrars = '={TERRARS}'\nserde = {{ version = '1', features = ['derive'] }}\nserde_json = '1'\n"
    );
    let settings = json!({
        "provider": "hashicorp/kubernetes",
        "version": tools::pinned_version("kubernetes")?,
        "dest": "src/kubernetes",
        "binary": workspace::path("xtask/bench/print-schema"),
    });
    fs::create_dir_all(package.join("src"))?;
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::write(package.join("terrars.json"), settings.to_string())?;
    fs::write(package.join("src/lib.rs"), "pub mod kubernetes;\n")?;

    let mut generate = Command::new(installed.join("bin/terrars-generate"));
    generate.arg("terrars.json").current_dir(&package).env("SCHEMA", workspace::path("schemas/kubernetes.json"));
    workspace::run(generate.stdout(Stdio::null()))?;
    measure::library_build(&package, "")
}

/// A command that runs one of the scripts in `xtask/bench`, with the npm packages installed.
fn node(script: &str) -> Result<Command> {
    let prefix = scratch("npm");
    let mut install = Command::new("npm");
    install.args(["install", "--loglevel=error", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]);
    // Standard output is kept for the table.
    workspace::run(install.arg(&prefix).args(NPM_PACKAGES).stdout(std::io::stderr()))?;

    let mut node = Command::new("node");
    node.arg(workspace::path("xtask/bench").join(script)).env("NODE_PATH", prefix.join("node_modules"));
    node.env("CHECKPOINT_DISABLE", "1");
    Ok(node)
}
