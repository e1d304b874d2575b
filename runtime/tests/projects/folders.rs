use std::fs;

use tempfile::tempdir;
use terrabind::prelude::*;

use crate::read_json;

const MANIFEST: &str = "terrabind-manifest.json";
const STATE: &str = r#"{"version": 4, "resources": [{"mode": "managed"}]}"#;

fn app<const N: usize>(names: [&str; N]) -> App {
    App::new(names.map(Stack::new))
}

#[test]
fn a_stack_that_was_run_alone_stays_with_its_state() {
    let out = tempdir().unwrap();
    Stack::new("shop").synth(&out).unwrap();
    fs::write(out.path().join("terraform.tfstate"), STATE).unwrap();
    for _ in 0..2 {
        app(["network", "shop"]).synth(&out).unwrap();
        let stacks = read_json(out.path().join(MANIFEST))["stacks"].take();
        assert_eq!([&stacks[0]["folder"], &stacks[1]["folder"]], ["stacks/network", "."]);
    }
}

#[test]
fn a_stack_that_was_never_run_moves_and_leaves_no_file() {
    let out = tempdir().unwrap();
    Stack::new("shop").synth(&out).unwrap();
    app(["shop"]).synth(&out).unwrap();
    assert!(out.path().join("stacks/shop/main.tf.json").exists() && !out.path().join("main.tf.json").exists());
}

#[test]
fn state_that_no_stack_would_use_stops_synthesis() {
    let out = tempdir().unwrap();
    Stack::new("shop").synth(&out).unwrap();
    fs::write(out.path().join("terraform.tfstate"), STATE).unwrap();
    let error = app(["renamed"]).synth(&out).unwrap_err().to_string();
    assert!(error.contains(r#"the local state of the stack "shop" is here"#), "{error}");
    assert!(!out.path().join("stacks").exists());

    app(["shop", "network"]).synth(&out).unwrap();
    let workspace = out.path().join("stacks/network/terraform.tfstate.d/staging");
    fs::create_dir_all(&workspace).unwrap();
    fs::write(workspace.join("terraform.tfstate"), STATE).unwrap();
    assert!(Stack::new("shop").synth(&out).unwrap_err().to_string().contains(r#"the stack "network""#));

    fs::write(workspace.join("terraform.tfstate"), r#"{"version": 4, "resources": []}"#).unwrap();
    Stack::new("shop").synth(&out).unwrap();
    assert!(!out.path().join("stacks/network/main.tf.json").exists() && workspace.join("terraform.tfstate").exists());
}

#[test]
fn a_problem_in_one_stack_writes_none() {
    let (out, mut broken) = (tempdir().unwrap(), Stack::new("broken"));
    broken.output("nan", f64::NAN);
    assert!(App::new([Stack::new("fine"), broken]).synth(&out).is_err());
    assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
}

#[test]
fn a_manifest_is_never_misread() {
    let out = tempdir().unwrap();
    for (manifest, message) in [
        (r#"{"format_version": 2}"#, "from a later terrabind"),
        (r#"{"format_version": 1, "stacks": [{"name": "a", "folder": "../a"}]}"#, "not a manifest"),
        (r#"{"format_version": 1, "sta"#, "line 1"),
    ] {
        fs::write(out.path().join(MANIFEST), manifest).unwrap();
        let error = Stack::new("shop").synth(&out).unwrap_err().to_string();
        assert!(error.contains(MANIFEST) && error.contains(message), "{error}");
    }
}
