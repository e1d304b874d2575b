//! Locals, outputs and checks.

use super::value::Value;
use super::{Translator, stack_call};
use crate::convert::rust::{Code, Link};
use crate::convert::types::Ty;
use crate::hcl::tree::Block;

impl Translator<'_> {
    pub(super) fn local(&mut self, block: &mut Block) -> Value {
        let value = self.required(block, "value");
        let Value { code, ty } = self.expression(&value, &Ty::Dynamic);
        Value::new(Code::call("stack.local", [Code::text(&block.labels[0]), code.borrowed()]), ty)
    }

    pub(super) fn output(&mut self, block: &mut Block) -> Code {
        let value = self.required(block, "value");
        let value = self.argument(&value, &Ty::Dynamic);
        let mut links =
            self.literal_settings(&mut block.body, &["description", "sensitive", "ephemeral", "deprecated"]);
        links.extend(self.preconditions(&mut block.body));
        links.extend(self.depends_on(&mut block.body));
        stack_call("output", [Code::text(&block.labels[0]), value]).chain(links)
    }

    pub(super) fn check(&mut self, block: &mut Block) -> Code {
        let mut links = Vec::new();
        for assertion in block.body.take_blocks("assert") {
            links.push(Link::new("assert", self.condition(assertion).map(Code::borrowed)));
        }
        match links.first_mut() {
            Some(first) => {
                first.method = "check".to_owned();
                first.arguments.insert(0, Code::text(&block.labels[0]));
            }
            None => self.problem(&block.span, "a check needs an `assert` block"),
        }
        if let Some(source) = block.body.take("data") {
            links.push(Link::new("data", [self.expression(&source, &Ty::Dynamic).code.reference()]));
        }
        Code::word("stack").chain(links)
    }
}
