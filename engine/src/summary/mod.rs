//! What became of each stack in a run. It holds addresses and names, and never a value.

mod json;
mod markdown;
mod note;
mod text;

use std::collections::BTreeSet;

use serde::Serialize;

pub use self::note::{Note, Remark};
pub use self::text::plain;
use crate::stack::Stack;
use crate::{DroppedStack, Error, Operation, Plan, Read, Result, Site};

/// What became of each stack in a [run](crate::Deployment::run). It displays as the table that the command ends with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Summary {
    /// What was asked for.
    pub operation: Operation,
    /// In the order in which they were to start.
    pub stacks: Vec<StackSummary>,
    /// The stacks that have left the program, or their backends, and may still be deployed.
    pub dropped: Vec<DroppedStack>,
}

/// What became of one stack.
#[derive(Debug)]
#[non_exhaustive]
pub struct StackSummary {
    /// The stack's name.
    pub name: String,
    /// The engine's workspace.
    pub workspace: String,
    /// How it ended.
    pub outcome: Outcome,
    /// Whether the engine planned or made any change, to outputs too.
    pub has_changes: bool,
    /// The number of changes of each main kind. None if the engine did not tell, as when it did not run.
    pub counts: Option<Counts>,
    /// What a plan would do, or what an apply did before it ended.
    pub changes: Vec<Change>,
    /// The values that it reads and that the plan of their own stack changes. Its plan has the old ones.
    pub changing_reads: Vec<Read>,
    /// What else a reviewer should know, such as the `moved` that would save a resource.
    pub notes: Vec<Note>,
    /// The warnings of its `init`, if that ran. They are the engine's words, so the JSON and Markdown leave them out.
    pub init_warnings: Vec<String>,
    pub(crate) changed_outputs: BTreeSet<String>,
    /// Whether `-detailed-exitcode` told of changes.
    pub(crate) ended_with_changes: bool,
    pub(crate) plan: Option<Plan>,
}

/// How a stack's part of a run ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// It was validated, planned, applied or destroyed.
    Done,
    /// It got no plan, since it reads what is not applied yet. A plan succeeds all the same.
    #[non_exhaustive]
    Waiting {
        /// The stacks to apply first.
        sources: Vec<String>,
    },
    /// It has no saved plan to apply, or comes after a stack that has none.
    LeftToPlan,
    /// The engine failed or a guard refused, and no further stack started.
    Failed(Error),
    /// It did not start, because of a failure or an interrupt.
    Skipped,
}

/// How many objects a plan or an apply touches. One that is replaced counts there alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// Created.
    pub add: usize,
    /// Updated in place.
    pub change: usize,
    /// Destroyed.
    pub destroy: usize,
    /// Destroyed and created anew.
    pub replace: usize,
}

/// What happens to one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// As the engine writes it, such as `module.net.aws_subnet.main["a"]`.
    pub address: String,
    /// What happens.
    pub kind: ChangeKind,
    /// Where the program declares it, or calls the module that it is in. None if it no longer does.
    pub site: Option<Site>,
    /// A copied file may declare what the program does not.
    #[serde(skip)]
    pub(crate) is_declared: bool,
}

/// What happens to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is created.
    Add,
    /// It is updated in place.
    Change,
    /// It is destroyed.
    Destroy,
    /// It is destroyed and created anew, in either order.
    Replace,
    /// It enters the state as it is.
    Import,
    /// It gets this address, and stays as it is.
    Move,
    /// It leaves the state, and is not destroyed.
    Forget,
}

impl Summary {
    /// Whether all was done that could be. A stack that waits is no failure of a plan.
    pub fn is_complete(&self) -> bool {
        self.stacks.iter().all(|stack| matches!(stack.outcome, Outcome::Done | Outcome::Waiting { .. }))
    }

    /// Whether any stack has changes, or waits for one that is not applied.
    pub fn has_changes(&self) -> bool {
        self.stacks.iter().any(|stack| stack.has_changes || matches!(stack.outcome, Outcome::Waiting { .. }))
    }

    /// Why stacks failed.
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.stacks.iter().filter_map(|stack| match &stack.outcome {
            Outcome::Failed(error) => Some(error),
            _ => None,
        })
    }

    /// The plans that were kept, or the first failure.
    pub(crate) fn into_plans(self) -> Result<Vec<(String, Plan)>> {
        let (mut plans, mut skipped) = (Vec::new(), None);
        for StackSummary { name, outcome, plan, .. } in self.stacks {
            match outcome {
                Outcome::Failed(error) => return Err(error),
                Outcome::Done => plans.extend(plan.map(|plan| (name, plan))),
                _ => _ = skipped.get_or_insert(name),
            }
        }
        skipped.map_or(Ok(plans), |stack| Err(Error::Interrupted { stack }))
    }
}

impl StackSummary {
    pub(crate) fn new(stack: &Stack) -> Self {
        Self {
            name: stack.name.clone(),
            workspace: stack.folder.workspace(),
            outcome: Outcome::Skipped,
            has_changes: false,
            counts: None,
            changes: Vec::new(),
            changing_reads: Vec::new(),
            notes: Vec::new(),
            init_warnings: Vec::new(),
            changed_outputs: BTreeSet::new(),
            ended_with_changes: false,
            plan: None,
        }
    }

    /// The changes that destroy an object, also to replace it.
    pub fn destroyed(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.destroys())
    }

    pub(crate) fn changes_value(&self, read: &Read) -> bool {
        read.stack == self.name && read.outputs().any(|output| self.changed_outputs.contains(output))
    }

    /// Whether more may change in it than its plan shows, once its sources are applied.
    pub(crate) fn is_provisional(&self) -> bool {
        matches!(self.outcome, Outcome::Waiting { .. }) || !self.unsettled_sources().is_empty()
    }

    fn unsettled_sources(&self) -> BTreeSet<&str> {
        self.notes.iter().filter_map(Note::unsettled_source).collect()
    }
}

impl Change {
    fn destroys(&self) -> bool {
        matches!(self.kind, ChangeKind::Destroy | ChangeKind::Replace)
    }
}
