//! Today's command on the projects that the first release made and applied, in `e2e/released/8807c3f/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};
use terrabind_e2e::{Engine, Project, output_of, repository};
use terrabind_generator::CONFIG_FILE;

use super::installed::{Installed, Outcome};

/// A copy of a stored project. It finds its runtime in `../terrabind/runtime`.
struct Stored<'a> {
    project: &'a Project,
    folder: PathBuf,
}

/// Runs `test` on each engine's project, once `provide` has made the folder `terrabind` beside them.
fn on_each_stored_project(provide: impl FnOnce(&Path), test: impl Fn(&Stored)) {
    // All have one package name, and so one place in the shared target folder.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let root = tempfile::tempdir().unwrap();
    provide(&root.path().join("terrabind"));

    for project in Project::on_each_engine() {
        let name = if project.engine() == Engine::Terraform { "terraform" } else { "tofu" };
        let folder = root.path().join(name);
        output_of(Command::new("cp").arg("-R").arg(repository("e2e/released/8807c3f").join(name)).arg(&folder));
        // Under its own name, it would hide the state from this repository.
        fs::rename(folder.join("gitignore"), folder.join(".gitignore")).unwrap();
        fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        test(&Stored { project: &project, folder });
    }
}

impl Stored<'_> {
    fn run(&self, arguments: &str) -> Outcome {
        Installed::from_git().run(self.project, self.folder.to_str().unwrap(), arguments, "")
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        fs::write(self.folder.join(file), change(self.read(file))).unwrap();
    }

    fn state(&self, stack: &str) -> Value {
        serde_json::from_str(&self.read(&format!("terraform.out/stacks/{stack}/terraform.tfstate"))).unwrap()
    }

    #[track_caller]
    fn plans_no_change(&self, options: &str) {
        let plan = self.run(&format!("plan {options} -- -detailed-exitcode -no-color")).succeeds();
        assert_eq!(plan.printed.matches("No changes.").count(), 2, "{}", plan.printed);
    }
}

#[test]
fn on_todays_runtime_it_plans_no_change_before_and_after_generate() {
    let link = |runtime: &Path| std::os::unix::fs::symlink(repository(""), runtime).unwrap();
    on_each_stored_project(link, |stored| {
        stored.plans_no_change("--no-synth");
        stored.plans_no_change("");
        // So that the next plan cannot be of the old crates, even if today's are the same.
        fs::remove_file(stored.folder.join("generated/random/src/resource/password.rs")).unwrap();
        fs::remove_file(stored.folder.join("generated/site/src/module.rs")).unwrap();
        stored.run("generate").succeeds();
        stored.plans_no_change("");
    });
}
