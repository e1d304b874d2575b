//! The commands that run the engine, with `sh` in its place: `sh apply` runs the script `apply` in the stack's folder.
#![cfg(unix)]

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

use crate::support::Sandbox;

pub fn synthesized(first_apply: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let stacks = ["a", "b"].map(|name| json!({ "name": name, "folder": name, "depends_on": [], "elements": [] }));
    sandbox.write("Cargo.toml", "not a manifest");
    sandbox
        .write("terraform.out/terrabind-manifest.json", json!({ "format_version": 1, "stacks": stacks }).to_string());
    for (stack, apply) in [("a", first_apply), ("b", r#"echo "b $*""#)] {
        sandbox.write(&format!("terraform.out/{stack}/init"), "echo initialized");
        sandbox.write(&format!("terraform.out/{stack}/apply"), apply);
    }
    sandbox
}

/// In a process group of its own, as a shell would start it, and waiting at the engine's prompt.
fn at_prompt(sandbox: &Sandbox) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrabind"));
    command.args(["apply", "--no-synth", "--engine", "sh"]).current_dir(sandbox.path("")).process_group(0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut prompt = [0; 6];
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"Sure? ");
    child
}

#[test]
fn arguments_and_the_exit_status_pass_through() {
    let sandbox = synthesized("exit 7");
    let failed = sandbox.run("apply --no-synth --engine sh").exits(7);
    assert_eq!(failed.printed, "");

    let arguments = "apply b --no-synth --engine sh -- -var-file=x -var a=b -var-file y saved";
    let printed = sandbox.run_in("terraform.out", arguments, Stdio::null()).succeeds().printed;
    let here = sandbox.path("terraform.out").canonicalize().unwrap();
    assert_eq!(printed, format!("b -var-file={0}/x -var a=b -var-file {0}/y saved\n", here.display()));
}

#[test]
fn a_program_that_fails_keeps_the_engine_from_running() {
    let outcome = synthesized("echo a").run("apply --engine sh").exits(1).says("Cargo.toml");
    assert_eq!(outcome.printed, "");
}

#[test]
fn a_prompt_is_shown_before_it_is_answered() {
    let sandbox = synthesized("printf 'Sure? '; read answer; echo $answer");
    let mut child = at_prompt(&sandbox);
    child.stdin.as_mut().unwrap().write_all(b"yes\n").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"yes\nb \n");
}

#[test]
fn ctrl_c_lets_the_engine_finish_and_starts_no_further_stack() {
    for signal in ["INT", "TERM"] {
        let stop = "trap 'sleep 0.3; echo saved; exit 0' INT TERM";
        let sandbox = synthesized(&format!("{stop}; printf 'Sure? '; while :; do sleep 0.1; done"));
        let child = at_prompt(&sandbox);
        let kill = format!("kill -s {signal} -- -{}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());

        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b"saved\n"[..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted before the stack \"b\""));
    }
}

#[test]
fn what_an_earlier_program_wrote_is_not_applied() {
    let sandbox = synthesized("echo a");
    let manifest = sandbox.read("terraform.out/terrabind-manifest.json");
    sandbox.write("Cargo.toml", "[package]\nname = 'p'\nedition = '2024'\n[workspace]\n");
    sandbox.write("src/main.rs", "fn main() {}");
    let refused = sandbox.run("apply --engine sh").exits(1).says("wrote nothing into").says("--synth-dir");
    assert_eq!((refused.printed.as_str(), &sandbox.read("terraform.out/terrabind-manifest.json")), ("", &manifest));

    let write = format!("std::fs::write(\"terraform.out/terrabind-manifest.json\", {manifest:?}).unwrap()");
    sandbox.write("src/main.rs", format!("fn main() {{ {write} }}"));
    assert_eq!(sandbox.run("apply --engine sh").succeeds().printed, "a\nb \n");
}

#[test]
fn validate_sets_up_no_backend() {
    let sandbox = synthesized("");
    sandbox.write("terraform.out/b/init", r#"echo "$*" > initialized"#);
    sandbox.write("terraform.out/b/validate", "cat initialized");
    assert!(sandbox.run("validate b --no-synth --engine sh").succeeds().printed.contains("-backend=false"));
}

#[test]
fn a_raw_value_is_of_one_stack() {
    let sandbox = synthesized("");
    sandbox.write("terraform.out/b/output", "printf value");
    sandbox.run("output --no-synth --engine sh -- -raw name").exits(1).says("name one stack");
    assert_eq!(sandbox.run("output b --no-synth --engine sh -- -raw name").succeeds().printed, "value");
}

fn with_manifest(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let mut manifest = serde_json::from_str(&sandbox.read("terraform.out/terrabind-manifest.json")).unwrap();
    edit(&mut manifest);
    sandbox.write("terraform.out/terrabind-manifest.json", manifest.to_string());
}

#[test]
fn an_output_is_asked_for_by_its_name() {
    let sandbox = synthesized("");
    let output = |name| json!({ "address": format!("output.{name}"), "file": "src/main.rs", "line": 1, "column": 1 });
    with_manifest(&sandbox, |manifest| manifest["stacks"][1]["elements"] = json!([output("url"), output("a")]));
    ["a", "b"]
        .iter()
        .for_each(|stack| sandbox.write(&format!("terraform.out/{stack}/output"), format!("echo {stack}: $*")));
    let printed = |words: &str| sandbox.run(&format!("output --no-synth --engine sh {words}")).succeeds().printed;
    assert_eq!(
        ["url", "b url -- -raw", "-- -raw url", "a"].map(printed),
        ["b: url\n", "b: -raw url\n", "b: -raw url\n", "a:\n"]
    );
    sandbox.run("output uri --no-synth --engine sh").exits(1).says("no stack \"uri\"");
}

#[test]
fn stacks_are_listed_without_an_engine_and_chosen_with_their_relatives() {
    let sandbox = synthesized("echo a");
    with_manifest(&sandbox, |manifest| {
        manifest["stacks"][1]["depends_on"] = json!(["a"]);
        let sibling = json!({ "name": "sibling", "folder": "c", "depends_on": ["a"], "elements": [] });
        manifest["stacks"].as_array_mut().unwrap().push(sibling);
    });
    let listed = sandbox.run("list --no-synth").succeeds().printed;
    assert_eq!(
        listed,
        "a        terraform.out/a\nb        terraform.out/b  after a\nsibling  terraform.out/c  after a\n"
    );
    let listed: Value = serde_json::from_str(&sandbox.run("list --no-synth --json").succeeds().printed).unwrap();
    assert_eq!(
        listed["stacks"][1],
        json!({ "name": "b", "folder": "terraform.out/b", "depends_on": ["a"], "reads": [] })
    );

    let applied = sandbox.run("apply b --with-dependencies --with-dependents --no-synth --engine sh").succeeds();
    assert_eq!(applied.printed, "a\nb \n");
    sandbox.run("apply --parallel 0").exits(2);
}

#[test]
fn exec_runs_in_one_stack_whatever_init_says() {
    let sandbox = synthesized("");
    sandbox.write("terraform.out/b/state", "echo $*; exit 4");
    assert_eq!(sandbox.run("exec b --no-synth --engine sh -- state rm t.a").exits(4).printed, "rm t.a\n");
    sandbox.run("exec --no-synth --engine sh -- state list").exits(1).says("name one of a, b");

    sandbox.write("terraform.out/a/init", "exit 1");
    sandbox.write("terraform.out/a/workspace", "echo made");
    let made = sandbox.run("exec a --no-synth --engine sh -- workspace new x").succeeds().says("`init` failed");
    assert_eq!(made.printed, "made\n");
}

#[test]
fn denied_warnings_keep_the_engine_from_running() {
    let sandbox = synthesized("echo a");
    sandbox.run("apply --no-synth --engine sh --deny-warnings").succeeds();
    let warning = json!({ "stack": "a", "message": "odd", "file": "src/main.rs", "line": 3, "column": 5 });
    with_manifest(&sandbox, |manifest| manifest["warnings"] = json!([warning]));
    let denied = sandbox.run("apply --no-synth --engine sh --deny-warnings").exits(1).says("src/main.rs:3:5: odd");
    assert_eq!(denied.printed, "");
    sandbox.run("apply --no-synth --engine sh").succeeds();
}

#[test]
fn a_piped_file_of_variables_reaches_every_stack() {
    let sandbox = synthesized(r#"cat "$2""#);
    sandbox.write("terraform.out/b/apply", r#"cat "$2""#);
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(b"size = 3\n").unwrap();
    drop(writer);
    let applied = sandbox.run_in("", "apply --no-synth --engine sh -- -var-file=/dev/stdin", reader.into()).succeeds();
    assert_eq!(applied.printed, "size = 3\n".repeat(2));
}

#[test]
fn text_stays_text_in_the_markdown_summary() {
    let (name, address) = ("*a* | `b`\n# c", r#"t.a["``x` <img src=x> [y](z) @me | \\"]"#);
    let sandbox = synthesized("");
    with_manifest(&sandbox, |manifest| manifest["stacks"][0]["name"] = json!(name));
    let plan = format!(
        "Terraform will perform the following actions:\n  # {address} will be destroyed\nPlan: 1 to destroy.\n"
    );
    sandbox.write("plan.txt", plan);
    ["a", "b"].iter().for_each(|stack| sandbox.write(&format!("terraform.out/{stack}/plan"), "cat ../../plan.txt"));
    sandbox.write("plans/summary.md", "mine");
    sandbox.run("plan --no-synth --engine sh --save plans").exits(1).says("did not write this");
    sandbox.run("plan --no-synth --engine sh --save other").succeeds();

    let (markdown, mut spans) = (sandbox.read("other/summary.md"), Vec::new());
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Code(text) => spans.push(text.into_string()),
            Event::Text(text) => assert!(!text.contains(['<', '@', '`', '*']), "{markdown}"),
            other => assert!(matches!(other, Event::Start(_) | Event::End(_)), "{other:?}"),
        }
    }
    let name = &name.replace('\n', r"\n");
    assert_eq!(spans, [name, "b", name, address, "b", address]);
}

#[test]
fn a_warning_of_init_is_shown_and_its_progress_is_not() {
    let sandbox = synthesized("");
    sandbox.write("terraform.out/b/init", r"printf 'Initializing modules...\n\nWarning: Odd\n\nWhy.\n'");
    let applied = sandbox.run("apply --no-synth --engine sh").succeeds().says("Warning: Odd\n\nWhy.\n");
    assert!(!applied.message.contains("Initializing") && applied.printed == "b \n", "{}", applied.message);
}

#[test]
fn a_backends_settings_from_a_pipe_are_read_by_every_command() {
    let sandbox = synthesized("");
    for bucket in ["first ", "second"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terrabind"));
        command.args(["apply", "a", "--no-synth", "--engine", "sh"]).current_dir(sandbox.path(""));
        sandbox.write("terraform.out/a/init", format!("printf '{bucket}' >> ../settings"));
        command.env("TF_CLI_ARGS_init", "-backend-config=/dev/stdin").stdin(Stdio::piped());
        assert!(command.output().unwrap().status.success());
    }
    assert_eq!(sandbox.read("terraform.out/settings"), "first second");
}
