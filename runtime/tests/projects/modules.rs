use terrabind::Module;
use terrabind::prelude::*;

use crate::read_json;

#[test]
fn a_local_source_is_named_from_the_output_folder() {
    let project = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let mut stack = Stack::new("shop");
    Module::new(&mut stack, "local", |m| m.source("./tests/../tests"));
    Module::new(&mut stack, "remote", |m| m.source("acme/network/aws").version("~> 1.0"));
    let out = project.path().join("deep/out");
    stack.synth(&out).unwrap();

    let modules = read_json(out.join("main.tf.json"))["module"].take();
    let source = modules["local"]["source"].as_str().unwrap();
    assert!(source.starts_with("../") && out.join(source).join("projects/modules.rs").exists(), "{source}");
    assert_eq!(modules["remote"], serde_json::json!({ "source": "acme/network/aws", "version": "~> 1.0" }));
}

#[test]
fn an_input_cannot_pass_for_a_meta_argument() {
    let mut stack = Stack::new("shop");
    Module::new(&mut stack, "a", |m| m.source("./a").input("count", 2));
    assert_eq!(stack.to_json().unwrap_err().problems()[0].address(), "module.a.count");
}
