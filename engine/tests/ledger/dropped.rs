//! Stacks that have left the program, or their backends.

use std::fs;

use terrabind::backend::{Gcs, Local, S3};
use terrabind::prelude::*;

use super::{DEPLOYED, DESTROYED, Project, plain, s3, stored};

const NONE: [&str; 0] = [];

#[test]
fn a_stack_is_pointed_out_until_it_returns_or_is_forgotten() {
    let project = Project::new();
    assert_eq!(project.run([s3("a", "a"), s3("b", "b")]), NONE);
    let before = project.text();
    assert_eq!(project.run([]), ["a", "b"]);
    let clone = project.fresh_clone();
    assert_eq!(clone.run([s3("a", "a")]), ["b"]);
    assert_eq!(clone.text(), before);

    let message = clone.ledger().dropped().unwrap()[0].to_string();
    assert!(
        message.contains(r#"s3 backend with bucket "states", key "b""#) && message.contains("`terrabind forget b`")
    );
    assert!(clone.ledger().forget("a").unwrap_err().to_string().contains(r#"have left the program: "b""#));
    clone.ledger().forget("b").unwrap();
    assert_eq!(clone.run([s3("a", "a")]), NONE);
    assert_eq!(clone.run([]), ["a"]);
}

#[test]
fn it_is_the_place_that_counts() {
    let renamed = |key| {
        let mut stack = s3("new", key);
        stack.renamed_from("a");
        stack
    };
    for (later, dropped) in [
        (s3("new", "a"), &NONE[..]),
        (renamed("a"), &NONE),
        (stored("a", S3::new().bucket("states").key("a").region("north").profile("me")), &NONE),
        (s3("a", "other"), &["a"]),
        (s3("new", "new"), &["a"]),
        (renamed("new"), &["new"]),
        (stored("a", Gcs::new().bucket("states").prefix("a")), &["a"]),
        (plain("a"), &["a"]),
    ] {
        let project = Project::new();
        project.run([s3("a", "a")]);
        assert_eq!(project.run([later]), dropped);
    }
}

#[test]
fn backends_that_the_program_leaves_incomplete_are_known_by_their_stacks() {
    let (project, partial) = (Project::new(), |name| stored(name, S3::new().bucket("states")));
    project.run(["a", "b"].map(partial));
    assert_eq!(project.run(["a", "c"].map(partial)), ["b"]);
}

#[test]
fn stacks_that_come_and_go_are_settled_for_good() {
    let (project, program) = (Project::new(), |stage: &str| [s3("dns", "dns"), s3(&format!("app-{stage}"), stage)]);
    project.run(program("staging"));
    assert_eq!(project.run(program("production")), ["app-staging"]);
    project.ledger().mark_optional("app").unwrap_err();
    project.ledger().mark_optional("app-*").unwrap();
    let before = project.text();
    assert_eq!(["staging", "production", "new"].map(|stage| project.run(program(stage))), [NONE; 3]);
    assert_eq!(project.text(), before);
    assert_eq!(project.run([]), ["dns"]);
}

#[test]
fn each_output_folder_has_its_own_stacks() {
    let project = Project::new();
    project.run_in("out/one", [s3("a", "one"), s3("b", "b")]);
    assert_eq!(project.run_in("out/two", [s3("a", "two")]), NONE);
    let after_writing_two =
        project.synthesize("out/two", [s3("a", "two")]).after_writing([project.path("out/two")].into());
    assert_eq!(after_writing_two.dropped().unwrap().len(), 2);
    project.synthesize("out/one", [s3("a", "one")]);
    assert_eq!(project.run_in("out/two", [s3("a", "two"), s3("b", "b")]), NONE);

    let clone = project.fresh_clone();
    assert_eq!(clone.run_in("renamed", [s3("a", "two"), s3("b", "b")]), ["a"]);
    assert!(!clone.text().contains("out/two") && clone.text().contains("out/one"));
}

#[test]
fn a_local_state_speaks_for_itself_where_it_is_at_hand() {
    let project = Project::new();
    project.write("a.tfstate", DEPLOYED);
    project.run([stored("a", Local::new().path(project.path("a.tfstate").to_str().unwrap()))]);
    assert!(project.text().contains(r#""backend":"local","place":{"path":"a.tfstate"}}"#));
    assert_eq!(project.run([]), ["a"]);
    assert_eq!(project.fresh_clone().run([]), ["a"]);
    project.write("a.tfstate", DESTROYED);
    assert_eq!(project.run([]), NONE);
}

#[test]
fn the_state_that_a_migration_left_behind_says_nothing_of_the_new_place() {
    let project = Project::new();
    let moved = || stored("a", Local::new().path(project.path("a.tfstate").to_str().unwrap()));
    project.write("out.state/a/terraform.tfstate", DEPLOYED);
    project.write("a.tfstate", DEPLOYED);
    assert_eq!(project.run([moved()]), ["a"]);
    project.ledger().forget("a").unwrap();
    assert_eq!(project.run([moved()]), NONE);

    project.write("a.tfstate", DESTROYED);
    assert_eq!(project.run([]), NONE);
    let clone = project.fresh_clone();
    assert_eq!(clone.run([]), NONE);
    assert_eq!(clone.text(), project.text());
}

#[test]
fn a_path_in_the_output_folder_stands_for_the_state_folder() {
    let project = Project::new();
    let relative = || stored("a", Local::new().path("terraform.tfstate"));
    project.write("out.state/a/terraform.tfstate", DEPLOYED);
    assert_eq!(project.run([relative()]), NONE);
    assert_eq!(project.run([]), ["a"]);
    assert_eq!(project.run([plain("a")]), NONE);
}

#[test]
fn a_state_in_the_state_folder_is_found_without_a_ledger() {
    for (file, content) in [("terraform.tfstate.d/dev/terraform.tfstate", DEPLOYED), ("terraform.tfstate", "encrypted")]
    {
        let project = Project::new();
        project.write(&format!("out.state/old/{file}"), content);
        assert_eq!(project.run([plain("new")]), ["old"]);
        assert_eq!(project.run([s3("old", "old")]), ["old"]);
        project.ledger().forget("old").unwrap();
        assert_eq!(project.run([s3("old", "old")]), NONE);
        assert!(project.path("out.state/old").join(file).exists());
    }
}

#[test]
fn a_renamed_stack_takes_its_entries_along() {
    let (project, mut old, mut new) = (Project::new(), plain("old"), plain("new"));
    old.override_path("resource.t.disk.lifecycle.prevent_destroy", true);
    new.renamed_from("old");
    project.write("out.state/old/terraform.tfstate", DEPLOYED);
    project.run([old]);
    let clone = project.fresh_clone();
    assert_eq!(clone.run([new]), NONE);
    assert_eq!(clone.text(), project.text().replace("\"old", "\"new").replace("/old", "/new"));

    clone.ledger().forget_guard("new", "t.dsik").unwrap_err();
    clone.ledger().forget_guard("new", "t.disk").unwrap();
    assert!(project.text().contains("t.disk") && !clone.text().contains("t.disk"));
}

#[test]
fn there_is_no_file_while_there_is_nothing_to_lose_and_none_in_a_project_for_its_tests() {
    let (project, mut only_outputs) = (Project::new(), Stack::new("a"));
    only_outputs.backend(S3::new().key("a"));
    project.run([only_outputs, stored("b", Local::new()), plain("c")]);
    project.write("target/CACHEDIR.TAG", "");
    project.run_in("target/test", [s3("a", "a")]);
    assert!(fs::exists(project.path("target/test/terrabind-ledger.jsonl")).unwrap());
    assert!(!project.ledger().path().exists());
}
