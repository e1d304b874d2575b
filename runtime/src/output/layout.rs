//! What an earlier synthesis and the engine left in an output folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::manifest::{FORMAT_VERSION, MANIFEST, Placed, ROOT};
use crate::expr::path::is_identifier;
use crate::{Error, Result};

/// An output folder as the last synthesis left it.
pub struct Layout {
    pub root: PathBuf,
    /// The name and folder of each stack.
    earlier: Vec<(String, String)>,
}

impl Layout {
    #[track_caller]
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(MANIFEST);
        let earlier = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(error.to_string()),
            Ok(text) => parse(text.trim_start_matches('\u{feff}')),
        };
        match earlier {
            Ok(earlier) => Ok(Self { root: root.to_owned(), earlier }),
            Err(message) => Err(Error::here(path.display(), message)),
        }
    }

    pub fn own_folder(name: &str) -> String {
        format!("stacks/{name}")
    }

    /// A stack that has been run in the root stays there: its state is there, or files that the state names.
    pub fn folder_in_app(&self, name: &str) -> String {
        let was_alone = self.earlier.iter().any(|(earlier, folder)| earlier == name && folder == ROOT);
        let was_run = [".terraform", STATE, WORKSPACES].iter().any(|entry| self.root.join(entry).exists());
        if was_alone && was_run { ROOT.to_owned() } else { Self::own_folder(name) }
    }

    /// The folders that no stack uses any more. One whose local state still has resources is an error.
    #[track_caller]
    pub fn abandoned(&self, stacks: &[Placed]) -> Result<Vec<PathBuf>> {
        let folders =
            self.earlier.iter().map(|(_, folder)| folder.as_str()).filter(|folder| *folder != ROOT).chain([ROOT]);
        let unused = folders.filter(|folder| stacks.iter().all(|stack| stack.folder != *folder));
        let unused: Vec<_> = unused.map(|folder| self.root.join(folder)).collect();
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

pub const STATE: &str = "terraform.tfstate";
pub const WORKSPACES: &str = "terraform.tfstate.d";

/// State that cannot be read, as when it is encrypted, may have some.
fn has_resources(folder: &Path) -> bool {
    let workspaces = fs::read_dir(folder.join(WORKSPACES)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut states = workspaces.chain([folder.to_owned()]).filter_map(|folder| fs::read(folder.join(STATE)).ok());
    let is_empty =
        |state: Value| state["resources"].as_array().is_some_and(|all| all.iter().all(|it| it["mode"] == "data"));
    states.any(|bytes| !bytes.is_empty() && !serde_json::from_slice(&bytes).is_ok_and(is_empty))
}

fn parse(text: &str) -> std::result::Result<Vec<(String, String)>, String> {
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
    let stacks = manifest["stacks"].as_array().and_then(|stacks| stacks.iter().map(stack).collect());
    stacks.ok_or_else(|| damaged("this is not a manifest as terrabind writes it"))
}
