//! A digest of all that `init` reads, and of what it left.

use std::fmt::{Debug, Write};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use super::essence::Essence;
use super::providers::{self, LOCK_FILE};
use crate::Folder;
use crate::arguments::Arguments;
use crate::configuration::{self, VARIABLE_SUFFIXES};
use crate::files::{children, digest, file_digest, has_suffix};
use crate::stack::Stack;

/// The engine's variables that `init` does not act on, or that count through its arguments.
const IDLE_VARIABLES: [&str; 6] = ["TF_LOG", "TF_CLI_ARGS", "TF_INPUT", "TF_IN_AUTOMATION", "TF_TOKEN_", "TF_VAR_"];

const TEST_SUFFIXES: [&str; 4] = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];

pub struct Fingerprint {
    pub digest: String,
    /// Equal for stacks that get the same providers.
    pub requirements: String,
}

#[derive(Default)]
struct Facts(String);

impl Facts {
    fn add(&mut self, fact: impl Debug) {
        _ = writeln!(self.0, "{fact:?}");
    }

    fn add_file(&mut self, path: &Path) {
        self.add((path.file_name(), path.is_file().then(|| file_digest(path).ok())));
    }

    /// A pipe can be read only once, by the engine. So each command takes it to have changed.
    fn add_file_or_pipe(&mut self, path: &Path) {
        static STARTED: LazyLock<SystemTime> = LazyLock::new(SystemTime::now);
        self.add_file(path);
        if path.exists() && !path.is_file() && !path.is_dir() {
            self.add(*STARTED);
        }
    }

    fn add_files(&mut self, folder: &Path, suffixes: &[&str]) {
        children(folder).iter().filter(|path| has_suffix(path, suffixes)).for_each(|path| self.add_file(path));
    }

    fn add_stamp(&mut self, path: &Path) {
        self.add((path, fs::metadata(path).ok().map(|it| (it.len(), it.modified().ok()))));
    }
}

impl Fingerprint {
    pub fn new(stack: &Stack, folder: &Folder, init: &Arguments) -> Self {
        let (path, engine, mut facts) = (folder.path(), folder.engine(), Facts::default());
        let mut essence = Essence::default();
        essence.add(path, Some(&stack.sites));
        let requirements = digest(format!("{:?}", (&essence.requirements, essence.is_computed.then_some(&stack.name))));
        facts.add((&essence.requirements, &essence.settings));

        let modules = Vec::from_iter(folder.module_folders().into_iter().map(|module| path.join(module)));
        for module in &modules {
            let mut own = Essence::default();
            own.add(module, None);
            facts.add((module.is_dir(), &own.requirements));
            essence.is_computed |= own.is_computed;
        }
        if essence.is_computed {
            modules.iter().for_each(|module| facts.add_files(module, &configuration::SUFFIXES));
            facts.add_files(path, &[&configuration::SUFFIXES[..], &VARIABLE_SUFFIXES].concat());
            init.values("var-file").for_each(|file| facts.add_file(&path.join(file)));
        }
        for tests in ["."].into_iter().chain([init.values("test-directory").next_back().unwrap_or("tests")]) {
            facts.add_files(&path.join(tests), &TEST_SUFFIXES);
        }

        facts.add(init.keeping(|it| !it.is("upgrade") && (essence.is_computed || !it.sets_variables())).quoted());
        init.values("backend-config").for_each(|file| facts.add_file_or_pipe(&path.join(file)));
        for (name, value) in engine.vars() {
            let name = name.to_string_lossy();
            let is_idle = IDLE_VARIABLES.iter().any(|idle| name.starts_with(idle));
            if (name.starts_with("TF_") && !is_idle) || (name.starts_with("TF_VAR_") && essence.is_computed) {
                facts.add((name, value));
            }
        }
        facts.add_stamp(engine.program());
        providers::settings_files(engine).iter().for_each(|file| facts.add_file(file));

        facts.add(folder.workspace());
        [path.join(LOCK_FILE), folder.backend_record(), folder.module_record()]
            .iter()
            .for_each(|it| facts.add_file(it));
        for package in providers::packages(&folder.data_folder().join("providers")) {
            children(&package).iter().for_each(|file| facts.add_stamp(file));
        }
        Self { digest: digest(facts.0), requirements }
    }
}
