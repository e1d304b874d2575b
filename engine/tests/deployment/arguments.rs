//! What the engine's arguments mean for several stacks, however they are spelled.

use serde_json::json;
use terrabind_engine::{Error, Operation};

use crate::support::{Output, stack};

#[test]
fn no_file_is_shared_between_stacks() {
    let output = Output::new();
    let absolute = output.path("one").display().to_string();
    std::os::unix::fs::symlink(output.path("net"), output.path("net/link")).unwrap();
    std::os::unix::fs::symlink(output.path("net"), output.path("shop/link")).unwrap();
    for file in [&absolute, "../one", "./x/../../one", "link/one"] {
        let mut spellings = vec![vec![file.to_owned()]];
        for option in ["out", "state", "state-out", "backup"] {
            spellings.extend([vec![format!("-{option}={file}")], vec![format!("--{option}"), file.to_owned()]]);
        }
        for words in spellings {
            let error =
                output.deployment().unwrap().apply(&Vec::from_iter(words.iter().map(String::as_str))).unwrap_err();
            assert!(matches!(&error, Error::Refused { reason, .. } if reason.contains(file)), "{words:?}: {error}");
            for variable in ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"] {
                assert!(matches!(
                    output.with_env(&[(variable, &words.join(" "))]).apply(&[]),
                    Err(Error::Refused { .. })
                ));
            }
        }
    }
    assert_eq!(output.take_log(), "");

    let deployment = output.with_env(&[("TF_CLI_ARGS_plan", "-out=../overridden")]);
    deployment.run(&Operation::Plan, &["-out", "own", "-backup=-", "-json-into=/dev/null"]).unwrap();
    deployment.only(&["net"]).unwrap().run(&Operation::Plan, &["-out", &absolute]).unwrap();
    assert_eq!(output.take_log().lines().count(), 3);
}

#[test]
fn an_apply_that_destroys_goes_backwards_and_past_the_guard() {
    let output = Output::new();
    output.write(
        "shop/show",
        &format!("echo '{}'", json!({ "values": { "root_module": { "resources": [{ "mode": "managed" }] } } })),
    );
    let order = || Vec::from_iter(output.take_log().lines().filter_map(|line| line.split(' ').nth(1))).join(" ");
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
    let output = Output::of(&[stack("a", &[], &["var.size", "t.x"]), stack("b", &[], &["module.m"])]);
    output.write("b/copied.tf", "variable \"zone\" {\n}\n");
    let args = ["-var", "size=1", "--var=zone=a=b", "-replace=t.x[0]", "-replace", "module.m.t.x", "-target=t.x"];
    output.deployment().unwrap().apply(&args).unwrap();
    assert_eq!(
        output.take_log(),
        "apply a -var size=1 -replace=t.x[0] -target=t.x\napply b --var=zone=a=b -replace module.m.t.x -target=t.x\n"
    );

    for (arg, named) in [("-var=sise=hunter2", "var.sise"), ("-replace=t.y", "t.y")] {
        let error = output.deployment().unwrap().apply(&[arg]).unwrap_err().to_string();
        assert!(error.contains(named) && !error.contains("hunter2"), "{error}");
    }
    assert_eq!(output.take_log(), "");

    for name in ["a", "b"] {
        output.write(&format!("{name}/apply"), r#"echo "$TF_CLI_ARGS_apply" >> ../log"#);
    }
    output.with_env(&[("TF_CLI_ARGS_apply", r#"-var "size=it's" -lock=false"#)]).apply(&[]).unwrap();
    assert_eq!(output.take_log(), "-var \"size=it's\" -lock=false\n'-lock=false'\n");
}

#[test]
fn a_source_keeps_its_state_where_its_reader_looks() {
    let mut shop = stack("shop", &["net"], &[]);
    shop["reads"] = json!([{ "stack": "net", "output": "terrabind_x", "path": "t.a.x" }]);
    let output = Output::of(&[stack("net", &[], &[]), shop]);
    let error = output.deployment().unwrap().apply(&["-state=other.tfstate"]).unwrap_err();
    assert!(
        matches!(&error, Error::Refused { reason, .. } if reason.contains("not where \"shop\" reads it")),
        "{error}"
    );
    assert_eq!(output.take_log(), "");
}

#[test]
fn each_stack_has_a_data_folder_of_its_own_with_the_selected_workspace() {
    let output = Output::new();
    for name in ["net", "shop"] {
        output.write(&format!("{name}/apply"), r#"echo $TF_DATA_DIR $(cat "$TF_DATA_DIR/environment") >> ../log"#);
    }
    output.write("data/environment", "staging");
    let shared = output.path("data").canonicalize().unwrap().display().to_string();
    for folder in [&shared, "../data"] {
        output.with_env(&[("TF_DATA_DIR", folder)]).apply(&[]).unwrap();
        assert_eq!(output.take_log(), format!("{shared}/stacks/net staging\n{shared}/stacks/shop staging\n"));
    }
    output.with_env(&[("TF_DATA_DIR", "own")]).apply(&[]).unwrap();
    assert_eq!(output.take_log(), "own\nown\n");
}
