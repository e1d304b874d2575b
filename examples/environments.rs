//! One Kubernetes application in two environments, each a stack with a state of its own.
//!
//! What Rust knows, such as the environment, is decided now. What the engine is told, such as `-var debug=true`, is
//! decided when it runs. `when` takes either.

use std::collections::BTreeMap;

use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::deployment_v1::{
    DeploymentV1SpecTemplateSpecContainer as Container, DeploymentV1SpecTemplateSpecContainerLivenessProbe as Probe,
};
use terrabind_kubernetes::resource::{DeploymentV1, IngressV1, NamespaceV1, ServiceV1};

struct Environment {
    name: &'static str,
    replicas: u32,
    /// Where it answers from outside the cluster, if it does.
    host: Option<&'static str>,
}

const ENVIRONMENTS: [Environment; 2] = [
    Environment { name: "staging", replicas: 1, host: None },
    Environment { name: "production", replicas: 3, host: Some("shop.example.com") },
];

const PORT: u16 = 8080;
const LABELS: [(&str, &str); 1] = [("app", "shop")];

fn healthy(probe: Blank<Probe>) -> Probe {
    probe.http_get(|get| get.path("/health").port(PORT))
}

fn container(stack: &mut Stack, environment: &Environment) -> Container {
    let debug = stack.variable::<bool>("debug", |v| v.default(false));
    let settings = stack.variable::<BTreeMap<String, String>>("settings", |v| v.default([("CURRENCY", "EUR")]));
    Container::new()
        .name("shop")
        .image(template!("registry.example.com/shop:{}", debug.if_else("debug", "stable")))
        .env(|e| e.name("ENVIRONMENT").value(environment.name))
        .env_each(&settings, |e, (name, value)| e.name(name).value(value))
        .when(&debug, |c| c.env(|e| e.name("LOG_LEVEL").value("trace")))
        .when(!&debug, |c| c.liveness_probe(healthy))
        .when(environment.replicas > 1, |c| c.readiness_probe(healthy))
        .when_some(environment.host, |c, host| c.env(|e| e.name("PUBLIC_HOST").value(host)))
}

fn stack(environment: &Environment) -> Stack {
    let mut stack = Stack::new(environment.name);
    KubernetesProvider::new(&mut stack, |p| p);
    let namespace =
        NamespaceV1::new(&mut stack, "shop", |n| n.metadata(|m| m.name(environment.name))).metadata().name();

    let container = container(&mut stack, environment);
    DeploymentV1::new(&mut stack, "shop", |d| {
        d.metadata(|m| m.name("shop").namespace(&namespace)).wait_for_rollout(false).spec(|s| {
            s.replicas(environment.replicas)
                .selector(|s| s.match_labels(LABELS))
                .template(|t| t.metadata(|m| m.labels(LABELS)).spec(|s| s.container(|_| container)))
        })
    });
    let service = ServiceV1::new(&mut stack, "shop", |s| {
        s.metadata(|m| m.name("shop").namespace(&namespace))
            .spec(|s| s.selector(LABELS).port(|p| p.port(80).target_port(PORT)))
    });

    if let Some(host) = environment.host {
        let (name, port) = (service.metadata().name(), service.spec().port().get(0).port());
        IngressV1::new(&mut stack, "shop", |i| {
            i.metadata(|m| m.name("shop").namespace(&namespace)).spec(|s| {
                s.tls(|t| t.hosts([host])).default_backend(|b| b.service(|s| s.name(name).port(|p| p.number(port))))
            })
        });
    }
    stack
}

pub fn app() -> App {
    App::new(ENVIRONMENTS.iter().map(stack))
}

fn main() -> terrabind::Result<()> {
    app().synth("terraform.out/environments")
}
