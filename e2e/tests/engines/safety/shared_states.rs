//! A state belongs to one stack, also where the program does not show that it is shared.

use std::fs;

use terrabind::WarningKind;
use terrabind::backend::{Http, Local};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::{Engine, Project, StateServer};
use terrabind_engine::Ledger;

use super::{alone, assert_refused, holding, synthesized};
use crate::many_stacks::as_first_released;

fn both(backend: impl Fn(&mut Stack)) -> [Stack; 2] {
    ["a", "b"].map(holding).map(|mut stack| {
        backend(&mut stack);
        stack
    })
}

/// Its resource is replaced when the name changes.
fn environment(name: &str) -> Stack {
    let mut stack = Stack::new(name);
    TerraformData::new(&mut stack, "database", |d| d.triggers_replace(name));
    stack
}

#[test]
fn one_backend_config_for_two_stacks_is_refused_and_leaves_no_trace() {
    for project in Project::on_each_engine() {
        let shared = project.path().with_file_name("shared.tfstate");
        let deployment = synthesized(&project, both(|stack| stack.backend(Local::new())));
        let with = |setting: &str| deployment.clone().init_args(&[&format!("-backend-config={setting}")]);
        assert_refused(with(&format!("path={}", shared.display())).apply(&[]), &["\"a\" and \"b\""]);
        assert!(!shared.exists() && !project.path().join("stacks/a/.terraform").exists());

        // A relative path leads into each stack's own folder.
        with("path=own.tfstate").apply(&[]).unwrap();
        assert!(project.read("stacks/b/own.tfstate").contains("of_b"));
    }
}

#[test]
fn one_address_from_the_environment_is_refused_in_one_command_or_two_or_another_clone() {
    for engine in [Engine::Terraform, Engine::OpenTofu] {
        let server = StateServer::start();
        let at = |project: Project, path: &str| project.env("TF_HTTP_ADDRESS", server.url(path));
        let deployment = |project: &Project| synthesized(project, both(|stack| stack.backend(Http::new())));
        let apply = |project: &Project, name: &str| deployment(project).only(&[name]).unwrap().apply(&[]);
        let project = at(Project::on(engine), "one");
        assert_refused(deployment(&project).apply(&[]), &["\"a\" and \"b\""]);
        apply(&project, "a").unwrap();
        assert_refused(apply(&project, "b"), &["destroy terraform_data.of_a", "terrabind forget a"]);
        assert_refused(apply(&at(Project::on(engine), "one"), "b"), &["that of the stack \"a\""]);

        apply(&at(project, "two"), "b").unwrap();
        assert_eq!(
            ["one", "two"].map(|path| server.addresses(path)),
            [["terraform_data.of_a"], ["terraform_data.of_b"]]
        );
    }
}

#[test]
fn a_workspace_or_a_variable_that_joins_two_states_is_refused() {
    let project = Project::on(Engine::Terraform);
    let folder = project.path().with_file_name("workspaces").to_str().unwrap().to_owned();
    synthesized(&project, both(|stack| stack.backend(Local::new().workspace_dir(&folder)))).apply(&[]).unwrap();
    let deployment = project.driver().env("TF_WORKSPACE", "test").deployment(project.path()).unwrap();
    assert_refused(deployment.apply(&[]), &["\"a\" and \"b\""]);

    // Only OpenTofu evaluates a backend's settings.
    let project = Project::on(Engine::OpenTofu);
    let computed = |stack: &mut Stack| {
        let path = stack.variable::<String>(format!("path_{}", stack.name()), |v| v);
        stack.backend(Local::new().path(&path));
    };
    let deployment = synthesized(&project, both(computed));
    assert_refused(deployment.apply(&["-var=path_a=../b/x.tfstate", "-var=path_b=x.tfstate"]), &["\"a\" and \"b\""]);
}

#[test]
fn a_lone_stack_replaces_nothing_of_another_until_that_is_allowed() {
    for project in Project::on_each_engine() {
        alone(&project, &environment("staging")).apply(&[]).unwrap();
        let mut production = environment("production");
        let texts = [
            "\"staging\"",
            "replace terraform_data.database",
            "allow_warning(WarningKind::TakenOverState, \"staging\")",
        ];
        assert_refused(alone(&project, &production).apply(&[]), &texts);
        assert_refused(alone(&project, &production).destroy(&[]), &["destroy terraform_data.database"]);
        as_first_released(&project);
        assert_refused(project.driver().deployment(project.path()).unwrap().apply(&[]), &["terrabind forget staging"]);

        // The command sees the first release's output before the program writes over it.
        fs::remove_dir_all(project.path().join(".terrabind/applied")).unwrap();
        as_first_released(project.synth(&environment("staging")));
        _ = Ledger::of(project.path()).before_synthesis();
        as_first_released(project.synth(&production));
        assert_refused(project.driver().deployment(project.path()).unwrap().apply(&[]), &["terrabind forget staging"]);

        alone(&project, &environment("staging"));
        production.allow_warning(WarningKind::TakenOverState, "staging");
        alone(&project, &production).apply(&[]).unwrap();
        assert!(project.read("terraform.tfstate").contains("production"));
    }
}

#[test]
fn two_stacks_may_not_swap_their_states_but_one_that_was_left_may_be_brought_back() {
    let (server, mut project) = (StateServer::start(), Project::on(Engine::Terraform));
    let mut in_a_clone = |places: &[(&str, &str)]| {
        let (ledger, clone) = (Ledger::of(project.path()).path(), Project::on(project.engine()));
        _ = fs::copy(ledger, Ledger::of(clone.path()).path());
        project = clone;
        let stored = |&(name, place): &(&str, &str)| {
            let mut stack = Stack::new(name);
            stack.backend(server.backend(place));
            TerraformData::new(&mut stack, "twin", |d| d.input(name));
            stack
        };
        synthesized(&project, places.iter().map(stored))
    };
    in_a_clone(&[("a", "one"), ("b", "two")]).apply(&[]).unwrap();
    assert_refused(in_a_clone(&[("a", "two"), ("b", "one")]).apply(&[]), &["change terraform_data.twin"]);
    in_a_clone(&[("a", "one"), ("b", "two")]).apply(&[]).unwrap();

    in_a_clone(&[("a", "three"), ("b", "two"), ("old", "one")]).only(&["old"]).unwrap().destroy(&[]).unwrap();
    assert_eq!(server.addresses("one"), [""; 0]);
}

#[test]
fn a_backend_may_go_to_a_renamed_stack_but_not_to_another_environment() {
    for project in Project::on_each_engine() {
        let server = StateServer::start();
        let stored = |name: &str, database: &str, extras: usize| {
            let mut stack = Stack::new(name);
            stack.backend(server.backend("one"));
            TerraformData::new(&mut stack, "database", |d| d.triggers_replace(database));
            TerraformData::count(&mut stack, "extra", extras, |d, _| d.triggers_replace(database));
            stack
        };
        alone(&project, &stored("test", "staging", 2)).apply(&[]).unwrap();
        alone(&project, &stored("staging", "staging", 1)).apply(&[]).unwrap();

        let clone = Project::on(project.engine());
        clone.write("terrabind-ledger.jsonl", project.read("terrabind-ledger.jsonl"));
        let production = alone(&clone, &stored("production", "production", 1));
        assert_refused(production.apply(&[]), &["that of the stack \"staging\"", "and 1 more"]);
        Ledger::of(clone.path()).forget("staging").unwrap();
        production.apply(&[]).unwrap();
    }
}
