//! An ingress with TLS, two paths and a default backend, and outputs that read deep into it.

use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::ingress_v1::IngressV1SpecRuleHttpPath as Route;
use terrabind_kubernetes::resource::{IngressV1, NamespaceV1};

const HOST: &str = "shop.example.com";

pub fn stack() -> Stack {
    let mut stack = Stack::new("ingress");
    KubernetesProvider::new(&mut stack, |p| p);
    let shop = NamespaceV1::new(&mut stack, "shop", |n| n.metadata(|m| m.name("shop")));

    // A builder is a plain value, so a deep block can be made first and placed later.
    let pages = prefix("/").backend(|b| b.service(|s| s.name("web").port(|p| p.number(80))));
    let api = prefix("/api").backend(|b| b.service(|s| s.name("api").port(|p| p.name("http"))));

    let web = IngressV1::new(&mut stack, "web", |i| {
        i.metadata(|m| m.name("web").namespace(shop.metadata().name()).labels([("app.kubernetes.io/name", "web")]))
            .spec(|s| {
                s.ingress_class_name("nginx")
                    .tls(|t| t.hosts([HOST]).secret_name("shop-tls"))
                    .rule(|r| r.host(HOST).http(|h| h.path(|_| pages).path(|_| api)))
                    .default_backend(|b| b.resource(|r| r.api_group("example.com").kind("Bucket").name("assets")))
            })
            .wait_for_load_balancer(false)
            .timeouts(|t| t.create("5m"))
    });

    stack.output("generation", web.metadata().generation());
    stack.output("hostname", web.status().get(0).load_balancer().get(0).ingress().get(0).hostname());
    stack.output("port", web.spec().rule().get(0).http().path().get(0).backend().service().port().number());
    stack
}

fn prefix(path: &str) -> Route {
    Route::new().path(path).path_type("Prefix")
}

fn main() -> terrabind::Result<()> {
    stack().synth("terraform.out/ingress")
}
