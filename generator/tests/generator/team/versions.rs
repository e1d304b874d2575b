//! The command, the runtime and the bindings have one version.

use std::process::Command;

use super::{RUNTIME, depend, metadata, project, sandbox};
use crate::support::{Outcome, Sandbox, schema_of_names};

#[track_caller]
fn names_both_versions(outcome: Outcome) {
    let outcome = outcome.exits(1).says("command has version 0.2.0").says("has version 0.1").says("`terrabind sync`");
    assert_eq!(outcome.message.matches("error").count(), 1, "{}", outcome.message);
}

#[test]
fn a_runtime_of_another_version_stops_each_command_before_it_writes() {
    let sandbox = sandbox();
    project(&sandbox, "app", "", "");
    sandbox.write("app/net/main.tf", "");
    sandbox.write("runtime/Cargo.toml", RUNTIME.replace("0.2.0", "0.1.0"));
    let before = sandbox.tree("");
    for command in ["sync", "generate", "add ./net", "synth", "list --no-synth", "init ../new --runtime ../runtime"] {
        names_both_versions(sandbox.at("app", command));
    }
    names_both_versions(sandbox.at("app", "generate --schema schemas/p.json --out p --runtime 0.1"));
    assert!(sandbox.tree("") == before);
}

#[test]
fn the_runtime_in_cargo_toml_counts_too() {
    let sandbox = sandbox();
    project(&sandbox, "app", "", "");
    sandbox.write("old/Cargo.toml", RUNTIME.replace("0.2.0", "0.1.0"));
    sandbox.write("app/Cargo.toml", sandbox.read("app/Cargo.toml").replace("../runtime", "../old"));
    names_both_versions(sandbox.at("app", "synth"));
}

#[test]
fn a_runtime_in_git_is_fetched_for_its_version() {
    let sandbox = sandbox();
    let commit = |version: &str| {
        sandbox.write("runtime/Cargo.toml", RUNTIME.replace("0.2.0", version));
        let script = format!(
            "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a && git tag v{version}"
        );
        Outcome::of(Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("runtime"))).succeeds();
    };
    commit("0.1.0");
    commit("0.2.0");
    let url = format!("file://{}", sandbox.path("runtime").display());
    sandbox.run(&format!("init app --runtime {url}#v0.1.0")).succeeds();
    let sync = || {
        let mut sync = sandbox.command("app", "sync");
        Outcome::of(sync.env_remove("CARGO_NET_OFFLINE").env("CARGO_HOME", sandbox.path("cargo")))
    };
    names_both_versions(sync());

    for file in ["app/Cargo.toml", "app/terrabind.toml"] {
        sandbox.write(file, sandbox.read(file).replace("v0.1.0", "v0.2.0"));
    }
    sync().succeeds();
}

#[test]
fn sync_upgrades_the_requirements_that_0_1_wrote() {
    let sandbox = sandbox();
    project(
        &sandbox,
        "library",
        "--lib",
        "[modules.net]\nsource = './net'\nout = 'generated/net'\ntyped_outputs = true",
    );
    sandbox.write("library/net/main.tf", "");
    sandbox.write("library/src/lib.rs", "use terrabind_p::resource::Queue; use terrabind_net::Net;");
    sandbox.at("library", "sync").succeeds();
    sandbox.run("init app --runtime runtime").succeeds();
    depend(&sandbox, "app", "library");
    sandbox.at("app", "sync").succeeds();
    let upgraded = sandbox.read("app/Cargo.toml");

    for (path, bytes) in sandbox.tree("").into_iter().filter(|(path, _)| !path.starts_with("runtime/")) {
        sandbox.write(&path, String::from_utf8(bytes).unwrap().replace(">=0.2", "0.1.0").replace("0.2.0", "0.1.0"));
    }
    sandbox.at("app", "sync").succeeds().says("Cargo.toml: require version >=0.2 of terrabind");
    assert_eq!(sandbox.read("app/Cargo.toml"), upgraded);
    sandbox.at("library", "sync").succeeds();
    for folder in ["app", "library"] {
        metadata(&sandbox, folder);
        sandbox.at(folder, "sync --check").succeeds();
    }
}

#[test]
fn bindings_of_another_version_stop_the_compiler_with_the_remedy() {
    let target = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("scratch/target");
    let as_of_0_1 = |text: &str| {
        let lines = text.lines().filter(|line| !line.contains("generated_by!"));
        Vec::from_iter(lines).join("\n").replace("__generated", "__v1")
    };
    let as_of_0_3 = |text: &str| text.replace("0.2.0", "0.3.0").replace("rt::root!", "rt::unknown!");
    for (version, rewrite) in [("0.1.0", &as_of_0_1 as &dyn Fn(&str) -> String), ("0.3.0", &as_of_0_3)] {
        let sandbox = Sandbox::with_schema(schema_of_names((0..20).map(|index| format!("p_type{index}"))));
        sandbox.generate("--name outdated").succeeds();
        for (path, bytes) in sandbox.tree("out/src") {
            sandbox.write(&format!("out/src/{path}"), rewrite(&String::from_utf8(bytes).unwrap()));
        }
        sandbox.append("out/Cargo.toml", "[workspace]\n[profile.dev]\ndebug = false\nincremental = false\n");
        sandbox.write("out/Cargo.lock", include_str!("../../../../Cargo.lock"));
        let mut build = Command::new(env!("CARGO"));
        build.args(["build", "--quiet", "--offline"]).current_dir(sandbox.path("out")).env("CARGO_TARGET_DIR", &target);
        let message = Outcome::of(&mut build).exits(101).says("due to 2 previous errors").message;
        let expected = format!(
            "error: terrabind {version} generated these bindings, but the runtime has version 0.2.0. Run `terrabind sync`"
        );
        assert!(message.starts_with(&expected), "{message}");
    }
}
