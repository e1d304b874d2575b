//! Several stacks, with `sh` for an engine as in `../scripted.rs`.
#![cfg(unix)]

mod arguments;
mod init;
mod scheduling;
mod summaries;
mod support;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;
use terrabind_engine::{Error, Operation};

use self::support::Output;

#[test]
fn an_attached_run_keeps_the_order_and_approves_nothing() {
    let output = Output::new();
    assert_eq!([output.attach(Operation::Apply), output.attach(Operation::Destroy)], [0; 2]);
    assert_eq!(output.log(), "apply net -x\napply shop -x\ndestroy shop -x\ndestroy net -x\n");
}

#[test]
fn a_failure_ends_the_run_but_a_plan_with_changes_does_not() {
    let output = Output::new();
    output.write("net/apply", "exit 2");
    output.write("net/plan", "exit 2");
    assert_eq!([output.attach(Operation::Apply), output.attach(Operation::Plan)], [2; 2]);
    output.write("shop/init", "exit 3");
    output.write("shop/main.tf", "");
    assert_eq!(output.attach(Operation::Destroy), 3);
    assert_eq!(output.log(), "plan shop -x\n");
}

#[test]
fn init_gets_the_variables_but_leaves_what_is_no_plain_file() {
    let output = Output::new();
    output.write("net/init", "echo $* >> ../log");
    output.write("net/apply", "");
    output.write("a.tfvars", "");
    let net = output.deployment().unwrap().only(&["net"]).unwrap().init_args(&["-upgrade"]);
    let args = ["-var", "a=1", "-lock=false", "--var-file=../a.tfvars", "-var-file", "/dev/null", "-var=b=2", "saved"];
    net.apply(&args).unwrap();
    net.attach(&Operation::Apply, &args.map(Into::into)).unwrap();
    assert_eq!(output.log(), "-input=false -no-color -upgrade -var a=1 --var-file=../a.tfvars -var=b=2\n".repeat(2));
}

#[test]
fn nothing_starts_after_an_interrupt() {
    let output = Output::new();
    let error = output.deployment().unwrap().interrupted_by(Arc::new(AtomicBool::new(true))).apply(&[]).unwrap_err();
    assert!(matches!(error, Error::Interrupted { stack, .. } if stack == "net"));
    assert_eq!(output.log(), "");
}

#[test]
fn a_stack_is_not_destroyed_under_one_that_is_deployed() {
    let output = Output::new();
    let net = output.deployment().unwrap().only(&["net"]).unwrap();
    let state =
        |mode| json!({ "values": { "root_module": { "child_modules": [{ "resources": [{ "mode": mode }] }] } } });
    output.write("shop/show", &format!("echo '{}'", state("managed")));
    assert!(matches!(net.destroy(&[]), Err(Error::StillNeeded { dependent, .. }) if dependent == "shop"));
    output.write("shop/show", &format!("test $3 = -var=key=k && echo '{}'", state("managed")));
    assert!(matches!(net.destroy(&["-var=key=k"]), Err(Error::StillNeeded { .. })));
    output.write("shop/show", r#"echo '{"format_version": "2.0"}'"#);
    assert!(matches!(net.destroy(&[]), Err(Error::Unreadable { .. })));
    assert_eq!(output.log(), "");

    output.write("shop/show", &format!("echo '{}'", state("data")));
    net.destroy(&[]).unwrap();
    assert_eq!(output.log(), "destroy net -input=false -no-color -auto-approve\n");
}

#[test]
fn errors_name_the_rust_line_the_stack_or_the_manifest() {
    let output = Output::new();
    output.write("net/apply", r"printf 'Error: No\n\n  with t.a[0],\n\n' >&2; exit 1");
    let error = output.deployment().unwrap().apply(&[]).unwrap_err().to_string();
    assert!(error.ends_with("with t.a[0],\n\n  t.a is declared at src/main.rs:7:5"), "{error}");

    let error = output.deployment().unwrap().only(&["shpo"]).unwrap_err().to_string();
    assert_eq!(error, "there is no stack \"shpo\", only net, shop");

    for (manifest, remedy) in [(r#"{"format_version": 2}"#, "upgrade terrabind"), ("{", "synthesize again")] {
        output.write("terrabind-manifest.json", manifest);
        assert!(output.deployment().unwrap_err().to_string().ends_with(remedy));
    }
}

#[test]
fn init_gets_its_own_arguments_and_debug_hides_them() {
    let output = Output::new();
    output.write("net/init", "echo $0 $* >> ../log");
    let deployment = output.deployment().unwrap().only(&["net"]).unwrap().init_args(&["-backend-config=token=hunter2"]);
    deployment.apply(&[]).unwrap();
    assert_eq!(output.log().lines().next(), Some("init -input=false -no-color -backend-config=token=hunter2"));
    assert!(!format!("{deployment:?}").contains("hunter2"));
}
