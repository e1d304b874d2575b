//! Another command may synthesize while a run is under way, and from another program.

use super::addresses::is_managed;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Error, Result};

/// Refuses a stack that has lost a resource since the run began, or is no longer there. Other changes go through, since
/// a program may write the time of day.
pub fn check(run: &Run, stack: &Stack) -> Result<()> {
    let Some(now) = run.deployment.refreshed()?.filter(|_| run.plan_file(stack).is_none()) else { return Ok(()) };
    let mut managed = stack.sites.elements().map(|element| &element.address).filter(|address| is_managed(address));
    let lost = match now.stack(&stack.name) {
        Ok(now) => managed.find(|address| now.sites.owner_of(address).is_none()).map(String::as_str),
        Err(_) => Some("it"),
    };
    lost.map_or(Ok(()), |lost| {
        Err(Error::refused(format!(
            "while the stack {:?} waited for its turn, a program without {lost} synthesized into {}. Run the command again",
            stack.name,
            run.deployment.root.display()
        )))
    })
}
