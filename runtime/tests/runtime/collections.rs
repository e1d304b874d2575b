//! What is known of lists and maps, and loops over them.

use std::collections::BTreeMap;

use terrabind::functions::{lookup, try_};
use terrabind::prelude::*;
use terrabind_kubernetes::resource::ingress_v1::IngressV1Spec;

#[test]
fn a_list_that_a_function_passes_on_needs_no_tolist() {
    let mut stack = Stack::new("collections");
    let all = stack.variable::<BTreeMap<String, Vec<Dynamic>>>("all", |v| v);
    assert_eq!(stack.render(try_(list![all.get("a"), list![]]).get(0)).unwrap(), r#"try(var.all["a"], [])[0]"#);
    assert_eq!(stack.render(lookup(&all, "a", list![]).get(0)).unwrap(), r#"lookup(var.all, "a", [])[0]"#);
}

#[test]
fn entries_can_be_used_again() {
    let mut stack = Stack::new("collections");
    let hosts = stack.variable::<Vec<String>>("hosts", |v| v).enumerate();
    let spare = hosts.filter(|at, _| at.gt(0));
    let rules = IngressV1Spec::new().rule_each(&spare, |r, (_, host)| r.host(host)).into_value().rule();
    assert!(stack.render(rules).unwrap().ends_with("if key > 0]"));
    assert_eq!(stack.render(spare.to_list(|at, _| at)).unwrap(), "[for key, value in var.hosts : key if key > 0]");
    assert_eq!(stack.render(hosts.to_list(|at, _| at)).unwrap(), "[for key, value in var.hosts : key]");
}
