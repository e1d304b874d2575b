//! When `init` runs, and what becomes of its words.

use serde_json::{Value, json};
use terrabind_engine::Operation;

use crate::support::{Output, stack};

fn lone() -> Output {
    let output = Output::of(&[stack("a", &[], &[])]);
    output.write("a/init", "echo init $TF_DATA_DIR >> ../log");
    output.write("a/apply", "");
    output
}

#[test]
fn init_runs_when_something_that_it_reads_has_changed() {
    let output = lone();
    let runs = |variables: &[(&str, &str)], args: &[&str]| {
        output.with_env(variables).apply(args).unwrap();
        !output.take_log().is_empty()
    };
    let mut document = json!({ "resource": { "p_t": { "a": {} } }, "module": { "m": { "source": "./m" } } });
    let mut edit = |path: &str, value: Value| {
        *path.split('.').fold(&mut document, |above, key| &mut above[key]) = value;
        output.write("a/main.tf.json", &document.to_string());
    };
    for (path, value, is_due) in [
        ("locals.x", json!(1), true),
        ("locals.x", json!(2), false),
        ("resource.p_t.a.size", json!(2), false),
        ("resource.p_other.b", json!({}), false),
        ("output.o.value", json!("${var.v}"), false),
        ("module.m.input", json!(1), false),
        ("resource.q_t.a", json!({}), true),
        ("resource.q_t.a.provider", json!("r"), true),
        ("module.m.source", json!("./n"), true),
        ("terraform.required_providers.p.version", json!("2"), true),
        ("terraform.backend.local.path", json!("x"), true),
    ] {
        edit(path, value);
        assert_eq!([runs(&[], &[]), runs(&[], &[])], [is_due, false], "{path}");
    }
    let settings = [("TF_CLI_ARGS_init", "-backend-config=../backend.hcl")];
    for (file, text) in [
        ("backend.hcl", "a"),
        ("backend.hcl", "b"),
        ("a/.terraform.lock.hcl", ""),
        ("a/.terraform/terraform.tfstate", "{}"),
        ("a/.terraform/providers/host/space/p/1.0.0/linux/terraform-provider-p", ""),
        ("a/.terraform/modules/modules.json", r#"{"Modules": [{"Key": "m", "Dir": "n"}]}"#),
        ("a/n/main.tf", "module \"inner\" {}"),
        ("a/copied.tf", ""),
        ("a/tests/a.tftest.hcl", ""),
    ] {
        output.write(file, text);
        assert_eq!([runs(&settings, &[]), runs(&settings, &[])], [true, false], "{file}");
    }
    std::fs::remove_dir_all(output.path("a/.terraform/providers")).unwrap();
    assert!(runs(&settings, &[]) && runs(&[], &[]));

    assert!(!runs(&[("TF_VAR_v", "1"), ("TF_LOG", "info")], &["-var=v=1"]));
    edit("terraform.backend.local.path", json!("${var.v}"));
    assert!(runs(&[], &["-var=v=1"]) && runs(&[], &["-var=v=2"]) && !runs(&[], &["-var=v=2"]));
    assert!(runs(&[("TF_VAR_v", "1")], &[]) && runs(&[("TF_VAR_v", "2")], &[]) && runs(&[], &[]));
    edit("locals.x", json!(3));
    assert!(runs(&[], &[]));

    let upgrade = [("TF_CLI_ARGS_init", "-upgrade")];
    assert!(runs(&upgrade, &[]) && runs(&upgrade, &[]) && !runs(&[], &[]));
}

#[test]
fn init_runs_again_after_it_failed_or_the_engine_asked_for_it() {
    let output = lone();
    output.write("a/init", "echo init >> ../log; test -e ../ready");
    assert!(output.deployment().unwrap().apply(&[]).is_err());
    output.write("ready", "");
    output.write("a/apply", r#"echo 'Error: please run "terraform init"' >&2; exit 1"#);
    (0..2).for_each(|_| assert!(output.deployment().unwrap().apply(&[]).is_err()));
    assert_eq!(output.take_log(), "init\n".repeat(3));
}

#[test]
fn a_warning_of_init_is_kept_without_its_progress() {
    let output = lone();
    output.write(
        "a/init",
        r"printf 'Initializing...\n\nWarning: Odd\n\nWhy.\n\nOpenTofu has been successfully initialized!\n\nGo on.'",
    );
    let summary = output.deployment().unwrap().run(&Operation::Apply, &[]).unwrap();
    assert_eq!(summary.stacks[0].init_warnings, ["Warning: Odd\n\nWhy."]);
}

#[test]
fn init_is_spared_what_the_environment_has_for_the_command() {
    let output = lone();
    output.write("a/init", r#"echo "$TF_CLI_ARGS" >> ../log"#);
    output.with_env(&[("TF_CLI_ARGS", "-target t.a -lock=false")]).apply(&[]).unwrap();
    assert_eq!(output.take_log(), "'-lock=false'\n");
}

#[test]
fn a_source_that_is_left_out_keeps_its_backend() {
    let mut shop = stack("shop", &["net"], &[]);
    shop["reads"] = json!([{ "stack": "net", "output": "terrabind_x", "path": "t.a.x" }]);
    for (given, expected) in [("-migrate-state -force-copy", "own"), ("-reconfigure", "aside -reconfigure")] {
        let output = Output::of(&[stack("net", &[], &[]), shop.clone()]);
        output.write("net/init", r#"test "$TF_DATA_DIR" && is=aside; echo ${is:-own} $TF_CLI_ARGS_init >> ../log"#);
        output.write("net/output", r#"echo '{"terrabind_x": {"value": 1}}'"#);
        output.write("shop/apply", "");
        output.with_env(&[("TF_CLI_ARGS_init", given)]).only(&["shop"]).unwrap().apply(&[]).unwrap();
        assert_eq!(output.take_log().trim(), expected);
    }
}

#[test]
fn a_saved_lock_file_is_back_before_any_init() {
    let mut shop = stack("shop", &["net"], &[]);
    shop["reads"] = json!([{ "stack": "net", "output": "terrabind_x", "path": "t.a.x" }]);
    let output = Output::of(&[stack("net", &[], &[]), shop]);
    output.write("net/init", "test -e .terraform.lock.hcl || echo newest > .terraform.lock.hcl");
    output.write("net/output", r#"echo '{"terrabind_x": {"value": 1}}'"#);
    output.write("net/.terraform.lock.hcl", "planned");
    output.deployment().unwrap().run(&Operation::SavePlans(output.path("plans")), &[]).unwrap();

    std::fs::remove_file(output.path("net/.terraform.lock.hcl")).unwrap();
    let shop = output.deployment().unwrap().only(&["shop"]).unwrap();
    shop.run(&Operation::ApplySaved(output.path("plans")), &[]).unwrap();
    assert_eq!(std::fs::read_to_string(output.path("net/.terraform.lock.hcl")).unwrap(), "planned");
}
