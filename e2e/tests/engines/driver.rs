//! `terrabind-engine` and the harness itself, on hand-written configuration.

use serde_json::{Value, json};
use terrabind_e2e::{Cluster, Engine, Project};
use terrabind_engine::Severity;

#[test]
fn a_configuration_lives_from_init_to_destroy() {
    let configuration = json!({
        "terraform": { "required_providers": { "local": { "source": "hashicorp/local" } } },
        "variable": { "name": { "type": "string" } },
        "resource": { "local_file": { "note": { "filename": "note.txt", "content": "hello ${var.name}" } } },
        "output": { "text": { "value": "${local_file.note.content}" } },
    });
    for project in Project::on_each_engine() {
        let project = project.env("TF_VAR_name", "world");
        project.write("main.tf.json", configuration.to_string()).validate();
        assert_eq!(project.plan().actions()["local_file.note"], "create");

        assert_eq!(project.apply().outputs(), json!({ "text": "hello world" }));
        assert_eq!(project.read("note.txt"), "hello world");
        project.plan().assert_empty();
        assert!(project.folder().plan(&["-var=name=moon"]).unwrap().has_changes);

        let state: Value = serde_json::from_str(&project.state()).unwrap();
        assert_eq!(state["values"]["root_module"]["resources"][0]["address"], "local_file.note");

        let registry = if project.engine() == Engine::Terraform { "terraform.io" } else { "opentofu.org" };
        let address = &format!("registry.{registry}/hashicorp/local");
        assert_eq!(project.folder().version().unwrap().providers[address], "2.9.0");
        let schema: Value = serde_json::from_str(&project.folder().providers_schema().unwrap()).unwrap();
        assert!(schema["provider_schemas"][address]["resource_schemas"]["local_file"].is_object());

        project.destroy();
        assert!(!project.path().join("note.txt").exists());
    }
}

#[test]
fn mistakes_come_back_in_the_engines_words() {
    for project in Project::on_each_engine() {
        let folder =
            project.write("main.tf", "resource \"terraform_data\" \"a\" {\n  colour    = 1\n}\n").initialized();
        assert_eq!(folder.version().unwrap().providers.len(), 0);

        let validation = folder.validate(&[]).unwrap();
        let diagnostic = &validation.diagnostics[0];
        assert!(!validation.valid);
        assert_eq!((diagnostic.severity, diagnostic.location()), (Severity::Error, Some(("main.tf", 2))));

        let error = folder.plan(&[]).unwrap_err().to_string();
        assert!(error.contains(r#"An argument named "colour" is not expected here."#), "{error}");
        let error = folder.run("fmt", &["-check"]).unwrap_err().to_string();
        assert!(error.ends_with("main.tf"), "{error}");
    }
}

#[test]
fn the_stand_in_controllers_let_a_volume_come_and_go() {
    let configuration = json!({ "resource": { "kubernetes_persistent_volume_v1": { "data": {
        "metadata": { "name": "data" },
        "spec": {
            "capacity": { "storage": "1Gi" },
            "access_modes": ["ReadWriteOnce"],
            "persistent_volume_source": { "host_path": { "path": "/srv/data" } },
        },
    } } } });
    let cluster = Cluster::start();
    let project = cluster.connect(Project::on(Engine::OpenTofu));

    cluster.with_controllers(|| project.write("main.tf.json", configuration.to_string()).apply());
    assert_eq!(cluster.get("/api/v1/persistentvolumes/data").unwrap()["status"]["phase"], "Available");
    project.destroy();
    assert_eq!(cluster.get("/api/v1/persistentvolumes/data"), None);
}
