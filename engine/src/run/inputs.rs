//! The values that a stack reads from other stacks, as they are applied now.
//!
//! The engine cannot be left to find one missing: a `try` in the reader would swallow the error, and act on its fallback.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Run, probe};
use crate::arguments::Arguments;
use crate::configuration::compact;
use crate::console::Console;
use crate::files::digest;
use crate::stack::Stack;
use crate::{Error, Read, Result};

/// A digest of each output's value, by name.
pub type Digests = BTreeMap<String, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    #[serde(flatten)]
    pub read: Read,
    /// None while it is not applied.
    pub digest: Option<String>,
    /// Whether a plan took it from another state than the source's own, as by an override.
    #[serde(default)]
    pub is_redirected: bool,
}

impl Input {
    pub fn new(read: &Read, outputs: &Digests) -> Self {
        let digest = || read.outputs().filter_map(|name| outputs.get(name).map(String::as_str)).collect();
        Self { read: read.clone(), digest: outputs.contains_key(&read.output).then(digest), is_redirected: false }
    }
}

#[derive(Default)]
pub struct Inputs {
    pub all: Vec<Input>,
    /// By source, the workspace that is read if another is selected there.
    sources: BTreeMap<String, Option<String>>,
    /// The sources whose values could not be looked up.
    pub unchecked: Vec<String>,
}

impl Inputs {
    pub fn sources(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.sources.iter().map(|(name, workspace)| (name.as_str(), workspace.as_deref()))
    }

    /// The sources that lack a value.
    pub fn waits_for(&self) -> Vec<String> {
        let lacks_one = |name: &&String| self.all.iter().any(|it| it.read.stack == **name && it.digest.is_none());
        self.sources.keys().filter(lacks_one).cloned().collect()
    }

    /// Refuses to destroy through a provider whose settings may lack a value. It would fall back on its defaults, look
    /// in another account or cluster, and forget whatever it does not find there.
    pub fn check_providers_are_known(&self, stack: &Stack, arguments: &Arguments) -> Result<()> {
        let [providers, locals] = [("provider", "provider."), ("locals", "local.")].map(|it| stack.text_of(it));
        let is_used = |name: &str| providers.contains(name) || (providers.contains("local.") && locals.contains(name));
        match self.all.iter().find(|it| it.digest.is_none() && is_used(&it.read.output)) {
            Some(Input { read, .. }) if stack.is_deployed(arguments)? => Err(Error::refused(format!(
                "a provider of the stack {:?} may be set up with {} of {:?}, which is not applied. Apply that stack, or \
                 take the link out of the program, and then destroy",
                stack.name, read.path, read.stack
            ))),
            _ => Ok(()),
        }
    }
}

impl Run<'_> {
    pub(super) fn inputs(&self, reader: &Stack, arguments: &Arguments) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        // A plan brings its own reads, since the program may have changed. Targets elsewhere leave nothing to do here.
        let is_passed_over =
            arguments.values("target").next().is_some() && !arguments.values("target").any(|it| reader.declares(it));
        let reads = match self.plans.get(&reader.name) {
            Some(plan) => plan.inputs.iter().map(|input| &input.read).collect(),
            None if is_passed_over => Vec::new(),
            None => Vec::from_iter(&reader.reads),
        };
        let mut by_source = BTreeMap::<&str, Vec<&Read>>::new();
        reads.into_iter().for_each(|read| by_source.entry(&read.stack).or_default().push(read));
        for (name, reads) in by_source {
            let (digests, workspace) = match self.applied(reader, arguments, self.deployment.stack(name)?, &reads) {
                Ok(applied) => applied,
                Err(error) if self.saving.is_some() || self.plans.contains_key(&reader.name) => return Err(error),
                // The engine may yet succeed, since it can ask for a variable. Otherwise it tells what is wrong.
                Err(_) => {
                    inputs.unchecked.push(name.to_owned());
                    continue;
                }
            };
            let is_missing = reads.iter().any(|read| !digests.contains_key(&read.output));
            let is_planned_anew = !self.plans.contains_key(&reader.name) && !self.destroys(reader);
            if is_missing && is_planned_anew && probe::targets_do_without(reader, arguments, name) {
                continue;
            }
            inputs.all.extend(reads.into_iter().map(|read| Input::new(read, &digests)));
            inputs.sources.insert(name.to_owned(), workspace);
        }
        Ok(inputs)
    }

    /// Asks the source, which is quick. Only the reader knows for certain, since an override or `-backend-config` may
    /// have it look elsewhere, so it is asked before it is made to wait without a known cause, or its plan is refused.
    fn applied(
        &self,
        reader: &Stack,
        arguments: &Arguments,
        source: &Stack,
        reads: &[&Read],
    ) -> Result<(Digests, Option<String>)> {
        let ask_reader = || probe::outputs(reader, arguments, &source.name).map(|digests| (digests, None));
        let recorded = self.plans.get(&reader.name).into_iter().flat_map(|plan| &plan.inputs);
        let recorded = Vec::from_iter(recorded.filter(|input| input.read.stack == source.name));
        if recorded.iter().any(|input| input.is_redirected) {
            return ask_reader();
        }
        let asked = self.ask_source(source, &reader.folder.workspace());
        let planned = self.result(&source.name).filter(|_| self.operation.plans());
        let is_settled = asked.as_ref().is_ok_and(|(digests, other_workspace)| {
            let is_coming = |read: &Read| planned.is_some_and(|it| it.is_provisional() || it.changes_value(read));
            let is_known =
                |read: &&Read| digests.contains_key(&read.output) || (other_workspace.is_none() && is_coming(read));
            reads.iter().all(is_known) && recorded.iter().all(|it| Input::new(&it.read, digests).digest == it.digest)
        });
        if is_settled || self.deployment.is_interrupted() {
            return asked;
        }
        ask_reader().or_else(|error| asked.map_err(|_| error))
    }

    /// A reader reads the workspace that is named like its own, whichever is selected in the source.
    pub(super) fn ask_source(&self, source: &Stack, workspace: &str) -> Result<(Digests, Option<String>)> {
        #[derive(Deserialize)]
        struct Output<'a> {
            #[serde(borrow)]
            value: &'a RawValue,
        }

        let arguments = self.arguments_of(source);
        let folder = self.installer.prepare(source, self.purpose(source), &arguments, &Console::Captured)?;
        // A backend that names its workspace refuses any other, and is read under that name.
        let other = (folder.workspace() != workspace).then(|| folder.with_env("TF_WORKSPACE", workspace));
        let (json, workspace) = match other.map(|other| other.query("output", &arguments, None)) {
            Some(Ok(json)) => (json, Some(workspace.to_owned())),
            _ => (folder.query("output", &arguments, None)?, None),
        };
        let outputs: BTreeMap<String, Output> = folder.parse("output", &json)?;
        Ok((outputs.into_iter().map(|(name, output)| (name, digest_of(output.value))).collect(), workspace))
    }
}

pub fn digest_of(value: &RawValue) -> String {
    digest(compact(value.get()))
}
