//! Two stacks never share a state.

use std::fs;

use tempfile::tempdir;
use terrabind::backend::{Azurerm, Backend, Cloud, Consul, Gcs, Http, Kubernetes, Local, Other, Pg, Remote, S3};
use terrabind::prelude::*;
use terrabind::{Engine, WarningKind};

#[derive(Debug, PartialEq)]
enum Verdict {
    Stops,
    Warns,
    Passes,
}
use Verdict::{Passes, Stops, Warns};

fn stacks(a: impl Into<Backend>, b: impl Into<Backend>) -> [Stack; 2] {
    let mut stacks = ["a", "b"].map(Stack::new);
    stacks[0].backend(a);
    stacks[1].backend(b);
    stacks
}

fn verdict_on(stacks: [Stack; 2]) -> Verdict {
    match &App::new(stacks).warnings().unwrap()[..] {
        [] => Passes,
        [one] if one.kind() == WarningKind::SharedState && !one.to_string().contains("hunter2") => {
            if one.stops_synthesis() { Stops } else { Warns }
        }
        others => panic!("{others:?}"),
    }
}

fn verdict(a: impl Into<Backend>, b: impl Into<Backend>) -> Verdict {
    verdict_on(stacks(a, b))
}

#[test]
fn one_place_stops_synthesis_however_it_is_spelled() {
    let s3 = || S3::new().bucket("state").key("shop");
    let azure = || Azurerm::new().storage_account_name("acme").container_name("state").key("shop");
    let (pg, http) = (|text| Pg::new().conn_str(text).schema_name("shop"), |text| Http::new().address(text));
    let consul = |path| Consul::new().address("consul:8500").path(path);
    let secret = || Kubernetes::new().host("https://cluster").namespace("ci").secret_suffix("shop");
    let verdicts = [
        verdict(s3().region("eu-north-1").profile("a"), s3().use_lockfile(true).workspace_key_prefix("other")),
        verdict(s3(), Other::new("s3").setting("key", template!("{}p", "sho")).setting("bucket", "state")),
        verdict(Gcs::new().bucket("state").prefix("/a//b/"), Gcs::new().bucket("state").prefix("a/b")),
        verdict(azure().use_oidc(true), azure().environment("public")),
        verdict(
            pg("postgres://a:hunter2@DB/state?sslmode=disable"),
            pg("password = 'x\\' y' host=db port=5432 dbname=state"),
        ),
        verdict(http("https://a:hunter2@HOST:443/s"), http("https://host/s").lock_address("https://host/l")),
        verdict(consul("a/b"), consul("/a/b").gzip(true)),
        verdict(secret().token("hunter2"), secret().config_path("config")),
        verdict(
            Cloud::new().organization("acme").workspace_name("shop"),
            Remote::new().hostname("app.terraform.io").organization("acme").workspace_name("shop"),
        ),
        verdict(Local::new().path("../one.tfstate"), Local::new().path("./x/../../../stacks/one.tfstate")),
    ];
    assert!(verdicts.iter().all(|verdict| *verdict == Stops), "{verdicts:?}");
}

#[test]
fn what_may_be_completed_or_differs_never_stops() {
    let s3 = || S3::new().bucket("state").key("shop");
    let pg = |text| Pg::new().conn_str(text).schema_name("shop");
    let warned = [
        verdict(S3::new().key("shop"), S3::new().key("shop")),
        verdict(Gcs::new().bucket("state"), Gcs::new().bucket("state")),
        verdict(Pg::new().conn_str("postgres://db/state"), Pg::new().conn_str("postgres://db/state")),
        verdict(pg("sslmode=disable"), pg("sslmode=disable")),
        verdict(Consul::new().path("shop"), Consul::new().path("shop")),
        verdict(
            Kubernetes::new().namespace("ci").secret_suffix("a"),
            Kubernetes::new().namespace("ci").secret_suffix("a"),
        ),
        verdict(Local::new(), Local::new().path("../a/terraform.tfstate")),
    ];
    assert!(warned.iter().all(|verdict| *verdict == Warns), "{warned:?}");
    let passed = [
        verdict(S3::new().bucket("state"), S3::new().bucket("state")),
        verdict(s3(), s3().key("Shop")),
        verdict(s3().endpoints([("s3", "https://one")]), s3().endpoints([("s3", "https://two")])),
        verdict(s3().region("cn-north-1"), s3().region("eu-north-1")),
        verdict(pg("postgres://db/one"), pg("postgres://db/two")),
        verdict(pg("postgres://db:1/one"), pg("postgres://db/one")),
        verdict(Pg::new(), Pg::new()),
        verdict(Http::new(), Http::new()),
        verdict(Http::new().address("https://host/s?id=1"), Http::new().address("https://host/s?id=2")),
        verdict(Local::new(), Local::new()),
        verdict(Local::new().path("own.tfstate"), Local::new().path("own.tfstate")),
        verdict(
            Cloud::new().organization("a").workspace_tags(["t"]),
            Cloud::new().organization("a").workspace_tags(["t"]),
        ),
    ];
    assert!(passed.iter().all(|verdict| *verdict == Passes), "{passed:?}");
}

#[test]
fn overrides_locals_and_allowances_count() {
    let edited = |keys: [&str; 2], edit: fn(&mut Stack)| {
        let mut stacks = stacks(S3::new().bucket("state").key(keys[0]), S3::new().bucket("state").key(keys[1]));
        edit(&mut stacks[0]);
        verdict_on(stacks)
    };
    assert_eq!(edited(["a", "b"], |a| a.override_path("terraform.backend.s3.key", "b")), Stops);
    assert_eq!(edited(["b", "b"], |a| a.override_path("terraform.backend.s3.key", "a")), Passes);
    assert_eq!(edited(["b", "b"], |a| a.allow_warning(WarningKind::SharedState, "terraform.backend")), Passes);
    let from_a_local = |a: &mut Stack| {
        let key = a.local("key", "b");
        a.target(Engine::OpenTofu);
        a.override_path("terraform.backend.s3.key", key);
    };
    assert_eq!(edited(["a", "b"], from_a_local), Stops);
    let from_a_variable = |a: &mut Stack| {
        let key = a.variable::<String>("key", |v| v.default("b"));
        a.override_path("terraform.backend.s3.key", key);
    };
    assert_eq!(edited(["a", "b"], from_a_variable), Passes);
}

#[test]
fn the_folder_decides_what_paths_and_workspaces_mean() {
    let out = tempdir().unwrap();
    let mut beside = ["a", "b"].map(Stack::new);
    beside[1].backend(Local::new().path(out.path().join("stacks/a/terraform.tfstate").to_str().unwrap()));
    let app = App::new(beside);
    assert!(app.synth(&out).unwrap_err().to_string().contains("a/terraform.tfstate"));
    assert_eq!(fs::read_dir(&out).unwrap().count(), 0);

    let app = App::new(stacks(S3::new().bucket("state").key("one"), S3::new().bucket("state").key("one")));
    for (stack, passes) in [("a", true), ("b", false)] {
        let data = out.path().join("stacks").join(stack).join(".terraform");
        fs::create_dir_all(&data).unwrap();
        fs::write(data.join("environment"), "dev").unwrap();
        assert_eq!(app.synth(&out).is_ok(), passes);
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_hide_one_file() {
    let project = tempdir().unwrap();
    fs::create_dir(project.path().join("states")).unwrap();
    std::os::unix::fs::symlink("states", project.path().join("linked")).unwrap();
    let app = App::new(stacks(Local::new().path("../../../states/one"), Local::new().path("../../../linked/one")));
    assert!(app.synth(project.path().join("out")).unwrap_err().to_string().contains("states/one"));
}
