//! A stack that is about to be applied to the state of one with another name.

use std::collections::BTreeSet;

use super::addresses::{block, let_go};
use super::backend::{Backend, LOCAL, names_a_state};
use super::inquiry;
use super::last_apply::LastApply;
use crate::arguments::Arguments;
use crate::printed::Step;
use crate::run::Run;
use crate::stack::Stack;
use crate::summary::plain;
use crate::{ChangeKind, Error, Result};

/// Whose the state is, and how that is known.
enum Owner {
    /// Synthesis found that a lone stack's local state is from this one.
    Lone(String),
    /// It is still in the program, or it is the first release's lone stack, of which synthesis tells nothing.
    Applied(String),
    /// It has left the program or the state, so this stack is most likely that one, renamed.
    Former(String),
    /// It declares all that the state holds, and this stack none of it.
    Declaring(String),
}

pub fn check(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<()> {
    let Some(owner) = owner(run, stack, arguments)? else { return Ok(()) };
    let steps = match (inquiry::steps(run, stack, arguments), &owner) {
        (Err(Error::Failed { .. }), Owner::Former(_)) => return Ok(()),
        (Err(error @ Error::Failed { .. }), _) => {
            let effect = "a plan that asks no questions failed, so it is not known what would become of it";
            return Err(Error::refused(format!("{}\n\n{error}", refusal(stack, &owner, effect))));
        }
        (steps, _) => steps?,
    };
    let harms = |step: &&Step| match step.kind {
        ChangeKind::Destroy | ChangeKind::Replace => true,
        ChangeKind::Change => matches!(&owner, Owner::Applied(name) if run.deployment.stack(name).is_ok()),
        _ => false,
    };
    let harmed = Vec::from_iter(steps.iter().filter(harms));
    let Some(first) = harmed.first() else { return Ok(()) };
    if let Owner::Former(_) = owner {
        // A rename may come with other changes. Another environment makes most things anew.
        let creates = steps.iter().any(|step| matches!(step.kind, ChangeKind::Add | ChangeKind::Replace));
        if !creates || !inquiry::held(&stack.folder, arguments).is_ok_and(|held| 2 * harmed.len() > held.len()) {
            return Ok(());
        }
    }
    let verb = match first.kind {
        ChangeKind::Replace => "replace",
        ChangeKind::Change => "change",
        _ => "destroy",
    };
    let others = if harmed.len() > 1 { format!(" and {} more", harmed.len() - 1) } else { String::new() };
    Err(Error::refused(refusal(stack, &owner, &format!("this would {verb} {}{others}", plain(&first.address)))))
}

fn owner(run: &Run, stack: &Stack, arguments: &Arguments) -> Result<Option<Owner>> {
    // The state is then wherever the user says.
    if arguments.file("state").is_some() {
        return Ok(None);
    }
    let workspace = stack.folder.workspace();
    if let Some(takeover) = stack.takes_over.iter().find(|it| it.workspace == workspace) {
        return Ok((!takeover.allowed).then(|| Owner::Lone(takeover.stack.clone())));
    }
    let declared = Backend::declared(stack.folder.path());
    let earlier = match LastApply::find(run, stack) {
        Some(last) if last.stack == stack.name => return Ok(None),
        Some(last) => Some(last.stack),
        // The ledger knows no workspaces, and a program may name its stack after them.
        None if workspace == stack.name => None,
        None => run.deployment.ledger.former_name(stack)?,
    };
    Ok(match (earlier, declared) {
        (Some(name), _) if still_wants_it(run, &name, stack)? => Some(Owner::Applied(name)),
        (Some(name), Some(_)) => Some(Owner::Former(name)),
        (Some(name), None) => stack.is_of_first_release.then_some(Owner::Applied(name)),
        (None, Some(declared)) => declaring(run, stack, arguments, &declared).map(Owner::Declaring),
        (None, None) => None,
    })
}

/// Whether the stack `name` is in the program, and has not plainly left this one's state for a new one. Its old state is
/// then brought back under another name, to be destroyed. Two stacks that swap their states are a mistake.
fn still_wants_it(run: &Run, name: &str, stack: &Stack) -> Result<bool> {
    let Ok(owner) = run.deployment.stack(name) else { return Ok(false) };
    let [theirs, ours] = [owner, stack].map(|it| Backend::declared(it.folder.path()).map(|it| (it.place(), it.kind)));
    let has_moved = theirs != ours && theirs.is_some_and(|(place, kind)| names_a_state(&kind, &place));
    let is_as_declared = ours.is_some_and(|(place, _)| place == Backend::in_use(&stack.folder).place());
    Ok(!has_moved || !is_as_declared || run.deployment.ledger.former_name(owner)?.is_some())
}

/// In a fresh clone, only the state itself can tell that settings from outside the program lead to another's.
fn declaring(run: &Run, stack: &Stack, arguments: &Arguments, declared: &Backend) -> Option<String> {
    let place = declared.place();
    let is_as_declared = place == Backend::in_use(&stack.folder).place();
    if run.deployment.stacks.len() == 1
        || (is_as_declared && (declared.kind == LOCAL || names_a_state(&declared.kind, &place)))
    {
        return None;
    }
    let held = BTreeSet::from_iter(inquiry::held(&stack.folder, arguments).ok()?.iter().map(|it| block(it)));
    let own = let_go(stack.folder.path(), &["moved", "removed"]);
    if held.is_empty() || held.iter().any(|block| stack.declares(block) || own.contains(block)) {
        return None;
    }
    let has_all = |other: &&Stack| held.iter().all(|block| other.declares(block));
    let is_alike = |other: &&Stack| Backend::declared(other.folder.path()).is_some_and(|it| it.kind == declared.kind);
    run.deployment.stacks.iter().filter(has_all).find(is_alike).map(|other| other.name.clone())
}

fn refusal(stack: &Stack, owner: &Owner, effect: &str) -> String {
    let (name, way_out) = match owner {
        Owner::Lone(name) => (name, format!("write `stack.allow_warning(WarningKind::TakenOverState, {name:?})`")),
        Owner::Applied(name) | Owner::Former(name) => (name, format!("run `{}`", super::ledger::forget_command(name))),
        Owner::Declaring(name) => {
            (name, "say so for one of them with `stack.removed(ADDRESS, Removal::Destroy)`".into())
        }
    };
    format!(
        "the state that the stack {:?} finds is that of the stack {name:?}, and {effect}. Give each stack a folder, a \
         backend or a workspace of its own. If it is meant to take that state over, {way_out}",
        stack.name
    )
}
