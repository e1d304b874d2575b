//! A signal during an apply loses nothing that the engine has made.

use std::fs;
use std::path::PathBuf;

use terrabind_e2e::{Engine, Project, StateServer};

use super::checkout::{APPLY, Checkout, Recipient, Started};
use super::design::{Design, Place};
use super::state::State;

const DISK: &str = "terraform_data.data_disk";
const BEHIND_GATE: &str = "terraform_data.behind_gate";

/// An apply of the stacks `first` and `second` that has made the disk of `first`, and now waits at its gate.
fn apply_up_to_gate(checkout: &Checkout, place: Place) -> (Started, PathBuf) {
    let gate = checkout.folder.join("gate");
    fs::create_dir(&gate).unwrap();
    let first = Design { gate: Some(gate.clone()), ..Design::new("first", place) };
    checkout.describe(&[first, Design::new("second", Place::StateFolder)]);
    (checkout.start(APPLY, &[]).until_exists(&gate.join("reached")), gate.join("open"))
}

/// Each engine meets both signals and both recipients.
#[test]
fn sigterm_and_sighup_stop_the_engine_with_its_state_saved_and_unlocked() {
    for (engine, signal, recipient) in [
        (Engine::Terraform, "TERM", Recipient::Command),
        (Engine::Terraform, "HUP", Recipient::Group),
        (Engine::OpenTofu, "TERM", Recipient::Group),
        (Engine::OpenTofu, "HUP", Recipient::Command),
    ] {
        let project = Project::on(engine);
        let (server, checkout) = (StateServer::start(), Checkout::init(&project));
        let (apply, _) = apply_up_to_gate(&checkout, Place::Url(server.url("first")));
        apply.signaller(signal, recipient)();
        let ended = apply.wait().exits(1);

        let case = format!("SIG{signal} to the {recipient:?}:\n{}", ended.said);
        let state = State::of(&server.state("first"));
        assert!(state.0.contains_key(DISK) && !state.0.contains_key(BEHIND_GATE), "{case}");
        assert_eq!(server.release_locks(), [""; 0], "{case}");
        assert_eq!(checkout.state("second", "default"), State::default(), "{case}");
        assert_eq!(ended.row("first").unwrap(), [&state.0.len().to_string(), "0", "0", "0", "failed"], "{case}");
        assert_eq!(ended.row("second").unwrap()[4], "skipped", "{case}");
    }
}

#[test]
fn after_sigkill_the_engine_finishes_and_the_next_apply_makes_nothing_twice() {
    for (project, recipient) in Project::on_each_engine().zip([Recipient::Command, Recipient::Group]) {
        let checkout = Checkout::init(&project);
        let (apply, open) = apply_up_to_gate(&checkout, Place::StateFolder);
        apply.signaller("KILL", recipient)();
        fs::write(open, "").unwrap();
        assert_eq!(apply.wait().status, None);

        let state = checkout.state("first", "default");
        assert!(state.0.contains_key(DISK) && state.0.contains_key(BEHIND_GATE), "{state:?}");
        assert_eq!(checkout.state("second", "default"), State::default());

        checkout.run(APPLY).exits(0);
        assert_eq!(checkout.state("first", "default"), state);
        assert!(checkout.state("second", "default").0.contains_key(DISK));
    }
}
