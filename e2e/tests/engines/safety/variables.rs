//! A variable never takes its default when the user has given it a value.

use serde_json::Value;
use terrabind::builtin::resource::TerraformData;
use terrabind::encryption::{Encryption, Method, Target};
use terrabind::prelude::*;
use terrabind_e2e::quick_key;
use terrabind_engine::Operation;

use super::package::Package;
use super::{assert_stopped, holding};

/// Its variable is `SCOPE_size`, with a default of 1.
fn sized_in(scope: &str) -> Stack {
    let mut stack = Stack::new("shop");
    let size = stack.scope(scope, |stack| stack.variable::<Number>("size", |v| v.default(1)));
    TerraformData::new(&mut stack, "volume", |d| d.input(&size));
    stack
}

fn applied_size(package: &Package) -> Value {
    package.state("shop").input("terraform_data.volume").unwrap().clone()
}

#[test]
fn a_value_under_a_former_name_stops_the_run_wherever_it_comes_from() {
    let stop = ["sets data_size", "Give the value as storage_size"];
    for package in Package::on_each_engine() {
        package.synth([sized_in("data")]).apply(&["-var=data_size=5"]).unwrap();
        package.delete_output();
        let deployment = package.synth([sized_in("storage")]);

        assert_stopped(deployment.apply(&["-var=data_size=5"]), &["data_size"]);
        assert_stopped(package.deployment_with(&[("TF_VAR_data_size", "5")]).plan(&[]), &stop);
        package.project.write("named.tfvars.json", r#"{"data_size": 5}"#);
        let option = format!("-var-file={}", package.path("named.tfvars.json").display());
        assert_stopped(deployment.apply(&[&option]), &stop);
        assert_stopped(package.deployment_with(&[("TF_CLI_ARGS_apply", &option)]).apply(&[]), &stop);
        package.project.write("terraform.tfvars", "data_size = 5\n");
        assert_stopped(deployment.apply(&[]), &stop);
        assert_eq!(applied_size(&package), 5);

        // The old name may stay beside the new one, as it must while another branch needs it.
        package.deployment_with(&[("TF_VAR_storage_size", "6")]).apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 6);
        assert_stopped(deployment.apply(&[]), &stop);
    }
}

#[test]
fn files_beside_cargo_toml_are_loaded_in_the_engines_order() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([sized_in("data")]);
        package.project.write("terraform.tfvars", "data_size = 3\n").write("unnamed.tfvars", "data_size = 9\n");
        package.deployment_with(&[("TF_VAR_data_size", "2")]).apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 3);

        package.project.write("mine.auto.tfvars.json", r#"{"data_size": 4}"#);
        deployment.apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 4);

        package.deployment_with(&[("TF_CLI_ARGS_apply", "-var data_size=5")]).apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 5);
    }
}

#[test]
fn a_file_that_cannot_be_read_stops_the_run_and_one_for_another_stack_does_not() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([holding("base"), sized_in("data")]);
        package.project.write("terraform.tfvars", "data_size = \"3\n");
        assert!(deployment.apply(&[]).unwrap_err().to_string().contains("terraform.tfvars"));
        assert_eq!(package.state("shop").addresses(), [""; 0]);

        package.project.write("terraform.tfvars", "data_size = 3\n");
        deployment.apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 3);
    }
}

#[test]
fn a_copied_file_of_variables_gives_way_to_an_argument() {
    for package in Package::on_each_engine() {
        package.project.write("files/defaults.auto.tfvars", "data_size = 3\n");
        let mut stack = sized_in("data");
        stack.copy_files(package.path("files"));
        package.synth([stack]).apply(&["-var=data_size=4"]).unwrap();
        assert_eq!(applied_size(&package), 4);
    }
}

#[test]
fn neither_a_copied_file_nor_the_projects_overrides_the_other() {
    for package in Package::on_each_engine() {
        package.project.write("files/web.auto.tfvars", "data_size = 3\n");
        let mut stack = sized_in("data");
        stack.copy_files(package.path("files"));
        let deployment = package.synth([stack]);
        package.project.write("terraform.tfvars", "other = 4\n");
        deployment.apply(&[]).unwrap();

        package.project.write("terraform.tfvars", "data_size = 4\n");
        let stop = ["terraform.tfvars sets data_size, and so does the web.auto.tfvars"];
        assert_stopped(deployment.inputs("shop", &[]), &stop);
        assert_stopped(deployment.apply(&[]), &stop);
        assert_eq!(applied_size(&package), 3);
    }
}

#[test]
fn a_saved_plan_is_outdated_by_a_file_that_has_changed_or_is_new() {
    for package in Package::on_each_engine() {
        let [save, apply] = [Operation::SavePlans, Operation::ApplySaved].map(|it| it(package.path("plans")));
        let deployment = package.synth([sized_in("data")]);
        package.project.write("terraform.tfvars", "data_size = 3\n").write("secret.auto.tfvars", "data_size = 4\n");
        deployment.run(&save, &[]).unwrap();

        std::fs::remove_file(package.path("secret.auto.tfvars")).unwrap();
        for edited in ["data_size = 5\n", "# data_size = 3\n"] {
            package.project.write("terraform.tfvars", edited);
            assert_stopped(deployment.run(&apply, &[]), &["terraform.tfvars gives it other values"]);
        }
        package
            .project
            .write("terraform.tfvars", "\u{feff}data_size = 3\r\n")
            .write("new.auto.tfvars", "data_size = 6\n");
        assert_stopped(deployment.run(&apply, &[]), &["new.auto.tfvars gives it other values"]);
        std::fs::remove_file(package.path("new.auto.tfvars")).unwrap();
        deployment.run(&apply, &[]).unwrap();
        assert_eq!(applied_size(&package), 4);
    }
}

#[test]
fn a_saved_plan_outlasts_a_new_ephemeral_value_and_a_comment_in_latin_1() {
    for package in Package::on_each_engine() {
        let [save, apply] = [Operation::SavePlans, Operation::ApplySaved].map(|it| it(package.path("plans")));
        let mut stack = sized_in("data");
        stack.variable::<String>("token", |v| v.ephemeral(true));
        let deployment = package.synth([stack]);
        package.project.write("terraform.tfvars", "data_size = 3\ntoken = \"first\"\n");
        deployment.run(&save, &[]).unwrap();

        std::fs::write(package.path("terraform.tfvars"), b"# caf\xe9\ndata_size = 3\nunused = 1\n").unwrap();
        package.project.write("token.auto.tfvars", "token = \"second\"\n");
        deployment.run(&apply, &[]).unwrap();
        assert_eq!(applied_size(&package), 3);
    }
}

#[test]
fn exec_opens_an_encrypted_state_with_the_projects_passphrase() {
    let package = Package::on(terrabind::Engine::OpenTofu);
    let mut stack = sized_in("data");
    let passphrase = stack.variable::<String>("passphrase", |v| v.sensitive(true));
    stack.encryption(Encryption::new().state(Target::new(&Method::aes_gcm("main", quick_key("main", passphrase)))));
    let deployment = package.synth([stack]);
    package.project.write("terraform.tfvars", "passphrase = \"correct-horse-battery\"\n");
    deployment.apply(&[]).unwrap();
    for (words, printed) in [
        (&["state", "list"][..], "terraform_data.volume"),
        (&["show"], "terraform_data.volume"),
        (&["workspace", "list"], "default"),
        (&["workspace", "show"], "default"),
        (&["init"], "initialized"),
        (&["version"], "OpenTofu"),
    ] {
        assert!(deployment.exec("shop", words).unwrap().contains(printed), "{words:?}");
    }
}

#[test]
fn a_file_beside_a_workspaces_cargo_toml_is_not_passed_over() {
    let package = Package::on(terrabind::Engine::Terraform);
    let deployment = package.synth([sized_in("data")]);
    std::fs::write(package.outside("terraform.tfvars"), "data_size = 3\n").unwrap();
    deployment.plan(&[]).unwrap();

    std::fs::write(package.outside("Cargo.toml"), "[workspace]\n").unwrap();
    assert_stopped(deployment.apply(&[]), &["sets data_size, but only the files beside the program's own"]);
    deployment.apply(&[&format!("-var-file={}", package.outside("terraform.tfvars"))]).unwrap();
    assert_eq!(applied_size(&package), 3);
}

#[test]
fn a_stack_is_not_given_the_values_of_another() {
    for package in Package::on_each_engine() {
        let mut other = Stack::new("other");
        other.variable::<String>("secret", |v| v);
        let deployment = package.synth([other, sized_in("data")]);
        package.project.write("terraform.tfvars", "secret = <<END\nhunter2\nEND\ndata_size = 3\n");
        deployment.apply(&[]).unwrap();
        assert_eq!(applied_size(&package), 3);
        let [file] = &deployment.inputs("shop", &[]).unwrap()[..] else { panic!() };
        assert_eq!(std::fs::read_to_string(file).unwrap().trim(), "data_size = 3");
    }
}
