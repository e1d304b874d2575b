//! `plan --save` and `apply --saved`.

use std::fs;

use terrabind::backend::Local;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Error, Operation, Outcome};
use terrabind_local::resource::File;

use super::{incomplete, linked, only, output, synthesized};

/// Saving and applying, in a folder beside the project.
fn operations(project: &Project) -> [Operation; 2] {
    [Operation::SavePlans, Operation::ApplySaved].map(|operation| operation(project.path().with_file_name("plans")))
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
        deployment.run(&save, &[]).unwrap();
        let summary = incomplete(deployment.run(&apply, &[]));
        assert!(matches!(summary.stacks[1].outcome, Outcome::Failed(Error::OutdatedPlan { .. })), "{summary}");
        assert!(output(&deployment, "shop", "range").is_null());

        only(&deployment, "shop").run(&save, &[]).unwrap();
        let summary = synthesized(&project, linked("newer")).run(&apply, &[]).unwrap();
        assert_eq!((summary.stacks.len(), output(&deployment, "shop", "range")), (1, "new".into()));

        only(&deployment, "network").run(&save, &["-destroy"]).unwrap();
        assert!(matches!(deployment.run(&apply, &[]), Err(Error::StillNeeded { .. })));
        deployment.run(&save, &["-destroy"]).unwrap();
        assert_eq!(deployment.run(&apply, &[]).unwrap().stacks[0].name, "shop");
    }
}

#[test]
fn what_counts_is_the_state_that_the_plan_has_read() {
    for (project, setting) in Project::on_each_engine().zip(["workspace", "config.workspace_dir"]) {
        let [save, apply] = operations(&project);
        let [network, mut shop] = linked("old");
        let value = if setting == "workspace" { "default" } else { "../network/elsewhere" };
        shop.override_path(&format!("data.terraform_remote_state.network.{setting}"), value);
        App::new([network, shop]).synth(project.path()).unwrap();
        let within = |workspace| project.driver().env("TF_WORKSPACE", workspace).deployment(project.path()).unwrap();
        // Makes the state that the override leads to, or that of the workspace which is named like the reader's.
        let deploy = |is_read: bool, input: &str| {
            let document = project.read("stacks/network/main.tf.json");
            project.write("stacks/network/main.tf.json", document.replace("\"old\"", &format!("{input:?}")));
            let (workspace, state) = match (is_read, setting) {
                (true, "workspace") => ("default", None),
                (true, _) => ("staging", Some("-state=elsewhere/staging/terraform.tfstate")),
                (false, _) => ("staging", None),
            };
            only(&within(workspace), "network").apply(state.as_slice()).unwrap();
            project.write("stacks/network/main.tf.json", document);
        };
        deploy(true, "read");
        deploy(false, if setting == "workspace" { "read" } else { "own" });

        let shop = only(&within("staging"), "shop");
        shop.run(&save, &[]).unwrap();
        deploy(true, "changed");
        let summary = incomplete(shop.run(&apply, &[]));
        assert!(matches!(summary.stacks[0].outcome, Outcome::Failed(Error::OutdatedPlan { .. })), "{summary}");

        shop.run(&save, &[]).unwrap();
        deploy(false, "unread");
        shop.run(&apply, &[]).unwrap();
        assert_eq!(output(&shop, "shop", "range"), "changed");
    }
}

#[test]
fn no_plan_is_kept_that_lacks_its_variables() {
    for project in Project::on_each_engine() {
        let [save, apply] = operations(&project);
        let network = only(&synthesized(&project, linked("old")), "network");
        for args in [&["-var-file=missing"][..], &["-var-file=missing", "-json"]] {
            assert!(matches!(incomplete(network.run(&save, args)).stacks[0].outcome, Outcome::Failed(_)));
            assert!(matches!(incomplete(network.run(&apply, &[])).stacks[0].outcome, Outcome::LeftToPlan));
        }
        assert!(network.plan(&["-var-file=missing", "-out=saved"]).is_err());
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

        project.write("../files/page.txt", "edited");
        fs::remove_dir_all(project.path()).unwrap();
        let summary = incomplete(synthesized(&project, stacks()).run(&apply, &[]));
        assert!(summary.errors().any(|error| error.to_string().contains("page.txt has changed")), "{summary}");

        fs::remove_file(beside("files/page.txt")).unwrap();
        let summary = incomplete(synthesized(&project, stacks()).run(&apply, &[]));
        assert!(summary.errors().any(|error| error.to_string().contains("page.txt has changed")), "{summary}");

        fs::write(beside("files/page.txt"), "planned").unwrap();
        let deployment = synthesized(&project, stacks());
        deployment.run(&apply, &[]).unwrap();
        assert_eq!(["near.zip", "far.zip"].map(|name| fs::read(beside(name)).unwrap()), [planned.clone(), planned]);
        assert_eq!(output(&deployment, "site", "secret"), "hunter2");

        fs::copy(beside("plans/private/other/plan"), beside("plans/private/site/plan")).unwrap();
        assert!(deployment.run(&apply, &[]).unwrap_err().to_string().contains("not the plan that was saved"));
    }
}
