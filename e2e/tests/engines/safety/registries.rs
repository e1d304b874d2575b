//! A stack and its modules take each provider from one registry.

use terrabind::prelude::*;
use terrabind_e2e::Engine;
use terrabind_random::resource::Pet;

use super::package::Package;
use super::{assert_applies_without_changes, assert_stopped};

fn taking_random_from(host: &str) -> Stack {
    let mut stack = Stack::new("shop");
    Pet::new(&mut stack, "name", |p| p);
    stack.override_path("terraform.required_providers.random.source", format!("{host}/hashicorp/random"));
    stack
}

fn with_module(mut stack: Stack, package: &Package) -> Stack {
    package.project.write("files/call.tf", "module \"m\" {\n  source = \"./m\"\n}\n");
    package.project.write("files/m/main.tf", "resource \"random_pet\" \"inner\" {}\n");
    stack.copy_files(package.path("files"));
    stack
}

#[test]
fn a_stack_may_change_its_registry_unless_a_module_stays_behind() {
    for package in Package::on_each_engine() {
        let (own, other) = match package.project.engine() {
            Engine::Terraform => ("registry.terraform.io", "registry.opentofu.org"),
            _ => ("registry.opentofu.org", "registry.terraform.io"),
        };
        package.synth([taking_random_from(own)]).apply(&[]).unwrap();
        assert_applies_without_changes(&package.synth([taking_random_from(other)]));

        let stack = with_module(taking_random_from(other), &package);
        assert_stopped(package.synth([stack]).apply(&[]), &[&format!("a module of it uses {own}/hashicorp/random")]);
    }
}

#[test]
fn a_run_with_the_other_engine_leaves_nothing_in_the_way() {
    let package = Package::on(Engine::OpenTofu);
    let stack = with_module(taking_random_from("registry.opentofu.org"), &package);
    package.synth([stack]).apply(&[]).unwrap();

    let terraform = Package::on(Engine::Terraform);
    let by_mistake = terraform.project.driver().deployment(package.path("terraform.out")).unwrap();
    assert_stopped(by_mistake.plan(&[]), &["pass --engine tofu"]);
    assert_applies_without_changes(&package.deployment_with(&[]));
}
