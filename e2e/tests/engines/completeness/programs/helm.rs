//! Nested types: single and repeated, written out, looped over, conditional and write-only.

use std::collections::BTreeMap;

use terrabind::prelude::*;
use terrabind_helm::resource::Release;

fn main() -> terrabind::Result<()> {
    let mut stack = Stack::new("values");
    let sizes = stack.variable::<BTreeMap<String, Number>>("sizes", |v| v.default([("a", 1), ("b", 2)]));
    let yes = stack.variable::<bool>("yes", |v| v.default(true));
    let secret = stack.variable::<String>("secret", |v| v.ephemeral(true).default("s"));
    let release = Release::new(&mut stack, "echo", |r| {
        r.name("echo")
            .chart("./chart")
            .set(|s| s.name("first").value("${a}").type_("literal"))
            .set_each(&sizes, |s, (name, size)| s.name(name).value(size))
            .when(&yes, |r| r.set(|s| s.name("typed").value(3).type_("string")).set(|s| s.name("plain").value(4)))
            .when(!&yes, |r| r.set(|s| s.name("never")).postrender(|p| p.binary_path("never").args(["a"])))
            .set(whole(value!({ "name": "last", "value": "z" })))
            .set_list_value(value!([{ "name": "list", "value": ["x"] }]))
            .set_wo(|s| s.name("secret").value(&secret))
            .set_wo_revision(1)
            .timeouts(|t| t.read("1m"))
            .when(&yes, |r| r.timeouts(|t| t.create("2m")))
    });
    stack.output("version", release.metadata().version());
    stack.output("timeout", release.timeouts().create());
    stack.synth("json")?;
    stack.synth_hcl("hcl")
}
