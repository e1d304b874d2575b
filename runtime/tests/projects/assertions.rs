use std::panic::{AssertUnwindSafe, catch_unwind};

use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind::testing::{assert_count, assert_element, assert_some};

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
