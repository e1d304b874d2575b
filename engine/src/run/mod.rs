//! One command over a program's stacks. The library and the `terrabind` command both come through here.
//!
//! Every apply takes the same steps for a stack: plan into a file, read the plan as JSON, judge it, ask, and apply the
//! file.

mod added_files;
mod applying;
mod artifacts;
mod attached;
mod before;
mod context;
mod deployment;
mod drift;
mod forgotten_moves;
mod holdings;
mod inputs;
mod judging;
mod kept_plans;
mod letting_go;
mod moves;
mod moving;
mod options;
mod order;
mod planning;
mod schedule;
mod state_copy;
mod step;
mod trials;
mod variables;

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::sync::{Mutex, OnceLock};

use self::added_files::AddedFiles;
use self::before::Unconfirmed;
use self::context::Context;
pub use self::deployment::Deployment;
pub use self::holdings::{Holdings, ManagedObject};
use self::kept_plans::KeptPlan;
use self::moves::Moves;
use self::order::Order;
use self::schedule::Next;
use self::step::Progress;
pub use self::trials::{Trial, Trials, Tried};
use crate::console::{Console, Screen};
use crate::files::locked;
use crate::init::{self, Purpose};
use crate::ledger::OpenLedger;
use crate::link::Planned;
use crate::plan::Leftovers;
use crate::process::Arguments;
use crate::program::Stack;
use crate::report::{Error, Message, Operation, Outcome, Result, StackSummary, Summary};
use crate::saved::{self, SavedPlans, Saving};
use crate::terminal::Work;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Terminal,
    Program,
    /// A program that also wants each plan's JSON.
    ProgramWithPlans,
}

struct Run<'a> {
    context: Context<'a>,
    operation: &'a Operation,
    audience: Audience,
    console: Console,
    ledger: OpenLedger<'a>,
    /// The run's stacks, in the order in which they start.
    stacks: Vec<&'a Stack>,
    saved: Option<SavedPlans>,
    saving: Option<Saving>,
    /// By stack, the plan that it is to apply, if that was made before.
    kept_plans: HashMap<&'a str, KeptPlan>,
    moves: Moves<'a>,
    /// What the plans so far destroy and create.
    leftovers: Mutex<Vec<Leftovers>>,
    /// What the stacks that are still to be planned will destroy, once that has been read from their states.
    leftovers_ahead: OnceLock<Vec<Leftovers>>,
    unconfirmed: Mutex<Vec<Unconfirmed<'a>>>,
    /// By state, the stack of this run that has it.
    states: Mutex<HashMap<String, &'a str>>,
    order: Mutex<Order<'a>>,
    /// By stack, what its plan gives its readers.
    planned: Mutex<HashMap<&'a str, Planned>>,
    /// The result of each stack that has ended.
    results: Mutex<HashMap<&'a str, StackSummary>>,
}

/// Runs the `operation` for the selected stacks. An error means that no stack was started. A stack's own failure is in
/// the summary.
fn run(
    deployment: &Deployment,
    operation: &Operation,
    args: &[impl AsRef<OsStr>],
    audience: Audience,
) -> Result<Summary> {
    let saved = match operation {
        Operation::ApplySaved(folder) => Some(SavedPlans::open(folder)?),
        _ => None,
    };
    // If saved plans are of the whole program, the check for dropped stacks was done when they were made.
    let is_whole_program = !deployment.is_narrowed() && saved.is_none();
    let deployment = &match &saved {
        Some(saved) if !deployment.is_narrowed() => deployment.clone().only(&saved.stacks(&deployment.program)?)?,
        _ => deployment.clone(),
    };
    let arguments = Arguments::new(&deployment.engine.environment, operation.subcommand(), args)?;
    let mut run = Run::new(deployment, operation, arguments, audience, saved)?;
    let ended = run.prepare(deployment, is_whole_program).and_then(|()| run.carry_out(deployment.parallel));
    if run.ledger.has_changed() {
        run.console.say(Message::note(format_args!("{} has changed; commit it", deployment.ledger.path().display())));
    }
    ended?;
    run.finish()
}

impl<'a> Run<'a> {
    fn new(
        deployment: &'a Deployment,
        operation: &'a Operation,
        arguments: Arguments,
        audience: Audience,
        saved: Option<SavedPlans>,
    ) -> Result<Self> {
        let (program, stacks) = (&deployment.program, Vec::from_iter(deployment.selected()));
        let is_json = arguments.is_on("json");
        let console = match audience {
            Audience::Program | Audience::ProgramWithPlans => Console::Captured,
            _ if deployment.parallel.min(stacks.len()) > 1 || (is_json && program.stacks.len() > 1) => {
                Console::Labelled(Screen::new(is_json))
            }
            Audience::Terminal => Console::direct(),
        };
        let mut context = Context::new(deployment, arguments)?;
        // The engine applies a plan only with the very lock file that it was made with.
        context.installer.needs_pruned_lock_file = matches!(operation, Operation::SavePlans(_));
        program.stacks.iter().try_for_each(|stack| AddedFiles::sweep(stack, &context.cache))?;
        let ledger = deployment.ledger.open(program)?;
        for stack in &program.stacks {
            ledger.predecessor(stack).map_or(Ok(()), |former| stack.inherit_workspace(&former, program))?;
        }
        Ok(Self {
            context,
            operation,
            audience,
            console,
            ledger,
            stacks,
            saved,
            saving: None,
            kept_plans: HashMap::new(),
            moves: Moves::default(),
            leftovers: Mutex::default(),
            leftovers_ahead: OnceLock::new(),
            unconfirmed: Mutex::default(),
            states: Mutex::default(),
            order: Mutex::default(),
            planned: Mutex::default(),
            results: Mutex::default(),
        })
    }

    /// All that happens before any stack starts.
    fn prepare(&mut self, deployment: &'a Deployment, is_whole_program: bool) -> Result<()> {
        options::check(&self.context.arguments, self.operation, &self.stacks)?;
        // A source may need a variable to open its state.
        let sources =
            self.stacks.iter().flat_map(|stack| stack.sources()).filter_map(|it| self.context.program.find(it));
        let sources = sources.filter(|source| {
            !self.context.is_selected(source) && source.reads_variables_early(&source.with_local_modules())
        });
        self.context.variables.check(&Vec::from_iter(deployment.named().chain(sources)))?;
        if *self.operation != Operation::Validate {
            self.ask_for_variables()?;
            self.kept_plans = self.open_kept_plans()?;
            self.judge_program(is_whole_program && !self.operation.is_drift())?;
            if !self.operation.is_drift() {
                self.moves = self.pending_moves()?;
            }
            self.check_guards_ahead()?;
        }
        let is_reversed = self.stacks.iter().any(|stack| self.mode(stack).destroys);
        self.order = Order::new(self.context.program, is_reversed).into();
        if is_reversed {
            self.stacks.reverse();
        }
        match self.operation {
            Operation::SavePlans(folder) => self.saving = Some(Saving::begin(folder, &self.stacks)?),
            Operation::Drift(Some(folder)) => saved::remove_summary(folder)?,
            _ => {}
        }
        if *self.operation != Operation::Validate {
            self.provide_artifacts()?;
        }
        // An `init` may write over a provider in the user's cache, so every `init` runs before any stack starts a
        // provider.
        if deployment.parallel.min(self.stacks.len()) > 1 && init::has_own_cache(&self.context.engine.environment) {
            self.install_ahead();
        }
        Ok(())
    }

    /// Runs `init` for the run's stacks and their sources. An `init` that fails is tried again in its stack's turn.
    fn install_ahead(&self) {
        let (mut stacks, is_validation) = (self.stacks.clone(), *self.operation == Operation::Validate);
        if !is_validation {
            let needed = BTreeSet::from_iter(stacks.iter().flat_map(|it| it.sources().into_iter().chain([&*it.name])));
            stacks = self.context.program.stacks.iter().filter(|stack| needed.contains(stack.name.as_str())).collect();
        }
        let work = Work::start("Running `init` for the stacks");
        for (done, stack) in stacks.iter().enumerate() {
            work.reach(done, stacks.len());
            _ = match is_validation {
                true => self.context.ready_for(stack, Purpose::Validation, &Console::Captured),
                false => self.context.ready(stack, &Console::Captured),
            };
        }
    }

    fn carry_out(&mut self, parallel: usize) -> Result<()> {
        if self.operation.plans() {
            self.show_moves();
        } else if !self.make_moves(parallel)? {
            return Ok(());
        }
        self.work(parallel)
    }

    /// Runs the stacks. When a stack finds that it must follow another, the remaining stacks are ordered anew.
    fn work(&self, parallel: usize) -> Result<()> {
        loop {
            let pending = Vec::from_iter(self.stacks.iter().copied().filter(|stack| !self.has_ended(&stack.name)));
            let (needs, reversals) = {
                let order = locked(&self.order);
                (order.needs(&pending), order.reversals())
            };
            let is_interrupted = || self.context.engine.interrupts.any();
            schedule::run(&needs, parallel, is_interrupted, |index| match self.step(pending[index]) {
                Progress::Ended { has_failed: false } => Next::GoOn,
                // A search for drift goes on after a failure, since one stack's drift does not depend on another's.
                Progress::Ended { .. } if self.operation.is_drift() => Next::GoOn,
                Progress::Ended { has_failed: true } | Progress::Deferred => Next::Stop,
            });
            let has_failed = locked(&self.results).values().any(|it| matches!(it.outcome, Outcome::Failed(_)));
            let stuck =
                Vec::from_iter(pending.iter().filter(|it| !self.has_ended(&it.name)).map(|it| it.name.as_str()));
            if has_failed || is_interrupted() || stuck.is_empty() {
                return Ok(());
            }
            if locked(&self.order).reversals() == reversals {
                let names = stuck.join(", ");
                return Err(Error::refused(format!(
                    "each of the stacks {names} must follow another; change fewer links at once"
                )));
            }
        }
    }

    fn has_ended(&self, name: &str) -> bool {
        locked(&self.results).contains_key(name)
    }

    fn finish(self) -> Result<Summary> {
        let mut results = locked(&self.results);
        let stacks =
            self.stacks.iter().map(|stack| results.remove(stack.name.as_str()).unwrap_or_else(|| step::skipped(stack)));
        let summary = Summary {
            stacks: stacks.collect(),
            dropped: self.ledger.dropped.clone(),
            operation: self.operation.clone(),
        };
        self.saving.as_ref().map_or(Ok(()), |saving| saving.finish(&summary))?;
        if let Operation::Drift(Some(folder)) = self.operation {
            saved::write_summary(folder, &summary)?;
        }
        Ok(summary)
    }
}
