//! What a reader takes from the backend of its source.

use serde_json::{Value, json};
use terrabind::backend::{Backend, Cloud, Gcs, Http, Local, Pg, Remote, S3};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::{Warning, WarningKind};

use crate::json;

/// The reader's data source, and all warnings.
fn read(backend: impl Into<Backend>, edit: impl FnOnce(&mut Stack, &mut Stack)) -> (Value, Vec<Warning>) {
    let (mut source, mut reader) = (Stack::new("net"), Stack::new("shop"));
    source.backend(backend);
    reader.output("copy", source.local("name", "x"));
    edit(&mut source, &mut reader);
    let app = App::new([source, reader]);
    (json(app.to_json("shop"))["data"]["terraform_remote_state"]["net"].take(), app.warnings().unwrap())
}

#[test]
fn a_credential_is_copied_with_a_warning_unless_it_is_withheld() {
    let cases: [(Backend, _, _); 7] = [
        (S3::new().key("a").secret_key("hunter2").into(), "AWS_SECRET_ACCESS_KEY", json!({ "key": "a" })),
        (Gcs::new().credentials(r#"{"key": "hunter2"}"#).into(), "GOOGLE_BACKEND_CREDENTIALS", json!({})),
        (Http::new().address("https://a:hunter2@b/c").into(), "TF_HTTP_PASSWORD", json!({ "address": "https://b/c" })),
        (
            Pg::new().conn_str("postgres://a:hunter2@b/c").into(),
            "PGPASSWORD",
            json!({ "conn_str": "postgres://a@b/c" }),
        ),
        (
            Pg::new().conn_str("postgres://b?password=hunter2&d=e").into(),
            "PGPASSWORD",
            json!({ "conn_str": "postgres://b?d=e" }),
        ),
        (
            Pg::new().conn_str("host=b password='a hunter2' user=c").into(),
            "PGPASSWORD",
            json!({ "conn_str": "host=b user=c" }),
        ),
        (
            Remote::new().hostname("tf-e.acme.io").token("hunter2").into(),
            "TF_TOKEN_tf__e_acme_io",
            json!({ "hostname": "tf-e.acme.io" }),
        ),
    ];
    for (backend, variable, rest) in cases {
        let (source, warnings) = read(backend.clone(), |_, _| {});
        let [warning] = &warnings[..] else { panic!("{warnings:?}") };
        assert_eq!(
            (warning.kind(), warning.stack(), warning.location().file()),
            (WarningKind::CopiedCredential, "net", file!())
        );
        assert!(warning.message().contains(variable) && !warning.to_string().contains("hunter2"), "{warning}");
        assert!(source.to_string().contains("hunter2"));

        let (source, warnings) = read(backend, |source, _| source.withhold_backend_credentials());
        assert_eq!((&source["config"], warnings), (&rest, Vec::new()));
    }
    let dropped = |_: &mut _, reader: &mut Stack| {
        reader.override_path("data.terraform_remote_state.net.config.password", None::<&str>)
    };
    assert_eq!(read(Http::new().password("hunter2"), dropped).1, []);
    assert_eq!(read(Gcs::new().credentials("key.json"), |_, _| {}).1, []);
    assert_eq!(read(Pg::new().conn_str("postgres://a@b/c"), |_, _| {}).1, []);
}

#[test]
fn the_workspace_follows_from_both_backends() {
    let named = || Backend::from(Cloud::new().organization("acme").workspace_name("one"));
    let prefixed = |prefix| Backend::from(Remote::new().organization("acme").workspace_prefix(prefix));
    let tagged = || Backend::from(Cloud::new().organization("acme").workspace_tags(["a"]));
    let s3 = |key| Backend::from(S3::new().bucket("state").key(key));
    let (own, trimmed) = (json!("${terraform.workspace}"), json!(r#"${trimprefix(terraform.workspace, "shop-")}"#));
    // The source, the reader, the workspace that is read, and whether a warning stops synthesis.
    for (theirs, ours, workspace, stops) in [
        (s3("a"), s3("b"), &own, None),
        (s3("a"), named(), &Value::Null, None),
        (s3("a"), prefixed("shop-"), &trimmed, None),
        (s3("a"), tagged(), &own, Some(false)),
        (Http::new().into(), s3("b"), &Value::Null, None),
        (named(), tagged(), &Value::Null, None),
        (prefixed("net-"), s3("b"), &own, None),
        (prefixed("net-"), prefixed("shop-"), &trimmed, None),
        (prefixed("net-"), named(), &own, Some(false)),
        (tagged(), s3("b"), &Value::Null, Some(false)),
        (tagged(), tagged(), &Value::Null, Some(true)),
        (Cloud::new().organization("acme").into(), named(), &Value::Null, Some(true)),
    ] {
        let (source, warnings) = read(theirs.clone(), |_, reader| reader.backend(ours.clone()));
        assert_eq!(
            (&source["workspace"], warnings.first().map(Warning::stops_synthesis)),
            (workspace, stops),
            "{source}"
        );
        let Some(warning) = warnings.first() else { continue };
        let (source, left) = read(theirs, |_, reader| {
            reader.backend(ours);
            reader.override_path(warning.address(), "net-prod");
        });
        assert!(
            left.is_empty()
                && source.to_string().contains("net-prod")
                && !source.to_string().contains("terraform.workspace")
        );
    }
}

#[test]
fn a_local_path_that_the_engine_works_out_starts_at_the_sources_folder() {
    let (source, _) = read(Local::new().path(template!("{}.tfstate", terrabind::workspace())), |_, _| {});
    assert!(source["config"]["path"].as_str().unwrap().contains(r#"format("%s/%s", "../net", "#), "{source}");
}

#[test]
fn nonsensitive_is_pointed_out_where_it_uncovers_more_than_within_a_stack() {
    let kinds = |is_whole: bool| {
        let (_, warnings) = read(Local::new(), |source, reader| {
            let secret = source.variable::<String>("secret", |v| v.sensitive(true));
            let holder = TerraformData::new(source, "holder", |d| d.input(&secret));
            let value = reader.local("value", if is_whole { value!(holder) } else { value!(secret) });
            reader.output("shown", functions::nonsensitive(value));
        });
        Vec::from_iter(warnings.iter().map(|warning| (warning.kind(), warning.address().to_owned())))
    };
    assert_eq!([kinds(true), kinds(false)], [vec![(WarningKind::UncoveredSecret, "output.shown".into())], vec![]]);
}
