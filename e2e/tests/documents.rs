//! The bindings of documents, as a program sees them. What needs an engine is in `engines/documents.rs`.

use serde_json::{Value, json};
use terrabind::prelude::*;
use terrabind_awkward::a_example_com::v1::widget::WidgetSpecType;
use terrabind_awkward::{a_example_com, b_example_com};
use terrabind_backups::storage_example_com::v1::backup::{BackupConfig, BackupIdentity};
use terrabind_backups::storage_example_com::v1::{Backup, data};
use terrabind_combined::{Combined, CombinedAnswer};
use terrabind_kubernetes::KubernetesProvider;

fn written(stack: &Stack, pointer: &str) -> Value {
    stack.to_json().unwrap().parse::<Value>().unwrap().pointer(pointer).cloned().unwrap_or_default()
}

fn warnings(stack: &Stack) -> Vec<String> {
    stack.warnings().unwrap().iter().map(|it| format!("{}: {}", it.address(), it.message())).collect()
}

fn nightly(backup: Blank<BackupConfig>) -> BackupConfig {
    backup.metadata(|m| m.name("nightly").namespace("shop")).spec(|s| s.schedule("@daily").target(|t| t.bucket("all")))
}

#[test]
fn a_resource_has_its_document_in_the_manifest_and_its_own_arguments_beside_it() {
    let mut stack = Stack::new("s");
    let west = KubernetesProvider::new(&mut stack, |p| p.alias("west"));
    let backup = Backup::new(&mut stack, "a", |b| {
        nightly(b)
            .provider(&west)
            .wait(|w| w.condition(|c| c.type_("Ready").status("True")))
            .field_manager(|f| f.name("me"))
            .computed_fields(["spec.mode"])
            .ignore_changes(|this| this.spec().keep_last())
    });
    stack.set(&backup.spec().target().prefix(), "p");
    stack.update(&backup.metadata(), |m| m.labels([("tier", 1)]));
    stack.override_element(&backup, "manifest.spec.new.key", 1);
    stack.override_element(&backup, "manifest.top", 2);
    stack.import(&backup, BackupIdentity::new().name("nightly").namespace("shop"));

    let expected = json!({
        "provider": "kubernetes.west",
        "computed_fields": ["spec.mode"],
        "manifest": {
            "apiVersion": "storage.example.com/v1",
            "kind": "Backup",
            "metadata": { "name": "nightly", "namespace": "shop", "labels": { "tier": "1" } },
            "spec": { "schedule": "@daily", "target": { "bucket": "all", "prefix": "p" }, "new": { "key": 1 } },
            "top": 2,
        },
        "wait": { "condition": [{ "type": "Ready", "status": "True" }] },
        "field_manager": { "name": "me" },
        "lifecycle": { "ignore_changes": ["manifest.spec.keepLast"] },
    });
    assert_eq!(written(&stack, "/resource/kubernetes_manifest/a"), expected);
    let identity =
        json!({ "api_version": "storage.example.com/v1", "kind": "Backup", "name": "nightly", "namespace": "shop" });
    assert_eq!(written(&stack, "/import/0/identity"), identity);
    assert_eq!(stack.input(&backup.spec().schedule()).unwrap().literal().unwrap(), "@daily");
    assert_eq!(stack.render(backup.spec().keep_last()).unwrap(), "kubernetes_manifest.a.object.spec.keepLast");
    assert_eq!(stack.render(backup.manifest()).unwrap(), "kubernetes_manifest.a.manifest");
}

#[test]
fn many_resources_a_data_handle_and_a_bare_document() {
    let mut stack = Stack::new("s");
    let many = Backup::count(&mut stack, "many", 2, |b, _| nightly(b));
    let read = data::Backup::new(&mut stack, "a", |b| b.metadata(|m| m.name("nightly")));
    stack.output("bare", nightly(BackupConfig::new()).metadata(|m| m.name("bare")).wait(|w| w).into_value());

    assert_eq!(
        stack.render(many.map(|it| it.metadata().name())).unwrap(),
        "kubernetes_manifest.many[*].object.metadata.name"
    );
    assert_eq!(stack.render(read.status().last_copy()).unwrap(), "data.kubernetes_resource.a.object.status.lastCopy");
    assert_eq!(stack.render(read.object().metadata().uid()).unwrap(), "data.kubernetes_resource.a.object.metadata.uid");
    let finder =
        json!({ "api_version": "storage.example.com/v1", "kind": "Backup", "metadata": { "name": "nightly" } });
    assert_eq!(written(&stack, "/data/kubernetes_resource/a"), finder);
    let bare = written(&stack, "/output/bare/value");
    assert_eq!(Vec::from_iter(bare.as_object().unwrap().keys()), ["apiVersion", "kind", "metadata", "spec"]);
    assert_eq!(warnings(&stack), [""; 0]);
}

#[test]
fn a_schemas_rules_hold_in_a_resource_and_in_a_value() {
    let mut stack = Stack::new("s");
    Backup::new(&mut stack, "a", |b| {
        b.metadata(|m| m.name("a")).spec(|s| s.schedule("").mode("Ful").keep_last(0).target(|t| t.bucket("")))
    });
    let value = Combined::new().name("far too long").level(0).answer("maybe").steps(|s| s.kind("wait").command("x"));
    stack.output("value", functions::jsonencode([value.into_value()]));

    let found = warnings(&stack);
    let expected = [
        ("manifest.a:", "`metadata.namespace` must be set"),
        ("a.spec.mode", r#"the schema takes one of "Full", "Incremental"; did you mean "Full"?"#),
        ("a.spec.keepLast", "1 to 365"),
        ("a.spec.target.bucket", "at least 3 characters"),
        ("value.name", "at most 8 characters"),
        ("value.level", "at least 1"),
        ("value.answer", r#"one of "no", "yes""#),
    ];
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (place, message) in expected {
        assert!(found.iter().any(|it| it.contains(place) && it.contains(message)), "{place}: {found:#?}");
    }
    assert!(stack.synth(tempfile::tempdir().unwrap().path()).is_err());
}

#[test]
fn keys_and_values_keep_their_spelling() {
    let mut stack = Stack::new("s");
    let values = [WidgetSpecType::No, WidgetSpecType::Equal, WidgetSpecType::Empty, WidgetSpecType::A];
    assert_eq!(values.map(WidgetSpecType::as_str), ["no", "=", "", "${a}"]);
    let widget = a_example_com::v1::Widget::new(&mut stack, "a", |w| {
        w.metadata(|m| m.name("a").namespace("a"))
            .count_(1)
            .spec(|s| s.url("a").url_2("b").a_b_c("c").schema("d").type_(""))
    });
    b_example_com::v1::Widget::new(&mut stack, "b", |w| {
        w.metadata(|m| m.name("b")).spec(value!({ "a": 1 })).extra_key("b", 2)
    });

    let manifests = ["a", "b"].map(|name| written(&stack, &format!("/resource/kubernetes_manifest/{name}/manifest")));
    assert_eq!(manifests[0]["spec"], json!({ "url": "a", "URL": "b", "a.b/c": "c", "$schema": "d", "type": "" }));
    assert_eq!((&manifests[0]["count"], &manifests[1]["b"]), (&json!(1), &json!(2)));
    assert_eq!(manifests[1]["apiVersion"], "b.example.com/v1");
    assert_eq!(stack.render(widget.spec().a_b_c()).unwrap(), r#"kubernetes_manifest.a.object.spec["a.b/c"]"#);
    assert_eq!(warnings(&stack), [""; 0]);
}

#[test]
fn what_the_model_cannot_hold_takes_any_value_at_that_member_alone() {
    let value = Combined::new()
        .name(7)
        .owner(Null)
        .size(1)
        .answer(CombinedAnswer::No)
        .parent(Combined::new().name("up").into_value())
        .remote([true])
        .tags([("x", 1)])
        .steps(|s| s.kind("wait").seconds(1.5))
        .extra_key("more", None::<bool>);
    let mut stack = Stack::new("s");
    stack.output("value", value.into_value());
    let expected = json!({
        "name": "7", "owner": null, "size": 1, "answer": "no", "parent": { "name": "up" }, "remote": [true],
        "tags": { "x": "1" }, "steps": [{ "kind": "wait", "seconds": 1.5 }],
    });
    assert_eq!(written(&stack, "/output/value/value"), expected);
}

#[test]
fn a_document_that_only_the_engine_knows_is_not_taken_apart() {
    let mut stack = Stack::new("s");
    let spec = stack.variable::<Dynamic>("spec", |v| v);
    let backup = Backup::new(&mut stack, "a", |b| nightly(b).spec(whole(&spec)));
    assert_eq!(written(&stack, "/resource/kubernetes_manifest/a/manifest/spec"), "${var.spec}");
    stack.set(&backup.spec().schedule(), "@hourly");
    assert!(stack.to_json().unwrap_err().to_string().contains("only the engine knows this document"));
}
