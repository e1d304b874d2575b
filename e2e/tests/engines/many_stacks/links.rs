//! A reader never acts on a missing or stale value unawares.

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::provisioner::LocalExec;
use terrabind_e2e::Project;
use terrabind_engine::{Error, Operation};
use terrabind_local::{data, resource};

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
        let logged = |name: &str| LocalExec::new(format!("echo {name} >> '{log}'")).on_destroy();
        // A destroy-time provisioner runs only while its block is there, so the link goes by a replacement.
        let source = TerraformData::new(&mut a, "it", |d| d.triggers_replace(is_linked).provisioner(|_| logged("a")));
        let trigger = if is_linked { source.id() } else { "none".into() };
        TerraformData::new(&mut b, "it", |d| d.triggers_replace(trigger).provisioner(|_| logged("b")));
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

#[test]
fn so_does_a_renamed_reader_and_one_that_got_the_value_from_it() {
    for project in Project::on_each_engine() {
        let [mut a, mut b, mut c] = ["a", "b", "c"].map(Stack::new);
        let passed_on = b.local("it", TerraformData::new(&mut a, "old", |d| d).id());
        TerraformData::new(&mut c, "it", |d| d.input(passed_on));
        synthesized(&project, [a, b, c]).apply(&[]).unwrap();

        let [a, mut b, mut c] = ["a", "renamed", "c"].map(Stack::new);
        b.renamed_from("b");
        let state = project.path().join("stacks/a/terraform.tfstate");
        let is_still_there = format!("grep -q '\"old\"' '{}'", state.display());
        TerraformData::new(&mut c, "it", |d| d.triggers_replace(true).provisioner(|_| LocalExec::new(is_still_there)));
        let applied = synthesized(&project, [a, b, c]).run(&Operation::Apply, &[]).unwrap();
        assert_eq!(applied.stacks[0].destroyed().count(), 1);
    }
}

#[test]
fn a_reader_does_not_look_up_an_object_that_is_about_to_be_replaced() {
    let stacks = |path: &str, content: &str| {
        let [mut a, mut looking, mut naming] = ["a", "looking", "naming"].map(Stack::new);
        let file = resource::File::new(&mut a, "it", |f| f.filename(path).content(content));
        data::File::new(&mut looking, "it", |f| f.filename(file.filename()));
        TerraformData::new(&mut naming, "it", |d| d.input(file.filename()));
        [a, looking, naming]
    };
    for project in Project::on_each_engine() {
        let [one, two] = ["one", "two"].map(|name| project.path().with_file_name(name).display().to_string());
        synthesized(&project, stacks(&one, "old")).apply(&[]).unwrap();
        for (path, content) in [(&one, "new"), (&two, "old")] {
            let planned = synthesized(&project, stacks(path, content)).run(&Operation::Plan, &[]).unwrap();
            assert_eq!(waits(&planned), [false, true, false]);
        }
    }
}

#[test]
fn a_target_is_destroyed_unless_a_reader_uses_it() {
    for project in Project::on_each_engine() {
        let [mut network, shop] = linked("old");
        TerraformData::new(&mut network, "apart", |d| d);
        let deployment = synthesized(&project, [network, shop]);
        deployment.apply(&[]).unwrap();
        only(&deployment, "network").destroy(&["-target=terraform_data.apart"]).unwrap();
        for chosen in [only(&deployment, "network"), deployment] {
            assert!(matches!(chosen.destroy(&["-target=terraform_data.range"]), Err(Error::StillNeeded { .. })));
        }
    }
}

#[test]
fn an_output_that_an_apply_has_not_reached_is_not_read() {
    let stacks = |command: &str| {
        let (mut a, mut b) = (Stack::new("a"), Stack::new("b"));
        let x = TerraformData::new(&mut a, "x", |d| d.provisioner(|_| LocalExec::new(command)));
        let y = TerraformData::new(&mut a, "y", |d| d);
        let both = a.local("both", [x.id(), y.id()]);
        TerraformData::new(&mut b, "it", |d| d.input(both));
        [a, b]
    };
    let replace = "-replace=terraform_data.x";
    for project in Project::on_each_engine() {
        synthesized(&project, stacks("true")).apply(&[]).unwrap();
        for (command, args) in [("true", &[replace, "-target=terraform_data.x"][..]), ("false", &[replace])] {
            assert_eq!(only(&synthesized(&project, stacks(command)), "a").apply(args).is_ok(), command == "true");
            let deployment = synthesized(&project, stacks("true"));
            assert!(matches!(only(&deployment, "b").apply(&[]), Err(Error::Waiting { .. })));
            assert_eq!(deployment.run(&Operation::Apply, &[]).unwrap().stacks[1].changes.len(), 1);
        }
    }
}

#[test]
fn what_a_refresh_does_not_know_is_not_read_as_null() {
    for project in Project::on_each_engine() {
        synthesized(&project, ["network", "shop"].map(Stack::new)).apply(&[]).unwrap();
        let deployment = synthesized(&project, linked("new"));
        only(&deployment, "network").apply(&["-refresh-only"]).unwrap();
        assert!(matches!(only(&deployment, "shop").apply(&[]), Err(Error::Waiting { .. })));
    }
}
