//! The library's interface to a program's stacks.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Audience, run};
use crate::console::Console;
use crate::ledger::Ledger;
use crate::link::without_links_in_json;
use crate::process::{Engine, Folder};
use crate::program::{Program, Stack, matching_stacks};
use crate::report::{DroppedStack, Error, Operation, Plan, Result, Summary};

/// The stacks that a program synthesized into one folder, run in the order of their dependencies.
///
/// Every method runs `init` first if that is due, with the `-var` and `-var-file` among its `args`. It captures the
/// output and never prompts. An error about an element also names the Rust file and line that declared it.
///
/// Each method works on what the folder holds when it is called. With several stacks, a `-var` or `-replace` reaches
/// the stacks that declare what it names.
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
    pub(super) engine: Engine,
    pub(super) program: Arc<Program>,
    /// One for each of the program's stacks.
    folders: Vec<Folder>,
    /// The names of the selected stacks. `None` selects all.
    selection: Option<BTreeSet<String>>,
    /// The stacks that are left out even if they are named, since they have not changed.
    unchanged: BTreeSet<String>,
    pub(super) ledger: Ledger,
    pub(super) init_args: InitArgs,
    pub(super) parallel: usize,
}

#[derive(Clone)]
pub(super) struct InitArgs(pub Vec<String>);

/// Leaves out the arguments, since a backend's settings may be secret.
impl fmt::Debug for InitArgs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl Engine {
    /// This engine, at work on the stacks that were synthesized into `folder`.
    pub fn deployment(&self, folder: impl AsRef<Path>) -> Result<Deployment> {
        let program = Arc::new(Program::read(folder.as_ref(), &self.environment)?);
        Ok(Deployment {
            engine: self.clone(),
            folders: program.stacks.iter().map(|stack| stack.folder(self)).collect(),
            program,
            selection: None,
            unchanged: BTreeSet::new(),
            ledger: Ledger::of(folder),
            init_args: InitArgs(Vec::new()),
            parallel: 1,
        })
    }
}

impl Deployment {
    /// Selects only these stacks, without the stacks that they depend on. A name may be a pattern, such as `dev-*`.
    pub fn only(mut self, names: &[impl AsRef<str>]) -> Result<Self> {
        let known = Vec::from_iter(self.program.stacks.iter().map(|stack| stack.name.as_str()));
        let chosen = matching_stacks(names, &known).map_err(|error| {
            let is_named =
                |stack: &DroppedStack| matches!(&error, Error::UnknownStack { name, .. } if *name == stack.name);
            let dropped = self.ledger.dropped().into_iter().flatten().find(is_named);
            dropped.map_or(error, |stack| Error::refused(stack.to_string()))
        })?;
        self.selection = Some(chosen.into_iter().collect());
        Ok(self)
    }

    /// Runs only those of the selected stacks that are `changed`. A run of the whole program still counts as such, with
    /// the stops that apply to it.
    #[doc(hidden)]
    #[must_use]
    pub fn passing_over_all_but(mut self, changed: &[String]) -> Self {
        let names = self.program.stacks.iter().map(|stack| &stack.name);
        self.unchanged = names.filter(|name| !changed.contains(name)).cloned().collect();
        self
    }

    /// Adds to the selection every stack that a selected stack depends on, directly or not.
    #[must_use]
    pub fn with_dependencies(mut self) -> Self {
        if let Some(selection) = &mut self.selection {
            for stack in self.program.stacks.iter().rev() {
                if selection.contains(&stack.name) {
                    selection.extend(stack.depends_on.iter().cloned());
                }
            }
        }
        self
    }

    /// Adds to the selection every stack that depends on a selected stack, directly or not.
    #[must_use]
    pub fn with_dependents(mut self) -> Self {
        if let Some(selection) = &mut self.selection {
            for stack in &self.program.stacks {
                if stack.depends_on.iter().any(|needed| selection.contains(needed)) {
                    selection.insert(stack.name.clone());
                }
            }
        }
        self
    }

    /// Runs up to this many stacks at once, each when those that it needs are done. The default, and the least, is 1.
    #[must_use]
    pub fn parallel(mut self, stacks: usize) -> Self {
        self.parallel = stacks.max(1);
        self
    }

    /// Once `flag` is set, as by a handler of Ctrl-C, no further stack starts, and each running engine stops
    /// gracefully.
    ///
    /// An engine in the foreground of a terminal is assumed to have received that Ctrl-C itself. Any other engine is
    /// sent an interrupt.
    #[must_use]
    pub fn interrupted_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.engine.interrupts.interrupted = flag;
        self
    }

    /// Like `interrupted_by`, for a signal that no terminal sends to the engines, such as SIGTERM. Each running engine
    /// is sent one interrupt.
    #[must_use]
    pub fn terminated_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.engine.interrupts.terminated = flag;
        self
    }

    /// Gives every `init` these further options, such as `-upgrade` or `-backend-config=bucket=state`.
    #[must_use]
    pub fn init_args(mut self, args: &[&str]) -> Self {
        self.init_args.0.extend(args.iter().map(|arg| (*arg).to_owned()));
        self
    }

    /// Uses this ledger in place of [that of the output folder](Ledger::of).
    #[must_use]
    pub fn with_ledger(mut self, ledger: Ledger) -> Self {
        self.ledger = ledger;
        self
    }

    /// The name and the folder of each stack, in the order in which they are applied.
    pub fn stacks(&self) -> impl Iterator<Item = (&str, &Folder)> {
        let all = self.program.stacks.iter().zip(&self.folders);
        all.filter(|(stack, _)| self.is_selected(stack)).map(|(stack, folder)| (stack.name.as_str(), folder))
    }

    /// Runs the `operation` for each stack, **without asking**, and tells what became of each.
    ///
    /// After a failure, the running stacks finish and no other starts, except in a search for drift, which goes on. The
    /// summary is then in [`Error::Incomplete`].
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
        match run(&self.reread()?, operation, args, Audience::Program)? {
            summary if summary.is_complete() => Ok(summary),
            summary => Err(Error::Incomplete { summary: Box::new(summary) }),
        }
    }

    /// Plans each stack, and returns its name and its plan.
    ///
    /// If a stack reads a value that is not known until another stack is applied, this fails with [`Error::Waiting`].
    /// [`run`](Self::run) goes on without such a stack.
    pub fn plan(&self, args: &[&str]) -> Result<Vec<(String, Plan)>> {
        let mut plans = run(&self.reread()?, &Operation::Plan, args, Audience::ProgramWithPlans)?.into_plans()?;
        plans.sort_by_key(|(name, _)| self.program.stacks.iter().position(|stack| stack.name == *name));
        Ok(plans)
    }

    /// Applies each stack, **without asking**, and stops at the first that fails.
    pub fn apply(&self, args: &[&str]) -> Result<()> {
        run(&self.reread()?, &Operation::Apply, args, Audience::Program)?.into_plans().map(drop)
    }

    /// Destroys each stack in reverse order, **without asking**. It refuses if a deployed stack that is not selected
    /// needs one of them.
    pub fn destroy(&self, args: &[&str]) -> Result<()> {
        run(&self.reread()?, &Operation::Destroy, args, Audience::Program)?.into_plans().map(drop)
    }

    /// A stack's outputs as JSON, sensitive ones in clear text.
    pub fn output(&self, stack: &str) -> Result<String> {
        self.within(stack, &["output"], |folder| {
            without_links_in_json(&folder.output()?).map_err(|reason| folder.unreadable("output", reason))
        })
    }

    /// A stack's state as JSON, sensitive values in clear text.
    pub fn show(&self, stack: &str) -> Result<String> {
        self.within(stack, &["show"], Folder::show)
    }

    /// Runs any command of the engine in one stack, such as `["state", "list"]`, and returns its standard output.
    ///
    /// No guard checks the command. A command that evaluates the configuration, such as `import`, gets the values from
    /// other stacks.
    pub fn exec(&self, stack: &str, args: &[&str]) -> Result<String> {
        let (subcommand, rest) = args.split_first().unwrap_or((&"", &[]));
        self.within(stack, args, |folder| folder.run(subcommand, rest))
    }

    /// Writes the values that a stack reads from others into its folder, for a system that runs the engine itself.
    ///
    /// The files hold secrets in clear text. They stay until the next run, and their paths are returned.
    pub fn inputs(&self, stack: &str, args: &[&str]) -> Result<Vec<PathBuf>> {
        let now = self.reread()?;
        now.write_inputs(now.program.stack(stack)?, args, &Console::Captured)
    }

    fn within(&self, stack: &str, words: &[&str], action: impl FnOnce(&Folder) -> Result<String>) -> Result<String> {
        let now = self.reread()?;
        now.execute(now.program.stack(stack)?, words, &Console::Captured, action)
    }

    fn is_named(&self, stack: &Stack) -> bool {
        self.selection.as_ref().is_none_or(|names| names.contains(&stack.name))
    }

    fn is_selected(&self, stack: &Stack) -> bool {
        self.is_named(stack) && !self.unchanged.contains(&stack.name)
    }

    /// The selected stacks, and those that would be if they had changed.
    pub(super) fn named(&self) -> impl Iterator<Item = &Stack> {
        self.program.stacks.iter().filter(|stack| self.is_named(stack))
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Stack> {
        self.program.stacks.iter().filter(|stack| self.is_selected(stack))
    }

    /// Whether the stacks were chosen by name.
    pub(super) fn is_narrowed(&self) -> bool {
        self.selection.is_some()
    }

    /// This deployment with the program read again, as the folder holds it now.
    fn reread(&self) -> Result<Self> {
        let Self { program, folders, .. } = self.engine.deployment(&self.program.root)?;
        self.selection.iter().flatten().try_for_each(|name| program.stack(name).map(drop))?;
        Ok(Self { program, folders, ..self.clone() })
    }
}
