//! `terrabind diff`.

use serde_json::{Value, json};

use crate::support::{KINDS, Sandbox};

fn upgrade() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", include_str!("../fixtures/upgrade/1.0.0.json"));
    sandbox.write("new.json", include_str!("../fixtures/upgrade/2.0.0.json"));
    sandbox
}

/// Each change as `kind path`, with a `!` before those that break.
fn changes(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let diff: Value =
        serde_json::from_str(&sandbox.run(&format!("diff {arguments} --json")).succeeds().printed).unwrap();
    let brief = |change: &Value| {
        let mark = if change["breaking"] == true { "!" } else { "" };
        format!("{mark}{} {}", change["kind"].as_str().unwrap(), change["path"].as_str().unwrap())
    };
    diff["changes"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn breaking_changes_come_first() {
    let expected = [
        "!removed_type p_gone",
        "!removed_member p_server.dropped",
        "!newly_required p_server.image",
        "!newly_required p_server.name",
        "!changed_type p_server.size",
        "!one_to_many p_server.disk",
        "!one_to_many p_server.zone",
        "!removed_method p_server.ip",
        "!removed_method p_server.key",
        "!tighter_bounds p_server.nic",
        "!split_shape p_server.nic",
        "deprecated p_server.legacy",
        "joined_shapes p_server.port",
        "relaxed p_server.region",
        "added_type p_fresh",
        "added_member p_server.nic.mac",
        "added_member p_server.port.udp",
    ];
    let sandbox = upgrade();
    assert_eq!(changes(&sandbox, "old.json new.json"), expected);
    assert!(changes(&sandbox, "new.json old.json").contains(&"!many_to_one p_server.disk".to_owned()));

    let text = sandbox.run("diff old.json new.json").succeeds().printed;
    assert!(text.starts_with("BREAKING: removed types\n  p_gone: `resource::Gone`\n"), "{text}");
    assert!(text.contains("p_server.nic: no longer the same type as p_worker.nic\n"), "{text}");
    assert!(text.contains("p_server.zone: String is now List<String>\n"), "{text}");
    let worker = sandbox.run("diff old.json new.json --include p_worker").succeeds().printed;
    assert_eq!(worker, "Nothing changes for Rust code.\n");
}

#[test]
fn a_schema_does_not_differ_from_itself() {
    assert_eq!(changes(&Sandbox::with_schema(KINDS), "schema.json schema.json"), [""; 0]);
}

#[test]
fn parameters_go_by_position_and_a_new_member_can_take_a_name() {
    let schema = |parameter: Value, members: &[&str]| {
        let mut attributes = json!({ "rule": { "type": ["list", ["object", { "a": "bool" }]], "optional": true } });
        members.iter().for_each(|name| attributes[name] = json!({ "type": "bool", "optional": true }));
        let provider = json!({
            "resource_schemas": { "p_a": { "block": { "attributes": attributes } } },
            "functions": { "f": { "parameters": [parameter], "return_type": "bool" } },
        });
        json!({ "format_version": "1.0", "provider_schemas": { "acme/p": provider } }).to_string()
    };
    let sandbox = Sandbox::new();
    sandbox.write("old.json", schema(json!({ "name": "a", "type": "bool" }), &[]));
    sandbox.write("new.json", schema(json!({ "name": "b", "type": "number" }), &["rule_each"]));
    let expected = ["!changed_type function.f.b", "!renamed p_a.rule", "added_member p_a.rule_each"];
    assert_eq!(changes(&sandbox, "old.json new.json"), expected);
}

#[test]
fn two_folders_are_compared_as_modules() {
    let sandbox = Sandbox::new();
    sandbox.write("v1/main.tf", "variable \"a\" { default = 1 }\noutput \"a\" { value = 1 }");
    sandbox.write("v2/main.tf", "variable \"a\" {}");
    assert_eq!(changes(&sandbox, "v1 v2"), ["!removed_member module.v2.output.a", "!newly_required module.v2.a"]);
}

#[test]
fn a_glob_needs_to_match_in_only_one_version() {
    let sandbox = upgrade();
    let expected = ["!removed_type p_gone", "added_type p_fresh"];
    assert_eq!(changes(&sandbox, "old.json new.json --include p_gone --include p_fresh"), expected);
    sandbox.run("diff old.json new.json --include p_never").exits(1).says("`p_never` matches no type");
}
