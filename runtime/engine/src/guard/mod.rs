//! What stops a run that cannot have been meant. A guard's error says how to go on.

mod shared_files;
mod still_needed;

use crate::Result;
use crate::arguments::Arguments;
use crate::run::Run;
use crate::stack::Stack;

/// Judges the arguments alone, before anything that they name is opened.
pub fn arguments(run: &Run) -> Result<()> {
    shared_files::check(run)
}

/// Runs once, before any stack starts and with the stacks in their order. An error ends the command with nothing done.
pub fn before_run(run: &Run) -> Result<()> {
    still_needed::check(run)
}

/// Runs for each stack, after its `init` and before its plan, apply or destroy, with the arguments that reach it.
/// Other stacks may be running. An error is this stack's failure.
pub fn before_stack(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<()> {
    shared_files::check_state_is_read(run, stack, arguments)
}
