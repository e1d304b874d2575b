//! The attributes of configuration files as flat paths, in either syntax. Nothing is evaluated.
//!
//! The manifest would not do: the first release's tells none of this, and copied files and modules count too.

use std::path::Path;

use crate::configuration::{self, compact, members};
use crate::files::has_suffix;

/// Enough for `terraform.backend.s3.endpoints.s3` and `resource.TYPE.NAME.lifecycle.prevent_destroy`.
const MOST_LEVELS: usize = 5;

#[derive(Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The keywords and labels of the blocks around it, and its name.
    pub path: Vec<String>,
    /// A string's text, or anything else as it is written. A block or an object has none, and its members follow.
    pub value: Option<String>,
}

impl Attribute {
    pub fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}

/// What is under the top-level `keywords`, in a module's files that hold one of the `words`. Overrides come last.
pub fn in_folder(folder: &Path, keywords: &[&str], words: &[&str]) -> Vec<Attribute> {
    let mut files = Vec::from_iter(configuration::files(folder));
    files.retain(|(_, text)| words.iter().any(|word| text.contains(word)));
    files.sort_by_key(|(path, _)| path.file_name().is_some_and(|name| name.to_string_lossy().contains("override.")));
    let read = |(path, text): &(_, String)| match has_suffix(Path::new(path), &[".json"]) {
        true => in_json(text, keywords),
        false => in_hcl(text).into_iter().filter(|it| keywords.contains(&it.path[0].as_str())).collect(),
    };
    files.iter().flat_map(read).collect()
}

pub fn in_json(text: &str, keywords: &[&str]) -> Vec<Attribute> {
    fn add(path: Vec<String>, json: &str, found: &mut Vec<Attribute>) {
        match (path.len() < MOST_LEVELS).then(|| members(json)).flatten() {
            Some(inner) => {
                found.push(Attribute { path: path.clone(), value: None });
                inner.into_iter().for_each(|(key, json)| add([&path[..], &[key]].concat(), json, found));
            }
            None if json == "null" => {}
            None => found.push(Attribute { path, value: Some(serde_json::from_str(json).unwrap_or(compact(json))) }),
        }
    }
    let mut found = Vec::new();
    for (keyword, json) in members(text).unwrap_or_default() {
        if keywords.contains(&keyword.as_str()) {
            add(vec![keyword], json, &mut found);
        }
    }
    found
}

pub fn in_hcl(text: &str) -> Vec<Attribute> {
    let (mut found, mut path, mut opened) = (Vec::new(), Vec::new(), Vec::new());
    // The words before `=` or `{`; after `=`, the value so far and how many brackets are open in it.
    let (mut words, mut value) = (Vec::new(), None::<(Vec<&str>, usize)>);
    for token in tokens(text).chain(["\n"]) {
        match (token, &mut value) {
            ("{", start) if start.as_ref().is_none_or(|(parts, _)| parts.is_empty()) => {
                opened.push(path.len());
                path.append(&mut words);
                value = None;
                found.extend(
                    (1..=MOST_LEVELS).contains(&path.len()).then(|| Attribute { path: path.clone(), value: None }),
                );
            }
            ("\n" | "," | "}", None | Some((_, 0))) => {
                let value = value.take().filter(|(parts, _)| *parts != ["null"] && path.len() < MOST_LEVELS);
                if let (Some((parts, _)), Some(name)) = (value, words.pop()) {
                    found.push(Attribute { path: [&path[..], &[name]].concat(), value: Some(written(&parts)) });
                }
                words.clear();
                path.truncate(if token == "}" { opened.pop().unwrap_or_default() } else { path.len() });
            }
            ("\n", Some(_)) => {}
            (_, Some((parts, depth))) => {
                *depth += usize::from(["(", "[", "{"].contains(&token));
                *depth = depth.saturating_sub(usize::from([")", "]", "}"].contains(&token)));
                parts.pop_if(|last| *last == "," && token == "]");
                parts.push(token);
            }
            ("=" | ":", None) => value = Some((Vec::new(), 0)),
            (word, None) => words.push(unquoted(word)),
        }
    }
    found
}

/// As JSON has it, where a reference to a value stands in a template.
fn written(parts: &[&str]) -> String {
    match parts {
        [string] if string.starts_with('"') => unquoted(string),
        _ if parts.iter().any(|it| *it == "(" || it.starts_with("var.") || it.starts_with("local.")) => {
            format!("${{{}}}", parts.concat())
        }
        _ => parts.concat(),
    }
}

fn unquoted(word: &str) -> String {
    let inner = || word.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(word).to_owned();
    serde_json::from_str(word).unwrap_or_else(|_| inner())
}

/// Words, whole strings and heredocs, line breaks, and single signs.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            let is_comment = ["#", "//", "/*"].iter().any(|start| rest.starts_with(start));
            let length = match rest.chars().next()? {
                _ if rest.starts_with("/*") => rest[2..].find("*/").map(|end| end + 4),
                _ if is_comment => rest.find('\n'),
                _ if rest.starts_with("<<") => heredoc_length(rest),
                '"' => string_length(rest),
                c if is_in_word(c) => rest.find(|c| !is_in_word(c)),
                c => Some(c.len_utf8()),
            };
            let token;
            (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
            if !is_comment {
                return Some(token);
            }
        }
    })
}

fn heredoc_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next()?;
    let (marker, mut length) = (first.trim_start_matches(['<', '-']).trim(), first.len());
    let last = lines.find(|line| {
        line.trim() == marker || {
            length += line.len();
            false
        }
    })?;
    Some(length + last.trim_end().len())
}

/// A template may hold further strings.
fn string_length(text: &str) -> Option<usize> {
    let (bytes, mut open, mut at) = (text.as_bytes(), vec![b'"'], 1);
    while let Some(&innermost) = open.last() {
        match (innermost, bytes.get(at..)?) {
            (_, []) => return None,
            (b'"', [b'\\', ..]) => at += 1,
            (b'"', [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..]) => at += 2,
            (b'"', [b'$' | b'%', b'{', ..]) => {
                open.push(b'{');
                at += 1;
            }
            (b'"', [b'"', ..]) | (b'{', [b'}', ..]) => _ = open.pop(),
            (b'{', [sign @ (b'"' | b'{'), ..]) => open.push(*sign),
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HCL: &str = r#"
        # b = { "
        top "x y" {
          /* c = 1 } */ a = "é\"}#"
          b = var.key // }
          c = [
            "p", "q",
          ]
          d = { "e" = "${f("}")}", g = null }
          h = <<-END
            } i = 2
          END
          j { k = true }
        }"#;

    #[test]
    fn both_syntaxes_give_the_same() {
        let json = r#"{"top": {"x y": {"a": "é\"}#", "b": "${var.key}", "c": ["p", "q"],
            "d": {"e": "${f(\"}\")}", "g": null}, "j": [{"k": true}]}}}"#;
        let values = |all: Vec<Attribute>| {
            Vec::from_iter(all.into_iter().filter(|it| it.value.is_some() && it.path.last().unwrap() != "h"))
        };
        assert_eq!(values(in_json(json, &["top"])).len(), 5);
        assert_eq!(values(in_hcl(HCL)), values(in_json(json, &["top"])));
        assert_eq!(values(in_hcl(&HCL.replace('\n', "\r\n"))), values(in_hcl(HCL)));
    }

    #[test]
    fn a_text_may_begin_and_end_anywhere() {
        for (at, _) in HCL.char_indices() {
            assert!([&HCL[..at], &HCL[at..]].into_iter().flat_map(in_hcl).all(|it| !it.path.is_empty()));
        }
    }
}
