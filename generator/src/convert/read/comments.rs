//! Comments, kept by the line that they speak of until the code for that line takes them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::source::Source;
use crate::support::note::Place;

/// Lines of Rust comments. An empty one is a gap that followed a comment.
#[derive(Default)]
pub struct Comments(BTreeMap<Place, Vec<String>>);

impl Comments {
    pub fn take(&mut self, place: &Place) -> Vec<String> {
        self.0.remove(place).unwrap_or_default()
    }

    /// All that is left from `first` to `last_line` of its file.
    pub fn take_range(&mut self, first: &Place, last_line: usize) -> Vec<String> {
        let last = Place { line: last_line.max(first.line), ..first.clone() };
        let places: Vec<_> = self.0.range(first..=&last).map(|(place, _)| place.clone()).collect();
        places.iter().flat_map(|place| self.take(place)).collect()
    }

    pub fn put_back(&mut self, place: &Place, comments: Vec<String>) {
        self.0.entry(place.clone()).or_default().extend(comments);
    }

    pub fn take_rest(&mut self) -> Vec<String> {
        std::mem::take(&mut self.0).into_values().flatten().collect()
    }

    pub(super) fn add(&mut self, place: Place, text: &str) {
        self.0.entry(place).or_default().extend(text.lines().map(rust_comment));
    }

    /// Finds the comments of a file that parses, given where its `strings` are.
    pub(super) fn scan(&mut self, source: &Source, mut strings: Vec<Range<usize>>) {
        strings.sort_by_key(|string| std::cmp::Reverse(string.start));
        let (mut offset, mut line_has_code, mut pending) = (0, false, Vec::new());
        while let Some(next) = source.text[offset..].chars().next() {
            let rest = &source.text[offset..];
            if let Some((length, lines)) = comment_at(rest) {
                pending.extend(lines.into_iter().map(rust_comment));
                if line_has_code {
                    self.0.entry(source.place(offset)).or_default().append(&mut pending);
                } else if rest[length..].starts_with("\n\n") {
                    pending.push(String::new());
                }
                offset += length;
                continue;
            }
            if !next.is_whitespace() && !pending.is_empty() {
                self.0.entry(source.place(offset)).or_default().append(&mut pending);
            }
            line_has_code = next != '\n' && (line_has_code || !next.is_whitespace());
            offset += next.len_utf8();
            while let Some(string) = strings.pop_if(|string| string.start < offset) {
                offset = offset.max(string.end);
            }
        }
        self.0.entry(source.place(offset)).or_default().append(&mut pending);
    }
}

/// The length of the comment that `text` starts with, and its lines without their markers.
fn comment_at(text: &str) -> Option<(usize, Vec<&str>)> {
    if let Some(rest) = text.strip_prefix("/*") {
        let (inside, _) = rest.split_once("*/")?;
        let lines = inside.trim_matches('*').trim().lines();
        return Some((inside.len() + 4, lines.map(|line| line.trim_start().trim_start_matches('*')).collect()));
    }
    let line = text.starts_with(['#', '/']).then(|| text.lines().next())??;
    Some((line.len(), vec![line.strip_prefix('#').or_else(|| line.strip_prefix("//"))?]))
}

/// Never a doc comment, and without the characters that rustc refuses in a comment.
fn rust_comment(text: &str) -> String {
    let is_refused = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    format!("// {}", text.strip_prefix(' ').unwrap_or(text).replace(is_refused, " ")).trim_end().to_owned()
}
