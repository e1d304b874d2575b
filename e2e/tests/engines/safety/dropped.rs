//! What the ledger learns from real states. `engine/tests/ledger` has the cases that need no engine.

use std::fs;

use terrabind::backend::{Backend, Http, Local, Pg, S3};
use terrabind::prelude::*;
use terrabind_e2e::{Engine, Project, StateServer};
use terrabind_engine::{Ledger, Operation};

use super::checkout::{Checkout, Ended};
use super::locking::described;
use super::{holding, synthesized};

fn stored(name: &str, backend: impl Into<Backend>) -> Stack {
    let mut stack = holding(name);
    stack.backend(backend);
    stack
}

fn dropped_without_billing(project: &Project) -> Vec<String> {
    let summary = synthesized(project, [holding("a")]).run(&Operation::Plan, &[]).unwrap();
    assert_eq!(summary.to_markdown().contains("`billing`"), !summary.dropped.is_empty());
    summary.dropped.into_iter().map(|stack| stack.name).collect()
}

#[test]
fn a_stack_is_settled_once_every_workspace_is_destroyed() {
    for project in Project::on_each_engine() {
        let beside = |name: &str| project.path().with_file_name(name).to_str().unwrap().to_owned();
        let backend = || Local::new().path(beside("billing.tfstate")).workspace_dir(beside("workspaces"));
        let billing =
            || synthesized(&project, [holding("a"), stored("billing", backend())]).only(&["billing"]).unwrap();
        billing().exec("billing", &["workspace", "new", "test"]).unwrap();
        billing().apply(&[]).unwrap();
        billing().exec("billing", &["workspace", "select", "default"]).unwrap();
        billing().destroy(&[]).unwrap();
        assert_eq!(dropped_without_billing(&project), ["billing"]);

        billing().exec("billing", &["workspace", "select", "test"]).unwrap();
        billing().destroy(&[]).unwrap();
        assert_eq!(dropped_without_billing(&project), [""; 0]);
    }
}

#[test]
fn a_remote_stack_is_not_settled_by_part_of_a_destroy_nor_once_it_is_applied_again_elsewhere() {
    for project in Project::on_each_engine() {
        let server = StateServer::start();
        let billing = |project: &Project| synthesized(project, [stored("billing", server.backend("billing"))]);
        billing(&project).apply(&[]).unwrap();
        billing(&project).destroy(&["-target=terraform_data.other"]).unwrap();
        assert_eq!(dropped_without_billing(&project), ["billing"]);

        billing(&project).destroy(&[]).unwrap();
        billing(&Project::on(project.engine())).apply(&[]).unwrap();
        billing(&project).plan(&[]).unwrap();
        assert_eq!(dropped_without_billing(&project), ["billing"]);
    }
}

#[test]
fn the_command_learns_from_what_the_first_release_left_and_can_deny_the_warning() {
    let project = Project::on(Engine::Terraform);
    let (server, checkout) = (StateServer::start(), Checkout::init(&project));
    let ledger = checkout.folder.join("terrabind-ledger.jsonl");
    let describe = |names: &[&str]| checkout.describe(names.iter().map(|name| described(&server, name)));
    describe(&["a", "billing"]);
    checkout.run_program();
    describe(&["a"]);
    assert!(checkout.run("synth").exits(0).says("commit it").points_out("billing"));

    describe(&["a", "billing"]);
    checkout.run("apply billing -- -auto-approve").exits(0);
    fs::remove_file(&ledger).unwrap();
    describe(&["a"]);
    checkout.run_program();
    assert!(checkout.run("list").exits(0).points_out("billing"));

    let clone = checkout.fresh_clone();
    assert!(clone.run("plan --deny-warnings").exits(1).points_out("billing"));
    clone.run("forget biling").exits(1).says("\"billing\"");
    clone.run("forget billing").exits(0);
    clone.run("plan --deny-warnings").exits(0);
    assert_eq!(server.addresses("billing").len(), 2);
}

#[test]
fn an_output_folder_that_the_program_no_longer_writes_is_pointed_out() {
    let project = Project::on(Engine::Terraform);
    let (server, checkout) = (StateServer::start(), Checkout::init(&project));
    let run = |name: &str, command: &str| {
        checkout.describe([described(&server, name)]);
        Ended::of(checkout.start(&format!("{command} --synth-dir {name}"), &[("OUTPUT", name)])).exits(0)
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
                "s3",
                S3::new().bucket("b").key("k").secret_key(secret).block("endpoints", [("s3", "https://s3.test")]),
            ),
            stored(
                "http",
                Http::new().address(format!("https://me:{secret}@example.test/a?token={secret}")).password(secret),
            ),
            stored("url", Pg::new().conn_str(format!("postgres://{secret}:{secret}@example.test/states"))),
            stored("pairs", Pg::new().conn_str(format!("host=example.test dbname=other password='{secret} x'"))),
            stored(
                "cloud",
                terrabind::backend::Cloud::new().organization("o").token(secret).workspace_tags(["a", "b"]),
            ),
        ])
    };
    app("hunter2").synth(project.path()).unwrap();
    assert!(ledger.update().unwrap());
    let text = fs::read_to_string(ledger.path()).unwrap();
    assert!(text.lines().count() == 7 && !text.contains("hunter2") && !text.contains(".test"), "{text}");

    app("swordfish").synth_hcl(project.path()).unwrap();
    assert!(!ledger.update().unwrap(), "{}", fs::read_to_string(ledger.path()).unwrap());
}
