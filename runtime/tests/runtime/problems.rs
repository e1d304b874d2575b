//! Synthesis reports every mistake at once, each with its address and the user's line.

use terrabind::Removal;
use terrabind::builtin::resource::TerraformData;
use terrabind::encryption::{Encryption, KeyProvider, Method, Target};
use terrabind::prelude::*;
use terrabind_kubernetes::resource::{IngressV1, RoleV1};
use terrabind_null::NullProvider;
use terrabind_null::resource::NullResource;

use crate::{assert_problems, ingress};

#[test]
fn names_must_be_valid_and_unique() {
    let mut stack = Stack::new("names");
    TerraformData::new(&mut stack, "a_b", |d| d);
    stack.scope("a", |stack| TerraformData::new(stack, "b", |d| d));
    TerraformData::new(&mut stack, "1st", |d| d);
    stack.scope("", |stack| stack.local("inner", 1));
    stack.variable::<String>("count", |v| v);
    stack.local("a.b", 1);
    stack.local("twice", 1);
    stack.local("twice", 2);
    NullProvider::new(&mut stack, |p| p);
    NullProvider::new(&mut stack, |second| second);
    NullProvider::new(&mut stack, |p| p.alias("eu west"));
    assert_problems(
        &stack,
        &[
            ("terraform_data.a_b", "duplicate of the element declared at runtime/tests/runtime/problems.rs", r#""b""#),
            ("terraform_data.1st", "invalid id", "1st"),
            ("local._inner", "is empty", "inner"),
            ("var.count", "is reserved", "count"),
            ("local.a.b", "invalid id", "a.b"),
            ("local.twice", "duplicate", "2)"),
            ("provider.null", "another `alias`", "second"),
            ("provider.null.eu west", "invalid id", "eu west"),
        ],
    );
}

#[test]
fn members_that_got_past_the_types_are_checked() {
    let mut stack = Stack::new("members");
    let web = ingress(&mut stack, "web");
    stack.reset(&web.spec());
    RoleV1::new(&mut stack, "empty", |r| {
        let named = r.metadata(|m| m.name("empty"));
        named.rule_each([""; 0], |r, verb| r.api_groups([""]).resources([""]).verbs([verb]))
    });
    IngressV1::new(&mut stack, "whole", |i| {
        let misspelt = i.metadata(whole(value!({ "nmae": "web" })));
        misspelt.spec(|s| s.default_backend(|b| b.service(whole(value!({ "name": "web" })))))
    });
    assert_problems(
        &stack,
        &[
            ("kubernetes_ingress_v1.web", "missing required argument `spec`", "ingress(&mut stack"),
            ("kubernetes_role_v1.empty.rule", "at least 1", "rule_each"),
            ("kubernetes_ingress_v1.whole.metadata.nmae", "no such argument", "nmae"),
            ("kubernetes_ingress_v1.whole.spec.default_backend.service", "argument `port`", "default_backend"),
        ],
    );
}

#[test]
fn values_that_terraform_lacks_are_refused() {
    let mut stack = Stack::new("values");
    let name = stack.variable::<String>("name", |v| v);
    stack.output("nan", [f64::NAN]);
    stack.local("infinite", f32::INFINITY);
    stack.variable::<String>("derived", |v| v.default(&name));
    NullResource::new(&mut stack, "keys", |r| r.triggers([("a", 1), ("a", 2)]));
    assert_problems(
        &stack,
        &[
            ("output.nan.value", "no number NaN", "NAN"),
            ("local.infinite", "no number inf", "INFINITY"),
            ("var.derived.default", "must be a literal", "derived"),
            ("null_resource.keys.triggers", r#"the key "a" is given twice"#, "triggers"),
        ],
    );
}

#[test]
fn tokens_stay_where_they_mean_something() {
    let (mut stack, mut other) = (Stack::new("shop"), Stack::new("network"));
    let foreign = ingress(&mut other, "web");
    stack.output("foreign", foreign.metadata());
    stack.rename(&foreign, "mine");

    let (mut index, mut this) = (None, None);
    let counted = TerraformData::count(&mut stack, "counted", 2, |d, own| {
        index = Some(own);
        d.ignore_changes(|own| this.insert(own).input())
    });
    stack.output("index", index);
    stack.output("this", this);
    stack.output("unindexed", counted.attribute::<String>("id"));
    let provider = NullProvider::new(&mut stack, |p| p);
    stack.output("provider", provider);
    assert_problems(
        &stack,
        &[
            ("output.foreign.value", r#"another stack, "network""#, "foreign.metadata()"),
            (r#"stack "shop""#, r#"belongs to the stack "network""#, "rename"),
            ("output.index.value", "outside that loop", r#""index""#),
            ("output.this.value", "outside its closure", r#""this""#),
            ("output.unindexed.value", "many instances", "unindexed"),
            ("output.provider.value", "has no value", r#""provider""#),
        ],
    );
}

#[test]
fn static_positions_take_only_addresses() {
    let mut stack = Stack::new("static");
    let on = stack.variable::<bool>("on", |v| v);
    let first = TerraformData::new(&mut stack, "first", |d| d);
    TerraformData::new(&mut stack, "a", |d| d.replace_triggered_by(&template!("x{}", first.id())));
    TerraformData::new(&mut stack, "b", |d| d.when(&on, |d| d.depends_on(&first)));
    TerraformData::new(&mut stack, "c", |d| d.replace_triggered_by(&on));
    TerraformData::new(&mut stack, "d", |d| d.ignore_changes(|_| first.input()));
    stack.moved("terraform_data.a b", &first);
    stack.removed("", Removal::Forget);
    assert_problems(
        &stack,
        &[
            ("terraform_data.a.lifecycle.replace_triggered_by", "plain path", "template!"),
            ("terraform_data.b.depends_on", "cannot depend on a token", "when"),
            ("terraform_data.c.lifecycle.replace_triggered_by", "var.on is not a resource", "(&on)"),
            ("terraform_data.d.lifecycle.ignore_changes", "the closure's argument", "ignore_changes"),
            ("moved.from", "cannot read the path", "moved"),
            ("removed.from", "cannot read the path", "removed"),
        ],
    );
}

#[test]
fn the_error_reads_well_from_main() {
    let mut stack = Stack::new("readable");
    let line = line!();
    stack.output("1", 1);
    TerraformData::new(&mut stack, "a", |d| {
        let ratio = f64::NAN;
        d.input(ratio)
    });
    let at = |offset, column| format!("{}:{}:{column}", file!(), line + offset);
    let expected = format!(
        "2 problems\n  output.1: invalid id \"1\": use letters, digits, `_` and `-`, and start with a letter or `_`\n    \
         at {}\n  terraform_data.a.input: Terraform has no number NaN\n    at {}, in the element declared at {}",
        at(1, 11),
        at(4, 11),
        at(2, 5),
    );
    assert_eq!(format!("{:?}", stack.to_json().unwrap_err()), expected);
}

#[test]
fn two_key_providers_cannot_share_a_name() {
    let mut stack = Stack::new("keys");
    let method = |name| Method::aes_gcm(name, KeyProvider::pbkdf2("main", name));
    stack.encryption(Encryption::new().state(Target::new(&method("new")).fallback(&method("old"))));
    assert_problems(
        &stack,
        &[("terraform.encryption.key_provider", "two different ones are named pbkdf2.main", "state")],
    );
}
