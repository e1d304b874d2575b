use std::{fs, thread};

use serde_json::Value;
use terrabind::backend::Pg;
use terrabind::prelude::*;
use terrabind_engine::Ledger;

use super::{Project, s3, stored};

const STORED: &str = r#"{"format_version":2,"//":"terrabind keeps this list of states and guarded resources. Commit it."}
{"folder":"out","stack":"a","backend":"s3","place":{"bucket":"states","key":"a"}}
{"folder":"out","stack":"a","guarded":"t.disk"}
{"folder":"out","stack":"b","backend":"s3","place":{"bucket":"states","key":"b"}}
"#;

/// As 28b2922 wrote it, which did not count a `table_name`.
const FORMAT_1: &str = r##"{"format_version":1,"//":"terrabind keeps this list of backends and guarded resources. Commit it."}
{"folder":"out","stack":"a","backend":"pg","place":{"conn_str":"#72ea755d6edd","schema_name":"s"},"was":"older"}
{"folder":"out","stack":"a","guarded":"t.gone"}
{"folder":"out","stack":"destroyed","backend":"s3","place":{"bucket":"states","key":"d"},"empty":true}
{"folder":"out","stack":"left","backend":"s3","place":{"bucket":"states","key":"l"}}
{"folder":"out","stack":"staging","backend":"s3","place":{"bucket":"states","key":"s"},"optional":true}
"##;

fn stacks() -> [Stack; 2] {
    let mut a = s3("a", "a");
    a.override_path("resource.t.disk.lifecycle.prevent_destroy", true);
    [a, s3("b", "b")]
}

#[test]
fn format_1_keeps_all_that_it_says() {
    let project = Project::new();
    project.write("terrabind-ledger.jsonl", FORMAT_1);
    let backend = Pg::new().conn_str("postgres://ci:hunter2@db.test?sslmode=disable").schema_name("s");
    assert_eq!(project.run([stored("a", backend.setting("table_name", "t"))]), ["left"]);
    assert_eq!(
        Vec::from_iter(project.text().lines().skip(1)),
        [
            r#"{"optional":"staging"}"#,
            r##"{"folder":"out","stack":"a","backend":"pg","place":{"conn_str":"#72ea755d6edd","schema_name":"s","table_name":"t"},"was":"older"}"##,
            r#"{"folder":"out","stack":"a","guarded":"t.gone"}"#,
            r#"{"folder":"out","stack":"left","backend":"s3","place":{"bucket":"states","key":"l"}}"#,
        ]
    );
}

#[test]
fn the_bytes_depend_on_the_program_alone() {
    let project = Project::new();
    project.run(stacks().into_iter().skip(1));
    project.run(stacks().into_iter().rev());
    assert_eq!(project.text(), STORED);
    assert_eq!(
        fs::metadata(project.ledger().path()).unwrap().permissions(),
        fs::metadata(project.path("Cargo.toml")).unwrap().permissions()
    );
}

#[test]
fn it_is_read_however_it_was_saved_or_merged_and_left_so() {
    let indented = STORED.lines().map(|line| format!("{:#}\n", serde_json::from_str::<Value>(line).unwrap()));
    for bytes in [
        format!("\u{feff}{}", STORED.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{STORED}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        String::from_iter(indented).into_bytes(),
        STORED.lines().rev().chain(STORED.lines()).flat_map(|line| [line, "\n\n"]).collect::<String>().into_bytes(),
    ] {
        let project = Project::new();
        project.write("terrabind-ledger.jsonl", &bytes);
        assert_eq!(project.run(stacks().into_iter().take(1)), ["b"]);
        assert_eq!(fs::read(project.ledger().path()).unwrap(), bytes);
    }
}

#[test]
fn a_damaged_or_later_one_is_an_error_and_is_never_written_over() {
    for (text, expected) in [
        (format!("{STORED}<<<<<<< HEAD\n"), "line 5 column 1. After a merge, keep the lines of both sides"),
        (STORED[..STORED.len() - 9].to_owned(), "line 4"),
        (STORED.replacen("\"place\"", "\"plaice\"", 1), "missing field `place` at line 2"),
        (format!("{STORED}7\n"), "at line 5"),
        (String::new(), "no line with a `format_version`"),
        ("{\"format_version\":3}\nanything".to_owned(), "it has format 3, not 2; upgrade terrabind"),
    ] {
        let project = Project::new();
        project.write("terrabind-ledger.jsonl", &text);
        let error = project.synthesize("out", stacks()).update().unwrap_err().to_string();
        assert!(error.contains("terrabind-ledger.jsonl") && error.contains(expected), "{error}");
        assert_eq!(project.text(), text);
    }
}

#[test]
fn no_update_is_lost_to_another() {
    let project = Project::new();
    let ledgers =
        Vec::from_iter((0..16).map(|index| index.to_string()).map(|it| project.synthesize(&it, [s3("a", &it)])));
    thread::scope(|scope| ledgers.iter().for_each(|ledger| _ = scope.spawn(|| Ledger::update(ledger).unwrap())));
    assert_eq!(project.text().lines().count(), 17);
}
