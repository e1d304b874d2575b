//! The commands that run the engine, with `sh` in its place: `sh apply` runs the script `apply` in the stack's folder.
#![cfg(unix)]

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::Sandbox;

fn synthesized(first_apply: &str) -> Sandbox {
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
