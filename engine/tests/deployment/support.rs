use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use terrabind_engine::{Deployment, Engine, Error, Operation};

/// Synthesized stacks, whose engine writes a log of what it is asked.
pub struct Output(TempDir);

/// A stack's entry in the manifest, with elements on the lines from 7 on.
pub fn stack(name: &str, depends_on: &[&str], addresses: &[&str]) -> Value {
    let element = |(address, line)| json!({ "address": address, "file": "src/main.rs", "line": line, "column": 5 });
    let elements = Vec::from_iter(addresses.iter().zip(7..).map(element));
    json!({ "name": name, "folder": name, "depends_on": depends_on, "elements": elements })
}

impl Output {
    /// The stacks `net` and `shop`.
    pub fn new() -> Self {
        Self::of(&[stack("net", &[], &["t.a"]), stack("shop", &["net"], &[])])
    }

    pub fn of(stacks: &[Value]) -> Self {
        let output = Self(tempfile::tempdir().unwrap());
        output.write("terrabind-manifest.json", &json!({ "format_version": 1, "stacks": stacks }).to_string());
        for stack in stacks.iter().map(|stack| stack["name"].as_str().unwrap()) {
            output.write(&format!("{stack}/init"), "");
            for subcommand in ["plan", "apply", "destroy"] {
                output.write(&format!("{stack}/{subcommand}"), &format!("echo $0 {stack} $* >> ../log"));
            }
        }
        output
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn deployment(&self) -> Result<Deployment, Error> {
        Engine::new("sh")?.deployment(self.0.path())
    }

    pub fn with_env(&self, variables: &[(&str, &str)]) -> Deployment {
        let engine = variables.iter().fold(Engine::new("sh").unwrap(), |engine, (name, value)| engine.env(name, value));
        engine.deployment(self.0.path()).unwrap()
    }

    pub fn attach(&self, operation: Operation) -> u8 {
        self.deployment().unwrap().attach(&operation, &["-x".into()]).unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// The log since this was last called, without the options that every captured run has.
    pub fn take_log(&self) -> String {
        let log = self.log();
        self.write("log", "");
        log.replace(" -input=false -no-color", "").replace(" -auto-approve", "")
    }
}
