//! Two stacks that the program gives one state.

use terrabind::WarningKind;
use terrabind::backend::{Azurerm, Backend, Cloud, Consul, Gcs, Http, Local, Other, Pg, Remote, S3};

use super::{Project, stored};

fn is_refused(a: impl Into<Backend>, b: impl Into<Backend>) -> bool {
    let outcome = Project::new().synthesize("out", [stored("a", a), stored("b", b)]).update();
    outcome.is_err_and(|error| error.to_string().contains("would both keep") && !error.to_string().contains("hunter2"))
}

fn s3() -> S3 {
    S3::new().bucket("state").key("shop")
}

fn pg(address: &str) -> Pg {
    Pg::new().conn_str(address).schema_name("shop")
}

#[test]
fn one_place_is_refused_in_its_usual_spellings() {
    let azure = || Azurerm::new().storage_account_name("acme").container_name("state").key("shop");
    let consul = |path| Consul::new().address("consul:8500").path(path);
    let refused = [
        is_refused(s3().region("eu-north-1").profile("a"), s3().use_lockfile(true).workspace_key_prefix("other")),
        is_refused(s3(), Other::new("s3").setting("key", "shop").setting("bucket", "state")),
        is_refused(Gcs::new().bucket("state").prefix("/a/b/"), Gcs::new().bucket("state").prefix("a/b")),
        is_refused(azure().use_oidc(true), azure()),
        is_refused(pg("postgres://a:hunter2@DB:5432/state"), pg("postgres://b@db/state")),
        is_refused(
            Http::new().address("https://a:hunter2@localhost:443/s"),
            Http::new().address("https://127.0.0.1/s"),
        ),
        is_refused(consul("a/b"), consul("/a/b").gzip(true)),
        is_refused(
            Cloud::new().organization("acme").workspace_name("shop"),
            Remote::new().hostname("app.terraform.io").organization("acme").workspace_name("shop"),
        ),
        is_refused(Local::new().path("../../../one.tfstate"), Local::new().path("./x/../../../../one.tfstate")),
    ];
    assert_eq!(refused, [true; 9]);
}

#[test]
fn what_differs_or_may_be_completed_is_not_refused() {
    let refused = [
        is_refused(S3::new().key("shop"), S3::new().key("shop")),
        is_refused(s3(), s3().key("Shop")),
        is_refused(s3().endpoints([("s3", "https://one")]), s3().endpoints([("s3", "https://two")])),
        is_refused(pg("postgres://db/one"), pg("postgres://db/two")),
        is_refused(
            pg("postgres://db/one").setting("table_name", "a"),
            pg("postgres://db/one").setting("table_name", "b"),
        ),
        is_refused(Http::new(), Http::new()),
        is_refused(Local::new().path("own.tfstate"), Local::new().path("own.tfstate")),
    ];
    assert_eq!(refused, [false; 7]);

    let mut on_purpose = stored("b", s3());
    on_purpose.allow_warning(WarningKind::SharedState, "terraform.backend");
    Project::new().synthesize("out", [stored("a", s3()), on_purpose]).update().unwrap();
}
