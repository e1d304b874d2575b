//! Resolved expressions in HCL, on one line. Parentheses follow from precedence alone.

use super::text::{push_quotable, push_quoted};
use crate::tree::node::{Form, Node, Precedence};
use crate::tree::path::is_identifier;
use crate::tree::repeat::Loop;

pub fn to_string(node: &Node) -> String {
    let mut out = String::new();
    push(&mut out, node);
    out
}

pub fn push(out: &mut String, node: &Node) {
    let tree = match node {
        Node::Tree(tree) => tree,
        Node::Text(text) => return push_quoted(out, text),
        Node::Number(digits) => return out.push_str(digits),
        Node::Bool(flag) => return out.push_str(if *flag { "true" } else { "false" }),
        Node::Unset | Node::Null | Node::Body(_) => return out.push_str("null"),
    };
    match (&tree.form, tree.parts.as_slice()) {
        (Form::Word(source) | Form::BareKey(source) | Form::Raw(source), _) => out.push_str(source),
        (Form::List, items) => push_separated(out, "[", items, "]", push_item),
        (Form::Object, []) => out.push_str("{}"),
        (Form::Object, parts) => push_separated(out, "{ ", parts.as_chunks().0, " }", |out, [key, value]| {
            push_key(out, key);
            out.push_str(" = ");
            push_item(out, value);
        }),
        (Form::Template, parts) => push_template(out, parts),
        (Form::Attribute(name), [object]) => {
            push_operand(out, object, Precedence::Term);
            out.extend([".", name]);
        }
        (Form::Key, [collection, index]) => {
            push_operand(out, collection, Precedence::Term);
            push_separated(out, "[", [index], "]", push_item);
        }
        (Form::Splat, [collection, path]) => {
            push_operand(out, collection, Precedence::Term);
            out.push_str("[*]");
            push(out, path);
        }
        (Form::Call(function), arguments) => {
            out.push_str(&function.name);
            push_separated(out, "(", arguments, if function.expands { "...)" } else { ")" }, push_item);
        }
        (Form::Unary(sign), [operand]) => {
            out.push(*sign);
            push_operand(out, operand, Precedence::Splat);
        }
        (Form::Binary(operator), [left, right]) => {
            push_operand(out, left, operator.precedence);
            out.extend([" ", operator.symbol, " "]);
            push_enclosed(out, right, precedence(right) <= operator.precedence);
        }
        (Form::Conditional, [condition, then, otherwise]) => {
            for (part, after) in [(condition, " ? "), (then, " : "), (otherwise, "")] {
                push_operand(out, part, Precedence::Or);
                out.push_str(after);
            }
        }
        _ => {
            if let Some(each) = Loop::of(node) {
                push_loop(out, &each, push_item);
            }
        }
    }
}

/// A `for` expression, whose value is left to `push_value`.
pub fn push_loop(out: &mut String, each: &Loop, push_value: impl FnOnce(&mut String, &Node)) {
    out.push_str(if each.key.is_set() { "{ for " } else { "[for " });
    let variables = [&each.key_variable, &each.value_variable].into_iter().filter(|variable| variable.is_set());
    push_separated(out, "", variables, "", push);
    push_after_keyword(out, " in", &[], |out| push_operand(out, &each.collection, Precedence::Or));
    out.push_str(" : ");
    if each.key.is_set() {
        push_item(out, &each.key);
        out.push_str(" => ");
    }
    let start = out.len();
    push_value(out, &each.value);
    enclose_if(each.key.is_set() && out[start..].starts_with('-'), out, start);
    out.push_str(if each.grouped { "..." } else { "" });
    if each.condition.is_set() {
        push_after_keyword(out, " if", &['-', '['], |out| push_item(out, &each.condition));
    }
    out.push_str(if each.key.is_set() { " }" } else { "]" });
}

/// Prints a keyword and the expression after it, spaced as `terraform fmt` would. The formatter takes the keyword for a
/// name. So it removes the space before `(`, as for a function call, and takes a character in `misread` for an operator
/// on that name, which parentheses prevent.
fn push_after_keyword(out: &mut String, keyword: &str, misread: &[char], push_rest: impl FnOnce(&mut String)) {
    out.extend([keyword, " "]);
    let start = out.len();
    push_rest(out);
    enclose_if(out[start..].starts_with(misread), out, start);
    if out[start..].starts_with('(') {
        out.remove(start - 1);
    }
}

/// Parenthesizes what was printed from `start` on, where the formatter would otherwise space it oddly.
fn enclose_if(is_needed: bool, out: &mut String, start: usize) {
    if is_needed {
        out.insert(start, '(');
        out.push(')');
    }
}

pub fn push_key(out: &mut String, key: &Node) {
    match key.as_text() {
        Some(name) if is_identifier(name) && !["for", "null", "true", "false"].contains(&name) => out.push_str(name),
        // Without parentheses a word would be taken for the key itself.
        _ => push_enclosed(out, key, key.form().is_some_and(|form| !matches!(form, Form::Template | Form::BareKey(_)))),
    }
}

/// Prints `node` as an interpolation: `${..}`.
pub fn push_interpolation(out: &mut String, node: &Node) {
    out.push_str("${");
    let start = out.len();
    push_item(out, node);
    enclose_if(out[start..].starts_with(['{', '-']) || out.ends_with('}'), out, start);
    out.push('}');
}

fn push_template(out: &mut String, parts: &[Node]) {
    out.push('"');
    for (at, part) in parts.iter().enumerate() {
        let Some(text) = part.as_text() else {
            push_interpolation(out, part);
            continue;
        };
        // A `$` before `${` would escape it.
        let safe = if at + 1 < parts.len() { text.trim_end_matches('$') } else { text };
        push_quotable(out, safe);
        out.extend(std::iter::repeat_n("\\u0024", text.len() - safe.len()));
    }
    out.push('"');
}

/// An expression between brackets or commas, where only raw HCL of several lines needs parentheses.
pub fn push_item(out: &mut String, node: &Node) {
    let has_lines = matches!(node.form(), Some(Form::Raw(source)) if source.contains('\n') || needs_line_end(source));
    push_enclosed(out, node, has_lines);
}

fn push_operand(out: &mut String, node: &Node, at_least: Precedence) {
    push_enclosed(out, node, precedence(node) < at_least);
}

fn push_enclosed(out: &mut String, node: &Node, parenthesize: bool) {
    out.push_str(if parenthesize { "(" } else { "" });
    push(out, node);
    let needs_line = matches!(node.form(), Some(Form::Raw(source)) if needs_line_end(source));
    out.push_str(if needs_line { "\n" } else { "" });
    out.push_str(if parenthesize { ")" } else { "" });
}

/// Whether raw HCL may end in a comment or a heredoc, which only a new line ends.
fn needs_line_end(source: &str) -> bool {
    let last_line = source.lines().next_back().unwrap_or_default().replace("\\\\", "").replace("\\\"", "");
    let mut unquoted = last_line.split('"').step_by(2);
    unquoted.any(|code| code.contains('#') || code.contains("//")) || (source.contains("<<") && source.contains('\n'))
}

fn push_separated<T>(
    out: &mut String,
    open: &str,
    items: impl IntoIterator<Item = T>,
    close: &str,
    push_one: impl Fn(&mut String, T),
) {
    out.push_str(open);
    for (at, item) in items.into_iter().enumerate() {
        out.push_str(if at > 0 { ", " } else { "" });
        push_one(out, item);
    }
    out.push_str(close);
}

fn precedence(node: &Node) -> Precedence {
    match (node, node.form()) {
        (Node::Number(digits), _) if digits.starts_with('-') => Precedence::Unary,
        (_, Some(Form::Conditional | Form::Raw(_))) => Precedence::Conditional,
        (_, Some(Form::Binary(operator))) => operator.precedence,
        (_, Some(Form::Unary(_))) => Precedence::Unary,
        (_, Some(Form::Splat)) => Precedence::Splat,
        _ => Precedence::Term,
    }
}
