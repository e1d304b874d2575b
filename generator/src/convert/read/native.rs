//! HCL's native syntax, by way of `hcl-edit`.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ObjectKey, TraversalOperator, UnaryOperator};
use hcl_edit::parser;
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::Template;

use super::comments::Comments;
use super::source::Source;
use super::template::{self, Quoting};
use crate::convert::syntax::{Attribute, Block, Body, Call, Entry, Expr, For, Form, SPLAT_ITEM};
use crate::support::note::{Note, Place};

/// Each step of a path is a level of the tree, and the parser limits only the other levels.
const MAX_STEPS: usize = 64;

pub fn body(source: &Source, comments: &mut Comments) -> Result<Body, Note> {
    let mut reader = Reader::new(source);
    let body = reader.body(&parser::parse_body(source.text).map_err(|error| invalid(source, &error))?);
    comments.scan(source, std::mem::take(&mut reader.strings));
    reader.finish(body)
}

pub fn expression(text: &str, place: &Place) -> Result<Expr, Note> {
    let source = Source::within(text.trim(), place);
    let mut reader = Reader::new(&source);
    let expression = reader.expression(&parser::parse_expr(source.text).map_err(|error| invalid(&source, &error))?);
    reader.finish(expression)
}

/// Reads a string of the JSON syntax.
pub fn template(text: &str, place: &Place) -> Result<Expr, Note> {
    let source = Source::within(text, place);
    let template = parser::parse_template(text).map_err(|error| invalid(&source, &error))?;
    let mut reader = Reader::new(&source);
    let template = reader.template(&template, Quoting::Bare, place).at(place);
    reader.finish(template)
}

fn invalid(source: &Source, error: &parser::Error) -> Note {
    source.place(error.location().offset()).note(format_args!("invalid HCL: {}", error.message()))
}

struct Reader<'a> {
    source: &'a Source<'a>,
    /// Where comment markers are only text.
    strings: Vec<Range<usize>>,
    /// The start of the last thing that had a span. Operators in a chain have none.
    offset: usize,
    problem: Option<Note>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source<'a>) -> Self {
        Self { source, strings: Vec::new(), offset: 0, problem: None }
    }

    fn finish<T>(self, read: T) -> Result<T, Note> {
        self.problem.map_or(Ok(read), Err)
    }

    /// The place where `node` starts, and the line where it ends.
    fn locate(&mut self, node: &impl Span) -> (Place, usize) {
        let span = node.span().unwrap_or(self.offset..self.offset);
        self.offset = span.start;
        (self.source.place(span.start), self.source.place(span.end).line)
    }

    fn body(&mut self, body: &structure::Body) -> Body {
        Body(body.iter().map(|structure| self.entry(structure)).collect())
    }

    fn entry(&mut self, structure: &Structure) -> Entry {
        let (place, last_line) = self.locate(structure);
        match structure {
            Structure::Attribute(attribute) => {
                let (name, value) = (attribute.key.as_str().to_owned(), self.expression(&attribute.value));
                Entry::Attribute(Attribute { name, value, place, is_json: false })
            }
            Structure::Block(block) => {
                self.strings.extend(block.labels.iter().filter_map(Span::span));
                let labels = block.labels.iter().map(|label| label.as_str().to_owned()).collect();
                let (keyword, body) = (block.ident.as_str().to_owned(), self.body(&block.body));
                Entry::Block(Block { keyword, labels, body, place, last_line })
            }
        }
    }

    fn expression(&mut self, expression: &Expression) -> Expr {
        use Expression as E;
        let (place, last_line) = self.locate(expression);
        if matches!(expression, E::String(_) | E::StringTemplate(_) | E::HeredocTemplate(_)) {
            self.strings.extend(expression.span());
        }
        let form = match expression {
            E::Null(_) => Form::Null,
            E::Bool(flag) => Form::Bool(*flag.value()),
            E::Number(number) => {
                let written = number.as_repr().map_or_else(|| number.value().to_string(), |text| text.to_string());
                Form::Number(written.split_whitespace().collect())
            }
            E::String(text) => Form::Text(text.value().clone()),
            E::StringTemplate(template) => self.template(template, Quoting::Quoted, &place),
            E::HeredocTemplate(heredoc) => {
                let is_indented = self.source.text[self.offset..].starts_with("<<-");
                self.template(&heredoc.template, if is_indented { Quoting::Indented } else { Quoting::Bare }, &place)
            }
            E::Array(items) => Form::List(items.iter().map(|item| self.expression(item)).collect()),
            E::Object(entries) => Form::Object(
                entries.iter().map(|(key, value)| (self.key(key), self.expression(value.expr()))).collect(),
            ),
            E::Parenthesis(inner) => self.expression(inner.inner()).form,
            E::Variable(name) => Form::Name(name.as_str().to_owned()),
            E::Conditional(it) => {
                Form::Conditional([&it.cond_expr, &it.true_expr, &it.false_expr].map(|it| self.expression(it)).into())
            }
            E::FuncCall(call) => {
                let names: Vec<_> = call.name.namespace.iter().chain([&call.name.name]).map(|it| it.as_str()).collect();
                Form::Call(Call {
                    name: names.join("::").trim_start_matches("core::").to_owned(),
                    arguments: call.args.iter().map(|argument| self.expression(argument)).collect(),
                    expands: call.args.expand_final(),
                })
            }
            E::Traversal(traversal) if traversal.operators.len() > MAX_STEPS => {
                self.problem = Some(place.note(format_args!("this path has more than {MAX_STEPS} steps, the limit")));
                Form::Null
            }
            E::Traversal(traversal) => {
                let start = self.expression(&traversal.expr);
                self.steps(start, &traversal.operators.iter().map(|step| step.value()).collect::<Vec<_>>()).form
            }
            E::UnaryOp(unary) => {
                let sign = if *unary.operator.value() == UnaryOperator::Neg { '-' } else { '!' };
                Form::Unary(sign, self.expression(&unary.expr).into())
            }
            E::BinaryOp(binary) => {
                let [left, right] = [&binary.lhs_expr, &binary.rhs_expr].map(|side| self.expression(side).into());
                Form::Binary(left, binary.operator.value().as_str(), right)
            }
            E::ForExpr(each) => Form::For(Box::new(For {
                key_name: each.intro.key_var.as_ref().map(|name| name.as_str().to_owned()),
                value_name: each.intro.value_var.as_str().to_owned(),
                collection: self.expression(&each.intro.collection_expr),
                key: each.key_expr.as_ref().map(|key| self.expression(key)),
                value: self.expression(&each.value_expr),
                condition: each.cond.as_ref().map(|condition| self.expression(&condition.expr)),
                is_grouped: each.grouping,
            })),
        };
        Expr { form, place, last_line }
    }

    fn template(&mut self, template: &Template, quoting: Quoting, place: &Place) -> Form {
        template::read(template, quoting, self.source.text, place, &mut |inner| self.expression(inner))
    }

    fn key(&mut self, key: &ObjectKey) -> Expr {
        match key {
            ObjectKey::Ident(name) => Form::Text(name.as_str().to_owned()).at(&self.locate(name).0),
            ObjectKey::Expression(key @ Expression::Null(_)) => Form::Text("null".to_owned()).at(&self.locate(key).0),
            ObjectKey::Expression(key) => self.expression(key),
        }
    }

    fn steps(&mut self, mut value: Expr, mut steps: &[&TraversalOperator]) -> Expr {
        use TraversalOperator::{AttrSplat, FullSplat, GetAttr, Index, LegacyIndex};
        let place = value.place.clone();
        while let [step, rest @ ..] = steps {
            // `[*]` takes all that follows into each item, and `.*` only what is written with a dot.
            let dotted = rest.iter().take_while(|step| matches!(step, GetAttr(_) | LegacyIndex(_))).count();
            let (inner, rest) = rest.split_at(match step {
                FullSplat(_) => rest.len(),
                AttrSplat(_) => dotted,
                _ => 0,
            });
            let form = match step {
                GetAttr(name) => Form::Attribute(value.into(), name.as_str().to_owned()),
                Index(index) => Form::Index(value.into(), self.expression(index).into()),
                LegacyIndex(at) => Form::Index(value.into(), Form::Number(at.value().to_string()).at(&place).into()),
                AttrSplat(_) | FullSplat(_) => {
                    Form::Splat(value.into(), self.steps(Expr::path(SPLAT_ITEM, &place), inner).into())
                }
            };
            (value, steps) = (form.at(&place), rest);
        }
        value
    }
}
