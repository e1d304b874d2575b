//! Several engines on one terminal, with `sh` in their place as in `deploy.rs`.
#![cfg(unix)]

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;

/// Lets `a` and `b` go on only together.
const MEET: &str = "touch here; for i in $(seq 500); do test -e ../a/here -a -e ../b/here && break; sleep 0.01; done";

/// The stacks `a`, `b` and `c`, each with this script for `subcommand`, in which `$me` is its name.
fn stacks(subcommand: &str, script: &str) -> Sandbox {
    let (sandbox, names) = (Sandbox::new(), ["a", "b", "c"]);
    let stacks = names.map(|name| json!({ "name": name, "folder": name, "depends_on": [], "elements": [] }));
    sandbox.write("Cargo.toml", "");
    sandbox
        .write("terraform.out/terrabind-manifest.json", json!({ "format_version": 1, "stacks": stacks }).to_string());
    for name in names {
        sandbox.write(&format!("terraform.out/{name}/init"), "");
        sandbox.write(&format!("terraform.out/{name}/{subcommand}"), format!("me={name}; {script}"));
    }
    sandbox
}

/// In a process group of its own, as a shell would start it.
fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrabind"));
    command.args(arguments.split(' ')).args(["--no-synth", "--engine", "sh", "--parallel", "2"]);
    command.current_dir(sandbox.path("")).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn read_until(child: &mut Child, end: &str) -> String {
    let (mut text, mut byte) = (String::new(), [0]);
    while !text.ends_with(end) {
        child.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
        text.push(byte[0].into());
    }
    text
}

#[test]
fn lines_stay_whole_and_name_their_stack() {
    let script = format!(
        "{MEET}; for i in 1 2 3; do printf $me; printf $me >&2; sleep 0.03; echo $i; echo $i >&2; done; printf end"
    );
    let applied = stacks("apply", &script).run("apply a b --no-synth --engine sh --parallel 2").succeeds();
    for name in ["a", "b"] {
        let own = |text: &str| {
            Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix(&format!("[{name}] ")))).join(" ")
        };
        assert_eq!(own(&applied.printed), format!("{name}1 {name}2 {name}3 end"));
        assert_eq!(own(&applied.message), format!("{name}1 {name}2 {name}3"));
    }
    assert_eq!(applied.printed.lines().count(), 8);
}

#[test]
fn questions_come_one_at_a_time_and_each_gets_its_own_answer() {
    for (prompt, asked) in
        [(r"Apply $me?\n  \033[1mEnter a value:\033[0m ", "value:\x1b[0m "), (r"Code of $me? ", "? ")]
    {
        let sandbox = stacks("apply", &format!("{MEET}; printf \"{prompt}\"; read answer; echo $answer > answer"));
        let mut child = start(&sandbox, "apply a b");
        for _ in 0..2 {
            let question = read_until(&mut child, asked);
            let names = Vec::from_iter(["a", "b"].into_iter().filter(|name| question.contains(&format!("[{name}]"))));
            assert_eq!(names.len(), 1, "{question:?}");
            // Time for the other to cut in.
            std::thread::sleep(std::time::Duration::from_millis(100));
            writeln!(child.stdin.as_mut().unwrap(), "for {}", names[0]).unwrap();
            assert_eq!(read_until(&mut child, "\n"), "\n");
        }
        assert!(child.wait().unwrap().success());
        assert_eq!(
            ["a", "b"].map(|name| sandbox.read(&format!("terraform.out/{name}/answer"))),
            ["for a\n", "for b\n"]
        );
    }
}

#[test]
fn without_input_every_question_fails() {
    let sandbox = stacks("apply", &format!("{MEET}; printf 'Enter a value: '; read answer"));
    let failed = sandbox.run("apply --no-synth --engine sh --parallel 2").exits(1);
    assert!(failed.message.ends_with("Failed: a, b\nSkipped: c\n"), "{}", failed.message);
}

#[test]
fn ctrl_c_lets_each_engine_stop_in_its_own_way() {
    let stop = "trap 'sleep 0.2; echo saved; test $me = a; exit' INT";
    let sandbox = stacks("apply", &format!("{stop}; {MEET}; echo running; while :; do sleep 0.1; done"));
    let mut child = start(&sandbox, "apply");
    (0..2).for_each(|_| _ = read_until(&mut child, "running\n"));
    assert!(Command::new("sh").args(["-c", &format!("kill -s INT -- -{}", child.id())]).status().unwrap().success());

    let output = child.wait_with_output().unwrap();
    let [printed, message] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(printed.contains("[a] saved\n") && printed.contains("[b] saved\n"), "{printed}");
    assert!(output.status.code() != Some(0) && message.ends_with("Skipped: c\n"), "{message}");
}

#[test]
fn every_record_names_its_stack() {
    let line = r#"echo '{"type":"version"}'; echo Prose"#;
    let document = r#"echo '{'; echo '  "valid": {'; sleep 0.05; echo '  }'; echo '}'"#;
    for (subcommand, script, options) in
        [("plan", line, ""), ("plan", line, "--parallel 3"), ("validate", document, "--parallel 3")]
    {
        let printed = stacks(subcommand, script)
            .run(&format!("{subcommand} --no-synth --engine sh {options} -- --json"))
            .succeeds()
            .printed;
        let records = serde_json::Deserializer::from_str(&printed).into_iter::<Value>().map(Result::unwrap);
        let mut names =
            Vec::from_iter(records.map(|record| (record["stack"].to_string(), record.as_object().unwrap().len())));
        names.sort();
        assert_eq!(names, ["a", "b", "c"].map(|name| (format!("{name:?}"), 2)));
    }
}
