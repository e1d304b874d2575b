//! What a reader gets from a source with `Remote` or `Cloud`, through a stand-in for the service on a loopback port.

use std::fs;

use serde_json::{Value, json};
use terrabind::backend::{Backend, Cloud, Remote};
use terrabind::prelude::*;
use terrabind_e2e::{Project, StateServer};

const WORKSPACES: [&str; 4] = ["prod", "net", "net-prod", "net-test"];

/// Has the server answer as the service does for workspaces whose `output` holds their own name.
fn serve_workspaces(server: &StateServer, output: &str) {
    let put = |path: String, answer: Value| drop(ureq::post(server.url(&path)).send(answer.to_string()).unwrap());
    let data =
        |kind: &str, id: &str, attributes| json!({ "data": { "type": kind, "id": id, "attributes": attributes } });
    put(
        "api/organizations/acme/entitlement-set".into(),
        data("entitlement-sets", "org", json!({ "operations": true })),
    );
    for name in WORKSPACES {
        let (id, file) = (format!("ws-{name}"), format!("states/{name}"));
        let download = json!({ "hosted-state-download-url": server.url(&file) });
        let outputs = json!({ output: { "value": { "value": name }, "type": ["object", { "value": "string" }] } });
        put(format!("api/organizations/acme/workspaces/{name}"), data("workspaces", &id, json!({ "name": name })));
        put(format!("api/workspaces/{id}/current-state-version"), data("state-versions", "sv", download));
        put(
            file,
            json!({ "version": 4, "terraform_version": "1.6.0", "serial": 1, "lineage": name, "outputs": outputs }),
        );
    }
}

#[test]
fn a_reader_finds_the_workspace_of_a_hosted_source() {
    let remote = || Remote::new().hostname("localhost").organization("acme").token("withheld");
    let cloud = || Cloud::new().hostname("localhost").organization("acme");
    let sources: [(_, Backend); 4] = [
        ("named", remote().workspace_name("net").into()),
        ("prefixed", remote().workspace_prefix("net-").into()),
        ("cloud", cloud().workspace_name("net").workspace_project("shop").into()),
        ("tagged", cloud().workspace_tags(["net"]).into()),
    ];
    let mut reader = Stack::new("reader");
    reader.override_path("data.terraform_remote_state.tagged.config.workspaces.name", "net-test");
    let sources = sources.map(|(name, backend)| {
        let mut source = Stack::new(name);
        source.backend(backend);
        source.withhold_backend_credentials();
        reader.output(name, source.local("workspace", "not applied"));
        source
    });
    let app = App::new(sources.into_iter().chain([reader]));

    let server = StateServer::start();
    let source: Value = serde_json::from_str(&app.to_json("named").unwrap()).unwrap();
    serve_workspaces(&server, source["output"].as_object().unwrap().keys().next().unwrap());
    for project in Project::on_each_engine() {
        let project = project.env("TF_WORKSPACE", "prod").env("TF_TOKEN_localhost", "from the environment");
        // A `host` block takes the place of discovery, which would need a certificate.
        let host = format!("host \"localhost\" {{\n  services = {{ \"tfe.v2.1\" = {:?} }}\n}}\n", server.url("api/"));
        fs::write(&project.environment()[std::ffi::OsStr::new("TF_CLI_CONFIG_FILE")], host).unwrap();
        assert_eq!(
            project.write("main.tf.json", app.to_json("reader").unwrap()).apply().outputs(),
            json!({ "named": "net", "prefixed": "net-prod", "cloud": "net", "tagged": "net-test" })
        );
    }
}
