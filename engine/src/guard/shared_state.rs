//! Stacks of one run whose backends lead to one state. Synthesis refuses what it can see of that, but it cannot see
//! `-backend-config`, variables, or the engine's environment.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::addresses::is_managed;
use super::backend::Backend;
use crate::console::Console;
use crate::init::Purpose;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Error, Result};

pub fn check(run: &Run) -> Result<()> {
    let (init, mut users) = (run.init_arguments(), HashMap::new());
    let mut given = init.values("backend-config").peekable();
    // Then no `init` is needed to tell, which would leave the mistake in each data folder.
    let is_given_alike = given.peek().is_some() && given.all(|it| it.contains('=') || Path::new(it).is_absolute());
    for (stack, declared) in suspects(run) {
        let backend = match declared {
            None => Backend::implied(),
            Some(declared) if is_given_alike && !declared.is_computed() => {
                declared.completed(&init, stack.folder.path())
            }
            Some(_) => {
                match run.installer.prepare(stack, Purpose::Work, &run.arguments_of(stack), &Console::Captured) {
                    Ok(folder) => Backend::in_use(&folder),
                    // It is tried again in its turn, where it can ask its question.
                    Err(_) => continue,
                }
            }
        };
        let Some(other) = backend.state_id(&stack.folder).and_then(|id| users.insert(id, stack)) else { continue };
        if [other, stack].iter().any(|it| it.addresses().iter().any(|address| is_managed(address))) {
            return Err(Error::refused(format!(
                "the stacks {:?} and {:?} would both keep their state in the {} backend at one place, so each would \
                 destroy what the other has made. -backend-config, the environment and TF_WORKSPACE reach every stack of \
                 a command: give each stack its own place in the program, or name one stack at a time, each with its own \
                 settings",
                other.name, stack.name, backend.kind
            )));
        }
    }
    Ok(())
}

/// The stacks that may share a state, with their declared backends. Only these need their `init` ahead of the run.
fn suspects<'a>(run: &Run<'a>) -> Vec<(&'a Stack, Option<Backend>)> {
    let stacks = run.stacks.iter().filter(|_| run.stacks.len() > 1).map(|&stack| {
        let declared = Backend::declared(stack.folder.path());
        let expected = declared.clone().map(|it| it.completed(&run.init_arguments(), stack.folder.path()));
        // What an earlier `init` was given holds for as long as the configuration is the same.
        let earlier = declared.as_ref().and_then(|_| Backend::initialized(&stack.folder.backend_record()));
        let possible = [expected.unwrap_or_else(Backend::implied)].into_iter().chain(earlier);
        (stack, declared, BTreeSet::from_iter(possible.filter_map(|backend| backend.state_id(&stack.folder))))
    });
    let (stacks, mut users) = (Vec::from_iter(stacks), HashMap::<String, usize>::new());
    stacks.iter().flat_map(|it| &it.2).for_each(|id| *users.entry(id.clone()).or_default() += 1);
    let computed =
        BTreeSet::from_iter(stacks.iter().flat_map(|it| &it.1).filter(|it| it.is_computed()).map(|it| it.kind.clone()));
    let is_suspect = |(_, declared, ids): &(_, Option<Backend>, BTreeSet<String>)| {
        ids.iter().any(|id| users[id] > 1) || declared.as_ref().is_some_and(|it| computed.contains(&it.kind))
    };
    stacks.into_iter().filter(is_suspect).map(|(stack, declared, _)| (stack, declared)).collect()
}
