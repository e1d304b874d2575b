//! A project's local states are beside its output, and get there from where earlier releases kept them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use terrabind::backend::{Http, Local};
use terrabind::prelude::*;

use crate::read_json;

const HEADER: &str = "Synthesized by terrabind. Do not edit.";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempdir().unwrap());
        project.write("Cargo.toml", "");
        project
    }

    /// With a manifest of format 1 that lists `stacks`, and these files in the output, each holding its own path.
    fn released(stacks: Value, files: &[&str]) -> Self {
        let project = Self::new();
        let manifest = json!({ "//": HEADER, "format_version": 1, "stacks": stacks });
        project.write("terraform.out/terrabind-manifest.json", &manifest.to_string());
        files.iter().for_each(|file| project.write(&format!("terraform.out/{file}"), file));
        project
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn out(&self) -> PathBuf {
        self.path("terraform.out")
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// The text of every state and backup, by its path.
    fn states(&self) -> BTreeMap<String, String> {
        let (mut found, mut folders) = (BTreeMap::new(), vec![self.path("")]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let name = path.strip_prefix(self.0.path()).unwrap().to_str().unwrap().replace('\\', "/");
                match path.is_dir() {
                    true => folders.push(path),
                    false if name.contains(".tfstate") => _ = found.insert(name, fs::read_to_string(path).unwrap()),
                    false => {}
                }
            }
        }
        found
    }
}

fn texts<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.map(|(path, text)| (format!("terraform.state/{path}"), text.to_owned())).into()
}

fn local_backend(file: impl AsRef<Path>) -> Value {
    read_json(file)["terraform"]["backend"]["local"].take()
}

/// Each file of a released app, and where it belongs. `gone` has left the program.
const MOVES: [(&str, &str); 7] = [
    ("stacks/net/terraform.tfstate.d/test/terraform.tfstate", "net/terraform.tfstate.d/test/terraform.tfstate"),
    ("stacks/net/terraform.tfstate.backup", "net/terraform.tfstate.backup"),
    ("stacks/net/terraform.tfstate", "net/terraform.tfstate"),
    ("stacks/net/errored.tfstate", "net/errored.tfstate"),
    ("stacks/shop/own.tfstate", "shop/own.tfstate"),
    ("stacks/gone/terraform.tfstate.backup", "gone/terraform.tfstate.backup"),
    ("stacks/gone/terraform.tfstate", "gone/terraform.tfstate"),
];

fn released_app() -> (Project, App) {
    let listed = ["net", "shop", "gone"].map(|name| json!({ "name": name, "folder": format!("stacks/{name}") }));
    let mut shop = Stack::new("shop");
    shop.backend(Local::new().path("own.tfstate"));
    (Project::released(json!(listed), &MOVES.map(|(from, _)| from)), App::new([Stack::new("net"), shop]))
}

#[test]
fn the_engine_is_pointed_to_a_private_folder_that_git_ignores() {
    let (project, mut remote) = (Project::new(), Stack::new("remote"));
    remote.backend(Http::new().address("http://host/state"));
    App::new([Stack::new("shop"), remote]).synth(project.out()).unwrap();
    let own = "../../../terraform.state/shop/terraform.tfstate";
    assert_eq!(
        local_backend(project.out().join("stacks/shop/terrabind-backend.tf.json")),
        json!({ "path": own, "workspace_dir": format!("{own}.d") })
    );
    assert_eq!(fs::read_dir(project.out().join("stacks/remote")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(project.path("terraform.state/.gitignore")).unwrap(), "*\n");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&project.path("terraform.state").metadata().unwrap()) & 0o777,
        0o700
    );
}

#[test]
fn a_name_is_one_folder_of_its_own_and_a_module_has_none() {
    let project = Project::new();
    Stack::new("../a b").synth(project.path("other")).unwrap();
    let backend = local_backend(project.path("other/terrabind-backend.tf.json"));
    assert_eq!(backend["path"], "../other.state/%2E%2E%2Fa%20b/terraform.tfstate");

    Stack::new("part").synth_module(project.path("part")).unwrap();
    assert!(!project.path("part/terrabind-backend.tf.json").exists() && !project.path("part.state").exists());
    assert!(Stack::new("a").synth(project.path("other.state")).unwrap_err().to_string().contains("local state"));
}

/// A kill leaves the earlier manifest, and each file at its old place, at its new one, or between mounts at both.
#[test]
fn a_migration_that_was_killed_after_any_step_is_finished_by_the_next_synthesis() {
    let is_set = |set: u32, index: usize| set >> index & 1 == 1;
    for (moved, copied) in (0..1 << MOVES.len()).flat_map(|set| [(set, 0), (0, set)]) {
        let (project, app) = released_app();
        for (index, (from, to)) in MOVES.iter().enumerate().filter(|(index, _)| is_set(moved | copied, *index)) {
            project.write(&format!("terraform.state/{to}"), from);
            if is_set(moved, index) {
                fs::remove_file(project.out().join(from)).unwrap();
            }
        }
        app.synth(project.out()).unwrap();
        let mut found = project.states();
        // A backup never replaces another, so the twin of one may stay behind.
        found.retain(|path, _| copied == 0 || !path.starts_with("terraform.out") || !path.ends_with(".backup"));
        assert_eq!(found, texts(MOVES.map(|(from, to)| (to, from))), "moved {moved:b}, copied {copied:b}");
    }
}

#[test]
fn two_states_that_differ_are_both_kept_and_stop_synthesis() {
    let (project, app) = released_app();
    project.write("terraform.state/net/terraform.tfstate", "another");
    let before = project.states();
    let error = app.synth(project.out()).unwrap_err().to_string();
    assert!(error.contains("another file is there") && project.states() == before, "{error}");
}

#[test]
fn a_lone_stacks_state_goes_to_the_stack_that_wrote_it() {
    let lone = |takes_over| json!([{ "name": "production", "folder": ".", "takes_over": takes_over }]);
    let by_staging = |serial| json!([{ "workspace": "default", "stack": "staging", "serial": serial }]);
    for (takes_over, owner) in [(json!([]), "production"), (by_staging(1), "staging"), (by_staging(0), "production")] {
        let (project, state) = (Project::released(lone(takes_over), &[]), r#"{ "serial": 1 }"#);
        project.write("terraform.out/terraform.tfstate", state);
        Stack::new("third").synth(project.out()).unwrap();
        assert_eq!(project.states(), texts([(&format!("{owner}/terraform.tfstate"), state)]));
    }

    let files = ["test", "prod"].map(|name| format!("terraform.tfstate.d/{name}/terraform.tfstate"));
    let project = Project::released(json!([{ "name": "shop-test", "folder": "." }]), &[&files[0], &files[1]]);
    Stack::new("shop-test").synth(project.out()).unwrap();
    let places = [format!("shop-test/{}", files[0]), format!("shop-prod/{}", files[1])];
    assert_eq!(project.states(), texts([(&places[0], &files[0]), (&places[1], &files[1])]));
}

#[test]
fn a_renamed_stack_takes_its_state_along_unless_the_name_is_in_use() {
    let store = || {
        let mut stack = Stack::new("store");
        stack.renamed_from("shop");
        stack
    };
    let project = Project::new();
    App::new([Stack::new("shop")]).synth(project.out()).unwrap();
    project.write("terraform.state/shop/terraform.tfstate", "state");
    let error = App::new([store(), Stack::new("shop")]).synth(project.out()).unwrap_err().to_string();
    assert!(error.contains("would take a state that another stack may need"), "{error}");
    for _ in 0..2 {
        App::new([store()]).synth(project.out()).unwrap();
        assert_eq!(project.states(), texts([("store/terraform.tfstate", "state")]));
    }
}
