//! Updates the ledger from the local state files on this machine, whoever has applied them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Ledger;
use super::file::{Declared, Entries};
use crate::files::{children, has_suffix, resolved};
use crate::plan::StoredState;
use crate::program::{DEFAULT_WORKSPACE, LOCAL, Place, Program, STATE, Stack};

/// The endings of the files in a stack's state folder that do not count as states.
const NO_STATES: [&str; 5] = [".backup", ".lock.info", "workspace.json", "unsettled.json", "errored.tfstate"];

pub struct LocalStates<'a> {
    ledger: &'a Ledger,
    program: &'a Program,
    /// Each stack's folder within the state folder, by the stack's name.
    folders: HashMap<String, PathBuf>,
    /// The files that the program's stacks use.
    in_use: HashSet<PathBuf>,
}

/// Each workspace of a stack with a local backend, and the file of its state.
fn files_of(stack: &Stack) -> Vec<(String, PathBuf)> {
    let backend = stack.configured_backend();
    if backend.kind != LOCAL || backend.is_computed() {
        return Vec::new();
    }
    let others = children(&backend.workspaces_folder(&stack.path));
    let others = others.iter().filter_map(|folder| folder.file_name()?.to_str());
    let with_file = |workspace: &str| (workspace.to_owned(), resolved(&backend.local_file(&stack.path, workspace)));
    others.chain([DEFAULT_WORKSPACE]).map(with_file).filter(|(_, file)| file.is_file()).collect()
}

/// `None` if the file cannot be read, as when it is encrypted.
fn read(file: &Path) -> Option<StoredState> {
    StoredState::parse(&fs::read(file).ok()?)
}

impl<'a> LocalStates<'a> {
    pub fn of(ledger: &'a Ledger, program: &'a Program) -> Self {
        let in_use = program.stacks.iter().flat_map(files_of).map(|(_, file)| file).collect();
        Self { ledger, program, folders: program.state_folders().into_iter().collect(), in_use }
    }

    /// Whether the backend keeps its default workspace outside the state folder.
    fn has_own_path(&self, declared: &Declared) -> bool {
        declared.place.contains_key("path") && !self.ledger.is_in_output(declared)
    }

    /// Records which of the stack's workspaces hold objects.
    pub fn note_present(&self, entries: &mut Entries, stack: &Stack, declared: &Declared) {
        for (workspace, file) in files_of(stack) {
            let id = stack.configured_backend().state_id(&stack.path, &stack.environment, &workspace);
            let (Some(state), Some(id)) = (read(&file), id.map(|id| self.ledger.portable_id(&id))) else { continue };
            if !state.blocks().is_empty() {
                let marks = entries.backends.entry(declared.clone()).or_default();
                marks.empty = false;
                if marks.was.is_none() {
                    entries.applied.entry(id).or_insert_with(|| BTreeSet::from([declared.name.clone()]));
                }
            } else if state.was_applied() {
                entries.applied.remove(&id);
            }
        }
    }

    /// Adds an entry for each state in the state folder that no stack uses and that the ledger does not list yet.
    pub fn note_abandoned(&self, entries: &mut Entries, in_use: &BTreeSet<Declared>) {
        let is_listed = |it: &&Declared| it.backend == LOCAL && !self.has_own_path(it) && !in_use.contains(it);
        let listed = entries.backends.keys().filter(is_listed);
        let listed = BTreeSet::from_iter(listed.map(|it| it.name.clone()));
        for name in self.folders.keys().map(|stack| self.ledger.name(stack)).filter(|name| !listed.contains(name)) {
            let declared = Declared { name, backend: LOCAL.to_owned(), place: Place::new() };
            if let (true, Some(true) | None) = self.look_at_abandoned(&declared) {
                entries.backends.entry(declared).or_default();
            }
        }
    }

    /// Looks at the state files of a backend that no stack uses. Returns whether any file exists, and whether the files
    /// hold objects, which is `None` if that cannot be told.
    pub fn look_at_abandoned(&self, declared: &Declared) -> (bool, Option<bool>) {
        if declared.backend != LOCAL {
            return (false, None);
        }
        let setting = |name: &str| declared.place.get(name).map(|path| resolved(&self.ledger.local_path(path)));
        let workspaces = setting("workspace_dir").map(|folder| children(&folder)).unwrap_or_default();
        let mut files = Vec::from_iter(workspaces.iter().map(|folder| folder.join(STATE)).chain(setting("path")));
        if declared.name == self.ledger.name(&declared.name.stack) {
            let in_output = self.program.root.join("stacks").join(&declared.name.stack).join(STATE);
            let kept = self.folders.get(&declared.name.stack).into_iter().flat_map(WalkDir::new).flatten();
            // A backend with a path of its own keeps only its other workspaces in the state folder.
            let has_path = self.has_own_path(declared);
            files.extend(kept.filter(|entry| !has_path || entry.depth() > 1).map(|entry| entry.into_path()));
            files.extend((!has_path).then(|| resolved(&in_output)));
        }
        files.retain(|file| file.is_file() && !has_suffix(file, &NO_STATES));
        let holds = |file: &PathBuf| match self.in_use.contains(file) {
            true => Some(false),
            false => read(file).map(|state| !state.blocks().is_empty()),
        };
        let found = Vec::from_iter(files.iter().map(holds));
        let is_unsure = found.is_empty() || (found.contains(&None) && !found.contains(&Some(true)));
        (!found.is_empty(), (!is_unsure).then(|| found.contains(&Some(true))))
    }
}
