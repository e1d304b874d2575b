//! What an earlier synthesis and the engine left in an output folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::manifest::{FORMAT_VERSION, MANIFEST, Placed, ROOT};
use super::takeover::Takeover;
use crate::expr::path::is_identifier;
use crate::paths::physical;
use crate::storage::{STATE, Storage, WORKSPACES};
use crate::{Error, Result, Stack, Warning, WarningKind};

/// The name and folder of each stack.
type Stacks = Vec<(String, String)>;

/// An output folder as the last synthesis left it.
pub struct Layout {
    pub root: PathBuf,
    earlier: Stacks,
    pub(super) takeovers: Vec<Takeover>,
}

impl Layout {
    #[track_caller]
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(MANIFEST);
        let earlier = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Default::default()),
            Err(error) => Err(error.to_string()),
            Ok(text) => parse(text.trim_start_matches('\u{feff}')),
        };
        match earlier {
            Ok((earlier, takeovers)) => Ok(Self { root: root.to_owned(), earlier, takeovers }),
            Err(message) => Err(Error::here(path.display(), message)),
        }
    }

    pub fn own_folder(name: &str) -> String {
        format!("stacks/{name}")
    }

    pub(super) fn name_in_root(&self) -> Option<&str> {
        self.earlier.iter().find(|(_, folder)| folder == ROOT).map(|(name, _)| name.as_str())
    }

    /// A stack that has been run in the root stays there: its state is there, or files that the state names.
    pub fn folder_in_app(&self, stack: &Stack) -> String {
        let own = Self::own_folder(stack.name());
        let was_run = || {
            [".terraform", STATE, WORKSPACES].iter().any(|entry| self.root.join(entry).exists())
                || self.left_behind(stack, ROOT, &own).is_some()
        };
        if self.name_in_root() == Some(stack.name()) && was_run() { ROOT.to_owned() } else { own }
    }

    /// Points out the stack of an app that stays in the root.
    pub fn warning_in_app(&self, Placed { stack, folder, .. }: &Placed) -> Option<Warning> {
        let (root, own) = (self.root.display(), self.root.join(Self::own_folder(stack.name())));
        let message = format!(
            "it stays in {root}, where it once ran alone. In a fresh checkout it is in {}, so relative paths in it \
             differ by machine; move its state, `.terraform` and the files that it has made there, and read the next plan",
            own.display()
        );
        stack.warning(WarningKind::StackInRoot, stack.name(), message, stack.settings.site).filter(|_| *folder == ROOT)
    }

    /// A local state with resources that the stack finds from the folder `from`, but not from `to`.
    fn left_behind(&self, stack: &Stack, from: &str, to: &str) -> Option<PathBuf> {
        let storage = Storage::of(stack);
        let [before, after] = [from, to].map(|folder| {
            let folder = physical(&self.root.join(folder)).unwrap_or_default();
            Vec::from_iter(storage.local_states(&folder).into_iter().flat_map(|(_, file)| physical(&file)))
        });
        before.into_iter().find(|file| !after.contains(file) && is_in_use(file))
    }

    /// The folders that no stack uses any more. One whose local state still has resources is an error.
    #[track_caller]
    pub fn abandoned(&self, stacks: &[Placed]) -> Result<Vec<PathBuf>> {
        for Placed { stack, folder, .. } in stacks {
            let left = self.earlier.iter().find(|(name, earlier)| name == stack.name() && earlier != folder);
            if let Some(file) = left.and_then(|(_, earlier)| self.left_behind(stack, earlier, folder)) {
                let message = format!(
                    "this is the local state of the {}, which now runs in {} and would not find it; move it there, \
                     or keep the stack in an `App`",
                    stack.subject(),
                    self.root.join(folder).display()
                );
                return Err(Error::here(file.display(), message));
            }
        }
        // Where the system ignores case, two names may be one folder.
        let real = |folder: &str| physical(&self.root.join(folder)).unwrap_or_else(|_| self.root.join(folder));
        let used: HashSet<_> = stacks.iter().map(|stack| real(stack.folder)).collect();
        let folders =
            self.earlier.iter().map(|(_, folder)| folder.as_str()).filter(|folder| *folder != ROOT).chain([ROOT]);
        let unused: Vec<_> = folders.filter(|it| !used.contains(&real(it))).map(|it| self.root.join(it)).collect();
        let Some(folder) = unused.iter().find(|folder| has_resources(folder)) else { return Ok(unused) };

        let owner = self.earlier.iter().find(|(_, earlier)| self.root.join(earlier) == *folder);
        let owner = owner.map_or("a stack".to_owned(), |(name, _)| format!("the stack {name:?}"));
        let folders: Vec<_> = stacks.iter().map(|stack| self.root.join(stack.folder).display().to_string()).collect();
        let message = format!(
            "the local state of {owner} is here, and no stack would use it any more. Bring that stack back, destroy it \
             with the engine in this folder, or move {STATE} into the folder of the stack that takes it over: {}",
            folders.join(", ")
        );
        Err(Error::here(folder.display(), message))
    }
}

fn has_resources(folder: &Path) -> bool {
    let workspaces = fs::read_dir(folder.join(WORKSPACES)).into_iter().flatten().flatten().map(|entry| entry.path());
    workspaces.chain([folder.to_owned()]).any(|folder| is_in_use(&folder.join(STATE)))
}

fn is_in_use(state: &Path) -> bool {
    let bytes = fs::read(state).unwrap_or_default();
    !bytes.is_empty() && holds_resources(&serde_json::from_slice(&bytes).unwrap_or_default())
}

/// State that cannot be read, as when it is encrypted, may hold some.
pub fn holds_resources(state: &Value) -> bool {
    state["resources"].as_array().is_none_or(|all| all.iter().any(|it| it["mode"] != "data"))
}

fn parse(text: &str) -> std::result::Result<(Stacks, Vec<Takeover>), String> {
    let damaged = |why: &str| format!("{why}; remove the file, and it is written anew");
    let manifest: Value = serde_json::from_str(text).map_err(|error| damaged(&error.to_string()))?;
    if manifest["format_version"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
        return Err(format!("format {} is from a later terrabind; upgrade this program's", manifest["format_version"]));
    }
    let stack = |stack: &Value| {
        let (name, folder) = (stack["name"].as_str()?, stack["folder"].as_str()?);
        let is_ours = folder == ROOT || (is_identifier(name) && folder == Layout::own_folder(name));
        is_ours.then(|| (name.to_owned(), folder.to_owned()))
    };
    let stacks: Option<Stacks> = manifest["stacks"].as_array().and_then(|stacks| stacks.iter().map(stack).collect());
    let takeover = |one: &Value| {
        let [workspace, stack, lineage] =
            ["workspace", "stack", "lineage"].map(|key| one[key].as_str().map(str::to_owned));
        let (serial, is_allowed) = (one["serial"].as_u64()?, one["allowed"] == true);
        Some(Takeover { workspace: workspace?, stack: stack?, lineage: lineage?, serial, is_allowed })
    };
    let listed = manifest["stacks"].as_array().into_iter().flatten().filter_map(|it| it["takes_over"].as_array());
    let takeovers = listed.flatten().map(takeover).collect();
    stacks.zip(takeovers).ok_or_else(|| damaged("this is not a manifest as terrabind writes it"))
}
