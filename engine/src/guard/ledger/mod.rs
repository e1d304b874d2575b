//! What the guards remember across clones.

mod census;
mod file;
mod upkeep;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use self::census::Present;
pub use self::file::LEDGER;
use self::file::{Entries, State};
pub use self::upkeep::Contents;
use super::last_apply::LastApply;
use crate::files::resolved;
use crate::stack::Stack;
use crate::summary::plain;
use crate::{Error, FolderLock, Manifest, Result};

/// `terrabind-ledger.jsonl`, which lists where a project's stacks keep their states and what `prevent_destroy` guards.
///
/// It holds no credentials, and belongs in version control. Each run of a [`Deployment`](crate::Deployment) keeps it up
/// to date, and it is made only once there is something to list.
///
/// ```no_run
/// use terrabind_engine::Ledger;
///
/// for stack in Ledger::of("terraform.out").dropped()? {
///     eprintln!("warning: {stack}");
/// }
/// # Ok::<(), terrabind_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ledger {
    project: PathBuf,
    output: PathBuf,
    /// When each other output folder was modified, before the program ran.
    watched: BTreeMap<String, SystemTime>,
}

/// A state that may hold resources, and that no stack of the program has any more. It displays as what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DroppedStack {
    /// The stack that had the state.
    pub name: String,
    /// Its output folder, from the project.
    pub folder: PathBuf,
    /// The backend and its place, in words.
    pub backend: String,
    #[serde(skip)]
    left: Left,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Left {
    Program,
    Backend,
    OtherFolder,
}

impl Ledger {
    /// The ledger for the stacks in `output_folder`. It lies in the nearest cargo package around them. If there is
    /// none, or the folder is within cargo's `target`, it lies in the folder itself.
    pub fn of(output_folder: impl AsRef<Path>) -> Self {
        let output = resolved(output_folder.as_ref());
        let mut around = output.ancestors().take_while(|folder| !folder.join("CACHEDIR.TAG").exists());
        let project = around.find(|folder| folder.join("Cargo.toml").is_file()).unwrap_or(&output).to_owned();
        Self::in_project(project, output)
    }

    /// The same with the file in `project`, wherever the output folder is.
    pub fn in_project(project: impl Into<PathBuf>, output_folder: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), output: output_folder.into(), watched: BTreeMap::new() }
    }

    /// Takes down what the program is about to replace. Another output folder that it leaves alone counts as gone.
    #[doc(hidden)]
    #[must_use]
    pub fn before_synthesis(mut self) -> Self {
        LastApply::presume(&self.output);
        let states = file::read(&self.path()).ok().flatten().unwrap_or_default().states;
        let stamp = |state: State| Some((state.name.folder.clone(), self.modified(&state.name.folder)?));
        self.watched = states.into_keys().filter_map(stamp).collect();
        self
    }

    /// The file, which need not exist.
    pub fn path(&self) -> PathBuf {
        self.project.join(LEDGER)
    }

    /// Takes in what is synthesized now, and tells whether that changed the file.
    pub fn update(&self) -> Result<bool> {
        self.update_with(&self.synthesized()?)
    }

    /// The stacks that have left the program, or their backends, and that nobody has settled. Nothing is written.
    pub fn dropped(&self) -> Result<Vec<DroppedStack>> {
        self.dropped_from(&self.synthesized()?)
    }

    /// Says that the stack is meant to be gone, or to have moved, or that another is meant to take its state over.
    /// No state is touched.
    pub fn forget(&self, stack: &str) -> Result<()> {
        let stacks = self.synthesized()?;
        self.update_with(&stacks)?;
        let was_listed = self.change(|entries, is_new| {
            let dropped = self.census(entries, is_new, &stacks);
            dropped.iter().filter(|it| it.name.stack == stack).for_each(|it| _ = entries.states.remove(it));
            entries.states.values_mut().for_each(|marks| _ = marks.was.take_if(|was| was == stack));
            self.take_census(entries, &stacks);
        })?;
        if LastApply::forget(&self.output, stack) || was_listed {
            return Ok(());
        }
        let dropped = Vec::from_iter(self.dropped_from(&stacks)?.iter().map(|it| format!("{:?}", it.name))).join(", ");
        let others = if dropped.is_empty() { "no stack" } else { &dropped };
        Err(Error::refused(format!(
            "there is nothing to forget of a stack {stack:?}; what has left the program is: {others}"
        )))
    }

    /// Says that the program makes the stack only at times, as for one value of an environment variable. Its absence is
    /// never pointed out again.
    pub fn mark_optional(&self, stack: &str) -> Result<()> {
        self.update()?;
        if file::read(&self.path())?.is_none_or(|entries| entries.states.keys().all(|it| it.name.stack != stack)) {
            return Err(Error::refused(format!("{} lists no backend of a stack {stack:?}", self.path().display())));
        }
        let mark = |entries: &mut Entries, _| {
            entries.states.iter_mut().filter(|it| it.0.name.stack == stack).for_each(|it| it.1.optional = true);
        };
        self.change(mark).map(drop)
    }

    /// [`dropped`](Self::dropped) and [`update`](Self::update), for stacks that are read already.
    pub(super) fn review(&self, stacks: &[Stack]) -> Result<(Vec<DroppedStack>, Result<bool>)> {
        let stacks = Vec::from_iter(stacks.iter().map(|it| self.present(self.name(&it.name), it.folder.path())));
        Ok((self.dropped_from(&stacks)?, self.update_with(&stacks)))
    }

    fn synthesized(&self) -> Result<Vec<Present>> {
        let stacks = Manifest::read(&self.output)?.stacks.into_iter();
        Ok(stacks.map(|stack| self.present(self.name(&stack.name), &self.output.join(stack.folder))).collect())
    }

    fn census(&self, entries: &mut Entries, is_new: bool, stacks: &[Present]) -> Vec<State> {
        if is_new {
            self.adopt_leftovers(entries, stacks);
        }
        self.take_census(entries, stacks)
    }

    fn update_with(&self, stacks: &[Present]) -> Result<bool> {
        self.change(|entries, is_new| _ = self.census(entries, is_new, stacks))
    }

    fn dropped_from(&self, stacks: &[Present]) -> Result<Vec<DroppedStack>> {
        let read = file::read(&self.path())?;
        let is_new = read.is_none();
        let describe = |State { name, backend, place }: State| {
            let settings =
                Vec::from_iter(place.iter().map(|(setting, value)| format!("{setting} {value:?}"))).join(", ");
            let left = match stacks.iter().any(|stack| stack.name == name) {
                true => Left::Backend,
                false if name == self.name(&name.stack) => Left::Program,
                false => Left::OtherFolder,
            };
            let backend = format!("{backend} backend{}{settings}", if settings.is_empty() { "" } else { " with " });
            DroppedStack { name: name.stack, folder: name.folder.into(), backend: plain(&backend), left }
        };
        Ok(self.census(&mut read.unwrap_or_default(), is_new, stacks).into_iter().map(describe).collect())
    }

    /// Tells whether `edit` changed anything. It is told whether there is no file yet.
    ///
    /// Only a change takes the lock, under which it is made again.
    fn change(&self, edit: impl Fn(&mut Entries, bool)) -> Result<bool> {
        let path = self.path();
        let edited = || -> Result<Option<Entries>> {
            let before = file::read(&path)?;
            let mut after = before.clone().unwrap_or_default();
            edit(&mut after, before.is_none());
            Ok((after != before.unwrap_or_default()).then_some(after))
        };
        if edited()?.is_none() {
            return Ok(false);
        }
        let _lock = FolderLock::take(&self.project).map_err(Error::file(&path))?;
        edited()?.map_or(Ok(false), |entries| file::write(&path, &entries).map(|()| true))
    }
}

/// For a shell.
pub fn forget_command(stack: &str) -> String {
    let name = plain(stack);
    let dashes = if name.starts_with('-') { "-- " } else { "" };
    format!("terrabind forget {dashes}{}", shlex::try_quote(&name).unwrap_or_default())
}

impl fmt::Display for DroppedStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, folder, backend, left } = self;
        match left {
            Left::Program => {
                write!(f, "the stack {name:?} has left the program, but its state in the {backend}")
            }
            Left::Backend => write!(f, "the stack {name:?} has left its state in the {backend}, which"),
            Left::OtherFolder => {
                write!(f, "the stack {name:?} is no longer synthesized into {folder:?}, but its state in the {backend}")
            }
        }?;
        write!(
            f,
            " may still hold resources. Bring it back and destroy it. If it is meant, as when the state was moved or never \
             applied, run `{}`; add --optional if the program makes it only at times",
            forget_command(name)
        )
    }
}
