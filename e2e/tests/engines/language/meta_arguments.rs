//! Repetition, dependencies, lifecycle, conditions, checks and provisioners.

use std::collections::BTreeSet;

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::provisioner::{Connection, File, LocalExec, RemoteExec};
use terrabind_e2e::Project;
use terrabind_null::NullProvider;
use terrabind_null::resource::NullResource;

use super::{BOTH, Cases, deploy, in_both_formats};

object! {
    struct Record {
        domain: String,
        value: Number,
    }
}

#[test]
fn instances_are_counted_keyed_and_chained() {
    let mut cases = Cases::new();
    let two = cases.given::<Number>("two", 2);
    let names = cases.given::<Vec<String>>("names", ["b", "a", "b"]);
    let records = value!([{ "domain": "a.example", "value": 1 }, { "domain": "b.example", "value": 2 }]);
    let records = cases.given::<BTreeSet<Record>>("records", records);
    let stack = &mut cases.stack;

    let counted = TerraformData::count(stack, "counted", &two, |d, index| d.input(index * 10));
    let none = TerraformData::count(stack, "none", 0, |d, _| d);
    let paired = TerraformData::count(stack, "paired", counted.length(), |d, index| {
        let partner = counted.get(index);
        d.input(partner.output()).depends_on(&partner).replace_triggered_by(&partner)
    });
    let named = TerraformData::for_each(stack, "named", &names, |d, each| d.input(each.value()));
    let chained = TerraformData::for_each(stack, "chained", &named, |d, each| {
        d.input(template!("{}={}", each.key(), each.value().output())).depends_on(&each.value())
    });
    let objects = TerraformData::for_each(stack, "objects", records.key_by(|record| record.domain()), |d, each| {
        d.input(each.value().value()).depends_on(&named).depends_on(&counted.get(0))
    });
    let written = TerraformData::for_each(stack, "written", [("${k}", 1), ("//", 2)], |d, each| d.input(each.key()));
    let cast = TerraformData::for_each(stack, "cast", names.cast::<BTreeSet<String>>(), |d, _| d);

    cases.expect("one_counted", counted.get(1).output(), 10);
    cases.expect("all_counted", paired.map(|one| one.output()), json!([0, 10]));
    cases.expect("none_counted", none.map(|one| one.id()), json!([]));
    cases.expect("one_by_key", named.get("a").output(), "a");
    cases.expect("all_by_key", chained.values().map(|one| one.output()), json!(["a=a", "b=b"]));
    cases.expect("objects_by_key", objects.map(|_, one| one.output()), json!({ "a.example": 1, "b.example": 2 }));
    cases.expect("keys_stay_text", written.get("${k}").output(), "${k}");
    cases.expect("a_list_cast_to_a_set", cast.keys(), json!(["a", "b"]));
    cases.run(BOTH);
}

#[test]
fn lifecycle_decides_what_a_change_does() {
    let mut stack = Stack::new("lifecycle");
    let version = stack.variable::<String>("release", |v| v.default("1"));
    NullProvider::new(&mut stack, |p| p);
    let other = NullProvider::new(&mut stack, |p| p.alias("other"));
    let triggers = map![("a.b", version), ("${c}", version), ("fixed", "x")];

    let source = TerraformData::new(&mut stack, "source", |d| d.input(&version));
    let steady = TerraformData::new(&mut stack, "steady", |d| d.prevent_destroy(true));
    TerraformData::new(&mut stack, "by_resource", |d| d.replace_triggered_by(&source).create_before_destroy(true));
    TerraformData::new(&mut stack, "by_attribute", |d| d.replace_triggered_by(&source.input()));
    TerraformData::new(&mut stack, "by_nothing", |d| d.replace_triggered_by(&steady.id()).depends_on(&source));
    TerraformData::new(&mut stack, "ignores_all", |d| d.input(&version).ignore_changes(|this| this));
    TerraformData::new(&mut stack, "ignores_a_field", |d| {
        d.input(value!({ "k": version })).ignore_changes(|this| this.input().attribute::<String>("k"))
    });
    NullResource::new(&mut stack, "ignores_both_keys", |r| {
        r.provider(&other)
            .triggers(&triggers)
            .ignore_changes(|this| this.triggers().get("a.b"))
            .ignore_changes(|this| this.triggers().get("${c}"))
    });
    NullResource::new(&mut stack, "ignores_one_key", |r| {
        r.triggers(&triggers).ignore_changes(|this| this.triggers().get("a.b"))
    });

    deploy(BOTH, &stack, |project| {
        assert!(project.read("terraform.tfstate").contains(r#"/hashicorp/null\"].other""#));
        let refusal = project.folder().plan(&["-destroy"]).unwrap_err().to_string();
        assert!(refusal.contains("terraform_data.steady") && refusal.contains("prevent_destroy"), "{refusal}");

        let plan = project.write("terraform.tfvars", "release = 2\n").plan();
        let changed = Vec::from_iter(plan.actions().into_iter().filter(|(_, action)| action != "no-op"));
        let expected = json!([
            ["null_resource.ignores_one_key", "delete, create"],
            ["terraform_data.by_attribute", "delete, create"],
            ["terraform_data.by_resource", "create, delete"],
            ["terraform_data.source", "update"],
        ]);
        assert_eq!(json!(changed), expected);
    });
}

#[test]
fn conditions_stop_a_run_and_checks_warn() {
    let mut stack = Stack::new("conditions");
    let fail = stack.variable::<String>("fail", |v| v.default(""));
    TerraformData::new(&mut stack, "before", |d| d.precondition(fail.ne("all"), template!("Before ${{{fail}}}.")));
    TerraformData::new(&mut stack, "after", |d| {
        d.input(&fail).postcondition(|this| (this.input().ne("all"), template!("After {}.", this.input())))
    });
    stack.output("guarded", 1).precondition(fail.ne("all"), "Output.");
    let missing = terrabind_local::data::File::new(&mut stack, "missing", |f| f.filename("missing.txt"));
    stack.check("scoped", missing.content().ne(""), "Empty.").data(&missing);
    stack.check("plain", fail.eq(""), "First.").assert(fail.ne(""), "Second.");

    in_both_formats(BOTH, |project, format| {
        let folder = project.synth_as(format, &stack).initialized();
        let refusal = folder.plan(&["-var=fail=all"]).unwrap_err().to_string();
        for message in ["\nBefore ${all}.", "\nAfter all.", "\nOutput."] {
            assert!(refusal.contains(message), "{refusal}");
        }
        let warnings = folder.run("plan", &["-no-color"]).unwrap();
        assert!(warnings.contains("\nSecond.") && !warnings.contains("\nFirst."), "{warnings}");
        assert!(warnings.contains("missing.txt"), "{warnings}");
        project.plan().changes()
    });
}

#[test]
fn provisioners_run_in_order() {
    let log = |text: Token<String>| {
        LocalExec::new(r#"echo "${TEXT}" >> log"#).interpreter(["sh", "-c"]).environment([("TEXT", text)])
    };
    let mut stack = Stack::new("provisioners");
    TerraformData::for_each(&mut stack, "machine", ["a"], |d, each| {
        d.input("web")
            .provisioner(|this| log(template!("created {} {}", this.output(), each.key())))
            .provisioner(|_| LocalExec::new("exit 1").continue_on_failure())
            .provisioner(|this| log(template!("destroyed {}", this.output())).on_destroy())
            .provisioner(|_| log(Token::of("done")).quiet(true))
    });
    deploy(BOTH, &stack, |project| {
        project.destroy();
        assert_eq!(project.read("log"), "created web a\ndone\ndestroyed web\n");
    });
}

#[test]
fn remote_provisioners_and_every_connection_setting_are_valid() {
    let ssh = |host| {
        let direct = Connection::new(host).r#type("ssh").user("u").password("p").port(22).timeout("1m");
        let keys = direct.private_key("k").certificate("c").agent(false).agent_identity("i").host_key("h");
        let bastion = keys.bastion_host("b").bastion_port(22).bastion_user("u").bastion_password("p");
        let proxied = bastion.proxy_scheme("http").proxy_host("p").proxy_port(80).proxy_user_name("u");
        let rest = proxied.proxy_user_password("p").bastion_host_key("h").bastion_private_key("k");
        rest.bastion_certificate("c").script_path("/s").target_platform("unix")
    };
    let winrm = Connection::new("w").r#type("winrm").https(true).insecure(true).use_ntlm(true).cacert("c");
    let mut stack = Stack::new("remote");
    TerraformData::new(&mut stack, "machine", |d| {
        d.connection(|this| ssh(this.id()))
            .provisioner(|_| File::copy("a", "/a"))
            .provisioner(|this| File::write(this.id(), "/b").connection(winrm))
            .provisioner(|_| RemoteExec::inline(["true"]))
            .provisioner(|_| RemoteExec::scripts(["a.sh"]).on_destroy())
    });
    for (project, format) in Project::on_each_engine_and_format() {
        project.synth_as(format, &stack).validate();
    }
}

#[test]
fn a_module_that_is_given_one_provider_still_inherits_the_others() {
    for project in Project::on_each_engine() {
        let (mut stack, source) = (Stack::new("test"), project.path().join("both").display().to_string());
        let other = NullProvider::new(&mut stack, |p| p.alias("other"));
        terrabind_random::RandomProvider::new(&mut stack, |p| p);
        let first = NullResource::new(&mut stack, "first", |n| n);
        stack.with_provider(&other, |stack| {
            stack.with_dependency(&first, |stack| terrabind::Module::new(stack, "both", |m| m.source(source)))
        });
        let sources = json!({
            "null": { "source": <NullProvider as terrabind::Provider>::SOURCE },
            "random": { "source": <terrabind_random::RandomProvider as terrabind::Provider>::SOURCE },
        });
        project.write("both/sources.tf.json", json!({ "terraform": { "required_providers": sources } }).to_string());
        project.write("both/main.tf", "resource \"null_resource\" \"a\" {}\nresource \"random_pet\" \"a\" {}\n");
        project.synth(&stack).apply();
        let state: serde_json::Value = serde_json::from_str(&project.read("terraform.tfstate")).unwrap();
        let inner =
            state["resources"].as_array().unwrap().iter().filter(|resource| resource["module"] == "module.both");
        let [null, random] = Vec::from_iter(inner)[..] else { panic!("{state}") };
        assert!(null["provider"].as_str().unwrap().ends_with("null\"].other"), "{null}");
        assert!(random["provider"].as_str().unwrap().starts_with("provider["), "{random}");
        assert_eq!(random["instances"][0]["dependencies"], json!(["null_resource.first"]));
    }
}
