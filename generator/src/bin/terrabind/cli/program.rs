//! Running the project's program.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command, Stdio};

use terrabind_engine::{Engine, MANIFEST};

use super::Result;

/// Whether it succeeded. It neither takes the answers that are meant for the engine, nor prints among the engine's output.
pub fn run(root: &Path, engine: Option<&Engine>) -> Result<bool> {
    let cargo = std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(&cargo);
    command.arg("run").current_dir(Path::new(".").join(root)).stdin(Stdio::null()).stdout(io::stderr());
    // Some of synthesis's warnings depend on the engine.
    command.envs(engine.map(|engine| ("TERRABIND_ENGINE", engine.program())));
    Ok(command.status().map_err(|cause| format!("cannot run {}: {cause}", cargo.display()))?.success())
}

/// Like [`run`], but an error if `folder` still holds what an earlier program wrote.
pub fn synthesize_into(root: &Path, folder: &Path, engine: Option<&Engine>) -> Result<bool> {
    // Synthesis leaves an unchanged file alone, so the manifest gets blank space for it to take away. That spells this
    // process's id, since commands for other stacks may run at the same time.
    let manifest = folder.join(MANIFEST);
    let mark = format!("\r{:b}\n", process::id()).replace('0', " ").replace('1', "\t");
    _ = OpenOptions::new().append(true).open(&manifest).and_then(|mut file| file.write_all(mark.as_bytes()));
    let succeeded = run(root, engine);

    let Some(marked) = fs::read_to_string(&manifest).ok().filter(|text| text.contains(&mark)) else { return succeeded };
    // The marks are at the end, and another command may be reading what is before them.
    let length = marked.find(&mark).unwrap_or(marked.len()) as u64;
    OpenOptions::new().write(true).open(&manifest)?.set_len(length)?;
    if succeeded? {
        let remedy = "have it call `synth` with that folder, or name the one that it uses with --synth-dir";
        return Err(format!("the program wrote nothing into {}; {remedy}", folder.display()).into());
    }
    Ok(false)
}
