//! One stack's part of a run.

use super::context::Ready;
use super::judging::Verdict;
use super::{Audience, Run, options};
use crate::console::Questions;
use crate::files::locked;
use crate::init::Purpose;
use crate::judge::named::Named;
use crate::link::{Inputs, PlannedValue};
use crate::program::{DEFAULT_WORKSPACE, Stack};
use crate::report::{Counts, Error, Message, Note, Operation, Outcome, Remark, Result, StackSummary, plain};

pub enum Progress {
    Ended {
        has_failed: bool,
    },
    /// It must follow a stack that has not run yet, and starts again after that one.
    Deferred,
}

pub fn skipped(stack: &Stack) -> StackSummary {
    StackSummary::new(&stack.name, stack.workspace().unwrap_or_else(|_| DEFAULT_WORKSPACE.to_owned()))
}

impl<'a> Run<'a> {
    pub(super) fn step(&self, stack: &'a Stack) -> Progress {
        let mut result = skipped(stack);
        result.outcome = match self.attempt(stack, &mut result) {
            Ok(Some(outcome)) => outcome,
            Ok(None) => return Progress::Deferred,
            Err(Error::Interrupted { .. }) => Outcome::Skipped,
            Err(error) => {
                self.console.say_why(stack, &error);
                Outcome::Failed(error)
            }
        };
        if !matches!(result.outcome, Outcome::Skipped) {
            self.moves.describe(stack, &mut result);
        }
        let has_failed = matches!(result.outcome, Outcome::Failed(_));
        locked(&self.results).insert(&stack.name, result);
        Progress::Ended { has_failed }
    }

    /// Does the stack's part of the run, and returns its outcome, or `None` if the stack is deferred.
    fn attempt(&self, stack: &'a Stack, result: &mut StackSummary) -> Result<Option<Outcome>> {
        if self.saved.is_some() && self.is_left_to_plan(stack) {
            return Ok(Some(Outcome::LeftToPlan));
        }
        self.console.announce(self.operation.name(), stack);
        let purpose = if *self.operation == Operation::Validate { Purpose::Validation } else { Purpose::Work };
        let ready = self.context.ready_for(stack, purpose, &self.console)?;
        result.init_warnings = self.context.installer.take_warnings(stack);
        result
            .init_warnings
            .iter()
            .for_each(|warning| self.console.say_of(stack, Message::text(format_args!("{warning}\n"))));
        result.workspace.clone_from(&ready.workspace);
        if *self.operation == Operation::Validate {
            return self.validate(&ready).map(|()| Some(Outcome::Done));
        }

        self.judge_place(&ready)?;
        if self.operation.is_drift() {
            return self.find_drift(&ready, result).map(|()| Some(Outcome::Done));
        }
        self.judge_providers(&ready)?;
        let inputs = self.inputs(&ready, result);
        // An interrupt also ends the commands that read the inputs. It is reported in place of whatever error they
        // gave.
        stack.proceed(self.context.engine)?;
        let inputs = inputs?;
        let (kept, mode) = (self.kept_plans.get(stack.name.as_str()), self.mode(stack));
        if kept.is_none() && inputs.missing().next().is_some() {
            if self.is_passed_over(&ready)? {
                result.counts = Some(Counts::default());
                return Ok(Some(Outcome::Done));
            } else if mode.destroys {
                Self::check_providers_are_known(&ready, &inputs)?;
            } else if !mode.is_targeted || !self.can_do_without(&ready, &inputs)? {
                return self.wait(&ready, inputs.waits_for(), result).map(Some);
            }
        }
        let verdict = match kept {
            Some(kept) => self.apply_kept(&ready, &inputs, kept, result)?,
            None if stack.runs_remotely() => self.run_remotely(&ready, &inputs, result).map(|()| Verdict::GoOn)?,
            None => self.plan_and_apply(&ready, &inputs, result)?,
        };
        Ok((verdict == Verdict::GoOn).then_some(Outcome::Done))
    }

    fn validate(&self, ready: &Ready) -> Result<()> {
        let arguments = options::for_stack(&self.context.arguments, ready.stack).and(&ready.variables.arguments);
        ready.stack.proceed(self.context.engine)?;
        self.console.run(ready.stack, &ready.folder, "validate", &arguments, Questions::None)
    }

    /// Whether it has no saved plan, or must come after a stack that has none.
    fn is_left_to_plan(&self, stack: &Stack) -> bool {
        let results = locked(&self.results);
        let is_left =
            |other: &&&Stack| results.get(&*other.name).is_some_and(|it| matches!(it.outcome, Outcome::LeftToPlan));
        let is_linked =
            |other: &&Stack| stack.depends_on.contains(&other.name) || other.depends_on.contains(&stack.name);
        !self.kept_plans.contains_key(stack.name.as_str()) || self.stacks.iter().filter(is_left).any(is_linked)
    }

    /// The reader's values from other stacks: in a plan, those that the sources' plans give, and otherwise those that
    /// the sources have applied.
    fn inputs(&self, reader: &Ready<'a>, result: &mut StackSummary) -> Result<Inputs<'a>> {
        let destroys = self.mode(reader.stack).destroys;
        let inputs = self.context.inputs(reader, |source, reads| {
            let name = source.stack.name.clone();
            let is_planned = self.operation.plans() && !destroys && source.is_selected_state && self.has_ended(&name);
            match &source.other_workspace {
                Some(workspace) => {
                    self.note(
                        reader.stack,
                        result,
                        Remark::OtherWorkspace { source: name.clone(), workspace: workspace.clone() },
                    );
                }
                None if !destroys && !self.context.is_selected(source.stack) => {
                    self.note(reader.stack, result, Remark::SourceLeftOut(name.clone()));
                }
                None => {}
            }

            let all_planned = locked(&self.planned);
            let planned = if is_planned { all_planned.get(name.as_str()) } else { None };
            // A source that waits, or that runs remotely and has changes, may change any value.
            let may_change = |it: &StackSummary| it.has_changes || matches!(it.outcome, Outcome::Waiting { .. });
            if is_planned && planned.is_none() && may_change(&locked(&self.results)[name.as_str()]) {
                return Ok(vec![None; reads.len()]);
            }
            let mut values = Vec::new();
            for read in reads {
                values.push(match planned.map_or(PlannedValue::Untouched, |planned| planned.value(read)) {
                    PlannedValue::Known(output) => Some(Some(output.clone())),
                    PlannedValue::Pending => Some(None),
                    PlannedValue::Untouched => None,
                });
                result.changing_reads.extend(planned.is_some_and(|it| it.changes(read)).then(|| (*read).clone()));
            }
            drop(all_planned);
            let applied = if values.iter().any(Option::is_none) { source.applied()? } else { Default::default() };
            Ok(values
                .into_iter()
                .zip(reads)
                .map(|(value, read)| value.unwrap_or_else(|| applied.get(&read.output).cloned()))
                .collect())
        })?;
        if inputs.missing().next().is_none() {
            result
                .changing_reads
                .clone()
                .into_iter()
                .for_each(|read| self.note(reader.stack, result, Remark::ReadChanges(read)));
        }
        Ok(inputs)
    }

    /// Refuses to destroy a stack if a value that configures one of its providers is missing. A destroy goes by the
    /// state, and so can do without other values. But the provider would fall back on its defaults, look in another
    /// account, and forget whatever it does not find there.
    fn check_providers_are_known(ready: &Ready, inputs: &Inputs) -> Result<()> {
        match inputs.missing().find(|read| read.configures_provider) {
            Some(read) if !ready.state()?.blocks().is_empty() => Err(Error::refused(format!(
                "a provider of the stack {:?} is set up with {} of {:?}, which is not applied. Apply that stack first, or take \
                 the link out of the program",
                ready.stack.name, read.path, read.stack
            ))),
            _ => Ok(()),
        }
    }

    /// Whether the run has targets, and all of them are in other stacks.
    fn is_passed_over(&self, ready: &Ready) -> Result<bool> {
        let targets = Named::all(&self.context.arguments.keeping(|it| it.is("target")))?;
        if targets.is_empty() || targets.iter().any(|target| target.may_be_in(&ready.declarations)) {
            return Ok(false);
        }
        let held = ready.state()?.blocks();
        Ok(!targets.iter().any(|target| target.is_in_state(&held)))
    }

    fn wait(&self, ready: &Ready<'a>, sources: Vec<String>, result: &mut StackSummary) -> Result<Outcome> {
        let stack = ready.stack;
        if !self.operation.plans() || self.audience == Audience::ProgramWithPlans {
            return Err(Error::Waiting { stack: stack.name.clone(), sources });
        }
        self.judge_state(ready)?;
        self.suggest_moves(ready, None, result);
        let (name, names) = (plain(&stack.name), plain(&sources.join(", ")));
        let text = format!("{name} waits for {names}: it reads what is not known yet, so it has no plan");
        self.console.say(Message::text(text));
        Ok(Outcome::Waiting { sources })
    }

    /// Adds a note to the stack's summary, and shows it at once, since an apply may be about to ask for approval. Only
    /// a plan in a program of several stacks leaves the showing to the summary.
    pub(super) fn note(&self, stack: &Stack, result: &mut StackSummary, remark: Remark) {
        let note = Note(remark);
        if result.notes.contains(&note) {
            return;
        }
        if !self.operation.plans() || self.context.program.stacks.len() == 1 {
            self.console.say_of(stack, Message::note(format_args!("{} {note}", plain(&stack.name))));
        }
        result.notes.push(note);
    }
}
