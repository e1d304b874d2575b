//! The plans that `--saved` or an argument of `apply` names. All are opened before the first is applied.

use std::collections::HashMap;
use std::path::PathBuf;

use super::Run;
use super::context::Ready;
use crate::link::Inputs;
use crate::plan::PlanJson;
use crate::program::Stack;
use crate::report::{Error, Operation, Result};
use crate::saved::{Mode, PlanRecord, outdated};

pub struct KeptPlan {
    pub file: PathBuf,
    /// `None` if it was made remotely.
    pub plan: Option<PlanJson>,
    pub record: PlanRecord,
}

impl<'a> Run<'a> {
    pub(super) fn open_kept_plans(&self) -> Result<HashMap<&'a str, KeptPlan>> {
        if let Some(saved) = &self.saved {
            // The lock files are restored before any `init`, including that of a source that is not part of the run.
            self.context.program.stacks.iter().try_for_each(|stack| saved.restore_lock_file(stack))?;
        }
        let mut kept = HashMap::new();
        for stack in &self.stacks {
            let named = match &self.saved {
                Some(saved) => saved.plan(stack)?,
                None => self.context.arguments.operands().next().map(|file| (PathBuf::from(file), None)),
            };
            let Some((file, record)) = named else { continue };
            let (plan, record) = match record {
                Some(record) => (None, record),
                None if stack.runs_remotely() => {
                    return Err(outdated(stack, "only `plan --save` can tell what it was made from"));
                }
                None => {
                    let ready = self.context.ready(stack, &self.console)?;
                    let (plan, _) = PlanJson::read(&ready.folder, &ready.early_variables, &file)?;
                    let record = PlanRecord::of(&plan, stack)?;
                    (Some(plan), record)
                }
            };
            record.check_program(stack, &self.context.variables.digests(stack, &self.context.scratch)?)?;
            if self.context.arguments.is_on("destroy") && !record.mode.destroys {
                return Err(Error::refused(
                    "the plan was made without -destroy, and is applied as it was made; leave that out",
                ));
            }
            kept.insert(stack.name.as_str(), KeptPlan { file, plan, record });
        }
        Ok(kept)
    }

    /// What kind of plan the stack gets, or has.
    pub(super) fn mode(&self, stack: &Stack) -> Mode {
        let arguments = &self.context.arguments;
        match self.kept_plans.get(stack.name.as_str()) {
            Some(kept) => kept.record.mode,
            None => Mode {
                destroys: *self.operation == Operation::Destroy || arguments.is_on("destroy"),
                is_refresh_only: arguments.is_on("refresh-only"),
                is_targeted: arguments.is_targeted(),
            },
        }
    }

    /// The record of what a plan of the stack would be made from, if it were made now.
    pub(super) fn record(&self, ready: &Ready, inputs: &Inputs) -> Result<PlanRecord> {
        let has_moved = self.kept_plans.get(&*ready.stack.name).is_some_and(|kept| kept.record.moved_state.is_some());
        let moved_state = match self.moves.state_after(ready.stack) {
            Some(state) => Some(state.contents()),
            None if has_moved => Some(ready.whole_state()?.contents()),
            None => None,
        };
        Ok(PlanRecord {
            moved_state,
            stack: ready.stack.name.clone(),
            mode: self.mode(ready.stack),
            configuration: ready.stack.configuration_digest(),
            place: ready.backend.place(),
            workspace: ready.workspace.clone(),
            serial: ready.state()?.serial,
            inputs: inputs.digests(),
            artifacts: inputs.artifacts.clone(),
            variable_files: self.context.variables.digests(ready.stack, &self.context.scratch)?,
        })
    }
}
