//! Terraform's language: each feature is written as JSON and as HCL, and run by each engine that has it.

mod blocks;
mod choices;
mod cycles;
mod engine_features;
mod expressions;
mod functions;
mod meta_arguments;
mod random_conditions;
mod random_expressions;
mod refactoring;
mod sensitivity;
mod settings;
mod state;
mod variables;

use serde_json::Value;
use terrabind::prelude::*;
use terrabind::{Engine, IntoValue};
use terrabind_e2e::{Format, Project};

const BOTH: &[Engine] = &[Engine::Terraform, Engine::OpenTofu];

/// Runs `test` for each format on each engine, and fails unless the formats give equal results.
fn in_both_formats(engines: &[Engine], test: impl Fn(Project, Format) -> Value) {
    for &engine in engines {
        let [json, hcl] = [Format::Json, Format::Hcl].map(|format| test(Project::on(engine), format));
        assert!(json == hcl, "{engine} reads the formats differently.\nJSON: {json:#}\nHCL: {hcl:#}");
    }
}

/// Applies the stack, hands the project to `check`, and gives the changes that were planned.
fn plan_and_apply(project: &Project, format: Format, stack: &Stack, check: impl Fn(&Project)) -> Value {
    let plan = project.synth_as(format, stack).plan();
    check(project.apply());
    plan.changes()
}

/// Applies both formats, which must give the same plan, and hands each project to `check`.
fn deploy(engines: &[Engine], stack: &Stack, check: impl Fn(&Project)) {
    in_both_formats(engines, |project, format| plan_and_apply(&project, format, stack, &check));
}

/// A stack, and what each of its outputs must come to.
struct Cases {
    stack: Stack,
    expected: Vec<(String, Value)>,
}

impl Cases {
    fn new() -> Self {
        Self { stack: Stack::new("cases"), expected: Vec::new() }
    }

    /// A variable that holds `value`, which Rust therefore cannot see through.
    fn given<T: terrabind::Type>(&mut self, id: &str, value: impl Arg<T::Reference, Optional>) -> T::Reference {
        self.stack.variable::<T>(id, |v| v.default(value))
    }

    #[track_caller]
    fn expect(&mut self, name: &str, value: impl IntoValue, expected: impl Into<Value>) {
        self.stack.output(name, value);
        self.expected.push((name.to_owned(), expected.into()));
    }

    fn check(&self, project: &Project) {
        let outputs = project.outputs();
        let wrong = self.expected.iter().filter(|(name, expected)| outputs[name] != *expected);
        let wrong = Vec::from_iter(wrong.map(|(name, right)| format!("{name} is {}, not {right}", outputs[name])));
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    fn run(&self, engines: &[Engine]) {
        deploy(engines, &self.stack, |project| self.check(project));
    }
}
