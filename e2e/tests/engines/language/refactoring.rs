//! `moved`, `import` and `removed` change the state, and destroy only what they are told to.

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::provisioner::LocalExec;
use terrabind::{Engine, Removal};
use terrabind_e2e::Cluster;
use terrabind_e2e::{Format, Project};
use terrabind_kubernetes::resource::config_map_v1::{ConfigMapV1, ConfigMapV1Identity};
use terrabind_random::RandomProvider;
use terrabind_random::resource::{Integer, Uuid};

use super::{BOTH, in_both_formats};

#[test]
fn renamed_and_moved_resources_are_kept() {
    let mut before = Stack::new("before");
    for id in ["renamed", "scoped", "single", "forgotten", "destroyed"] {
        TerraformData::new(&mut before, id, |d| d.input(id));
    }
    TerraformData::count(&mut before, "counted", 1, |d, _| d);

    let mut after = Stack::new("after");
    let renamed = TerraformData::new(&mut after, "renamed", |d| d.input("renamed"));
    after.moved("terraform_data.renamed", &renamed);
    after.rename(&renamed, "better");
    let old = TerraformData::unconfigured(&mut after, "scoped");
    let scoped = after.scope("network", |stack| TerraformData::new(stack, "scoped", |d| d.input("scoped")));
    after.moved(&old, &scoped);
    let keyed = TerraformData::for_each(&mut after, "keyed", ["a \"${b}\""], |d, _| d.input("single"));
    after.moved("terraform_data.single", &keyed.get("a \"${b}\""));
    let only = TerraformData::new(&mut after, "only", |d| d);
    after.moved("terraform_data.counted[0]", &only);
    after.removed("terraform_data.forgotten", Removal::Forget);
    after
        .removed("terraform_data.destroyed", Removal::Destroy)
        .provisioner(|this| LocalExec::new(template!("echo {} > log", this.get("output"))).on_destroy());

    in_both_formats(BOTH, |project, format| {
        let plan = project.synth(&before).apply().synth_as(format, &after).plan();
        let actions = json!(plan.actions());
        let expected = json!({
            "terraform_data.better": "no-op",
            "terraform_data.network_scoped": "no-op",
            r#"terraform_data.keyed["a \"$${b}\""]"#: "no-op",
            "terraform_data.only": "no-op",
            "terraform_data.forgotten": "forget",
            "terraform_data.destroyed": "delete",
        });
        assert_eq!(actions, expected);
        assert_eq!(project.apply().read("log"), "destroyed\n");
        actions
    });
}

#[test]
fn imported_resources_are_kept() {
    const UUID: &str = "aabbccdd-eeff-0011-2233-445566778899";
    let mut stack = Stack::new("imports");
    let ids = stack.variable::<std::collections::BTreeMap<String, Number>>("ids", |v| v.default([("a", 3), ("b", 4)]));
    let other = RandomProvider::new(&mut stack, |p| p.alias("other"));
    let one = Integer::new(&mut stack, "one", |i| i.min(1).max(9).provider(&other));
    stack.import(&one, "7,1,9");
    let many = Integer::for_each(&mut stack, "many", &ids, |i, _| i.min(1).max(9));
    stack.import_each(&ids, |each| (many.get(each.key()), template!("{},1,9", each.value())));
    stack.output("results", value!([one.result(), many.map(|_, it| it.result())]));
    let unwritten = Uuid::unconfigured(&mut stack, "unwritten");
    stack.import(&unwritten, UUID).provider(&other);

    in_both_formats(BOTH, |project, format| {
        project.synth_as(format, &stack).initialized().plan(&["-generate-config-out=generated.tf"]).unwrap();
        assert!(project.read("generated.tf").contains("= random.other"));
        let plan = project.plan();
        assert_eq!(Vec::from_iter(plan.actions().into_values()), ["no-op"; 4]);
        assert_eq!(plan.after("random_uuid.unwritten")["result"], UUID);
        assert_eq!(project.apply().outputs()["results"], json!([7, { "a": 3, "b": 4 }]));
        plan.changes()
    });
}

#[test]
fn a_resource_is_imported_by_its_identity() {
    let cluster = Cluster::start();
    let existing =
        json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "old" }, "data": { "a": "1" } });
    cluster.apply_as("someone", "/api/v1/namespaces/default/configmaps/old", &existing);

    let mut stack = Stack::new("identity");
    let adopted = ConfigMapV1::new(&mut stack, "adopted", |c| c.metadata(|m| m.name("old")).data([("a", "1")]));
    stack.import(
        &adopted,
        ConfigMapV1Identity::new().api_version("v1").kind("ConfigMap").namespace("default").name("old"),
    );
    in_both_formats(&[Engine::Terraform], |project, format| {
        let plan = cluster.connect(project).synth_as(format, &stack).plan();
        assert_eq!(plan.actions()["kubernetes_config_map_v1.adopted"], "no-op");
        plan.changes()
    });
}

#[test]
fn a_renamed_scope_keeps_what_it_holds_from_any_earlier_name() {
    let holding = |outer: &str, inner: &str, id: &str| {
        let mut stack = Stack::new("scopes");
        let disk = stack.scope(outer, |stack| {
            TerraformData::count(stack, "counted", 2, |d, _| d);
            TerraformData::for_each(stack, "keyed", ["a"], |d, _| d);
            let call = terrabind::Module::for_each(stack, "call", ["a"], |m, _| m.source("acme/inner/local"));
            stack.override_element(&call, "source", "./inner");
            stack.scope(inner, |stack| TerraformData::new(stack, id, |d| d.prevent_destroy(true)))
        });
        (stack, disk)
    };
    let (mut latest, disk) = holding("c", "new", "disk");
    latest.moved("terraform_data.a_old_volume", &disk);
    latest.moved_scope("b", "c");
    latest.moved_scope("a", "b");
    latest.scope("c", |stack| stack.moved_scope("old", "new"));

    for (project, format) in Project::on_each_engine().zip([Format::Json, Format::Hcl]) {
        project.write("inner/main.tf", "resource \"terraform_data\" \"inside\" {}\n");
        for (outer, inner, id) in [("a", "old", "volume"), ("b", "new", "disk"), ("c", "old", "disk")] {
            project.write("terraform.tfstate", "").synth(&holding(outer, inner, id).0).apply();
            let plan = project.synth_as(format, &latest).plan();
            assert_eq!(Vec::from_iter(plan.actions().into_values()), ["no-op"; 5], "from {outer}_{inner}_{id}");
        }
    }
}

#[test]
fn a_renamed_scope_goes_with_the_programs_moves_of_instances() {
    // The instances change in the second version, and the program keeps its statements about that.
    let version = |scope: &str, is_second: bool| {
        let mut stack = Stack::new("scopes");
        stack.scope(scope, |stack| {
            let call = terrabind::Module::new(stack, "call", |m| m.source("acme/inner/local"));
            stack.override_element(&call, "source", "./inner");
            if is_second {
                let grown = TerraformData::count(stack, "grown", 1, |d, _| d);
                let keyed = TerraformData::for_each(stack, "keyed", ["a"], |d, _| d);
                TerraformData::count(stack, "spelled", 1, |d, _| d);
                stack.moved("terraform_data.a_grown", &grown.get(0));
                stack.moved("terraform_data.a_keyed[0]", &keyed.get("a"));
                stack.moved("terraform_data.a_spelled", "terraform_data.a_spelled[0]");
                stack.removed("module.a_call.terraform_data.dropped", Removal::Forget);
            } else {
                _ = ["grown", "spelled"].map(|id| TerraformData::new(stack, id, |d| d));
                TerraformData::count(stack, "keyed", 1, |d, _| d);
            }
        });
        stack
    };
    let mut latest = version("b", true);
    latest.moved_scope("a", "b");

    for (project, format) in Project::on_each_engine().zip([Format::Json, Format::Hcl]) {
        for is_second in [false, true] {
            let inner = if is_second { "" } else { "resource \"terraform_data\" \"dropped\" {}\n" };
            project
                .write("inner/main.tf", inner)
                .write("terraform.tfstate", "")
                .synth(&version("a", is_second))
                .apply();
            let plan = project.write("inner/main.tf", "").synth_as(format, &latest).plan();
            let forgotten = (!is_second).then_some("forget");
            let expected = Vec::from_iter(forgotten.into_iter().chain(["no-op"; 3]));
            assert_eq!(Vec::from_iter(plan.actions().into_values()), expected, "{:?}", plan.actions());
        }
    }
}
