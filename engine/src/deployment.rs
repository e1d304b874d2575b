use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;
use std::{fmt, fs};

use crate::arguments::Arguments;
use crate::console::Console;
use crate::files::Cache;
use crate::init::{Installer, Purpose};
use crate::run::{self, Audience};
use crate::stack::Stack;
use crate::{Engine, Error, Folder, Ledger, MANIFEST, Manifest, Operation, Plan, Result, Summary};

/// The stacks that a program synthesized into one folder, run in the order of their dependencies.
///
/// Every method runs `init` first if that is due, with the `-var` and `-var-file` among its `args`. It captures the
/// output and never prompts. An error about an element also names the Rust file and line that declared it.
///
/// Of several stacks, a `-var` or `-replace` reaches those that declare what it names.
///
/// ```no_run
/// use terrabind_engine::Engine;
///
/// let deployment = Engine::find()?.deployment("terraform.out")?;
/// deployment.apply(&[])?;
/// let shown = deployment.show("shop")?; // for `terrabind::State::from_json`
/// deployment.destroy(&[])?;
/// # Ok::<(), terrabind_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Deployment {
    pub(crate) engine: Engine,
    /// The folder that the program synthesized into.
    pub(crate) root: PathBuf,
    /// Also those that are not selected, in the order in which they are applied.
    pub(crate) stacks: Vec<Stack>,
    pub(crate) ledger: Ledger,
    pub(crate) init_args: InitArgs,
    pub(crate) parallel: usize,
    /// Whether the stacks were chosen by name.
    pub(crate) is_narrowed: bool,
    interrupt: Arc<AtomicBool>,
    synthesized: Option<SystemTime>,
}

#[derive(Clone)]
pub(crate) struct InitArgs(pub Vec<String>);

/// A backend's settings may be secret.
impl fmt::Debug for InitArgs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl Engine {
    /// This engine, at work on the stacks that were synthesized into `folder`.
    pub fn deployment(&self, folder: impl AsRef<Path>) -> Result<Deployment> {
        let root = folder.as_ref();
        Ok(Deployment {
            synthesized: synthesized(root),
            stacks: Stack::all(self, root, Manifest::read(root)?.stacks)?,
            engine: self.clone(),
            root: root.to_owned(),
            ledger: Ledger::of(root),
            init_args: InitArgs(Vec::new()),
            parallel: 1,
            is_narrowed: false,
            interrupt: Arc::default(),
        })
    }
}

fn synthesized(root: &Path) -> Option<SystemTime> {
    fs::metadata(root.join(MANIFEST)).and_then(|manifest| manifest.modified()).ok()
}

impl Deployment {
    /// Leaves out every stack but these, also those that they depend on.
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Result<Self> {
        names.iter().try_for_each(|name| self.stack(name.as_ref()).map(drop))?;
        for stack in &mut self.stacks {
            stack.is_selected = names.iter().any(|name| name.as_ref() == stack.name);
        }
        self.is_narrowed = true;
        Ok(self)
    }

    /// Takes in again every stack that these depend on, directly or not.
    #[must_use]
    pub fn with_dependencies(mut self) -> Self {
        let mut needed = HashSet::new();
        for stack in self.stacks.iter_mut().rev() {
            stack.is_selected |= needed.contains(&stack.name);
            needed.extend(stack.depends_on.iter().filter(|_| stack.is_selected).cloned());
        }
        self
    }

    /// Takes in again every stack that depends on these, directly or not.
    #[must_use]
    pub fn with_dependents(mut self) -> Self {
        let mut taken = HashSet::new();
        for stack in &mut self.stacks {
            stack.is_selected |= stack.depends_on.iter().any(|needed| taken.contains(needed));
            taken.extend(stack.is_selected.then(|| stack.name.clone()));
        }
        self
    }

    /// Runs up to this many stacks at once, each when those that it needs are done. The default, and the least, is 1.
    #[must_use]
    pub fn parallel(mut self, stacks: usize) -> Self {
        self.parallel = stacks.max(1);
        self
    }

    /// Starts no further stack once `flag` is set, as by a handler of Ctrl-C. Engines that run get no signal from here.
    #[must_use]
    pub fn interrupted_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.interrupt = flag;
        self
    }

    /// Gives every `init` these further options, such as `-upgrade` or `-backend-config=bucket=state`.
    #[must_use]
    pub fn init_args(mut self, args: &[&str]) -> Self {
        self.init_args.0.extend(args.iter().map(|arg| (*arg).to_owned()));
        self
    }

    /// Keeps this ledger in place of [that of the output folder](Ledger::of).
    #[must_use]
    pub fn with_ledger(mut self, ledger: Ledger) -> Self {
        self.ledger = ledger;
        self
    }

    /// The name and the folder of each stack, in the order in which they are applied.
    pub fn stacks(&self) -> impl Iterator<Item = (&str, &Folder)> {
        self.selected().map(|stack| (stack.name.as_str(), &stack.folder))
    }

    /// Does this for each stack, **without asking**, and tells what became of each.
    ///
    /// After a failure the stacks that run finish, no other starts, and the summary is in [`Error::Incomplete`].
    ///
    /// ```no_run
    /// use terrabind_engine::{Engine, Operation};
    ///
    /// let deployment = Engine::find()?.deployment("terraform.out")?.parallel(4);
    /// let summary = deployment.run(&Operation::SavePlans("plans".into()), &[])?;
    /// if summary.stacks.iter().all(|stack| stack.destroyed().next().is_none()) {
    ///     deployment.run(&Operation::ApplySaved("plans".into()), &[])?;
    /// }
    /// # Ok::<(), terrabind_engine::Error>(())
    /// ```
    pub fn run(&self, operation: &Operation, args: &[&str]) -> Result<Summary> {
        match run::run(self, operation, args, Audience::Program)? {
            summary if summary.is_complete() => Ok(summary),
            summary => Err(Error::Incomplete { summary: Box::new(summary) }),
        }
    }

    /// The name and the plan of each stack.
    ///
    /// One that reads what another has not applied yet is [`Error::Waiting`]; [`run`](Self::run) goes on without it.
    pub fn plan(&self, args: &[&str]) -> Result<Vec<(String, Plan)>> {
        let mut plans = run::run(self, &Operation::Plan, args, Audience::ProgramWithPlans)?.into_plans()?;
        plans.sort_by_key(|(name, _)| self.stacks.iter().position(|stack| stack.name == *name));
        Ok(plans)
    }

    /// Applies each stack, **without asking**, and stops at the first that fails.
    pub fn apply(&self, args: &[&str]) -> Result<()> {
        run::run(self, &Operation::Apply, args, Audience::Program)?.into_plans().map(drop)
    }

    /// Destroys each stack in reverse order, **without asking**, unless a deployed one that is left out needs it.
    pub fn destroy(&self, args: &[&str]) -> Result<()> {
        run::run(self, &Operation::Destroy, args, Audience::Program)?.into_plans().map(drop)
    }

    /// A stack's outputs as JSON, sensitive ones in clear text.
    pub fn output(&self, stack: &str) -> Result<String> {
        self.within(stack, &[], Folder::output)
    }

    /// A stack's state as JSON, sensitive values in clear text.
    pub fn show(&self, stack: &str) -> Result<String> {
        self.within(stack, &[], Folder::show)
    }

    /// Runs any command of the engine in one stack, such as `["state", "list"]`, and returns its standard output.
    ///
    /// It passes no guard, and knows nothing of the other stacks.
    pub fn exec(&self, stack: &str, args: &[&str]) -> Result<String> {
        let subcommand = args.first().copied().unwrap_or_default();
        self.within(stack, args, |folder| folder.text(subcommand, &mut folder.command(args)))
    }

    pub(crate) fn selected(&self) -> impl DoubleEndedIterator<Item = &Stack> {
        self.stacks.iter().filter(|stack| stack.is_selected)
    }

    pub(crate) fn stack(&self, name: &str) -> Result<&Stack> {
        self.stacks.iter().find(|stack| stack.name == name).ok_or_else(|| Error::UnknownStack {
            name: name.to_owned(),
            known: self.stacks.iter().map(|stack| stack.name.clone()).collect(),
        })
    }

    pub(crate) fn cache(&self) -> Cache {
        Cache::of(&self.root)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::SeqCst)
    }

    /// An error if nothing more may start for `stack`.
    pub(crate) fn proceed(&self, stack: &Stack) -> Result<()> {
        if self.is_interrupted() { Err(Error::Interrupted { stack: stack.name.clone() }) } else { Ok(()) }
    }

    /// The same selection of what is in the folder now, if the program has synthesized again.
    pub(crate) fn refreshed(&self) -> Result<Option<Self>> {
        if synthesized(&self.root) == self.synthesized {
            return Ok(None);
        }
        let Self { mut stacks, synthesized, .. } = self.engine.deployment(&self.root)?;
        for stack in &mut stacks {
            stack.is_selected = self.stack(&stack.name).is_ok_and(|earlier| earlier.is_selected);
        }
        Ok(Some(Self { stacks, synthesized, ..self.clone() }))
    }

    /// Runs `init` if a command with these words needs it and it is due.
    pub(crate) fn prepare(&self, stack: &Stack, words: &[impl AsRef<OsStr>], console: &Console) -> Result<()> {
        let installer = Installer::new(self);
        match words.first().and_then(|word| word.as_ref().to_str()) {
            Some("init") => installer.make_way(stack),
            Some("fmt" | "version" | "login" | "logout") => Ok(()),
            _ => {
                installer.prepare(stack, Purpose::Work, &Arguments::new(&self.engine, "init", words), console).map(drop)
            }
        }
    }

    fn within(&self, stack: &str, args: &[&str], action: impl FnOnce(&Folder) -> Result<String>) -> Result<String> {
        let stack = self.stack(stack)?;
        self.prepare(stack, args, &Console::Captured)?;
        action(&stack.folder).map_err(|error| stack.annotated(error))
    }
}
