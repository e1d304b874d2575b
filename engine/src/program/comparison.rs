//! Which stacks differ from those of an earlier revision of the program.
//!
//! A stack differs if any of these does: its output, a file that it names, the source of one of its binaries, or a
//! value that it reads from another stack. In doubt a stack differs: a needless plan costs time, but a missing one
//! leaves a change undeployed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::outline::Outline;
use super::{COPIES, Program, Stack, is_loaded_by_itself, variables_in};
use crate::files::{read_text, resolved};
use crate::process::{Arguments, Environment};
use crate::report::Result;

/// An earlier revision of a repository, in which the program has been run.
pub struct Revision {
    /// The working tree.
    pub repository: PathBuf,
    /// The folder that has the revision's files.
    pub checkout: PathBuf,
    /// The files and folders of the working tree that differ from the revision's, or that only one of the two has.
    pub changed_files: Vec<PathBuf>,
}

impl Revision {
    /// The names of the stacks in `output` that differ. `package` has the program, and `args` are those for the engine.
    pub fn changed_stacks(&self, package: &Path, output: &Path, args: &[OsString]) -> Result<BTreeSet<String>> {
        let environment = Environment::default();
        let (now, then) = (Program::read(output, &environment)?, Program::read(&self.earlier(output), &environment)?);
        let arguments = Arguments::new(&environment, "plan", args)?
            .and(&Arguments::in_variable(&environment, "TF_CLI_ARGS_apply")?);
        let changed_binaries = self.changed_binaries(&now);
        // By stack, the addresses whose values may change.
        let mut reached = HashMap::<&str, BTreeSet<String>>::new();
        for stack in &now.stacks {
            let outline = Outline::of(stack, [&self.repository; 2])?;
            let mut changed = match then.find(&stack.name) {
                Some(earlier) if !self.differs_as_a_whole(stack, earlier) => {
                    outline.differences(&Outline::of(earlier, [&self.checkout, &self.repository])?)
                }
                _ => BTreeSet::from([Outline::whole()]),
            };
            // A local state changes with every apply, so its path does not count as a file that the stack names.
            let backends = [Some(stack.configured_backend()), stack.declared_backend().cloned()];
            let states = Vec::from_iter(
                backends.iter().flatten().flat_map(|it| ["path", "workspace_dir"].map(|name| it.get(name))).flatten(),
            );
            let without_states =
                |text: &String| states.iter().fold(text.clone(), |text, path| text.replace(&format!("{path:?}"), ""));
            let naming =
                outline.0.iter().filter(|(_, text)| self.names_changed_file(&without_states(text), &[&stack.path]));
            changed.extend(naming.map(|(address, _)| address.clone()));
            changed.extend(self.changed_variables(stack, &resolved(package), &arguments));
            let rebuilt = stack.recipes.iter().filter(|recipe| changed_binaries.contains(recipe.variable.as_str()));
            changed.extend(rebuilt.map(|recipe| format!("var.{}", recipe.variable)));
            for read in &stack.reads {
                if reached.get(&*read.stack).is_some_and(|source| source.contains(&format!("output.{}", read.output))) {
                    changed.insert(format!("var.{}", read.variable));
                }
            }
            if !changed.is_empty() {
                reached.insert(&stack.name, outline.reached_from(changed));
            }
        }
        Ok(reached.into_keys().map(str::to_owned).collect())
    }

    /// Translates a `path` in the working tree to the same path in the earlier revision's checkout.
    pub fn earlier(&self, path: &Path) -> PathBuf {
        let path = resolved(path);
        path.strip_prefix(&self.repository).map_or(path.clone(), |within| self.checkout.join(within))
    }

    /// Whether the stack differs in something that belongs to no single element: its copied files, its lock file, or
    /// where its inputs come from.
    fn differs_as_a_whole(&self, stack: &Stack, earlier: &Stack) -> bool {
        let copied = stack.copies.iter().map(|name| stack.path.join(name));
        let lock_file = stack.path.join(".terraform.lock.hcl");
        let modules = stack.with_local_modules().modules;
        let mut files = modules.iter().flat_map(|module| module.files.iter().cloned()).chain(copied);
        // A module's own folder is covered by the element that calls it. This finds the files that a module names
        // outside its folder.
        let names_change = |file: PathBuf| {
            let folder = file.parent().unwrap_or(&stack.path);
            read_text(&file).is_ok_and(|text| self.names_changed_file(&text, &[folder, &stack.path]))
        };
        (&stack.source_choices, &stack.arrivals) != (&earlier.source_choices, &earlier.arrivals)
            || copies(stack) != copies(earlier)
            || (self.earlier(&lock_file).exists() && self.has_changed(&lock_file))
            || files.any(names_change)
    }

    /// The addresses of the stack's variables that a changed file sets, or whose value names a changed file.
    fn changed_variables(&self, stack: &Stack, package: &Path, arguments: &Arguments) -> Vec<String> {
        let is_loaded = |file: &&PathBuf| {
            file.parent() == Some(package)
                && file.file_name().is_some_and(|name| is_loaded_by_itself(&name.to_string_lossy()))
        };
        let present = crate::files::children(package);
        let in_project = present.iter().chain(&self.changed_files).filter(is_loaded).cloned();
        let mut names = BTreeSet::new();
        // A pipe is left out, since only the engine may read it.
        let named = arguments.values("var-file").map(|file| stack.path.join(file)).filter(|file| file.is_file());
        for file in in_project.chain(named) {
            let names_change = read_text(&file).is_ok_and(|text| self.names_changed_file(&text, &[&stack.path]));
            if names_change || self.has_changed(&file) {
                for version in [self.earlier(&file), file].iter().filter(|version| version.is_file()) {
                    match variables_in(version) {
                        Ok(set) => names.extend(set.into_keys()),
                        Err(_) => return vec![Outline::whole()],
                    }
                }
            }
        }
        let variables = stack.environment.vars();
        let given = variables
            .iter()
            .filter_map(|(name, value)| Some((name.to_str()?.strip_prefix("TF_VAR_")?, value.to_str()?)));
        for (name, value) in given.chain(arguments.values("var").filter_map(|setting| setting.split_once('='))) {
            if self.names_changed_file(value, &[&stack.path]) {
                names.insert(name.to_owned());
            }
        }
        names
            .iter()
            .filter(|name| stack.root.declarations.has_variable(name))
            .map(|name| format!("var.{name}"))
            .collect()
    }

    /// Whether `text` holds a path that leads to a changed file. Only absolute paths into the repository and paths with
    /// `..` count. The latter are tried from each of the `folders`.
    pub(super) fn names_changed_file(&self, text: &str, folders: &[&Path]) -> bool {
        let root = self.repository.to_string_lossy();
        let mut named = BTreeSet::new();
        if text.contains("dirname(") && text.contains("path.") {
            named.insert(self.repository.clone());
        }
        let mut end = 0;
        for (start, _) in BTreeMap::from_iter(text.match_indices("..").chain(text.match_indices(&*root))) {
            let rest = &text[start..];
            let is_path = rest.starts_with(&*root) || rest[2..].starts_with(['/', '"', '\\']);
            if start < end || !is_path || text[..start].ends_with('.') {
                continue;
            }
            // If a path is partly computed, or is followed by the next word of a command, only its folders up to that
            // point count.
            let length =
                rest.find(['"', '\\', '$', '%', '*', '?', '[', '{', '\n', ' ', '\'', ';']).unwrap_or(rest.len());
            let is_whole = length == rest.len() || rest[length..].starts_with(['"', '\\']);
            let path = if is_whole {
                &rest[..length]
            } else {
                rest[..length].rsplit_once('/').map_or("..", |(folder, _)| folder)
            };
            named.extend(folders.iter().map(|folder| resolved(&folder.join(path))));
            end = start + length;
        }
        self.leads_to_change(named)
    }

    /// Whether a changed file is at or within `path`, or `path` is within a changed folder. Git lists a submodule or an
    /// untracked folder as a whole.
    pub(super) fn has_changed(&self, path: &Path) -> bool {
        let path = resolved(path);
        self.changed_files.iter().any(|file| file.starts_with(&path) || path.starts_with(file))
    }

    /// Whether a changed file is within any of the paths in `seen`, or behind a symbolic link within them.
    pub(super) fn leads_to_change(&self, mut seen: BTreeSet<PathBuf>) -> bool {
        let mut pending = Vec::from_iter(seen.iter().cloned());
        while let Some(path) = pending.pop().filter(|_| !self.changed_files.is_empty()) {
            if self.has_changed(&path) {
                return true;
            }
            if path.starts_with(&self.repository) {
                let links = WalkDir::new(&path).into_iter().flatten().filter(|entry| entry.path_is_symlink());
                pending.extend(links.map(|link| resolved(link.path())).filter(|target| seen.insert(target.clone())));
            }
        }
        false
    }
}

/// The digest of each copied file, and whether it is executable.
fn copies(stack: &Stack) -> BTreeMap<String, (String, bool)> {
    #[derive(Deserialize)]
    struct Record {
        files: BTreeMap<String, String>,
    }
    let record = read_text(&stack.path.join(COPIES)).ok().and_then(|text| serde_json::from_str::<Record>(&text).ok());
    let described = |(name, digest): (String, String)| {
        let is_executable = which::which(resolved(&stack.path.join(&name))).is_ok();
        (name, (digest, is_executable))
    };
    record.into_iter().flat_map(|record| record.files).map(described).collect()
}
