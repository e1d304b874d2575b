//! What a plan has read from other stacks, as `show -json` prints it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::inputs::{Digests, Input, digest_of};
use crate::stack::Stack;

/// The part of a shown plan that holds what its data sources read.
#[derive(Deserialize)]
pub struct PriorState<'a> {
    #[serde(borrow)]
    prior_state: Option<&'a RawValue>,
}

/// What a plan found in the state of one source.
pub struct RemoteState {
    pub outputs: Digests,
    /// None for a backend's only one.
    workspace: Option<String>,
}

/// The address of the data source through which `source` is read.
pub fn remote_state(source: &str) -> String {
    format!("data.terraform_remote_state.{source}")
}

impl PriorState<'_> {
    pub fn read_from(&self, source: &str) -> Option<RemoteState> {
        let resources = ["values", "root_module", "resources"].into_iter().try_fold(self.prior_state?, member)?;
        let resources: Vec<&RawValue> = serde_json::from_str(resources.get()).ok()?;
        let data = resources.into_iter().find(|it| parsed(it, "address") == Some(remote_state(source)))?;
        let values = member(data, "values")?;
        let outputs: BTreeMap<String, &RawValue> = parsed(values, "outputs")?;
        let outputs = outputs.into_iter().map(|(name, value)| (name, digest_of(value))).collect();
        Some(RemoteState { outputs, workspace: parsed(values, "workspace") })
    }
}

impl RemoteState {
    /// What `reader` takes from it. The caller may know that it `differs` from the state that `source` itself has.
    pub fn inputs(&self, reader: &Stack, source: &str, differs: bool) -> Vec<Input> {
        let is_redirected = differs || self.workspace.as_ref().is_some_and(|read| *read != reader.folder.workspace());
        let reads = reader.reads.iter().filter(|read| read.stack == source);
        reads.map(|read| Input { is_redirected, ..Input::new(read, &self.outputs) }).collect()
    }
}

fn member<'a>(object: &'a RawValue, name: &str) -> Option<&'a RawValue> {
    serde_json::from_str::<BTreeMap<String, &RawValue>>(object.get()).ok()?.remove(name)
}

fn parsed<'a, T: Deserialize<'a>>(object: &'a RawValue, name: &str) -> Option<T> {
    serde_json::from_str(member(object, name)?.get()).ok()
}
