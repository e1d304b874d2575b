//! The arguments of the language's own blocks. Each is taken out of its block, so that what is left is unknown.

use super::Translator;
use crate::convert::rust::{Code, Link};
use crate::convert::types::Ty;
use crate::hcl::Span;
use crate::hcl::tree::{Block, Body, Expr, Term};

impl Translator<'_> {
    /// The items of an attribute that must be a list which is written out.
    pub(super) fn listed(&mut self, body: &mut Body, name: &str) -> Vec<Expr> {
        match body.take(name) {
            Some(Expr { term: Term::List(items), .. }) => items,
            Some(other) if !other.is_null() => {
                self.problem(&other.span, format_args!("`{name}` must be a list that is written out"));
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    /// The `condition` and the `error_message` of a block.
    pub(super) fn condition(&mut self, mut block: Block) -> [Code; 2] {
        let parts = [("condition", Ty::Bool), ("error_message", Ty::String)].map(|(name, ty)| {
            let value = self.required(&mut block, name);
            self.operand(&value, &ty).code.settled()
        });
        self.refuse_rest(&block);
        parts
    }

    pub(super) fn preconditions(&mut self, body: &mut Body) -> Vec<Link> {
        let link = |block: Block| {
            let comments = self.comments.take(&block.span);
            Link { comments, ..Link::new("precondition", self.condition(block).map(Code::borrowed)) }
        };
        body.take_blocks("precondition").into_iter().map(link).collect()
    }

    /// The setters for attributes that the engine does not evaluate. All but `description` are flags.
    pub(super) fn literal_settings(&mut self, body: &mut Body, names: &[&str]) -> Vec<Link> {
        let present: Vec<_> = names.iter().filter_map(|name| Some((*name, body.take(name)?))).collect();
        let link = |(name, value): (&str, Expr)| {
            let code = match (name, value.text()) {
                ("description" | "deprecated", Some(text)) => Code::text(text),
                ("description" | "deprecated", None) => self.refused(&value.span, "this must be plain text").code,
                _ => Code::Bool(self.flag(&value)),
            };
            self.link(&value.span, name, [code])
        };
        present.into_iter().filter(|(_, value)| !value.is_null()).map(link).collect()
    }

    pub(super) fn flag(&mut self, value: &Expr) -> bool {
        if !matches!(value.term, Term::Bool(_)) {
            self.problem(&value.span, "this must be `true` or `false`");
        }
        matches!(value.term, Term::Bool(true))
    }

    /// A method call, below the comments of its line.
    pub(super) fn link(&mut self, span: &Span, method: &str, arguments: impl Into<Vec<Code>>) -> Link {
        Link { comments: self.comments.take(span), ..Link::new(method, arguments) }
    }

    pub(super) fn required(&mut self, block: &mut Block, name: &str) -> Expr {
        block.body.take(name).unwrap_or_else(|| {
            self.problem(&block.span, format_args!("`{}` needs the argument `{name}`", block.keyword));
            Term::Null.at(&block.span)
        })
    }

    /// Reports whatever the translation of a block has left in it.
    pub(super) fn refuse_rest(&mut self, block: &Block) {
        for entry in &block.body.0 {
            let message = format!("`{}` in `{}` is unknown, or cannot be converted", entry.name(), block.keyword);
            self.problem(entry.span(), message);
        }
    }
}
