//! Where a stack's state is kept, as far as its configuration says.

mod connection;
mod credentials;
mod location;

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::expr::body::Body;
use crate::expr::evaluate::evaluate;
use crate::expr::node::{ElementId, Node};
use crate::expr::token::Scalar;
use crate::{Kind, Stack, synth};

pub const STATE: &str = "terraform.tfstate";
pub const WORKSPACES: &str = "terraform.tfstate.d";
const DEFAULT_WORKSPACE: &str = "default";

/// A stack's backend, with the overrides applied.
pub struct Storage<'a> {
    pub stack: &'a Stack,
    /// The backend's name, or `cloud` for that block.
    pub kind: String,
    pub settings: Body,
    /// Without a block, `-backend-config` adds nothing.
    is_declared: bool,
}

impl<'a> Storage<'a> {
    pub fn of(stack: &'a Stack) -> Self {
        let terraform = synth::settings(stack);
        let backend = terraform.get("backend").and_then(Node::entries).and_then(<[_]>::first);
        let (kind, settings) = match (backend, terraform.get("cloud")) {
            (Some([kind, settings]), _) => (kind.as_text().unwrap_or_default(), settings.clone()),
            (None, Some(settings)) => ("cloud", settings.clone()),
            (None, None) => ("local", Node::Unset),
        };
        let (is_declared, mut settings) = (settings.is_set(), Body::spread(&[], settings, terraform.site));
        // Only the `cloud` block reads these, and a reader has to use the `remote` backend.
        for (setting, variable) in [("organization", "TF_CLOUD_ORGANIZATION"), ("hostname", "TF_CLOUD_HOSTNAME")] {
            if let Some(value) = variable_of(variable).filter(|_| kind == "cloud" && settings.get(setting).is_none()) {
                settings.put(setting, Node::text(&value));
            }
        }
        Self { stack, kind: kind.to_owned(), settings, is_declared }
    }

    /// Whether it is HCP Terraform or a service like it.
    pub fn is_hosted(&self) -> bool {
        self.kind == "cloud" || self.kind == "remote"
    }

    /// The setting at a path such as `workspaces.name`, unless it is unset or null.
    pub fn get(&self, path: &str) -> Option<Node> {
        let mut names = path.split('.');
        let first = self.settings.get(names.next()?)?.clone();
        names.try_fold(first, |value, name| value.part_named(name)).filter(|value| !value.is_absent())
    }

    /// A setting that is known without the engine.
    pub fn text(&self, path: &str) -> Option<String> {
        let local = |id: &ElementId| {
            let local = self.stack.declaration(id).filter(|it| it.kind == Kind::Local && it.overrides.is_empty());
            evaluate(local.and_then(|local| local.body.get("value")).ok_or("")?, &|_| Err(String::new()))
        };
        String::read(&evaluate(&self.get(path)?, &local).ok()?)
    }

    /// The setting of a local backend that says where the state of `workspace` is, and its default.
    pub fn local_setting(workspace: &str) -> (&'static str, &'static str) {
        if workspace == DEFAULT_WORKSPACE { ("path", STATE) } else { ("workspace_dir", WORKSPACES) }
    }

    fn local_path(&self, folder: &Path, (setting, default): (&str, &str)) -> Option<PathBuf> {
        let path = if self.get(setting).is_some() { self.text(setting)? } else { default.to_owned() };
        (self.kind == "local").then(|| folder.join(path))
    }

    fn local_state(&self, folder: &Path, workspace: &str) -> Option<PathBuf> {
        let path = self.local_path(folder, Self::local_setting(workspace))?;
        Some(if workspace == DEFAULT_WORKSPACE { path } else { path.join(workspace).join(STATE) })
    }

    /// Each workspace that has a local state when the engine runs in `folder`, with the file.
    pub fn local_states(&self, folder: &Path) -> Vec<(String, PathBuf)> {
        let others = self.local_path(folder, ("workspace_dir", WORKSPACES)).and_then(|all| fs::read_dir(all).ok());
        let mut names =
            Vec::from_iter(others.into_iter().flatten().flatten().flat_map(|it| it.file_name().into_string()));
        names.push(DEFAULT_WORKSPACE.to_owned());
        names.sort_unstable();
        let state =
            |name: String| self.local_state(folder, &name).filter(|file| file.exists()).map(|file| (name, file));
        names.into_iter().filter_map(state).collect()
    }
}

/// The workspace that the engine would use in `folder`.
pub fn selected_workspace(folder: &Path) -> String {
    let data = folder.join(variable_of("TF_DATA_DIR").as_deref().unwrap_or(".terraform"));
    let selected = variable_of("TF_WORKSPACE").or_else(|| fs::read_to_string(data.join("environment")).ok());
    selected.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(DEFAULT_WORKSPACE).to_owned()
}

/// To the engines, an empty environment variable is unset.
fn variable_of(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
