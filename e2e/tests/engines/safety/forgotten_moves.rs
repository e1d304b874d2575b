//! Whoever forgets to declare a move is told which call to write, before anything is created or destroyed.

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_engine::Operation;

use super::package::Package;
use super::{assert_applies_without_changes, assert_stopped};
use crate::projects::installed::Installed;

/// `shop` reads the resource `id`, which is in the stack `owner`.
fn stacks(owner: &str, id: &str) -> [Stack; 2] {
    let (mut data, mut shop) = (Stack::new("data"), Stack::new("shop"));
    let orders = TerraformData::new(if owner == "data" { &mut data } else { &mut shop }, id, |d| d.input("orders"));
    TerraformData::new(&mut shop, "page", |d| d.input(orders.id()));
    [data, shop]
}

#[test]
fn moved_from_is_suggested_although_the_old_stack_waits_for_the_new_one() {
    const CALL: &str = r#"stack.moved_from("shop", "terraform_data.orders", "terraform_data.orders")"#;
    for package in Package::on_each_engine() {
        package.synth(stacks("shop", "orders")).apply(&[]).unwrap();
        let deployment = package.synth(stacks("data", "orders"));
        let plan = deployment.run(&Operation::Plan, &[]).unwrap();
        assert!(plan.to_string().contains("waits for data"), "{plan}");
        assert!(plan.stacks[1].notes.iter().any(|note| note.to_string().contains(CALL)), "{plan}");
    }
}

#[test]
fn moved_from_is_suggested_before_an_apply_asks_to_create_the_object() {
    for package in Package::on_each_engine() {
        package.synth(stacks("shop", "orders")).apply(&[]).unwrap();
        package.synth(stacks("data", "orders"));
        let outcome = Installed::from_git().run(&package.project, "", "apply --no-synth", "no\n").exits(1);
        outcome.says("data may be part of a move: shop destroys terraform_data.orders");
        assert_eq!(package.state("data").addresses(), [""; 0]);
    }
}

#[test]
fn moved_is_suggested_for_a_renamed_resource_that_another_stack_reads() {
    const CALL: &str = r#"stack.moved("terraform_data.orders", "terraform_data.sales");"#;
    for package in Package::on_each_engine() {
        package.synth(stacks("data", "orders")).apply(&[]).unwrap();
        assert_stopped(package.synth(stacks("data", "sales")).apply(&[]), &[CALL, "Make two changes"]);

        let [mut data, shop] = stacks("data", "sales");
        data.moved("terraform_data.orders", "terraform_data.sales");
        assert_applies_without_changes(&package.synth([data, shop]));
    }
}

#[test]
fn no_move_is_suggested_between_environments() {
    let program = |owner: &str, id: &str| {
        ["dev-base", "prod-base", "dev-keys", "prod-keys"].map(|name| {
            let mut stack = Stack::new(name);
            if name.ends_with(owner) {
                TerraformData::new(&mut stack, id, |d| d.input("key"));
            }
            stack
        })
    };
    let package = Package::on(terrabind::Engine::Terraform);
    package.synth(program("base", "key")).apply(&[]).unwrap();
    let moves = |owner, id| {
        let plan = package.synth(program(owner, id)).run(&Operation::Plan, &[]).unwrap();
        let notes = plan.stacks.iter().flat_map(|it| &it.notes).map(ToString::to_string);
        Vec::from_iter(notes.filter(|note| note.contains("moved_from")))
    };
    assert_eq!(moves("base", "renamed"), [""; 0]);
    let [dev, prod] = &moves("keys", "key")[..] else { panic!("{:?}", moves("keys", "key")) };
    assert!(!dev.contains("prod") && !prod.contains("dev"), "{dev}\n{prod}");
}
