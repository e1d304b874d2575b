//! What lies beside a configuration: local modules, templates, scripts, variable files and the lock file.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::lock_file::LockFile;
use super::rust::program::{FILES_FOLDER, OUTPUT_FOLDER};
use crate::hcl::files::FileName;
use crate::hcl::{Configuration, Role};
use crate::project::Edits;
use crate::support::error::Error;
use crate::support::note::{Location, Note};
use crate::support::paths::{list, normalize};

/// Names that the project has a use of its own for.
const PROJECT_FOLDERS: [&str; 6] = ["src", "generated", "schemas", "target", FILES_FOLDER, OUTPUT_FOLDER];

/// Links can lead in circles.
const MAX_LEVELS: usize = 32;

pub struct Files {
    input: PathBuf,
    out: PathBuf,
    /// The top-level folders that hold local modules. They are copied to the same place in the project.
    module_roots: HashSet<String>,
    pub lock_file: LockFile,
    /// Whether anything went into the folder that the program copies beside its output.
    pub has_companions: bool,
}

impl Files {
    /// Copies whatever in `input` the configuration names, and says what it leaves.
    pub fn carry(
        input: &Path,
        out: &Path,
        config: &Configuration,
        edits: &mut Edits,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let modules = config.items.iter().filter(|item| item.role == Role::Module);
        let sources: Vec<_> = modules.filter_map(|item| item.block.body.get("source")).collect();
        let local_sources = sources.iter().filter_map(|source| source.text()).filter(|it| it.starts_with("./"));
        let module_roots = local_sources.filter_map(|source| first_name(Path::new(source)));
        let mut files = Self {
            input: input.to_owned(),
            out: out.to_owned(),
            module_roots: module_roots.filter(|name| !PROJECT_FOLDERS.contains(&name.as_str())).collect(),
            lock_file: LockFile::default(),
            has_companions: false,
        };

        let others = config.expressions().filter(|expr| !sources.iter().any(|source| std::ptr::eq(*source, *expr)));
        let mut named = HashSet::new();
        for (text, span) in others.filter_map(|expr| Some((expr.text()?, &expr.span))) {
            named.extend(text.split(['/', '\\', ' ', '\n', '"', '\'']));
            if text.trim_start_matches('/').starts_with("../") {
                notes.push(span.note(format_args!("a relative path now starts in {OUTPUT_FOLDER}. Check this one.")));
            }
        }
        let mut left = Vec::new();
        for name in list(input)? {
            let (path, is_module) = (input.join(&name), files.module_roots.contains(&name));
            if is_module {
                copy(&path, &out.join(&name), edits, 0)?;
            }
            if name == LockFile::NAME {
                files.lock_file = LockFile::read(&path)?;
                copy(&path, &out.join(OUTPUT_FOLDER).join(&name), edits, 0)?;
            } else if name.ends_with(".tfstate") || name == "terraform.tfstate.d" {
                let message = format!("state is never copied. Move it to {}.", out.join(OUTPUT_FOLDER).display());
                notes.push(Location::of_file(&path).note(message));
            } else if is_skipped(&name) || (FileName::parse(&name).is_some() && path.is_file()) {
                continue;
            } else if named.contains(name.as_str()) || name.trim_end_matches(".json").ends_with(".tfvars") {
                copy(&path, &out.join(FILES_FOLDER).join(&name), edits, 0)?;
                files.has_companions = true;
            } else if !is_module && !name.starts_with('.') {
                left.push(name);
            }
        }
        if !left.is_empty() {
            let message = format!("not copied, since no string names them: {}", left.join(", "));
            notes.push(Location::of_file(input).note(message));
        }
        Ok(files)
    }

    /// Where a local module now is: in the project if it was copied, and otherwise where it was.
    pub fn module_folder(&self, source: &Path) -> Result<PathBuf, Error> {
        let was_copied = first_name(source).is_some_and(|name| self.module_roots.contains(&name));
        normalize(&if was_copied { &self.out } else { &self.input }.join(source))
    }
}

/// The first name of a relative path that never goes up.
fn first_name(path: &Path) -> Option<String> {
    let mut names = path.components().filter(|it| *it != Component::CurDir).map(|it| it.as_os_str().to_string_lossy());
    names.next().filter(|_| path.components().all(|it| it != Component::ParentDir)).map(Into::into)
}

fn is_skipped(name: &str) -> bool {
    [".terraform", ".git"].contains(&name) || name.contains(".tfstate")
}

fn copy(from: &Path, to: &Path, edits: &mut Edits, level: usize) -> Result<(), Error> {
    if level > MAX_LEVELS {
        return Err(Error::in_file(from, format!("folders nest deeper than {MAX_LEVELS} levels, the limit")));
    }
    if from.is_dir() {
        edits.create_folder(to)?;
        let mut names = list(from)?.into_iter().filter(|name| !is_skipped(name));
        return names.try_for_each(|name| copy(&from.join(&name), &to.join(&name), edits, level + 1));
    }
    if from.is_file() {
        edits.write(to, fs::read(from).map_err(Error::io("read", from))?)?;
        // A script stays executable. One that is read-only could not be copied over the last copy.
        let permissions = from.metadata().map_err(Error::io("read", from))?.permissions();
        if !permissions.readonly() {
            fs::set_permissions(to, permissions).map_err(Error::io("write", to))?;
        }
    }
    Ok(())
}
