//! Templates. Directives become the expressions that they abbreviate.
//!
//! The engine strips white space for `~` line by line, and only then removes a heredoc's indentation. The parser does
//! neither that way, so the text of a heredoc is read again from the source.

use std::vec;

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::template::{Directive, Element, Strip, Template};

use crate::convert::syntax::{Call, Expr, For, Form};
use crate::support::note::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Quoted,
    /// A plain heredoc, or a string of the JSON syntax.
    Bare,
    /// A heredoc that starts with `<<-`.
    Indented,
}

enum Token {
    Text(String),
    Value(Expr),
    If(Expr),
    For(Option<String>, String, Expr),
    /// `else`, `endif` or `endfor`. Every `if` has two.
    End,
}

/// `source` is the text that `template` was parsed from, and `expression` reads what stands between its markers.
pub fn read(
    template: &Template,
    quoting: Quoting,
    source: &str,
    place: &Place,
    expression: &mut dyn FnMut(&Expression) -> Expr,
) -> Form {
    if let Some(Element::Interpolation(only)) = template.as_single_element() {
        return expression(&only.expr).form;
    }
    let mut tokens = Tokens { quoting, source, expression, all: Vec::new(), strips_next: false };
    tokens.flatten(template);
    if quoting == Quoting::Indented {
        tokens.remove_indentation();
    }
    joined(&mut tokens.all.into_iter(), place)
}

struct Tokens<'a> {
    quoting: Quoting,
    source: &'a str,
    expression: &'a mut dyn FnMut(&Expression) -> Expr,
    all: Vec<Token>,
    strips_next: bool,
}

impl Tokens<'_> {
    fn text(&mut self, text: &str) {
        let text = if std::mem::take(&mut self.strips_next) { text.trim_start() } else { text };
        self.all.push(Token::Text(text.to_owned()));
    }

    fn marker(&mut self, token: Token, strip: Strip) {
        if let (true, Some(Token::Text(before))) = (strip.strip_start(), self.all.last_mut()) {
            before.truncate(before.trim_end().len());
        }
        self.strips_next = strip.strip_end();
        self.all.push(token);
    }

    fn remove_indentation(&mut self) {
        let (mut starts_line, mut indentation, mut lines) = (true, usize::MAX, Vec::new());
        for token in &mut self.all {
            let ends_line = matches!(token, Token::Text(text) if text.ends_with('\n'));
            match token {
                _ if !starts_line => {}
                Token::Text(text) if ends_line && text.trim().is_empty() => {}
                Token::Text(text) => {
                    indentation = indentation.min(text.chars().take_while(|c| c.is_whitespace()).count());
                    lines.push(text);
                }
                _ => indentation = 0,
            }
            starts_line = ends_line;
        }
        lines.into_iter().for_each(|line| *line = line.chars().skip(indentation).collect());
    }

    fn flatten(&mut self, template: &Template) {
        for element in template.iter() {
            match element {
                Element::Literal(text) if self.quoting == Quoting::Quoted => self.text(text.value()),
                Element::Literal(text) => {
                    let written = text.span().map_or("", |span| &self.source[span]);
                    let text = written.replace("$${", "${").replace("%%{", "%{");
                    text.split_inclusive('\n').for_each(|line| self.text(line));
                }
                Element::Interpolation(it) => {
                    let value = (self.expression)(&it.expr);
                    self.marker(Token::Value(value), it.strip);
                }
                Element::Directive(directive) => self.flatten_directive(directive),
            }
        }
    }

    fn flatten_directive(&mut self, directive: &Directive) {
        match directive {
            Directive::If(it) => {
                let condition = (self.expression)(&it.if_expr.cond_expr);
                self.marker(Token::If(condition), it.if_expr.strip);
                self.flatten(&it.if_expr.template);
                if let Some(otherwise) = &it.else_expr {
                    self.marker(Token::End, otherwise.strip);
                    self.flatten(&otherwise.template);
                }
                self.marker(Token::End, it.endif_expr.strip);
                self.all.extend(it.else_expr.is_none().then_some(Token::End));
            }
            Directive::For(it) => {
                let each = &it.for_expr;
                let key_name = each.key_var.as_ref().map(|name| name.as_str().to_owned());
                let collection = (self.expression)(&each.collection_expr);
                self.marker(Token::For(key_name, each.value_var.as_str().to_owned(), collection), each.strip);
                self.flatten(&each.template);
                self.marker(Token::End, it.endfor_expr.strip);
            }
        }
    }
}

/// The string that the tokens up to the next `End` make.
fn joined(tokens: &mut vec::IntoIter<Token>, place: &Place) -> Form {
    let mut parts = Vec::<Expr>::new();
    while let Some(token) = tokens.next() {
        let form = match token {
            Token::End => break,
            Token::Text(text) => Form::Text(text),
            Token::Value(value) => value.form,
            Token::If(condition) => {
                let [then, otherwise] = [(); 2].map(|()| joined(tokens, place).at(place));
                Form::Conditional([condition, then, otherwise].into())
            }
            Token::For(key_name, value_name, collection) => {
                let value = joined(tokens, place).at(place);
                let each =
                    For { key_name, value_name, collection, key: None, value, condition: None, is_grouped: false };
                let arguments = [Form::Text(String::new()), Form::For(each.into())].map(|form| form.at(place)).into();
                Form::Call(Call { name: "join".to_owned(), arguments, expands: false })
            }
        };
        match (parts.last_mut().map(|last| &mut last.form), form) {
            (_, Form::Text(text)) if text.is_empty() => {}
            (Some(Form::Text(before)), Form::Text(text)) => before.push_str(&text),
            (_, form) => parts.push(form.at(place)),
        }
    }
    match &parts[..] {
        [] => Form::Text(String::new()),
        [only] if only.text().is_some() => only.form.clone(),
        _ => Form::Template(parts),
    }
}
