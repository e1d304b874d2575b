//! Suggests `moved_from` where one stack creates what another destroys.

use std::collections::BTreeSet;

use super::Run;
use super::context::Ready;
use crate::console::Console;
use crate::files::locked;
use crate::judge::guarded;
use crate::plan::{Leftovers, ShownState};
use crate::program::Stack;
use crate::report::{Remark, StackSummary};

impl Run<'_> {
    /// Notes what `stack` creates and another stack destroys, and the reverse. `own` is what `stack` does.
    pub(super) fn suggest_moves(&self, stack: &Stack, own: Leftovers, result: &mut StackSummary) {
        if self.stacks.len() == 1 || self.mode(stack).destroys {
            return;
        }
        let mut others = locked(&self.leftovers);
        others.retain(|other| other.stack() != stack.name);
        // An apply creates the object before the later stacks are planned, so their states have to tell.
        if self.operation.applies() && own.has_new() {
            for later in self.stacks.iter().filter(|it| it.name != stack.name && self.ledger.is_listed_as_deployed(it))
            {
                if others.iter().all(|other| other.stack() != later.name) {
                    let ready = self.context.ready(later, &Console::Captured).ok();
                    others.extend(ready.and_then(|ready| leftovers_by_state(&ready)));
                }
            }
        }
        for other in others.iter() {
            for moved in [other.likely_moves_to(&own), own.likely_moves_to(other)].concat() {
                self.note(stack, result, Remark::Renamed(moved));
            }
        }
        others.push(own);
    }
}

/// What the stack's state holds and the program no longer declares. `None` if the state cannot be read, which is no
/// reason to fail for the sake of a hint.
pub fn leftovers_by_state(ready: &Ready) -> Option<Leftovers> {
    let state = ShownState::read(&ready.folder, &ready.early_variables).ok()?;
    let held = BTreeSet::from_iter(state.objects().map(|object| object.address.without_keys()));
    Some(Leftovers::of_state(ready.stack, &state, &guarded::orphaned(&held, &held, &ready.declarations)))
}
