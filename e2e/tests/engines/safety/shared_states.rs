//! A state belongs to one stack, also where the program does not show that it is shared.

use std::path::Path;

use terrabind::backend::{Http, Local};
use terrabind::prelude::*;
use terrabind_e2e::{Engine, StateServer};

use super::package::Package;
use super::{assert_stopped, holding, stored};

const STOP: [&str; 1] = ["the stacks \"a\" and \"b\" would both keep their state in"];

fn both(with_backend: impl Fn(Stack) -> Stack) -> [Stack; 2] {
    ["a", "b"].map(holding).map(with_backend)
}

#[test]
fn two_spellings_of_one_file_stop_even_a_run_of_one_stack() {
    for package in Package::on_each_engine() {
        let file = package.outside("shared.tfstate");
        let detour = package.path("../shared.tfstate").display().to_string();
        let stacks = [stored(holding("a"), Local::new().path(&file)), stored(holding("b"), Local::new().path(detour))];
        assert_stopped(package.synth(stacks).only(&["b"]).unwrap().apply(&[]), &STOP);
        assert!(!Path::new(&file).exists());
    }
}

#[test]
fn a_copy_of_a_stack_that_was_stopped_can_be_taken_out_again() {
    let (package, server) = (Package::on(Engine::OpenTofu), StateServer::start());
    // Synthesis itself refuses two blocks that are the very same.
    let on_server = |stack: Stack| {
        let backend = server.backend("one").lock_address(server.url(&format!("one?holder={}", stack.name())));
        stored(stack, backend)
    };
    assert_stopped(package.synth(both(on_server)).apply(&[]), &STOP);
    package.synth([on_server(holding("a"))]).apply(&[]).unwrap();
    assert_eq!(server.addresses("one"), ["terraform_data.of_a"]);
}

#[test]
fn two_users_of_one_address_are_stopped() {
    let (package, server) = (Package::on(Engine::OpenTofu), StateServer::start());
    let stacks = ["a", "b"].map(|name| stored(holding(name), server.backend("one").username(name)));
    assert_stopped(package.synth(stacks).apply(&[]), &STOP);
    assert_eq!(server.addresses("one"), [""; 0]);
}

#[test]
fn one_backend_config_for_two_stacks_is_stopped_and_leaves_no_trace() {
    for package in Package::on_each_engine() {
        let (deployment, file) =
            (package.synth(both(|it| stored(it, Local::new()))), package.outside("shared.tfstate"));
        assert_stopped(deployment.clone().init_args(&[&format!("-backend-config=path={file}")]).apply(&[]), &STOP);

        deployment.apply(&[]).unwrap();
        assert!(!Path::new(&file).exists());
        assert_eq!(package.state("b").addresses(), ["terraform_data.of_b"]);
    }
}

#[test]
fn one_address_from_the_environment_is_stopped_in_one_command_or_two_or_another_clone() {
    for package in Package::on_each_engine() {
        let server = StateServer::start();
        let at = |path: &str| {
            package.synth(both(|stack| stored(stack, Http::new())));
            package.deployment_with(&[("TF_HTTP_ADDRESS", &server.url(path))])
        };
        let apply = |name: &str, path: &str| at(path).only(&[name]).unwrap().apply(&[]);
        assert_stopped(at("one").apply(&[]), &STOP);
        apply("a", "one").unwrap();
        assert_stopped(apply("b", "one"), &["terraform_data.of_a", "terrabind forget a"]);
        package.clean();
        assert_stopped(apply("b", "one"), &["that of the stack \"a\""]);

        apply("b", "two").unwrap();
        assert_eq!(
            ["one", "two"].map(|path| server.addresses(path)),
            [["terraform_data.of_a"], ["terraform_data.of_b"]]
        );
    }
}

#[test]
fn a_shared_folder_of_workspaces_is_stopped_only_outside_the_default_workspace() {
    let package = Package::on(Engine::Terraform);
    let folder = package.outside("workspaces");
    package.synth(both(|stack| stored(stack, Local::new().workspace_dir(&folder)))).apply(&[]).unwrap();
    assert_stopped(package.deployment_with(&[("TF_WORKSPACE", "trial")]).apply(&[]), &STOP);
}

/// Only OpenTofu evaluates a backend's settings.
#[test]
fn variables_that_join_two_states_are_stopped() {
    let package = Package::on(Engine::OpenTofu);
    let deployment = package.synth(both(|mut stack| {
        let path = stack.variable::<String>(format!("path_{}", stack.name()), |v| v);
        stored(stack, Local::new().path(&path))
    }));
    let [a, b] = ["a", "b"].map(|name| format!("-var=path_{name}={}", package.outside("shared.tfstate")));
    assert_stopped(deployment.apply(&[&a, &b]), &STOP);
}
