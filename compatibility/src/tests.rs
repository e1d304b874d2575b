use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use terrabind::App;
use terrabind_generator::{Mode, read_config};

mod with_stored_bindings {
    use terrabind_sample as sample;
    include!("../first/program.rs");
}

mod with_current_bindings {
    use crate::current as sample;
    include!("../first/program.rs");
}

mod macros {
    include!("../first/macros.rs");
}

const MANIFEST: &str = "terrabind-manifest.json";

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The manifest's first keys, without the places in the program, which depend on who includes it.
fn addresses(manifest: Value) -> Value {
    let stack = |stack: &Value| {
        let addresses = Vec::from_iter(stack["elements"].as_array().unwrap().iter().map(|it| &it["address"]));
        let addresses = Vec::from_iter(addresses.into_iter().filter(|it| !it.to_string().contains("local.terrabind_")));
        json!([stack["name"], stack["folder"], stack["depends_on"], addresses])
    };
    let stacks = Vec::from_iter(manifest["stacks"].as_array().unwrap().iter().map(stack));
    json!([manifest["//"], manifest["format_version"], stacks])
}

fn assert_same_as_stored(app: &App) {
    let (stored, out) = (Path::new("first/synthesized"), tempfile::tempdir().unwrap());
    fs::copy(stored.join(MANIFEST), out.path().join(MANIFEST)).unwrap();
    app.synth(&out).unwrap();

    assert_eq!(addresses(read_json(&out.path().join(MANIFEST))), addresses(read_json(&stored.join(MANIFEST))));
    for file in ["stacks/base/main.tf.json", "stacks/base/main.tfquery.json", "stacks/shop/main.tf.json"] {
        assert_eq!(as_first_linked(read_json(&out.path().join(file))), read_json(&stored.join(file)), "{file}");
    }
}

/// The document without what a reader has gained since: a check that its links are applied, and a local for each secret.
fn as_first_linked(mut document: Value) -> Value {
    let Some(source) = document.pointer_mut("/data/terraform_remote_state/base") else { return document };
    source.as_object_mut().unwrap().remove("lifecycle").unwrap();
    let locals = document.as_object_mut().unwrap().remove("locals").unwrap();
    let inlined = locals.as_object().unwrap().iter().fold(document.to_string(), |text, (name, value)| {
        let output = value.as_str().unwrap().strip_prefix("${sensitive(try(").unwrap().strip_suffix(", {}))}").unwrap();
        text.replace(&format!("local.{name}.value"), &format!("sensitive({output}.value)"))
    });
    serde_json::from_str(&inlined).unwrap()
}

#[test]
fn the_stored_crate_synthesizes_what_it_did() {
    assert_same_as_stored(&with_stored_bindings::app());
}

#[test]
fn a_crate_generated_today_has_the_names_that_the_program_uses() {
    assert_same_as_stored(&with_current_bindings::app());
}

#[test]
fn the_stored_settings_generate_the_same_types() {
    let out = tempfile::tempdir().unwrap();
    let mut job = read_config(Path::new("first/terrabind.toml")).unwrap().remove(0);
    job.out = out.path().to_owned();
    job.run(Mode::Write).unwrap();

    assert!(out.path().join("src/resource/server.rs").exists() && !out.path().join("src/resource/unused.rs").exists());
    assert!(fs::read_to_string(out.path().join("src/provider.rs")).unwrap().contains("1.2.3"));
}

#[test]
fn each_form_of_the_macros_means_what_it_did() {
    for (today, released) in macros::renderings().unwrap() {
        assert_eq!(today, released);
    }
}
