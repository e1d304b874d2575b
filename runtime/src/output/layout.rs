//! What an earlier synthesis and the engine left in an output folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;
use terrabind_untyped::StackData;
use terrabind_untyped::tree::path::is_identifier;

use super::files::{Failure, blame, read_json};
use super::manifest::{FORMAT_VERSION, MANIFEST, Placed, ROOT};
use super::migration::{Migration, workspaces};
use super::state_folder::{LocalPaths, StateFolder};
use crate::paths::physical;
use crate::{Finding, WarningKind};

/// The file that the engine writes when it cannot save a state.
const ERRORED_STATE: &str = "errored.tfstate";

/// An output folder as the last synthesis left it.
pub struct Layout {
    /// The output folder, as the program names it.
    root: PathBuf,
    /// The output folder with symbolic links resolved.
    real_root: PathBuf,
    /// For each folder, the name of the stack that the last synthesis put there.
    earlier: HashMap<String, String>,
    /// For each workspace, the stack that last wrote its state in the root folder. It has entries only where a manifest
    /// of format 1 says that this was not the stack that was last synthesized there.
    owners_in_root: HashMap<String, String>,
}

impl Layout {
    pub fn read(root: &Path) -> Result<Self, Failure> {
        let path = root.join(MANIFEST);
        let refusal = |message: String| Failure(path.clone(), io::Error::other(message));
        let damaged =
            || refusal("this is not a manifest as terrabind writes it; remove it, and it is written anew".into());
        let mut layout = Self {
            root: root.to_owned(),
            real_root: physical(root).map_err(blame(root))?,
            earlier: HashMap::new(),
            owners_in_root: HashMap::new(),
        };
        let Some(manifest) = read_json(&path)? else { return Ok(layout) };
        if let Some(version) = manifest["format_version"].as_u64().filter(|version| *version > FORMAT_VERSION) {
            return Err(refusal(format!("format {version} is from a later terrabind; upgrade this program's")));
        }
        for stack in manifest["stacks"].as_array().ok_or_else(damaged)? {
            let (name, folder) = stack["name"].as_str().zip(stack["folder"].as_str()).ok_or_else(damaged)?;
            if folder != ROOT && !(is_identifier(name) && folder == Self::own_folder(name)) {
                return Err(damaged());
            }
            layout.earlier.insert(folder.to_owned(), name.to_owned());
            let takeovers = stack["takes_over"].as_array().into_iter().flatten();
            layout.owners_in_root.extend(takeovers.filter_map(|takeover| owner_in_root(root, takeover)));
        }
        Ok(layout)
    }

    pub fn own_folder(name: &str) -> String {
        format!("stacks/{name}")
    }

    /// The absolute path of a stack's folder.
    pub fn real(&self, folder: &str) -> PathBuf {
        self.real_root.join(folder).components().collect()
    }

    /// The folder of a stack in an app. A stack that has been run in the root folder stays there, since its state may
    /// name files there.
    pub fn folder_in_app(&self, stack: &StackData) -> String {
        let was_in_root = self.earlier.get(ROOT).is_some_and(|earlier| stack.names().any(|name| name == earlier));
        let paths = LocalPaths::default_in(&self.root);
        let was_run = || [self.root.join(".terraform"), paths.state, paths.workspaces].iter().any(|it| it.exists());
        if was_in_root && was_run() { ROOT.to_owned() } else { Self::own_folder(stack.name()) }
    }

    /// The warning for a stack of an app that stays in the root folder.
    pub fn warning_in_app(&self, Placed { stack, folder, .. }: &Placed) -> Option<Finding> {
        if *folder != ROOT {
            return None;
        }
        let (root, own) = (self.root.display(), self.root.join(Self::own_folder(stack.name())));
        let message = format!(
            "it stays in {root}, where it once ran alone. In a fresh checkout it is in {}, so relative paths in it \
             differ by machine; move `.terraform` and the files that it has made there, and read the next plan",
            own.display()
        );
        stack.warning(WarningKind::StackInRoot, stack.name(), message, stack.settings.site)
    }

    /// The folders that no stack uses any more.
    pub fn abandoned(&self, stacks: &[Placed]) -> Vec<PathBuf> {
        // Where the system ignores case, two names may be one folder.
        let real = |folder: &str| physical(&self.real(folder)).unwrap_or_else(|_| self.real(folder));
        let used = HashSet::<PathBuf>::from_iter(stacks.iter().map(|placed| real(placed.folder)));
        let folders = self.earlier.keys().map(String::as_str).filter(|folder| *folder != ROOT).chain([ROOT]);
        folders.filter(|folder| !used.contains(&real(folder))).map(|folder| self.root.join(folder)).collect()
    }

    /// The moves that give each renamed stack the folders of its former name, with all that the engine keeps in them.
    pub fn renames(&self, stacks: &[Placed], state_folder: Option<&StateFolder>) -> Result<Migration, Failure> {
        let mut migration = Migration::default();
        for Placed { stack, folder, .. } in stacks {
            for former in &stack.former_names {
                if is_identifier(former) && *folder != ROOT && !self.real(folder).exists() {
                    migration.add_folder(&self.real(&Self::own_folder(former)), &self.real(folder))?;
                }
                if let Some(state_folder) = state_folder {
                    migration.add_folder(&state_folder.of_stack(former), &state_folder.of_stack(stack.name()))?;
                }
            }
        }
        Ok(migration)
    }

    /// The moves that take each local state in the output to where its stack now looks for it. The state of a stack
    /// that has left the program also goes to the state folder, if there is a state folder.
    pub fn migration(&self, stacks: &[Placed], state_folder: Option<&StateFolder>) -> Result<Migration, Failure> {
        let by_name = HashMap::<&str, &Placed>::from_iter(
            stacks.iter().flat_map(|placed| placed.stack.names().map(move |name| (name, placed))),
        );
        let by_folder = HashMap::<&str, &Placed>::from_iter(stacks.iter().map(|placed| (placed.folder, placed)));
        let mut migration = Migration::default();
        for folder in
            HashSet::<&str>::from_iter(self.earlier.keys().map(String::as_str).chain(by_folder.keys().copied()))
        {
            let (here, occupant) = (self.real(folder), by_folder.get(folder));
            let earlier = self.earlier.get(folder).map(String::as_str);
            let name = earlier.or(occupant.map(|placed| placed.stack.name())).unwrap_or_default();
            // Given the name of the stack that owns a state, gives the state's declared place and its new place.
            let places = |owner: &str| {
                let successor = by_name.get(owner);
                let from = match successor.or(occupant) {
                    Some(placed) => LocalPaths::declared(placed.stack, &here)?,
                    None => LocalPaths::default_in(&here),
                };
                let to = match (state_folder, successor) {
                    (Some(state_folder), _) => {
                        state_folder.relocated(&from, successor.map_or(owner, |it| it.stack.name()), &here)
                    }
                    (None, Some(placed)) => LocalPaths::declared(placed.stack, &self.real(placed.folder))?,
                    (None, None) => return None,
                };
                Some((from, to))
            };
            let others = places(name).map(|(from, _)| workspaces(&from)).unwrap_or_default();
            for workspace in others.iter().map(String::as_str).chain(["default"]) {
                let owner = if folder == ROOT { self.owner_of(workspace, name, &others) } else { name.to_owned() };
                if let Some((from, to)) = places(&owner) {
                    migration.add_state(workspace, &from, &to)?;
                }
            }
            if let Some(state_folder) = state_folder {
                let own = state_folder.of_stack(by_name.get(name).map_or(name, |placed| placed.stack.name()));
                migration.add_file(here.join(ERRORED_STATE), own.join(ERRORED_STATE))?;
            }
        }
        let stray = LocalPaths::default_in(&self.root).state;
        if !self.earlier.contains_key(ROOT)
            && !by_folder.contains_key(ROOT)
            && fs::metadata(&stray).is_ok_and(|it| it.len() > 0)
        {
            let refusal =
                "no stack would use this state; move it into stacks/NAME, the folder of the stack that it is of";
            return Err(Failure(stray, io::Error::other(refusal)));
        }
        Ok(migration)
    }

    /// The name of the stack that owns the state of `workspace` in the root folder. `name` is the stack that was last
    /// synthesized there.
    fn owner_of(&self, workspace: &str, name: &str, workspaces: &[String]) -> String {
        if let Some(owner) = self.owners_in_root.get(workspace) {
            return owner.clone();
        }
        // A program may name its stack after the workspace, as in `shop-prod`.
        let ends_name =
            |it: &&String| name.strip_suffix(*it).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        match workspaces.iter().find(ends_name) {
            Some(own) => format!("{}{workspace}", &name[..name.len() - own.len()]),
            None => name.to_owned(),
        }
    }
}

/// The workspace and the stack that an entry of `takes_over` names, unless that state has been written since.
fn owner_in_root(root: &Path, takeover: &Value) -> Option<(String, String)> {
    let (workspace, stack) = takeover["workspace"].as_str().zip(takeover["stack"].as_str())?;
    let state = read_json(&LocalPaths::default_in(root).file(workspace)).ok().flatten();
    let is_written_since = state.is_some_and(|state| state["serial"] != takeover["serial"]);
    (takeover["allowed"] != true && !is_written_since).then(|| (workspace.to_owned(), stack.to_owned()))
}
