//! A reader never acts on a missing or stale value unawares.

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_engine::{Error, Operation};

use super::{chained, linked, only, output, synthesized, waits};

#[test]
fn a_reader_waits_for_its_source_and_is_told_of_its_changes() {
    for project in Project::on_each_engine() {
        let deployment = synthesized(&project, linked("old"));
        assert_eq!(waits(&deployment.run(&Operation::Plan, &[]).unwrap()), [false, true]);
        assert!(
            matches!(only(&deployment, "shop").apply(&[]), Err(Error::Waiting { sources, .. }) if sources == ["network"])
        );
        only(&deployment, "shop").with_dependencies().apply(&[]).unwrap();
        let summary = deployment.run(&Operation::Plan, &[]).unwrap();
        assert!(!summary.has_changes() && summary.stacks[1].notes.is_empty(), "{summary}");

        let deployment = synthesized(&project, linked("new"));
        for args in [&[][..], &["-json"]] {
            assert_eq!(waits(&deployment.run(&Operation::Plan, args).unwrap()), [false, true]);
        }
        let applied = only(&deployment, "network").run(&Operation::Apply, &[]).unwrap();
        assert!(applied.to_string().contains("network changes a value that shop reads"), "{applied}");
    }
}

#[test]
fn a_value_that_the_sources_plan_knows_is_planned_through_every_stack() {
    for project in Project::on_each_engine() {
        synthesized(&project, chained("old")).apply(&[]).unwrap();
        let plans = synthesized(&project, chained("new")).plan(&[]).unwrap();
        let edge = &plans[2].1;
        assert!(edge.has_changes && edge.json.contains("new/24") && edge.changing_reads.len() == 1);
    }
}

#[test]
fn a_fallback_does_not_stand_in_for_what_is_not_applied() {
    let stacks = |read: &str| {
        let (mut a, mut b) = (Stack::new("a"), Stack::new("b"));
        let zones = ["one", "two"].map(|id| TerraformData::new(&mut a, id, |d| d.input("north")));
        let zone = zones[usize::from(read == "two")].output().cast::<String>();
        b.output("zone", functions::try_(list![zone, "south"]));
        [a, b]
    };
    for project in Project::on_each_engine() {
        synthesized(&project, stacks("one")).apply(&[]).unwrap();
        let deployment = synthesized(&project, stacks("two"));
        assert_eq!(waits(&only(&deployment, "b").run(&Operation::Plan, &[]).unwrap()), [true]);
        assert!(matches!(only(&deployment, "b").apply(&[]), Err(Error::Waiting { .. })));
        assert!(deployment.plan(&[]).unwrap()[1].1.json.contains("north"));
        deployment.apply(&[]).unwrap();
        assert_eq!(output(&deployment, "b", "zone"), "north");
    }
}

#[test]
fn a_target_waits_only_for_what_it_reads() {
    for project in Project::on_each_engine() {
        let [network, mut shop] = linked("old");
        TerraformData::new(&mut shop, "apart", |d| d);
        let shop = only(&synthesized(&project, [network, shop]), "shop");
        assert!(matches!(shop.apply(&["-target=terraform_data.server"]), Err(Error::Waiting { .. })));
        shop.apply(&["-target=terraform_data.apart"]).unwrap();
        assert_eq!(shop.exec("shop", &["state", "list"]).unwrap().trim(), "terraform_data.apart");
    }
}

#[test]
fn what_counts_is_the_workspace_that_the_reader_reads() {
    for project in Project::on_each_engine() {
        let deployment = synthesized(&project, linked("old"));
        deployment.apply(&[]).unwrap();
        deployment.exec("shop", &["workspace", "new", "staging"]).unwrap();
        assert_eq!(waits(&deployment.run(&Operation::Plan, &[]).unwrap()), [false, true]);
        let error = deployment.destroy(&[]).unwrap_err().to_string();
        assert!(error.contains("\"shop\" is deployed in the workspace \"default\""), "{error}");

        let [network, mut shop] = linked("old");
        shop.source_state("network", |state| state.workspace("default"));
        let applied = synthesized(&project, [network, shop]).run(&Operation::Apply, &[]).unwrap();
        assert_eq!(
            (applied.stacks[1].workspace.as_str(), output(&deployment, "shop", "range")),
            ("staging", "old".into())
        );
    }
}

#[test]
fn a_link_that_was_never_applied_does_not_hold_up_destroy() {
    let stacks = |links: &[&str]| {
        let (mut a, mut b) = (Stack::new("a"), Stack::new("b"));
        let source = TerraformData::new(&mut a, "source", |d| d.input("http://127.0.0.1:9"));
        let url =
            if links.is_empty() { b.local("url", "none") } else { b.local("url", source.output().cast::<String>()) };
        TerraformData::new(&mut b, "reader", |d| d.input(&url));
        if links.contains(&"provider") {
            b.override_path("provider.tls.proxy.url", url);
        }
        [a, b]
    };
    for project in Project::on_each_engine() {
        synthesized(&project, stacks(&[])).apply(&[]).unwrap();
        let error = synthesized(&project, stacks(&["provider"])).destroy(&[]).unwrap_err();
        assert!(
            matches!(&error, Error::Refused { reason, .. } if reason.contains("a provider of the stack \"b\"")),
            "{error}"
        );

        let destroyed = synthesized(&project, stacks(&["resource"])).run(&Operation::Destroy, &[]).unwrap();
        assert_eq!(
            Vec::from_iter(destroyed.stacks.iter().map(|it| (it.name.as_str(), it.destroyed().count()))),
            [("b", 1), ("a", 1)]
        );
        synthesized(&project, stacks(&["provider"])).destroy(&[]).unwrap();
    }
}

#[test]
fn a_reader_lets_go_before_its_source_destroys() {
    let stacks = |log: &str, is_linked: bool| {
        let (mut a, mut b) = (Stack::new("a"), Stack::new("b"));
        let logged = |stack: &mut Stack, name: &str| {
            let exec = value!([{ "local-exec": { "when": "destroy", "command": format!("echo {name} >> '{log}'") } }]);
            stack.override_path("resource.terraform_data.it.provisioner", exec);
        };
        // A destroy-time provisioner runs only while its block is there, so the link goes by a replacement.
        let source = TerraformData::new(&mut a, "it", |d| d.triggers_replace(is_linked));
        TerraformData::new(&mut b, "it", |d| if is_linked { d.triggers_replace(source.id()) } else { d });
        logged(&mut a, "a");
        logged(&mut b, "b");
        [a, b]
    };
    for project in Project::on_each_engine() {
        let log = project.path().with_file_name("log").display().to_string();
        synthesized(&project, stacks(&log, true)).apply(&[]).unwrap();
        let deployment = synthesized(&project, stacks(&log, false));
        let error = only(&deployment, "a").apply(&[]).unwrap_err().to_string();
        assert!(error.contains("`terrabind apply b`"), "{error}");
        deployment.apply(&[]).unwrap();
        assert_eq!(project.read("../log"), "b\na\n");
    }
}
