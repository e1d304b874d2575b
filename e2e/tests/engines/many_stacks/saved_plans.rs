//! `plan --save` and `apply --saved`.

use std::fs;

use terrabind::backend::Local;
use terrabind::prelude::*;
use terrabind_e2e::{Engine, Project};
use terrabind_engine::{Error, Operation, Outcome};
use terrabind_local::resource::File;
use terrabind_random::resource::Pet;

use super::{chained, incomplete, linked, only, output, synthesized};

/// Saving and applying, in a folder beside the project.
fn operations(project: &Project) -> [Operation; 2] {
    [Operation::SavePlans, Operation::ApplySaved].map(|operation| operation(project.path().with_file_name("plans")))
}

#[test]
fn a_change_through_three_stacks_takes_one_plan_and_one_apply() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        for value in ["old", "new"] {
            let deployment = synthesized(&project, chained(value));
            deployment.run(&save, &[]).unwrap();
            deployment.run(&apply, &[]).unwrap();
            assert_eq!(output(&deployment, "edge", "range"), format!("{value}/24"));
        }
    }
}

#[test]
fn no_plan_is_applied_on_inputs_that_have_changed() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        let deployment = synthesized(&project, linked("old"));
        deployment.run(&save, &[]).unwrap();
        let summary = incomplete(deployment.run(&apply, &[]));
        assert!(summary.to_string().ends_with("Done: network\nLeft to plan: shop"), "{summary}");
        let again = incomplete(deployment.run(&apply, &[]));
        assert!(again.to_string().ends_with("Left to plan: network"), "{again}");

        let deployment = synthesized(&project, linked("new"));
        only(&deployment, "shop").run(&save, &[]).unwrap();
        only(&deployment, "network").apply(&[]).unwrap();
        let summary = incomplete(deployment.run(&apply, &[]));
        assert!(matches!(summary.stacks[0].outcome, Outcome::Failed(Error::OutdatedPlan { .. })), "{summary}");
        assert!(output(&deployment, "shop", "range").is_null());

        only(&deployment, "shop").run(&save, &[]).unwrap();
        let summary = synthesized(&project, linked("newer")).run(&apply, &[]).unwrap();
        assert_eq!((summary.stacks.len(), output(&deployment, "shop", "range")), (1, "new".into()));

        let deployment = synthesized(&project, linked("newer"));
        assert!(matches!(only(&deployment, "network").run(&save, &["-destroy"]), Err(Error::StillNeeded { .. })));
        deployment.run(&save, &["-destroy"]).unwrap();
        assert_eq!(deployment.run(&apply, &[]).unwrap().stacks[0].name, "shop");
    }
}

#[test]
fn a_plan_is_applied_in_a_fresh_folder_after_a_provider_has_left() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        let program = |has_pet: bool, content: &str| {
            let mut stack = Stack::new("a");
            stack.backend(Local::new().path(project.path().with_file_name("a.tfstate").to_str().unwrap()));
            File::new(&mut stack, "stays", |f| f.filename("stays.txt").content(content));
            if has_pet {
                Pet::new(&mut stack, "pet", |p| p);
            }
            synthesized(&project, [stack])
        };
        program(true, "old").apply(&[]).unwrap();
        program(false, "old").apply(&[]).unwrap();
        if project.engine() == Engine::Terraform {
            // As a plan with OpenTofu leaves it.
            let kept = r#"{"terraform": {"required_providers": {"kept": {"source": "hashicorp/random"}}}}"#;
            project.write("stacks/a/terrabind-providers_override.tf.json", kept);
        }
        program(false, "new").run(&save, &[]).unwrap();

        fs::remove_dir_all(project.path()).unwrap();
        program(false, "new").run(&apply, &[]).unwrap();
        assert_eq!(fs::read_to_string(project.path().join("stacks/a/stays.txt")).unwrap(), "new");
    }
}

#[test]
fn what_counts_is_the_state_that_the_plan_has_read() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        let within = |workspace, value, name| {
            let [network, mut shop] = linked(value);
            shop.source_state("network", |state| state.workspace("default"));
            App::new([network, shop]).synth(project.path()).unwrap();
            only(&project.driver().env("TF_WORKSPACE", workspace).deployment(project.path()).unwrap(), name)
        };
        let shop = || within("staging", "any", "shop");
        within("default", "read", "network").apply(&[]).unwrap();
        within("staging", "read", "network").apply(&[]).unwrap();

        shop().run(&save, &[]).unwrap();
        within("default", "changed", "network").apply(&[]).unwrap();
        let summary = incomplete(shop().run(&apply, &[]));
        assert!(matches!(summary.stacks[0].outcome, Outcome::Failed(Error::OutdatedPlan { .. })), "{summary}");

        shop().run(&save, &[]).unwrap();
        within("staging", "unread", "network").apply(&[]).unwrap();
        shop().run(&apply, &[]).unwrap();
        assert_eq!(output(&shop(), "shop", "range"), "changed");
    }
}

#[test]
fn no_plan_is_kept_that_lacks_its_variables() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        let network = only(&synthesized(&project, linked("old")), "network");
        assert!(network.run(&save, &["-var-file=missing"]).unwrap_err().to_string().contains("missing"));
        assert!(network.run(&apply, &[]).is_err() && network.plan(&["-var-file=missing", "-out=saved"]).is_err());
        assert!(!project.path().join("stacks/network/saved").exists());
    }
}

#[test]
fn a_fresh_checkout_gets_what_planning_wrote() {
    for project in Project::on_each_engine() {
        let ([save, apply], beside) = (operations(&project), |name: &str| project.path().with_file_name(name));
        let stacks = || {
            let mut site = Stack::new("site");
            site.backend(Local::new().path(beside("site.tfstate").to_str().unwrap()));
            site.copy_files(beside("files"));
            let secret = site.variable::<String>("secret", |v| v.sensitive(true));
            site.output("secret", secret);
            for (id, path) in [("near", "near.zip"), ("far", "../../build/far.zip")] {
                let archive = value!({ "type": "zip", "source_file": "page.txt", "output_path": path });
                site.override_path(&format!("data.archive_file.{id}"), archive);
                let copy = beside(&format!("{id}.zip"));
                let source = terrabind::raw_hcl::<String>(&format!("data.archive_file.{id}.output_path"));
                File::new(&mut site, id, |f| f.source(source).filename(copy.to_str().unwrap()));
            }
            [site, Stack::new("other")]
        };
        project.write("../files/page.txt", "planned");
        synthesized(&project, stacks()).run(&save, &["-var=secret=hunter2"]).unwrap();
        let planned = fs::read(project.path().join("stacks/site/near.zip")).unwrap();
        for summary in ["json", "md"].map(|suffix| project.read(&format!("../plans/summary.{suffix}"))) {
            assert!(summary.contains("local_file.near") && !summary.contains("hunter2"), "{summary}");
        }
        #[cfg(unix)]
        for private in ["plans/private", "plans/private/site/plan", "plans/private/site/0"] {
            assert_eq!(std::os::unix::fs::MetadataExt::mode(&beside(private).metadata().unwrap()) & 0o077, 0);
        }

        let is_outdated = |ended: Result<_, Error>| match ended.unwrap_err() {
            Error::Incomplete { summary, .. } => summary.errors().any(|it| matches!(it, Error::OutdatedPlan { .. })),
            other => matches!(other, Error::OutdatedPlan { .. }),
        };
        project.write("../files/page.txt", "edited");
        fs::remove_dir_all(project.path()).unwrap();
        assert!(is_outdated(synthesized(&project, stacks()).run(&apply, &[])));

        fs::remove_file(beside("files/page.txt")).unwrap();
        assert!(is_outdated(synthesized(&project, stacks()).run(&apply, &[])));

        fs::write(beside("files/page.txt"), "planned").unwrap();
        let deployment = synthesized(&project, stacks());
        deployment.run(&apply, &[]).unwrap();
        assert_eq!(["near.zip", "far.zip"].map(|name| fs::read(beside(name)).unwrap()), [planned.clone(), planned]);
        assert_eq!(output(&deployment, "site", "secret"), "hunter2");

        fs::copy(beside("plans/private/other/plan"), beside("plans/private/site/plan")).unwrap();
        assert!(deployment.run(&apply, &[]).unwrap_err().to_string().contains("not the plan that was saved"));
    }
}
