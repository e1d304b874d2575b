//! Brings the ledger's entries in line with what the program has synthesized.

use std::collections::{BTreeMap, BTreeSet};

use super::Ledger;
use super::file::{Declared, Entries, Marks, Name};
use super::local::LocalStates;
use crate::address::Address;
use crate::judge::{guarded, variables};
use crate::process::Environment;
use crate::program::{Backend, LOCAL, Program, Stack, StateId, describe, names_a_state};
use crate::report::{DroppedStack, Left};

/// The backend settings that locate a state, and that format 1 did not record.
const ADDED_IN_FORMAT_2: [&str; 2] = ["table_name", "universe_domain"];

impl Ledger {
    /// Updates `entries` from the program. Returns the backends that no stack uses any more and that may hold
    /// resources.
    pub(super) fn take_in(&self, entries: &mut Entries, program: &Program) -> Vec<Declared> {
        let stacks =
            Vec::from_iter(program.stacks.iter().map(|stack| (stack, self.declared(self.name(&stack.name), stack))));
        for (stack, declared) in &stacks {
            stack.renamed_from.iter().for_each(|former| self.rename(entries, former, stack, program));
            if entries.is_of_format_1 {
                complete_place(entries, declared);
            }
        }
        let mut in_use = self.backends_elsewhere(entries);
        in_use.extend(stacks.iter().map(|(_, declared)| declared.clone()));

        let local = LocalStates::of(self, program);
        for (stack, declared) in &stacks {
            self.take_over_place(entries, declared, &in_use);
            local.note_present(entries, stack, declared);
            let is_out_of_sight = stack.declared_backend().is_some_and(|it| it.kind != LOCAL || it.is_computed());
            if is_out_of_sight && stack.root.declarations.manages_something() {
                entries.backends.entry(declared.clone()).or_default();
            }
            entries.backends.entry(declared.clone()).and_modify(|marks| marks.forgotten = false);
            note_declarations(entries, &declared.name, stack);
        }
        local.note_abandoned(entries, &in_use);

        let optional = entries.clone();
        entries.backends.retain(|declared, _| !optional.is_optional(&declared.name.stack));
        let mut dropped = Vec::new();
        entries.backends.retain(|declared, marks| {
            if in_use.contains(declared) {
                return true;
            }
            let (_, holds_objects) = local.look_at_abandoned(declared);
            marks.empty = holds_objects.map_or(marks.empty, |holds| !holds);
            if !marks.empty && !marks.forgotten {
                dropped.push(declared.clone());
                return true;
            }
            // Keep a forgotten local backend. Another checkout may still have its state file, and would report it as
            // dropped.
            declared.backend == LOCAL && !marks.empty
        });
        // A stack that moves to another output folder keeps its guards.
        for (old, stack) in dropped.iter().filter_map(|it| Some((&it.name, program.find(&it.name.stack)?))) {
            copy_declarations(entries, old, &self.name(&stack.name));
            note_declarations(entries, &self.name(&stack.name), stack);
        }
        self.drop_unknown_names(entries, program);
        dropped
    }

    pub(super) fn describe(&self, Declared { name, backend, place }: &Declared, program: &Program) -> DroppedStack {
        let left = match program.find(&name.stack) {
            _ if *name != self.name(&name.stack) => Left::OtherFolder,
            Some(stack) => {
                // An old backend that had no settings of its own can be told from the new one only by its kind.
                let is_old = |it: Backend| match place.is_empty() {
                    true => it.kind == *backend && it.kind != stack.configured_backend().kind,
                    false => it.kind == *backend && it.place() == *place,
                };
                Left::Backend { can_migrate: Backend::recorded(&stack.data_folder).is_some_and(is_old) }
            }
            None => Left::Program,
        };
        DroppedStack {
            name: name.stack.clone(),
            folder: name.folder.clone().into(),
            backend: describe(backend, place),
            left,
        }
    }

    /// The backends that stacks use in the ledger's other output folders. If the program has just run, only the folders
    /// that it wrote count.
    fn backends_elsewhere(&self, entries: &Entries) -> BTreeSet<Declared> {
        let here = self.name("").folder;
        let folders = BTreeSet::from_iter(entries.backends.keys().map(|it| &it.name.folder).filter(|it| **it != here));
        let mut found = BTreeSet::new();
        for folder in folders {
            let root = crate::files::resolved(&self.project.join(folder));
            if self.written.as_ref().is_none_or(|written| written.contains(&root))
                && let Ok(program) = Program::read(&root, &Environment::default())
            {
                let name = |stack: &Stack| Name { folder: folder.clone(), stack: stack.name.clone() };
                found.extend(program.stacks.iter().map(|stack| self.declared(name(stack), stack)));
            }
        }
        found
    }

    /// Gives `stack` all that is listed under its `former` name.
    fn rename(&self, entries: &mut Entries, former: &str, stack: &Stack, program: &Program) {
        let (old, new) = (self.name(former), self.name(&stack.name));
        // Synthesis has moved the folder with its local states.
        let home = program.state_folder.clone().unwrap_or_else(|| program.root.join("stacks"));
        let folders = [
            (home.join(former), home.join(&stack.name)),
            (program.root.join("stacks").join(former), stack.path.clone()),
        ];
        let folders = folders.map(|(old, new)| (self.portable(&old) + "/", self.portable(&new) + "/"));
        let follow = |path: &mut String| {
            if let Some(moved) = folders.iter().find_map(|(old, new)| Some(format!("{new}{}", path.strip_prefix(old)?)))
            {
                *path = moved;
            }
        };
        for (mut declared, mut marks) in std::mem::take(&mut entries.backends) {
            if declared.name == old {
                declared.name = new.clone();
                declared.place.values_mut().for_each(follow);
            }
            if declared.name == new && marks.was.as_deref() == Some(former) {
                marks.was = None;
            }
            entries.add_backend(declared, marks);
        }
        for (mut state, mut owners) in std::mem::take(&mut entries.applied) {
            if owners.remove(&old) {
                owners.insert(new.clone());
                state.place.values_mut().for_each(follow);
            }
            entries.applied.entry(state).or_default().append(&mut owners);
        }
        copy_declarations(entries, &old, &new);
        if let Some(mut readers) = entries.former_readers.remove(&old) {
            entries.former_readers.entry(new).or_default().append(&mut readers);
        }
    }

    /// For each state that was applied in the backend that `stack` has `left`, expects a state in the stack's new
    /// backend.
    pub(super) fn expect_at_new_place(&self, entries: &mut Entries, left: &Declared, stack: &Stack) {
        let is_there = |state: &StateId| {
            state.backend == left.backend && left.place.iter().all(|(name, value)| state.place.get(name) == Some(value))
        };
        let moved = entries.applied.iter_mut().filter(|(state, _)| is_there(state));
        let moved = moved.filter_map(|(state, owners)| owners.remove(&left.name).then(|| state.workspace.clone()));
        for workspace in Vec::from_iter(moved) {
            if let Some(state) = stack.configured_backend().state_id(&stack.path, &stack.environment, &workspace) {
                entries.applied.entry(self.portable_id(&state)).or_default().insert(self.name(&stack.name));
            }
        }
    }

    /// If `new` has exactly the backend that another stack has left, gives it that stack's entries and records the old
    /// stack's name.
    fn take_over_place(&self, entries: &mut Entries, new: &Declared, in_use: &BTreeSet<Declared>) {
        if entries.backends.contains_key(new) || !names_a_state(&new.backend, &new.place) || self.is_in_output(new) {
            return;
        }
        let has_left_it =
            |old: &&Declared| (&old.backend, &old.place) == (&new.backend, &new.place) && !in_use.contains(old);
        let Some(old) = entries.backends.keys().find(has_left_it).cloned() else { return };
        let Marks { empty, was, .. } = entries.backends.remove(&old).unwrap_or_default();
        let was = was.or(Some(old.name.stack.clone())).filter(|was| *was != new.name.stack && !empty);
        entries.add_backend(new.clone(), Marks { empty, forgotten: false, was });
        copy_declarations(entries, &old.name, &new.name);
    }

    /// Removes the entries of each stack that has left the program and has no state.
    fn drop_unknown_names(&self, entries: &mut Entries, program: &Program) {
        let with_state = entries.backends.keys().map(|it| &it.name).chain(entries.applied.values().flatten());
        let (with_state, here) = (BTreeSet::from_iter(with_state.cloned()), self.name("").folder);
        let names = entries.guards.keys().chain(entries.variables.keys()).chain(entries.former_readers.keys());
        let is_known = |name: &Name| {
            name.folder != here
                || program.find(&name.stack).is_some()
                || with_state.contains(name)
                || entries.is_optional(&name.stack)
        };
        for name in Vec::from_iter(names.filter(|name| !is_known(name)).cloned()) {
            entries.guards.remove(&name);
            entries.variables.remove(&name);
            entries.former_readers.remove(&name);
        }
        entries.guards.retain(|_, addresses| !addresses.is_empty());
        entries.variables.retain(|_, listed| !listed.is_empty());
    }
}

fn complete_place(entries: &mut Entries, declared: &Declared) {
    let mut earlier = declared.clone();
    earlier.place.retain(|name, _| !ADDED_IN_FORMAT_2.contains(&name.as_str()));
    if let Some(marks) = entries.backends.remove(&earlier) {
        entries.add_backend(declared.clone(), marks);
    }
}

fn copy_declarations(entries: &mut Entries, from: &Name, to: &Name) {
    let guards = entries.guards.get(from).cloned().unwrap_or_default();
    entries.guards.entry(to.clone()).or_default().extend(guards);
    let variables = entries.variables.get(from).cloned().unwrap_or_default();
    entries.variables.entry(to.clone()).or_default().extend(variables);
}

fn note_declarations(entries: &mut Entries, name: &Name, stack: &Stack) {
    let declarations = stack.with_local_modules().declarations;
    let guards = entries.guards.entry(name.clone()).or_default();
    *guards = guarded::listed(guards, &declarations);

    let with_id = |variable| {
        let scope = stack.sites.element(&Address::of_names(["var", variable])).map(|it| it.scope.join("_") + "_");
        (variable, variable.strip_prefix(&scope.unwrap_or_default()).unwrap_or(variable))
    };
    let own = declarations.variables().map(|(name, _)| name).filter(|name| !stack.is_input(name));
    let listed = entries.variables.entry(name.clone()).or_default();
    *listed = variables::listed(listed, &BTreeMap::from_iter(own.map(with_id)));
}
