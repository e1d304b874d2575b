//! Usage: ingresses COUNT OUT. The same stack as ingresses.js.

use terrabind::prelude::*;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::{IngressV1, NamespaceV1};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    let [_, count, out] = args.as_slice() else { return Err("usage: ingresses COUNT OUT".into()) };

    let mut stack = Stack::new("ingresses");
    KubernetesProvider::new(&mut stack, |p| p);
    let namespace = NamespaceV1::new(&mut stack, "shop", |n| n.metadata(|m| m.name("shop")));

    for index in 0..count.parse::<usize>()? {
        let name = format!("web-{index}");
        IngressV1::new(&mut stack, &name, |i| {
            i.metadata(|m| m.name(&name).namespace(namespace.metadata().name()).labels([("app", &name)])).spec(|s| {
                s.rule_each(["shop", "api"], |r, service| {
                    r.host(format!("{service}-{index}.example.com")).http(|h| {
                        h.path(|p| p.path("/").backend(|b| b.service(|s| s.name(service).port(|p| p.number(80)))))
                    })
                })
            })
        });
    }
    Ok(stack.synth(out)?)
}
