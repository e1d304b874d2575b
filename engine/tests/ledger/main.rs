//! The ledger, on output folders that are written here. The tests under `e2e/` add real programs and states.

mod dropped;
mod format;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use terrabind_engine::Ledger;

struct Project(TempDir);

/// The configuration of a stack with one resource and this `backend` block.
fn stored(backend: Value) -> Value {
    json!({ "terraform": { "backend": backend }, "resource": { "t": { "a": {} } } })
}

fn s3(key: &str) -> Value {
    stored(json!({ "s3": { "bucket": "states", "key": key } }))
}

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("Cargo.toml", "");
        project
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path("terrabind-ledger.jsonl")).unwrap()
    }

    /// A checkout with this one's ledger, and no output.
    fn fresh_clone(&self) -> Self {
        let clone = Self::new();
        clone.write("terrabind-ledger.jsonl", self.text());
        clone
    }

    fn synthesize(&self, folder: &str, stacks: &[(&str, Value)]) -> Ledger {
        let listed = stacks.iter().map(|(name, configuration)| {
            self.write(&format!("{folder}/stacks/{name}/main.tf.json"), configuration.to_string());
            json!({ "name": name, "folder": format!("stacks/{name}"), "depends_on": [], "elements": [] })
        });
        let manifest = json!({ "format_version": 1, "stacks": Vec::from_iter(listed) });
        self.write(&format!("{folder}/terrabind-manifest.json"), manifest.to_string());
        Ledger::of(self.path(folder))
    }

    /// The stacks that a command points out, which are the same when it is repeated.
    #[track_caller]
    fn run_in(&self, folder: &str, stacks: &[(&str, Value)]) -> Vec<String> {
        let ledger = self.synthesize(folder, stacks);
        let dropped = ledger.dropped().unwrap();
        ledger.update().unwrap();
        assert!(!ledger.update().unwrap() && ledger.dropped().unwrap() == dropped);
        dropped.into_iter().map(|stack| stack.name).collect()
    }

    #[track_caller]
    fn run(&self, stacks: &[(&str, Value)]) -> Vec<String> {
        self.run_in("out", stacks)
    }

    fn ledger(&self) -> Ledger {
        Ledger::of(self.path("out"))
    }
}
