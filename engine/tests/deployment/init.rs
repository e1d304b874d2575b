//! When `init` runs, what it is given, and what becomes of its words.

use std::fs;

use terrabind::backend::Local;
use terrabind::prelude::*;
use terrabind_engine::Operation;

use crate::support::{Output, linked, stacks};

fn lone() -> Output {
    let output = Output::of(stacks(&[("a", &[])]));
    output.script("a", "init", "echo init >> ../../log");
    output.script("a", "apply", "");
    output
}

#[test]
fn init_runs_when_something_that_it_reads_has_changed() {
    let output = lone();
    let runs = |variables: &[(&str, &str)], args: &[&str]| {
        output.with_env(variables).apply(args).unwrap();
        !output.take_applies().is_empty()
    };
    let mut overrides = Vec::new();
    let mut edit = |path: &'static str, value: Token<Dynamic>| {
        overrides.push((path, value));
        let mut stack = Stack::new("a");
        stack.variable::<String>("v", |v| v.default(""));
        overrides.iter().for_each(|(path, value)| stack.override_path(path, value));
        output.synthesize(vec![stack]);
    };
    ["m", "n"].iter().for_each(|module| output.script("a", &format!("{module}/main.tf"), ""));
    for (path, value, is_due) in [
        ("resource.p_t.a.size", "1", true),
        ("resource.p_t.a.size", "2", false),
        ("resource.p_other.b.size", "1", false),
        ("module.m.source", "./m", true),
        ("module.m.input", "1", false),
        ("resource.q_t.a.size", "1", true),
        ("resource.q_t.a.provider", "r", true),
        ("module.m.source", "./n", true),
        ("terraform.required_providers.p.version", "2", true),
        ("terraform.backend.local.path", "x", true),
    ] {
        edit(path, Token::of(value).cast::<Dynamic>());
        assert_eq!([runs(&[], &[]), runs(&[], &[])], [is_due, false], "{path}");
    }
    let settings = [("TF_CLI_ARGS_init", "-backend-config=backend.hcl")];
    for (file, text) in [
        ("backend.hcl", "a = 1"),
        ("backend.hcl", "b = 1"),
        (".terraform.lock.hcl", ""),
        (".terraform/terraform.tfstate", "{}"),
        (".terraform/providers/host/space/p/1.0.0/linux/terraform-provider-p", ""),
        (".terraform/modules/modules.json", r#"{"Modules": [{"Key": "m", "Dir": "n"}]}"#),
        ("tests/a.tftest.hcl", ""),
        ("n/main.tf", "resource \"z_t\" \"inner\" {}"),
    ] {
        output.script("a", file, text);
        assert_eq!([runs(&settings, &[]), runs(&settings, &[])], [true, false], "{file}");
    }
    fs::remove_dir_all(output.path("stacks/a/.terraform/providers")).unwrap();
    assert!(runs(&settings, &[]) && runs(&[], &[]));

    assert!(!runs(&[("TF_VAR_v", "1"), ("TF_LOG", "info")], &["-var=v=1"]));
    edit("terraform.backend.local.path", terrabind::raw_hcl::<Dynamic>("var.v"));
    assert!(runs(&[], &["-var=v=1"]) && runs(&[], &["-var=v=2"]) && !runs(&[], &["-var=v=2"]));
    assert!(runs(&[("TF_VAR_v", "1")], &[]) && runs(&[("TF_VAR_v", "2")], &[]) && runs(&[], &[]));
    edit("locals.x", Token::of(3).cast::<Dynamic>());
    assert!(runs(&[], &[]));

    let upgrade = [("TF_CLI_ARGS_init", "-upgrade")];
    assert!(runs(&upgrade, &[]) && runs(&upgrade, &[]) && !runs(&[], &[]));
}

#[test]
fn a_plan_that_fails_is_repeated_if_a_skipped_init_installs_something() {
    let output = lone();
    output.deployment().apply(&[]).unwrap();
    output.script(
        "a",
        "plan",
        r#"echo planned >> ../../log; test -e .terraform.lock.hcl && for last; do :; done && : > "$last""#,
    );
    output.take_log();
    output.deployment().apply(&[]).unwrap_err();
    assert_eq!(output.take_log(), "planned\ninit\n");

    output.script("a", "init", "echo init >> ../../log; touch .terraform.lock.hcl");
    output.deployment().apply(&[]).unwrap();
    assert_eq!(output.take_log(), "planned\ninit\nplanned\n");
}

#[test]
fn a_warning_of_init_is_kept_without_its_progress() {
    let output = lone();
    let printed = r"Initializing...\n\nWarning: Odd\n\nWhy.\n\nOpenTofu has been successfully initialized!\n\nGo on.";
    output.script("a", "init", &format!("printf '{printed}'"));
    let summary = output.deployment().run(&Operation::Apply, &[]).unwrap();
    assert_eq!(summary.stacks[0].init_warnings, ["Warning: Odd\n\nWhy."]);
}

#[test]
fn init_gets_its_own_arguments_and_the_variables_and_debug_hides_them() {
    let mut all = stacks(&[("with", &[]), ("without", &[])]);
    all[0].backend(Local::new());
    all[0].variable::<String>("size", |v| v);
    let output = Output::of(all);
    ["with", "without"]
        .iter()
        .for_each(|it| output.script(it, "init", "echo init $TF_CLI_ARGS $TF_CLI_ARGS_init $* >> ../../log"));
    let deployment = output.with_env(&[("TF_CLI_ARGS", "-refresh=false -lock=false")]);
    let deployment = deployment.init_args(&["-backend-config=token=hunter2"]);
    deployment.run(&Operation::Plan, &["-var=size=1"]).unwrap();
    assert_eq!(
        output.take_applies(),
        "init '-lock=false' -backend-config=token=hunter2 -var=size=1\ninit '-lock=false'\n"
    );
    assert!(!format!("{deployment:?}").contains("hunter2"));
}

#[test]
fn a_source_that_is_left_out_keeps_its_backend() {
    let output = Output::of(linked());
    output.export();
    output.script("net", "init", "echo net $TF_CLI_ARGS_init >> ../../log");
    output.script("shop", "apply", "");
    let given = [("TF_CLI_ARGS_init", "-migrate-state -force-copy -reconfigure -upgrade -lock=false")];
    output.with_env(&given).only(&["shop"]).unwrap().apply(&[]).unwrap();
    assert_eq!(output.take_applies(), "net '-lock=false'\n");
}
