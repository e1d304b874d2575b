//! Making a stack's plan, and keeping it if the command asks for that.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::added_files::AddedFiles;
use super::context::Ready;
use super::judging::Verdict;
use super::state_copy::StateCopy;
use super::{Audience, Run, options};
use crate::address::Address;
use crate::console::{Approval, Questions};
use crate::files::{self, locked};
use crate::link::{Inputs, Missing, Planned};
use crate::plan::{PlanJson, has_changes_by_status};
use crate::process::{Argument, Arguments, UNATTENDED};
use crate::report::{Counts, Error, Message, Plan, Remark, Result, StackSummary};
use crate::saved::{PlanRecord, Watch, outdated};

/// A plan that the command asks to keep, by `--save` or `-out`.
struct Keeping<'a> {
    record: PlanRecord,
    watch: Option<Watch<'a>>,
}

impl<'a> Run<'a> {
    pub(super) fn plan_and_apply(
        &self,
        ready: &Ready<'a>,
        inputs: &Inputs,
        result: &mut StackSummary,
    ) -> Result<Verdict> {
        let (stack, file, keeping) = (ready.stack, self.plan_file(ready), self.keeping(ready, inputs)?);
        let arguments = self.plan_arguments(ready, inputs, result).before(&["-out".as_ref(), file.as_os_str()]);
        let copy = self.moves.state_after(stack).map(|state| StateCopy::of(state, ready, &self.context)).transpose()?;
        let plan = || self.run_with_inputs(ready, "plan", &arguments, inputs, keeping.as_ref(), copy.as_ref());
        match plan() {
            Err(Error::Failed { .. }) if self.context.installer.repeat(stack, &ready.variables.all()) => {
                let note = Message::note("`init` has installed what was missing, so the stack is planned again");
                self.console.say_of(stack, note);
                plan()?;
            }
            planned => planned?,
        }
        let read = PlanJson::read(&ready.folder, &ready.early_variables, &file);
        stack.proceed(self.context.engine)?;
        let (plan, json) = read?;

        let has_changes = plan.has_changes(self.mode(stack).is_refresh_only);
        if self.operation.plans() {
            result.changes = plan.changes(stack, &ready.declarations);
            (result.counts, result.has_changes) = (Some(Counts::of(&result.changes)), has_changes);
        }
        if self.judge_plan(ready, &plan, result)? == Verdict::Defer {
            return Ok(Verdict::Defer);
        }
        plan.likely_renames(stack).into_iter().for_each(|rename| self.note(stack, result, Remark::Renamed(rename)));
        self.suggest_moves(ready, Some(&plan), result);
        let planned = Planned::of(&plan);
        for reader in self.context.program.stacks.iter().filter(|it| !self.context.is_selected(it)) {
            if reader.reads.iter().any(|read| read.stack == stack.name && planned.changes(read)) {
                self.note(stack, result, Remark::ReaderLeftOut(reader.name.clone()));
            }
        }
        if !self.operation.plans() {
            if has_changes {
                self.approve(stack, Approval::of(self.mode(stack).destroys, self.mode(stack).is_refresh_only))?;
            }
            return self.apply(ready, &file, Some(&plan), result).map(|()| Verdict::GoOn);
        }

        locked(&self.planned).insert(&stack.name, planned);
        // A plan of a copy tells nothing of the stored state.
        if copy.is_none() {
            self.note_planned(ready, &plan)?;
        }
        self.keep(keeping, ready, &file, Some(&plan))?;
        if self.audience == Audience::ProgramWithPlans {
            result.plan = Some(Plan { has_changes, json, changing_reads: result.changing_reads.clone() });
        }
        Ok(Verdict::GoOn)
    }

    /// Plans the stack again with the variables of the `reviewed` plan, and returns the new plan if it does the same.
    /// The reviewed plan was made on a copy of the state, and so cannot be applied.
    pub(super) fn plan_again(
        &self,
        ready: &Ready<'a>,
        inputs: &Inputs,
        reviewed: &PlanJson,
    ) -> Result<(PathBuf, PlanJson)> {
        let (stack, file) = (ready.stack, self.plan_file(ready));
        let own = reviewed.variables.iter().filter(|(name, _)| {
            ready.declarations.block(&Address::of_names(["var", name])).is_some_and(|block| !block.is_ephemeral)
                && !stack.is_input(name)
        });
        let values = file.with_extension("tfvars.json");
        let json = serde_json::to_vec(&BTreeMap::from_iter(own.map(|(name, variable)| (name, &variable.value))));
        files::replace(&values, &json.map_err(Error::file(&values))?[..])?;
        let arguments =
            ready.variables.all().and(&options::for_planning(&self.context.arguments, stack)).after(&UNATTENDED);
        let arguments =
            arguments.before(&["-var-file".as_ref(), values.as_os_str(), "-out".as_ref(), file.as_os_str()]);
        self.run_with_inputs(ready, "plan", &arguments, inputs, None, None)?;
        let (plan, _) = PlanJson::read(&ready.folder, &ready.early_variables, &file)?;
        if !plan.does_the_same_as(reviewed) {
            return Err(outdated(
                stack,
                "its objects have moved, but it would now do something else than was reviewed",
            ));
        }
        Ok((file, plan))
    }

    /// Plans or applies a stack on a hosted backend. Such a backend lets only an administrator read a plan, and may
    /// refuse to save one. So the stack is judged by its state, and the engine then plans, asks and applies by itself.
    pub(super) fn run_remotely(&self, ready: &Ready<'a>, inputs: &Inputs, result: &mut StackSummary) -> Result<()> {
        self.judge_state(ready)?;
        let mut arguments = self.plan_arguments(ready, inputs, result);
        if !self.operation.plans() {
            if self.is_approved() {
                arguments = arguments.after(&["-auto-approve"]);
            }
            let apply = || self.run_with_inputs(ready, "apply", &arguments, inputs, None, None);
            return self.changing(ready, None, result, apply);
        }
        let (file, keeping) = (self.plan_file(ready), self.keeping(ready, inputs)?);
        if keeping.is_some() {
            arguments = arguments.before(&["-out".as_ref(), file.as_os_str()]);
        }
        let planned =
            self.run_with_inputs(ready, "plan", &arguments.after(&["-detailed-exitcode"]), inputs, None, None);
        result.has_changes = has_changes_by_status(planned)?;
        if self.audience == Audience::ProgramWithPlans {
            result.plan = Some(Plan::unreadable(result.has_changes));
        }
        self.keep(keeping, ready, &file, None)
    }

    /// Whether the stack's targets can be planned without the values that are missing. Only a plan can tell.
    pub(super) fn can_do_without(&self, ready: &Ready, inputs: &Inputs) -> Result<bool> {
        let targets = self.context.arguments.keeping(Argument::targets);
        let arguments =
            ready.variables.all().and(&targets).before(&UNATTENDED).before(&["-refresh=false", "-lock=false"]);
        let _files = AddedFiles::write(ready.stack, &self.context.cache, &inputs.files(Missing::Failure))?;
        Ok(ready.folder.captured("plan", &arguments).is_ok())
    }

    pub(super) fn plan_file(&self, ready: &Ready) -> PathBuf {
        self.context.scratch.path(format!("{}.tfplan", ready.stack.file_name()))
    }

    fn plan_arguments(&self, ready: &Ready, inputs: &Inputs, result: &mut StackSummary) -> Arguments {
        let mut arguments = ready.variables.all().and(&options::for_planning(&self.context.arguments, ready.stack));
        if self.mode(ready.stack).destroys {
            arguments = arguments.before(&["-destroy"]);
            // The refresh before a destroy evaluates the configuration, and so needs the missing values. The destroy
            // itself goes by the state.
            if inputs.missing().next().is_some() {
                arguments = arguments.before(&["-refresh=false"]);
                self.note(ready.stack, result, Remark::NotRefreshed(inputs.waits_for()));
            }
        }
        if self.console.is_captured() { arguments.after(&UNATTENDED) } else { arguments }
    }

    /// Runs a subcommand while the stack's folder has the files that it needs: the inputs and, if given, the plan's
    /// record and the override for a copy of the state.
    fn run_with_inputs(
        &self,
        ready: &Ready,
        subcommand: &str,
        arguments: &Arguments,
        inputs: &Inputs,
        keeping: Option<&Keeping>,
        copy: Option<&StateCopy>,
    ) -> Result<()> {
        let missing = if self.mode(ready.stack).destroys { Missing::Null } else { Missing::Failure };
        let mut files = inputs.files(missing);
        files
            .extend(keeping.map(|keeping| keeping.record.file()).into_iter().chain(copy.map(StateCopy::override_file)));
        let _files = AddedFiles::write(ready.stack, &self.context.cache, &files)?;
        ready.stack.proceed(self.context.engine)?;
        // Without `TF_IN_AUTOMATION` the engine would tell the user to apply our private plan file.
        let folder = copy.map_or(&ready.folder, |copy| &copy.folder).with_env("TF_IN_AUTOMATION", "1");
        self.console.run(ready.stack, &folder, subcommand, arguments, Questions::Possible)
    }

    fn keeping(&self, ready: &Ready<'a>, inputs: &Inputs) -> Result<Option<Keeping<'a>>> {
        if self.saving.is_none() && self.context.arguments.file("out").is_none() {
            return Ok(None);
        }
        let record = self.record(ready, inputs)?;
        let watch = self.saving.as_ref().map(|saving| saving.watch(self.context.program, ready.stack)).transpose()?;
        Ok(Some(Keeping { record, watch }))
    }

    /// Copies the plan to where `--save` or `-out` asks for it. Only a plan that has been judged leaves the run's
    /// private folder.
    fn keep(&self, keeping: Option<Keeping>, ready: &Ready, file: &Path, plan: Option<&PlanJson>) -> Result<()> {
        if let Some((saving, Keeping { record, watch: Some(watch) })) = self.saving.as_ref().zip(keeping) {
            return saving.keep(watch, file, plan, record);
        }
        let Some(named) = self.context.arguments.file("out") else { return Ok(()) };
        let (out, mut options) = (ready.stack.path.join(named), OpenOptions::new());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        // The file is written in place, since it may be a device, which must not be replaced.
        let mut target = options.write(true).create(true).truncate(true).open(&out).map_err(Error::file(&out))?;
        fs::File::open(file).and_then(|mut plan| io::copy(&mut plan, &mut target)).map_err(Error::file(&out))?;
        self.console.say_of(ready.stack, Message::status(format_args!("Saved the plan to: {}", out.display())));
        Ok(())
    }
}
