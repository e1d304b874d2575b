//! `terrabind forget`.

use std::process::ExitCode;

use clap::Args;
use terrabind_engine::Message;

use super::Result;
use super::synth::Synthesis;

const EXAMPLES: &str = "\
Examples:
  terrabind forget billing
  terrabind forget --optional staging 'pr-*'
  terrabind forget shop --guard aws_db_instance.main";

/// Synthesize, and take a stack's state or a guard out of the ledger; no state is touched
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Forget {
    /// The stacks whose states are meant to be left, to be gone, or to be taken over
    #[arg(value_name = "STACK", required = true)]
    stacks: Vec<String>,

    /// The program makes these stacks only at times, so their absence stops nothing; takes patterns
    #[arg(long)]
    optional: bool,

    /// Forget only that this address, which the program no longer declares, was guarded
    #[arg(long, value_name = "ADDRESS", conflicts_with = "optional")]
    guard: Option<String>,

    #[command(flatten)]
    synthesis: Synthesis,
}

impl Forget {
    pub fn run(self) -> Result {
        let Some(output) = self.synthesis.run(None)? else { return Ok(ExitCode::FAILURE) };
        let names = if self.optional { self.stacks } else { output.ledger.matching(&self.stacks)? };
        let stacks = Vec::from_iter(names.iter().map(String::as_str));
        match &self.guard {
            Some(address) => output.ledger.forget_guard_of_all(&stacks, address)?,
            None if self.optional => stacks.iter().try_for_each(|stack| output.ledger.mark_optional(stack))?,
            None => output.ledger.forget_all(&stacks)?,
        }
        let done = match &self.guard {
            Some(address) => format!("Forgot the guard of {address}"),
            None if self.optional => format!("Marked {} as optional", stacks.join(", ")),
            None => {
                format!("The ledger no longer expects the earlier state of {}; no state was touched", stacks.join(", "))
            }
        };
        Message::status(format!("{done}. Commit {} if it has changed.", output.ledger.path().display())).show();
        output.review_ledger().map(|()| ExitCode::SUCCESS)
    }
}
