//! The rules of `docs/concepts/safety.md`, on real engines.
//!
//! A rule is tested through the library, in a [`Package`](package::Package), unless it needs the command's process,
//! arguments or exit status. Those tests and the model work in a [`Checkout`](checkout::Checkout).

mod arguments;
mod changed_stacks;
mod checkout;
mod design;
mod drift;
mod dropped;
mod forgotten_moves;
mod guarded;
mod guarded_modules;
mod locking;
mod missing_states;
mod model;
mod moves;
mod output_folder;
mod package;
mod registries;
mod renamed_stacks;
mod shared_states;
mod signals;
mod state;
mod variables;

use terrabind::backend::Backend;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::{Counts, Deployment, Error, Operation};

/// A stack with one resource that is named after it.
fn holding(name: &str) -> Stack {
    let mut stack = Stack::new(name);
    TerraformData::new(&mut stack, format!("of_{name}"), |d| d.input(name));
    stack
}

fn stored(mut stack: Stack, backend: impl Into<Backend>) -> Stack {
    stack.backend(backend);
    stack
}

/// Fails unless terrabind itself stopped the run, with a message that has all the `texts`.
#[track_caller]
fn assert_stopped<T>(result: Result<T, Error>, texts: &[&str]) {
    let Err(error) = result else { panic!("not stopped, where {texts:?} was expected") };
    let cause = match &error {
        Error::Incomplete { summary, .. } => summary.errors().next().unwrap_or(&error),
        other => other,
    };
    assert!(!matches!(cause, Error::Failed { .. }), "the engine failed instead:\n{error}");
    let message = cause.to_string();
    for text in texts {
        assert!(message.contains(text), "{text:?} is not in:\n{message}");
    }
}

/// Applies, and fails if that adds, changes, destroys or replaces anything.
#[track_caller]
fn assert_applies_without_changes(deployment: &Deployment) {
    let summary = deployment.run(&Operation::Apply, &[]).unwrap();
    assert!(summary.stacks.iter().all(|stack| stack.counts == Some(Counts::default())), "{summary}");
}
