//! A scratch folder, and the real binary to run in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const KINDS: &str = include_str!("../fixtures/kinds.json");

/// A schema of the provider `acme/p` with these resources' blocks.
pub fn schema(resources: impl IntoIterator<Item = (impl Into<String>, Value)>) -> String {
    let resources: BTreeMap<String, _> =
        resources.into_iter().map(|(name, block)| (name.into(), json!({ "block": block }))).collect();
    json!({ "format_version": "1.0", "provider_schemas": { "acme/p": { "resource_schemas": resources } } }).to_string()
}

/// A schema whose resources have no members.
pub fn schema_of_names(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    schema(names.into_iter().map(|name| (name, json!({}))))
}

pub struct Sandbox(TempDir);

pub struct Outcome {
    pub status: i32,
    pub message: String,
    pub printed: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_schema(schema: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write("schema.json", schema);
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    /// Runs the command in `folder`.
    pub fn at(&self, folder: &str, arguments: &str) -> Outcome {
        self.run_in(folder, arguments, Stdio::null())
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Every file under `folder`, by its path there.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let paths = glob::glob(&format!("{}/**/*", glob::Pattern::escape(root.to_str().unwrap()))).unwrap();
        let name = |path: &Path| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        paths.flatten().filter(|path| path.is_file()).map(|path| (name(&path), fs::read(path).unwrap())).collect()
    }

    /// Generates `out` from `schema.json`.
    pub fn generate(&self, options: &str) -> Outcome {
        self.run(&format!("generate --schema schema.json --out out {options}"))
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_in("", arguments, Stdio::null())
    }

    pub fn run_in(&self, folder: &str, arguments: &str, stdin: Stdio) -> Outcome {
        Outcome::of(self.command(folder, arguments).stdin(stdin))
    }

    pub fn command(&self, folder: &str, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terrabind"));
        command.current_dir(self.path(folder)).args(arguments.split_whitespace());
        command.env("TERRABIND_CACHE", self.path("cache")).env("CARGO_NET_OFFLINE", "true");
        command
    }

    /// Makes a file old enough for the cache to rely on its time.
    pub fn settle(&self, path: &str) {
        let file = fs::File::options().append(true).open(self.path(path)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 29)).unwrap();
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap().replace(std::path::MAIN_SEPARATOR, "/");
        let printed = String::from_utf8(output.stdout).unwrap();
        Self { status: output.status.code().expect(&message), message, printed }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.message);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.message.contains(text), "{text:?} is not in:\n{}", self.message);
        self
    }
}
