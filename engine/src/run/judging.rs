//! Gathers the data that the [rules](crate::judge) need for one stack.

use std::collections::BTreeSet;

use super::Run;
use super::context::Ready;
use crate::files::{locked, resolved};
use crate::judge::{guarded, moves, ownership, registries};
use crate::plan::{Action, Object, PlanJson, StoredState, WholeState, likely_renames};
use crate::program::{LOCAL, Stack};
use crate::report::{Error, Read, Result, StackSummary, plain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    GoOn,
    /// Another stack has to come first.
    Defer,
}

impl<'a> Run<'a> {
    /// Refuses a state that would lie in the output, or that another stack of the run has.
    pub(super) fn judge_place(&self, ready: &Ready<'a>) -> Result<()> {
        let (stack, program) = (ready.stack, self.context.program);
        let written = self.context.arguments.file("state-out").map(|file| stack.path.join(file));
        let files = [ready.backend.local_file(&stack.path, &ready.workspace)].into_iter().chain(written.clone());
        if ready.backend.kind == LOCAL
            && program.state_folder.is_some()
            && let Some(file) = files.map(|file| resolved(&file)).find(|file| file.starts_with(resolved(&program.root)))
        {
            return Err(Error::file(&file)(
                "a state in the output folder is lost with it; give it an absolute path elsewhere",
            ));
        }
        if written.is_some()
            && let Some(reader) = self.stacks.iter().find(|it| it.sources().contains(&*stack.name))
        {
            let (name, reader) = (&stack.name, &reader.name);
            return Err(Error::refused(format!(
                "with -state-out, {reader:?} would read the old state of {name:?}; name one stack"
            )));
        }
        let Some(state) = ready.state_id() else { return Ok(()) };
        match locked(&self.states).insert(state.to_string(), &stack.name) {
            Some(first) if first != stack.name => Err(ownership::shared(first, &stack.name, &state)),
            _ => Ok(()),
        }
    }

    /// Refuses a module that uses a provider from another registry than its stack does. A destroy is let through, so
    /// that what was created that way can still be removed.
    pub(super) fn judge_providers(&self, ready: &Ready<'a>) -> Result<()> {
        let stack = ready.stack;
        // Without a module, the other provider is only in the state, and the apply replaces it there.
        let has_modules = stack.root.declarations.blocks.keys().any(|address| address.first_name() == "module");
        if self.mode(stack).destroys || !has_modules {
            return Ok(());
        }
        let required = Vec::from_iter(stack.init.providers.iter().filter(|it| !stack.may_mix_registries.contains(it)));
        registries::check(&stack.name, &required, &crate::init::installed_providers(stack))
    }

    pub(super) fn judge_plan(&self, ready: &Ready<'a>, plan: &PlanJson, result: &mut StackSummary) -> Result<Verdict> {
        let (stack, state) = (ready.stack, ready.state_id());
        self.check_unchanged(stack)?;
        self.judge_conversion(ready, Some(plan))?;
        if let Some(state) = &state
            && self.ledger.expects(state)
            && plan.objects_before().is_empty()
            && !ready.state()?.was_applied()
        {
            return Err(ownership::missing(&stack.name, state));
        }
        if let Some(owner) = self.ledger.other_owner(stack, state.as_ref()) {
            ownership::check_takeover(&stack.name, &owner, plan)?;
        }
        moves::check_transfers(&stack.name, plan, &self.moves.transfers)?;
        self.moves.check_unmatched(stack, plan)?;
        let calls = self.calls_of(stack);
        if !self.mode(stack).destroys {
            moves::check_departures(&stack.name, plan, &self.departures_of(stack))?;
            moves::check_arrivals(&stack.name, plan, &ready.declarations, &calls)?;
        }
        moves::check_guards(&stack.name, plan, &ready.declarations, &calls)?;
        let listed = self.ledger.guarded(stack, &ready.declarations)?;
        let destroyed = guarded::destroyed_by(plan, self.mode(stack).destroys, &listed, &ready.declarations);
        if !destroyed.is_empty() {
            return Err(guarded::refusal(&stack.name, &destroyed, &ready.declarations, &plan.likely_renames(stack)));
        }
        if !self.mode(stack).destroys {
            moves::check_repetition(&stack.name, plan)?;
        }
        self.confirm_named(ready, Some(plan))?;
        if self.mode(stack).destroys && self.mode(stack).is_targeted {
            let destroyed = plan.resource_changes.iter().filter(|change| change.destroys());
            let destroyed = BTreeSet::from_iter(destroyed.map(|change| change.address.root_block()));
            let is_of_target = |it: &Read| it.stack == stack.name && it.origins.iter().any(|it| destroyed.contains(it));
            // If this run has destroyed targets in the reader too, the user has chosen what goes there.
            let has_own_targets =
                |it: &Stack| locked(&self.results).get(&*it.name).is_some_and(|it| it.destroyed().count() > 0);
            self.check_dependents(stack, |it| it.reads.iter().any(is_of_target) && !has_own_targets(it))?;
        }
        self.judge_former_readers(ready, plan, result)
    }

    /// Judges a stack that has no plan to read, by the addresses in its state.
    pub(super) fn judge_state(&self, ready: &Ready<'a>) -> Result<()> {
        let (stack, id, declarations) = (ready.stack, ready.state_id(), &ready.declarations);
        self.check_unchanged(stack)?;
        self.judge_conversion(ready, None)?;
        let (listed, owner) = (self.ledger.guarded(stack, declarations)?, self.ledger.other_owner(stack, id.as_ref()));
        let is_expected = id.is_some_and(|id| self.ledger.expects(&id));
        if is_expected || owner.is_some() || !guarded::orphaned(&listed, &listed, declarations).is_empty() {
            let state = ready.state()?;
            self.check_state_is_there(ready, &state)?;
            let held = self.moves.state_after(stack).map_or_else(|| state.blocks(), WholeState::blocks);
            if let Some(owner) = owner.filter(|_| !held.is_empty()) {
                return Err(ownership::taken_over(
                    &stack.name,
                    &owner,
                    "there is no plan to tell what would become of it",
                ));
            }
            let orphaned = guarded::orphaned(&held, &listed, declarations);
            if !orphaned.is_empty() && !self.mode(stack).is_refresh_only {
                let new =
                    declarations.blocks.keys().filter(|it| listed.contains(it) && !held.contains(it)).map(Object::at);
                let gone = Vec::from_iter(orphaned.iter().copied().map(Object::at));
                let renames = likely_renames(stack, &gone, &Vec::from_iter(new));
                return Err(guarded::refusal(&stack.name, &orphaned, declarations, &renames));
            }
        }
        self.confirm_named(ready, None)
    }

    /// Refuses a stack whose `state` was never applied, although the ledger records an apply or a conversion.
    pub(super) fn check_state_is_there(&self, ready: &Ready, state: &StoredState) -> Result<()> {
        match ready.state_id() {
            _ if self.ledger.awaits(&ready.workspace) && !state.was_applied() => {
                Err(ownership::not_taken_over(&ready.stack.name, &ready.workspace))
            }
            Some(id) if self.ledger.expects(&id) && !state.was_applied() => {
                Err(ownership::missing(&ready.stack.name, &id))
            }
            _ => Ok(()),
        }
    }

    /// Checks a converted project. It must have the original's state, and if it may differ from the original, its plan
    /// must have no change.
    fn judge_conversion(&self, ready: &Ready<'a>, plan: Option<&PlanJson>) -> Result<()> {
        let (stack, workspace) = (ready.stack, &ready.workspace);
        if self.ledger.awaits(workspace) {
            self.check_state_is_there(ready, &ready.state()?)?;
            self.ledger.note_found(stack, workspace, ready.state_id().as_ref())?;
        }
        let (doubts, mode) = (self.ledger.doubts(), self.mode(stack));
        if doubts.is_empty() || mode.destroys || mode.is_refresh_only {
            return Ok(());
        }
        let Some(plan) = plan else {
            return Err(ownership::in_doubt(&stack.name, "has no plan that can be read", doubts));
        };
        if let Some(first) = plan.resource_changes.iter().find(|it| !matches!(it.action(), Action::None | Action::Read))
        {
            let effect = format!("would change {}", plain(&first.address.to_string()));
            return Err(ownership::in_doubt(&stack.name, &effect, doubts));
        }
        if mode.is_targeted { Ok(()) } else { self.ledger.note_unchanged() }
    }

    /// Refuses a stack whose folder has changed since the run began. Another command may synthesize meanwhile, even
    /// from another program.
    fn check_unchanged(&self, stack: &Stack) -> Result<()> {
        match stack.is_as_synthesized() {
            true => Ok(()),
            false => Err(Error::refused(format!(
                "another synthesis has changed {} since this run began. Run the command again",
                stack.path.display()
            ))),
        }
    }

    /// Checks the unconfirmed arguments against this stack. If the last stack that might have what an argument names
    /// does not have it, that stack is refused.
    fn confirm_named(&self, ready: &Ready, plan: Option<&PlanJson>) -> Result<()> {
        let (mut unconfirmed, name) = (locked(&self.unconfirmed), ready.stack.name.as_str());
        unconfirmed.retain_mut(|it| {
            let is_found = |plan| !it.named.needs_plan(&ready.declarations) || it.named.is_in_plan(plan);
            !(it.candidates.remove(name) && plan.is_none_or(is_found))
        });
        let lost = unconfirmed.iter().find(|it| it.candidates.is_empty());
        lost.map_or(Ok(()), |it| Err(it.named.refusal(&Vec::from_iter(self.stacks.iter().map(|it| it.name.as_str())))))
    }
}
