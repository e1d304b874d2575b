//! The options of `terrabind generate`, and `terrabind.toml`.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use crate::support::{KINDS, Sandbox, schema, schema_of_names};

fn manifest(sandbox: &Sandbox, folder: &str) -> toml::Table {
    toml::from_str(&sandbox.read(&format!("{folder}/Cargo.toml"))).unwrap()
}

fn features(sandbox: &Sandbox) -> Vec<String> {
    let manifest = manifest(sandbox, "out");
    manifest.get("features").iter().flat_map(|features| features.as_table().unwrap().keys().cloned()).collect()
}

fn resources(sandbox: &Sandbox) -> Vec<String> {
    sandbox.tree("out/src/resource").into_keys().filter(|file| file != "mod.rs").collect()
}

#[test]
fn standard_input_gives_the_same_crate_as_a_file() {
    let sandbox = Sandbox::with_schema(KINDS);
    sandbox.generate("").succeeds().says("out: wrote 18 of 18 files");
    let stdin = File::open(sandbox.path("schema.json")).unwrap();
    sandbox.run_in("", "generate --schema - --out piped", stdin.into()).succeeds();
    assert_eq!(sandbox.tree("piped"), sandbox.tree("out"));
}

#[test]
fn bad_usage_exits_with_two() {
    let sandbox = Sandbox::with_schema(KINDS);
    for arguments in ["", "generate --schema schema.json", "generate --out out", "generate --include x", "generate -x"]
    {
        sandbox.run(arguments).exits(2);
    }
    sandbox.run("generate").exits(2).says("no terrabind.toml");
}

#[test]
fn a_tip_for_bad_usage_can_be_followed() {
    let sandbox = Sandbox::with_schema(KINDS);
    sandbox.run("apply -auto-approve").exits(2).says("as in `-- -auto-approve`");
    sandbox.run("apply -parallelism=3").exits(2).says("as in `-- -parallelism`");
    let with_secret = sandbox.run("plan shop -var=token=hunter2").exits(2).says("as in `-- -var`");
    assert!(!with_secret.message.contains("hunter2"));
    sandbox.run("add -x").exits(2).says("to pass '-x' as a value");
    sandbox.run("aply").exits(2).says("a similar subcommand exists: 'apply'");
}

#[test]
fn invalid_settings_are_named() {
    let sandbox = Sandbox::with_schema(KINDS);
    sandbox.generate("--provider-version ~>3").exits(1).says("`~>3` is not a valid provider version");
    sandbox.generate("--name a/b").exits(1).says("`a/b` is not a valid crate name");
    sandbox.generate("--include [a").exits(1).says("`[a` is not a valid glob");
    sandbox.generate("--runtime nowhere").exits(1).says("`nowhere` is not a valid runtime");
    sandbox.run("generate --schema absent.json --out out").exits(1).says("cannot read absent.json");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn the_runtime_is_a_path_a_url_or_a_version() {
    let sandbox = Sandbox::with_schema(KINDS);
    sandbox.write("vendor/runtime/Cargo.toml", "");
    for (runtime, key, value) in [
        ("./vendor/runtime", "path", "../vendor/runtime"),
        ("https://example.com/terrabind.git", "git", "https://example.com/terrabind.git"),
        ("0.2", "version", "0.2"),
    ] {
        sandbox.generate(&format!("--runtime {runtime}")).succeeds();
        assert_eq!(manifest(&sandbox, "out")["dependencies"]["terrabind"][key].as_str(), Some(value));
    }
}

#[test]
fn one_of_several_providers_must_be_chosen() {
    let providers =
        json!({ "a/p": {}, "b/p": {}, "registry.opentofu.org/c/q": {}, "terraform.io/builtin/terraform": {} });
    let sandbox = Sandbox::with_schema(json!({ "format_version": "0.2", "provider_schemas": providers }).to_string());
    sandbox.generate("").exits(1).says("--provider").says("a/p, b/p, registry.opentofu.org/c/q");
    sandbox.generate("--provider p").exits(1).says("a/p, b/p\n");
    sandbox.generate("--provider z").exits(1).says("no provider `z`");
    sandbox.generate("--provider q").succeeds();
    assert!(sandbox.read("out/src/provider.rs").contains(r#"SOURCE: &str = "registry.opentofu.org/c/q""#));
}

#[test]
fn a_bare_name_is_hashicorps_and_the_built_in_provider_needs_no_choosing_against() {
    let sandbox =
        Sandbox::with_schema(r#"{"format_version": "0.1", "provider_schemas": {"null": {}, "terraform": {}}}"#);
    sandbox.generate("").succeeds();
    assert!(sandbox.read("out/src/provider.rs").contains(r#"SOURCE: &str = "hashicorp/null""#));
}

#[test]
fn globs_select_types() {
    let sandbox = Sandbox::with_schema(schema_of_names(["p_iam_role", "p_s3_bucket", "p_s3_object", "p_vpc"]));
    sandbox.generate("--include p_s3_* --include p_vpc --exclude *_object").succeeds();
    assert_eq!(resources(&sandbox), ["s3_bucket.rs", "vpc.rs"]);
    sandbox.generate("--exclude p_s3_*").succeeds();
    assert_eq!(resources(&sandbox), ["iam_role.rs", "vpc.rs"]);

    sandbox.generate("--include s3_*").exits(1).says("`s3_*` matches no type").says("are p_s3_bucket, p_s3_object");
    sandbox.generate("--exclude p_iam_rolle").exits(1).says("are p_iam_role,");
}

#[test]
fn features_follow_the_first_word() {
    let sandbox = Sandbox::with_schema(schema_of_names(["p_default_vpc", "p_full", "p_s3_bucket", "p_s3_object"]));
    sandbox.generate("").succeeds();
    assert_eq!(features(&sandbox), [""; 0]);
    sandbox.generate("--features true").succeeds();
    assert_eq!(features(&sandbox), ["default_", "full", "full_", "s3"]);
    assert!(sandbox.read("out/src/resource/mod.rs").contains("#[cfg(feature = \"s3\")]\npub mod s3_object;"));
}

#[test]
fn the_smallest_services_share_the_last_feature() {
    let names = (0..350).map(|index| format!("p_s{index:03}")).chain(["p_s349_more".to_owned()]);
    let sandbox = Sandbox::with_schema(schema_of_names(names));
    sandbox.generate("--features true").succeeds();
    let features = features(&sandbox);
    assert_eq!(features.len(), 300);
    assert!(features.contains(&"s349".to_owned()) && !features.contains(&"s348".to_owned()));
    assert!(sandbox.read("out/src/resource/mod.rs").contains("#[cfg(feature = \"other_services\")]\npub mod s348;"));
}

#[test]
fn a_large_crate_gets_features_unless_told_otherwise() {
    // Write-only members count towards the size, and have no getter to print.
    let member = json!({ "type": "bool", "computed": true, "write_only": true });
    let attributes: serde_json::Map<_, _> = (0..12_600).map(|index| (format!("a{index}"), member.clone())).collect();
    let sandbox =
        Sandbox::with_schema(schema(["p_one", "p_two"].map(|name| (name, json!({ "attributes": attributes })))));
    sandbox.generate("").succeeds();
    assert_eq!(features(&sandbox), ["full", "one", "two"]);
    for options in ["--features false", "--include p_one"] {
        sandbox.generate(options).succeeds();
        assert_eq!(features(&sandbox), [""; 0]);
    }
}

#[test]
fn the_settings_file_is_found_from_below_and_its_paths_start_beside_it() {
    let sandbox = Sandbox::with_schema(KINDS);
    sandbox.write("runtime/Cargo.toml", "");
    let entry = "[providers.store]\nschema = 'schema.json'\nout = 'crates/store'\nlicense = 'MPL-2.0'";
    sandbox.write("terrabind.toml", format!("\u{feff}runtime = 'runtime'\r\n{entry}"));
    sandbox.run_in("runtime", "generate", Stdio::null()).succeeds();

    let manifest = manifest(&sandbox, "crates/store");
    assert_eq!(manifest["package"]["name"].as_str(), Some("terrabind-store"));
    assert_eq!(manifest["package"]["license"].as_str(), Some("MPL-2.0"));
    assert_eq!(manifest["dependencies"]["terrabind"]["path"].as_str(), Some("../../runtime"));
    sandbox.run("generate --check").succeeds();
}

#[test]
fn mistakes_in_the_settings_file_are_located() {
    let sandbox = Sandbox::with_schema(KINDS);
    let entry = "schema = 'schema.json'\nout = 'out'\n";
    sandbox.write("terrabind.toml", format!("[providers.a]\n{entry}inclde = []"));
    sandbox.run("generate").exits(1).says("terrabind.toml").says("line 4").says("unknown field `inclde`");
    sandbox.write("terrabind.toml", format!("[providers.a]\n{entry}[providers.b]\n{entry}"));
    sandbox.run("generate").exits(1).says("providers.a and providers.b have the same `out`");
}

#[test]
fn an_option_for_one_crate_is_never_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write("terrabind.toml", "");
    for option in ["out", "provider", "provider-version", "include", "exclude", "name", "features", "runtime"] {
        sandbox.run(&format!("generate --{option} true")).exits(2).says("--schema");
        sandbox.run(&format!("generate --config terrabind.toml --{option} true")).exits(2).says("--config");
    }
}
