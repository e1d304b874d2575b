//! A document in Terraform's JSON syntax. Keys keep their order, since it decides the order of blocks.

use super::text::{escape_markers, is_plain, new_line, push_json};
use super::{Piece, Printed, Spans, expression};
use crate::synth::document::{Block, Item, Reading};
use crate::tree::node::{Form, Node};

/// Prints top-level blocks, which must come sorted by keyword and labels.
pub fn document(piece: Piece, blocks: impl Iterator<Item = Block>) -> Printed {
    let mut json = Json::default();
    json.open('{');
    if let Some(comment) = piece.comment {
        json.key("//");
        json.verbatim(comment);
    }
    if let Some(before) = &piece.after {
        json.top(None, before);
        json.out.clear();
    }
    let mut last = piece.after;
    for mut block in blocks {
        json.top(last.as_ref(), &block);
        block.items.clear();
        last = Some(block);
    }
    if piece.is_last {
        json.close_to(0);
        json.out.push('\n');
    }
    Printed::new(json.out, json.spans)
}

/// Prints a value that no engine reads, such as the manifest. A word in it is taken to be JSON already, and is printed
/// as it is.
pub fn literal(value: &Node) -> String {
    printed(value, Reading::Verbatim)
}

/// Prints a resolved value as an argument has it.
pub fn argument(value: &Node) -> String {
    printed(value, Reading::Template)
}

pub fn push_string(out: &mut String, text: &str) {
    out.push('"');
    push_json(out, text);
    out.push('"');
}

fn printed(value: &Node, reading: Reading) -> String {
    let mut json = Json::default();
    json.value(value, reading);
    json.out + "\n"
}

#[derive(Default)]
struct Json {
    out: String,
    /// The closing bracket of each open object and array.
    closers: Vec<char>,
    is_empty: bool,
    spans: Spans,
}

impl Json {
    /// Prints a top-level block after the block `last`. The keys of `last` are still open: each but the final key as an
    /// object, and the final key perhaps as an array.
    fn top(&mut self, last: Option<&Block>, block: &Block) {
        let count = 1 + block.labels.len();
        let shared = last.map_or(0, |last| last.keys().zip(block.keys()).take_while(|(a, b)| a == b).count());
        if shared < count || !block.repeats {
            let shared = shared.min(count - 1);
            self.close_to(1 + shared);
            for (at, key) in block.keys().enumerate().skip(shared) {
                self.key(key);
                match (at + 1 == count, block.repeats) {
                    (false, _) => self.open('{'),
                    (true, true) => self.open('['),
                    (true, false) => {}
                }
            }
        }
        if block.repeats {
            self.next_item();
        }
        self.block(block);
    }

    fn block(&mut self, block: &Block) {
        self.spanned(block.element, |json| json.body(&block.items));
    }

    fn spanned(&mut self, element: Option<usize>, print: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        print(self);
        self.spans.extend(element.map(|element| (element, start..self.out.len())));
    }

    fn body(&mut self, items: &[Item]) {
        self.open('{');
        let mut plain: Vec<&Block> = Vec::new();
        // One key holds all dynamic blocks. A static block that follows a dynamic block of the same name is written as
        // dynamic too, so that their order is kept.
        let mut dynamic: Vec<&Block> = Vec::new();
        for item in items {
            match item {
                Item::Attribute(attribute) => {
                    self.key(&attribute.name);
                    self.spanned(attribute.element, |json| json.value(&attribute.value, attribute.reading));
                }
                Item::Block(block)
                    if block.name == "dynamic" || dynamic.last().is_some_and(|last| last.subject() == block.name) =>
                {
                    dynamic.push(block);
                }
                Item::Block(block) => plain.push(block),
                Item::Gap => {}
            }
        }
        for group in plain.chunk_by(|a, b| a.name == b.name) {
            self.key(&group[0].name);
            match group[..] {
                [only] if !only.repeats => self.labelled(&only.labels, |json| json.block(only)),
                _ => self.array(group, |json, block| json.labelled(&block.labels, |json| json.block(block))),
            }
        }
        if !dynamic.is_empty() {
            self.key("dynamic");
            self.array(&dynamic, |json, block| {
                json.labelled(&[block.subject().to_owned()], |json| json.dynamic(block))
            });
        }
        self.close();
    }

    fn dynamic(&mut self, block: &Block) {
        if block.name == "dynamic" {
            return self.body(&block.items);
        }
        self.open('{');
        self.key("for_each");
        self.out.push_str("[1]");
        // The iterator's default name could hide one that the content reads.
        self.key("iterator");
        self.verbatim("_once");
        if !block.labels.is_empty() {
            self.key("labels");
            self.value(&Node::list(block.labels.iter().map(|label| Node::text(label))), Reading::Template);
        }
        self.key("content");
        self.body(&block.items);
        self.close();
    }

    fn labelled(&mut self, labels: &[String], body: impl FnOnce(&mut Self)) {
        let level = self.closers.len();
        for label in labels {
            self.open('{');
            self.key(label);
        }
        body(self);
        self.close_to(level);
    }

    fn value(&mut self, value: &Node, reading: Reading) {
        match (value, value.form()) {
            (_, Some(Form::List)) => self.array(value.parts(), |json, item| json.value(item, reading)),
            (_, Some(Form::Object)) => {
                self.open('{');
                for [key, value] in value.entries().unwrap_or_default() {
                    self.next_item();
                    self.string(key, reading);
                    self.out.push_str(": ");
                    self.value(value, reading);
                }
                self.close();
            }
            (_, Some(Form::Word(json))) if reading == Reading::Verbatim => self.out.push_str(json),
            (Node::Text(_) | Node::Tree(_), _) => self.string(value, reading),
            _ => expression::push(&mut self.out, value),
        }
    }

    fn string(&mut self, value: &Node, reading: Reading) {
        match (reading, value.as_text(), value.form()) {
            (Reading::Verbatim, Some(text), _) => self.verbatim(text),
            (Reading::Bare, ..) | (.., Some(Form::BareKey(_))) => self.verbatim(&expression::to_string(value)),
            (.., Some(Form::Template)) => self.template(value.parts()),
            _ => self.template(std::slice::from_ref(value)),
        }
    }

    fn template(&mut self, parts: &[Node]) {
        if let [Node::Text(text)] = parts
            && is_plain(text)
        {
            return self.out.extend(["\"", text, "\""]);
        }
        self.out.push('"');
        for (at, part) in parts.iter().enumerate() {
            // Some text cannot be written raw in a template: a carriage return ends interpolation, a leading byte order
            // mark is dropped, and a final `$` escapes the `${` after it.
            let is_safe = |text: &&str| {
                !(text.contains('\r') || text.starts_with('\u{feff}') || (text.ends_with('$') && at + 1 < parts.len()))
            };
            match part.as_text().filter(is_safe) {
                Some(text) => escape_markers(text, |piece| push_json(&mut self.out, piece)),
                None => {
                    let mut source = String::from("${");
                    expression::push_item(&mut source, part);
                    push_json(&mut self.out, &(source + "}"));
                }
            }
        }
        self.out.push('"');
    }

    fn verbatim(&mut self, text: &str) {
        push_string(&mut self.out, text);
    }

    fn array<T>(&mut self, items: &[T], print: impl Fn(&mut Self, &T)) {
        self.open('[');
        for item in items {
            self.next_item();
            print(self, item);
        }
        self.close();
    }

    fn key(&mut self, key: &str) {
        self.next_item();
        self.verbatim(key);
        self.out.push_str(": ");
    }

    fn next_item(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(',');
        }
        new_line(&mut self.out, self.closers.len());
    }

    fn open(&mut self, bracket: char) {
        self.out.push(bracket);
        self.closers.push(if bracket == '{' { '}' } else { ']' });
        self.is_empty = true;
    }

    fn close(&mut self) {
        let closer = self.closers.pop();
        if !std::mem::take(&mut self.is_empty) {
            new_line(&mut self.out, self.closers.len());
        }
        self.out.extend(closer);
    }

    fn close_to(&mut self, level: usize) {
        while self.closers.len() > level {
            self.close();
        }
    }
}

impl Block {
    fn keys(&self) -> impl Iterator<Item = &str> {
        [&*self.name].into_iter().chain(self.labels.iter().map(String::as_str))
    }

    /// The block's name, or for a `dynamic` block the name of the blocks that it generates.
    fn subject(&self) -> &str {
        match self.labels.first() {
            Some(label) if self.name == "dynamic" => label,
            _ => &self.name,
        }
    }
}
