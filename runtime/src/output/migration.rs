//! Moves local states to where their stacks look for them now.
//!
//! Each step moves one file whole, and the steps are worked out from what is on disk. So after a kill, the next synthesis
//! finds the steps that remain.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::files::{Failure, blame, replace};
use super::state_folder::{LocalPaths, backup_of};

#[derive(Default)]
pub struct Migration {
    /// The old and the new path of each file.
    steps: Vec<(PathBuf, PathBuf)>,
}

/// The name of each workspace but the default that has a folder under `paths`.
pub fn workspaces(paths: &LocalPaths) -> Vec<String> {
    let entries = fs::read_dir(&paths.workspaces).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.flat_map(|entry| entry.file_name().into_string()));
    names.sort();
    names
}

impl Migration {
    /// Moves the state of one workspace, with its backup.
    pub fn add_state(&mut self, workspace: &str, from: &LocalPaths, to: &LocalPaths) -> Result<(), Failure> {
        let (from, to) = (from.file(workspace), to.file(workspace));
        // A workspace that was never applied has a folder, but no state file.
        if workspace != "default" && !from.exists() && !to.with_file_name("").exists() {
            return self.add_folder(&from.with_file_name(""), &to.with_file_name(""));
        }
        if !backup_of(&to).exists() {
            self.add_file(backup_of(&from), backup_of(&to))?;
        }
        self.add_file(from, to)
    }

    /// Moves all that is in a folder.
    pub fn add_folder(&mut self, from: &Path, to: &Path) -> Result<(), Failure> {
        if from.is_dir() && !to.exists() {
            self.steps.push((from.to_owned(), to.to_owned()));
            return Ok(());
        }
        for entry in fs::read_dir(from).into_iter().flatten() {
            let name = entry.map_err(blame(from))?.file_name();
            match from.join(&name) {
                inner if inner.is_dir() => self.add_folder(&inner, &to.join(name))?,
                file => self.add_file(file, to.join(name))?,
            }
        }
        Ok(())
    }

    /// Adds the move of one file. It fails if a different file is already at `to`. An empty file counts as none, since
    /// the engines leave an empty file where there is no state.
    pub fn add_file(&mut self, from: PathBuf, to: PathBuf) -> Result<(), Failure> {
        if from == to || !from.is_file() {
            return Ok(());
        }
        let [old, new] = [&from, &to].map(|file| match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(blame(file)),
        });
        let (old, new) = (old?, new?);
        if old.is_empty() {
            return Ok(());
        }
        if !new.is_empty() && old != new {
            let refusal = format!(
                "this belongs in {} now, but another file is there. Keep the one that describes what is deployed, and \
                 move the other away",
                to.display()
            );
            return Err(Failure(from, io::Error::other(refusal)));
        }
        self.steps.push((from, to));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn run(&self) -> Result<(), Failure> {
        for (from, to) in &self.steps {
            move_whole(from, to).map_err(blame(from))?;
            // Remove the folders that are now empty, since the engine takes an empty folder for a workspace. This fails
            // for a folder that is not empty, as intended.
            _ = from.ancestors().skip(1).take(2).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

fn move_whole(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::rename(from, to) {
        // The output may be on another file system. A folder that is moved from there is an empty workspace, so it is
        // enough to create a folder of that name.
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && from.is_dir() => fs::create_dir(to),
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            replace(to, |staged| fs::copy(from, staged).and_then(|_| File::open(staged)?.sync_all()))?;
            fs::remove_file(from)
        }
        moved => moved,
    }
}
