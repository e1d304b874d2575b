//! All that `terrabind-preview` needs of the runtime. It may change with any version.

use terrabind_untyped::link::Linked;
pub use terrabind_untyped::{StackData, stack, synth, tree};

pub use crate::review::{breaches, holds_secret};
pub use crate::stack::refactor::Address;
use crate::{App, Error, Finding, Result, Stack};

/// What `stack` holds.
pub fn data_of(stack: &Stack) -> &StackData {
    &stack.data
}

/// The stack that holds `data`.
pub fn stack_of(data: StackData) -> Stack {
    Stack::of(data)
}

/// The stacks of an app as synthesis writes them, each after its sources.
#[track_caller]
pub fn linked(app: &App) -> Result<Vec<Linked>> {
    let (stacks, findings) = app.reviewed()?;
    Error::if_any(&findings).map(|()| stacks)
}

/// Fails with the errors among `findings`, if there are any.
pub fn fail_on(findings: &[Finding]) -> Result<()> {
    Error::if_any(findings)
}
