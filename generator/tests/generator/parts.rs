//! A large crate is written as parts behind one that re-exports them.

use std::process::Command;

use serde_json::{Map, json};

use crate::support::{Sandbox, schema};

/// Write-only members count towards the size, and have no getter to print.
fn large() -> Sandbox {
    let member = json!({ "type": "bool", "computed": true, "write_only": true });
    let padding: Map<_, _> = (0..25_000).map(|index| (format!("a{index}"), member.clone())).collect();
    let named = json!({ "attributes": { "name": { "type": "string", "required": true } } });
    let small = ["p_queue", "p_sql_user", "p_storage", "p_3d"].map(|name| (name, named.clone()));
    Sandbox::with_schema(schema(small.into_iter().chain([("p_padding", json!({ "attributes": padding }))])))
}

fn manifests(sandbox: &Sandbox) -> Vec<String> {
    sandbox.tree("out").into_keys().filter_map(|path| Some(path.strip_suffix("Cargo.toml")?.to_owned())).collect()
}

#[test]
fn features_with_one_initial_share_a_part() {
    let sandbox = large();
    sandbox.generate("").succeeds();
    assert_eq!(manifests(&sandbox), ["", "parts/base/", "parts/d/", "parts/p/", "parts/q/", "parts/s/"]);
    assert!(sandbox.read("out/parts/s/Cargo.toml").ends_with("[features]\nsql = []\nstorage = []\n"));
    sandbox.generate("--check").succeeds();
}

#[test]
fn a_program_names_no_part_and_builds_only_those_that_it_uses() {
    let sandbox = large();
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime");
    let arguments = ["generate", "--schema", "schema.json", "--out", "out", "--runtime", runtime];
    assert!(
        Command::new(env!("CARGO_BIN_EXE_terrabind"))
            .current_dir(sandbox.path(""))
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.write("Cargo.lock", include_str!("../../../Cargo.lock"));
    sandbox.write(
        "Cargo.toml",
        "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\nincremental = false\n\
         [dependencies]\nterrabind-p = { path = 'out', features = ['queue', 'sql'] }\n",
    );
    sandbox.write("out/parts/p/src/lib.rs", "compile_error!(\"no feature of this part is on\");");
    sandbox.write(
        "src/main.rs",
        r#"use terrabind_p::resource::{Queue, SqlUser, sql_user::SqlUserConfig};
        use terrabind_p::{PProvider, terrabind::prelude::*};
        fn main() {
            let mut stack = Stack::new("parts");
            let west = PProvider::new(&mut stack, |p| p.alias("west"));
            let queue = Queue::new(&mut stack, "jobs", |q| q.name("jobs"));
            let user = SqlUser::new(&mut stack, "worker", |_| SqlUserConfig::new().name(queue.name()).provider(&west));
            print!("{}", stack.element_to_hcl(&user).unwrap());
        }"#,
    );

    // Where the other test that builds bindings has the runtime built already.
    let target = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("scratch/target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--offline"]).current_dir(sandbox.path("")).env("CARGO_TARGET_DIR", target);
    let output = cargo.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "resource \"p_sql_user\" \"worker\" {\n  provider = p.west\n\n  name = p_queue.jobs.name\n}\n"
    );
}

#[test]
fn parts_go_when_they_are_no_longer_needed() {
    let sandbox = large();
    sandbox.generate("").succeeds();
    sandbox.generate("--exclude p_queue --check").exits(1).says("leftover: out/parts/q/Cargo.toml");
    sandbox.generate("--exclude p_queue").succeeds();
    assert!(!sandbox.path("out/parts/q").exists());

    sandbox.generate("--features false").succeeds();
    assert!(!sandbox.path("out/parts").exists());
    assert!(sandbox.path("out/src/resource/queue.rs").exists());
}

#[test]
fn a_part_finds_the_runtime_from_its_own_folder() {
    let sandbox = large();
    sandbox.write("runtime/Cargo.toml", "");
    sandbox.generate("--runtime runtime").succeeds();
    assert!(sandbox.read("out/Cargo.toml").contains("path = \"../runtime\""));
    assert!(sandbox.read("out/parts/q/Cargo.toml").contains("path = \"../../../runtime\""));
}

#[test]
fn no_crate_may_take_the_name_of_a_part() {
    let sandbox = Sandbox::with_schema(schema([("p_queue", json!({}))]));
    sandbox.generate("--name p_part-Q").exits(1).says("parts of a large crate");
    sandbox.generate("--name p-part-store").succeeds();
}

#[test]
fn a_method_that_many_types_have_is_written_once_and_one_that_differs_stays() {
    let member = json!({ "type": "bool", "computed": true, "write_only": true });
    let padding: Map<_, _> = (0..25_000).map(|index| (format!("a{index}"), member.clone())).collect();
    let zone =
        |ty| json!({ "attributes": { "zone": { "type": ty, "optional": true, "description": "Where it is." } } });
    let alike = (0..8).map(|index| (format!("p_sql_{index}"), zone("string")));
    let others = [("p_sql_odd".into(), zone("number")), ("p_padding".into(), json!({ "attributes": padding }))];
    let sandbox = Sandbox::with_schema(schema(alike.chain(others)));
    sandbox.generate("").succeeds();

    let counts = |file: &str| {
        let text = sandbox.read(&format!("out/parts/s/src/{file}.rs"));
        ["pub fn zone", "common::get_zone!();", "common::set_zone!();"].map(|part| text.matches(part).count())
    };
    assert_eq!(["common", "resource/sql_0", "resource/sql_odd"].map(counts), [[2, 0, 0], [0, 1, 1], [2, 0, 0]]);
}
