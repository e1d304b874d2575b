//! A lone stack in a folder whose local state is from a stack of another name.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use terrabind::backend::Local;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Module, Removal, WarningKind};

use crate::read_json;

fn holding(name: &str, ids: &[&str]) -> Stack {
    let mut stack = Stack::new(name);
    ids.iter().for_each(|id| drop(TerraformData::new(&mut stack, id, |d| d.input(name))));
    stack
}

fn write_state(file: &Path, serial: u64, mut resource: Value) {
    let fields = resource.as_object_mut().unwrap();
    for (key, default) in [("mode", json!("managed")), ("type", json!("terraform_data")), ("instances", json!([{}]))] {
        fields.entry(key).or_insert(default);
    }
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, json!({ "lineage": "l", "serial": serial, "resources": [resource] }).to_string()).unwrap();
}

fn after_staging(resource: Value) -> TempDir {
    let out = tempdir().unwrap();
    holding("staging", &["disk"]).synth(&out).unwrap();
    write_state(&out.path().join("terraform.tfstate"), 1, resource);
    out
}

fn takeovers(out: &TempDir) -> (Value, usize) {
    let mut manifest = read_json(out.path().join("terrabind-manifest.json"));
    (manifest["stacks"][0]["takes_over"].take(), manifest["warnings"].as_array().unwrap().len())
}

#[test]
fn the_owner_is_remembered_until_the_state_changes() {
    let out = after_staging(json!({ "name": "disk" }));
    for name in ["production", "production", "third"] {
        holding(name, &["disk"]).synth(&out).unwrap();
        let expected = json!([{ "workspace": "default", "stack": "staging", "lineage": "l", "serial": 1 }]);
        assert_eq!(takeovers(&out), (expected, 1));
        let error = holding(name, &["other"]).synth(&out).unwrap_err().to_string();
        assert!(error.contains(r#""staging", and this stack would destroy terraform_data.disk"#), "{error}");
    }
    App::new([holding("third", &["disk"])]).synth(&out).unwrap();
    assert!(holding("third", &[]).synth(&out).is_err());

    write_state(&out.path().join("terraform.tfstate"), 2, json!({ "name": "disk" }));
    holding("third", &[]).synth(&out).unwrap();
    assert_eq!(takeovers(&out), (Value::Null, 0));
}

#[test]
fn the_owner_a_plain_rename_and_an_allowance_pass() {
    let out = after_staging(json!({ "name": "disk" }));
    let mut allowed = holding("production", &[]);
    allowed.allow_warning(WarningKind::TakenOverState, "staging");
    allowed.synth(&out).unwrap();
    assert_eq!((&takeovers(&out).0[0]["allowed"], takeovers(&out).1), (&json!(true), 0));

    let mut renamed = Stack::new("renamed");
    TerraformData::new(&mut renamed, "disk", |d| d.input("staging"));
    for stack in [holding("staging", &[]), holding("staging", &["disk"]), renamed, holding("renamed", &[])] {
        stack.synth(&out).unwrap();
        assert_eq!(takeovers(&out), (Value::Null, 0));
    }
}

#[test]
fn only_a_certain_loss_stops() {
    let stops = |resource: Value, fill: fn(&mut Stack)| {
        let mut stack = Stack::new("production");
        fill(&mut stack);
        stack.synth(after_staging(resource)).is_err()
    };
    let keyed = |key: Value| json!({ "name": "disk", "instances": [{ "index_key": key }] });
    let in_module = || json!({ "name": "disk", "module": r#"module.a["x"].module.b"# });
    let two: fn(&mut Stack) = |it| drop(TerraformData::count(it, "disk", 2, |d, _| d));
    let north: fn(&mut Stack) = |it| drop(TerraformData::for_each(it, "disk", ["north"], |d, _| d));
    assert!(stops(keyed(json!(2)), two) && !stops(keyed(json!(1)), two) && !stops(keyed(Value::Null), two));
    assert!(stops(keyed(json!("south")), north) && !stops(keyed(json!("north")), north));
    assert!(stops(in_module(), north) && !stops(in_module(), |it| drop(Module::new(it, "a", |m| m.source("a/b/c")))));
    assert!(!stops(json!({ "name": "disk", "mode": "data" }), |_| {}));
    assert!(!stops(json!({ "name": "disk" }), |it| _ = it.removed("terraform_data.disk", Removal::Forget)));
    assert!(!stops(json!({ "name": "disk" }), |it| {
        it.scope("new", |it| TerraformData::new(it, "disk", |d| d));
        it.moved_scope("", "new");
    }));
    assert!(!stops(json!({ "name": "disk" }), |it| it.backend(Local::new().path("production.tfstate"))));

    let out = after_staging(json!({ "name": "by_hand" }));
    fs::write(out.path().join("more.tf"), r#"resource "terraform_data" "by_hand" {}"#).unwrap();
    holding("production", &[]).synth(&out).unwrap();
}

#[test]
fn a_workspace_belongs_to_the_stack_that_is_named_after_it() {
    for (workspace, passes) in [("prod", true), ("test", false)] {
        let out = tempdir().unwrap();
        holding("shop-test", &["disk"]).synth(&out).unwrap();
        fs::create_dir(out.path().join(".terraform")).unwrap();
        write_state(
            &out.path().join("terraform.tfstate.d").join(workspace).join("terraform.tfstate"),
            1,
            json!({ "name": "disk" }),
        );
        fs::write(out.path().join(".terraform/environment"), workspace).unwrap();
        assert_eq!(holding("shop-prod", &[]).synth(&out).is_ok(), passes);
    }
}

#[test]
fn only_the_selected_workspace_counts() {
    let out = tempdir().unwrap();
    let select = |name: &str| fs::write(out.path().join(".terraform/environment"), name).unwrap();
    let state = |workspace: &str| out.path().join("terraform.tfstate.d").join(workspace).join("terraform.tfstate");
    fs::create_dir(out.path().join(".terraform")).unwrap();
    let environments = [("one", "staging"), ("two", "production")];
    for (serial, (workspace, name)) in (1..5).zip(environments.iter().cycle()) {
        select(workspace);
        holding(name, &[name]).synth(&out).unwrap();
        assert_eq!(takeovers(&out).1, 0);
        write_state(&state(workspace), serial, json!({ "name": name }));
    }
    select("one");
    assert!(holding("production", &["production"]).synth(&out).unwrap_err().to_string().contains("staging"));
}
