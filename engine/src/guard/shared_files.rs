//! A plan, a state or a backup is of one stack.

use std::collections::HashMap;
use std::path::Path;

use crate::files::resolved;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Error, Operation, Result};

const FILE_OPTIONS: [&str; 6] = ["out", "state", "state-out", "backup", "generate-config-out", "json-into"];

/// Refuses a file that is the same for two stacks.
pub fn check(run: &Run) -> Result<()> {
    let arguments = &run.arguments;
    let plan = arguments.operand().filter(|_| run.operation.applies()).map(Path::new);
    match run.operation {
        Operation::SavePlans(_) if arguments.file("out").is_some() => {
            return Err(Error::refused("--save chooses the plans' files itself; leave out -out"));
        }
        Operation::ApplySaved(_) if plan.is_some() || arguments.is_on("destroy") => {
            return Err(Error::refused("--saved applies exactly the saved plans; leave out -destroy and other plans"));
        }
        _ => {}
    }
    let options = FILE_OPTIONS.into_iter().filter_map(|name| Some((format!("-{name}"), arguments.file(name)?)));
    for (what, file) in options.chain(plan.map(|plan| ("the plan".to_owned(), plan))) {
        let mut owners = HashMap::new();
        for stack in &run.stacks {
            let path = resolved(&stack.folder.path().join(file));
            // A device, such as /dev/null, keeps nothing.
            if let Some(first) = owners.insert(path.clone(), &stack.name).filter(|_| path.is_file() || !path.exists()) {
                return Err(Error::refused(format!(
                    "{what} {} would be one file for the stacks {first:?} and {:?}. Name one stack, or give a path within \
                     each stack's folder. For plans, `plan --save DIR` and `apply --saved DIR` keep them apart",
                    file.display(),
                    stack.name
                )));
            }
        }
    }
    Ok(())
}

/// Refuses to put a source's state aside while a reader that follows it would go on reading the usual one.
pub fn check_state_is_read(run: &Run, stack: &Stack) -> Result<()> {
    let is_usual = |file: &Path| {
        resolved(&stack.folder.path().join(file)) == resolved(&stack.folder.path().join("terraform.tfstate"))
    };
    let option = ["state-out", "state"].into_iter().find_map(|name| Some((name, run.arguments.file(name)?)));
    let reader = run.stacks.iter().find(|reader| reader.reads.iter().any(|read| read.stack == stack.name));
    match (option.filter(|(_, file)| !is_usual(file) && !run.destroys(stack)), reader) {
        (Some((option, _)), Some(reader)) => Err(Error::refused(format!(
            "with -{option} the state of the stack {:?} is not where {:?} reads it. Give the stack a `Local` backend with \
             that path, or name it alone",
            stack.name, reader.name
        ))),
        _ => Ok(()),
    }
}
