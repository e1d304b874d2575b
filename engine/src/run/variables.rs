//! The values of variables that each stack gets.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::files::{self, Scratch, children, locked};
use crate::process::{Argument, Arguments};
use crate::program::{Stack, is_loaded_by_itself, variables_in, variables_only};
use crate::report::{Error, Result, plain};

/// The sources of variable values for one command.
pub struct Variables {
    /// The `-var` and `-var-file` among its arguments.
    arguments: Arguments,
    /// The files beside `Cargo.toml` that an engine would load if it ran there, in the engines' order.
    project_files: Vec<PathBuf>,
    /// The same files beside each `Cargo.toml` further up. They are not loaded.
    outer_files: Vec<PathBuf>,
    read: Mutex<HashMap<PathBuf, VariableFile>>,
}

#[derive(Clone)]
struct VariableFile {
    /// Where the engine is to read it.
    path: PathBuf,
    /// By variable name, the value as a literal.
    values: BTreeMap<String, String>,
}

/// The sources of variable values for one stack.
#[derive(Default)]
pub struct Given {
    pub project_files: Arguments,
    pub arguments: Arguments,
    /// By variable name, where each value comes from. This includes values from the environment and from copied files.
    pub origins: BTreeMap<String, String>,
}

impl Given {
    pub fn all(&self) -> Arguments {
        self.project_files.and(&self.arguments)
    }
}

impl Variables {
    /// `project` is the folder of the program's `Cargo.toml`.
    pub fn new(arguments: &Arguments, project: Option<&Path>) -> Self {
        let outer =
            project.into_iter().flat_map(|it| it.ancestors().skip(1)).filter(|it| it.join("Cargo.toml").is_file());
        Self {
            arguments: arguments.keeping(Argument::sets_variables),
            project_files: project.map(loaded_in).unwrap_or_default(),
            outer_files: outer.flat_map(loaded_in).collect(),
            read: Mutex::default(),
        }
    }

    /// Refuses a variable of `stack` that has a value only in a file beside an outer `Cargo.toml`, such as a
    /// workspace's.
    pub fn check_outer_files(&self, stack: &Stack, given: &Given) -> Result<()> {
        let is_unset = |name: &String| stack.root.declarations.has_variable(name) && !given.origins.contains_key(name);
        for file in &self.outer_files {
            // A file that cannot be read may belong to something else.
            if let Some(name) = variables_in(file).unwrap_or_default().into_keys().find(is_unset) {
                return Err(Error::refused(plain(&format!(
                    "{} sets {name}, but only the files beside the program's own Cargo.toml are loaded. Set it \
                     there, or name the file with -var-file",
                    file.display()
                ))));
            }
        }
        Ok(())
    }

    /// Refuses a `-var` that would reach none of the `stacks`.
    pub fn check(&self, stacks: &[&Stack]) -> Result<()> {
        for argument in self.arguments.iter().filter(|it| it.is("var")) {
            let name =
                argument.variable().ok_or_else(|| Error::refused("-var takes NAME=VALUE, and one has no `=`"))?;
            if !stacks.iter().any(|stack| stack.root.declarations.has_variable(name)) {
                let names = Vec::from_iter(stacks.iter().map(|stack| stack.name.as_str())).join(", ");
                return Err(Error::refused(format!(
                    "-var names var.{name}, which none of the stacks {names} declares"
                )));
            }
        }
        Ok(())
    }

    /// Adds a value that the user has typed in answer to a question.
    pub fn answer(&mut self, name: &str, value: &str) {
        self.arguments = self.arguments.and(&Arguments::hidden(&[format!("-var={name}={value}")]));
    }

    /// Each name that the files beside `Cargo.toml` have been found to set, with its file.
    pub fn in_project_files(&self) -> impl Iterator<Item = (String, &Path)> {
        self.project_files.iter().flat_map(|file| {
            let values = locked(&self.read).get(file).map(|read| read.values.clone()).unwrap_or_default();
            values.into_keys().map(|name| (name, file.as_path()))
        })
    }

    /// The variables that reach `stack`. A `-var`, or a file beside `Cargo.toml`, reaches the stacks that declare what
    /// it sets. A `-var-file` reaches every stack.
    pub fn of(&self, stack: &Stack, scratch: &Scratch) -> Result<Given> {
        let (mut given, declarations) = (Given::default(), &stack.root.declarations);
        for name in stack.environment.vars().into_keys().filter_map(|name| name.into_string().ok()) {
            given.origins.extend(name.strip_prefix("TF_VAR_").map(|variable| (variable.to_owned(), name.clone())));
        }
        let mut take = |file: &Path| -> Result<VariableFile> {
            let read = self.read(file, scratch)?;
            given.origins.extend(read.values.keys().map(|name| (name.clone(), file.display().to_string())));
            Ok(read)
        };
        let mut copied = BTreeMap::new();
        for copy in stack.copies.iter().filter(|name| is_loaded_by_itself(name)) {
            let names = take(&stack.path.join(copy))?.values.into_keys();
            copied.extend(names.filter(|name| declarations.has_variable(name)).map(|name| (name, copy)));
        }
        let (mut project_files, mut arguments) = (Vec::new(), Vec::new());
        for file in &self.project_files {
            let read = take(file)?;
            // Either may be meant to override the other: as a stack's own value, or as this checkout's.
            if let Some((name, copy)) = read.values.keys().find_map(|name| copied.get_key_value(name)) {
                return Err(Error::refused(plain(&format!(
                    "{} sets {name}, and so does the {copy} that the stack {:?} copies. Take it out of one of them. A \
                     value that most stacks share can be the variable's `default`",
                    file.display(),
                    stack.name
                ))));
            }
            let own = read.values.keys().filter(|name| declarations.has_variable(name)).count();
            if own == read.values.len() && own > 0 {
                project_files.extend(["-var-file".into(), read.path]);
            } else if own > 0 {
                // The engine would warn of each value that is meant for another stack.
                let folder = scratch.path(format!("variables-of-{}", stack.file_name()));
                let part = folder.join(file.file_name().unwrap_or_default());
                files::replace(&part, variables_only(&read.path, |name| declarations.has_variable(name))?.as_bytes())?;
                project_files.extend(["-var-file".into(), part]);
            }
        }
        for argument in self.arguments.iter() {
            if let Some(file) = argument.value_of("var-file") {
                arguments.push(argument.with_file(&take(&stack.path.join(file))?.path));
            } else if argument.variable().is_none_or(|name| declarations.has_variable(name)) {
                arguments.push(argument.clone());
            }
        }
        given
            .origins
            .extend(self.arguments.iter().filter_map(|it| Some((it.variable()?.to_owned(), "-var".to_owned()))));
        Ok(Given {
            project_files: Arguments::hidden(&project_files),
            arguments: arguments.into_iter().collect(),
            ..given
        })
    }

    /// By the name of each file beside `Cargo.toml`, a digest of the values that it puts into a plan of `stack`, or
    /// `None` if there are none. No plan holds an ephemeral value, so that may change.
    pub fn digests(&self, stack: &Stack, scratch: &Scratch) -> Result<BTreeMap<String, Option<String>>> {
        let planned = stack.root.declarations.variables().filter(|(_, block)| !block.is_ephemeral);
        let planned = BTreeSet::from_iter(planned.map(|(name, _)| name));
        let digest = |file: &PathBuf| {
            let mut values = self.read(file, scratch)?.values;
            values.retain(|name, _| planned.contains(name.as_str()));
            let digest = (!values.is_empty()).then(|| files::digest(serde_json::json!(values).to_string()));
            Ok((file.file_name().unwrap_or_default().display().to_string(), digest))
        };
        self.project_files.iter().map(digest).collect()
    }

    /// Reads which variables a file sets. The engine is given a private copy if the file is a pipe, which can be read
    /// only once, or is not plain UTF-8.
    fn read(&self, file: &Path, scratch: &Scratch) -> Result<VariableFile> {
        let (file, mut read) = (&std::path::absolute(file).map_err(Error::file(file))?, locked(&self.read));
        if let Some(known) = read.get(file) {
            return Ok(known.clone());
        }
        // The copy keeps the file's name, which tells the engine whether it is JSON.
        let copy = scratch.path(format!("variables-{}", read.len())).join(file.file_name().unwrap_or_default());
        let (bytes, mut path) = (fs::read(file).map_err(Error::file(file))?, file);
        if !file.is_file() {
            files::replace(&copy, &bytes[..])?;
            path = &copy;
        }
        let (values, (text, ..)) = (variables_in(path)?, encoding_rs::UTF_8.decode(&bytes));
        if text.as_bytes() != bytes {
            files::replace(&copy, text.as_bytes())?;
            path = &copy;
        }
        Ok(read.entry(file.clone()).or_insert(VariableFile { path: path.clone(), values }).clone())
    }
}

/// The files that an engine would load if it ran in `folder`, in the engines' order.
fn loaded_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = children(folder);
    files.retain(|file| file.file_name().is_some_and(|name| is_loaded_by_itself(&name.to_string_lossy())));
    files.sort_by_key(|file| !file.ends_with("terraform.tfvars") && !file.ends_with("terraform.tfvars.json"));
    files
}
