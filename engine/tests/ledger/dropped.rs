use std::fs;

use serde_json::json;

use super::{Project, s3, stored};

const NONE: [&str; 0] = [];

#[test]
fn a_stack_is_pointed_out_until_it_returns_or_is_forgotten() {
    let project = Project::new();
    assert_eq!(project.run(&[("a", s3("a")), ("b", s3("b"))]), NONE);
    let before = project.text();
    assert_eq!(project.run(&[]), ["a", "b"]);
    let clone = project.fresh_clone();
    assert_eq!(clone.run(&[("a", s3("a"))]), ["b"]);
    assert_eq!(clone.text(), before);

    let message = clone.ledger().dropped().unwrap()[0].to_string();
    assert!(
        message.contains(r#"s3 backend with bucket "states", key "b""#) && message.contains("`terrabind forget b`")
    );
    assert!(clone.ledger().forget("a").unwrap_err().to_string().ends_with(r#"has left the program is: "b""#));
    clone.ledger().forget("b").unwrap();
    assert_eq!(clone.run(&[("a", s3("a"))]), NONE);
    assert_eq!(clone.run(&[]), ["a"]);
}

#[test]
fn it_is_the_place_that_counts() {
    let in_region = stored(json!({ "s3": { "bucket": "states", "key": "a", "region": "north", "profile": "me" } }));
    let without_backend = json!({ "resource": { "t": { "a": {} } } });
    for (later, dropped) in [
        (("renamed", s3("a")), &NONE[..]),
        (("a", in_region), &NONE),
        (("a", s3("other")), &["a"]),
        (("renamed", s3("renamed")), &["a"]),
        (("a", stored(json!({ "gcs": { "bucket": "states", "prefix": "a" } }))), &["a"]),
        (("a", without_backend), &["a"]),
    ] {
        let project = Project::new();
        project.run(&[("a", s3("a"))]);
        assert_eq!(project.run(std::slice::from_ref(&later)), dropped, "{later:?}");
    }
}

#[test]
fn backends_that_the_program_leaves_incomplete_are_known_by_their_stacks() {
    let (project, partial) = (Project::new(), || stored(json!({ "s3": { "bucket": "states" } })));
    project.run(&[("a", partial()), ("b", partial())]);
    assert_eq!(project.run(&[("a", partial()), ("c", partial())]), ["b"]);
}

#[test]
fn stacks_that_come_and_go_are_settled_for_good() {
    let project = Project::new();
    let [staging, production] = ["staging", "production"].map(|key| [("dns", s3("dns")), ("app", s3(key))]);
    project.run(&staging);
    assert_eq!(project.run(&production), ["app"]);
    project.ledger().mark_optional("app").unwrap();
    project.ledger().mark_optional("ap").unwrap_err();
    let before = project.text();
    assert_eq!([&staging, &production, &staging].map(|stacks| project.run(stacks)), [NONE; 3]);
    assert_eq!(project.text(), before);
    assert_eq!(project.run(&[]), ["dns"]);
}

#[test]
fn each_output_folder_has_its_own_stacks() {
    let project = Project::new();
    project.run_in("out/one", &[("a", s3("one")), ("b", s3("b"))]);
    assert_eq!(project.run_in("out/two", &[("a", s3("two"))]), NONE);
    project.synthesize("out/one", &[("a", s3("one"))]);
    assert_eq!(project.run_in("out/two", &[("a", s3("two")), ("b", s3("b"))]), NONE);

    let clone = project.fresh_clone();
    assert_eq!(clone.run_in("renamed", &[("a", s3("two")), ("b", s3("b"))]), ["a"]);
    assert!(!clone.text().contains("out/two") && clone.text().contains("out/one"));
}

#[test]
fn a_local_state_speaks_for_itself_where_it_is_at_hand() {
    let project = Project::new();
    let stacks = [("a", stored(json!({ "local": { "path": project.path("a.tfstate") } })))];
    project.run(&stacks);
    assert!(project.text().contains(r#""path":"a.tfstate""#));
    assert_eq!(project.fresh_clone().run(&[]), NONE);

    project.write("a.tfstate", r#"{"resources": [{"mode": "managed"}]}"#);
    assert_eq!(project.run(&[]), ["a"]);
    assert_eq!(project.fresh_clone().run(&[]), ["a"]);
    project.write("a.tfstate", r#"{"resources": [{"mode": "data"}]}"#);
    assert_eq!(project.run(&[]), NONE);
}

#[test]
fn there_is_no_file_while_there_is_nothing_to_lose_and_none_in_a_project_for_its_tests() {
    let project = Project::new();
    let only_outputs =
        json!({ "terraform": { "backend": { "s3": { "key": "a" } } }, "output": { "o": { "value": 1 } } });
    project.run(&[("a", only_outputs), ("b", stored(json!({ "local": {} })))]);
    project.write("target/CACHEDIR.TAG", "");
    project.run_in("target/test", &[("a", s3("a"))]);
    assert!(fs::exists(project.path("target/test/terrabind-ledger.jsonl")).unwrap());
    assert!(!project.ledger().path().exists());
}
