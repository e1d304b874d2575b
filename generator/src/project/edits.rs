//! Changes to several files that succeed or fail together.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use terrabind_engine::FolderLock;

use crate::generate::emit::GeneratedFile;
use crate::generate::job::{Job, Layout};
use crate::generate::write::{Mode, Report, write};
use crate::support::error::Error;
use crate::support::stored::{self, replace};

/// Writes files at once, and undoes that when it is dropped without [`keep`](Self::keep).
#[derive(Default)]
pub struct Edits {
    undo: Vec<Undo>,
    emptied: BTreeSet<PathBuf>,
    /// Released last, after any undoing.
    locks: Vec<FolderLock>,
}

enum Undo {
    RemoveFolder(PathBuf),
    RemoveFile(PathBuf),
    Restore(PathBuf, Vec<u8>),
}

impl Edits {
    /// Waits until nobody else writes the project in `folder`, and keeps it so until these edits end.
    pub fn lock(&mut self, folder: &Path) -> Result<(), Error> {
        self.locks.push(FolderLock::take(folder).map_err(Error::io("open", folder))?);
        Ok(())
    }

    pub fn write(&mut self, path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
        if fs::read(path).is_ok_and(|old| old == content.as_ref()) {
            return Ok(());
        }
        self.remember(path)?;
        replace(path, content.as_ref()).map_err(Error::io("write", path))
    }

    /// Like [`write`](Self::write), and compressed if the file's name says so.
    pub fn store(&mut self, path: &Path, content: impl AsRef<[u8]>) -> Result<(), Error> {
        // Another release may compress otherwise, which is no reason for a change.
        if stored::read(path).is_ok_and(|old| old == content.as_ref()) {
            return Ok(());
        }
        self.write(path, stored::encode(path, content.as_ref()))
    }

    /// Removes a file, and on [`keep`](Self::keep) the folders that this empties.
    pub fn remove(&mut self, path: &Path) -> Result<(), Error> {
        self.remember(path)?;
        self.emptied.extend(path.parent().map(Path::to_owned));
        fs::remove_file(path).map_err(Error::io("remove", path))
    }

    /// Like [`Job::run`].
    pub fn generate(&mut self, job: &Job) -> Result<Report, Error> {
        self.write_generated(&job.out, job.layout, &job.files(&|_| {})?)
    }

    pub fn write_generated(&mut self, out: &Path, layout: Layout, files: &[GeneratedFile]) -> Result<Report, Error> {
        self.create_folder(out)?;
        write(out, layout, files, Mode::Write, &mut |path| self.remember(path))
    }

    /// Undoing will bring back what is at `path` now, whoever changes it.
    pub fn remember(&mut self, path: &Path) -> Result<(), Error> {
        path.parent().map_or(Ok(()), |folder| self.create_folder(folder))?;
        self.undo.push(match fs::read(path) {
            Ok(old) => Undo::Restore(path.to_owned(), old),
            Err(error) if error.kind() == ErrorKind::NotFound => Undo::RemoveFile(path.to_owned()),
            Err(error) => return Err(Error::io("read", path)(error)),
        });
        Ok(())
    }

    /// If the folder is new, undoing removes it with all that was put there since.
    pub fn create_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let missing: Vec<_> = folder.ancestors().take_while(|it| !it.as_os_str().is_empty() && !it.exists()).collect();
        for folder in missing.into_iter().rev() {
            match fs::create_dir(folder) {
                Ok(()) => self.undo.push(Undo::RemoveFolder(folder.to_owned())),
                // Such as `new/..`, which is not ours to remove.
                Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => {}
                Err(error) => return Err(Error::io("create", folder)(error)),
            }
        }
        Ok(())
    }

    pub fn keep(mut self) {
        self.undo.clear();
        for folder in self.emptied.iter().rev() {
            // Ends, as it should, at the first folder that still holds something.
            _ = folder.ancestors().try_for_each(fs::remove_dir);
        }
    }
}

impl Drop for Edits {
    fn drop(&mut self) {
        for undo in self.undo.drain(..).rev() {
            // The error that led here is the one to report.
            _ = match undo {
                Undo::RemoveFolder(path) => fs::remove_dir_all(path),
                Undo::RemoveFile(path) => fs::remove_file(path),
                Undo::Restore(path, content) => {
                    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| replace(&path, &content))
                }
            };
        }
    }
}
