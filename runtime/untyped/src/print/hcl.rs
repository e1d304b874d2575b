//! A document in HCL, laid out as `terraform fmt` leaves it.

use std::ops::Range;

use super::text::{escape_markers, is_invisible, push_quoted};
use super::{Piece, Printed, Spans, expression};
use crate::synth::document::{Block, Item};
use crate::tree::node::{Form, Node};
use crate::tree::repeat::Loop;

/// About how many characters of a list or call stay on one line.
const WIDTH: usize = 80;
/// Values that are nested deeper than this stay on one line. Otherwise indentation would make the output's size
/// quadratic in the depth.
const MAX_LEVEL: usize = 160;

pub fn document(piece: Piece, blocks: impl Iterator<Item = Block>) -> Printed {
    let comment = if piece.after.is_none() { piece.comment } else { None };
    let (mut out, mut spans) = (comment.map(|comment| format!("# {comment}\n")).unwrap_or_default(), Spans::new());
    for block in blocks {
        out.push_str(if out.is_empty() && piece.after.is_none() { "" } else { "\n" });
        push_block(&mut out, &mut spans, &block, 0);
    }
    Printed::new(out, spans)
}

fn push_block(out: &mut String, spans: &mut Spans, block: &Block, level: usize) {
    let start = out.len();
    indent(out, level);
    out.push_str(&block.name);
    for label in &block.labels {
        out.push(' ');
        push_quoted(out, label);
    }
    if block.items.is_empty() {
        out.push_str(" {}\n");
    } else {
        push_items(out, spans, &block.items, level);
    }
    spans.extend(block.element.map(|element| (element, start..out.len())));
}

fn push_items(out: &mut String, spans: &mut Spans, items: &[Item], level: usize) {
    out.push_str(" {\n");
    let groups = items.chunk_by(|a, b| matches!((a, b), (Item::Attribute(_), Item::Attribute(_))));
    for (at, group) in groups.filter(|group| !matches!(group, [Item::Gap])).enumerate() {
        out.push_str(if at > 0 { "\n" } else { "" });
        match group {
            [Item::Block(inner)] => push_block(out, spans, inner, level + 1),
            _ => {
                let attributes =
                    group.iter().filter_map(|item| if let Item::Attribute(it) = item { Some(it) } else { None });
                let mut elements = attributes.clone().map(|it| it.element);
                let mut note = |bytes| spans.extend(elements.next().flatten().map(|element| (element, bytes)));
                push_assignments(out, attributes.map(|it| (it.name.to_string(), &it.value)), level + 1, &mut note);
            }
        }
    }
    indent(out, level);
    out.push_str("}\n");
}

/// Prints lines of `name = value`. The `=` signs of neighbouring lines are aligned, and a bracketed value over several
/// lines ends such a run. `note` gets the range of bytes of each assignment.
fn push_assignments<'a>(
    out: &mut String,
    assignments: impl Iterator<Item = (String, &'a Node)>,
    level: usize,
    note: &mut dyn FnMut(Range<usize>),
) {
    let lines: Vec<_> = assignments.map(|(name, value)| (name, value, opens_lines(value, level))).collect();
    // The formatter aligns by grapheme clusters, and counting those would need Unicode tables. So a name that is not
    // ASCII stands alone between empty lines, where it needs no alignment.
    let is_plain = |name: &str| name.is_ascii();
    for (at, paragraph) in lines.chunk_by(|(a, ..), (b, ..)| is_plain(a) && is_plain(b)).enumerate() {
        out.push_str(if at > 0 { "\n" } else { "" });
        for run in paragraph.chunk_by(|(.., a), (.., b)| !a && !b) {
            let width = run.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
            for (name, value, _) in run {
                let start = out.len();
                indent(out, level);
                out.push_str(name);
                out.extend(std::iter::repeat_n(' ', width - name.len()));
                out.push_str(" = ");
                if !push_heredoc(out, value) {
                    push_value(out, value, level);
                }
                out.push('\n');
                note(start..out.len());
            }
        }
    }
}

fn push_value(out: &mut String, value: &Node, level: usize) {
    match (value.form(), value.parts()) {
        _ if !opens_lines(value, level) => expression::push_item(out, value),
        (Some(Form::Object), parts) => {
            let entries = parts.as_chunks().0.iter().map(|[key, value]| {
                let mut name = String::new();
                expression::push_key(&mut name, key);
                (name, value)
            });
            out.push_str("{\n");
            push_assignments(out, entries, level + 1, &mut drop);
            indent(out, level);
            out.push('}');
        }
        (Some(Form::Call(function)), [only]) if !function.expands => {
            out.extend([&function.name, "("]);
            push_value(out, only, level);
            out.push(')');
        }
        (Some(Form::Call(function)), arguments) => {
            out.push_str(&function.name);
            push_lines(out, ['(', ')'], arguments, if function.expands { "..." } else { "," }, level);
        }
        (_, items) => match Loop::of(value) {
            Some(each) => expression::push_loop(out, &each, |out, value| push_value(out, value, level)),
            None => push_lines(out, ['[', ']'], items, ",", level),
        },
    }
}

fn push_lines(out: &mut String, [open, close]: [char; 2], items: &[Node], after_last: &str, level: usize) {
    out.extend([open, '\n']);
    for (at, item) in items.iter().enumerate() {
        indent(out, level + 1);
        push_value(out, item, level + 1);
        out.extend([if at + 1 < items.len() { "," } else { after_last }, "\n"]);
    }
    indent(out, level);
    out.push(close);
}

/// Whether the value is written over several lines.
fn opens_lines(value: &Node, level: usize) -> bool {
    let mut value = value;
    // A loop, or a call with one argument, takes several lines only if the value inside it does.
    for _ in 0..MAX_LEVEL.saturating_sub(level + value.depth().min(MAX_LEVEL)) {
        value = match (value.form(), value.parts()) {
            (Some(Form::Object), parts) => return !parts.is_empty(),
            (Some(Form::Call(function)), [only]) if !function.expands => only,
            (Some(Form::For { .. }), [.., value, _]) => value,
            (Some(Form::List | Form::Call(_)), _) => return is_long(value),
            _ => return false,
        };
    }
    false
}

/// Whether the value holds an object or is wider than a line. It looks at no more of it than a line can hold.
fn is_long(value: &Node) -> bool {
    let mut width = 0;
    Node::descendants([value]).any(|node| {
        width += match (node, node.form()) {
            (Node::Text(text) | Node::Number(text), _) => text.len() + 4,
            (_, Some(Form::Word(name) | Form::Raw(name) | Form::Attribute(name))) => name.len() + 1,
            (_, Some(Form::Call(function))) => function.name.len() + 2,
            (_, Some(Form::Object)) if !node.parts().is_empty() => WIDTH,
            _ => 4,
        };
        width > WIDTH
    })
}

/// Writes text of several whole lines as a heredoc, if one can hold it exactly.
fn push_heredoc(out: &mut String, value: &Node) -> bool {
    let parts = if let Some(Form::Template) = value.form() { value.parts() } else { std::slice::from_ref(value) };
    let texts = || parts.iter().filter_map(Node::as_text);
    let ends_line = parts.last().and_then(Node::as_text).is_some_and(|text| text.ends_with('\n'));
    let is_exact = |text: &str| !text.ends_with('$') && !text.contains(|c| c != '\n' && c != '\t' && is_invisible(c));
    if !ends_line || texts().map(|text| text.matches('\n').count()).sum::<usize>() < 2 || !texts().all(is_exact) {
        return false;
    }
    // The marker is longer than any run of its letters in the text, so no line can equal it.
    let longest = texts()
        .flat_map(|text| text.split("EOT").skip(1))
        .map(|after| after.bytes().take_while(|b| *b == b'_').count() + 1)
        .max();
    let marker = format!("EOT{}", "_".repeat(longest.unwrap_or(0)));
    out.extend(["<<", &marker, "\n"]);
    for part in parts {
        match part.as_text() {
            Some(text) => escape_markers(text, |piece| out.push_str(piece)),
            None => expression::push_interpolation(out, part),
        }
    }
    out.push_str(&marker);
    true
}

fn indent(out: &mut String, level: usize) {
    out.extend(std::iter::repeat_n("  ", level));
}
