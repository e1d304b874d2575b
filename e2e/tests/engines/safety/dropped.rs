//! A stack that leaves the program, or its backend, does not leave a state behind unnoticed.

use std::fs;

use terrabind::backend::{Http, Local, Pg, S3};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::{Engine, Project, StateServer};
use terrabind_engine::{Ledger, Operation};

use super::checkout::{APPLY, Checkout};
use super::design::{Design, Place};
use super::package::Package;
use super::state::State;
use super::{assert_applies_without_changes, assert_stopped, holding, stored};

const STOP: [&str; 2] = ["the stack \"billing\" has left the program", "terrabind forget billing"];

#[test]
fn a_dropped_stack_stops_the_whole_program_but_not_a_named_stack_or_a_destroy() {
    for package in Package::on_each_engine() {
        package.synth([holding("billing")]).apply(&[]).unwrap();
        let billing = package.state("billing");
        package.delete_output();
        let deployment = package.synth([holding("shop"), holding("web")]);
        assert_stopped(deployment.run(&Operation::Plan, &[]), &STOP);
        assert_stopped(deployment.apply(&[]), &STOP);
        assert_stopped(deployment.clone().only(&["billing"]), &STOP);
        assert_eq!(package.state("shop").addresses(), [""; 0]);

        let summary = deployment.clone().only(&["shop"]).unwrap().run(&Operation::Apply, &[]).unwrap();
        assert!(summary.to_markdown().contains("`billing`"), "{summary}");
        assert_eq!(deployment.exec("shop", &["state", "list"]).unwrap().trim(), "terraform_data.of_shop");
        deployment.destroy(&[]).unwrap();

        package.ledger().forget("billing").unwrap();
        deployment.run(&Operation::Plan, &[]).unwrap();
        assert_eq!(package.state("billing"), billing);
    }
}

#[test]
fn a_forgotten_stack_stays_forgotten_after_a_clone_without_its_state() {
    let [package, clone] = [Engine::OpenTofu; 2].map(Package::on);
    let share_ledger = |from: &Package, to: &Package| fs::copy(from.ledger().path(), to.ledger().path()).unwrap();
    package.synth([holding("billing")]).apply(&[]).unwrap();
    let deployment = package.synth([holding("shop")]);
    package.ledger().forget("billing").unwrap();

    share_ledger(&package, &clone);
    clone.synth([holding("shop")]).plan(&[]).unwrap();
    share_ledger(&clone, &package);
    assert_eq!(deployment.run(&Operation::Plan, &[]).unwrap().dropped, []);
}

#[test]
fn a_dropped_stack_is_settled_once_every_workspace_is_destroyed() {
    for package in Package::on_each_engine() {
        let billing = || package.synth([holding("billing")]);
        let plan_without_billing = || package.synth([holding("shop")]).run(&Operation::Plan, &[]);
        billing().apply(&[]).unwrap();
        billing().exec("billing", &["workspace", "new", "trial"]).unwrap();
        billing().apply(&[]).unwrap();
        billing().destroy(&[]).unwrap();
        assert_stopped(plan_without_billing(), &STOP);

        billing().exec("billing", &["workspace", "select", "default"]).unwrap();
        billing().destroy(&[]).unwrap();
        assert_eq!(plan_without_billing().unwrap().dropped, []);
    }
}

#[test]
fn a_remote_stack_is_settled_by_a_whole_destroy_until_it_is_applied_again_elsewhere() {
    for package in Package::on_each_engine() {
        let server = StateServer::start();
        let billing = |package: &Package| {
            let mut stack = stored(holding("billing"), server.backend("billing"));
            TerraformData::new(&mut stack, "other", |d| d);
            package.synth([stack])
        };
        let dropped_without_billing = || {
            package.synth([holding("shop")]);
            Vec::from_iter(package.ledger().dropped().unwrap().into_iter().map(|stack| stack.name))
        };
        billing(&package).apply(&[]).unwrap();
        billing(&package).destroy(&["-target=terraform_data.other"]).unwrap();
        assert_eq!(dropped_without_billing(), ["billing"]);
        billing(&package).destroy(&[]).unwrap();
        assert_eq!(dropped_without_billing(), [""; 0]);

        billing(&Package::on(package.project.engine())).apply(&[]).unwrap();
        billing(&package).plan(&[]).unwrap();
        assert_eq!(dropped_without_billing(), ["billing"]);
    }
}

#[test]
fn a_stack_with_another_backend_is_stopped_until_its_state_has_followed() {
    for package in Package::on_each_engine() {
        let file = package.outside("shop.tfstate");
        package.synth([holding("shop")]).apply(&[]).unwrap();
        let before = package.state("shop");
        let deployment = package.synth([stored(holding("shop"), Local::new().path(&file))]).only(&["shop"]).unwrap();
        assert_stopped(deployment.apply(&[]), &["has another backend now"]);

        deployment.exec("shop", &["init", "-migrate-state", "-force-copy"]).unwrap();
        package.ledger().forget("shop").unwrap();
        assert_applies_without_changes(&deployment);
        assert_eq!(State::in_file(file.as_ref()), before);
    }
}

#[test]
fn init_is_advised_only_where_it_copies_the_state_which_it_does_after_a_rename_too() {
    for package in Package::on_each_engine() {
        let server = StateServer::start();
        let renamed = || {
            let mut stack = Stack::new("store");
            TerraformData::new(&mut stack, "of_shop", |d| d.input("shop"));
            stack.renamed_from("shop");
            package.synth([stored(stack, server.backend("store"))])
        };
        package.synth([stored(holding("shop"), server.backend("shop"))]).apply(&[]).unwrap();

        let (output, aside) = (package.path("terraform.out"), package.path("aside"));
        fs::rename(&output, &aside).unwrap();
        let in_a_clone = renamed().apply(&[]).unwrap_err().to_string();
        assert!(in_a_clone.contains("state pull") && !in_a_clone.contains("-migrate-state"), "{in_a_clone}");
        package.delete_output();
        fs::rename(&aside, &output).unwrap();

        let deployment = renamed();
        assert_stopped(deployment.apply(&[]), &["terrabind exec store -- init -migrate-state"]);
        deployment.exec("store", &["init", "-migrate-state", "-force-copy"]).unwrap();
        assert_eq!(server.addresses("store"), ["terraform_data.of_shop"]);
        package.ledger().forget("store").unwrap();
        assert_applies_without_changes(&deployment);
    }
}

#[test]
fn a_state_that_has_not_followed_is_missed_after_forget() {
    for package in Package::on_each_engine() {
        package.synth([holding("shop")]).apply(&[]).unwrap();
        let moved = stored(holding("shop"), Local::new().path(package.outside("shop.tfstate")));
        let deployment = package.synth([moved]).init_args(&["-reconfigure"]);
        package.ledger().forget("shop").unwrap();
        assert_stopped(deployment.apply(&[]), &["would be made a second time"]);
        package.ledger().forget("shop").unwrap();
        deployment.apply(&[]).unwrap();
    }
}

#[test]
fn the_command_forgets_a_stack_by_name_and_optional_ones_by_pattern() {
    let project = Project::on(Engine::OpenTofu);
    let (server, checkout) = (StateServer::start(), Checkout::init(&project));
    let describe = |checkout: &Checkout, names: &[&str]| {
        checkout.describe(&Vec::from_iter(names.iter().map(|name| Design::new(name, Place::Url(server.url(name))))));
    };
    describe(&checkout, &["billing", "pr-1"]);
    checkout.run(APPLY).exits(0).says("commit it");
    let states = || ["billing", "pr-1"].map(|path| server.state(path));
    let before = states();

    let clone = checkout.fresh_clone();
    describe(&clone, &["pr-2"]);
    clone.run(APPLY).exits(1).says(STOP[0]).says("the stack \"pr-1\" has left");
    clone.run("forget --optional pr-*").exits(0);
    clone.run(APPLY).exits(1).says(STOP[0]);
    clone.run("synth --deny-warnings").exits(1).says(STOP[0]);
    clone.run("forget biling").exits(1).says("\"billing\"");
    clone.run("forget billing").exits(0);
    clone.run(APPLY).exits(0);

    // The pattern covers later stacks too, and one that comes back still has its guards.
    let returned = Design { disk_scope: "storage".to_owned(), ..Design::new("pr-1", Place::Url(server.url("pr-1"))) };
    clone.describe(&[returned]);
    clone.run("synth --deny-warnings").exits(0);
    clone.run(APPLY).exits(1).says("`prevent_destroy` or `destroy(false)` guards");
    assert_eq!(states(), before);
}

#[test]
fn an_output_folder_that_the_program_no_longer_writes_is_pointed_out() {
    let project = Project::on(Engine::Terraform);
    let (server, checkout) = (StateServer::start(), Checkout::init(&project));
    let run = |name: &str, command: &str| {
        checkout.describe(&[Design::new(name, Place::Url(server.url(name)))]);
        checkout.start(&format!("{command} --synth-dir {name}"), &[("OUTPUT", name)]).wait().exits(0)
    };
    run("staging", "synth");
    run("production", "synth").says("the stack \"staging\" is no longer synthesized into \"staging\"");
    run("production", "forget --optional staging production");
    assert_eq!(["staging", "production"].map(|name| run(name, "synth").said), ["", ""]);
}

#[test]
fn both_syntaxes_and_any_credentials_give_the_same_ledger() {
    let project = Project::on(Engine::Terraform);
    let ledger = Ledger::of(project.path());
    let app = |secret: &str| {
        let mut computed = holding("computed");
        let name = computed.variable::<String>("name", |v| v);
        computed.backend(S3::new().bucket(&name).key(template!("{name}/\"é\"")));
        App::new([
            computed,
            stored(
                holding("s3"),
                S3::new().bucket("b").key("k").secret_key(secret).block("endpoints", [("s3", "https://s3.test")]),
            ),
            stored(
                holding("http"),
                Http::new().address(format!("https://me:{secret}@example.test/a?token={secret}")).password(secret),
            ),
            stored(holding("url"), Pg::new().conn_str(format!("postgres://{secret}:{secret}@example.test/states"))),
            stored(
                holding("pairs"),
                Pg::new().conn_str(format!("host=example.test dbname=other password='{secret} x'")),
            ),
            stored(
                holding("cloud"),
                terrabind::backend::Cloud::new().organization("o").token(secret).workspace_tags(["a", "b"]),
            ),
        ])
    };
    app("hunter2").synth(project.path()).unwrap();
    assert!(ledger.update().unwrap());
    let text = fs::read_to_string(ledger.path()).unwrap();
    assert!(text.matches("\"backend\"").count() == 6 && !text.contains("hunter2") && !text.contains(".test"), "{text}");

    app("swordfish").synth_hcl(project.path()).unwrap();
    assert!(!ledger.update().unwrap(), "{}", fs::read_to_string(ledger.path()).unwrap());
}
