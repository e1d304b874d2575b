//! The files of a plain `plan -out`.

use terrabind_e2e::Project;
use terrabind_engine::{Error, Operation};

use super::{chained, only, output, synthesized};

#[test]
fn a_plan_reaches_only_its_own_stack_with_its_own_inputs_and_in_its_own_order() {
    for project in Project::on_each_engine() {
        let deployment = synthesized(&project, chained("old"));
        let file = project.path().with_file_name("plan").display().to_string();
        only(&deployment, "network").run(&Operation::Plan, &["-out", &file]).unwrap();
        let error = only(&deployment, "shop").apply(&[&file]).unwrap_err().to_string();
        assert!(error.contains("is a plan of the stack \"network\""), "{error}");
        only(&deployment, "network").apply(&[&file]).unwrap();

        let deployment = synthesized(&project, chained("new"));
        deployment.run(&Operation::Plan, &["-out=saved"]).unwrap();
        let early = only(&deployment, "shop").apply(&["saved"]);
        assert!(matches!(early, Err(Error::OutdatedPlan { .. })), "{early:?}");
        deployment.apply(&["saved"]).unwrap();
        assert_eq!(output(&deployment, "edge", "range"), "new/24");

        deployment.run(&Operation::Plan, &["-destroy", "-out=saved"]).unwrap();
        assert!(matches!(only(&deployment, "shop").apply(&["saved"]), Err(Error::StillNeeded { .. })));
        let destroyed = deployment.run(&Operation::Apply, &["saved"]).unwrap();
        let order = destroyed.stacks.iter().map(|stack| (stack.name.as_str(), stack.destroyed().count()));
        assert_eq!(Vec::from_iter(order), [("edge", 1), ("shop", 0), ("network", 0)]);
    }
}

#[test]
fn a_plan_of_another_program_or_of_the_engine_alone_is_outdated() {
    for project in Project::on_each_engine() {
        let network = only(&synthesized(&project, chained("old")), "network");
        network.run(&Operation::Plan, &["-out=ours"]).unwrap();
        network.exec("network", &["plan", "-out=plain"]).unwrap();
        let plain = network.apply(&["plain"]);
        let changed = only(&synthesized(&project, chained("new")), "network").apply(&["ours"]);
        assert!(matches!((&plain, &changed), (Err(Error::OutdatedPlan { .. }), Err(Error::OutdatedPlan { .. }))));
    }
}
