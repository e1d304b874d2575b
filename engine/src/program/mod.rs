//! What a program has synthesized: its manifest, and the modules and copied files that its stacks bring along.

mod backend;
mod changed_binaries;
mod comparison;
mod declarations;
mod diagnostic;
mod manifest;
mod modules;
mod outline;
mod place;
mod recipe;
mod sites;
mod stack;
mod synthesis_report;
mod variable_arguments;
mod variables;
mod workspace;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::backend::{Backend, LOCAL, STATE};
pub use self::comparison::Revision;
pub use self::declarations::{Declarations, Guard};
pub use self::diagnostic::Annotator;
pub use self::manifest::{Arrival, ListedStack, MANIFEST, Manifest};
pub use self::modules::{Modules, installed_modules, module_record, on_a_large_stack};
pub use self::outline::Outline;
pub use self::place::{Place, StateId, describe, names_a_state};
pub use self::recipe::{Entry, Recipe};
pub use self::sites::Sites;
pub use self::stack::{COPIES, Stack};
pub use self::synthesis_report::Report;
pub use self::variable_arguments::VariableArguments;
pub use self::variables::{is_loaded_by_itself, variables_in, variables_only};
pub use self::workspace::DEFAULT_WORKSPACE;
use crate::files::{children, resolved};
use crate::process::Environment;
use crate::report::{Error, Result};

/// The stacks in one output folder, as they were when it was read.
#[derive(Debug)]
pub struct Program {
    pub root: PathBuf,
    /// Where local states are kept. An output folder outside any project has no state folder, and holds its states
    /// itself.
    pub state_folder: Option<PathBuf>,
    /// The stacks, each after those that it depends on.
    pub stacks: Vec<Stack>,
    positions: HashMap<String, usize>,
}

impl Program {
    pub fn read(root: &Path, environment: &Environment) -> Result<Self> {
        let Manifest { stacks, state_folder, .. } = Manifest::read(root)?;
        let (mut users, modules) = (HashMap::<PathBuf, usize>::new(), Default::default());
        for listed in &stacks {
            *users.entry(environment.data_folder(&root.join(&listed.folder))).or_default() += 1;
        }
        let stack = |listed: ListedStack| {
            let shares_data_folder = users[&environment.data_folder(&root.join(&listed.folder))] > 1;
            Stack::new(root, listed, environment, shares_data_folder, &modules)
        };
        let stacks: Vec<_> = stacks.into_iter().map(stack).collect::<Result<_>>()?;
        let positions = stacks.iter().enumerate().map(|(index, stack)| (stack.name.clone(), index)).collect();
        let state_folder = state_folder.map(|folder| resolved(&root.join(folder)));
        Ok(Self { root: root.to_owned(), state_folder, stacks, positions })
    }

    pub fn find(&self, name: &str) -> Option<&Stack> {
        self.positions.get(name).map(|index| &self.stacks[*index])
    }

    /// The stack that has this name, or had it.
    pub fn successor(&self, name: &str) -> Option<&Stack> {
        self.find(name).or_else(|| self.stacks.iter().find(|stack| stack.renamed_from.iter().any(|it| it == name)))
    }

    pub fn stack(&self, name: &str) -> Result<&Stack> {
        self.find(name).ok_or_else(|| Error::UnknownStack {
            name: name.to_owned(),
            known: self.stacks.iter().map(|stack| stack.name.clone()).collect(),
        })
    }

    /// The folders in the state folder, each with the name of its stack, whether or not the program still has that
    /// stack.
    pub fn state_folders(&self) -> Vec<(String, PathBuf)> {
        let folders = self.state_folder.iter().flat_map(|all| children(all)).filter(|folder| folder.is_dir());
        let named = |folder: PathBuf| {
            let name = percent_encoding::percent_decode_str(folder.file_name()?.to_str()?).decode_utf8().ok()?;
            Some((name.into_owned(), folder))
        };
        folders.filter_map(named).collect()
    }

    /// The stack `name` and all that it depends on, directly or not.
    pub fn with_dependencies<'a>(&'a self, name: &'a str) -> std::collections::HashSet<&'a str> {
        let (mut found, mut pending) = (std::collections::HashSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.find(name).iter().flat_map(|stack| &stack.depends_on).map(String::as_str));
            }
        }
        found
    }
}

/// The `known` names that match any of the `patterns`, in the order of `known`. It is an error if a pattern matches
/// none.
///
/// A pattern is a stack's name, or else has the wildcards `*`, `?` and `[..]`.
pub fn matching_stacks(patterns: &[impl AsRef<str>], known: &[&str]) -> Result<Vec<String>> {
    let mut meant = std::collections::HashSet::<&str>::new();
    for text in patterns.iter().map(AsRef::as_ref) {
        let pattern = glob::Pattern::new(text).ok().filter(|_| !known.contains(&text));
        let is_meant = |name: &&&str| pattern.as_ref().map_or(**name == text, |pattern| pattern.matches(name));
        let names = Vec::from_iter(known.iter().filter(is_meant));
        if names.is_empty() {
            return Err(Error::UnknownStack {
                name: text.to_owned(),
                known: known.iter().map(ToString::to_string).collect(),
            });
        }
        meant.extend(names);
    }
    Ok(known.iter().filter(|name| meant.contains(*name)).map(ToString::to_string).collect())
}
