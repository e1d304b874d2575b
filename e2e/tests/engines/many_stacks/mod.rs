//! Runs over several stacks, through `terrabind-engine`.

mod installing;
mod links;
mod plan_files;
mod saved_plans;
mod summaries;

use serde_json::Value;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Deployment, Error, Outcome, Summary};

/// `shop` reads `value` from `network`, whose plan does not know it when it changes.
fn linked(value: &str) -> [Stack; 2] {
    let (mut network, mut shop) = (Stack::new("network"), Stack::new("shop"));
    let range = TerraformData::new(&mut network, "range", |d| d.input(value));
    let server = TerraformData::new(&mut shop, "server", |d| d.input(range.output()));
    shop.output("range", server.output());
    [network, shop]
}

/// The same with a value that the plan of `network` knows. `edge` reads it from `shop`.
fn chained(value: &str) -> [Stack; 3] {
    let [mut network, mut shop, mut edge] = ["network", "shop", "edge"].map(Stack::new);
    let range = network.local("range", value);
    let range = shop.local("range", template!("{range}/24"));
    let rule = TerraformData::new(&mut edge, "rule", |d| d.input(range));
    edge.output("range", rule.output());
    [network, shop, edge]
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
