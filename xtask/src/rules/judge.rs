//! The engine's verdict on each of many blocks.

use std::fs;

use anyhow::{Result, bail};
use rayon::prelude::*;
use terrabind_engine::{Folder, Severity, Validation};

const BLOCKS_IN_A_RUN: usize = 4000;

/// How the engine reports a call that a provider did not live to answer.
const LOST: [&str; 3] = ["Plugin did not respond", "Request cancelled", "Plugin error"];

/// The errors of a block, unless there is no block or it crashes the provider.
pub type Errors = Option<Vec<String>>;

pub fn errors(initialized: &Folder, blocks: &[Option<&str>]) -> Result<Vec<Errors>> {
    let runs = blocks.par_chunks(BLOCKS_IN_A_RUN).map(|blocks| validate(initialized, blocks));
    Ok(runs.collect::<Result<Vec<_>>>()?.concat())
}

fn validate(initialized: &Folder, blocks: &[Option<&str>]) -> Result<Vec<Errors>> {
    let scratch = tempfile::tempdir()?;
    for name in ["main.tf.json", ".terraform.lock.hcl"] {
        fs::copy(initialized.path().join(name), scratch.path().join(name))?;
    }
    for (index, block) in blocks.iter().enumerate() {
        block.iter().try_for_each(|block| fs::write(scratch.path().join(format!("{index}.tf")), block))?;
    }
    // It fails only if the engine gets as far as the provider.
    fs::write(scratch.path().join("witness.tf"), "locals {\n  witness = tonumber(\"witness\")\n}\n")?;
    let output = initialized.command(["validate", "-json"]).current_dir(scratch.path()).env("GOGC", "400").output()?;
    let validation: Validation = serde_json::from_slice(&output.stdout)?;

    let mut errors = Vec::from_iter(blocks.iter().map(|block| block.map(|_| Vec::new())));
    let (mut lost, mut has_witness) = (vec![None; blocks.len()], false);
    for diagnostic in validation.diagnostics.iter().filter(|it| it.severity == Severity::Error) {
        let (file, message) =
            (diagnostic.location().unwrap_or_default().0, format!("{}: {}", diagnostic.summary, diagnostic.detail));
        match file.trim_end_matches(".tf").parse::<usize>() {
            Ok(index) if LOST.contains(&diagnostic.summary.as_str()) => lost[index] = blocks[index],
            Ok(index) => errors[index].iter_mut().for_each(|errors| errors.push(message.clone())),
            Err(_) if file == "witness.tf" => has_witness = true,
            Err(_) => bail!("an error is about no block: {message}"),
        }
    }
    if !has_witness {
        bail!("the engine stopped early: {:?}", errors.iter().flatten().flatten().next());
    }
    let positions = Vec::from_iter((0..blocks.len()).filter(|index| lost[*index].is_some()));
    for half in positions.chunks(positions.len().div_ceil(2).max(1)) {
        let again = Vec::from_iter(half.iter().map(|index| lost[*index].filter(|_| blocks.len() > 1)));
        let verdicts = if blocks.len() > 1 { validate(initialized, &again)? } else { vec![None] };
        half.iter().zip(verdicts).for_each(|(index, verdict)| errors[*index] = verdict);
    }
    Ok(errors)
}
