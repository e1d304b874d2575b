//! Checks the reader's settings that choose the state of a source. A setting that has no effect is an error, since the
//! reader would otherwise get its values from a different state than the program intends.

use std::collections::HashSet;

use super::Linked;
use crate::Finding;
use crate::tree::path::Step;

pub fn problems(stacks: &[Linked]) -> Vec<Finding> {
    let (names, mut problems) = (HashSet::<_>::from_iter(stacks.iter().map(|it| it.stack.name())), Vec::new());
    for Linked { stack, depends_on, .. } in stacks {
        for (source, state) in &stack.source_states {
            if source == stack.name() || !names.contains(source.as_str()) {
                let message = format!("`source_state` names {source:?}, which is no other stack of the app");
                problems.push(Finding::new(stack.subject(), message, state.site));
            }
        }
        for one in &stack.overrides {
            let Some(source) = one.steps().ok().and_then(remote_state_name) else { continue };
            let address = format!("data.terraform_remote_state.{source}");
            if depends_on.contains(&source) && stack.declarations.iter().all(|own| own.address() != address) {
                let message = format!(
                    "a link has no {address} to override; say which state is read with `source_state({source:?}, \
                     |state| state.workspace(..).backend_config(..))`"
                );
                problems.push(Finding::new(stack.subject(), message, one.site));
            }
        }
    }
    problems
}

fn remote_state_name(steps: Vec<Step>) -> Option<String> {
    let names = steps.iter().map_while(|step| match step {
        Step::Name(name) | Step::Key(name) => Some(&**name),
        Step::Index(_) => None,
    });
    match Vec::from_iter(names)[..] {
        ["data", "terraform_remote_state", name, ..] => Some(name.to_owned()),
        _ => None,
    }
}
