//! The programs in `examples/`, validated and applied.

use std::fs;

use serde_json::{Value, json};
use terrabind_e2e::{Cluster, Engine, Format, Program, Project, repository};

use crate::programs::{admin_cluster, certificate, environments, ingress, workloads};

#[test]
fn the_shop_builds_outside_the_workspace_by_path_and_by_git_url() {
    let source = fs::read_to_string(repository("examples/shop.rs")).unwrap();
    let (by_path, by_git) = (Program::new("shop-by-path", &source), Program::new("shop-by-git", &source));
    for (name, folder) in [("terrabind", "runtime"), ("terrabind-kubernetes", "generated/kubernetes")] {
        by_path.depend_by_path(name, repository(folder));
        by_git.depend_by_git(name);
    }

    let [synthesized, from_git] = [by_path, by_git].map(|program| {
        program.run();
        fs::read_to_string(program.path().join("terraform.out/main.tf.json")).unwrap()
    });
    assert!(synthesized.contains(r#""api.${var.domain}""#), "{synthesized}");
    assert_eq!(from_git, synthesized);
    for project in Project::on_each_engine() {
        project.write("main.tf.json", &synthesized).validate();
    }
}

#[test]
fn the_admin_cluster_is_valid() {
    for (project, format) in Project::on_each_engine_and_format() {
        project.synth_as(format, &admin_cluster::stack()).validate();
    }
}

#[test]
fn the_certificate_is_written_and_then_left_alone() {
    for project in Project::on_each_engine() {
        let outputs = project.synth(&certificate::stack()).apply().outputs();

        let host = outputs["host"].as_str().unwrap();
        assert_eq!(host.strip_suffix(".example.com").unwrap().split('-').count(), 2, "{host}");
        assert_eq!(project.read("server.env"), format!("URL=https://{host}:${{PORT}}\n"));
        assert_eq!(project.read("server.crt"), outputs["certificate"]);
        assert!(project.read("server.crt").starts_with("-----BEGIN CERTIFICATE-----\n"));
        assert!(project.read("server.key").starts_with("-----BEGIN EC PRIVATE KEY-----\n"));

        project.plan().assert_empty();
        project.synth_as(Format::Hcl, &certificate::stack()).plan().assert_empty();
        project.destroy();
        assert!(!project.path().join("server.key").exists());
    }
}

#[test]
fn the_ingress_is_applied_and_read_back() {
    const WEB: &str = "/apis/networking.k8s.io/v1/namespaces/shop/ingresses/web";
    let route = |path, service| json!({ "path": path, "pathType": "Prefix", "backend": { "service": service } });
    let spec = json!({
        "ingressClassName": "nginx",
        "tls": [{ "hosts": ["shop.example.com"], "secretName": "shop-tls" }],
        "defaultBackend": { "resource": { "apiGroup": "example.com", "kind": "Bucket", "name": "assets" } },
        "rules": [{ "host": "shop.example.com", "http": { "paths": [
            route("/", json!({ "name": "web", "port": { "number": 80 } })),
            route("/api", json!({ "name": "api", "port": { "name": "http" } })),
        ] } }],
    });
    let address = json!({ "loadBalancer": { "ingress": [{ "hostname": "lb.example.com" }] } });

    let cluster = Cluster::start();
    for project in Project::on_each_engine() {
        let project = cluster.connect(project);
        project.synth(&ingress::stack()).validate();
        // One output reads the load balancer's address, so it fails until a controller has supplied one.
        let first_apply = project.initialized().apply(&[]).unwrap_err().to_string();
        assert!(first_apply.contains("Invalid index"), "{first_apply}");

        let web = cluster.set_status(WEB, &address).unwrap();
        assert_eq!(web["spec"], spec);
        assert_eq!(web["metadata"]["labels"], json!({ "app.kubernetes.io/name": "web" }));
        assert_eq!(project.apply().outputs(), json!({ "generation": 1, "hostname": "lb.example.com", "port": 80 }));
        project.synth_as(Format::Hcl, &ingress::stack()).plan().assert_empty();

        cluster.with_controllers(|| project.destroy());
        assert_eq!(cluster.get(WEB), None);
    }
}

#[test]
fn three_workloads_run_the_same_pod() {
    let cluster = Cluster::start();
    let project = cluster.connect(Project::on(Engine::Terraform));
    project.synth(&workloads::stack()).apply();

    for (path, template, command) in [
        ("apps/v1/namespaces/default/deployments", "/spec/template", "serve"),
        ("batch/v1/namespaces/default/jobs", "/spec/template", "migrate"),
        ("batch/v1/namespaces/default/cronjobs", "/spec/jobTemplate/spec/template", "report"),
    ] {
        let workload = cluster.get(&format!("/apis/{path}/{command}")).unwrap();
        let pod: &Value = &workload.pointer(template).unwrap()["spec"];
        assert_eq!(pod["securityContext"]["runAsNonRoot"], true);
        assert_eq!(pod["containers"][0]["image"], "registry.example.com/shop:1.4.2");
        assert_eq!(pod["containers"][0]["args"], json!([command]));
        assert_eq!(pod["containers"][0]["resources"]["limits"], json!({ "cpu": "500m", "memory": "256Mi" }));
    }
    Project::on(Engine::OpenTofu).synth(&workloads::stack()).validate();
}

#[test]
fn two_environments_differ_by_rust_and_by_a_variable() {
    let (cluster, app) = (Cluster::start(), environments::app());
    let container = |namespace: &str| {
        let mut shop = cluster.get(&format!("/apis/apps/v1/namespaces/{namespace}/deployments/shop")).unwrap();
        let container = shop["spec"]["template"]["spec"]["containers"][0].take();
        let names = Vec::from_iter(container["env"].as_array().unwrap().iter().map(|variable| &variable["name"]));
        let probes = ["livenessProbe", "readinessProbe"].map(|probe| container.get(probe).is_some());
        json!([shop["spec"]["replicas"], container["image"], names, probes])
    };
    for (engine, name, debug) in [(Engine::Terraform, "staging", "true"), (Engine::OpenTofu, "production", "false")] {
        let project = cluster.connect(Project::on(engine)).env("TF_VAR_debug", debug);
        project.synth(app.stack(name).unwrap()).apply();
    }

    assert_eq!(
        container("staging"),
        json!([1, "registry.example.com/shop:debug", ["ENVIRONMENT", "CURRENCY", "LOG_LEVEL"], [false, false]])
    );
    assert_eq!(
        container("production"),
        json!([3, "registry.example.com/shop:stable", ["ENVIRONMENT", "CURRENCY", "PUBLIC_HOST"], [true, true]])
    );
    let ingress = |namespace| cluster.get(&format!("/apis/networking.k8s.io/v1/namespaces/{namespace}/ingresses/shop"));
    assert_eq!(ingress("staging"), None);
    assert_eq!(ingress("production").unwrap()["spec"]["defaultBackend"]["service"]["port"]["number"], 80);
}
