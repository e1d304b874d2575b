//! The invariants of `docs/safety.md`, and the guards that keep them.

mod checkout;
mod dropped;
mod locking;
mod model;
mod renamed;
mod shared_states;

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Deployment, Error};

/// A stack with one resource that is named after it.
fn holding(name: &str) -> Stack {
    let mut stack = Stack::new(name);
    TerraformData::new(&mut stack, format!("of_{name}"), |d| d.input(name));
    stack
}

fn synthesized(project: &Project, stacks: impl IntoIterator<Item = Stack>) -> Deployment {
    App::new(stacks).synth(project.path()).unwrap();
    project.driver().deployment(project.path()).unwrap()
}

fn alone(project: &Project, stack: &Stack) -> Deployment {
    project.synth(stack).driver().deployment(project.path()).unwrap()
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, texts: &[&str]) {
    let reason = match result {
        Err(Error::Refused { reason, .. }) => reason,
        Err(Error::Incomplete { summary, .. }) if matches!(summary.errors().next(), Some(Error::Refused { .. })) => {
            summary.errors().map(ToString::to_string).collect()
        }
        other => panic!("not refused: {:?}", other.map(drop)),
    };
    texts.iter().for_each(|text| assert!(reason.contains(text), "{text:?} is not in:\n{reason}"));
}
