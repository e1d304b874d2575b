//! What a run reads in the ledger, and what it learns for it from the states.

use std::collections::BTreeSet;

use super::Ledger;
use super::file::{self, Entries, Marks, State};
use crate::Result;
use crate::guard::backend::Backend;
use crate::stack::Stack;

/// What is known of a stack's state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// It holds resources, or is about to.
    Deployed,
    /// It holds nothing, and the stack may be applied again.
    Empty,
    /// It holds nothing, and the stack declares nothing. The ledger sees for itself when that changes.
    Unused,
}

impl Ledger {
    fn entries(&self) -> Result<Entries> {
        Ok(file::read(&self.path())?.unwrap_or_default())
    }

    fn state_of(&self, stack: &Stack) -> Option<State> {
        let folder = stack.folder.path();
        Backend::declared(folder).map(|backend| self.state(&self.name(&stack.name), &backend, folder))
    }

    pub(in crate::guard) fn marks(&self, stack: &Stack) -> Result<Option<Marks>> {
        let mut states = self.entries()?.states;
        Ok((!states.is_empty()).then(|| states.remove(&self.state_of(stack)?)).flatten())
    }

    /// The stack that had this one's backend before.
    pub(in crate::guard) fn former_name(&self, stack: &Stack) -> Result<Option<String>> {
        Ok(self.marks(stack)?.and_then(|marks| marks.was))
    }

    /// The resources that have `prevent_destroy`, or had it when their blocks went.
    pub(in crate::guard) fn guarded(&self, stack: &Stack) -> Result<BTreeSet<String>> {
        let name = self.name(&stack.name);
        Ok(self.entries()?.guards.into_iter().filter(|it| it.name == name).map(|it| it.guarded).collect())
    }

    /// Each of these tells whether the file changed.
    pub(in crate::guard) fn note_contents(&self, stack: &Stack, contents: Contents) -> Result<bool> {
        let Some(state) = self.state_of(stack).filter(|_| !Backend::in_use(&stack.folder).is_in_own_folder()) else {
            return Ok(false);
        };
        self.change(|entries, _| match entries.states.get_mut(&state) {
            Some(marks) if contents == Contents::Unused && !marks.optional => _ = entries.states.remove(&state),
            Some(marks) => marks.empty = contents != Contents::Deployed,
            None if contents == Contents::Deployed => entries.add(state.clone(), Marks::default()),
            None => {}
        })
    }

    /// The state holds nothing but what the stack declares.
    pub(in crate::guard) fn note_fit(&self, stack: &Stack) -> Result<bool> {
        let name = self.name(&stack.name);
        self.change(|entries, _| {
            entries.guards.retain(|guard| guard.name != name || stack.declares(&guard.guarded));
            entries.states.iter_mut().filter(|(state, _)| state.name == name).for_each(|(_, marks)| marks.was = None);
        })
    }
}
