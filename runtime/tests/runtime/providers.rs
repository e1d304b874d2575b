//! Providers whose local name is not the first word of their types.

use serde_json::json;
use terrabind::__generated as rt;
use terrabind::prelude::*;
use terrabind_null::NullProvider;
use terrabind_null::resource::NullResource;

use crate::json_at;

pub struct Fork(rt::Node);
rt::root!(Fork, ForkConfig);

impl rt::Provider for Fork {
    const SOURCE: &str = "registry.terraform.io/acme/null";
    const VERSION: Option<&str> = None;
}

impl Fork {
    const TABLE: &[rt::Member] = &[];
}

#[test]
fn an_import_names_a_provider_that_its_type_does_not_imply() {
    let mut stack = Stack::new("imports");
    let other = NullProvider::new(&mut stack, |p| p.alias("other"));
    let plain = NullResource::new(&mut stack, "plain", |p| p);
    let aliased = NullResource::count(&mut stack, "aliased", 1, |p, _| p.provider(&other)).get(0);
    let unwritten = NullResource::unconfigured(&mut stack, "unwritten");
    for target in [&plain, &aliased, &unwritten] {
        stack.import(target, "id");
    }
    let providers = |stack: &Stack| json!([0, 1, 2].map(|at| json_at(stack, &format!("/import/{at}/provider"))));
    assert_eq!(providers(&stack), json!([null, null, null]));

    let _: Fork = rt::configure(&mut stack, |fork: terrabind::Blank<ForkConfig>| fork);
    assert_eq!(providers(&stack), json!(["hashicorp-null", "hashicorp-null.other", "hashicorp-null"]));
}
