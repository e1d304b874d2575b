//! Files that go beside the synthesized configuration.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use terrabind_untyped::StackData;
use terrabind_untyped::stack::ASSETS_FOLDER;

use super::Format;
use super::copy_record::{self, RECORD, Record, digest};
use super::files::{Failure, blame, create_folder_like, remove, replace, sweep};
use super::manifest::{MANIFEST, Placed, ROOT};
use super::state_folder::{BACKEND_FILES, LocalPaths, backup_of};
use crate::paths::{physical, relative};
use crate::{Finding, Stack, WarningKind};

impl Stack {
    /// Has [`synth`](Self::synth) copy the contents of `folder` beside the output, where the engine looks for
    /// templates, scripts and `.tfvars` files. Symbolic links are followed. Synthesis deletes a copy when you delete
    /// its original.
    ///
    /// If a local module is in `folder`, the stack calls the module's copy. The module's `path.module` is then what it
    /// would be for a configuration in `folder`, and a remote run gets the module too.
    ///
    /// Synthesis refuses a file that would take the place of state, of `.terraform` or its lock file, or of the output.
    /// It also stops rather than overwrite a file that it did not write, or a copy that someone has changed.
    ///
    /// ```
    /// # let root = tempfile::tempdir()?;
    /// # let (files, out) = (root.path().join("files"), root.path().join("terraform.out"));
    /// # std::fs::create_dir_all(files.join("scripts"))?;
    /// std::fs::write(files.join("scripts/boot.sh"), "true")?;
    ///
    /// let mut stack = terrabind::Stack::new("example");
    /// stack.copy_files(&files);
    /// stack.synth(&out)?;
    /// assert_eq!(std::fs::read_to_string(out.join("scripts/boot.sh"))?, "true");
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn copy_files(&mut self, folder: impl AsRef<Path>) {
        self.data.copied_folders.push(folder.as_ref().to_owned());
    }
}

/// Fails if a copied folder is missing, as writing the output would.
#[track_caller]
pub fn check_folders(stack: &StackData) -> crate::Result<()> {
    super::blamed(stack.copied_folders.iter().try_for_each(|folder| check_folder(folder)))
}

fn check_folder(folder: &Path) -> Result<(), Failure> {
    let explained = |cause: io::Error| io::Error::new(cause.kind(), format!("`copy_files` cannot read it: {cause}"));
    fs::read_dir(folder).map(drop).map_err(explained).map_err(blame(folder))
}

/// The files and folders to copy, and the earlier copies to remove. All of them are checked before any is changed.
#[derive(Default)]
pub struct Copies<'a> {
    /// The path of each original, by the path of its copy.
    wanted: BTreeMap<PathBuf, PathBuf>,
    folders: Vec<Folder<'a>>,
}

#[derive(Default)]
struct Folder<'a> {
    path: PathBuf,
    /// The stack in this folder, or `None` if no stack uses the folder any more.
    stack: Option<&'a StackData>,
    /// The copies that the folder will hold, and in `stale` the earlier copies to remove.
    record: Record,
    stale: Record,
    /// The copies that are about to be replaced, with their current digests.
    outdated: Record,
}

impl<'a> Copies<'a> {
    pub fn of(root: &Path, stacks: &[Placed<'a>]) -> Result<Self, Failure> {
        let mut all = Self::default();
        let mut folders = HashSet::new();
        if stacks.iter().any(|placed| !placed.stack.copied_folders.is_empty()) {
            for placed in stacks.iter().filter(|placed| placed.folder != ROOT) {
                folders.insert(comparable(&root.join(placed.folder))?);
            }
        }
        for Placed { stack, folder, .. } in stacks {
            let (to, mut own) = (root.join(folder), Self::default());
            for from in &stack.copied_folders {
                check_folder(from)?;
                if comparable(&to)?.starts_with(comparable(from)?) {
                    return Err(Failure(
                        from.clone(),
                        io::Error::other("a copied folder cannot hold the output folder"),
                    ));
                }
                let (home, kept) = (comparable(&to)?, own_paths(stack, &to)?);
                own.add(from, &to, &|path| kept.contains(path) || (path != home && folders.contains(path)))?;
            }
            let mut record = Record::new();
            for (copy, from) in own.wanted {
                if from.is_file() {
                    record.insert(relative(&to, &copy).replacen("./", "", 1), digest(&from).map_err(blame(&from))?);
                }
                all.wanted.insert(copy, from);
            }
            all.folders.push(Folder { path: to, stack: Some(stack), record, ..Folder::default() });
        }
        Ok(all)
    }

    /// Finds the copies whose originals are gone or have changed. A file that is not as synthesis wrote it is neither
    /// removed nor replaced.
    pub fn compare_with_earlier(&mut self, abandoned: &[PathBuf]) -> Result<Vec<Finding>, Failure> {
        self.folders.extend(abandoned.iter().map(|path| Folder { path: path.clone(), ..Folder::default() }));
        let mut warnings = Vec::new();
        for Folder { path, stack, record, stale, outdated } in &mut self.folders {
            let earlier = copy_record::read(path)?;
            for (name, wanted) in record.iter() {
                let file = path.join(name);
                // A link may be replaced without a check, since the file that it points to stays.
                let Some(present) = digest(&file).ok().filter(|it| it != wanted && !file.is_symlink()) else {
                    continue;
                };
                if earlier.get(name) != Some(&present) {
                    let refusal = "terrabind did not write what this file holds, and `copy_files` would replace it; \
                                   bring what you need of it into the original, and remove it";
                    return Err(Failure(file, io::Error::other(refusal)));
                }
                outdated.insert(name.clone(), present);
            }
            for (name, written) in earlier {
                let file = path.join(&name);
                if record.contains_key(&name) {
                    continue;
                }
                let Ok(present) = digest(&file) else { continue };
                let is_reserved = match stack {
                    Some(stack) => {
                        let own = own_paths(stack, path)?;
                        comparable(&file)?.ancestors().any(|place| own.contains(place))
                    }
                    None => false,
                };
                // Synthesis makes no links, so a file behind a link may be the original itself, and must not be
                // removed.
                let is_linked =
                    Path::new(&name).ancestors().any(|it| it.parent().is_some() && path.join(it).is_symlink());
                if is_linked || is_reserved {
                    continue;
                }
                if present == written {
                    stale.insert(name, written);
                } else if let Some(stack) = stack {
                    let message = format!(
                        "its original is gone, but the copy has been changed, so it would stay in force; remove {}",
                        file.display()
                    );
                    warnings.extend(stack.error(WarningKind::LeftoverCopy, &name, message, stack.settings.site));
                    record.insert(name, written);
                }
            }
        }
        Ok(warnings)
    }

    fn add(&mut self, from: &Path, to: &Path, is_kept: &dyn Fn(&Path) -> bool) -> Result<(), Failure> {
        for entry in fs::read_dir(from).map_err(blame(from))? {
            let name = entry.map_err(blame(from))?.file_name();
            let (from, to) = (from.join(&name), to.join(&name));
            let (kind, place) = (fs::metadata(&from).map_err(blame(&from))?, comparable(&to)?);
            let refusal = if place.ancestors().any(is_kept) {
                "its copy would take the place of state, or of a file of the engine's or terrabind's; move it away"
            } else if !kind.is_dir() && !kind.is_file() {
                "this is no file or folder"
            } else if to.exists() && to.is_dir() != kind.is_dir() {
                "of this and its earlier copy, one is a folder and one a file; remove the copy"
            } else if self.wanted.get(&to).is_some_and(|other| other.is_dir() != kind.is_dir()) {
                "another copied folder has this name too, once for a folder and once for a file; rename one"
            } else {
                self.wanted.insert(to.clone(), from.clone());
                if kind.is_dir() {
                    self.add(&from, &to, is_kept)?;
                }
                continue;
            };
            return Err(Failure(from, io::Error::other(refusal)));
        }
        Ok(())
    }

    /// The names of the copies that lie directly in a stack's `folder` and still have an original. The engine reads no
    /// files in subfolders by itself.
    pub fn names_in(&self, folder: &Path) -> Vec<&str> {
        let own = self.folders.iter().filter(|it| it.path == folder).flat_map(|it| it.record.keys());
        own.map(String::as_str)
            .filter(|name| !name.contains('/') && self.wanted.contains_key(&folder.join(name)))
            .collect()
    }

    /// Makes the copies, and updates the records. A record lists a copy before the copy is made, and keeps the old
    /// digest until the copy is replaced. So if synthesis is killed, each copy matches either the record or its
    /// original.
    pub fn copy(&self) -> Result<(), Failure> {
        for Folder { path, record, stale, outdated, .. } in &self.folders {
            copy_record::write(path, &joined(&[stale, record, outdated]))?;
        }
        self.copy_files()?;
        for Folder { path, record, stale, .. } in self.folders.iter().filter(|folder| !folder.outdated.is_empty()) {
            copy_record::write(path, &joined(&[stale, record]))?;
        }
        Ok(())
    }

    pub fn prune(&self) -> Result<(), Failure> {
        let pruned = Vec::from_iter(self.folders.iter().filter(|folder| !folder.stale.is_empty()));
        for Folder { path, record, stale, .. } in &pruned {
            for name in stale.keys().map(Path::new) {
                remove(&path.join(name)).map_err(blame(&path.join(name)))?;
                // Remove the parent folders that are now empty. This stops with an error at the first that is not, as
                // intended.
                let parents = name.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
                _ = parents.map(|parent| path.join(parent)).try_for_each(fs::remove_dir);
            }
            copy_record::write(path, record)?;
        }
        // Copy again, since pruning may have removed an empty folder that is wanted. Where the file system ignores
        // case, it may also have removed a file whose name only changed in case.
        if pruned.is_empty() { Ok(()) } else { self.copy_files() }
    }

    fn copy_files(&self) -> Result<(), Failure> {
        let content = |file: &Path| Some((fs::metadata(file).ok()?.permissions(), fs::read(file).ok()?));
        self.wanted.iter().try_for_each(|(to, from)| {
            match from.is_dir() {
                true => create_folder_like(from, to).inspect(|()| sweep(to)),
                false if content(to).is_some_and(|copy| Some(copy) == content(from)) => Ok(()),
                false => replace(to, |staged| fs::copy(from, staged).map(drop)),
            }
            .map_err(blame(from))
        })
    }
}

/// The entries of all `records`. If several list the same file, the last one wins.
fn joined(records: &[&Record]) -> Record {
    let mut all = Record::new();
    for &record in records {
        all.extend(record.clone());
    }
    all
}

/// The paths that the engine and terrabind use for a stack in `folder`, which no copy may take.
fn own_paths(stack: &StackData, folder: &Path) -> Result<HashSet<PathBuf>, Failure> {
    let mut names = vec![".terraform", ".terraform.lock.hcl", MANIFEST, RECORD, ASSETS_FOLDER];
    names.extend(BACKEND_FILES);
    // OpenTofu would read these in place of the output.
    names.extend(["main.tofu", "main.tofu.json"]);
    names.extend(Format::Json.file_names());
    names.extend(Format::Hcl.file_names());
    let mut paths = HashSet::new();
    for name in names {
        paths.insert(comparable(&folder.join(name))?);
    }
    for local in [Some(LocalPaths::default_in(folder)), LocalPaths::declared(stack, folder)].into_iter().flatten() {
        paths.extend([
            comparable(&backup_of(&local.state))?,
            comparable(&local.state)?,
            comparable(&local.workspaces)?,
        ]);
    }
    Ok(paths)
}

/// A form of `path` that is equal for any two paths of one file, even where the file system ignores case.
fn comparable(path: &Path) -> Result<PathBuf, Failure> {
    Ok(physical(path).map_err(blame(path))?.to_string_lossy().to_lowercase().into())
}
