//! Two commands at once, on a backend that locks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use terrabind_e2e::{Engine, Project, StateServer};

use super::checkout::{APPLY, Checkout};
use super::design::{Design, Place};

fn two_stacks_on(server: &StateServer) -> [Design; 2] {
    ["a", "b"].map(|name| Design::new(name, Place::Url(server.url(name))))
}

/// The engine then stands still with its lock, until the sender that this gives is dropped.
fn pause_at_first_write(server: &StateServer, state: &'static str) -> impl FnOnce() -> Sender<()> {
    let ((arrive, arrival), is_first) = (mpsc::channel(), AtomicBool::new(true));
    server.observe(move |method, path| {
        if (method, path) == ("POST", state) && is_first.swap(false, Ordering::SeqCst) {
            let (pause, end) = mpsc::channel::<()>();
            arrive.send(pause).unwrap();
            _ = end.recv();
        }
    });
    move || arrival.recv_timeout(Duration::from_secs(300)).unwrap()
}

#[test]
fn a_second_command_runs_beside_the_first_unless_it_wants_the_same_state() {
    for project in Project::on_each_engine() {
        let (server, checkout) = (StateServer::start(), Checkout::init(&project));
        checkout.describe(&two_stacks_on(&server));
        let wait_for_pause = pause_at_first_write(&server, "a");
        let first = checkout.start("apply a -- -auto-approve", &[]);
        let pause = wait_for_pause();
        checkout.run("apply b -- -auto-approve").exits(0);
        checkout.run("apply a -- -auto-approve").exits(1).says("Error acquiring the state lock");
        checkout.fresh_clone().run("apply a -- -auto-approve").exits(1).says("Error acquiring the state lock");
        drop(pause);
        first.wait().exits(0);

        assert_eq!(server.release_locks(), [""; 0]);
        checkout.run("plan -- -detailed-exitcode").exits(0);

        // Neither command has written over what the other put into the ledger.
        for stack in ["a", "b"] {
            server.take_state(stack).unwrap();
            checkout.run(&format!("plan {stack}")).exits(1).says("there is no state");
        }
    }
}

#[test]
fn a_run_does_not_go_on_with_what_another_program_has_written_since() {
    let project = Project::on(Engine::OpenTofu);
    let (server, checkout) = (StateServer::start(), Checkout::init(&project));
    let [a, mut b] = two_stacks_on(&server);
    checkout.describe(&[a.clone(), b.clone()]);
    let wait_for_pause = pause_at_first_write(&server, "a");
    let first = checkout.start(APPLY, &[]);
    let pause = wait_for_pause();
    b.disk_scope = "storage".into();
    checkout.describe(&[a, b]);
    checkout.run("synth").exits(0);
    drop(pause);
    first.wait().exits(1).says("another synthesis has changed");
    assert_eq!(server.addresses("b"), [""; 0]);
}

#[test]
fn saved_plans_apply_once_from_a_fresh_checkout() {
    for project in Project::on_each_engine() {
        let (server, checkout) = (StateServer::start(), Checkout::init(&project));
        checkout.describe(&two_stacks_on(&server));
        checkout.fresh_clone().run("plan --parallel 2 --save ../plans").exits(0);
        assert_eq!(server.addresses("a"), [""; 0]);

        checkout.fresh_clone().run("apply --parallel 2 --saved ../plans").exits(0);
        let states = ["a", "b"].map(|path| server.state(path));
        assert_eq!(
            server.addresses("b"),
            ["terraform_data.data_disk", "terraform_data.value", "terraform_data.volume"]
        );
        checkout.fresh_clone().run("apply --saved ../plans").exits(1).says("its state has changed");
        assert_eq!(
            ["a", "b"].map(|path| server.state(path)["resources"].take()),
            states.map(|mut it| it["resources"].take())
        );
    }
}
