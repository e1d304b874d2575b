//! The values that a source's plan gives its readers.

use std::collections::BTreeSet;

use super::PREFIX;
use crate::address::Address;
use crate::plan::{Action, Output, Outputs, PlanJson};
use crate::report::Read;

/// What is kept of a source's plan.
pub struct Planned {
    outputs: Outputs,
    changed: BTreeSet<String>,
    /// The resources and calls of modules in which it creates an object.
    creates_in: BTreeSet<Address>,
}

pub enum PlannedValue<'a> {
    Known(&'a Output),
    /// It is not known before the apply, or it is of an object that does not exist yet.
    Pending,
    /// The plan does not reach it, as under `-target`, so what is applied stays.
    Untouched,
}

impl Planned {
    pub fn of(plan: &PlanJson) -> Self {
        let outputs = plan.planned_outputs().iter().filter(|(name, _)| name.starts_with(PREFIX));
        let outputs = Outputs::from_iter(outputs.map(|(name, output)| (name.clone(), output.clone())));
        let changed = outputs.keys().filter(|name| plan.changes_output(name)).cloned().collect();
        let created = plan.resource_changes.iter().filter(|change| change.action() == Action::Create);
        Self { outputs, changed, creates_in: created.map(|change| change.address.root_block()).collect() }
    }

    pub fn changes(&self, read: &Read) -> bool {
        self.changed.contains(&read.output)
    }

    pub fn value(&self, read: &Read) -> PlannedValue<'_> {
        let is_of_new_object = self.changes(read) && read.origins.iter().any(|origin| self.creates_in.contains(origin));
        match self.outputs.get(&read.output) {
            None => PlannedValue::Untouched,
            Some(output) if output.value.is_none() || is_of_new_object => PlannedValue::Pending,
            Some(output) => PlannedValue::Known(output),
        }
    }
}
