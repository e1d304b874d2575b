//! A resource with `prevent_destroy` that goes from one stack to another.

use super::addresses::{block, guarded_blocks, kind_and_name, let_go};
use super::inquiry;
use super::rename::{Rename, enters, has_same_id};
use crate::console::Console;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Folder, Result};

/// Stops the run before either stack starts, since the new one may come first, or alone. This needs the ledger.
pub fn check(run: &Run) -> Result<()> {
    for stack in run.deployment.stacks.iter().filter(|_| is_possible(run) && run.deployment.stacks.len() > 1) {
        let mut gone = run.deployment.ledger.guarded(stack)?;
        gone.retain(|from| !stack.declares(from) && namesakes(run, stack, from).next().is_some());
        let is_applied = |it: &Stack| it.is_selected && !run.destroys(it);
        gone.retain(|from| is_applied(stack) || namesakes(run, stack, from).any(|(other, _)| is_applied(other)));
        if gone.is_empty() || run.arguments.is_targeted() {
            continue;
        }
        let settled = let_go(stack.folder.path(), &["moved", "removed"]);
        let held = prepared(run, stack).and_then(|folder| held_blocks(run, stack, &folder)).unwrap_or_default();
        let doomed = gone.iter().filter(|from| held.contains(from) && !settled.contains(*from));
        // One that has a successor in its own stack is judged there.
        let own = guarded_blocks(&stack.folder);
        let doomed = doomed.filter(|from| !own.keys().any(|to| !held.contains(to) && has_same_id(stack, from, to)));
        Rename::refuse(stack, &Vec::from_iter(doomed.filter_map(|from| successor(run, stack, from, |_| true))))?;
    }
    Ok(())
}

/// Whether the program has several stacks, and a guard or a module, of which only `init` tells whether it has one.
pub fn is_possible(run: &Run) -> bool {
    let stacks = &run.deployment.stacks;
    let may_guard = |stack: &Stack| {
        stack.sites.elements().any(|it| it.address.starts_with("module.")) || !guarded_blocks(&stack.folder).is_empty()
    };
    *run.findings.may_transfer.get_or_init(|| stacks.len() > 1 && stacks.iter().any(may_guard))
}

/// The blocks of other stacks that have the type and the id of `from`.
pub fn namesakes<'a>(run: &Run<'a>, stack: &Stack, from: &str) -> impl Iterator<Item = (&'a Stack, &'a String)> {
    let others = run.deployment.stacks.iter().filter(move |other| other.name != stack.name && is_possible(run));
    let prefix = format!("{}.", kind_and_name(from).0);
    others.flat_map(move |other| {
        let prefix = prefix.clone();
        let of_kind = other.addresses().range(prefix.clone()..).take_while(move |to| to.starts_with(&prefix));
        of_kind.filter(move |to| has_same_id(other, from, to)).map(move |to| (other, to))
    })
}

/// A guarded namesake that its stack did not have before this run. One that it had is no successor, but a sibling.
pub fn successor<'a>(run: &Run<'a>, stack: &Stack, from: &str, counts: impl Fn(&str) -> bool) -> Option<Rename<'a>> {
    let is_new = |other: &Stack, to: &String| {
        let folder = prepared(run, other).filter(|folder| guarded_blocks(folder).contains_key(to))?;
        let changes = run.result(&other.name).map_or(&[][..], |result| &result.changes);
        let is_added = changes.iter().any(|it| enters(it.kind) && block(&it.address) == *to);
        Some(is_added || !held_blocks(run, other, &folder)?.contains(to))
    };
    let (to_stack, to) =
        namesakes(run, stack, from).find(|(other, to)| counts(to) && is_new(other, to) == Some(true))?;
    Some(Rename { from: from.to_owned(), to: to.clone(), to_stack })
}

/// None if the stack cannot be reached, as when its credentials are another team's.
fn prepared(run: &Run, stack: &Stack) -> Option<Folder> {
    run.installer.prepare(stack, run.purpose(stack), &run.arguments_of(stack), &Console::Captured).ok()
}

fn held_blocks(run: &Run, stack: &Stack, folder: &Folder) -> Option<Vec<String>> {
    Some(inquiry::held(folder, &run.arguments_of(stack)).ok()?.iter().map(|it| block(it)).collect())
}
