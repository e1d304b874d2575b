//! What is read from the engine's words.

use serde_json::{Value, json};
use terrabind_engine::{ChangeKind, Operation, StackSummary};

use crate::support::{Output, stack};

fn planned(stack: Value, actions: &str, totals: &str) -> StackSummary {
    let output = Output::of(&[stack]);
    let warning = "Warning: Check\n\nPlan: 7 to add, 7 to change, 7 to destroy.\nNo changes.";
    output.write(
        "printed",
        &format!("OpenTofu will perform the following actions:\n\n{actions}\nPlan: {totals}\n\n{warning}\n"),
    );
    output.write("a/plan", "cat ../printed");
    output.deployment().unwrap().run(&Operation::Plan, &[]).unwrap().stacks.remove(0)
}

#[test]
fn no_key_or_value_poses_as_a_change() {
    let actions = r#"  # t.a["x\" will be destroyed"] will be created
  + resource "t" "a" {
      + input = <<-EOT
          # t.fake will be destroyed
            Plan: 9 to add, 0 to change, 0 to destroy.
        EOT
    }
  # t.b (deposed object 1a2b) will be destroyed
  # (left over from a partially-failed replacement of this instance)
  # module.m["a b"].t.c is tainted, so it must be replaced
  # data.t.d will be read during apply
  # t.old has moved to t.new
 # t.f will no longer be managed by Terraform, but will not be destroyed"#;
    let result = planned(stack("a", &[], &["t.a", "module.m"]), actions, "2 to add, 0 to change, 2 to destroy.");
    let changes =
        result.changes.iter().map(|it| (it.address.as_str(), it.kind, it.site.as_ref().map(|site| site.line)));
    let expected = [
        (r#"t.a["x\" will be destroyed"]"#, ChangeKind::Add, Some(7)),
        ("t.b", ChangeKind::Destroy, None),
        (r#"module.m["a b"].t.c"#, ChangeKind::Replace, Some(8)),
        ("t.new", ChangeKind::Move, None),
        ("t.f", ChangeKind::Forget, None),
    ];
    assert_eq!(Vec::from_iter(changes), expected);
    assert_eq!(json!(result.counts), json!({ "add": 1, "change": 0, "destroy": 1, "replace": 1 }));
}

#[test]
fn no_id_poses_as_the_plan() {
    let plan =
        "T will perform the following actions:\n  # t.b will be destroyed\nPlan: 0 to add, 0 to change, 1 to destroy.";
    for id in ["x\nNo changes. y", "x]\nNo changes.\n", "x\nPlan: 1 to add\nChanges to Outputs:\nApply complete!\ny"] {
        let output = Output::of(&[stack("a", &[], &[])]);
        output.write("printed", &format!("t.a: Refreshing state... [id={id}]\n\n{plan}\n"));
        output.write("a/plan", "cat ../printed");
        let result = output.deployment().unwrap().run(&Operation::Plan, &[]).unwrap().stacks.remove(0);
        assert_eq!((result.destroyed().count(), result.counts.unwrap().destroy), (1, 1), "{id:?}");
    }
}

#[test]
fn a_replacement_that_keeps_the_old_object_hides_no_destruction() {
    let actions = " # t.a must be replaced, but the existing object will not be destroyed\n  # t.b will be destroyed";
    let result = planned(stack("a", &[], &[]), actions, "1 to add, 0 to change, 1 to destroy.");
    assert_eq!(json!(result.counts), json!({ "add": 1, "change": 0, "destroy": 1, "replace": 0 }));
}

#[test]
fn an_apply_that_fails_counts_what_it_did() {
    let output = Output::of(&[stack("a", &[], &[])]);
    let printed = "T will perform the following actions:\nPlan: 3 to add, 0 to change, 2 to destroy.\nt.a: Destruction complete after 0s\nt.b: Destruction complete after 0s\n\
        t.a: Creation complete after 0s\nt.c (local-exec): t.d: Creation complete after 0s";
    let error = "Error: local-exec provisioner error\n\nOutput:\nt.e: Creation complete after 0s";
    output.write("a/apply", &format!("echo '{printed}'; echo '{error}' >&2; exit 1"));
    let error = output.deployment().unwrap().run(&Operation::Apply, &[]).unwrap_err().to_string();
    assert!(error.contains("a replaces t.a") && error.contains("a destroys t.b"), "{error}");
    assert!(error.contains("\na        0       0        1        1  failed\n"), "{error}");
}

#[test]
fn only_a_likely_successor_is_suggested() {
    type Side<'a> = &'a [(&'a str, &'a str)];
    let suggested = |gone: Side, new: Side| {
        let step = |verb, sign| {
            move |(address, value): &(&str, &str)| {
                format!("  # {address} will be {verb}\n      {sign} input = {value}\n")
            }
        };
        let actions =
            String::from_iter(gone.iter().map(step("destroyed", '-')).chain(new.iter().map(step("created", '+'))));
        let blocks = new.iter().map(|(address, _)| Vec::from_iter(address.split(['.', '[']).take(2)).join("."));
        let blocks = Vec::from_iter(blocks);
        let mut stack = stack("a", &[], &Vec::from_iter(blocks.iter().map(String::as_str)));
        for element in stack["elements"].as_array_mut().unwrap() {
            element["scope"] =
                json!(Vec::from_iter(element["address"].as_str().unwrap().contains(".store_").then_some("store")));
        }
        let notes = planned(stack, &actions, "").notes;
        Vec::from_iter(notes.iter().map(|note| note.to_string().split_once("stack.").unwrap().1.to_owned())).join("; ")
    };
    assert_eq!(suggested(&[("t.a", "1 -> null")], &[("t.b", "1")]), r#"moved("t.a", "t.b")"#);
    assert_eq!(suggested(&[("t.a", "1")], &[("t.b", "2"), ("u.c", "1")]), "");
    assert_eq!(
        suggested(&[("t.a", "1"), ("t.b", "2")], &[("t.c", "2"), ("t.d", "1")]),
        r#"moved("t.a", "t.d"); moved("t.b", "t.c")"#
    );
    assert_eq!(suggested(&[("t.a", "1"), ("t.b", "1")], &[("t.c", "1")]), "");
    assert_eq!(
        suggested(&[("t.a[0]", "1"), ("t.a[1]", "2")], &[("t.b[0]", "1"), ("t.b[1]", "2")]),
        r#"moved("t.a", "t.b")"#
    );
    assert_eq!(suggested(&[("t.a[0]", "1")], &[(r#"t.a["x"]"#, "1")]), r#"moved("t.a[0]", "t.a[\"x\"]")"#);
    assert_eq!(suggested(&[("module.a.t.x", "1")], &[("module.b.t.x", "1")]), r#"moved("module.a", "module.b")"#);
    assert_eq!(suggested(&[("module.a.t.x", "1")], &[("module.b.u.y", "1")]), "");
    let renamed = suggested(&[("t.my_data_x", "1"), ("u.my_data_y", "2")], &[("t.store_x", "3"), ("u.store_y", "2")]);
    assert_eq!(renamed, r#"moved_scope("my_data", "store")"#);
}

#[test]
fn values_that_cannot_be_looked_up_are_pointed_out_and_no_plan_is_saved_on_them() {
    let mut shop = stack("shop", &["net"], &[]);
    shop["reads"] = json!([{ "stack": "net", "output": "terrabind_x", "path": "t.a.x" }]);
    let output = Output::of(&[stack("net", &[], &[]), shop]);
    output.write("shop/plan", r#"case "$*" in *-target=data*) exit 1; esac"#);
    let summary = output.deployment().unwrap().run(&Operation::Plan, &[]).unwrap().to_string();
    assert!(summary.starts_with("shop reads from net, whose state could not be looked at"), "{summary}");

    let error = output.deployment().unwrap().run(&Operation::SavePlans(output.path("plans")), &[]).unwrap_err();
    assert!(error.to_string().ends_with("Done: net\nFailed: shop"), "{error}");
}
