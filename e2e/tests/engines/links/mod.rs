//! What crosses between stacks is what the reader uses and no more. It keeps its type, and stays as hidden as it was.

mod random;
mod secrets;
mod values;

use std::fs;

use serde_json::Value;
use terrabind::App;
use terrabind_e2e::{Format, Project};
use terrabind_engine::Deployment;

/// Each engine with one of the formats.
fn each_engine() -> impl Iterator<Item = (Project, Format)> {
    Project::on_each_engine().zip([Format::Json, Format::Hcl])
}

#[track_caller]
fn synthesized(project: &Project, format: Format, app: &App) -> Deployment {
    if format == Format::Json { app.synth(project.path()) } else { app.synth_hcl(project.path()) }.unwrap();
    project.check_format();
    project.driver().deployment(project.path()).unwrap()
}

#[track_caller]
fn applied(project: &Project, format: Format, app: &App) -> Deployment {
    let deployment = synthesized(project, format, app);
    deployment.apply(&[]).unwrap();
    deployment
}

/// Each output of a stack, with its `value`, its `type` and whether it is `sensitive`.
#[track_caller]
fn outputs(deployment: &Deployment, stack: &str) -> Value {
    serde_json::from_str(&deployment.output(stack).unwrap()).unwrap()
}

/// The JSON of each stack's plan, by the stack's name. No plan may have a change.
#[track_caller]
fn empty_plans(deployment: &Deployment) -> Value {
    let plans = deployment.plan(&[]).unwrap().into_iter().map(|(name, plan)| {
        assert!(!plan.has_changes, "{name} plans a change");
        (name, plan.json)
    });
    plans.collect()
}

/// All that a stack has of other stacks: its files, its state, and its plan, which holds its inputs.
#[track_caller]
fn held_by(project: &Project, deployment: &Deployment, plans: &Value, stack: &str) -> String {
    let files = fs::read_dir(project.path().join("stacks").join(stack)).unwrap();
    let files = String::from_iter(files.flat_map(|file| fs::read_to_string(file.unwrap().path())));
    files + &deployment.show(stack).unwrap() + plans[stack].as_str().unwrap()
}
