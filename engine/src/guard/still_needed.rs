//! Without the state that it reads, a stack can no longer be planned.

use std::collections::HashSet;

use crate::console::Console;
use crate::init::Purpose;
use crate::run::Run;
use crate::{Error, Result};

/// Refuses to destroy a stack under a deployed one that depends on it and is not destroyed too.
pub fn check(run: &Run) -> Result<()> {
    let destroyed = Vec::from_iter(run.stacks.iter().filter(|stack| run.operation.applies() && run.destroys(stack)));
    for dependent in &run.deployment.stacks {
        let (arguments, selected) = (run.arguments_of(dependent), dependent.folder.workspace());
        let mut cleared = HashSet::<String>::from_iter(run.destroys(dependent).then(|| selected.clone()));
        for needed in destroyed.iter().filter(|it| dependent.depends_on.contains(&it.name)) {
            // A workspace reads the one that has its name, whichever is selected, unless an override says otherwise.
            for workspace in [selected.clone(), needed.folder.workspace()] {
                if !cleared.insert(workspace.clone()) {
                    continue;
                }
                run.installer.prepare(dependent, Purpose::Work, &arguments, &Console::Captured)?;
                if dependent.is_deployed_in(&workspace, &arguments)? {
                    let (stack, dependent) = (needed.name.clone(), dependent.name.clone());
                    return Err(if workspace == selected {
                        Error::StillNeeded { stack, dependent }
                    } else {
                        Error::refused(format!(
                            "the stack {dependent:?} is deployed in the workspace {workspace:?} and depends on {stack:?} \
                             there, but has {selected:?} selected; set TF_WORKSPACE, and destroy both"
                        ))
                    });
                }
            }
        }
    }
    Ok(())
}
