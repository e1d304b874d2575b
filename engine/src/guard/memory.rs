//! When a run writes what the guards remember. That it cannot, as in a read-only checkout, stops nothing.

use super::addresses::is_managed;
use super::backend::{Backend, LOCAL};
use super::inquiry;
use super::last_apply::LastApply;
use super::ledger::Contents;
use crate::run::Run;
use crate::stack::Stack;
use crate::{Operation, Outcome, Result, StackSummary};

pub fn before_run(run: &Run) -> Result<()> {
    let (dropped, written) = run.deployment.ledger.review(&run.deployment.stacks)?;
    report(run, written);
    _ = run.findings.dropped.set(dropped);
    Ok(())
}

/// Before, since the command may not live to see the end.
pub fn before_apply(run: &Run, stack: &Stack) {
    if manages_something(stack) {
        report(run, run.deployment.ledger.note_contents(stack, Contents::Deployed));
    }
}

/// Runs when a stack has ended, however that was.
pub fn after_stack(run: &Run, stack: &Stack, result: &StackSummary) {
    let (ledger, arguments) = (&run.deployment.ledger, run.arguments_of(stack));
    let is_done = matches!(result.outcome, Outcome::Done);
    let is_elsewhere = ["state", "state-out"].iter().any(|name| arguments.file(name).is_some());
    if *run.operation == Operation::Validate || is_elsewhere || run.deployment.is_interrupted() {
        return;
    }
    let is_whole = !arguments.is_on("refresh-only") && !arguments.is_targeted();
    let (applies, destroys) = (run.operation.applies(), run.destroys(stack));
    let finds_no_change = match &result.plan {
        Some(plan) => !plan.has_changes,
        None => result.counts.is_some() && !result.has_changes,
    };
    if is_done && is_whole && (applies || (finds_no_change && !destroys)) {
        // A saved plan may be of another program.
        if run.plan_file(stack).is_none() {
            report(run, ledger.note_fit(stack));
        }
        _ = LastApply::store(run, stack, destroys || !manages_something(stack));
    }

    let Ok(Some(marks)) = ledger.marks(stack) else { return };
    let in_use = Backend::in_use(&stack.folder);
    let is_local = in_use.kind == LOCAL;
    // Where settings from outside replace the program's, this state tells nothing of the one in the ledger.
    let (used, declared) = (in_use.place(), Backend::declared(stack.folder.path()).map(|it| it.place()));
    if declared.iter().flatten().any(|(name, value)| used.get(name) != Some(value)) {
        return;
    }
    let emptied = match (is_done, applies) {
        (true, _) if !manages_something(stack) => Some(Contents::Unused),
        (true, true) if destroys => Some(Contents::Empty),
        // As when the answer was no. A remote state may yet be applied from elsewhere.
        (false, true) if is_local && !marks.empty => Some(Contents::Empty),
        _ => None,
    };
    if let Some(contents) = emptied.filter(|_| inquiry::is_empty_everywhere(&stack.folder, &arguments)) {
        report(run, ledger.note_contents(stack, contents));
    } else if is_done
        && marks.empty
        && !is_local
        && inquiry::held(&stack.folder, &arguments).is_ok_and(|it| !it.is_empty())
    {
        // It was applied again where nobody commits the ledger.
        report(run, ledger.note_contents(stack, Contents::Deployed));
    }
}

fn manages_something(stack: &Stack) -> bool {
    stack.addresses().iter().any(|address| is_managed(address))
}

fn report(run: &Run, written: Result<bool>) {
    let line = match written {
        Ok(false) => return,
        Ok(true) => format!("note: {} has changed; commit it", run.deployment.ledger.path().display()),
        Err(error) => format!("warning: {error}"),
    };
    run.findings.has_told_of_ledger.get_or_init(|| run.console.say(&line));
}
