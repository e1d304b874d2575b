//! Random setter calls under `when` and `when_one` plan the same with tokens as with Rust's own values.

use fastrand::Rng;
use serde_json::{Value, json};
use terrabind::prelude::*;
use terrabind_e2e::Cluster;
use terrabind_kubernetes::KubernetesProvider;
use terrabind_kubernetes::resource::IngressV1;
use terrabind_kubernetes::resource::ingress_v1::IngressV1Spec;

use super::{BOTH, in_both_formats};

const PROGRAMS: u64 = 30;
const DEPTH: u8 = 3;

/// False and true, as flags and as collections of no item and of one.
struct Tokens {
    flags: [Token<bool>; 2],
    lists: [List<Token<String>>; 2],
    untyped: [Token<Dynamic>; 2],
}

/// Makes the calls that `seed` stands for: with `tokens` if there are any, and otherwise with what they come to.
fn calls(spec: IngressV1Spec, seed: u64, depth: u8, tokens: Option<&Tokens>) -> IngressV1Spec {
    let mut random = Rng::with_seed(seed);
    (0..random.usize(1..4)).fold(spec, |spec, _| {
        let (name, holds, seed) = (format!("n{}", random.u16(..)), random.u8(..3) > 0, random.u64(..));
        let (inner, at) = (|spec| calls(spec, seed, depth - 1, tokens), usize::from(holds));
        match (random.u8(..if depth == 0 { 3 } else { 7 }), tokens) {
            (0, _) => spec.ingress_class_name(name),
            (1, _) => spec.default_backend(|b| b.service(|s| s.name(name).port(|p| p.number(80)))),
            (2, _) => spec.rule(|r| r.host(name)),
            (_, None) => spec.when(holds, inner),
            (3, Some(tokens)) => spec.when_one(&tokens.lists[at], |spec, _| inner(spec)),
            (4, Some(tokens)) => spec.when_one(tokens.untyped[at].entries(), |spec, _| inner(spec)),
            (_, Some(tokens)) => spec.when(&tokens.flags[at], inner),
        }
    })
}

#[test]
fn conditions_on_tokens_plan_as_those_on_bools_do() {
    let mut stack = Stack::new("conditions");
    KubernetesProvider::new(&mut stack, |p| p);
    let tokens = Tokens {
        flags: [false, true].map(|it| stack.variable::<bool>(format!("flag_{it}"), |v| v.default(it))),
        lists: [0, 1].map(|it| stack.variable::<Vec<String>>(format!("list_{it}"), |v| v.default(vec!["a"; it]))),
        untyped: [0, 1].map(|it| stack.variable::<Dynamic>(format!("any_{it}"), |v| v.default(vec!["a"; it]))),
    };
    for seed in 0..PROGRAMS {
        for (id, tokens) in [("tokens", Some(&tokens)), ("bools", None)] {
            let ingress = IngressV1::new(&mut stack, format!("{id}_{seed}"), |i| {
                i.metadata(|m| m.name("web")).spec(|s| calls(s, seed, DEPTH, tokens))
            });
            stack.update(&ingress.spec(), |s| calls(s, PROGRAMS + seed, DEPTH, tokens));
        }
    }

    let cluster = Cluster::start();
    in_both_formats(BOTH, |project, format| {
        let plan = cluster.connect(project).synth_as(format, &stack).plan().json;
        let spec = |name: String| {
            let changes = plan["resource_changes"].as_array().unwrap();
            changes.iter().find(|it| it["name"] == name).unwrap()["change"]["after"]["spec"][0].clone()
        };
        let specs = (0..PROGRAMS).map(|seed| {
            let expected = spec(format!("bools_{seed}"));
            assert!(expected.is_object());
            assert_eq!(spec(format!("tokens_{seed}")), expected, "seed {seed}");
            expected
        });
        json!(specs.collect::<Vec<Value>>())
    });
}
