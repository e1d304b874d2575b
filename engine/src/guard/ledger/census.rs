//! Brings the ledger's entries in line with what the program has synthesized.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde_json::Value;

use super::Ledger;
use super::file::{Entries, Guard, Marks, Name, State};
use crate::files::{children, resolved};
use crate::guard::addresses::{guarded_resources, is_managed};
use crate::guard::backend::{Backend, LOCAL, STATE, names_a_state};
use crate::{Manifest, configuration};

/// Stands for an output folder that is given by a path of one machine.
const ELSEWHERE: &str = "(outside the project)";

/// A stack as it is synthesized now.
pub struct Present {
    pub name: Name,
    folder: PathBuf,
    backend: Option<Backend>,
    state: Option<State>,
}

impl Ledger {
    pub(super) fn name(&self, stack: &str) -> Name {
        let folder = self.portable(&self.output);
        let is_rooted = Path::new(&folder).has_root() || folder.starts_with('~');
        Name { folder: if is_rooted { ELSEWHERE.to_owned() } else { folder }, stack: stack.to_owned() }
    }

    pub(super) fn present(&self, name: Name, folder: &Path) -> Present {
        let backend = Backend::declared(folder);
        let state = backend.as_ref().map(|backend| self.state(&name, backend, folder));
        Present { name, folder: folder.to_owned(), backend, state }
    }

    pub(super) fn state(&self, name: &Name, backend: &Backend, folder: &Path) -> State {
        let mut place = backend.place();
        for path in place.values_mut().filter(|path| backend.kind == LOCAL && !path.contains("${")) {
            *path = self.portable(&folder.join(&path));
        }
        State { name: name.clone(), backend: backend.kind.clone(), place }
    }

    /// From the project if it is spelled by way of that, and otherwise from the home folder if it can be.
    fn portable(&self, path: &Path) -> String {
        let (project, real) = (resolved(&self.project), resolved(path));
        let ways = [&self.project, &project].map(|project| std::path::absolute(Path::new(".").join(project)));
        let written = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
        let is_near = real.starts_with(&project) || ways.iter().flatten().any(|project| written.starts_with(project));
        let up = project.ancestors().enumerate().find_map(|(up, base)| Some((up, real.strip_prefix(base).ok()?)));
        let path = match (up.filter(|_| is_near), env::home_dir().and_then(|home| real.strip_prefix(home).ok())) {
            (Some((up, rest)), _) => Path::new(&"../".repeat(up)).join(rest),
            (None, Some(rest)) => Path::new("~").join(rest),
            (None, None) => real.clone(),
        };
        let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if text.is_empty() { ".".to_owned() } else { text }
    }

    fn local_path(&self, portable: &str) -> PathBuf {
        let at_home = portable.strip_prefix("~/").zip(env::home_dir()).map(|(rest, home)| home.join(rest));
        at_home.unwrap_or_else(|| self.project.join(portable))
    }

    /// Takes in the `stacks` of this output folder, and returns the states that no stack has any more.
    pub(super) fn take_census(&self, entries: &mut Entries, stacks: &[Present]) -> Vec<State> {
        let here = self.name("").folder;
        let elsewhere = self.stacks_elsewhere(entries, &here);
        let in_use = BTreeSet::from_iter(stacks.iter().chain(&elsewhere).filter_map(|it| it.state.as_ref()));
        let mut unused = Vec::from_iter(entries.states.keys().filter(|it| !in_use.contains(it)).cloned());

        for (stack, state) in stacks.iter().filter_map(|it| Some((it, it.state.as_ref()?))) {
            let is_new = !entries.states.contains_key(state);
            let is_predecessor = |old: &mut State| {
                (&old.backend, &old.place) == (&state.backend, &state.place)
                    && (old.name.stack == state.name.stack || is_new)
                    && names_a_state(&old.backend, &old.place)
            };
            let predecessor = unused.extract_if(.., is_predecessor).next();
            match predecessor {
                Some(old) => hand_over(entries, &old, state),
                None if is_new => entries.states.extend(stack.first_marks().map(|marks| (state.clone(), marks))),
                None => {}
            }
            let is_filled = |marks: &&mut Marks| marks.empty && self.is_seen_deployed(state) == Some(true);
            entries.states.get_mut(state).filter(is_filled).into_iter().for_each(|marks| marks.empty = false);
        }
        unused.retain(|state| {
            let Marks { empty, optional, .. } = entries.states[state];
            let is_deployed = self.is_seen_deployed(state).unwrap_or(!empty);
            if is_deployed || optional {
                entries.states.entry(state.clone()).and_modify(|marks| marks.empty = !is_deployed);
            } else {
                entries.states.remove(state);
            }
            is_deployed && !optional
        });

        let mut known = BTreeSet::from_iter(entries.states.keys().map(|state| &state.name));
        known.extend(stacks.iter().map(|stack| &stack.name));
        entries.guards.retain(|guard| guard.name.folder != here || known.contains(&guard.name));
        stacks.iter().for_each(|stack| stack.note_guards(&mut entries.guards));
        unused
    }

    /// Those of the other output folders that have entries, as far as they are synthesized.
    fn stacks_elsewhere(&self, entries: &Entries, here: &str) -> Vec<Present> {
        let folders = BTreeSet::from_iter(entries.states.keys().map(|it| &it.name.folder).filter(|it| *it != here));
        let mut found = Vec::new();
        for (folder, root) in folders.into_iter().map(|folder| (folder, self.project.join(folder))) {
            let stacks = Manifest::read(&root).map(|manifest| manifest.stacks).unwrap_or_default();
            // Synthesis modifies its folder by taking the lock. The first release, with no documents, takes none.
            let is_left_alone = self.watched.get(folder).is_some_and(|before| Some(*before) == self.modified(folder));
            for stack in stacks.into_iter().filter(|stack| !is_left_alone || stack.documents.is_empty()) {
                found.push(self.present(Name { folder: folder.clone(), stack: stack.name }, &root.join(stack.folder)));
            }
        }
        found
    }

    pub(super) fn modified(&self, folder: &str) -> Option<SystemTime> {
        fs::metadata(self.project.join(folder)).and_then(|it| it.modified()).ok()
    }

    /// Before there was a ledger, only the data folders of stacks that have left tell of them.
    pub(super) fn adopt_leftovers(&self, entries: &mut Entries, stacks: &[Present]) {
        for folder in children(&self.output.join("stacks")) {
            let name = self.name(&folder.file_name().unwrap_or_default().to_string_lossy());
            let record = folder.join(".terraform").join(STATE);
            let backend = Backend::initialized(&record).filter(|_| stacks.iter().all(|stack| stack.name != name));
            if let Some(backend) = backend.filter(|backend| !backend.is_in_own_folder()) {
                let marks = Marks { empty: backend.kind == LOCAL, ..Marks::default() };
                entries.add(self.state(&name, &backend, &folder), marks);
            }
        }
    }

    /// Whether a local state holds anything, if its file is at hand.
    fn is_seen_deployed(&self, state: &State) -> Option<bool> {
        let path = |name: &str| state.place.get(name).filter(|_| state.backend == LOCAL).map(|it| self.local_path(it));
        let workspaces = path("workspace_dir").map(|folder| children(&folder)).unwrap_or_default();
        let files = workspaces.iter().map(|folder| folder.join(STATE)).chain(path("path"));
        files.filter_map(|file| has_resources(&file)).max()
    }
}

/// The stack has a new name or output folder, and keeps its state.
fn hand_over(entries: &mut Entries, old: &State, new: &State) {
    let mut marks = entries.states.remove(old).unwrap_or_default();
    marks.was = marks.was.or(Some(old.name.stack.clone())).filter(|was| *was != new.name.stack && !marks.empty);
    entries.add(new.clone(), marks);
    let guards = Vec::from_iter(entries.guards.iter().filter(|guard| guard.name == old.name).cloned());
    for guard in guards {
        entries.guards.remove(&guard);
        entries.guards.insert(Guard { name: new.name.clone(), ..guard });
    }
}

impl Present {
    /// None if there is nothing to lose. A remote state may be applied from anywhere, while a local one can be seen.
    fn first_marks(&self) -> Option<Marks> {
        let backend = self.backend.as_ref().filter(|backend| !backend.is_in_own_folder())?;
        let manages_something = configuration::addresses(&self.folder).iter().any(|address| is_managed(address));
        manages_something.then(|| Marks { empty: backend.kind == LOCAL && !backend.is_computed(), ..Marks::default() })
    }

    /// One whose block is gone stays, until a plan or an apply shows that the state is rid of it.
    fn note_guards(&self, guards: &mut BTreeSet<Guard>) {
        let guard = |guarded: &String| Guard { name: self.name.clone(), guarded: guarded.clone() };
        let now = guarded_resources(&self.folder);
        let earlier = guards.range(guard(&String::new())..).take_while(|it| it.name == self.name);
        let lost = Vec::from_iter(earlier.filter(|it| !now.contains(&it.guarded)).cloned());
        if !lost.is_empty() {
            let declared = configuration::addresses(&self.folder);
            lost.iter().filter(|it| declared.contains(&it.guarded)).for_each(|it| _ = guards.remove(it));
        }
        guards.extend(now.iter().map(guard));
    }
}

/// None if there is no such file. A state that cannot be read, as when it is encrypted, may hold some.
fn has_resources(file: &Path) -> Option<bool> {
    let bytes = fs::read(file).ok()?;
    let state: BTreeMap<String, Value> = serde_json::from_slice(&bytes).unwrap_or_default();
    let resources = state.get("resources").and_then(Value::as_array);
    Some(!bytes.is_empty() && resources.is_none_or(|all| all.iter().any(|it| it["mode"] != "data")))
}
