use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::{Deployment, Engine};

/// Synthesized stacks, whose engine is a script for each subcommand, and writes a log of what it is asked.
pub struct Output(TempDir);

/// Each has a name, and the names of the earlier stacks that it depends on. Each gets the resource `terraform_data.a`.
pub fn stacks(all: &[(&str, &[&str])]) -> Vec<Stack> {
    let mut made = Vec::<(Stack, TerraformData)>::new();
    for (name, needed) in all {
        let mut stack = Stack::new(name);
        let needed = made.iter().filter(|(other, _)| needed.contains(&other.name()));
        let resource = TerraformData::new(&mut stack, "a", |d| needed.fold(d, |d, (_, other)| d.depends_on(other)));
        made.push((stack, resource));
    }
    made.into_iter().map(|(stack, _)| stack).collect()
}

/// `shop` reads a value from `net`.
pub fn linked() -> Vec<Stack> {
    let (mut net, mut shop) = (Stack::new("net"), Stack::new("shop"));
    let range = TerraformData::new(&mut net, "a", |d| d);
    TerraformData::new(&mut shop, "a", |d| d.input(range.id()));
    vec![net, shop]
}

/// One of a plan's `resource_changes`. `change` has its keys besides the actions.
pub fn change(address: &str, actions: &[&str], mut change: Value) -> Value {
    change["actions"] = json!(actions);
    json!({ "address": address, "mode": "managed", "change": change })
}

impl Output {
    /// The stacks `net` and `shop`, which depends on it.
    pub fn new() -> Self {
        Self::of(stacks(&[("net", &[]), ("shop", &["net"])]))
    }

    pub fn of(stacks: Vec<Stack>) -> Self {
        let output = Self(tempfile::tempdir().unwrap());
        let names = Vec::from_iter(stacks.iter().map(|stack| stack.name().to_owned()));
        output.synthesize(stacks);
        for stack in &names {
            ["init", "state"].iter().for_each(|subcommand| output.script(stack, subcommand, ""));
            output.script(
                stack,
                "plan",
                &format!(r#"for last; do :; done; : > "$last"; echo plan {stack} $* >> ../../log"#),
            );
            output.script(stack, "apply", &format!("echo apply {stack} $* >> ../../log"));
            output.script(stack, "output", "echo {}");
            output.plans(stack, json!({}));
        }
        output
    }

    pub fn synthesize(&self, stacks: Vec<Stack>) {
        App::new(stacks).synth(self.0.path()).unwrap();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn script(&self, stack: &str, subcommand: &str, text: &str) {
        self.write(&format!("stacks/{stack}/{subcommand}"), text);
    }

    /// Has `show` print this for the stack's plan. For its state it prints the file `state.json`.
    pub fn plans(&self, stack: &str, mut plan: Value) {
        plan.as_object_mut().unwrap().entry("format_version").or_insert(json!("1.2"));
        plan.as_object_mut().unwrap().entry("planned_values").or_insert(json!({}));
        self.script(stack, "plan.json", &plan.to_string());
        self.script(stack, "show", "case $* in *.tfplan) cat plan.json;; *) cat state.json;; esac");
    }

    /// Has the stack's state hold one object.
    pub fn deploy(&self, stack: &str) {
        let resource = json!({ "mode": "managed", "type": "terraform_data", "name": "a", "instances": [{}] });
        self.script(stack, "state", &format!("echo '{}'", json!({ "serial": 1, "resources": [resource] })));
    }

    /// Has `net` print each value that `shop` reads as its output.
    pub fn export(&self) {
        let manifest = terrabind_engine::Manifest::read(self.0.path()).unwrap();
        let output = json!({ "value": { "value": "x" }, "type": ["object", { "value": "string" }] });
        let outputs =
            Value::from_iter(manifest.stacks[1].reads.iter().map(|read| (read.output.clone(), output.clone())));
        self.script("net", "output", &format!("echo '{outputs}'"));
    }

    pub fn deployment(&self) -> Deployment {
        self.with_env(&[])
    }

    pub fn with_env(&self, variables: &[(&str, &str)]) -> Deployment {
        let engine = variables.iter().fold(Engine::new("sh").unwrap(), |engine, (name, value)| engine.env(name, value));
        engine.deployment(self.0.path()).unwrap()
    }

    /// The log since this was last called, without the options that every captured run has, and without the plan's file.
    pub fn take_log(&self) -> String {
        let log = fs::read_to_string(self.path("log")).unwrap_or_default();
        self.write("log", "");
        let is_usual = |word: &&str| ["-input=false", "-no-color", "-out"].contains(word) || word.ends_with(".tfplan");
        log.lines()
            .map(|line| Vec::from_iter(line.split(' ').filter(|word| !is_usual(word))).join(" ") + "\n")
            .collect()
    }

    /// The lines of that which are not of a plan.
    pub fn take_applies(&self) -> String {
        self.take_log().split_inclusive('\n').filter(|line| !line.starts_with("plan")).collect()
    }
}
