//! What a saved plan was made from, which the engine does not check across stacks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Run;
use super::inputs::{Input, Inputs};
use super::prior_state::PriorState;
use crate::arguments::Arguments;
use crate::files::{self, file_digest};
use crate::init::Purpose;
use crate::stack::Stack;
use crate::{Error, Operation, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct PlanRecord {
    /// Unknown for a plan that was made elsewhere.
    workspace: Option<String>,
    pub(super) destroys: bool,
    pub(super) inputs: Vec<Input>,
}

impl PlanRecord {
    /// Refuses the plan unless the stack's workspace and inputs are `now` what they were.
    pub(super) fn check(&self, stack: &Stack, now: &Inputs) -> Result<()> {
        let (name, selected) = (&stack.name, stack.folder.workspace());
        if let Some(planned) = self.workspace.as_ref().filter(|planned| **planned != selected) {
            return Err(Error::refused(format!(
                "the plan of the stack {name:?} is for the workspace {planned:?}, but {selected:?} is selected; set \
                 TF_WORKSPACE, or select it with `terrabind exec {name} -- workspace select`"
            )));
        }
        let now: HashMap<_, _> = now.all.iter().map(|it| ((&it.read.stack, &it.read.output), &it.digest)).collect();
        let has_changed =
            |then: &&Input| now.get(&(&then.read.stack, &then.read.output)).is_some_and(|now| **now != then.digest);
        self.inputs.iter().find(has_changed).map_or(Ok(()), |Input { read, .. }| {
            let reason = format!("{} of the stack {:?} has changed after it was made", read.path, read.stack);
            Err(Error::OutdatedPlan { stack: name.clone(), reason })
        })
    }
}

impl Run<'_> {
    /// By stack, the plans that `--saved` or an argument of `apply` names.
    pub(super) fn plans_to_apply(&self) -> Result<HashMap<String, PlanRecord>> {
        let mut plans = HashMap::new();
        for stack in &self.stacks {
            let plan = match (&self.saved, self.arguments.operand()) {
                (Some(saved), _) => saved.record(stack)?,
                (None, Some(file)) if *self.operation == Operation::Apply && self.deployment.stacks.len() > 1 => {
                    self.recognize(stack, Path::new(file))?
                }
                _ => None,
            };
            plans.extend(plan.map(|plan| (stack.name.clone(), plan)));
        }
        Ok(plans)
    }

    /// What the plan in `file` was made from. The plan itself knows that better than what was `looked_up` before it.
    pub(super) fn record(&self, stack: &Stack, arguments: &Arguments, looked_up: &Inputs, file: &Path) -> PlanRecord {
        let (workspace, destroys, mut inputs) = (stack.folder.workspace(), self.destroys(stack), looked_up.all.clone());
        // Otherwise it may hold the state's old copy of the values. A backend may also not let this user see it.
        let has_read = !stack.reads.is_empty() && !destroys && !arguments.is_targeted();
        let shown = has_read.then(|| stack.folder.query("show", arguments, Some(file)).ok()).flatten();
        let prior = shown.as_ref().and_then(|json| serde_json::from_str::<PriorState>(json).ok());
        for source in stack.sources().into_iter().filter_map(|name| self.deployment.stack(name).ok()) {
            let Some(state) = prior.as_ref().and_then(|prior| prior.read_from(&source.name)) else { continue };
            let differs = self.ask_source(source, &workspace).is_ok_and(|(outputs, _)| outputs != state.outputs);
            inputs.retain(|input| input.read.stack != source.name);
            inputs.extend(state.inputs(stack, &source.name, differs));
        }
        PlanRecord { workspace: Some(workspace), destroys, inputs }
    }

    /// Takes down what the file of a plain `plan -out` was made from.
    pub(super) fn remember_plan(&self, stack: &Stack, arguments: &Arguments, inputs: &Inputs) -> Result<()> {
        let file = arguments.file("out").filter(|_| self.operation.plans() && self.deployment.stacks.len() > 1);
        match file.and_then(|file| Some((file, file_digest(&stack.folder.path().join(file)).ok()?))) {
            Some((file, digest)) => {
                files::store(&self.record_file(stack, &digest), &self.record(stack, arguments, inputs, file))
            }
            None => Ok(()),
        }
    }

    /// Removes an earlier plan of the stack from where a new one was to go, or it would pass for the new one.
    pub(super) fn discard_plan(&self, stack: &Stack, arguments: &Arguments) -> Result<()> {
        let file = arguments.file("out").map(|file| stack.folder.path().join(file));
        let earlier = file.filter(|file| file_digest(file).is_ok_and(|it| self.record_file(stack, &it).exists()));
        earlier.map_or(Ok(()), |file| fs::remove_file(&file).map_err(Error::file(&file)))
    }

    fn record_file(&self, stack: &Stack, digest: &str) -> PathBuf {
        self.deployment.cache().path(format!("plans/{}/{digest}.json", stack.file_name()))
    }

    /// What is no plan is left for the engine to refuse.
    fn recognize(&self, stack: &Stack, file: &Path) -> Result<Option<PlanRecord>> {
        let Ok(digest) = file_digest(&stack.folder.path().join(file)) else { return Ok(None) };
        let of_another = |owner: &Stack| {
            let (file, owner, name) = (file.display(), &owner.name, &stack.name);
            Error::refused(format!(
                "{file} is a plan of the stack {owner:?}, and would be applied to the state of {name:?}"
            ))
        };
        if let Ok(record) = files::load(&self.record_file(stack, &digest)) {
            return Ok(Some(record));
        }
        if let Some(owner) =
            self.deployment.stacks.iter().find(|it| it.name != stack.name && self.record_file(it, &digest).exists())
        {
            return Err(of_another(owner));
        }

        let arguments = self.arguments_of(stack);
        let folder = self.installer.prepare(stack, Purpose::Work, &arguments, &self.console)?;
        let Ok(json) = folder.query("show", &arguments, Some(file)) else { return Ok(None) };
        let (shown, prior): (Shown, PriorState) = (folder.parse("show", &json)?, folder.parse("show", &json)?);
        let distance = |stack: &Stack| shown.distance(stack);
        if let Some(owner) =
            self.deployment.stacks.iter().min_by_key(|it| distance(it)).filter(|it| distance(it) < distance(stack))
        {
            return Err(of_another(owner));
        }
        let mut inputs = Vec::new();
        for source in stack.sources() {
            inputs.extend(prior.read_from(source).into_iter().flat_map(|state| state.inputs(stack, source, false)));
        }
        let destroys = shown.destroys();
        // A destroy goes by the state, whose copy of the values may be old.
        inputs.retain(|_| !destroys);
        Ok(Some(PlanRecord { workspace: None, destroys, inputs }))
    }
}

/// A plan as `show -json` prints it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Shown {
    configuration: Configuration,
    resource_changes: Vec<ResourceChange>,
    output_changes: BTreeMap<String, Actions>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    resources: Vec<Resource>,
    module_calls: BTreeMap<String, IgnoredAny>,
    outputs: BTreeMap<String, IgnoredAny>,
    variables: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Resource {
    address: String,
}

#[derive(Deserialize)]
struct ResourceChange {
    change: Actions,
    action_reason: Option<IgnoredAny>,
    deposed: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Actions {
    actions: Vec<String>,
}

impl Shown {
    /// A plan does not show its mode. But any other has a reason for each deletion, and keeps the outputs between stacks.
    fn destroys(&self) -> bool {
        let is_unexplained =
            |it: &ResourceChange| it.change.actions == ["delete"] && it.action_reason.is_none() && it.deposed.is_none();
        let is_export =
            |name: &str| name.starts_with("terrabind_") && self.configuration.root_module.outputs.contains_key(name);
        self.resource_changes.iter().any(is_unexplained)
            || self.output_changes.iter().any(|(name, change)| is_export(name) && change.actions == ["delete"])
    }

    /// How many of the plan's declarations the stack lacks.
    fn distance(&self, stack: &Stack) -> usize {
        let Module { resources, module_calls, outputs, variables } = &self.configuration.root_module;
        let named = [("module", module_calls), ("output", outputs), ("var", variables)];
        let named = named.into_iter().flat_map(|(kind, all)| all.keys().map(move |name| format!("{kind}.{name}")));
        let planned = BTreeSet::from_iter(resources.iter().map(|it| it.address.clone()).chain(named));
        planned.difference(stack.addresses()).count()
    }
}
