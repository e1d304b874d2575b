//! What a run reads from the ledger, and what it records there from plans and states.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Mutex;

use super::file::{self, Declared, Entries};
use super::{Ledger, check_declared_places};
use crate::address::Address;
use crate::files::locked;
use crate::judge::{guarded, variables};
use crate::program::{Declarations, Program, Stack, StateId};
use crate::report::{DroppedStack, Result};

/// The ledger for the length of a run.
pub struct OpenLedger<'a> {
    ledger: &'a Ledger,
    entries: Mutex<Entries>,
    /// The file as it was before the run, if there was one.
    before: Option<Vec<u8>>,
    pub dropped: Vec<DroppedStack>,
}

impl Ledger {
    /// Updates the ledger from the program, and opens it for a run. Fails if two stacks would share a state.
    pub(crate) fn open(&self, program: &Program) -> Result<OpenLedger<'_>> {
        check_declared_places(program)?;
        let before = fs::read(self.path()).ok();
        let (entries, dropped) = self.change(|entries| self.take_in(entries, program))?;
        let dropped = dropped.iter().map(|declared| self.describe(declared, program)).collect();
        Ok(OpenLedger { ledger: self, entries: Mutex::new(entries), before, dropped })
    }
}

impl OpenLedger<'_> {
    pub fn has_changed(&self) -> bool {
        fs::read(self.ledger.path()).ok() != self.before
    }

    /// Applies `edit`, which returns whether it changed anything. If so, `edit` is repeated on the file's current
    /// content, since another command may have written the file meanwhile.
    fn edit(&self, edit: impl Fn(&mut Entries) -> bool) -> Result<()> {
        let mut entries = locked(&self.entries);
        if !edit(&mut entries) {
            return Ok(());
        }
        let (path, _lock) = (self.ledger.path(), self.ledger.lock()?);
        let mut stored = if path.exists() { file::read(&path)? } else { entries.clone() };
        edit(&mut stored);
        file::write(&path, &stored)
    }

    fn declared(&self, stack: &Stack) -> Declared {
        self.ledger.declared(self.ledger.name(&stack.name), stack)
    }

    /// Updates the stack's guarded addresses from `declarations`, and returns them.
    pub fn guarded(&self, stack: &Stack, declarations: &Declarations) -> Result<BTreeSet<Address>> {
        let name = self.ledger.name(&stack.name);
        self.edit(|entries| {
            let earlier = entries.guards.remove(&name).unwrap_or_default();
            let listed = guarded::listed(&earlier, declarations);
            let has_changed = listed != earlier;
            entries.guards.insert(name.clone(), listed);
            has_changed
        })?;
        Ok(locked(&self.entries).guards[&name].clone())
    }

    /// What is listed as guarded for the stack, at or within `block`.
    pub fn guarded_within(&self, stack: &Stack, block: &Address) -> BTreeSet<Address> {
        let entries = locked(&self.entries);
        let listed = entries.guards.get(&self.ledger.name(&stack.name)).into_iter().flatten();
        listed.filter(|address| block.contains(address)).cloned().collect()
    }

    pub fn variables(&self, stack: &Stack) -> variables::Listed {
        locked(&self.entries).variables.get(&self.ledger.name(&stack.name)).cloned().unwrap_or_default()
    }

    /// The stack that had this one's backend before.
    pub fn predecessor(&self, stack: &Stack) -> Option<String> {
        locked(&self.entries).backends.get(&self.declared(stack))?.was.clone()
    }

    pub fn expects(&self, state: &StateId) -> bool {
        locked(&self.entries).applied.contains_key(&self.ledger.portable_id(state))
    }

    /// Whether the project was converted, and has not yet found the original's state for this workspace.
    pub fn awaits(&self, workspace: &str) -> bool {
        locked(&self.entries).conversion.awaits(workspace)
    }

    /// Records that the original's state was found. From now on it must exist, like any applied state.
    pub fn note_found(&self, stack: &Stack, workspace: &str, state: Option<&StateId>) -> Result<()> {
        let (name, state) = (self.ledger.name(&stack.name), state.map(|state| self.ledger.portable_id(state)));
        self.edit(|entries| {
            if let Some(state) = &state {
                entries.applied.entry(state.clone()).or_insert_with(|| BTreeSet::from([name.clone()]));
            }
            entries.conversion.stop_awaiting(workspace)
        })
    }

    pub fn doubts(&self) -> BTreeSet<String> {
        locked(&self.entries).conversion.doubts.clone()
    }

    /// Records a plan without changes. That clears a conversion's doubts, unless another workspace has yet to be
    /// planned.
    pub fn note_unchanged(&self) -> Result<()> {
        self.edit(|entries| {
            entries.conversion.awaited.is_empty() && !std::mem::take(&mut entries.conversion.doubts).is_empty()
        })
    }

    /// The stack that owns the state, unless that is `stack` itself.
    pub fn other_owner(&self, stack: &Stack, state: Option<&StateId>) -> Option<String> {
        let owners =
            state.and_then(|state| locked(&self.entries).applied.get(&self.ledger.portable_id(state)).cloned());
        match owners {
            Some(owners) if owners.iter().any(|owner| owner.stack == stack.name) => None,
            Some(owners) => owners.first().map(|owner| owner.stack.clone()),
            None => self.predecessor(stack),
        }
    }

    /// Records whether any workspace of the stack's backend may hold objects, or is about to.
    pub fn note_deployed(&self, stack: &Stack, is_deployed: bool) -> Result<()> {
        let declared = self.declared(stack);
        self.edit(|entries| {
            if entries.is_optional(&stack.name) || (!is_deployed && !entries.backends.contains_key(&declared)) {
                return false;
            }
            let is_new = !entries.backends.contains_key(&declared);
            let marks = entries.backends.entry(declared.clone()).or_default();
            std::mem::replace(&mut marks.empty, !is_deployed) == is_deployed || is_new
        })
    }

    pub fn is_listed_as_deployed(&self, stack: &Stack) -> bool {
        locked(&self.entries).backends.get(&self.declared(stack)).is_some_and(|marks| !marks.empty)
    }

    /// Records an apply, after which the state belongs to this stack.
    pub fn note_applied(&self, stack: &Stack, state: Option<&StateId>, holds_objects: bool) -> Result<()> {
        let (declared, state) = (self.declared(stack), state.map(|state| self.ledger.portable_id(state)));
        let owners = holds_objects.then(|| BTreeSet::from([declared.name.clone()]));
        self.edit(|entries| {
            let had_predecessor = entries.backends.get_mut(&declared).is_some_and(|marks| marks.was.take().is_some());
            let Some(state) = &state else { return had_predecessor };
            let earlier = entries.applied.remove(state);
            entries.applied.extend(owners.clone().map(|owners| (state.clone(), owners)));
            had_predecessor || earlier != owners
        })
    }

    pub fn former_readers(&self, source: &Stack) -> BTreeSet<String> {
        locked(&self.entries).former_readers.get(&self.ledger.name(&source.name)).cloned().unwrap_or_default()
    }

    /// Records the `readers` that no longer read `source`, before an apply removes their names from the source's state.
    pub fn note_former_readers(&self, source: &Stack, readers: &BTreeSet<String>) -> Result<()> {
        self.edit(|entries| {
            let listed = entries.former_readers.entry(self.ledger.name(&source.name)).or_default();
            readers.iter().filter(|reader| listed.insert((*reader).clone())).count() > 0
        })
    }

    /// Records that all of `reader` was applied, so its objects no longer use values from removed links.
    pub fn note_let_go(&self, reader: &Stack) -> Result<()> {
        let here = self.ledger.name("").folder;
        self.edit(|entries| {
            let sources = entries.former_readers.iter_mut().filter(|(source, _)| source.folder == here);
            let names = || [&reader.name].into_iter().chain(&reader.renamed_from);
            sources.map(|(_, readers)| names().filter(|name| readers.remove(*name)).count()).sum::<usize>() > 0
        })
    }
}
