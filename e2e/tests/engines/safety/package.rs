//! A cargo package whose program is the test itself.

use std::fs;
use std::path::PathBuf;

use terrabind::prelude::*;
use terrabind_e2e::{Engine, Project};
use terrabind_engine::{Deployment, Ledger};

use super::state::{self, State};

/// Only inside a package does local state lie beside the output, and the ledger outside it.
pub struct Package {
    pub project: Project,
}

impl Package {
    pub fn on_each_engine() -> impl Iterator<Item = Self> {
        [Engine::Terraform, Engine::OpenTofu].into_iter().map(Self::on)
    }

    pub fn on(engine: Engine) -> Self {
        let project = Project::on(engine);
        project.write("Cargo.toml", "[package]\nname = 'infra'\n");
        Self { project }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.project.path().join(relative)
    }

    /// An absolute path that is not in the package, and so outlasts a clone.
    pub fn outside(&self, name: &str) -> String {
        self.project.path().with_file_name(name).to_str().unwrap().to_owned()
    }

    /// Runs the program that makes these stacks.
    #[track_caller]
    pub fn synth(&self, stacks: impl IntoIterator<Item = Stack>) -> Deployment {
        App::new(stacks).synth(self.path("terraform.out")).unwrap();
        self.deployment_with(&[])
    }

    /// What was last synthesized, with further environment variables.
    #[track_caller]
    pub fn deployment_with(&self, variables: &[(&str, &str)]) -> Deployment {
        let engine = variables.iter().fold(self.project.driver(), |engine, (name, value)| engine.env(name, value));
        engine.deployment(self.path("terraform.out")).unwrap()
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::of(self.path("terraform.out"))
    }

    /// That of the default workspace of a stack without a backend.
    pub fn state(&self, stack: &str) -> State {
        self.state_in(stack, "default")
    }

    pub fn state_in(&self, stack: &str, workspace: &str) -> State {
        State::in_file(&state::local_file(&self.project.path(), stack, workspace))
    }

    pub fn delete_output(&self) {
        fs::remove_dir_all(self.path("terraform.out")).unwrap();
    }

    /// Deletes all that git ignores, which leaves what a fresh clone has.
    pub fn clean(&self) {
        self.delete_output();
        if self.path("terraform.state").exists() {
            fs::remove_dir_all(self.path("terraform.state")).unwrap();
        }
    }
}
