//! Without the state that it reads, a stack can no longer be planned.

use crate::console::Console;
use crate::init::Purpose;
use crate::run::Run;
use crate::{Error, Result};

/// Refuses to destroy a stack under a deployed one that depends on it and is not destroyed too.
pub fn check(run: &Run) -> Result<()> {
    for dependent in run.deployment.stacks.iter().filter(|stack| run.operation.applies() && !run.destroys(stack)) {
        let Some(needed) = run.stacks.iter().find(|it| run.destroys(it) && dependent.depends_on.contains(&it.name))
        else {
            continue;
        };
        let arguments = run.arguments_of(dependent);
        run.installer.prepare(dependent, Purpose::Work, &arguments, &Console::Captured)?;
        if dependent.is_deployed(&arguments)? {
            return Err(Error::StillNeeded { stack: needed.name.clone(), dependent: dependent.name.clone() });
        }
    }
    Ok(())
}
