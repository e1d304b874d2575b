//! A new address never destroys what `prevent_destroy` guards.

use std::fs;

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Module, Removal};
use terrabind_e2e::{Format, Project, StateServer};
use terrabind_engine::{Deployment, Ledger, Operation};

use super::{alone, assert_refused, synthesized};
use crate::many_stacks::as_first_released;

/// Declares a guarded resource in nested scopes.
fn guarded(stack: &mut Stack, path: &[&str], input: &str) {
    match path {
        [id] => _ = TerraformData::new(stack, id, |d| d.input(input).prevent_destroy(true)),
        _ => stack.scope(path[0], |stack| guarded(stack, &path[1..], input)),
    }
}

fn with(path: &[&str], input: &str) -> Stack {
    let mut stack = Stack::new("a");
    guarded(&mut stack, path, input);
    stack
}

/// As in a fresh clone of a project that the first release made.
fn lose_all_memory(project: &Project) {
    _ = fs::remove_file(Ledger::of(project.path()).path());
    fs::remove_dir_all(project.path().join(".terrabind/applied")).unwrap();
}

#[track_caller]
fn assert_only_moves(deployment: &Deployment) {
    let summary = deployment.run(&Operation::Apply, &[]).unwrap();
    assert!(summary.stacks.iter().all(|stack| stack.counts == Some(Default::default())), "{summary}");
}

#[test]
fn each_form_is_stopped_and_its_remedy_keeps_everything() {
    let stack = |is_new: bool, store: &str| {
        let either = |old: &'static [&str], new: &'static [&str]| if is_new { new } else { old };
        let mut stack = with(either(&["web", "old", "db", "main"], &["web", "new", "db", "main"]), "1");
        guarded(&mut stack, either(&["logs"], &["audit", "logs"]), "2");
        guarded(&mut stack, either(&["web", "key"], &["key"]), "3");
        guarded(&mut stack, either(&["disk"], &["volume"]), "4");
        stack.scope(either(&["pool"], &["fleet"])[0], |stack| {
            TerraformData::count(stack, "counted", 2, |d, _| d.prevent_destroy(true));
            TerraformData::for_each(stack, "keyed", list!["a.b] \"c"], |d, _| d.prevent_destroy(true));
            Module::new(stack, "store", |m| m.source(store));
        });
        stack
    };
    for (project, format) in Project::on_each_engine().zip([Format::Hcl, Format::Json]) {
        project
            .write("store/main.tf", "resource \"terraform_data\" \"x\" {\n  lifecycle { prevent_destroy = true }\n}\n");
        let store = project.path().join("store").display().to_string();
        let deployment = |stack: &Stack| project.synth_as(format, stack).driver().deployment(project.path()).unwrap();
        deployment(&stack(false, &store)).apply(&[]).unwrap();
        let remedies = [
            r#"stack.moved_scope(["web", "old"], ["web", "new"]);"#,
            r#"stack.moved_scope("pool", "fleet");"#,
            r#"stack.moved("terraform_data.logs", "terraform_data.audit_logs");"#,
            r#"stack.moved("terraform_data.web_key", "terraform_data.key");"#,
            r#"stack.moved("terraform_data.disk", "terraform_data.volume");"#,
            "module.pool_store seems to be module.fleet_store now, declared at",
            "pool_counted seems",
            "pool_keyed seems",
        ];
        let mut renamed = stack(true, &store);
        assert_refused(deployment(&renamed).run(&Operation::Plan, &["-json"]), &remedies);
        lose_all_memory(&project);
        assert_refused(deployment(&renamed).apply(&[]), &remedies);

        renamed.moved_scope(["web", "old"], ["web", "new"]);
        renamed.moved_scope("pool", "fleet");
        for (from, to) in [("logs", "audit_logs"), ("web_key", "key"), ("disk", "volume")] {
            renamed.moved(format!("terraform_data.{from}"), format!("terraform_data.{to}"));
        }
        assert_only_moves(&deployment(&renamed));
    }
}

#[test]
fn no_way_of_applying_gets_past_it() {
    for project in Project::on_each_engine() {
        alone(&project, &with(&["data", "disk"], "data")).apply(&[]).unwrap();
        let mut renamed = with(&["storage", "disk"], "storage");
        TerraformData::new(&mut renamed, "other", |d| d);
        let (deployment, plans) = (alone(&project, &renamed), project.path().with_file_name("plans"));
        let remedy = [r#"moved_scope("data", "storage")"#];
        assert!(deployment.plan(&[]).unwrap()[0].1.has_changes);
        assert_refused(deployment.apply(&["-target=terraform_data.storage_disk"]), &remedy);
        assert_refused(deployment.destroy(&[]), &remedy);
        deployment.apply(&["-target=terraform_data.other"]).unwrap();
        assert_refused(deployment.run(&Operation::SavePlans(plans.clone()), &[]), &remedy);
        deployment.run(&Operation::ApplySaved(plans), &[]).unwrap_err();
        assert_refused(deployment.run(&Operation::Plan, &["-out=own"]), &remedy);
        assert!(!project.path().join("own").exists());

        // Without the variable, which the engine would ask for, there is no plan to judge by.
        deployment.exec("a", &["plan", "-out=bare"]).unwrap();
        renamed.variable::<String>("asked", |v| v);
        project.synth(&renamed);
        as_first_released(&project);
        let deployment = project.driver().deployment(project.path()).unwrap();
        assert_refused(deployment.apply(&[]), &[r#"moved("terraform_data.data_disk", "terraform_data.storage_disk")"#]);

        // The plan is from before the remedy.
        renamed.moved_scope("data", "storage");
        assert_refused(alone(&project, &renamed).apply(&["bare"]), &remedy);
        assert!(project.read("terraform.tfstate").contains("data_disk"));
    }
}

#[test]
fn a_new_instance_or_an_import_is_a_successor_too() {
    for project in Project::on_each_engine() {
        let disks = |mut stack: Stack, count: usize| {
            TerraformData::count(&mut stack, "disk", count, |d, _| d.input("x").prevent_destroy(true));
            stack
        };
        alone(&project, &disks(with(&["extra", "disk"], "x"), 1)).apply(&[]).unwrap();
        assert_refused(alone(&project, &disks(Stack::new("a"), 2)).apply(&[]), &["extra_disk seems"]);

        let mut imported = disks(Stack::new("a"), 1);
        let spare =
            imported.scope("spare", |stack| TerraformData::new(stack, "disk", |d| d.input("x").prevent_destroy(true)));
        imported.import(&spare, "the-same");
        assert_refused(alone(&project, &imported).apply(&[]), &["extra_disk seems to be terraform_data.spare_disk"]);
    }
}

#[test]
fn what_is_meant_goes_through() {
    for project in Project::on_each_engine() {
        let apply = |stack: &Stack| alone(&project, stack).apply(&[]).unwrap();
        let mut stack = with(&["data", "disk"], "data");
        stack.scope("cache", |stack| TerraformData::new(stack, "disk", |d| d.input("cache")));
        TerraformData::new(&mut stack, "scratch", |d| d);
        apply(&stack);

        // All three are deleted, and guarded ones come that are none of them.
        let mut stack = with(&["database"], "new");
        let summary = alone(&project, &stack).run(&Operation::Apply, &[]).unwrap().to_string();
        assert!(
            summary.contains("data_disk, which had `prevent_destroy`") && summary.matches("which had").count() == 1
        );
        stack.scope("tmp", |stack| TerraformData::new(stack, "disk", |d| d.input("tmp")));
        TerraformData::new(&mut stack, "scratch", |d| d);
        apply(&stack);
        let mut stack = with(&["database"], "new");
        guarded(&mut stack, &["backup", "disk"], "backup");
        TerraformData::new(&mut stack, "bare", |d| d.prevent_destroy(true));
        apply(&stack);

        // One is said to be destroyed, and another loses its guard with its scope.
        let mut stack = with(&["second", "database"], "new");
        stack.removed("terraform_data.database", Removal::Destroy);
        stack.scope("archive", |stack| TerraformData::new(stack, "disk", |d| d.input("backup")));
        apply(&stack);
        assert_eq!(fs::read_to_string(Ledger::of(project.path()).path()).unwrap().matches("\"guarded\"").count(), 1);
    }
}

#[test]
fn a_move_to_another_stack_is_stopped_but_not_the_loss_of_a_twin() {
    for project in Project::on_each_engine() {
        let server = StateServer::start();
        let stacks = |holders: &[&str]| {
            ["a", "b", "c"].map(|name| {
                let mut stack = Stack::new(name);
                stack.backend(server.backend(name));
                holders.iter().filter(|it| **it == name).for_each(|_| guarded(&mut stack, &["data", "disk"], "x"));
                stack
            })
        };
        synthesized(&project, stacks(&["b", "c"])).apply(&[]).unwrap();
        let moved = synthesized(&project, stacks(&["a", "c"]));
        let remedy = [r#"Removal::Forget); in "b""#, r#"import_at("terraform_data.data_disk", ID); in "a""#];
        assert_refused(moved.apply(&[]), &remedy);
        assert_refused(moved.clone().only(&["a"]).unwrap().apply(&[]), &remedy);
        assert_eq!(server.addresses("a"), [""; 0]);
        lose_all_memory(&project);
        assert_refused(moved.apply(&[]), &remedy);
        assert_eq!(server.addresses("b").len(), 1);

        synthesized(&project, stacks(&["a", "b"])).only(&["c"]).unwrap().apply(&[]).unwrap();
        assert_eq!(server.addresses("c"), [""; 0]);
    }
}
