//! Two commands at once, on a backend that locks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};
use terrabind_e2e::{Project, StateServer};

use super::checkout::{Checkout, Ended};

pub fn described(server: &StateServer, name: &str) -> Value {
    json!({ "owner": name, "name": name, "place": server.url(name), "scope": "data", "is_guarded": true })
}

#[test]
fn a_second_command_runs_beside_the_first_unless_it_wants_the_same_state() {
    for project in Project::on_each_engine() {
        let (server, checkout) = (StateServer::start(), Checkout::init(&project));
        checkout.describe(["a", "b"].map(|name| described(&server, name)));
        let meeting = Arc::new(Barrier::new(2));
        let (own, is_first) = (Arc::clone(&meeting), AtomicBool::new(true));
        // The first command stands still with its lock, between the two meetings.
        server.observe(move |method, path| {
            if (method, path) == ("POST", "a") && is_first.swap(false, Ordering::SeqCst) {
                (0..2).for_each(|_| _ = own.wait());
            }
        });
        let first = checkout.start("apply a -- -auto-approve", &[]);
        meeting.wait();
        checkout.run("apply b -- -auto-approve").exits(0);
        checkout.run("apply a -- -auto-approve").exits(1).says("Error acquiring the state lock");
        checkout.fresh_clone().run("apply a -- -auto-approve").exits(1).says("Error acquiring the state lock");
        meeting.wait();
        Ended::of(first).exits(0);

        assert_eq!(server.release_locks(), [""; 0]);
        checkout.run("plan -- -detailed-exitcode").exits(0);
        assert_eq!(checkout.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn saved_plans_apply_once_from_a_fresh_checkout() {
    for project in Project::on_each_engine() {
        let (server, checkout) = (StateServer::start(), Checkout::init(&project));
        checkout.describe(["a", "b"].map(|name| described(&server, name)));
        checkout.fresh_clone().run("plan --parallel 2 --save ../plans").exits(0);
        assert_eq!(server.addresses("a"), [""; 0]);

        checkout.fresh_clone().run("apply --parallel 2 --saved ../plans").exits(0);
        let states = ["a", "b"].map(|path| server.state(path));
        assert_eq!(server.addresses("b"), ["terraform_data.data_disk", "terraform_data.value"]);
        checkout.fresh_clone().run("apply --saved ../plans").exits(1);
        assert_eq!(
            ["a", "b"].map(|path| server.state(path)["resources"].take()),
            states.map(|mut it| it["resources"].take())
        );
    }
}
