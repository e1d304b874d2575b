//! The output folder holds nothing that a fresh clone would lack, and nothing that cannot be made again.

use std::fs;

use terrabind::backend::Local;
use terrabind_engine::Operation;

use super::package::Package;
use super::{assert_applies_without_changes, assert_stopped, holding, stored};

#[test]
fn deleting_the_output_loses_neither_a_state_nor_the_selected_workspace() {
    let stacks = || [holding("plain"), stored(holding("relative"), Local::new().path("own.tfstate"))];
    for package in Package::on_each_engine() {
        let deployment = package.synth(stacks());
        deployment.exec("plain", &["workspace", "new", "trial"]).unwrap();
        deployment.apply(&[]).unwrap();

        package.delete_output();
        assert_applies_without_changes(&package.synth(stacks()));
        assert_eq!(package.state_in("plain", "trial").addresses(), ["terraform_data.of_plain"]);
        assert_eq!(package.state("plain").addresses(), [""; 0]);
    }
}

#[test]
fn a_workspace_that_only_the_environment_names_is_made_as_by_the_plain_engine() {
    for package in Package::on_each_engine() {
        package.synth([holding("shop")]);
        package.deployment_with(&[("TF_WORKSPACE", "trial")]).apply(&[]).unwrap();
        assert_eq!(package.state_in("shop", "trial").addresses(), ["terraform_data.of_shop"]);
    }
}

#[test]
fn a_file_that_the_engine_would_load_and_the_program_did_not_write_stops_the_run() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([holding("shop")]);
        for (name, text) in [
            ("extra.tf", "resource \"terraform_data\" \"extra\" {}\n"),
            ("extra.tofu", "resource \"terraform_data\" \"extra\" {}\n"),
            ("main_override.tf.json", "{}"),
            ("terraform.tfvars", "size = 2\n"),
            ("mine.auto.tfvars.json", "{}"),
        ] {
            let file = format!("terraform.out/stacks/shop/{name}");
            package.project.write(&file, text);
            assert_stopped(deployment.run(&Operation::Plan, &[]), &[name, "the program did not write it"]);
            assert_stopped(deployment.apply(&[]), &[name, "copy_files"]);
            fs::remove_file(package.path(&file)).unwrap();
        }
        assert_eq!(package.state("shop").addresses(), [""; 0]);
    }
}

#[test]
fn a_copied_file_and_one_that_the_engine_ignores_stop_nothing() {
    for package in Package::on_each_engine() {
        package.project.write("files/extra.tf", "resource \"terraform_data\" \"extra\" {}\n");
        let mut stack = holding("shop");
        stack.copy_files(package.path("files"));
        let deployment = package.synth([stack]);
        package.project.write("terraform.out/stacks/shop/notes.txt", "Made by a provisioner.");
        deployment.apply(&[]).unwrap();
        assert_eq!(package.state("shop").addresses(), ["terraform_data.extra", "terraform_data.of_shop"]);
    }
}
