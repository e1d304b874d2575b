//! An argument that names nothing is an error, where the engines would go on without it.

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Engine;
use terrabind_engine::Operation;

use super::package::Package;
use super::{assert_stopped, holding};

fn shop() -> Stack {
    let mut stack = Stack::new("shop");
    TerraformData::count(&mut stack, "server", 2, |d, _| d);
    stack
}

#[test]
fn what_no_stack_has_stops_the_run() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([shop()]);
        let of_this_engine = match package.project.engine() {
            Engine::Terraform => "-invoke=action.local_command.absent",
            _ => "-exclude=terraform_data.sevrer",
        };
        for argument in [
            "-target=terraform_data.sevrer",
            "-target=terraform_data.server[2]",
            "-target=module.absent",
            "-replace=terraform_data.sevrer",
            "-replace=terraform_data.server[2]",
            of_this_engine,
        ] {
            let (option, address) = argument.split_once('=').unwrap();
            assert_stopped(deployment.apply(&[argument]), &[&format!("{option} names {address}")]);
        }
        let by_environment = package.deployment_with(&[("TF_CLI_ARGS_plan", "-target terraform_data.sevrer")]);
        assert_stopped(by_environment.run(&Operation::Plan, &[]), &["-target names terraform_data.sevrer"]);
        assert_stopped(deployment.apply(&["-var=absent=1"]), &["-var names var.absent"]);
        assert_stopped(deployment.apply(&["-var-file=absent.tfvars"]), &["absent.tfvars"]);
        assert_stopped(deployment.only(&["shpo"]), &["there is no stack \"shpo\""]);
        assert_eq!(package.state("shop").addresses(), [""; 0]);
    }
}

#[test]
fn what_only_one_stack_or_only_a_state_has_is_enough() {
    for package in Package::on_each_engine() {
        let deployment = package.synth([holding("base"), shop()]);
        deployment.apply(&["-target=terraform_data.server[1]"]).unwrap();
        assert_eq!(package.state("base").addresses(), [""; 0]);
        let targeted = package.state("shop");
        assert_eq!(targeted.addresses(), ["terraform_data.server[1]"]);

        deployment.apply(&["-replace=terraform_data.server[1]"]).unwrap();
        assert!(!package.state("shop").ids().contains(&targeted.ids()[0]));

        package.synth([Stack::new("base"), shop()]).apply(&["-target=terraform_data.of_base"]).unwrap();
        assert_eq!(package.state("base").addresses(), [""; 0]);
    }
}
