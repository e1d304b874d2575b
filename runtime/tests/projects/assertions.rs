use std::panic::{AssertUnwindSafe, catch_unwind};

use terrabind::builtin::data::TerraformRemoteState;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::testing::{assert_count, assert_element, assert_some};
use terrabind_null::NullProvider;

fn failure(assertion: impl FnOnce(&Stack)) -> String {
    let mut stack = Stack::new("shop");
    TerraformData::new(&mut stack, "web", |d| d.input(value!({ "ports": [80, 443], "tier": "web" })));
    TerraformData::count(&mut stack, "worker", 2, |d, index| d.input(index));
    *catch_unwind(AssertUnwindSafe(|| assertion(&stack))).unwrap_err().downcast().unwrap()
}

#[test]
fn a_failure_shows_each_difference_and_the_element() {
    let expected = value!({ "input": { "ports": [80, 8443], "tier": "web", "zone": "a" } });
    let message = failure(|stack| assert_element(stack, "terraform_data.web", expected));
    let start = r#"terraform_data.web is not as expected:
  terraform_data.web.input.ports[1]: expected 8443, found 443
  terraform_data.web.input.zone: expected "a", but it is not set

resource "terraform_data" "web" {"#;
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn a_failure_lists_what_the_stack_has() {
    let addresses = "\n  terraform_data.web\n  terraform_data.worker";
    assert!(failure(|stack| assert_element(stack, "terraform_data.wbe", Null)).ends_with(addresses));
    assert!(failure(|stack| assert_count::<TerraformData>(stack, 3)).ends_with(&format!("found 2:{addresses}")));
    let message = failure(|stack| assert_some::<TerraformData>(stack, value!({ "count": 3 })));
    assert!(message.ends_with("terraform_data.worker.count: expected 3, found 2"), "{message}");
}

/// Declares bindings with no members.
macro_rules! bindings {
    ($($handle:ident $builder:ident: $trait:ident { $($item:item)* })*) => {$(
        terrabind::__generated::shape!($handle, $builder);

        impl $handle {
            const TABLE: &[terrabind::__generated::Member] = &[];
        }

        impl $trait for $handle { $($item)* }
    )*};
}

bindings! {
    OtherNull OtherNullConfig: Provider {
        const SOURCE: &str = "example.com/acme/null";
        const VERSION: Option<&str> = None;
    }
    Things ThingsConfig: Element {
        type Kind = terrabind::__generated::Query;
        type Provider = OtherNull;
        const TYPE: &str = "null_thing";
    }
}

#[test]
fn an_element_is_found_wherever_its_block_is_written() {
    let mut stack = Stack::new("shop");
    terrabind::__generated::configure::<OtherNull>(&mut stack, |p: OtherNullConfig| p.alias("other"));
    Things::count(&mut stack, "all", 1, |l, _| l.limit(5));
    NullProvider::new(&mut stack, |p| p.alias("own"));
    let state = TerraformRemoteState::new(&mut stack, "state", |d| d.backend("local"));
    stack.check("state", state.outputs().is_not_null(), "No outputs.").data(&state);
    stack.local("size", 2);
    TerraformData::unconfigured(&mut stack, "gone");

    assert_element(&stack, "provider.null.other", value!({ "alias": "other" }));
    assert_some::<Things>(&stack, value!({ "limit": 5 }));
    assert_some::<TerraformRemoteState>(&stack, value!({ "backend": "local" }));
    assert_element(&stack, "local.size", 2);
    assert_count::<TerraformData>(&stack, 0);
}
