//! Expressions thousands deep or wide, on a test thread's small stack.

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::builtin::resource::terraform_data::TerraformDataConfig;
use terrabind::prelude::*;
use terrabind_kubernetes::resource::IngressV1;

use crate::assert_problems;

const DEEP: usize = 3_000;
const WIDE: usize = 20_000;

fn repeated<T>(times: usize, start: T, step: impl Fn(T) -> T) -> T {
    (0..times).fold(start, |value, _| step(value))
}

/// Fails unless both formats hold `mark` once for each level, in text that grows no faster than the expression.
#[track_caller]
fn assert_printed(stack: &Stack, mark: &str, levels: usize) {
    for text in [stack.to_json().unwrap(), stack.to_hcl().unwrap()] {
        assert_eq!(text.matches(mark).count(), levels, "{mark}");
        assert!(text.len() < 1000 * levels, "{mark}: {} bytes", text.len());
    }
}

#[test]
fn every_form_nests_thousands_deep() {
    let forms: [fn(Token<Dynamic>) -> Token<Dynamic>; 11] = [
        |inner| value!(inner.cast::<Number>() + 77777),
        |inner| value!(77777 - inner.cast::<Number>()),
        |inner| value!(inner.eq(77777).if_else(1, 2)),
        |inner| value!(Token::of(true).if_else(77777, inner)),
        |inner| value!([77777, inner]),
        |inner| value!({ "k77777": inner }),
        |inner| inner.get(77777),
        |inner| value!(template!("77777{inner}")),
        |inner| value!(inner.cast::<Vec<Number>>().map(|item| &item * &item + 77777)),
        |inner| value!(list![77777].map(|_| inner)),
        |inner| value!(TerraformDataConfig::new().input([inner]).triggers_replace(77777).into_value()),
    ];
    for form in forms {
        let mut stack = Stack::new("deep");
        let start = stack.variable::<Dynamic>("start", |v| v);
        stack.output("deep", repeated(DEEP, start, form));
        assert_printed(&stack, "77777", DEEP);
    }
}

#[test]
fn when_nests_thousands_deep() {
    let mut stack = Stack::new("deep");
    let on = stack.variable::<bool>("on", |v| v);
    TerraformData::new(&mut stack, "a", |d| repeated(DEEP, d, |d| d.when(&on, |d| d.input(77777))));
    assert_printed(&stack, "77777", DEEP);
}

#[test]
fn a_secret_is_followed_through_thousands_of_elements() {
    let mut stack = Stack::new("chain");
    let secret = stack.variable::<String>("secret", |v| v.sensitive(true));
    let last = (0..DEEP).fold(secret, |earlier, at| stack.local(format!("link{at}"), earlier));
    let last = (0..DEEP).fold(value!(last), |earlier, at| {
        TerraformData::new(&mut stack, format!("link{at}"), |d| d.input(earlier)).input()
    });
    stack.output("last", last);
    assert_printed(&stack, "link", 4 * DEEP);
    assert_eq!(crate::json_at(&stack, "/output/last/sensitive"), true);
}

#[test]
fn locals_alone_form_a_long_chain() {
    let mut stack = Stack::new("chain");
    let last = (0..WIDE).fold(Token::of(1), |earlier, at| stack.local(format!("link{at}"), earlier));
    stack.output("last", &last);
    assert_printed(&stack, "link", 2 * WIDE);
    let state = State::from_json(&stack, r#"{"format_version": "1.0"}"#).unwrap();
    assert_eq!(state.get(&last).unwrap(), Some(1.into()));
}

#[test]
fn lists_maps_and_blocks_are_wide() {
    let mut stack = Stack::new("wide");
    stack.output("list", Vec::from_iter((0..WIDE).map(|_| "wide")));
    stack.output("map", Vec::from_iter((0..WIDE).map(|at| (at, "wide"))));
    IngressV1::new(&mut stack, "web", |i| {
        i.metadata(|m| m).spec(|s| repeated(WIDE, s, |s| s.rule(|r| r.host("wide"))))
    });
    assert_printed(&stack, "wide", 3 * WIDE);
}

#[test]
fn state_reads_deep_and_wide() -> terrabind::Result<()> {
    let mut stack = Stack::new("state");
    let many = TerraformData::for_each(&mut stack, "many", ["a"], |d, _| d);
    let instance = |at: usize| {
        let values = json!({ "id": "x" });
        json!({ "mode": "managed", "type": "terraform_data", "name": "many", "index": at.to_string(), "values": values })
    };
    let resources = Vec::from_iter((0..DEEP).map(instance));
    let shown = json!({ "format_version": "1.0", "values": { "root_module": { "resources": resources } } });
    let state = State::from_json(&stack, shown.to_string())?;
    assert_eq!(state.get(&many.values().map(|one| one.id()))?.unwrap().len(), DEEP);
    let deep = repeated(DEEP, many.get(0).id(), |inner| template!("{inner}x"));
    assert_eq!(state.get(&deep)?.unwrap(), "x".repeat(DEEP + 1));
    Ok(())
}

#[test]
fn past_the_depth_limit_an_expression_is_refused_and_dropped() {
    let mut stack = Stack::new("too deep");
    let sum = repeated(200_000, Token::of(0), |sum| sum + 1);
    stack.output("sum", &sum);
    assert_problems(&stack, &[("output.sum.value", "over 50000 levels deep", "output")]);
    assert!(stack.render(&sum).is_err() && sum.literal().is_none());
}

/// Each step uses the last result twice, so written out the expression would have 2^100 parts.
#[test]
fn an_expression_that_doubles_is_refused_at_once() {
    let mut stack = Stack::new("too large");
    let start = stack.variable::<Number>("start", |v| v);
    let largest = repeated(100, start, |most| most.gt(1).if_else(&most, 1));
    stack.output("largest", &largest);
    assert_problems(&stack, &[("output.largest.value", "`Stack::local`", "output")]);
    assert!(stack.render(&largest).is_err());
    assert_eq!(repeated(100, value!(1), |inner| value!([inner, inner])).literal(), None);
}
