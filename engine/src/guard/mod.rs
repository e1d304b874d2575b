//! What stops a run that cannot have been meant. A guard's error says how to go on.

mod addresses;
mod attributes;
mod backend;
mod inquiry;
mod last_apply;
mod ledger;
mod memory;
mod overwritten;
mod rename;
mod renamed;
mod shared_files;
mod shared_state;
mod still_needed;
mod taken_over;
mod transferred;

use std::sync::OnceLock;

pub use self::ledger::{DroppedStack, LEDGER, Ledger};
pub use self::memory::after_stack;
pub use self::renamed::remarks;
use crate::arguments::Arguments;
use crate::printed::Step;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Operation, Result};

/// What the guards find out once in a run.
#[derive(Default)]
pub struct Findings {
    pub dropped: OnceLock<Vec<DroppedStack>>,
    may_transfer: OnceLock<bool>,
    has_told_of_ledger: OnceLock<()>,
}

/// Judges the arguments alone, before anything that they name is opened.
pub fn arguments(run: &Run) -> Result<()> {
    shared_files::check(run)
}

/// Runs once, before any stack starts and with the stacks in their order. An error ends the command with nothing done.
pub fn before_run(run: &Run) -> Result<()> {
    memory::before_run(run)?;
    if *run.operation == Operation::Validate {
        return Ok(());
    }
    run.stacks.iter().try_for_each(|stack| shared_files::check_state_is_read(run, stack))?;
    shared_state::check(run)?;
    still_needed::check(run)?;
    if run.operation.applies() { transferred::check(run) } else { Ok(()) }
}

/// Runs for each stack, after its `init` and before its plan, apply or destroy, with the arguments that reach it.
/// Other stacks may be running. An error is this stack's failure.
pub fn before_stack(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<()> {
    if run.operation.applies() {
        overwritten::check(run, stack)?;
        taken_over::check(run, stack, arguments)?;
        renamed::before_apply(run, stack, arguments)?;
        if !run.destroys(stack) {
            memory::before_apply(run, stack);
        }
    }
    Ok(())
}

/// Judges the `steps` that a plan has printed. One that is refused leaves no file to apply.
pub fn after_plan(run: &Run, stack: &Stack, arguments: &Arguments, steps: &[Step]) -> Result<()> {
    if run.destroys(stack) {
        return Ok(());
    }
    renamed::after_plan(run, stack, arguments, steps).inspect_err(|_| stack.folder.remove_plan(arguments))
}
