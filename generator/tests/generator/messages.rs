//! The look of the command's messages: their colours, and the lines that they show.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

use crate::deploy::{project_of, script};
use crate::support::{Outcome, Sandbox};

/// Makes the sandbox a workspace that has this file.
fn with_source(sandbox: Sandbox) -> Sandbox {
    sandbox.write("Cargo.lock", "");
    sandbox.write(file!(), include_str!("messages.rs"));
    sandbox
}

/// The command without the variables that decide on colours, but for these.
fn command(sandbox: &Sandbox, arguments: &str, variables: &[&str]) -> Command {
    let mut command = sandbox.command("", arguments);
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
    command
}

/// Runs `synth` with a script in the place of cargo.
fn synthesize(sandbox: &Sandbox, cargo: &str, variables: &[&str]) -> Outcome {
    sandbox.write("Cargo.toml", "[package]\nname = 'p'\n[workspace]\n");
    sandbox.write("cargo", format!("#!/bin/sh\n[ $1 = run ] || exec '{}' \"$@\"\n{cargo}", env!("CARGO")));
    fs::set_permissions(sandbox.path("cargo"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.write("src/main.rs", "");
    Outcome::of(
        command(sandbox, "synth", variables).env("CARGO", sandbox.path("cargo")).env("CARGO_TERM_COLOR", "auto"),
    )
}

#[test]
fn colours_are_for_a_terminal_and_no_color_reaches_the_engine_and_cargo() {
    for (variables, has_colours) in
        [(&[][..], false), (&["CLICOLOR_FORCE"], true), (&["CLICOLOR_FORCE", "NO_COLOR"], false)]
    {
        let sandbox = project_of(["a", "b"].map(Stack::new));
        script(&sandbox, "a", "apply", r#"printf '\033[1mbold\033[0m %s\n' "$*""#);
        let is_forbidden = variables.contains(&"NO_COLOR");
        let arguments = "apply --no-synth --engine sh --parallel 2 -- -auto-approve";
        let Outcome { message, printed, .. } = Outcome::of(&mut command(&sandbox, arguments, variables)).succeeds();
        assert_eq!([message.contains('\x1b'), printed.contains('\x1b')], [has_colours; 2], "{message}{printed}");
        assert!(printed.contains("bold") && printed.contains("-no-color") == is_forbidden, "{printed}");

        let said = synthesize(&Sandbox::new(), "echo colours: $CARGO_TERM_COLOR", variables).succeeds().message;
        assert_eq!(said.contains("colours: never"), is_forbidden, "{said}");
    }
}

#[test]
fn a_diagnostic_shows_its_line_of_rust_whatever_its_summary_is() {
    let plan = |input: Token<String>, summary: &str| {
        let mut stack = Stack::new("a");
        TerraformData::new(&mut stack, "shown", |d| d.input(input));
        let sandbox = with_source(project_of([stack]));
        let diagnostic = format!(r"\nError: {summary}\n\n  with terraform_data.shown,\n\nWhy.\n");
        script(&sandbox, "a", "plan", &format!("printf '{diagnostic}' >&2; exit 1"));
        sandbox.run("plan --no-synth --engine sh").exits(1).says("terraform_data.shown is declared at")
    };
    for summary in ["one", r"one\ntwo", r"one\n\ntwo", r"one\n\n  two\nthree\n"] {
        plan("text".into(), summary).says(" |         TerraformData::new(&mut stack, \"shown\"");
    }
    let message = plan(terrabind::functions::sensitive("hunter2"), "one").message;
    assert!(!message.contains("TerraformData"), "{message}");
}

/// The command runs this very test as the project's program.
#[test]
fn a_finding_of_the_program_shows_its_line_unless_that_may_hold_a_secret() -> terrabind::Result<()> {
    if env::var_os("TERRABIND_REPORT").is_some() {
        let mut stack = Stack::new("a");
        TerraformData::new(&mut stack, "fine", |d| d.input("${terraform_data.twice.id}"));
        TerraformData::new(&mut stack, "twice", |d| d);
        if env::var_os("FAILS").is_some() {
            TerraformData::new(&mut stack, "twice", |d| d.input(2));
        }
        if env::var_os("HIDES").is_some() {
            stack.local("a", terrabind::functions::sensitive("hunter2"));
        }
        if env::var_os("OVERRIDES").is_some() {
            stack.override_path("resource.terraform_data.fine.input.password", "hunter2");
        }
        if env::var_os("MISSES").is_some() {
            stack.override_path("resource.terraform_data.fine[7].password", "hunter2");
        }
        return stack.synth("terraform.out");
    }
    let this_test = format!("'{}' --nocapture a_finding_of_the_program", env::current_exe().unwrap().display());
    let run = |variables| synthesize(&with_source(Sandbox::new()), &this_test, variables);

    let warned = run(&[]).succeeds().says("warning: stack \"a\": terraform_data.fine").says("= help: if you mean it");
    let warned = warned.says(&format!("--> {}:", file!())).says(" |         TerraformData::new(&mut stack, \"fine\"");
    assert_eq!(warned.message.matches("warning: ").count(), 1, "{}", warned.message);

    let failed = run(&["FAILS"]).exits(1).says("Error: 1 problem, shown below");
    failed.says("\nerror: terraform_data.twice").says("|d| d.input(2));\n");

    for variables in &[["FAILS", "HIDES"], ["FAILS", "OVERRIDES"], ["FAILS", "MISSES"]] {
        let hidden = run(variables).exits(1).says(&format!("--> {}:", file!())).message;
        assert!(!hidden.contains("TerraformData") && !hidden.contains("hunter2"), "{hidden}");
    }
    Ok(())
}

#[test]
fn an_encrypted_stack_that_terraform_refuses_points_to_opentofu() {
    use terrabind::encryption::{Encryption, KeyProvider, Method, Target};
    let (mut encrypted, plain) = (Stack::new("a"), Stack::new("b"));
    let key = KeyProvider::pbkdf2("main", encrypted.variable::<String>("key", |v| v.default("")));
    encrypted.encryption(Encryption::new().state(Target::new(&Method::aes_gcm("main", key))));
    let sandbox = project_of([encrypted, plain]);
    for (name, is_hinted) in [("a", true), ("b", false)] {
        script(&sandbox, name, "init", "exit 1");
        let said = sandbox.run(&format!("plan {name} --no-synth --engine sh")).exits(1).message;
        assert_eq!(said.contains("pass --engine tofu"), is_hinted, "{said}");
    }
}

#[test]
fn a_stop_shows_the_line_of_what_it_guards() {
    let mut stack = Stack::new("a");
    TerraformData::new(&mut stack, "kept", |d| d.prevent_destroy(true));
    let sandbox = with_source(project_of([stack]));
    crate::deploy::plans(&sandbox, "a", "terraform_data.kept", "delete");
    let stopped = sandbox.run("plan --no-synth --engine sh").exits(1).says("take the guard off");
    stopped.says(&format!("--> {}:", file!())).says(" |     TerraformData::new(&mut stack, \"kept\"");
}

#[test]
fn a_mistake_in_hcl_yaml_or_toml_is_shown_in_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("syntax/main.tf", "locals {\n  a = [1 2]\n}");
    sandbox
        .run("convert syntax --out out")
        .exits(1)
        .says(" --> syntax/main.tf:2:10\n  |\n2 |   a = [1 2]\n  |          ^\n");
    sandbox.write("meaning/main.tf", "locals {\n  a = var.b\n}");
    sandbox.run("convert meaning --out out").exits(1).says(" --> meaning/main.tf:2\n  |\n2 |   a = var.b\n");
    sandbox.write("a.yaml", "a: 1\nb: c: d\n");
    sandbox.run("diff a.yaml a.yaml").exits(1).says(" --> a.yaml:2\n  |\n2 | b: c: d\n");
    sandbox.write("terrabind.toml", "# Settings\nnonsense = 1\n");
    sandbox.run("generate").exits(1).says("terrabind.toml:2:1\n  |\n2 | nonsense = 1\n  | ^\n");
}

#[test]
fn no_line_of_a_file_of_variables_is_shown() {
    let sandbox = project_of([Stack::new("a")]);
    for name in ["a.tfvars", "values"] {
        sandbox.write(name, "a = \"hunter2\" 2");
        let refused = sandbox.run(&format!("plan --no-synth --engine sh -- -var-file={name}")).exits(1);
        assert!(!refused.says(&format!("{name}:1:15")).message.contains("hunter2"));
    }
}

#[test]
fn a_missing_file_of_variables_is_named_before_the_program_runs() {
    let refused = project_of([Stack::new("a")]).run("plan --engine sh -- -var-file=absent.tfvars").exits(1);
    refused.says("absent.tfvars").says("there is no such file");
}
