//! Three examples mean the same as what CDK for Terraform synthesizes for those stacks.

use serde_json::{Value, json};

/// A configuration with the choices of spelling taken out.
fn meaning(text: &str) -> Value {
    let mut configuration: Value = serde_json::from_str(text).unwrap();
    configuration.as_object_mut().unwrap().remove("//");
    // The reference states no provider versions.
    for provider in configuration["terraform"]["required_providers"].as_object_mut().unwrap().values_mut() {
        provider.as_object_mut().unwrap().remove("version");
    }
    respelled(configuration)
}

fn respelled(value: Value) -> Value {
    match value {
        // One block may be written with or without a list around it.
        Value::Array(mut blocks) if matches!(blocks[..], [Value::Object(_)]) => respelled(blocks.remove(0)),
        Value::Array(items) => items.into_iter().map(respelled).collect(),
        Value::Object(members) => members.into_iter().map(|(name, value)| (name, respelled(value))).collect(),
        // `.0` is the older spelling of `[0]`.
        Value::String(text) if text.starts_with("${") => text.replace(".0.", "[0].").into(),
        other => other,
    }
}

#[test]
fn only_spelling_is_ignored() {
    let same = |a, b| respelled(a) == respelled(b);
    assert!(same(json!({ "rule": [{ "key": "${a.b.0.c}" }] }), json!({ "rule": { "key": "${a.b[0].c}" } })));
    assert!(!same(json!({ "hosts": ["a"] }), json!({ "hosts": "a" })));
    assert!(!same(json!({ "ip": "10.0.0.1" }), json!({ "ip": "10[0].0.1" })));
    assert!(!same(json!([{ "a": 1 }, { "a": 2 }]), json!([{ "a": 2 }, { "a": 1 }])));
}

mod shared {
    use std::fs;

    use terrabind_e2e::{Program, repository, shared};
    use terrabind_generator::{Job, Mode, Runtime, SchemaSource};

    use super::meaning;
    use crate::programs::{admin_cluster, ingress};

    #[track_caller]
    fn assert_means_the_same(ours: &str, reference: &str) {
        let theirs = fs::read_to_string(shared(&format!("cdktf-reference/{reference}.tf.json"))).unwrap();
        let (ours, theirs) = (meaning(ours), meaning(&theirs));
        assert!(ours == theirs, "ours: {ours:#}\ntheirs: {theirs:#}");
    }

    #[test]
    fn the_ingress() {
        assert_means_the_same(&ingress::stack().to_json().unwrap(), "ingress");
    }

    #[test]
    fn the_admin_cluster() {
        assert_means_the_same(&admin_cluster::stack().to_json().unwrap(), "admin-cluster");
    }

    #[test]
    fn the_node_group_on_a_freshly_generated_crate() {
        let program = Program::new("node-group", &fs::read_to_string(repository("examples/node_group.rs")).unwrap());
        let mut job = Job::new(SchemaSource::File(shared("schemas/upcloud.json")), program.path().join("upcloud"));
        job.runtime = Runtime::AbsolutePath(repository("runtime"));
        job.run(Mode::Write).unwrap();

        program.depend_by_path("terrabind", repository("runtime")).depend_by_path("terrabind-upcloud", job.out).run();
        let synthesized = fs::read_to_string(program.path().join("terraform.out/node-group/main.tf.json")).unwrap();
        assert_means_the_same(&synthesized, "node-group");
    }
}
