//! A state that should exist and does not stops the run, so that nothing is made a second time.

use std::fs;

use terrabind::backend::Local;
use terrabind_e2e::StateServer;
use terrabind_engine::Operation;

use super::package::Package;
use super::state::local_file;
use super::{assert_applies_without_changes, assert_stopped, holding, stored};

const STOP: [&str; 2] = ["there is no state", "terrabind forget shop"];

#[test]
fn a_lost_state_folder_stops_every_run_until_it_is_restored() {
    for package in Package::on_each_engine() {
        package.synth([holding("shop")]).apply(&[]).unwrap();
        let (folder, backup) = (package.path("terraform.state"), package.outside("backup"));
        fs::rename(&folder, &backup).unwrap();
        package.clean();
        let deployment = package.synth([holding("shop")]);
        assert_stopped(deployment.run(&Operation::Plan, &[]), &STOP);
        assert_stopped(deployment.apply(&[]), &STOP);
        assert_stopped(deployment.destroy(&[]), &STOP);
        assert_eq!(package.state("shop").addresses(), [""; 0]);

        package.clean();
        fs::rename(&backup, &folder).unwrap();
        assert_applies_without_changes(&package.synth([holding("shop")]));
    }
}

#[test]
fn a_lost_or_truncated_file_stops_the_run_until_it_is_forgotten() {
    for package in Package::on_each_engine() {
        let file = package.outside("shop.tfstate");
        let deployment = package.synth([stored(holding("shop"), Local::new().path(&file))]);
        deployment.apply(&[]).unwrap();
        fs::remove_file(&file).unwrap();
        assert_stopped(deployment.apply(&[]), &STOP);
        fs::write(&file, "").unwrap();
        assert_stopped(deployment.apply(&[]), &STOP);

        package.ledger().forget("shop").unwrap();
        assert_eq!(deployment.run(&Operation::Apply, &[]).unwrap().stacks[0].counts.unwrap().add, 1);
    }
}

#[test]
fn a_state_that_a_server_has_lost_stops_a_fresh_clone_until_it_is_forgotten() {
    for package in Package::on_each_engine() {
        let server = StateServer::start();
        let synth = || package.synth([stored(holding("shop"), server.backend("shop"))]);
        synth().apply(&[]).unwrap();
        server.take_state("shop").unwrap();
        package.clean();
        // The first attempt must not leave an empty state that lets the second pass.
        assert_stopped(synth().apply(&[]), &STOP);
        assert_stopped(synth().apply(&[]), &STOP);
        assert_eq!(server.addresses("shop"), [""; 0]);

        package.ledger().forget("shop").unwrap();
        synth().apply(&[]).unwrap();
        assert_eq!(server.addresses("shop"), ["terraform_data.of_shop"]);
    }
}

#[test]
fn a_state_that_was_emptied_without_the_ledgers_knowledge_is_not_missing() {
    for package in Package::on_each_engine() {
        let server = StateServer::start();
        let deployment = package.synth([holding("local"), stored(holding("remote"), server.backend("remote"))]);
        deployment.apply(&[]).unwrap();
        for stack in ["local", "remote"] {
            deployment.exec(stack, &["destroy", "-auto-approve"]).unwrap();
        }
        let summary = deployment.run(&Operation::Apply, &[]).unwrap();
        assert!(summary.stacks.iter().all(|stack| stack.counts.unwrap().add == 1), "{summary}");
    }
}

#[test]
fn each_workspace_is_expected_to_have_a_state_only_once_it_was_applied() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([holding("shop")]);
        deployment.exec("shop", &["workspace", "new", "trial"]).unwrap();
        deployment.apply(&[]).unwrap();
        fs::remove_file(local_file(&package.project.path(), "shop", "trial")).unwrap();
        package.deployment_with(&[("TF_WORKSPACE", "default")]).apply(&[]).unwrap();
        assert_stopped(deployment.apply(&[]), &STOP);
    }
}
