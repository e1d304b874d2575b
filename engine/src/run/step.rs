//! One stack's part of a run.

use std::ffi::OsStr;

use super::inputs::Inputs;
use super::{Audience, Run, successors};
use crate::arguments::Arguments;
use crate::folder::{HAS_CHANGES, UNATTENDED};
use crate::printed::{Printed, Step};
use crate::stack::Stack;
use crate::summary::Remark;
use crate::{Change, Error, Folder, Note, Operation, Outcome, Result, StackSummary, guard};

impl Run<'_> {
    pub(super) fn step(&self, stack: &Stack) -> StackSummary {
        let mut result = StackSummary::new(stack);
        result.outcome = match self.attempt(stack, &mut result) {
            Ok(outcome) => outcome,
            Err(Error::Interrupted { .. }) => Outcome::Skipped,
            // The engine has said why.
            Err(error) if matches!(&error, Error::Failed { message, .. } if message.is_empty()) => {
                Outcome::Failed(error)
            }
            Err(error) => {
                self.console.say_of(stack, &format!("error: {error}"));
                Outcome::Failed(error)
            }
        };
        guard::after_stack(self, stack, &result);
        result
    }

    fn attempt(&self, stack: &Stack, result: &mut StackSummary) -> Result<Outcome> {
        if self.saved.is_some() && self.is_left_to_plan(stack) {
            return Ok(Outcome::LeftToPlan);
        }
        self.console.announce(self.operation.subcommand(), stack);
        let mut arguments = self.arguments_of(stack);
        let folder = self.installer.prepare(stack, self.purpose(stack), &arguments, &self.console)?;
        result.init_warnings = self.installer.take_warnings(stack);
        result.init_warnings.iter().for_each(|warning| self.console.say_of(stack, &format!("{warning}\n")));
        result.workspace = folder.workspace();
        if *self.operation == Operation::Validate {
            let arguments = if self.console.is_captured() { arguments.after(&["-no-color"]) } else { arguments };
            return self.engine(stack, &folder, &arguments, result).map(|()| Outcome::Done);
        }
        guard::before_stack(self, stack, &arguments)?;

        let inputs = self.inputs(stack, &arguments);
        // Whatever the engine makes of it, an interrupt ends what reads the inputs too.
        self.deployment.proceed(stack)?;
        let inputs = inputs?;
        if let Some(plan) = self.plans.get(&stack.name) {
            plan.check(stack, &inputs)?;
        } else if arguments.operand().is_none() && !inputs.waits_for().is_empty() {
            if !self.destroys(stack) {
                return self.wait(stack, &arguments, inputs.waits_for());
            }
            inputs.check_providers_are_known(stack, &arguments)?;
            // The refresh before a destroy evaluates the configuration. The destroy itself goes by the state.
            arguments = arguments.after(&["-refresh=false"]);
            self.note(stack, result, Remark::NotRefreshed(inputs.waits_for()));
        }
        self.note_inputs(stack, &inputs, result);

        if self.console.is_captured() && self.audience != Audience::ProgramWithPlans {
            let approval = self.operation.applies().then_some("-auto-approve");
            arguments = arguments.after(&Vec::from_iter(UNATTENDED.into_iter().chain(approval)));
        }
        if let Some(saved) = &self.saved {
            let (plan, is_current) = saved.restore(stack)?;
            if !is_current {
                self.note(stack, result, Remark::ProgramChanged);
            }
            self.engine(stack, &folder, &arguments.after(&["-input=false"]).before(&[plan]), result)?;
        } else if let Some(saving) = &self.saving {
            saving.save(self.deployment, stack, &arguments, |plan| {
                self.engine(stack, &folder, &arguments.after(&[OsStr::new("-out"), plan.as_ref()]), result)?;
                Ok(self.record(stack, &arguments, &inputs, plan))
            })?;
        } else {
            self.engine(stack, &folder, &arguments, result)?;
            self.remember_plan(stack, &arguments, &inputs)?;
        }
        self.note_readers(stack, result);
        Ok(Outcome::Done)
    }

    /// Whether it has no saved plan, or must come after a stack that has none.
    fn is_left_to_plan(&self, stack: &Stack) -> bool {
        let is_left =
            |other: &&&Stack| self.result(&other.name).is_some_and(|it| matches!(it.outcome, Outcome::LeftToPlan));
        let is_linked =
            |other: &&Stack| stack.depends_on.contains(&other.name) || other.depends_on.contains(&stack.name);
        !self.plans.contains_key(&stack.name) || self.stacks.iter().filter(is_left).any(is_linked)
    }

    fn wait(&self, stack: &Stack, arguments: &Arguments, sources: Vec<String>) -> Result<Outcome> {
        if !self.operation.plans() || self.audience == Audience::ProgramWithPlans {
            return Err(Error::Waiting { stack: stack.name.clone(), sources });
        }
        self.discard_plan(stack, arguments)?;
        let (name, names) = (&stack.name, sources.join(", "));
        self.console.say(&format!("{name} waits for {names}: it reads what is not applied yet, so it has no plan"));
        Ok(Outcome::Waiting { sources })
    }

    /// Runs the command itself, and takes down what it prints.
    fn engine(&self, stack: &Stack, folder: &Folder, arguments: &Arguments, result: &mut StackSummary) -> Result<()> {
        self.deployment.proceed(stack)?;
        if self.audience == Audience::ProgramWithPlans {
            let (mut plan, printed) = folder.plan_with(arguments).map_err(|error| stack.annotated(error))?;
            plan.changing_reads.clone_from(&result.changing_reads);
            (result.changed_outputs, result.plan) = (printed.changed_outputs, Some(plan));
            return Ok(());
        }
        let mut printed = Printed::new(arguments);
        let expected: &[u8] = if self.operation.plans() { &[0, HAS_CHANGES] } else { &[0] };
        let ended = self.console.run((stack, folder), arguments, expected, &mut |stream, line| {
            // At once, since the question whether to go on may be next.
            if printed.read_from(stream, line) {
                let remarks =
                    [guard::remarks(self, stack, &printed.planned), successors::suggest(stack, &printed.planned)];
                remarks.into_iter().flatten().for_each(|it| self.note(stack, result, it));
            }
        });
        if ended.is_ok() && self.operation.plans() {
            printed.deny_errors().inspect_err(|_| folder.remove_plan(arguments))?;
        }
        let (steps, counts) = match &ended {
            Ok(_) => printed.outcome(),
            Err(_) => (printed.progress().0, self.operation.applies().then(|| printed.progress().1)),
        };
        let planned = self.operation.plans().then_some(&printed.planned[..]);
        let refusal = planned.filter(|_| ended.is_ok()).map(|steps| guard::after_plan(self, stack, arguments, steps));
        let change = |Step { address, kind, .. }| {
            let site = stack.sites.owner_of(&address).map(|element| element.site.clone());
            Change { is_declared: site.is_some() || stack.declares(&address), address, kind, site }
        };
        (result.changes, result.counts) = (steps.into_iter().map(change).collect(), counts);
        if ended.is_err() && printed.asks_for_init {
            self.installer.forget(stack);
        }
        if ended.is_err() && printed.is_stale() && self.saved.is_some() {
            let reason = "its state has changed after it was made, as by an earlier apply of it".to_owned();
            return Err(Error::OutdatedPlan { stack: stack.name.clone(), reason });
        }
        result.ended_with_changes = !ended?.success();
        result.has_changes = printed.has_changes || result.ended_with_changes || !result.changes.is_empty();
        result.changed_outputs = printed.changed_outputs;
        refusal.unwrap_or(Ok(()))
    }

    /// In a program of several stacks, a plan leaves its notes to the summary. An apply may be about to ask.
    fn note(&self, stack: &Stack, result: &mut StackSummary, remark: Remark) {
        let note = Note(remark);
        if !self.operation.plans() || self.deployment.stacks.len() == 1 {
            self.console.say_of(stack, &format!("note: {} {note}", stack.name));
        }
        result.notes.push(note);
    }

    /// Says where the values that the stack is given are not those that it will end up with.
    fn note_inputs(&self, stack: &Stack, inputs: &Inputs, result: &mut StackSummary) {
        inputs.unchecked.iter().for_each(|name| self.note(stack, result, Remark::Unchecked(name.clone())));
        for (name, workspace) in inputs.sources().filter(|_| !self.destroys(stack)) {
            let reads = stack.reads.iter().filter(|read| read.stack == name);
            let remarks = match (workspace, self.result(name)) {
                (Some(workspace), _) => {
                    vec![Remark::OtherWorkspace { source: name.into(), workspace: workspace.into() }]
                }
                (None, None) => vec![Remark::SourceLeftOut(name.to_owned())],
                (None, Some(source)) if self.operation.plans() => {
                    let changing = Vec::from_iter(reads.filter(|it| source.changes_value(it)).cloned());
                    result.changing_reads.extend(changing.iter().cloned());
                    let is_unsettled = changing.is_empty() && source.is_provisional();
                    let unsettled = is_unsettled.then(|| Remark::SourceUnsettled(name.to_owned()));
                    changing.into_iter().map(Remark::ReadChanges).chain(unsettled).collect()
                }
                (None, Some(_)) => Vec::new(),
            };
            remarks.into_iter().for_each(|remark| self.note(stack, result, remark));
        }
    }

    /// Names the stacks that are left out, and that read a value which this one changes.
    fn note_readers(&self, stack: &Stack, result: &mut StackSummary) {
        for reader in self.deployment.stacks.iter().filter(|it| !it.is_selected && !self.destroys(stack)) {
            if reader.reads.iter().any(|read| result.changes_value(read)) {
                self.note(stack, result, Remark::ReaderLeftOut(reader.name.clone()));
            }
        }
    }
}
