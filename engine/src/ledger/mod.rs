//! The committed record of states, guards and variables, which lets the safety rules work in a fresh clone.

mod converted;
mod file;
mod local;
mod open;
mod update;

use std::collections::{BTreeSet, HashMap};
use std::env;
use std::path::{self, Path, PathBuf};

pub use self::converted::Original;
pub use self::file::LEDGER;
use self::file::{Declared, Entries, Name};
pub use self::open::OpenLedger;
use crate::address::Address;
use crate::files::{FolderLock, resolved};
use crate::judge::ownership;
use crate::process::Environment;
use crate::program::{LOCAL, Place, Program, Stack, StateId, matching_stacks};
use crate::report::{DroppedStack, Error, Result};

/// Recorded in place of an output folder's path if that path is valid on only one machine.
const ELSEWHERE: &str = "(outside the project)";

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
    pub(crate) project: PathBuf,
    output: PathBuf,
    /// All the output folders that the program wrote, if it has just run.
    written: Option<BTreeSet<PathBuf>>,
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

    /// Like [`of`](Self::of), but the file is in `project`, wherever the output folder is.
    pub fn in_project(project: impl Into<PathBuf>, output_folder: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), output: output_folder.into(), written: None }
    }

    /// Records that the program has just run and written these output `folders`. Stacks in other folders count as
    /// dropped.
    #[doc(hidden)]
    #[must_use]
    pub fn after_writing(mut self, folders: BTreeSet<PathBuf>) -> Self {
        self.written = Some(folders);
        self
    }

    /// The file, which need not exist.
    pub fn path(&self) -> PathBuf {
        self.project.join(LEDGER)
    }

    /// Updates the ledger from the current output, and returns whether the file changed.
    ///
    /// It is an error if the program gives two stacks one state.
    pub fn update(&self) -> Result<bool> {
        Ok(self.review()?.0)
    }

    /// Both [`update`](Self::update) and [`dropped`](Self::dropped).
    #[doc(hidden)]
    pub fn review(&self) -> Result<(bool, Vec<DroppedStack>)> {
        let open = self.open(&self.program()?)?;
        Ok((open.has_changed(), open.dropped))
    }

    /// The stacks that have left the program or changed their backend, and whose old states may still hold resources.
    /// Those that were [forgotten](Self::forget) are left out. Nothing is written.
    pub fn dropped(&self) -> Result<Vec<DroppedStack>> {
        let program = self.program()?;
        let dropped = self.take_in(&mut file::read(&self.path())?, &program);
        Ok(dropped.iter().map(|declared| self.describe(declared, &program)).collect())
    }

    /// Confirms that the stack's state was dropped, deleted or given to another stack on purpose. No state is touched.
    /// If the stack is still in the program, only its selected workspace is forgotten.
    ///
    /// A stack that has moved to another backend or output folder must have its states there from then on.
    pub fn forget(&self, stack: &str) -> Result<()> {
        self.forget_all(&[stack])
    }

    /// Expands `patterns` to the names of the program's stacks and of dropped stacks. A name without wildcards is
    /// returned as it is.
    #[doc(hidden)]
    pub fn matching(&self, patterns: &[String]) -> Result<Vec<String>> {
        let (program, dropped) = (self.program()?, self.dropped()?);
        let known = Vec::from_iter(program.stacks.iter().map(|it| &*it.name).chain(dropped.iter().map(|it| &*it.name)));
        let (wild, plain): (Vec<_>, Vec<_>) = patterns.iter().cloned().partition(|it| it.contains(['*', '?', '[']));
        Ok([plain, matching_stacks(&wild, &known)?].concat())
    }

    /// Like [`forget`](Self::forget), for all of `stacks` or for none.
    #[doc(hidden)]
    pub fn forget_all(&self, stacks: &[&str]) -> Result<()> {
        let program = self.program()?;
        let others = self.open(&program)?.dropped;
        let others = Vec::from_iter(others.iter().map(|it| format!("{:?}", it.name))).join(", ");
        let refusal = |stack: &str| {
            format!(
                "there is no state to forget of a stack {stack:?}. Stacks that have left the program: {}. To forget that \
                 an address was guarded, name it with --guard",
                if others.is_empty() { "none" } else { &others }
            )
        };
        self.change_each(stacks, |entries, stack| self.forget_state(entries, &program, stack), refusal)
    }

    fn forget_state(&self, entries: &mut Entries, program: &Program, stack: &str) -> Result<()> {
        let selected = program.find(stack).map(Stack::workspace).transpose()?;
        let dropped = Vec::from_iter(self.take_in(entries, program).into_iter().filter(|it| it.name.stack == stack));
        if let Some(workspace) = &selected
            && dropped.is_empty()
            && entries.conversion.forget(workspace)
        {
            return Ok(());
        }
        for (declared, marks) in &mut entries.backends {
            marks.forgotten |= dropped.contains(declared);
            marks.was.take_if(|was| was == stack);
        }
        if let Some(present) = program.find(stack) {
            dropped.iter().for_each(|left| self.expect_at_new_place(entries, left, present));
        }
        let is_meant = |state: &StateId| match &selected {
            Some(workspace) => dropped.is_empty() && (state.workspace == *workspace || state.backend == "remote"),
            None => true,
        };
        entries.applied.retain(|state, owners| {
            owners.retain(|owner| owner.stack != stack || !is_meant(state));
            !owners.is_empty()
        });
        self.take_in(entries, program);
        Ok(())
    }

    /// Removes the guard from `address`, which the program no longer declares, so that its object may be destroyed.
    pub fn forget_guard(&self, stack: &str, address: &str) -> Result<()> {
        self.forget_guard_of_all(&[stack], address)
    }

    /// Like [`forget_guard`](Self::forget_guard), for all of `stacks` or for none.
    #[doc(hidden)]
    pub fn forget_guard_of_all(&self, stacks: &[&str], address: &str) -> Result<()> {
        let (program, parsed) = (self.program()?, Address::parse(address).map(|it| it.without_keys()));
        self.open(&program)?;
        let forget = |entries: &mut Entries, stack: &str| {
            let guards = entries.guards.entry(self.name(stack)).or_default();
            guards.retain(|guarded| parsed.as_ref().is_none_or(|named| !named.contains(guarded)));
            self.take_in(entries, &program);
            Ok(())
        };
        self.change_each(stacks, forget, |stack| {
            format!(
                "the ledger lists no guard on {address:?} of the stack {stack:?} that the program has stopped declaring"
            )
        })
    }

    /// Makes `edit` for each of `stacks`, in one write. If it changes nothing for a stack, the error is that stack's `refusal`.
    fn change_each(
        &self,
        stacks: &[&str],
        edit: impl Fn(&mut Entries, &str) -> Result<()>,
        refusal: impl Fn(&str) -> String,
    ) -> Result<()> {
        let _lock = self.lock()?;
        let mut entries = file::read(&self.path())?;
        for stack in BTreeSet::from_iter(stacks) {
            let before = entries.clone();
            edit(&mut entries, stack)?;
            if entries == before {
                return Err(Error::refused(refusal(stack)));
            }
        }
        file::write(&self.path(), &entries)
    }

    /// Records that the program only sometimes makes the stacks that match `pattern`, such as `pr-*`. Their absence
    /// then stops no run.
    pub fn mark_optional(&self, pattern: &str) -> Result<()> {
        let refused = |reason: &dyn std::fmt::Display| Error::refused(format!("{pattern:?} {reason}"));
        glob::Pattern::new(pattern).map_err(|error| refused(&format!("is no pattern: {error}")))?;
        let program = self.program()?;
        let dropped = self.open(&program)?.dropped;
        let is_known = program.find(pattern).is_some()
            || dropped.iter().any(|it| it.name == pattern)
            || file::read(&self.path())?.is_optional(pattern);
        if !is_known && !pattern.contains(['*', '?', '[']) {
            return Err(refused(&"is no stack of the program, nor one that has left it"));
        }
        let mark = |entries: &mut Entries| {
            entries.optional.insert(pattern.to_owned());
            self.take_in(entries, &program);
        };
        self.change(mark).map(drop)
    }

    fn program(&self) -> Result<Program> {
        Program::read(&self.output, &Environment::default())
    }

    fn lock(&self) -> Result<FolderLock> {
        FolderLock::take(&self.project).map_err(Error::file(&self.path()))
    }

    /// Edits the file under its lock. Returns the new entries and the result of `edit`.
    fn change<T>(&self, edit: impl FnOnce(&mut Entries) -> T) -> Result<(Entries, T)> {
        let _lock = self.lock()?;
        let before = file::read(&self.path())?;
        let mut after = before.clone();
        let value = edit(&mut after);
        if after != before {
            file::write(&self.path(), &after)?;
        }
        Ok((after, value))
    }

    fn name(&self, stack: &str) -> Name {
        let folder = self.portable(&self.output);
        let is_rooted = Path::new(&folder).has_root() || folder.starts_with('~');
        Name { folder: if is_rooted { ELSEWHERE.to_owned() } else { folder }, stack: stack.to_owned() }
    }

    fn declared(&self, name: Name, stack: &Stack) -> Declared {
        let Some(backend) = stack.declared_backend() else {
            return Declared { name, backend: LOCAL.to_owned(), place: Place::new() };
        };
        let mut place = backend.place();
        for path in place.values_mut().filter(|path| backend.kind == LOCAL && !path.contains("${")) {
            *path = self.portable(&stack.path.join(&path));
        }
        Declared { name, backend: backend.kind.clone(), place }
    }

    /// Whether the backend is local with a path in the output folder. Synthesis moves such a state to its stack's own
    /// state folder, so two stacks with that path do not share a state.
    fn is_in_output(&self, declared: &Declared) -> bool {
        let is_inside = |path: &String| resolved(&self.local_path(path)).starts_with(resolved(&self.output));
        declared.backend == LOCAL && declared.place.get("path").is_some_and(is_inside)
    }

    fn portable_id(&self, state: &StateId) -> StateId {
        let mut state = state.clone();
        if state.backend == LOCAL {
            state.place.values_mut().for_each(|path| *path = self.portable(Path::new(path)));
        }
        state
    }

    /// Writes `path` so that it is valid on other machines: relative to the project if it lies in the project or is
    /// written through it, or else relative to `~` if it lies in the home folder.
    fn portable(&self, path: &Path) -> String {
        let (project, real) = (resolved(&self.project), resolved(path));
        let ways = [&self.project, &project].map(|project| path::absolute(Path::new(".").join(project)));
        let written = path::absolute(Path::new(".").join(path)).unwrap_or_default();
        let is_near = real.starts_with(&project) || ways.iter().flatten().any(|project| written.starts_with(project));
        let at_home = env::home_dir().and_then(|home| Some(Path::new("~").join(real.strip_prefix(home).ok()?)));
        let path = if is_near { pathdiff::diff_paths(&real, &project) } else { at_home }.unwrap_or(real);
        let text = path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
        if text.is_empty() { ".".to_owned() } else { text }
    }

    fn local_path(&self, portable: &str) -> PathBuf {
        let at_home = portable.strip_prefix("~/").zip(env::home_dir()).map(|(rest, home)| home.join(rest));
        at_home.unwrap_or_else(|| self.project.join(portable))
    }
}

/// Refuses two stacks that have the same state, if the program's own backend settings are enough to tell.
fn check_declared_places(program: &Program) -> Result<()> {
    let mut users = HashMap::<String, &Stack>::new();
    for stack in program.stacks.iter().filter(|stack| !stack.may_share_backend) {
        let backend = stack.configured_backend();
        let state = backend.state_id(&stack.path, &stack.environment, &stack.workspace()?);
        if let Some(state) = state
            && backend.is_complete()
            && let Some(first) = users.insert(state.to_string(), stack)
        {
            return Err(ownership::shared(&first.name, &stack.name, &state));
        }
    }
    Ok(())
}
