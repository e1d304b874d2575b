use std::{fs, thread};

use serde_json::{Value, json};
use terrabind_engine::Ledger;

use super::{Project, s3};

/// Format 1, which every later release must read.
const STORED: &str = r#"{"format_version":1,"//":"terrabind keeps this list of backends and guarded resources. Commit it."}
{"folder":"out","stack":"a","backend":"s3","place":{"bucket":"states","key":"a"}}
{"folder":"out","stack":"a","guarded":"t.disk"}
{"folder":"out","stack":"b","backend":"s3","place":{"bucket":"states","key":"b"}}
"#;

fn stacks() -> [(&'static str, Value); 2] {
    let mut a = s3("a");
    a["resource"]["t"]["disk"] = json!({ "lifecycle": { "prevent_destroy": true } });
    [("a", a), ("b", s3("b"))]
}

#[test]
fn the_bytes_depend_on_the_program_alone() {
    let (project, [a, b]) = (Project::new(), stacks());
    project.run(std::slice::from_ref(&b));
    project.run(&[b, a]);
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
        assert_eq!(project.run(&stacks()[..1]), ["b"]);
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
        ("{\"format_version\":2}\nanything".to_owned(), "it has format 2, not 1; upgrade terrabind"),
    ] {
        let project = Project::new();
        project.write("terrabind-ledger.jsonl", &text);
        let error = project.synthesize("out", &stacks()).update().unwrap_err().to_string();
        assert!(error.contains("terrabind-ledger.jsonl") && error.contains(expected), "{error}");
        assert_eq!(project.text(), text);
    }
}

#[test]
fn no_update_is_lost_to_another() {
    let project = Project::new();
    let ledgers =
        Vec::from_iter((0..16).map(|index| index.to_string()).map(|it| project.synthesize(&it, &[("a", s3(&it))])));
    thread::scope(|scope| ledgers.iter().for_each(|ledger| _ = scope.spawn(|| Ledger::update(ledger).unwrap())));
    assert_eq!(project.text().lines().count(), 17);
}
