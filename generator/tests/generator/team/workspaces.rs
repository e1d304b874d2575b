//! `init` and the other commands in a cargo workspace.

use super::{RUNTIME, depend, entry, features, metadata, sandbox};
use crate::support::Sandbox;

/// In `shop/`, with the member `web`.
fn workspace(members: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("shop/Cargo.toml", format!("[workspace]\nresolver = '3'\nmembers = [{members}] # all\n"));
    sandbox.write("shop/web/Cargo.toml", "[package]\nname = 'web'\nedition = '2024'\n");
    sandbox.write("shop/web/src/main.rs", "fn main() {}");
    sandbox
}

fn members(sandbox: &Sandbox, folder: &str) -> String {
    let metadata = metadata(sandbox, folder);
    let is_member =
        |package: &&serde_json::Value| metadata["workspace_members"].as_array().unwrap().contains(&package["id"]);
    let members = metadata["packages"].as_array().unwrap().iter().filter(is_member);
    Vec::from_iter(members.filter_map(|package| package["name"].as_str())).join(" ")
}

#[test]
fn a_new_package_joins_if_it_is_listed_or_asked_to_and_the_workspace_resolves() {
    for (listed, arguments, expected) in [
        ("'web'", "shop/infra", "web"),
        ("'web'", "shop/infra --workspace", "infra web"),
        ("'web', './infra/'", "shop/infra", "infra web"),
        ("'web', 'crates/*'", "shop/crates/infra --lib", "infra web"),
        ("'web', 'crates/*'", "shop/crates/group/infra", "web"),
        ("'web', 'crates/*'", "shop/crates/group/infra --workspace", "infra web"),
        ("'*'", "shop/infra --lib", "infra web"),
    ] {
        let sandbox = workspace(listed);
        sandbox.run(&format!("init {arguments} --runtime runtime")).succeeds();
        assert_eq!(members(&sandbox, "shop"), expected, "{listed}: {arguments}");
        assert!(members(&sandbox, arguments.split(' ').next().unwrap()).contains("infra"));
        assert_eq!(sandbox.path("shop/terrabind.toml").exists(), expected != "web");
        assert!(sandbox.read("shop/Cargo.toml").contains("] # all\n"));
    }
}

#[test]
fn what_cannot_join_changes_nothing() {
    let sandbox = workspace("'web'");
    let before = sandbox.tree("");
    sandbox.run("init shop/crates/web --workspace --runtime runtime").exits(1).says("has a package web");
    sandbox.run("init alone --workspace --runtime runtime").exits(1).says("no workspace above");
    sandbox.run("init shop/infra --workspace --runtime nowhere").exits(1);
    assert!(sandbox.tree("") == before);
}

#[test]
fn a_vendored_runtime_is_excluded() {
    let sandbox = Sandbox::new();
    sandbox.write("app/vendor/terrabind/Cargo.toml", "[workspace]\nmembers = ['runtime']\n");
    sandbox.write("app/vendor/terrabind/runtime/Cargo.toml", RUNTIME.replace("[workspace]", ""));
    sandbox.write("app/vendor/terrabind/runtime/src/lib.rs", "");
    sandbox.at("app", "init . --runtime vendor/terrabind/runtime").succeeds();
    assert_eq!(members(&sandbox, "app"), "app");
}

#[test]
fn members_share_one_set_of_crates() {
    let sandbox = workspace("'web', 'infra/*'");
    sandbox.run("init shop/infra/prod --runtime runtime").succeeds();
    sandbox.run("init shop/infra/parts --lib --runtime 0.2").succeeds().says("shop/terrabind.toml");
    depend(&sandbox, "shop/infra/prod", "parts");
    entry(&sandbox, "shop", "features = true");
    sandbox.write("shop/infra/parts/src/lib.rs", "pub use terrabind_p::resource as p; type T = p::Queue;");
    sandbox.write("shop/infra/prod/src/main.rs", "use parts::p::DbUser;");

    sandbox.at("shop/web/src", "sync").succeeds();
    assert_eq!(features(&sandbox, "shop"), "db queue");
    assert!(!sandbox.read("shop/web/Cargo.toml").contains("terrabind"));

    sandbox.write("shop/net/main.tf", "");
    sandbox.at("shop/infra/prod/src", "add ../../../net").succeeds();
    assert!(sandbox.read("shop/infra/prod/Cargo.toml").contains("terrabind-net = { path = \"../../generated/net\" }"));
    sandbox.at("shop", "add net --package parts").succeeds();
    assert!(sandbox.read("shop/infra/parts/Cargo.toml").contains("terrabind-net = { version = "));
    sandbox.at("shop", "remove net").succeeds();
    assert_eq!(features(&sandbox, "shop"), "db queue");
}

#[test]
fn each_program_runs_in_its_own_folder_from_anywhere() {
    let sandbox = workspace("'web', 'infra/*'");
    let program = |text: &str| {
        format!("fn main() {{ std::fs::write(\"ran\", format!(\"{text} {{}}\", cfg!(debug_assertions))).unwrap() }}")
    };
    let ran = |name: &str| {
        let path = format!("shop/infra/{name}/ran");
        (sandbox.read(&path), std::fs::remove_file(sandbox.path(&path)).unwrap()).0
    };
    sandbox.run("init shop/infra/prod --runtime runtime").succeeds();
    sandbox.write("shop/infra/prod/src/main.rs", program("main"));
    sandbox.at("shop/web/src", "synth").succeeds();
    assert_eq!(ran("prod"), "main true");

    sandbox.run("init shop/infra/test").succeeds();
    sandbox.write("shop/infra/test/src/bin/other.rs", program("other"));
    sandbox.at("shop", "synth").exits(1).says("Choose one with --package: prod, test");
    sandbox.at("shop", "synth -p tset").exits(1).says("choose one of prod, test");
    sandbox.at("shop/infra/prod/src", "synth --release").succeeds();
    assert_eq!(ran("prod"), "main false");
    sandbox.at("shop/infra/prod", "synth --package test --bin other --profile dev").succeeds();
    assert_eq!(ran("test"), "other true");
}

#[test]
fn a_workspace_keeps_the_runtime_that_it_has() {
    let sandbox = workspace("'web'");
    sandbox.append("shop/Cargo.toml", "[workspace.dependencies]\nterrabind.path = '../runtime'\n");
    sandbox.append("shop/web/Cargo.toml", "[dependencies]\nterrabind.workspace = true\n");
    sandbox.run("init shop/infra --workspace --runtime 0.2").succeeds();
    assert!(sandbox.read("shop/terrabind.toml").contains("runtime = \"../runtime\""));
    sandbox.at("shop", "sync --check").succeeds();

    sandbox.write("shop/Cargo.toml", sandbox.read("shop/Cargo.toml").replace("../runtime", "../fork"));
    sandbox.at("shop", "sync --check").exits(1).says("web/Cargo.toml: it takes `terrabind` from another source");
}
