use std::fs;

use tempfile::tempdir;
use terrabind::backend::Local;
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
        let warnings = read_json(out.path().join(MANIFEST))["warnings"].take();
        assert!(warnings[0]["message"].as_str().unwrap().starts_with("shop: it stays in") && warnings[1].is_null());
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
fn outside_a_project_a_state_follows_its_stack_from_folder_to_folder() {
    let shop = || {
        let mut stack = Stack::new("shop");
        stack.backend(Local::new().path("shop.tfstate"));
        stack
    };
    let out = tempdir().unwrap();
    App::new([shop()]).synth(&out).unwrap();
    fs::write(out.path().join("stacks/shop/shop.tfstate"), STATE).unwrap();
    shop().synth(&out).unwrap();
    assert_eq!(fs::read_to_string(out.path().join("shop.tfstate")).unwrap(), STATE);
    assert!(!out.path().join("stacks/shop/shop.tfstate").exists());
}

#[test]
fn a_state_that_is_of_no_known_stack_stops_synthesis() {
    let out = tempdir().unwrap();
    fs::write(out.path().join("terraform.tfstate"), STATE).unwrap();
    let error = app(["shop"]).synth(&out).unwrap_err().to_string();
    assert!(error.contains("no stack would use this state") && !out.path().join("stacks").exists(), "{error}");
}

#[cfg(unix)]
#[test]
fn a_file_that_was_made_private_stays_so() {
    use std::os::unix::fs::PermissionsExt;
    let (out, mut stack) = (tempdir().unwrap(), Stack::new("shop"));
    stack.synth(&out).unwrap();
    fs::set_permissions(out.path().join("main.tf.json"), fs::Permissions::from_mode(0o600)).unwrap();
    stack.local("new", 1);
    stack.synth(&out).unwrap();
    assert_eq!(out.path().join("main.tf.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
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
        (r#"{"format_version": 3}"#, "from a later terrabind"),
        (r#"{"format_version": 1, "stacks": [{"name": "a", "folder": "../a"}]}"#, "not a manifest"),
        (r#"{"format_version": 1, "sta"#, "remove it"),
    ] {
        fs::write(out.path().join(MANIFEST), manifest).unwrap();
        let error = Stack::new("shop").synth(&out).unwrap_err().to_string();
        assert!(error.contains(MANIFEST) && error.contains(message), "{error}");
    }
}
