//! Checks that each state belongs to one stack, is not dropped by the program, and has not gone missing.

use std::collections::BTreeSet;

use crate::plan::{Action, PlanJson};
use crate::program::StateId;
use crate::report::{DroppedStack, Error, Left, Result, forget_command, plain, shell_word};

/// Refuses a run because of a state that no stack uses any more. Such a state stops a run of the whole program. It also
/// stops a stack with the same name, which would create everything again. `stacks` names the stacks of the run.
pub fn check_dropped(dropped: &[DroppedStack], stacks: &[&str], is_whole_program: bool) -> Result<()> {
    let stops = |it: &&DroppedStack| stacks.contains(&&*it.name) || (is_whole_program && it.left != Left::OtherFolder);
    let found = Vec::from_iter(dropped.iter().filter(stops).map(ToString::to_string));
    if found.is_empty() { Ok(()) } else { Err(Error::refused(found.join("\n"))) }
}

pub fn shared(first: &str, second: &str, state: &StateId) -> Error {
    Error::refused(format!(
        "the stacks {first:?} and {second:?} would both keep their state in {state}, so each would destroy what the other \
         has made. Give each a place of its own in the program. -backend-config, the environment and TF_WORKSPACE reach \
         every stack of a command, so to set stacks apart by those, name one at a time. If their backends are the same on \
         purpose, call `allow_warning(WarningKind::SharedState, \"terraform.backend\")`"
    ))
}

pub fn missing(stack: &str, state: &StateId) -> Error {
    Error::refused(format!(
        "the ledger says that the stack {stack:?} was applied in {state}, but there is no state, so everything would be \
         made a second time. Restore the state. If nothing of it is deployed any more, run `{}`",
        forget_command(stack)
    ))
}

pub fn not_taken_over(stack: &str, workspace: &str) -> Error {
    Error::refused(plain(&format!(
        "the stack {stack:?} finds no state in the workspace {workspace:?}, but the configuration that it was converted from \
         may be deployed, so everything would be made a second time. If that has local state, put its terraform.tfstate and \
         terraform.tfstate.d into terraform.out. Otherwise use the -backend-config and the workspace that it had. If nothing \
         of it is deployed, run `{}`",
        forget_command(stack)
    )))
}

/// `effect` says what the plan does, or why that is not known.
pub fn in_doubt(stack: &str, effect: &str, doubts: BTreeSet<String>) -> Error {
    Error::refused(format!(
        "the stack {stack:?} {effect}, and the cause may be that the program differs from the configuration that it was \
         converted from:{}\n`terrabind exec {} -- plan` shows the changes. Correct the program, or if they are meant, run `{}`",
        super::listing(doubts.into_iter().map(|doubt| plain(&doubt))),
        shell_word(stack),
        forget_command(stack)
    ))
}

/// Checks a plan of `stack` on a state that belongs to `owner`, as after a rename. The plan may add objects, but may
/// not change those that are there.
pub fn check_takeover(stack: &str, owner: &str, plan: &PlanJson) -> Result<()> {
    let is_harmless = |action| matches!(action, Action::None | Action::Read | Action::Create);
    match plan.resource_changes.iter().find(|change| !is_harmless(change.action())) {
        Some(first) => {
            Err(taken_over(stack, owner, &format!("its plan would alter {}", plain(&first.address.to_string()))))
        }
        None => Ok(()),
    }
}

pub fn taken_over(stack: &str, owner: &str, effect: &str) -> Error {
    Error::refused(format!(
        "the state that the stack {stack:?} finds is that of the stack {owner:?}, and {effect}. Give each stack a backend \
         or a workspace of its own. If it is that stack under a new name, call `renamed_from({owner:?})` on it. If it is \
         meant to take the state over, run `{}`",
        forget_command(owner)
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::samples::{change, plan};
    use super::*;

    #[test]
    fn a_dropped_stack_stops_the_whole_program_and_its_own_name() {
        let stops = |left, stacks: &[&str], is_whole| {
            let dropped = DroppedStack { name: "old".into(), folder: "out".into(), backend: String::new(), left };
            check_dropped(&[dropped], stacks, is_whole).is_err()
        };
        assert!(stops(Left::Program, &["a"], true) && !stops(Left::Program, &["a"], false));
        assert!(
            stops(Left::Backend { can_migrate: true }, &["old"], false) && stops(Left::OtherFolder, &["old"], true)
        );
        assert!(!stops(Left::OtherFolder, &["a"], true));
    }

    #[test]
    fn another_stacks_state_may_only_be_added_to() {
        let passes = |actions: &[&str]| check_takeover("a", "b", &plan(&[change("t.x", actions, json!({}))])).is_ok();
        assert_eq!(
            [&["no-op"], &["create"], &["update"], &["delete"], &["forget"]].map(|it| passes(it)),
            [true, true, false, false, false]
        );
    }
}
