//! `sh` stands in for the engine: `sh plan ARGS` runs the script named `plan` in the folder.
//! The tests under `e2e/` run the same calls against the real programs.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;
use terrabind_engine::{Engine, Error, Severity};

fn folder_with(scripts: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (subcommand, script) in scripts {
        fs::write(folder.path().join(subcommand), script).unwrap();
    }
    folder
}

fn sh() -> Engine {
    Engine::new("sh").unwrap()
}

#[test]
fn a_failure_has_the_engines_words_but_not_the_arguments() {
    let folder = folder_with(&[("apply", "echo Creating...; echo 'Error: no quota' >&2; exit 1")]);
    let error = sh().in_folder(folder.path()).apply(&["-var=password=hunter2"]).unwrap_err();
    let expected = format!("`sh apply` failed in {} (exit status: 1)\n\nError: no quota", folder.path().display());
    assert_eq!(format!("{error:?}"), expected);
}

#[test]
fn arguments_arrive_unchanged() {
    let folder = folder_with(&[("console", r#"printf '[%s]' "$@""#)]);
    let printed = sh().in_folder(folder.path()).run("console", &["a b", "$HOME", ""]).unwrap();
    assert_eq!(printed, "[a b][$HOME][]");
}

/// A `show` that prints a plan without changes, which has its arguments under `asked`.
const SHOW: &str = r#"printf '{"format_version": "1.2", "planned_values": {}, "asked": "%s"}' "$*""#;

fn asked(plan: &terrabind_engine::Plan) -> String {
    serde_json::from_str::<serde_json::Value>(&plan.json).unwrap()["asked"].as_str().unwrap().to_owned()
}

#[test]
fn a_saved_plan_is_shown_and_then_removed() {
    let folder = folder_with(&[("plan", r#"echo saved > "$4""#), ("show", &format!(r#"test -f "$3" && {SHOW}"#))]);
    let plan = sh().in_folder(folder.path()).plan(&[]).unwrap();
    let file = asked(&plan).replace("-json -no-color ", "");
    assert!(!plan.has_changes && file.ends_with("/plan") && !Path::new(&file).exists(), "{file}");
}

#[test]
fn a_plan_is_shown_with_its_variables_unless_they_are_refused() {
    for (condition, has_variable) in [("true", true), ("test $# = 3", false)] {
        let folder = folder_with(&[("plan", ""), ("show", &format!("{condition} && {SHOW}"))]);
        let plan = sh().in_folder(folder.path()).plan(&["-destroy", "-var=a=1", "-out=mine"]).unwrap();
        assert_eq!(asked(&plan), format!("{}-json -no-color mine", if has_variable { "-var=a=1 " } else { "" }));
    }
}

#[test]
fn outputs_are_only_json() {
    let folder = folder_with(&[("output", r#"printf '{"a": 1.10}\n\nWarning: Deprecated Parameters\n'"#)]);
    assert_eq!(sh().in_folder(folder.path()).output().unwrap(), r#"{"a": 1.10}"#);
}

#[test]
fn a_later_severity_is_accepted_but_not_a_later_major_format() {
    let validate = |version: &str| {
        let diagnostics = r#"[{"severity": "note", "summary": "Hm", "range": null}]"#;
        let script =
            format!(r#"echo '{{"format_version": "{version}", "valid": true, "diagnostics": {diagnostics}}}'"#);
        sh().in_folder(folder_with(&[("validate", &script)]).path()).validate(&[])
    };
    assert_eq!(validate("1.7").unwrap().diagnostics[0].severity, Severity::Other);
    assert!(validate("2.0").unwrap_err().to_string().contains("format 2.0 is newer"));
}

#[test]
fn fetching_a_module_leaves_a_configuration_alone() {
    let folder = folder_with(&[("get", "echo - wanted in here"), ("main.tf.json", "{}")]);
    let error = sh().in_folder(folder.path()).fetch_module("./module", None).unwrap_err();
    assert!(matches!(error, Error::Io { cause, .. } if cause.kind() == std::io::ErrorKind::AlreadyExists));
    assert_eq!(fs::read_to_string(folder.path().join("main.tf.json")).unwrap(), "{}");
}

#[test]
fn an_isolated_engine_sees_only_its_own_variables() {
    let folder = folder_with(&[("env", r#"printf %s "$CARGO_PKG_NAME,$TOKEN""#)]);
    let engine = sh().env("TOKEN", "hunter2");
    assert_eq!(engine.in_folder(folder.path()).run("env", &[]).unwrap(), "terrabind-engine,hunter2");
    assert!(!format!("{engine:?}").contains("hunter2"));
    assert_eq!(engine.isolated().in_folder(folder.path()).run("env", &[]).unwrap(), ",hunter2");
}

#[test]
fn a_wrong_program_or_folder_is_named() {
    let missing = Engine::new("./no-such-engine").unwrap_err().to_string();
    assert!(missing.starts_with("the engine `./no-such-engine` was not found"), "{missing}");

    let folder = folder_with(&[("version", "echo 'GNU hello 2.12'")]);
    assert!(matches!(sh().in_folder(folder.path()).version(), Err(Error::Unreadable { .. })));

    let absent = sh().in_folder("no/such/folder").show().unwrap_err().to_string();
    assert!(absent.starts_with("cannot run `sh show` in no/such/folder"), "{absent}");
}

/// The environment belongs to the process, so each case runs this test again in a child, which prints what it finds.
#[test]
fn the_variable_wins_then_terraform_then_tofu() {
    if env::var_os("PRINT_ENGINE").is_some() {
        return println!("found {:?}", Engine::find().map(|engine| engine.program().file_name().unwrap().to_owned()));
    }
    for (installed, variable, expected) in [
        (&["terraform", "tofu"][..], "", r#"found Ok("terraform")"#),
        (&["terraform", "tofu"], "tofu", r#"found Ok("tofu")"#),
        (&["tofu"], "", r#"found Ok("tofu")"#),
        (&["terraform"], "tofu", "found Err(the engine `tofu` was not found"),
        (&[], "", "found Err(neither `terraform` nor `tofu`"),
    ] {
        let path = folder_with(&[]);
        for name in installed {
            std::os::unix::fs::symlink(sh().program(), path.path().join(name)).unwrap();
        }
        let child = Command::new(env::current_exe().unwrap())
            .args(["the_variable_wins_then_terraform_then_tofu", "--nocapture"])
            .envs([("PRINT_ENGINE", "1"), ("TERRABIND_ENGINE", variable)])
            .env("PATH", path.path())
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&child.stdout);
        assert!(printed.contains(expected), "{installed:?} and {variable:?} gave: {printed}");
    }
}

#[test]
fn a_hosted_backend_is_not_asked_to_save_a_plan() {
    let folder = folder_with(&[("plan", r#"case "$*" in *-out*) exit 1; esac; exit 2"#)]);
    fs::create_dir(folder.path().join(".terraform")).unwrap();
    fs::write(folder.path().join(".terraform/terraform.tfstate"), r#"{"backend": {"type": "remote"}}"#).unwrap();
    let plan = sh().in_folder(folder.path()).plan(&[]).unwrap();
    assert_eq!((plan.has_changes, plan.json.as_str()), (true, "{}"));
}

#[test]
fn fetching_takes_only_the_plugin_folder_from_the_environment() {
    let folder = folder_with(&[("init", r#"printf %s "$TF_CLI_ARGS|$TF_CLI_ARGS_init|$TF_CLI_ARGS_get""#)]);
    let engine = sh().env("TF_CLI_ARGS", "-lockfile readonly").env("TF_CLI_ARGS_get", "-update");
    let engine = engine.env("TF_CLI_ARGS_init", "-lockfile=readonly -plugin-dir '/a b' -backend-config=x.hcl");
    assert_eq!(engine.for_fetching().in_folder(folder.path()).run("init", &[]).unwrap(), "|'-plugin-dir' '/a b'|");
}
