//! The ledger around each synthesis. Where CI applies, these commands are all that a developer runs before a commit.

use std::path::Path;

use terrabind_engine::{Ledger, MANIFEST};

use super::Result;

/// The ledger, for a program that may be about to run.
pub fn begin(program_folder: &Path, output_folder: &Path, is_about_to_run: bool) -> Ledger {
    let ledger = Ledger::in_project(program_folder, output_folder);
    // In a project that has none yet, the output that is about to be replaced tells what the program had.
    if !ledger.path().exists() && ledger.update().is_ok_and(|has_changed| has_changed) {
        eprintln!("note: {} is new; commit it", ledger.path().display());
    }
    if is_about_to_run { ledger.before_synthesis() } else { ledger }
}

/// Takes in what was synthesized, and points out each stack that has left.
pub fn review(ledger: &Ledger, output_folder: &Path, denies_warnings: bool) -> Result<()> {
    // `synth` alone need not be told where the program synthesizes.
    if !output_folder.join(MANIFEST).exists() {
        return Ok(());
    }
    let dropped = ledger.dropped()?;
    match ledger.update() {
        Ok(false) => {}
        Ok(true) => eprintln!("note: {} has changed; commit it", ledger.path().display()),
        Err(error) => eprintln!("warning: {error}"),
    }
    dropped.iter().for_each(|stack| eprintln!("warning: {stack}"));
    if denies_warnings && !dropped.is_empty() {
        return Err("warnings are denied, and a stack has left its state".into());
    }
    Ok(())
}
