//! When a link has left the program, its former reader must be applied before its source destroys the object that was
//! read.

use std::collections::BTreeSet;

use super::Run;
use super::context::Ready;
use super::judging::Verdict;
use crate::address::Address;
use crate::console::Console;
use crate::files::locked;
use crate::link::{Planned, PlannedValue, applied_readers, dropped_readers, still_held};
use crate::plan::PlanJson;
use crate::program::Stack;
use crate::report::{Error, Read, Remark, Result, StackSummary, plain, shell_word};

impl<'a> Run<'a> {
    /// Defers or refuses a plan that destroys an object which a former reader may still use. A stack that has stopped
    /// reading an object must be applied before that object is destroyed.
    pub(super) fn judge_former_readers(
        &self,
        ready: &Ready<'a>,
        plan: &PlanJson,
        result: &mut StackSummary,
    ) -> Result<Verdict> {
        let (source, program, mut verdict) = (ready.stack, self.context.program, Verdict::GoOn);
        if !plan.resource_changes.iter().any(|change| change.destroys()) {
            return Ok(verdict);
        }
        let unreadable = |error| ready.folder.unreadable("show", error);
        let unsettled = ready.unsettled().outputs()?;
        let obstacle_to = |stack: &Stack| self.obstacle_to_going_first(stack, source, plan, &unsettled);
        let names = &dropped_readers(plan, source, program).map_err(unreadable)? | &self.ledger.former_readers(source);
        for reader in names.iter().filter_map(|name| program.successor(name)) {
            // A targeted apply updates a reader's outputs but not its objects, so the outputs do not prove that it has
            // let go. The reader therefore goes first whenever it can, and its outputs are checked only if it cannot.
            if let Some(obstacle) = obstacle_to(reader) {
                let state = self.context.ready(reader, &Console::Captured)?.in_workspace(&ready.workspace)?;
                let Some(state) = state else { continue };
                let held = still_held(plan, source, reader, &state.outputs()?, &state.unsettled().outputs()?);
                let Some(held) = held.map_err(unreadable)? else { continue };
                return Err(still_needed(source, held, reader, plan, &obstacle));
            }
            self.note(source, result, Remark::FollowsFormerReader(reader.name.clone()));
            if self.operation.applies() {
                let holders = self.with_applied_readers(reader)?.into_iter();
                for holder in holders.filter(|it| obstacle_to(it).is_none()) {
                    locked(&self.order).reverse(source, holder, program);
                }
                verdict = Verdict::Defer;
            }
        }
        Ok(verdict)
    }

    /// The stack, and the stacks of the run that it may have handed a value on to, directly or not.
    fn with_applied_readers(&self, stack: &'a Stack) -> Result<Vec<&'a Stack>> {
        let (mut found, mut pending) = (Vec::<&Stack>::new(), vec![stack]);
        while let Some(stack) = pending.pop() {
            if self.context.is_selected(stack) && found.iter().all(|it| it.name != stack.name) {
                let ready = self.context.ready(stack, &Console::Captured)?;
                let names = applied_readers(&ready.outputs()?).map_err(|it| ready.folder.unreadable("output", it))?;
                pending.extend(names.iter().filter_map(|name| self.context.program.successor(name)));
                found.push(stack);
            }
        }
        Ok(found)
    }

    /// Why the run cannot apply `reader` before `source`, and the remedy.
    fn obstacle_to_going_first(
        &self,
        reader: &Stack,
        source: &Stack,
        plan: &PlanJson,
        unsettled: &BTreeSet<String>,
    ) -> Option<String> {
        let has_had_its_turn = self.operation.applies() && self.has_ended(&reader.name);
        if !self.context.is_selected(reader) || has_had_its_turn || !self.mode(reader).is_whole() {
            return Some(format!("have that stack let go of it first: `terrabind apply {}`", shell_word(&reader.name)));
        }
        let (planned, program) = (Planned::of(plan), self.context.program);
        let earlier = BTreeSet::from_iter(program.with_dependencies(&reader.name));
        let mut reads = earlier.iter().filter_map(|name| program.find(name)).flat_map(|stack| &stack.reads);
        let is_new = |read: &Read| {
            planned.changes(read)
                || unsettled.contains(&read.output)
                || matches!(planned.value(read), PlannedValue::Pending)
        };
        let needed = reads.find(|read| read.stack == source.name && is_new(read))?;
        Some(format!(
            "that stack must let go of it first, but it also needs the new value of {}. Make two changes: keep the old \
             object in the first, and take it out in the second",
            needed.path
        ))
    }
}

/// The error for a `plan` of `source` that destroys `held`, which `reader` cannot let go of first.
fn still_needed(source: &Stack, held: &Address, reader: &Stack, plan: &PlanJson, obstacle: &str) -> Error {
    let (name, reader) = (&source.name, &reader.name);
    let mut lines = vec![format!("the stack {name:?} would destroy {held}, which {reader:?} was last applied with")];
    if let Some(rename) = plan.likely_renames(source).into_iter().find(|rename| rename.covers(held)) {
        lines.push(format!("If it was only renamed, write `{};` outside of any scope", rename.call()));
    } else if !source.declares(&held.root_block()) {
        lines.push("If it has only moved, say so with `moved` or `moved_from`".to_owned());
    }
    lines.push(format!("If it is meant to be destroyed, {obstacle}"));
    Error::refused(Vec::from_iter(lines.iter().map(|line| plain(line))).join("\n"))
}
