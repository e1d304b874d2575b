//! Taking over a state that the real CDK for Terraform made.

use std::fs;
use std::process::Command;

use terrabind::backend::Local;
use terrabind::prelude::*;
use terrabind_e2e::{Project, repository};
use terrabind_random::RandomProvider;
use terrabind_random::resource::{Id, Pet};

const PACKAGES: [&str; 3] = ["cdktf@0.21.0", "constructs@10.6.0", "@cdktf/provider-random@12.0.1"];

fn stack(project: &Project) -> Stack {
    let mut stack = Stack::with_cdktf_ids("shop");
    stack.backend(Local::new().path(project.path().join("terraform.shop.tfstate").to_str()));
    RandomProvider::new(&mut stack, |p| p);
    let words = stack.variable::<Number>("words", |v| v.default(3));
    let top = Pet::new(&mut stack, "my pet", |p| p.length(words));
    stack.scope("network", |stack| {
        let prefix = stack.local("prefix", top.id());
        for zone in ["zone-a", "zone/b"] {
            stack.scope(zone, |stack| stack.scope("Default", |stack| subnet(stack, &prefix)));
        }
    });
    stack.scope("my-app", |stack| Pet::new(stack, "app", |p| p));
    stack
}

fn subnet(stack: &mut Stack, prefix: &Token<String>) {
    let id = Id::new(stack, "Resource", |i| i.byte_length(4).prefix(prefix));
    stack.output("hex", id.hex());
}

fn synthesized_by_cdktf(project: &Project) -> String {
    let run = |command: &mut Command| {
        let output = command.output().unwrap_or_else(|error| panic!("this test needs Node.js and npm: {error}"));
        assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    };
    let prefix = repository("target/cdktf");
    run(Command::new("npm")
        .args(["install", "--no-audit", "--ignore-scripts", "--prefix"])
        .arg(&prefix)
        .args(PACKAGES));
    let mut node = Command::new("node");
    node.env("NODE_PATH", prefix.join("node_modules")).env("CHECKPOINT_DISABLE", "1");
    run(node.arg(repository("e2e/tests/engines/cdktf/stack.js")).current_dir(project.path()));
    fs::read_to_string(project.path().join("cdktf.out/stacks/shop/cdk.tf.json")).unwrap()
}

#[test]
fn the_same_constructs_plan_no_change_over_its_state() {
    for project in Project::on_each_engine() {
        project.write("cdk.tf.json", synthesized_by_cdktf(&project)).apply();
        fs::remove_file(project.path().join("cdk.tf.json")).unwrap();
        let plan = project.synth(&stack(&project)).plan();
        assert_eq!(plan.actions().len(), 4);
        plan.assert_empty();
    }
}

mod shared {
    use terrabind::prelude::*;

    fn declare(stack: &mut Stack, path: &[&str]) {
        match path {
            [id] => drop(stack.local(id, true)),
            _ => stack.scope(path[0], |stack| declare(stack, &path[1..])),
        }
    }

    #[test]
    fn names_are_its_logical_ids() {
        let cases = std::fs::read_to_string(terrabind_e2e::shared("cdktf-reference/logical-ids.jsonl")).unwrap();
        assert!(!cases.is_empty());
        for case in cases.lines().map(|line| line.parse::<serde_json::Value>().unwrap()) {
            let path: Vec<_> = case["path"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
            let mut stack = Stack::with_cdktf_ids("reference");
            declare(&mut stack, &path);
            assert_eq!(stack.elements()[0].name(), case["logical_id"], "{path:?}");
        }
    }
}
