//! The files of a plain `plan -out`, made here or by the engine alone.

use std::fs;

use terrabind_e2e::Project;
use terrabind_engine::{Error, Operation};

use super::{linked, only, output, synthesized};

/// Each engine with the plans known, and each with plans that might have come from another machine.
fn cases() -> impl Iterator<Item = (Project, impl Fn(&Project))> {
    let forget = |forgets| {
        move |project: &Project| {
            if forgets {
                fs::remove_dir_all(project.path().join(".terrabind/plans")).unwrap();
            }
        }
    };
    [false, true].into_iter().flat_map(move |forgets| Project::on_each_engine().map(move |it| (it, forget(forgets))))
}

#[test]
fn a_plan_reaches_only_its_own_stack_with_its_own_inputs_and_in_its_own_order() {
    for (project, forget) in cases() {
        let deployment = synthesized(&project, linked("old"));
        let file = project.path().join("plan").display().to_string();
        only(&deployment, "network").run(&Operation::Plan, &["-out", &file]).unwrap();
        forget(&project);
        let error = only(&deployment, "shop").apply(&[&file]).unwrap_err().to_string();
        assert!(error.contains("is a plan of the stack \"network\""), "{error}");
        only(&deployment, "network").apply(&[&file]).unwrap();

        let deployment = synthesized(&project, linked("new"));
        deployment.run(&Operation::Plan, &["-out=saved"]).unwrap();
        forget(&project);
        assert!(matches!(deployment.apply(&["saved"]), Err(Error::OutdatedPlan { stack, .. }) if stack == "shop"));
        only(&deployment, "shop").run(&Operation::Plan, &["-out=saved"]).unwrap();
        forget(&project);
        only(&deployment, "shop").apply(&["saved"]).unwrap();
        assert_eq!(output(&deployment, "shop", "range"), "new");

        deployment.run(&Operation::Plan, &["-destroy", "-out=saved"]).unwrap();
        forget(&project);
        assert!(matches!(only(&deployment, "network").apply(&["saved"]), Err(Error::StillNeeded { .. })));
        let destroyed = deployment.run(&Operation::Apply, &["saved"]).unwrap();
        let order = destroyed.stacks.iter().map(|stack| (stack.name.as_str(), stack.destroyed().count()));
        assert_eq!(Vec::from_iter(order), [("shop", 1), ("network", 1)]);
    }
}
