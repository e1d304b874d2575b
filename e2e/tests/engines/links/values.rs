//! A value is the same in a reader as in its source.

use std::collections::BTreeMap;

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::encryption::{Encryption, KeyProvider, Method, Target};
use terrabind::prelude::*;
use terrabind::{Engine, raw_hcl};

use super::{Format, Project, applied, each_engine, empty_plans, outputs, synthesized};

#[test]
fn a_value_keeps_its_type_its_digits_and_its_one_mark() {
    let values = [
        r#"toset(["b", "a"])"#,
        r#"tomap({ a = 1, b = null })"#,
        r#"{ "app.kubernetes.io/name" = "$${x} %%{y}", "$${x}" = toset([1]), "//" = 1, "\"\\\n😀" = true, "" = 1 }"#,
        r#"[1, "a", null, [null], {}, [], tostring(null)]"#,
        r#"[tolist([]), toset([]), tomap({}), slice(tolist([{ a = 1 }]), 0, 0)]"#,
        r#"true ? null : tolist([{ a = toset([1]) }])"#,
        r#"tolist([{ a = null, b = 1 }, true ? null : { a = null, b = 1 }])"#,
        r#"toset([{ a = tomap({ x = 1 }) }, { a = tomap({}) }])"#,
        "null",
        "[12345678901234567890123, 0.1234567890123456789012345]",
    ];
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let (mut locals, mut secrets) = (Vec::new(), Vec::new());
    for (at, value) in values.into_iter().map(raw_hcl::<Dynamic>).enumerate() {
        locals.push(source.local(format!("plain{at}"), &value));
        secrets.push(source.local(format!("secret{at}"), functions::sensitive(value)));
    }
    for stack in [&mut source, &mut reader] {
        stack.output("plain", &locals);
        stack.output("secret", &secrets);
        stack.output("text", functions::jsonencode(&locals));
    }
    let uncovered = Vec::from_iter(secrets.iter().map(functions::nonsensitive));
    reader.output("marks", Vec::from_iter(secrets.iter().map(functions::issensitive)));
    reader.output("inner_marks", functions::issensitive(functions::jsonencode(uncovered)));
    let app = App::new([source, reader]);

    for (project, format) in each_engine() {
        let deployment = applied(&project, format, &app);
        let [within, across] = ["source", "reader"].map(|name| outputs(&deployment, name));
        for name in ["plain", "secret", "text"] {
            assert_eq!(across[name], within[name]);
        }
        assert!(across["text"]["value"].as_str().unwrap().contains("12345678901234567890123,"));
        assert_eq!(across["marks"]["value"], json!(values.map(|_| true)));
        assert_eq!(across["inner_marks"]["value"], false);
        empty_plans(&deployment);
    }
}

#[test]
fn a_path_that_leads_nowhere_fails_in_the_reader_alone() {
    let app = |is_guarded: bool| {
        let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
        let first = TerraformData::count(&mut source, "none", 0, |d, _| d).get(0).id();
        let is_there = reader.local("is_there", !is_guarded);
        reader.output("tried", functions::try_(list![first, "fallback"]));
        reader.output("chosen", is_there.if_else(first, "other"));
        App::new([source, reader])
    };
    for (project, format) in each_engine() {
        let outputs = outputs(&applied(&project, format, &app(true)), "reader");
        assert_eq!([&outputs["tried"]["value"], &outputs["chosen"]["value"]], ["fallback", "other"]);
        let error = synthesized(&project, format, &app(false)).apply(&[]).unwrap_err().to_string();
        assert!(error.contains("terrabind_terraform_data_none_0_id"), "{error}");
    }
}

#[test]
fn projections_serve_for_each_conditionals_concat_and_toset() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let named = TerraformData::for_each(&mut source, "named", ["a", "b"], |d, each| d.input(each.key()));
    let [few, many] =
        [1, 2].map(|count| TerraformData::count(&mut source, format!("of{count}"), count, |d, at| d.input(at)));
    let zones = source.local("zones", functions::toset(["x", "y"]));
    let rules = [("b", "same"), ("c", "last"), ("a", "same")].map(|(id, output)| map![("id", id), ("output", output)]);
    let gaps = raw_hcl::<BTreeMap<String, Dynamic>>(
        "tomap({ a = { id = 1, output = 2 }, b = true ? null : { id = 1, output = 2 } })",
    );
    let gaps = source.local("gaps", gaps);
    let rules = source.local("rules", rules);
    for stack in [&mut source, &mut reader] {
        let is_large = stack.local("is_large", true);
        let copies = TerraformData::for_each(stack, "copy", &named, |d, each| d.input(each.value().output()));
        let in_zones = TerraformData::for_each(stack, "zone", &zones, |d, each| d.input(each.value()));
        let chosen = is_large.if_else(&many, &few).map(|it| it.output());
        let joined = functions::concat([&few, &many]).map(|it| it.output());
        let inputs = [copies, in_zones].map(|all| all.map(|_, it| it.input()));
        let sorted = functions::toset(&rules).to_list(|it| it.get("output"));
        let gaps = stack.local("copied_gaps", &gaps);
        let present = gaps.filter(|_, it| it.is_not_null()).map(|_, it| it.get("output"));
        stack.output("all", value!([inputs, chosen, joined, sorted, gaps.keys(), present]));
    }
    let app = App::new([source, reader]);
    for (project, format) in each_engine() {
        let deployment = applied(&project, format, &app);
        let [within, across] = ["source", "reader"].map(|name| outputs(&deployment, name));
        assert_eq!(across["all"], within["all"]);
        assert_eq!(across["all"]["value"][2], json!([0, 0, 1]));
        let plans = empty_plans(&deployment);
        let inputs =
            &serde_json::from_str::<serde_json::Value>(plans["reader"].as_str().unwrap()).unwrap()["variables"];
        assert!(inputs.to_string().contains(r#""output""#) && !inputs.to_string().contains(r#""id""#), "{inputs}");
    }
}

#[test]
fn a_reader_needs_no_key_of_its_source() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let method = Method::aes_gcm("main", KeyProvider::pbkdf2("main", "a passphrase of the source"));
    source.encryption(Encryption::new().state(Target::new(&method).enforced(true)));
    reader.output("value", source.local("value", 1));
    let app = App::new([source, reader]);
    assert!(!app.to_json("reader").unwrap().contains("passphrase"));

    let project = Project::on(Engine::OpenTofu);
    assert_eq!(outputs(&applied(&project, Format::Json, &app), "reader")["value"]["value"], 1);
}

#[test]
fn a_function_runs_in_the_stack_that_uses_it_and_a_local_in_its_own() {
    let [mut source, mut reader] = ["source", "reader"].map(Stack::new);
    let path = source.local("path", ".");
    let folder = || functions::basename(functions::abspath(&path));
    reader.output("where", [source.local("folder", folder()), folder()]);
    let app = App::new([source, reader]);
    for (project, format) in each_engine() {
        assert_eq!(outputs(&applied(&project, format, &app), "reader")["where"]["value"], json!(["source", "reader"]));
    }
}
