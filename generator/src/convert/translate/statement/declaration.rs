//! Locals, outputs and checks.

use super::arguments::{condition, literal_settings, preconditions};
use super::lifecycle::depends_on;
use super::stack_call;
use crate::convert::rust::{Code, Link};
use crate::convert::translate::context::Context;
use crate::convert::translate::expression::{argument, expression};
use crate::convert::translate::value::Value;
use crate::convert::types::Ty;
use terrabind_hcl::tree::{Block, Term};

pub fn local(cx: &mut Context, block: &mut Block) -> Value {
    let value = cx.report.required(block, "value");
    let Value { code, ty } = expression(cx, &value, &Ty::Dynamic);
    Value::new(Code::call("stack.local", [Code::text(&block.labels[0]), code.borrowed()]), ty)
}

pub fn output(cx: &mut Context, block: &mut Block) -> Code {
    let value = cx.report.required(block, "value");
    if block.body.get("sensitive").is_none() && cx.secrets.may_be_in(cx.config, &value) {
        block.body.set("sensitive", Term::Bool(false).at(&value.span));
    }
    if let Some(written) = block.body.take("type") {
        let constraint = Code::call("terrabind::raw_hcl::<Dynamic>", [Code::text(written.span.text())]);
        cx.override_later("type", constraint, &written.span, "only Terraform has it");
    }
    let value = argument(cx, &value, &Ty::Dynamic);
    let mut links = literal_settings(cx, &mut block.body, &["description", "sensitive", "ephemeral", "deprecated"]);
    links.extend(preconditions(cx, &mut block.body));
    links.extend(depends_on(cx, &mut block.body));
    stack_call("output", [Code::text(&block.labels[0]), value]).chain(links)
}

pub fn check(cx: &mut Context, block: &mut Block) -> Code {
    let mut links = Vec::new();
    for assertion in block.body.take_blocks("assert") {
        links.push(Link::new("assert", condition(cx, assertion).map(Code::borrowed)));
    }
    match links.first_mut() {
        Some(first) => {
            first.method = "check".to_owned();
            first.arguments.insert(0, Code::text(&block.labels[0]));
        }
        None => cx.report.problem(&block.span, "a check needs an `assert` block"),
    }
    if let Some(source) = block.body.take("data") {
        links.push(Link::new("data", [expression(cx, &source, &Ty::Dynamic).code.reference()]));
    }
    Code::word("stack").chain(links)
}
