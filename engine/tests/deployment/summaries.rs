//! What is read from a plan's JSON.

use serde_json::{Value, json};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::{Error, Operation, Summary};

use crate::support::{Output, change, stacks};

fn planned(stacks: Vec<Stack>, plan: Value) -> Summary {
    let output = Output::of(stacks);
    output.plans("a", plan);
    output.deployment().run(&Operation::Plan, &[]).unwrap()
}

fn with(mut change: Value, key: &str, value: &str) -> Value {
    change[key] = value.into();
    change
}

#[test]
fn every_kind_of_change_is_shown_by_names_and_never_by_values() {
    let edit = json!({
        "before": { "size": 1, "zone": "a", "tags": { "hunter2": 1 }, "arn": "x", "key": "hunter2" },
        "after": { "size": 1, "zone": "b", "tags": { "hunter2": 2 }, "key": "hunter2" },
        "after_unknown": { "arn": true, "tags": {} },
        "after_sensitive": { "key": true },
    });
    let mut forced = edit.clone();
    forced["replace_paths"] = json!([["zone"], ["tags", "hunter2"]]);
    let changes = [
        with(change("t.moved", &["update"], edit.clone()), "previous_address", "t.old"),
        change("t.imported", &["no-op"], json!({ "importing": { "id": "hunter2" } })),
        change("t.replaced", &["create", "delete"], forced),
        with(change("t.replaced", &["delete"], json!({})), "deposed", "1a2b"),
        change("t.kept", &["create", "forget"], json!({})),
        with(change("data.t.later", &["read"], json!({})), "mode", "data"),
        with(change("ephemeral.t.key", &["open"], json!({})), "mode", "ephemeral"),
    ];
    let drift =
        [change("t.gone", &["delete"], json!({})), change("t.edited", &["update"], json!({ "after": { "size": 2 } }))];
    let invoked = [json!({ "address": "action.t.wipe" })];
    let summary = planned(
        stacks(&[("a", &[])]),
        json!({ "resource_changes": changes, "resource_drift": drift, "action_invocations": invoked }),
    );
    assert_eq!(
        summary.to_string().replace(", which the program no longer declares", ""),
        "a moves t.old to t.moved\n\
         a changes t.moved (arn, key, tags, zone)\n\
         a imports t.imported\n\
         a replaces t.replaced (key, tags, zone; forced by tags, zone)\n\
         a destroys a deposed object of t.replaced\n\
         a forgets t.kept\n\
         a finds drift in t.gone (it is gone)\n\
         a finds drift in t.edited (size)\n\
         a invokes action.t.wipe\n\n\
         Stack  Add  Change  Destroy  Replace  Result\n\
         a        1       1        1        1  planned; imports 1; moves 1; forgets 1; invokes 1; finds drift in 2"
    );
    assert!(!summary.to_json().contains("hunter2") && !summary.to_markdown().contains("hunter2"));
}

#[test]
fn drift_is_a_change_only_when_the_plan_is_for_taking_it_in() {
    let output = Output::of(stacks(&[("a", &[])]));
    output.plans("a", json!({ "resource_drift": [change("t.gone", &["delete"], json!({}))] }));
    let has_changes = |args: &[&str]| output.deployment().run(&Operation::Plan, args).unwrap().has_changes();
    assert!(has_changes(&["-refresh-only"]) && !has_changes(&[]));
}

#[test]
fn the_markdown_fits_a_comment_and_says_what_it_left_out() {
    let many = |kind: &'static str, count| {
        (0..count).map(move |index| change(&format!("{kind}.a[{index}]"), &[kind], json!({})))
    };
    for (destroyed, left_out) in [(700, false), (3000, true)] {
        let changes = Vec::from_iter(many("create", 3000).chain(many("delete", destroyed)));
        let markdown = planned(stacks(&[("a", &[])]), json!({ "resource_changes": changes })).to_markdown();
        let (listed, shown) = (markdown.matches("\n- ").count(), markdown.matches("**destroys**").count());
        let last =
            format!("{} more lines are left out, of which {} destroy", changes.len() - listed, destroyed - shown);
        assert!(markdown.len() < 65_536 && markdown.contains(&last) && (shown < destroyed) == left_out, "{markdown}");
    }
}

#[test]
fn an_apply_that_fails_is_counted_by_the_state_after_it() {
    let output = Output::of(stacks(&[("a", &[])]));
    let planned = |address, actions| change(address, actions, json!({ "before": { "id": "old" } }));
    let changes = [
        planned("t.made", &["create"]),
        planned("t.unmade", &["create"]),
        planned("t.replaced", &["delete", "create"]),
        planned("t.half", &["delete", "create"]),
        planned("t.untouched", &["update"]),
        planned("t.kept", &["delete"]),
    ];
    output.plans("a", json!({ "resource_changes": changes }));
    let object = |(address, id)| json!({ "address": address, "mode": "managed", "values": { "id": id } });
    let held = [("t.made", "new"), ("t.replaced", "new"), ("t.untouched", "old"), ("t.kept", "old")].map(object);
    output.script("a", "state.json", &json!({ "values": { "root_module": { "resources": held } } }).to_string());
    output.script("a", "apply", "exit 1");
    let failed = || match output.deployment().run(&Operation::Apply, &[]) {
        Err(Error::Incomplete { summary, .. }) => summary,
        other => panic!("{other:?}"),
    };
    let made = Vec::from_iter(failed().stacks[0].changes.iter().map(|it| json!([it.address, it.kind])));
    assert_eq!(json!(made), json!([["t.made", "add"], ["t.replaced", "replace"], ["t.half", "destroy"]]));

    output.deploy("a");
    output.script("a", "state.json", "unreadable");
    assert!(failed().to_string().contains("?  failed; the counts are not known"));
}

#[test]
fn only_a_likely_successor_is_suggested() {
    type Side<'a> = &'a [(&'a str, u8)];
    let suggested = |gone: Side, new: Side| {
        let side = |action, key: &'static str| {
            move |(address, value): &(&str, u8)| change(address, &[action], json!({ key: { "input": value } }))
        };
        let changes =
            Vec::from_iter(gone.iter().map(side("delete", "before")).chain(new.iter().map(side("create", "after"))));
        let mut stack = Stack::new("a");
        stack.scope("store", |stack| ["x", "y"].map(|id| TerraformData::new(stack, id, |d| d)));
        stack.override_path("resource.t.keyed.input", 1);
        let notes = planned(vec![stack], json!({ "resource_changes": changes })).stacks.remove(0).notes;
        Vec::from_iter(notes.iter().map(|note| note.to_string().split_once("stack.").unwrap().1.to_owned())).join("; ")
    };
    assert_eq!(suggested(&[("t.a", 1)], &[("t.b", 1)]), r#"moved("t.a", "t.b")"#);
    assert_eq!(suggested(&[("t.a", 1)], &[("t.b", 2), ("u.c", 1)]), "");
    assert_eq!(
        suggested(&[("t.a", 1), ("t.b", 2)], &[("t.c", 2), ("t.d", 1)]),
        r#"moved("t.a", "t.d"); moved("t.b", "t.c")"#
    );
    assert_eq!(suggested(&[("t.a", 1), ("t.b", 1)], &[("t.c", 1)]), "");
    assert_eq!(suggested(&[("t.a[0]", 1), ("t.a[1]", 2)], &[("t.b[0]", 1), ("t.b[1]", 2)]), r#"moved("t.a", "t.b")"#);
    assert_eq!(suggested(&[("t.keyed[0]", 1)], &[(r#"t.keyed["x"]"#, 1)]), r#"moved("t.keyed[0]", "t.keyed[\"x\"]")"#);
    assert_eq!(suggested(&[("module.a.t.x", 1)], &[("module.b.t.x", 1)]), r#"moved("module.a", "module.b")"#);
    assert_eq!(suggested(&[("module.a.t.x", 1)], &[("module.b.u.y", 1)]), "");
    let old = [("terraform_data.my_data_x", 1), ("terraform_data.my_data_y", 2)];
    let new = [("terraform_data.store_x", 3), ("terraform_data.store_y", 2)];
    assert_eq!(suggested(&old, &new), r#"moved_scope("my_data", "store")"#);
}
