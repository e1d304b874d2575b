//! A program is built with bindings that match their inputs, and in a target folder of its own.

use std::process::Command;

use serde_json::json;

use super::{depend, metadata, project, sandbox};
use crate::support::{Outcome, Sandbox, schema};

/// A project whose program does nothing. It depends on none of its bindings, which the empty runtime could not compile.
fn with_entries(entries: &str) -> Sandbox {
    let sandbox = sandbox();
    project(&sandbox, "app", "", entries);
    sandbox.write("app/src/main.rs", "fn main() {}");
    sandbox
}

#[test]
fn each_kind_of_input_is_followed_and_no_synth_stops_instead() {
    let sandbox = with_entries("[modules.web]\nsource = './v1'\nout = 'generated/web'");
    let document = |key: &str| json!({ "type": "object", "properties": { key: { "type": "number" } } }).to_string();
    sandbox.write("app/values.json", document("replicas"));
    sandbox.write("app/v1/main.tf", "");
    sandbox.write("app/v2/main.tf", "");
    let manifest = sandbox.read("app/Cargo.toml");
    sandbox.at("app", "add ./values.json").succeeds();
    sandbox.write("app/Cargo.toml", manifest);
    sandbox.at("app", "synth").succeeds();

    let edits = [
        ("terrabind.toml", sandbox.read("app/terrabind.toml").replace("./v1", "./v2"), "web/src/module.rs", "./v2"),
        ("v2/main.tf", "variable \"size\" {}".to_owned(), "web/src/module.rs", "fn size"),
        ("schemas/p.json", schema([("p_added", json!({}))]), "p/src/resource/mod.rs", "Added"),
        ("values.json", document("copies"), "values/src/value.rs", "fn copies"),
    ];
    for (input, text, generated, expected) in edits {
        let folder = format!("generated/{}", generated.split('/').next().unwrap());
        sandbox.write(&format!("app/{input}"), text);
        sandbox.at("app", "list --no-synth").exits(1).says(&format!("the bindings in {folder} do not match"));
        sandbox.at("app", "synth").succeeds().says(&folder);
        assert!(sandbox.read(&format!("app/generated/{generated}")).contains(expected), "{input}");
        assert!(!sandbox.at("app", "synth").succeeds().message.contains("generated/"), "{input}");
    }

    sandbox.write("app/schemas/p.json", "{");
    sandbox.at("app", "synth").exits(1).says("cannot bring generated/p up to date").says("`terrabind add p`");
}

#[test]
fn the_cache_hides_no_change_in_a_module_that_another_calls() {
    let sandbox = with_entries("[modules.web]\nsource = './web'\nout = 'generated/web'");
    sandbox.append("app/schemas/p.json", &" ".repeat(200_000));
    let outer = "module \"inner\" { source = \"../inner\" }\noutput \"port\" { value = module.inner.port }";
    sandbox.write("app/web/main.tf", outer);
    for (value, getter) in [("8080", "Token<Number>"), ("true", "Token<bool>")] {
        sandbox.write("app/inner/main.tf", format!("output \"port\" {{ value = {value} }}"));
        ["schemas/p.json", "web/main.tf", "inner/main.tf"].iter().for_each(|it| sandbox.settle(&format!("app/{it}")));
        sandbox.at("app", "generate").succeeds();
        assert_eq!(sandbox.tree("cache/generated").len(), 2);
        assert!(sandbox.read("app/generated/web/src/module.rs").contains(&format!("fn port(&self) -> {getter}")));
    }
}

#[test]
fn a_crate_that_is_left_behind_by_a_new_out_is_refused() {
    let sandbox = with_entries("");
    sandbox.append("app/Cargo.toml", "terrabind-p = { path = 'generated/p' }\n");
    sandbox.at("app", "generate").succeeds();
    sandbox.write("app/terrabind.toml", sandbox.read("app/terrabind.toml").replace("generated/p", "bindings/p"));
    sandbox.at("app", "synth").exits(1).says("takes terrabind-p from generated/p").says("into bindings/p");
}

#[test]
fn pins_are_checked_before_the_program_runs_and_without_it() {
    let sandbox = sandbox();
    project(&sandbox, "library", "--lib", "version = '1.0.0'");
    sandbox.write("library/src/lib.rs", "use terrabind_p::resource::Queue;");
    sandbox.at("library", "sync").succeeds();
    sandbox.run("init app --runtime runtime").succeeds();
    depend(&sandbox, "app", "library");
    sandbox.at("app", "sync").succeeds();

    sandbox.write("library/terrabind.toml", sandbox.read("library/terrabind.toml").replace("1.0.0", "2.0.0"));
    for command in ["synth", "list --no-synth"] {
        sandbox.at("app", command).exits(1).says("library pins 2.0.0");
    }
    assert!(!sandbox.path("app/target").exists());
}

#[test]
fn namesakes_that_share_a_target_folder_each_run_their_own_program() {
    let (sandbox, stages) = (sandbox(), ["staging", "production"]);
    for stage in stages {
        sandbox.run(&format!("init {stage}/infra --runtime runtime")).succeeds();
        sandbox.write(&format!("{stage}/infra/src/main.rs"), format!("fn main() {{ println!(\"I am {stage}\") }}"));
    }
    for variable in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
        for stage in stages {
            let mut synth = sandbox.command(&format!("{stage}/infra"), "synth");
            Outcome::of(synth.env(variable, sandbox.path(variable))).succeeds().says(&format!("I am {stage}"));
        }
    }
}

#[test]
fn a_run_does_what_sync_would_unless_it_is_locked() {
    let sandbox = with_entries("include = ['p_queue']");
    // Large enough for the cache, which must not hide a new name.
    sandbox.append("app/schemas/p.json", &" ".repeat(200_000));
    sandbox.settle("app/schemas/p.json");
    // Cargo builds no bindings for this target, and the empty runtime could not compile them.
    sandbox.append("app/Cargo.toml", "[target.'cfg(any())'.dependencies]\nterrabind-p = { path = 'generated/p' }\n");
    let uses = |name: &str| {
        sandbox.write("app/src/main.rs", format!("#[cfg(any())] use terrabind_p::resource::{name};\nfn main() {{}}"));
    };
    uses("Queue");
    sandbox.at("app", "synth").succeeds();
    assert!(!sandbox.at("app", "synth --locked").succeeds().message.contains("sync"));

    uses("Server");
    let before = sandbox.read("app/terrabind.toml");
    sandbox.at("app", "synth --locked").exits(1).says("--locked forbids").says("generate p_server in p");
    assert_eq!(sandbox.read("app/terrabind.toml"), before);
    sandbox.at("app", "synth").succeeds().says("Ran `terrabind sync`").says("generate p_server in p");
    assert!(sandbox.path("app/generated/p/src/resource/server.rs").exists());
    sandbox.at("app", "sync --check").succeeds();
}

/// With the unpacked packages of an empty runtime and an empty preview.
fn with_unpacked_packages() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, dependencies) in [("", ""), ("-hcl", ""), ("-preview", "terrabind = '0.2'\nterrabind-hcl = '0.2'")] {
        let manifest =
            format!("[package]\nname = 'terrabind{name}'\nversion = '0.2.0'\n[dependencies]\n{dependencies}");
        sandbox.write(&format!("terrabind{name}-0.2.0/Cargo.toml"), manifest);
        sandbox.write(&format!("terrabind{name}-0.2.0/src/lib.rs"), "pub fn run() {} pub struct Preview;");
    }
    sandbox.run("init app --runtime ./terrabind-0.2.0").succeeds();
    sandbox
}

#[test]
fn the_preview_comes_from_beside_the_runtime() {
    for program in ["fn main() { terrabind_preview::run() }", "use terrabind_preview::*; fn main() { run() }"] {
        let sandbox = with_unpacked_packages();
        sandbox.write("app/src/main.rs", program);
        sandbox.at("app", "synth").succeeds().says("depend on terrabind-preview");
        sandbox.at("app", "sync --check").succeeds();
    }
}

#[test]
fn a_library_gets_the_programs_preview() {
    let sandbox = with_unpacked_packages();
    sandbox.run("init rules --lib --runtime ./terrabind-0.2.0").succeeds();
    sandbox.write("rules/src/lib.rs", "pub fn judge(_: terrabind_preview::Preview) {}");
    sandbox.at("rules", "sync").succeeds().says("depend on terrabind-preview");
    sandbox.at("rules", "sync --check").succeeds();
    assert!(sandbox.read("rules/Cargo.toml").contains("terrabind-preview = { version = \">=0.1\" }"));
    assert!(metadata(&sandbox, "rules")["packages"].to_string().contains("terrabind-hcl"));

    depend(&sandbox, "app", "rules");
    for program in ["fn main() { _ = rules::judge; }", "fn main() { rules::judge(terrabind_preview::Preview) }"] {
        sandbox.write("app/src/main.rs", program);
        sandbox.at("app", "synth").succeeds();
        sandbox.at("app", "sync --check").succeeds();
    }
}

#[test]
fn a_preview_from_another_revision_brings_no_second_runtime() {
    let sandbox = Sandbox::new();
    sandbox.write("own/Cargo.toml", "[workspace]\nmembers = ['runtime', 'preview']");
    for (folder, name, dependencies) in [("runtime", "", ""), ("preview", "-preview", "terrabind.path = '../runtime'")]
    {
        let manifest =
            format!("[package]\nname = 'terrabind{name}'\nversion = '0.2.0'\n[dependencies]\n{dependencies}");
        sandbox.write(&format!("own/{folder}/Cargo.toml"), manifest);
        sandbox.write(&format!("own/{folder}/src/lib.rs"), "pub struct Stack;");
    }
    let commit = "git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty";
    let script = format!("git init -q && git add -A && {commit} && git tag old && {commit} && git tag new");
    Outcome::of(Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("own"))).succeeds();
    let url = format!("file://{}", sandbox.path("own").display());

    let dependencies = format!("terrabind = '0.2'\nterrabind-preview = {{ git = '{url}', rev = 'old' }}");
    sandbox.write("rules/Cargo.toml", format!("[package]\nname = 'rules'\n[dependencies]\n{dependencies}"));
    sandbox.write("rules/src/lib.rs", "");
    sandbox.run(&format!("init app --runtime {url}#new")).succeeds();
    depend(&sandbox, "app", "rules");
    sandbox.write("app/src/main.rs", "fn main() {}");
    for command in ["synth", "sync --check"] {
        let mut command = sandbox.command("app", command);
        Outcome::of(command.env_remove("CARGO_NET_OFFLINE").env("CARGO_HOME", sandbox.path("cargo"))).succeeds();
    }
    assert_eq!(sandbox.read("app/Cargo.lock").matches("name = \"terrabind\"").count(), 1);
}

#[test]
fn a_module_that_has_moved_is_added_anew_as_the_error_says() {
    let sandbox = with_entries("[modules.web]\nsource = './v1'\nout = 'generated/web'");
    sandbox.write("app/v2/main.tf", "");
    sandbox.at("app", "synth").exits(1).says("`terrabind add ./FOLDER --name web`");
    sandbox.at("app", "add ./v2 --name web").succeeds();
    assert!(sandbox.read("app/terrabind.toml").contains("./v2"));
}
