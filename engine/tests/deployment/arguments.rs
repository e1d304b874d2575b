//! What the engine's arguments mean for each step and each stack, however they are spelled.

use std::fs;

use serde_json::json;
use terrabind_engine::{Error, Operation};

use crate::support::{Output, change, stacks};

/// Logs what the environment has for the step too.
fn with_logged_environment(output: Output, stack: &str) -> Output {
    output.script(
        stack,
        "plan",
        r#"for last; do :; done; : > "$last"; echo plan $TF_CLI_ARGS $TF_CLI_ARGS_plan $* >> ../../log"#,
    );
    output.script(stack, "apply", "echo apply $TF_CLI_ARGS $TF_CLI_ARGS_apply $* >> ../../log");
    output
}

fn with_variable(is_ephemeral: bool) -> Output {
    let mut stacks = stacks(&[("a", &[])]);
    stacks[0].variable::<String>("size", |v| v.ephemeral(is_ephemeral));
    with_logged_environment(Output::of(stacks), "a")
}

#[test]
fn each_option_goes_to_the_step_that_takes_it() {
    let output = with_variable(false);
    let environment = [
        ("TF_CLI_ARGS_apply", r#"-var "size=it's" -auto-approve -backup=b"#),
        ("TF_CLI_ARGS", "-lock=false"),
        ("TF_CLI_ARGS_plan", "-destroy"),
    ];
    output.with_env(&environment).apply(&["-refresh=false", "-target=terraform_data.a", "-parallelism", "2"]).unwrap();
    assert_eq!(
        output.take_log(),
        "plan '-var' 'size=it'\\''s' '-lock=false' -refresh=false -target=terraform_data.a -parallelism 2\n\
         apply '-backup=b' '-lock=false' -parallelism 2\n"
    );
    let error = output.with_env(&[("TF_CLI_ARGS", "-lock=false; -destroy")]).apply(&[]).unwrap_err();
    assert!(error.to_string().starts_with("TF_CLI_ARGS has"), "{error}");
}

#[test]
fn an_ephemeral_variable_is_given_again() {
    let output = with_variable(true);
    output.deployment().apply(&["-var=size=1"]).unwrap();
    assert_eq!(output.take_log(), "plan -var=size=1\napply -var=size=1\n");
}

#[test]
fn a_file_of_variables_reaches_the_engine_as_plain_text_or_not_at_all() {
    let output = with_variable(false);
    output.script("a", "plan", r#"for last; do :; done; : > "$last"; cat "$4" >> ../../log"#);
    let (file, text) = (output.path("a.tfvars"), "size = \"é\"\n");
    let argument = format!("-var-file={}", file.display());
    let with_mark = format!("\u{feff}{text}");
    for bytes in
        [text.into(), with_mark.clone().into_bytes(), with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        fs::write(&file, bytes).unwrap();
        output.deployment().run(&Operation::Plan, &[&argument]).unwrap();
        assert_eq!(output.take_log(), text);
    }
    for damaged in ["size = ", "size = upper(\"a\")", "size = 1\nsize = 2", "variable \"size\" {}"] {
        fs::write(&file, damaged).unwrap();
        let error = output.deployment().apply(&[&argument]).unwrap_err().to_string();
        assert!(error.contains("a.tfvars:"), "{error}");
    }
    fs::remove_file(&file).unwrap();
    assert!(matches!(output.deployment().apply(&[&argument]), Err(Error::File { .. })) && output.take_log().is_empty());
}

#[test]
fn no_file_is_shared_between_stacks() {
    let output = Output::new();
    let absolute = output.path("one").display().to_string();
    for stack in ["net", "shop"] {
        std::os::unix::fs::symlink(output.path("stacks/net"), output.path(&format!("stacks/{stack}/link"))).unwrap();
    }
    for file in [&absolute, "../one", "./x/../../one", "link/one"] {
        let mut spellings =
            vec![(Operation::Apply, vec![file.to_owned()]), (Operation::Plan, vec![format!("-out={file}")])];
        for option in ["state", "state-out", "backup"] {
            let words = [vec![format!("-{option}={file}")], vec![format!("--{option}"), file.to_owned()]];
            spellings.extend(words.map(|words| (Operation::Apply, words)));
        }
        for (operation, words) in spellings {
            let on_the_line = output.deployment().run(&operation, &Vec::from_iter(words.iter().map(String::as_str)));
            for outcome in [on_the_line, output.with_env(&[("TF_CLI_ARGS", &words.join(" "))]).run(&operation, &[])] {
                assert!(matches!(&outcome, Err(Error::Refused { reason, .. }) if reason.contains(file)), "{words:?}");
            }
        }
    }
    assert_eq!(output.take_log(), "");

    let deployment = output.with_env(&[("TF_CLI_ARGS_plan", "-out=../overridden")]);
    deployment.run(&Operation::Plan, &["-out", "own", "-backup=-", "-json-into=/dev/null"]).unwrap();
    deployment.only(&["net"]).unwrap().run(&Operation::Plan, &["-out", &absolute]).unwrap();
    assert!(["stacks/net/own", "stacks/shop/own", "one"].iter().all(|file| output.path(file).exists()));
}

#[test]
fn an_option_that_would_be_passed_over_is_refused() {
    let output = Output::new();
    for (operation, args) in [
        (Operation::Apply, &["-target=terraform_data.a", "saved"][..]),
        (Operation::Apply, &["-out=saved"]),
        (Operation::Apply, &["one", "two"]),
        (Operation::Destroy, &["saved"]),
        (Operation::SavePlans(output.path("plans")), &["-out=saved"]),
        (Operation::Plan, &["-var", "size"]),
    ] {
        assert!(matches!(output.deployment().run(&operation, args), Err(Error::Refused { .. })), "{args:?}");
    }
}

#[test]
fn an_apply_that_destroys_goes_backwards_and_past_the_guard() {
    let output = Output::new();
    output.deploy("shop");
    let order = || Vec::from_iter(output.take_applies().lines().filter_map(|line| line.split(' ').nth(1))).join(" ");
    for (variables, args, destroys) in [
        (&[][..], &["-destroy"][..], true),
        (&[], &["--destroy"], true),
        (&[], &["-destroy=T"], true),
        (&[("TF_CLI_ARGS", "-destroy")], &[], true),
        (&[("TF_CLI_ARGS_apply", "'-destroy=true'")], &[], true),
        (&[("TF_CLI_ARGS_apply", "-destroy")], &["-destroy=false"], false),
        (&[("TF_CLI_ARGS_plan", "-destroy")], &[], false),
        (&[], &["-lock-timeout", "-destroy"], false),
    ] {
        let deployment = output.with_env(variables);
        deployment.apply(args).unwrap();
        assert_eq!(order(), if destroys { "shop net" } else { "net shop" }, "{variables:?} {args:?}");
        let alone = deployment.only(&["net"]).unwrap().apply(args);
        assert_eq!(matches!(alone, Err(Error::StillNeeded { .. })), destroys);
        assert_eq!(order(), if destroys { "" } else { "net" });
    }
}

#[test]
fn a_variable_or_a_replacement_reaches_the_stacks_that_declare_it() {
    let (files, mut all) = (tempfile::tempdir().unwrap(), stacks(&[("a", &[]), ("b", &[])]));
    fs::write(files.path().join("copied.tf"), "variable \"zone\" {}\nresource \"t\" \"x\" {}\n").unwrap();
    all[0].variable::<String>("size", |v| v);
    all[1].copy_files(&files);
    let output = Output::of(all);
    output.plans("b", json!({ "resource_changes": [change("t.x[0]", &["delete", "create"], json!({}))] }));
    output
        .deployment()
        .run(&Operation::Plan, &["-var", "size=1", "--var=zone=a=b", "-replace=t.x[0]", "-target=t.x"])
        .unwrap();
    assert_eq!(
        output.take_log(),
        "plan a -var size=1 -target=t.x\nplan b --var=zone=a=b -replace=t.x[0] -target=t.x\n"
    );

    for (arg, named) in [("-var=sise=hunter2", "var.sise"), ("-replace=t.y", "t.y"), ("-exclude=t.y", "t.y")] {
        let error = output.deployment().apply(&[arg]).unwrap_err().to_string();
        assert!(error.contains(named) && !error.contains("hunter2"), "{error}");
    }
    assert_eq!(output.take_log(), "");
    assert!(
        output.deployment().only(&["b"]).unwrap().apply(&["-replace=t.x[1]"]).is_err()
            && output.take_applies().is_empty()
    );
}

#[test]
fn each_stack_has_a_data_folder_of_its_own_with_the_selected_workspace() {
    let output = Output::new();
    for name in ["net", "shop"] {
        output.script(name, "apply", r#"echo $TF_DATA_DIR $(cat "$TF_DATA_DIR/environment") >> ../../log"#);
    }
    output.write("data/environment", "staging");
    let shared = output.path("data").canonicalize().unwrap().display().to_string();
    for folder in [&shared, "../../data"] {
        output.with_env(&[("TF_DATA_DIR", folder)]).apply(&[]).unwrap();
        assert_eq!(output.take_applies(), format!("{shared}/stacks/net staging\n{shared}/stacks/shop staging\n"));
    }
    output.with_env(&[("TF_DATA_DIR", "own")]).apply(&[]).unwrap();
    assert_eq!(output.take_applies(), "own\nown\n");
}
