//! `terrabind forget`.

use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use terrabind_engine::Ledger;

use super::Result;
use super::synth::Synthesis;

const EXAMPLES: &str = "\
Examples:
  terrabind forget billing
  terrabind forget --optional staging production";

/// Synthesize, and stop pointing out a stack that has left the program; no state is touched
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Forget {
    /// The stacks that are meant to be gone, to have moved, or to be taken over
    #[arg(value_name = "STACK", required = true)]
    stacks: Vec<String>,

    /// The program makes these stacks only at times, so never point out their absence
    #[arg(long)]
    optional: bool,

    #[command(flatten)]
    synthesis: Synthesis,
}

impl Forget {
    pub fn run(self) -> Result {
        let settle = |_: &Path, ledger: &Ledger| {
            let one = |name: &String| if self.optional { ledger.mark_optional(name) } else { ledger.forget(name) };
            self.stacks.iter().try_for_each(one)?;
            eprintln!("Settled. Commit {} if it has changed.", ledger.path().display());
            Ok(())
        };
        Ok(if self.synthesis.then(None, settle)?.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
