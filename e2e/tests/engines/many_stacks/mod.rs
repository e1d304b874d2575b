//! Runs over several stacks, through `terrabind-engine`.

mod installing;
mod links;
mod plan_files;
mod saved_plans;
mod summaries;

use std::fs;

use serde_json::Value;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Deployment, Error, Outcome, Summary};

/// `shop` reads `value` from `network`.
fn linked(value: &str) -> [Stack; 2] {
    let (mut network, mut shop) = (Stack::new("network"), Stack::new("shop"));
    let range = TerraformData::new(&mut network, "range", |d| d.input(value));
    let server = TerraformData::new(&mut shop, "server", |d| d.input(range.output()));
    shop.output("range", server.output());
    [network, shop]
}

fn synthesized(project: &Project, stacks: impl IntoIterator<Item = Stack>) -> Deployment {
    App::new(stacks).synth(project.path()).unwrap();
    project.driver().deployment(project.path()).unwrap()
}

fn only(deployment: &Deployment, name: &str) -> Deployment {
    deployment.clone().only(&[name]).unwrap()
}

fn output(deployment: &Deployment, stack: &str, name: &str) -> Value {
    serde_json::from_str::<Value>(&deployment.output(stack).unwrap()).unwrap()[name]["value"].take()
}

fn waits(summary: &Summary) -> Vec<bool> {
    summary.stacks.iter().map(|stack| matches!(stack.outcome, Outcome::Waiting { .. })).collect()
}

#[track_caller]
fn incomplete(result: Result<Summary, Error>) -> Summary {
    match result {
        Err(Error::Incomplete { summary, .. }) => *summary,
        other => panic!("{other:?}"),
    }
}

/// Leaves the manifest with the keys that the first release wrote.
pub fn as_first_released(project: &Project) {
    let mut manifest: Value = serde_json::from_str(&project.read("terrabind-manifest.json")).unwrap();
    let keep =
        |object: &mut Value, keys: &[&str]| object.as_object_mut().unwrap().retain(|key, _| keys.contains(&&**key));
    keep(&mut manifest, &["//", "format_version", "stacks"]);
    for stack in manifest["stacks"].as_array_mut().unwrap() {
        keep(stack, &["name", "folder", "depends_on", "elements"]);
        stack["elements"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|it| keep(it, &["address", "file", "line", "column"]));
    }
    fs::write(project.path().join("terrabind-manifest.json"), manifest.to_string()).unwrap();
}
