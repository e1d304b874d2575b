//! The summary of a run on a real engine is what its plans say.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use terrabind::Removal;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Operation, StackSummary};

use super::synthesized;

const KEY: &str = "a\" will be created: \n é";

fn stack(is_edited: bool) -> Stack {
    let mut stack = Stack::new("a");
    let pick = |before: &'static str, after| if is_edited { after } else { before };
    let text =
        format!("{}\n  # terraform_data.fake will be destroyed\nPlan: 9 to add\nApply complete!\n", pick("x", "y"));
    let changed = TerraformData::new(&mut stack, "changed", |d| d.input(text));
    stack.output("text", changed.output());
    TerraformData::new(&mut stack, "replaced", |d| d.triggers_replace(is_edited));
    TerraformData::new(&mut stack, "swapped", |d| d.triggers_replace(is_edited).create_before_destroy(true));
    TerraformData::for_each(&mut stack, "keyed", [(pick(KEY, "b"), 1)], |d, each| d.input(each.key()));
    TerraformData::new(&mut stack, pick("old", "new"), |d| d.input("renamed"));
    stack.scope(pick("data", "storage"), |stack| TerraformData::new(stack, "disk", |d| d));
    TerraformData::new(&mut stack, pick("from", "to"), |d| d);
    if is_edited {
        stack.moved("terraform_data.from", "terraform_data.to");
        stack.removed("terraform_data.kept", Removal::Forget);
    } else {
        TerraformData::new(&mut stack, "kept", |d| d);
    }
    stack
}

fn kinds(result: &StackSummary) -> BTreeMap<String, Value> {
    let acted = result.changes.iter().map(|change| (change.address.clone(), json!(change.kind)));
    acted.filter(|(_, kind)| kind != "move" && kind != "forget").collect()
}

#[test]
fn plans_and_applies_are_counted_as_the_saved_plan_has_it() {
    for project in Project::on_each_engine() {
        let plans = project.path().with_file_name("plans");
        synthesized(&project, [stack(false)]).apply(&[]).unwrap();
        let deployment = synthesized(&project, [stack(true)]);
        let shown: Value = serde_json::from_str(&deployment.plan(&[]).unwrap()[0].1.json).unwrap();
        let kind = |change: &Value| {
            let kind = match &change["change"]["actions"].as_array()?[..] {
                [_, _] => "replace",
                [action] => {
                    [("create", "add"), ("update", "change"), ("delete", "destroy")].iter().find(|it| action == it.0)?.1
                }
                _ => return None,
            };
            Some((change["address"].as_str()?.to_owned(), json!(kind)))
        };
        let expected = BTreeMap::from_iter(shown["resource_changes"].as_array().unwrap().iter().filter_map(kind));

        let runs = [
            (Operation::Plan, &["-json"][..]),
            (Operation::SavePlans(plans.clone()), &[]),
            (Operation::ApplySaved(plans), &[]),
        ];
        let summaries = runs.map(|(operation, args)| deployment.run(&operation, args).unwrap());
        for summary in &summaries {
            assert_eq!(kinds(&summary.stacks[0]), expected);
            assert_eq!(json!(summary.stacks[0].counts), json!({ "add": 3, "change": 1, "destroy": 3, "replace": 2 }));
        }
        for text in summaries[..2].iter().map(ToString::to_string) {
            for words in [
                &format!("a replaces terraform_data.replaced (forced by triggers_replace), declared at {}:", file!()),
                r#"stack.moved("terraform_data.old", "terraform_data.new")"#,
                r#"stack.moved_scope("data", "storage")"#,
                "planned; moves 1; forgets 1",
            ] {
                assert!(text.contains(words), "{words:?} is not in:\n{text}");
            }
        }
    }
}
