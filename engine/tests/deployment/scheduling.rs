//! Which stacks run, and when.

use terrabind_engine::{Deployment, Error, Operation, Outcome};

use crate::support::{Output, stacks};

/// Waits for another stack's file, and fails if that does not come.
fn awaiting(file: &str) -> String {
    format!("for i in $(seq 500); do test -e ../../{file} && break; sleep 0.01; done; test -e ../../{file} || exit 9")
}

/// `left` and `right` depend on `base`, and `top` on `left`.
fn tree() -> Output {
    Output::of(stacks(&[("base", &[]), ("left", &["base"]), ("right", &["base"]), ("top", &["left"])]))
}

#[test]
fn relatives_are_taken_in_through_any_number_of_steps() {
    let output = tree();
    let only = |name: &str| output.deployment().only(&[name]).unwrap();
    let names = |deployment: Deployment| Vec::from_iter(deployment.stacks().map(|(name, _)| name)).join(" ");
    assert_eq!(names(only("top").with_dependencies()), "base left top");
    assert_eq!(names(only("base").with_dependents()), "base left right top");
    assert_eq!(names(only("left").with_dependents()), "left top");
}

#[test]
fn a_stack_starts_as_soon_as_its_own_needs_are_done() {
    let output = tree();
    // `right` ends only once `top`, a level further, has run.
    output.script("right", "apply", &format!("{}; echo right >> ../../log", awaiting("top-ran")));
    output.script("top", "apply", "echo top >> ../../log; touch ../../top-ran");
    output.deployment().parallel(2).apply(&[]).unwrap();
    assert_eq!(output.take_applies(), "apply base\napply left\ntop\nright\n");
}

#[test]
fn no_more_run_at_once_than_were_asked_for() {
    let names = ["a", "b", "c", "d", "e"];
    let output = Output::of(stacks(&names.map(|name| (name, &[][..]))));
    for name in names {
        output.script(name, "apply", "echo + >> ../../log; sleep 0.05; echo - >> ../../log");
    }
    output.deployment().parallel(2).apply(&[]).unwrap();
    let (log, mut running) = (output.take_applies(), 0);
    let counts = Vec::from_iter(log.lines().map(|sign| {
        running += if sign == "+" { 1 } else { -1 };
        running
    }));
    assert!(counts.len() == 10 && counts.iter().all(|count| *count <= 2), "{counts:?}");
}

#[test]
fn the_order_holds_across_a_stack_that_is_left_out_and_in_reverse() {
    let output = tree();
    output.script("base", "apply", "sleep 0.1; echo base >> ../../log");
    output.deployment().only(&["base", "top"]).unwrap().parallel(4).apply(&[]).unwrap();
    assert_eq!(output.take_applies(), "base\napply top\n");

    output.script("top", "apply", "sleep 0.1; echo top >> ../../log");
    output.script("right", "apply", "");
    output.deployment().parallel(4).destroy(&[]).unwrap();
    assert_eq!(output.take_applies(), "top\napply left\nbase\n");
}

#[test]
fn after_a_failure_what_runs_finishes_and_nothing_starts() {
    let output = tree();
    output.script(
        "right",
        "apply",
        &format!("{}; touch ../../failed; echo 'Error: No' >&2; exit 1", awaiting("started")),
    );
    output.script("left", "apply", &format!("touch ../../started; {}; sleep 0.5", awaiting("failed")));
    let error = output.deployment().parallel(2).run(&Operation::Apply, &[]).unwrap_err();
    let text = error.to_string();
    assert!(text.contains("Error: No") && text.ends_with("Done: base, left\nFailed: right\nSkipped: top"), "{text}");

    let Error::Incomplete { summary, .. } = error else { panic!("{error}") };
    assert!(matches!(summary.stacks[2].outcome, Outcome::Failed(Error::Failed { .. })));
    assert_eq!(output.take_applies(), "apply base\n");
}
