//! Running the project's program.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use terrabind_engine::MANIFEST;

use super::Result;

/// Whether it succeeded. It neither takes the answers that are meant for the engine, nor prints among the engine's output.
pub fn run(root: &Path) -> Result<bool> {
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(&cargo);
    command.arg("run").current_dir(Path::new(".").join(root)).stdin(Stdio::null()).stdout(io::stderr());
    Ok(command.status().map_err(|cause| format!("cannot run {}: {cause}", cargo.display()))?.success())
}

/// Like [`run`], but an error if `folder` still holds what an earlier program wrote.
pub fn synthesize_into(root: &Path, folder: &Path) -> Result<bool> {
    // Synthesis leaves an unchanged file alone, so the manifest gets a blank line for it to take away.
    let manifest = folder.join(MANIFEST);
    let mark = || OpenOptions::new().append(true).open(&manifest)?.write_all(b"\n").and_then(|()| fs::read(&manifest));
    let marked = mark().ok();
    let succeeded = run(root)?;
    if succeeded && marked.is_some() && fs::read(&manifest).ok() == marked {
        let remedy = "have it call `synth` with that folder, or name the one that it uses with --synth-dir";
        return Err(format!("the program wrote nothing into {}; {remedy}", folder.display()).into());
    }
    Ok(succeeded)
}
