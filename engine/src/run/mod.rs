//! One command over a deployment's stacks. The library and the `terrabind` command both come through here.

mod inputs;
mod plan_file;
mod prior_state;
mod probe;
pub mod routing;
mod schedule;
mod step;
mod successors;

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use self::plan_file::PlanRecord;
use self::schedule::Next;
use crate::arguments::Arguments;
use crate::console::{Console, Screen};
use crate::init::{self, Installer, Purpose};
use crate::saved::{SavedPlans, Saving};
use crate::stack::Stack;
use crate::{Deployment, Outcome, Result, StackSummary, Summary, guard};

/// What a [run](Deployment::run) does for each stack.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// `validate`, for which no backend is set up.
    Validate,
    /// `plan`. A stack that reads what is not applied yet [waits](Outcome::Waiting), and the run goes on.
    Plan,
    /// `plan`, with the plans and the summary saved in this folder, in place of those of an earlier run.
    SavePlans(PathBuf),
    /// `apply`. With `-destroy`, or with plans that destroy, it acts as [`Destroy`](Self::Destroy).
    Apply,
    /// `apply` of exactly the plans that were saved in this folder. One whose inputs have changed since ends the run.
    ApplySaved(PathBuf),
    /// `destroy`, in reverse order.
    Destroy,
}

impl Operation {
    pub(crate) fn subcommand(&self) -> &'static str {
        match self {
            Self::Validate => "validate",
            Self::Plan | Self::SavePlans(_) => "plan",
            Self::Apply | Self::ApplySaved(_) => "apply",
            Self::Destroy => "destroy",
        }
    }

    pub(crate) fn plans(&self) -> bool {
        matches!(self, Self::Plan | Self::SavePlans(_))
    }

    /// Whether it changes what is deployed.
    pub(crate) fn applies(&self) -> bool {
        matches!(self, Self::Apply | Self::ApplySaved(_) | Self::Destroy)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Terminal,
    Program,
    /// A program that also wants each plan's JSON.
    ProgramWithPlans,
}

pub struct Run<'a> {
    pub deployment: &'a Deployment,
    pub operation: &'a Operation,
    /// As they were given. See [`arguments_of`](Self::arguments_of).
    pub arguments: Arguments,
    /// In the order in which they start.
    pub stacks: Vec<&'a Stack>,
    pub console: Console,
    pub installer: Installer<'a>,
    pub findings: guard::Findings,
    audience: Audience,
    /// By stack, what is known of the saved plan that it is to apply.
    plans: HashMap<String, PlanRecord>,
    saved: Option<SavedPlans>,
    saving: Option<Saving>,
    /// By stack, once it has ended.
    results: HashMap<&'a str, OnceLock<StackSummary>>,
}

/// An error means that no stack was started. A stack's own failure is in the summary.
pub fn run(
    deployment: &Deployment,
    operation: &Operation,
    args: &[impl AsRef<OsStr>],
    audience: Audience,
) -> Result<Summary> {
    let refreshed = deployment.refreshed()?;
    let mut deployment = refreshed.as_ref().unwrap_or(deployment);
    let saved = match operation {
        Operation::ApplySaved(folder) => Some(SavedPlans::open(folder)?),
        _ => None,
    };
    let narrowed = saved.as_ref().map(|saved| saved.narrow(deployment)).transpose()?;
    deployment = narrowed.as_ref().unwrap_or(deployment);

    let mut run = Run::new(deployment, operation, args, audience, saved);
    let is_shared = run.stacks.len() > 1 || matches!(run.console, Console::Labelled(_));
    let _pipes = if is_shared { routing::keep_pipes(&mut run.arguments)? } else { Vec::new() };
    routing::check(&run.stacks, &run.arguments)?;
    guard::arguments(&run)?;
    if let Some(saved) = &run.saved {
        // Before any `init`, also that of a guard or of a source that is left out.
        deployment.stacks.iter().try_for_each(|stack| saved.restore_lock_file(stack))?;
    }
    run.plans = run.plans_to_apply()?;
    if run.stacks.iter().any(|stack| run.destroys(stack)) {
        run.stacks.reverse();
    }
    guard::before_run(&run)?;
    if let Operation::SavePlans(folder) = operation {
        run.saving = Some(Saving::begin(folder, &run.stacks)?);
    }
    run.install_ahead();
    schedule::run(&run.needs(), deployment.parallel, || deployment.is_interrupted(), |index| run.job(index));
    run.finish()
}

impl<'a> Run<'a> {
    fn new(
        deployment: &'a Deployment,
        operation: &'a Operation,
        args: &[impl AsRef<OsStr>],
        audience: Audience,
        saved: Option<SavedPlans>,
    ) -> Self {
        let arguments = Arguments::new(&deployment.engine, operation.subcommand(), args);
        let stacks = Vec::from_iter(deployment.selected());
        let is_json = arguments.is_on("json");
        let console = match audience {
            Audience::Program | Audience::ProgramWithPlans => Console::Captured,
            _ if deployment.parallel.min(stacks.len()) > 1 || (is_json && deployment.stacks.len() > 1) => {
                Console::Labelled(Screen::new(is_json))
            }
            Audience::Terminal => Console::Direct,
        };
        let results = stacks.iter().map(|stack| (stack.name.as_str(), OnceLock::new())).collect();
        let (installer, plans) = (Installer::new(deployment), HashMap::new());
        Self {
            deployment,
            operation,
            arguments,
            stacks,
            console,
            installer,
            findings: guard::Findings::default(),
            audience,
            plans,
            saved,
            saving: None,
            results,
        }
    }

    /// The arguments that reach this stack, which need not be part of the run.
    pub fn arguments_of(&self, stack: &Stack) -> Arguments {
        routing::for_stack(self.deployment, stack, &self.arguments, stack.is_selected && self.stacks.len() == 1)
    }

    /// Whether the run destroys this stack or plans to, however that was spelled.
    pub fn destroys(&self, stack: &Stack) -> bool {
        let is_asked = *self.operation == Operation::Destroy || self.arguments.is_on("destroy");
        stack.is_selected && self.plans.get(&stack.name).map_or(is_asked, |plan| plan.destroys)
    }

    /// What every `init` is given.
    pub fn init_arguments(&self) -> Arguments {
        Arguments::new(&self.deployment.engine, "init", &self.deployment.init_args.0)
    }

    /// The plan that the stack is to apply, if it was made before.
    pub fn plan_file(&self, stack: &Stack) -> Option<PathBuf> {
        let named = || self.arguments.operand().filter(|_| self.operation.applies()).map(PathBuf::from);
        self.saved.as_ref().map(|saved| saved.plan_file(stack)).or_else(named)
    }

    /// What became of a stack that has ended.
    pub fn result(&self, name: &str) -> Option<&StackSummary> {
        self.results.get(name)?.get()
    }

    /// For each of the stacks, those that must end before it, also by way of stacks that are left out.
    fn needs(&self) -> Vec<BTreeSet<usize>> {
        let mut needs = vec![BTreeSet::new(); self.stacks.len()];
        let places: HashMap<_, _> =
            self.stacks.iter().enumerate().map(|(index, it)| (it.name.as_str(), index)).collect();
        // By stack: itself if it is in the run, and otherwise the nearest that it depends on and that are.
        let mut nearest = HashMap::<&str, BTreeSet<usize>>::new();
        for stack in &self.deployment.stacks {
            let needed = stack.depends_on.iter().filter_map(|name| nearest.get(name.as_str()));
            let mut needed = BTreeSet::from_iter(needed.flatten().copied());
            if let Some(&own) = places.get(stack.name.as_str()) {
                needed.iter().for_each(|&other| _ = needs[own.max(other)].insert(own.min(other)));
                needed = BTreeSet::from([own]);
            }
            nearest.insert(&stack.name, needed);
        }
        needs
    }

    pub fn purpose(&self, stack: &Stack) -> Purpose {
        match self.operation {
            Operation::Validate => Purpose::Validation,
            _ if stack.is_selected => Purpose::Work,
            _ => Purpose::Reading,
        }
    }

    /// An `init` may write over a provider in the user's cache, so all come before any stack runs one.
    /// One that fails is tried again in its turn.
    fn install_ahead(&self) {
        if self.deployment.parallel.min(self.stacks.len()) > 1 && init::has_own_cache(&self.deployment.engine) {
            let readers = self.stacks.iter().filter(|_| *self.operation != Operation::Validate);
            let sources = BTreeSet::from_iter(readers.flat_map(|stack| stack.sources()));
            for stack in self.deployment.stacks.iter().filter(|it| it.is_selected || sources.contains(it.name.as_str()))
            {
                _ = self.installer.prepare(stack, self.purpose(stack), &self.arguments_of(stack), &Console::Captured);
            }
        }
    }

    fn job(&self, index: usize) -> Next {
        let stack = self.stacks[index];
        match self.results[stack.name.as_str()].get_or_init(|| self.step(stack)).outcome {
            Outcome::Failed(_) => Next::Stop,
            _ => Next::GoOn,
        }
    }

    fn finish(mut self) -> Result<Summary> {
        let stacks = self.stacks.iter().map(|stack| {
            let result = self.results.remove(stack.name.as_str()).and_then(OnceLock::into_inner);
            result.unwrap_or_else(|| StackSummary::new(stack))
        });
        let dropped = self.findings.dropped.take().unwrap_or_default();
        let summary = Summary { stacks: stacks.collect(), dropped, operation: self.operation.clone() };
        self.saving.map_or(Ok(()), |saving| saving.finish(&summary))?;
        Ok(summary)
    }
}
