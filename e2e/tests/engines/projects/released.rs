//! Today's command on the projects that each release made and applied, in `e2e/released/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use terrabind_e2e::{Engine, Project, output_of, repository};

use super::installed::{Installed, Outcome};

const STACKS: [&str; 2] = ["base", "shop"];

struct Release {
    commit: &'static str,
    /// Each workspace, with the files in which the release left the states of the [`STACKS`].
    workspaces: &'static [(&'static str, [&'static str; 2])],
}

const RELEASES: [Release; 2] = [
    Release {
        commit: "8807c3f",
        workspaces: &[(
            "default",
            ["terraform.out/stacks/base/terraform.tfstate", "terraform.out/stacks/shop/terraform.tfstate"],
        )],
    },
    Release {
        commit: "28b2922",
        workspaces: &[
            ("default", ["terraform.out/stacks/base/terraform.tfstate", "shop.tfstate"]),
            (
                "staging",
                [
                    "terraform.out/stacks/base/terraform.tfstate.d/staging/terraform.tfstate",
                    "terraform.out/stacks/shop/terraform.tfstate.d/staging/terraform.tfstate",
                ],
            ),
        ],
    },
];

/// A copy of a stored project. It finds its runtime in `../terrabind/runtime`.
struct Stored<'a> {
    project: &'a Project,
    /// In this repository, where nothing changes it.
    original: PathBuf,
    folder: PathBuf,
}

impl<'a> Stored<'a> {
    fn copy(release: &Release, project: &'a Project, root: &Path) -> Self {
        let engine = if project.engine() == Engine::Terraform { "terraform" } else { "tofu" };
        let original = repository("e2e/released").join(release.commit).join(engine);
        let folder = root.join(format!("{}-{engine}", release.commit));
        output_of(Command::new("cp").arg("-R").arg(&original).arg(&folder));
        // Under their own name, they would hide the state and the plans from this repository.
        for file in output_of(Command::new("find").arg(&folder).args(["-name", "gitignore"])).lines() {
            fs::rename(file, Path::new(file).with_file_name(".gitignore")).unwrap();
        }
        fs::copy(repository("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { project, original, folder }
    }

    fn run(&self, arguments: &str) -> Outcome {
        Installed::from_git().run(self.project, self.folder.to_str().unwrap(), arguments, "")
    }

    fn select(&self, workspace: &str) {
        for stack in STACKS {
            self.run(&format!("exec {stack} -- workspace select {workspace}")).succeeds();
        }
    }

    /// Outputs may change, since a release may link stacks in another way.
    #[track_caller]
    fn plans_no_change_of_a_resource(&self) {
        self.run("plan --save new-plans").succeeds();
        let summary = read_json(&self.folder.join("new-plans/summary.json"));
        assert_eq!(summary["stacks"].as_array().unwrap().len(), STACKS.len());
        for stack in summary["stacks"].as_array().unwrap() {
            for action in ["add", "change", "destroy", "replace"] {
                assert_eq!(stack["counts"][action], 0, "{stack:#}");
            }
        }
    }

    /// Fails unless each stack has exactly the objects that the release left in its file.
    #[track_caller]
    fn has_the_objects_of(&self, state_files: [&str; 2]) {
        for (stack, file) in STACKS.into_iter().zip(state_files) {
            let before = objects(&read_json(&self.original.join(file)));
            assert!(!before.is_empty(), "{file}");
            let pulled = self.run(&format!("exec {stack} -- state pull")).succeeds().printed;
            assert_eq!(objects(&serde_json::from_str(&pulled).unwrap()), before, "{file}");
        }
    }
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The id of each managed object, by its address. Every password has the same id, so its result counts too.
fn objects(state: &Value) -> BTreeMap<String, Value> {
    let mut objects = BTreeMap::new();
    for resource in state["resources"].as_array().unwrap().iter().filter(|resource| resource["mode"] == "managed") {
        for instance in resource["instances"].as_array().unwrap() {
            let address = json!([resource["module"], resource["type"], resource["name"], instance["index_key"]]);
            objects
                .insert(address.to_string(), json!([instance["attributes"]["id"], instance["attributes"]["result"]]));
        }
    }
    objects
}

/// One test for all, since the projects take turns with their places in the shared target folder.
#[test]
fn after_the_upgrade_step_each_keeps_its_objects_and_plans_no_change() {
    let root = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(repository(""), root.path().join("terrabind")).unwrap();
    for release in &RELEASES {
        for project in Project::on_each_engine() {
            let stored = Stored::copy(release, &project, root.path());
            stored.run("sync").succeeds().says("generated/random: generate it");
            stored.run("sync --check").succeeds();
            if stored.folder.join("plans").exists() {
                stored.run("apply --saved plans").exits(1).says("outdated");
            }
            for (workspace, _) in release.workspaces {
                stored.select(workspace);
                stored.plans_no_change_of_a_resource();
                stored.run("apply -- -auto-approve -input=false").succeeds();
            }
            for (workspace, state_files) in release.workspaces {
                stored.select(workspace);
                stored.has_the_objects_of(*state_files);
                stored.run("plan -- -detailed-exitcode").succeeds();
            }
        }
    }
}
