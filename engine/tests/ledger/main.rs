//! The ledger, without an engine. The tests under `e2e/` add real states.

mod dropped;
mod format;
mod shared;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use terrabind::backend::{Backend, S3};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::Ledger;

const DEPLOYED: &str =
    r#"{"serial": 1, "resources": [{"mode": "managed", "type": "t", "name": "a", "instances": [{}]}]}"#;
const DESTROYED: &str = r#"{"serial": 2, "resources": []}"#;

struct Project(TempDir);

/// A stack with one resource and no backend.
fn plain(name: &str) -> Stack {
    let mut stack = Stack::new(name);
    TerraformData::new(&mut stack, "a", |d| d);
    stack
}

fn stored(name: &str, backend: impl Into<Backend>) -> Stack {
    let mut stack = plain(name);
    stack.backend(backend);
    stack
}

fn s3(name: &str, key: &str) -> Stack {
    stored(name, S3::new().bucket("states").key(key))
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

    fn synthesize(&self, folder: &str, stacks: impl IntoIterator<Item = Stack>) -> Ledger {
        App::new(stacks).synth(self.path(folder)).unwrap();
        Ledger::of(self.path(folder))
    }

    /// The stacks that a command points out, which are the same when it is repeated.
    #[track_caller]
    fn run_in(&self, folder: &str, stacks: impl IntoIterator<Item = Stack>) -> Vec<String> {
        let ledger = self.synthesize(folder, stacks);
        let dropped = ledger.dropped().unwrap();
        ledger.update().unwrap();
        assert!(!ledger.update().unwrap() && ledger.dropped().unwrap() == dropped);
        dropped.into_iter().map(|stack| stack.name).collect()
    }

    #[track_caller]
    fn run(&self, stacks: impl IntoIterator<Item = Stack>) -> Vec<String> {
        self.run_in("out", stacks)
    }

    fn ledger(&self) -> Ledger {
        Ledger::of(self.path("out"))
    }
}
