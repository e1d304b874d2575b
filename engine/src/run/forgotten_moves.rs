//! Suggests `moved_from` where one stack creates what another destroys.

use super::Run;
use super::context::Ready;
use crate::console::Console;
use crate::files::locked;
use crate::judge::guarded;
use crate::plan::{Leftovers, PlanJson, ShownState};
use crate::program::Stack;
use crate::report::{Remark, StackSummary};

impl Run<'_> {
    /// Adds a note for each object that seems to move between this stack and another. A stack that has no `plan` is
    /// judged by its state.
    pub(super) fn suggest_moves(&self, ready: &Ready, plan: Option<&PlanJson>, result: &mut StackSummary) {
        let (stack, program) = (ready.stack, self.context.program);
        if self.stacks.len() == 1 || self.mode(stack).destroys {
            return;
        }
        let Some(own) = plan.map(|plan| plan.leftovers(stack)).or_else(|| leftovers_by_state(ready)) else { return };
        // An apply asks whether to create the object before its old stack is planned, so read the other states now.
        let asks = self.operation.applies() && !self.is_approved();
        let ahead = match asks && own.has_new() {
            true => self.leftovers_ahead.get_or_init(|| self.read_leftovers_ahead(stack)).as_slice(),
            false => &[],
        };
        let mut planned = locked(&self.leftovers);
        let is_unplanned = |it: &&Leftovers| planned.iter().chain([&own]).all(|other| other.stack() != it.stack());
        for other in planned.iter().chain(ahead.iter().filter(is_unplanned)) {
            for moved in [other.likely_moves_to(&own, program), own.likely_moves_to(other, program)].concat() {
                self.note(stack, result, Remark::Renamed(moved));
            }
        }
        planned.push(own);
    }

    /// The leftovers of the run's other stacks that were applied before and have not ended yet.
    fn read_leftovers_ahead(&self, current: &Stack) -> Vec<Leftovers> {
        // Reading a state needs `init`, which must not upgrade or migrate anything for the sake of a hint.
        if self.context.installer.upgrades_or_migrates() {
            return Vec::new();
        }
        let was_applied = |stack: &Stack| {
            let state = stack.configured_backend().state_id(&stack.path, &stack.environment, &stack.workspace().ok()?);
            Some(self.ledger.expects(&state?))
        };
        let others = self.stacks.iter().filter(|it| it.name != current.name && !self.has_ended(&it.name));
        let applied = others.filter(|stack| was_applied(stack) == Some(true));
        applied.filter_map(|stack| leftovers_by_state(&self.context.ready(stack, &Console::Captured).ok()?)).collect()
    }
}

/// What the stack's state holds and the program no longer declares. `None` if there is nothing, or if the state cannot
/// be read, which is no reason to fail for the sake of a hint.
fn leftovers_by_state(ready: &Ready) -> Option<Leftovers> {
    let held = ready.state().ok()?.blocks();
    let undeclared = guarded::orphaned(&held, &held, &ready.declarations);
    if undeclared.is_empty() {
        return None;
    }
    // `show` is slower, since it starts the providers, but it gives the values in the same form as a plan.
    let state = ShownState::read(&ready.folder, &ready.early_variables).ok()?;
    Some(Leftovers::of_state(ready.stack, &state, &undeclared))
}
