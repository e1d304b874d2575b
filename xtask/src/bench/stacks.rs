//! A second plan of many stacks, by terrabind and by a shell loop, in the same folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde_json::json;

use super::measure::{self, Cost, cargo_in};
use super::subject;
use crate::tools::Tools;
use crate::workspace;

const LOOP: &str = r#"for stack in terraform.out/stacks/*; do (cd "$stack"; "$TERRABIND_ENGINE" init; "$TERRABIND_ENGINE" plan); done"#;

pub fn plan(tools: &Tools, parallel: usize) -> Result<Cost> {
    let mut plan = Command::new(subject::release_build()?);
    plan.args(["plan", "--no-synth", "--parallel", &parallel.to_string()]);
    second_run(plan, tools)
}

pub fn plan_in_a_loop(tools: &Tools) -> Result<Cost> {
    let mut shell = Command::new("sh");
    shell.args(["-ec", LOOP]);
    second_run(shell, tools)
}

fn second_run(mut command: Command, tools: &Tools) -> Result<Cost> {
    let package = subject::program("stacks", "xtask/bench/stacks.rs", "random")?;
    workspace::run(&mut cargo_in(&package, "run"))?;
    command.env("TF_CLI_CONFIG_FILE", mirror_settings(&package, tools)?).env_remove("TF_PLUGIN_CACHE_DIR");
    command.env("TERRABIND_ENGINE", tools.program("terraform")).env("CHECKPOINT_DISABLE", "1").current_dir(package);
    workspace::run(command.stdout(Stdio::null()).stderr(Stdio::null()))?;
    measure::median(&command, || Ok(()))
}

fn mirror_settings(package: &Path, tools: &Tools) -> Result<PathBuf> {
    let (file, mirror) = (package.join("mirror.tfrc"), json!(tools.folder().join("plugins")));
    fs::write(&file, format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror} }}\n}}\n"))?;
    Ok(file)
}
