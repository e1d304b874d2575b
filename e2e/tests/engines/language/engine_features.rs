//! Ephemeral resources, provider functions, and what only one engine has.

use std::collections::BTreeSet;

use serde_json::json;
use terrabind::builtin::function::{decode_tfvars, encode_expr, encode_tfvars};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::provisioner::LocalExec;
use terrabind::{ActionTrigger, Engine, Event};
use terrabind_local::action::Command;
use terrabind_null::NullProvider;
use terrabind_null::resource::NullResource;
use terrabind_random::ephemeral::Password;
use terrabind_time::function::rfc3339_parse;

use super::{BOTH, Cases, deploy};

#[test]
fn ephemeral_values_are_used_and_not_stored() {
    let mut stack = Stack::new("ephemeral");
    let passwords = Password::count(&mut stack, "password", 2, |p, index| {
        p.length(index + 20).special(false).postcondition(|this| (this.result().ne(""), "It is empty."))
    });
    TerraformData::new(&mut stack, "user", |d| {
        d.provisioner(|_| LocalExec::new(template!("printf {} > password", passwords.get(1).result())))
    });
    deploy(BOTH, &stack, |project| {
        let password = project.read("password");
        assert_eq!(password.len(), 21);
        assert!(!project.read("terraform.tfstate").contains(&password));
    });
}

#[test]
fn a_function_brings_its_provider() {
    let mut cases = Cases::new();
    cases.expect("an_attribute_of_the_result", rfc3339_parse("2024-02-29T12:00:00Z").year_day(), 60);
    cases.expect("built_in_round_trip", decode_tfvars(encode_tfvars([("a", "${b}")])), json!({ "a": "${b}" }));
    cases.expect("built_in_within_text", template!("<{}>", encode_expr([1, 2])), "<[1, 2]>");
    cases.run(BOTH);
}

#[test]
fn terraform_runs_actions() {
    let mut stack = Stack::new("actions");
    stack.target(Engine::Terraform);
    let no = stack.variable::<bool>("no", |v| v.default(false));
    let logs = Command::for_each(&mut stack, "log", ["before", "after", "never"], |c, each| {
        c.command("sh").arguments(list!["-c", template!("echo {} >> log", each.key())])
    });
    let last = Command::new(&mut stack, "last", |c| c.command("sh").stdin("echo last >> log"));
    TerraformData::new(&mut stack, "trigger", |d| {
        d.action_trigger(ActionTrigger::new([Event::AfterCreate, Event::AfterUpdate], &logs.get("after")).then(&last))
            .action_trigger(ActionTrigger::new([Event::BeforeCreate, Event::BeforeUpdate], &logs.get("before")))
            .action_trigger(ActionTrigger::new([Event::AfterCreate], &logs.get("never")).condition(&no))
    });
    deploy(&[Engine::Terraform], &stack, |project| {
        project.folder().apply(&[&format!("-invoke={}", stack.render(&last).unwrap())]).unwrap();
        assert_eq!(project.read("log"), "before\nafter\nlast\nlast\n");
    });
}

#[test]
fn opentofu_disables_resources_and_repeats_providers() {
    let mut cases = Cases::new();
    let (no, regions) = (cases.given::<bool>("no", false), cases.given::<BTreeSet<String>>("regions", ["n", "s"]));
    let stack = &mut cases.stack;
    stack.target(Engine::OpenTofu);
    let off = TerraformData::new(stack, "off", |d| d.enabled_if(&no));
    let on = TerraformData::new(stack, "on", |d| d.enabled_if(!&no).input(1));
    let providers = NullProvider::for_each(stack, "regional", &regions, |p, _| p);
    NullResource::for_each(stack, "local", ["n"], |r, each| r.provider(&providers.get(each.key())));
    cases.expect("disabled", off.is_null(), true);
    cases.expect("enabled", on.output(), 1);
    deploy(&[Engine::OpenTofu], &cases.stack, |project| {
        cases.check(project);
        assert!(project.read("terraform.tfstate").contains(r#".regional[\"n\"]"#));
    });
}
