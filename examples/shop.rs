//! A namespace and an ingress: the smallest program that shows variables, references and nested blocks.

use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::{IngressV1, NamespaceV1};

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("shop");
    KubernetesProvider::new(&mut stack, |p| p.config_path("~/.kube/config"));
    let domain = stack.variable::<String>("domain", |v| v.default("example.com"));

    let ns = NamespaceV1::new(&mut stack, "shop", |n| n.metadata(|m| m.name("shop")));
    let web = IngressV1::new(&mut stack, "web", |i| {
        i.metadata(|m| m.name("web").namespace(ns.metadata().name()).labels([("app", "web")])).spec(|s| {
            s.rule_each(["shop", "api"], |r, name| {
                r.host(template!("{name}.{domain}"))
                    .http(|h| h.path(|p| p.path("/").backend(|b| b.service(|s| s.name(name).port(|p| p.number(80))))))
            })
        })
    });
    let address = web.status().get(0).load_balancer().get(0).ingress().get(0).ip();
    stack.output("address", address).description("Where the shop answers");

    stack.synth("terraform.out") // writes terraform.out/main.tf.json
}
