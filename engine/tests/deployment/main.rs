//! Several stacks, with `sh` for an engine as in `../scripted.rs`.
#![cfg(unix)]

mod arguments;
mod init;
mod scheduling;
mod summaries;
mod support;

use std::fs;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;
use terrabind::backend::Cloud;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::{Engine, Error, Operation};

use self::support::{Output, change, linked, stacks};

#[test]
fn every_apply_is_of_a_plan_and_a_destroy_goes_backwards() {
    let output = Output::new();
    output.deployment().apply(&["-x"]).unwrap();
    assert_eq!(output.take_log(), "plan net -x\napply net -x\nplan shop -x\napply shop -x\n");
    output.deployment().destroy(&[]).unwrap();
    assert_eq!(output.take_log(), "plan shop -destroy\napply shop\nplan net -destroy\napply net\n");
    assert_eq!(fs::read_dir(output.path(".terrabind/runs")).unwrap().count(), 1, "only .gitignore stays");
}

#[test]
fn status_2_comes_from_the_plans_and_never_from_the_engine() {
    let output = Output::new();
    let status =
        |args: &[&str]| output.deployment().attach(&Operation::Plan, &Vec::from_iter(args.iter().map(Into::into)));
    assert_eq!(status(&["-detailed-exitcode"]).unwrap(), 0);
    output.plans("shop", json!({ "output_changes": { "url": { "actions": ["create"] } } }));
    assert_eq!([status(&["-detailed-exitcode"]).unwrap(), status(&[]).unwrap()], [2, 0]);
    for (engines, ours) in [(2, 1), (3, 3)] {
        output.script("net", "plan", &format!("exit {engines}"));
        assert_eq!(status(&["-detailed-exitcode"]).unwrap(), ours);
    }
}

#[test]
fn a_plan_that_cannot_be_understood_is_not_applied() {
    let output = Output::new();
    for plan in [
        json!({ "format_version": "2.0" }),
        json!({ "errored": true }),
        json!({ "deferred_changes": [{}] }),
        json!({ "planned_values": null }),
        json!({ "resource_changes": [change("t.a", &["shred"], json!({}))] }),
        json!({ "resource_changes": [change("t.a[", &["delete"], json!({}))] }),
    ] {
        output.plans("net", plan.clone());
        assert!(matches!(output.deployment().apply(&[]), Err(Error::Unreadable { .. })), "{plan}");
    }
    assert_eq!(output.take_applies(), "");
}

#[test]
fn nothing_starts_after_an_interrupt() {
    let output = Output::new();
    let error = output.deployment().interrupted_by(Arc::new(AtomicBool::new(true))).apply(&[]).unwrap_err();
    assert!(matches!(error, Error::Interrupted { stack, .. } if stack == "net"));
    assert_eq!(output.take_log(), "");
}

#[test]
fn a_stack_is_not_destroyed_under_one_that_is_deployed() {
    let output = Output::new();
    let net = output.deployment().only(&["net"]).unwrap();
    output.deploy("shop");
    assert!(matches!(net.destroy(&[]), Err(Error::StillNeeded { dependent, .. }) if dependent == "shop"));
    output.script("shop", "state", "echo encrypted");
    assert!(matches!(net.destroy(&[]), Err(Error::Unreadable { .. })));
    assert_eq!(output.take_log(), "");

    output.script("shop", "state", "");
    net.destroy(&[]).unwrap();
    assert_eq!(output.take_applies(), "apply net\n");
}

#[test]
fn a_folder_that_is_synthesized_anew_during_the_plan_is_not_applied() {
    let output = Output::new();
    output.script("net", "plan", r#"for last; do :; done; : > "$last"; echo >> main.tf.json"#);
    assert!(output.deployment().apply(&[]).unwrap_err().to_string().contains("since this run began"));
    assert_eq!(output.take_applies(), "");
}

#[test]
fn a_readers_values_are_private_and_there_only_while_it_is_planned() {
    let output = Output::of(linked());
    assert!(matches!(output.deployment().apply(&[]), Err(Error::Waiting { .. })));
    output.export();
    output.take_log();
    output.script(
        "shop",
        "plan",
        r#"for last; do :; done; : > "$last"; ls -l terrabind-inputs* | cut -c-10 >> ../../log"#,
    );
    output.script("shop", "apply", "ls | grep -c terrabind-inputs >> ../../log; true");
    let shop = output.deployment().only(&["shop"]).unwrap();
    shop.apply(&[]).unwrap();
    assert_eq!(output.take_log(), "-rw-------\n-rw-------\n0\n");

    let written = shop.inputs("shop", &[]).unwrap();
    assert!(written.len() == 2 && written.iter().all(|file| file.exists()));
    output.deployment().only(&["net"]).unwrap().apply(&[]).unwrap();
    assert!(written.iter().all(|file| !file.exists()));

    output.script("net", "output", "exit 1");
    output.take_log();
    assert!(matches!(shop.apply(&[]), Err(Error::Failed { .. })) && output.take_log().is_empty());
}

#[test]
fn a_stack_that_runs_remotely_is_judged_by_its_state() {
    let hosted = |id: &str| {
        let mut stack = Stack::new("a");
        stack.backend(Cloud::new().organization("acme").workspace_name("a"));
        TerraformData::new(&mut stack, id, |d| d.prevent_destroy(true));
        vec![stack]
    };
    let output = Output::of(hosted("a"));
    output.script("a", "plan", "echo plan a $* >> ../../log; exit 2");
    output.deploy("a");
    let summary = output.deployment().run(&Operation::Plan, &[]).unwrap();
    assert!(
        summary.has_changes() && summary.to_string().ends_with("?  planned; the counts are not known"),
        "{summary}"
    );
    output.deployment().apply(&[]).unwrap();
    assert_eq!(output.take_log(), "plan a -detailed-exitcode\napply a -auto-approve\n");

    output.synthesize(hosted("b"));
    let error = output.deployment().apply(&[]).unwrap_err().to_string();
    assert!(error.contains(r#"stack.moved("terraform_data.a", "terraform_data.b")"#), "{error}");
    output.synthesize(hosted("a"));
    output.script("a", "state", "");
    assert!(output.deployment().apply(&[]).unwrap_err().to_string().contains("there is no state"));
    assert_eq!(output.take_log(), "");
}

#[test]
fn a_state_that_could_not_be_saved_stops_the_next_run() {
    let output = Output::of(stacks(&[("a", &[])]));
    output.script("a", "apply", "echo {} > errored.tfstate; exit 1");
    output.deployment().apply(&[]).unwrap_err();
    assert!(output.deployment().apply(&[]).unwrap_err().to_string().contains("`terrabind exec a -- state push "));
}

#[test]
fn errors_name_the_rust_line_the_stack_or_the_manifest() {
    let output = Output::new();
    output.script("net", "apply", r"printf 'Error: No\n\n  with terraform_data.a[0],\n\n' >&2; exit 1");
    let error = output.deployment().apply(&[]).unwrap_err().to_string();
    assert!(
        error.contains("a[0],\n\n  terraform_data.a is declared at engine/tests/deployment/support.rs:"),
        "{error}"
    );

    let error = output.deployment().only(&["shpo"]).unwrap_err().to_string();
    assert_eq!(error, "there is no stack \"shpo\", only net, shop");

    let own = env!("CARGO_PKG_VERSION");
    for (manifest, expected) in [
        (r#"{"format_version": 1}"#, format!("the runtime 0.1, and this is terrabind {own}")),
        (r#"{"terrabind_version": "9.0.0"}"#, "the runtime 9.0.0".to_owned()),
        ("{", "column 1; synthesize again".to_owned()),
    ] {
        output.write("terrabind-manifest.json", manifest);
        let error = Engine::new("sh").unwrap().deployment(output.path("")).unwrap_err().to_string();
        assert!(error.contains(&expected), "{error}");
    }
}
