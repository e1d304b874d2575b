//! The little that is read from configuration files, where the manifest does not tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::value::RawValue;

use crate::Read;
use crate::files::{children, has_suffix};

/// The files that synthesis prints.
pub const DOCUMENTS: [&str; 4] = ["main.tf.json", "main.tf", "main.tfquery.json", "main.tfquery.hcl"];

pub const SUFFIXES: [&str; 6] = [".tf", ".tf.json", ".tofu", ".tofu.json", ".tfquery.json", ".tfquery.hcl"];

pub const VARIABLE_SUFFIXES: [&str; 2] = [".tfvars", ".tfvars.json"];

/// The configuration files of the module in `folder`, each with its text.
pub fn files(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    children(folder).into_iter().filter(|path| has_suffix(path, &SUFFIXES)).filter_map(|path| {
        let text = String::from_utf8_lossy(&fs::read(&path).ok()?).trim_start_matches('\u{feff}').to_owned();
        Some((path, text))
    })
}

/// The members of a JSON object, or of an array of objects, which the engines take for the same.
pub fn members(json: &str) -> Option<Vec<(String, &str)>> {
    let object = |json| serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok();
    let objects = match serde_json::from_str::<Vec<&RawValue>>(json) {
        Ok(items) => items.into_iter().map(|item| object(item.get())).collect::<Option<_>>()?,
        Err(_) => vec![object(json)?],
    };
    Some(objects.into_iter().flatten().map(|(key, value)| (key, value.get())).collect())
}

/// JSON without the blank space between its tokens. Its numbers stay as they are spelled.
pub fn compact(json: &str) -> String {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let counts = |c: &char| {
        is_quoted ^= *c == '"' && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        is_quoted || !c.is_ascii_whitespace()
    };
    json.chars().filter(counts).collect()
}

/// The address of a top-level block, from its keyword and labels.
pub fn address(words: &[&str]) -> Option<String> {
    Some(match words {
        ["resource", kind, name, ..] => format!("{kind}.{name}"),
        [mode @ ("data" | "ephemeral" | "action" | "list"), kind, name, ..] => format!("{mode}.{kind}.{name}"),
        ["variable", name, ..] => format!("var.{name}"),
        ["locals", name, ..] => format!("local.{name}"),
        [keyword @ ("module" | "output" | "check" | "provider"), name, ..] => format!("{keyword}.{name}"),
        _ => return None,
    })
}

/// The addresses of the blocks in `folder`. These include what copied files and overrides add to the program's.
pub fn addresses(folder: &Path) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (path, text) in files(folder) {
        if has_suffix(&path, &[".json"]) {
            add_addresses(&text, &[], &mut found);
        } else {
            found.extend(text.lines().filter_map(|line| address(&block_header(line)?)));
        }
    }
    found
}

fn add_addresses(json: &str, above: &[&str], found: &mut BTreeSet<String>) {
    for (key, value) in members(json).unwrap_or_default() {
        let words = [above, &[&key]].concat();
        match address(&words) {
            Some(address) => _ = found.insert(address),
            None if words.len() < 3 => add_addresses(value, &words, found),
            None => {}
        }
    }
}

/// The keyword and labels of a line of HCL that opens a block.
pub fn block_header(line: &str) -> Option<Vec<&str>> {
    let (header, _) = line.split_once('{').filter(|(header, _)| !header.contains('='))?;
    Some(header.split(|c: char| c.is_whitespace() || c == '"').filter(|word| !word.is_empty()).collect())
}

/// What the stack in `folder` reads from `sources`, by the references that linking writes.
pub fn reads(folder: &Path, sources: &[String]) -> Vec<Read> {
    const PREFIX: &str = "data.terraform_remote_state.";
    let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let documents = DOCUMENTS.iter().filter(|_| !sources.is_empty());
    let mut found = BTreeSet::new();
    for text in documents.filter_map(|name| fs::read_to_string(folder.join(name)).ok()) {
        for after in text.split(PREFIX).skip(1) {
            let steps = Vec::from_iter(after.split(|c| !is_in_name(c)).next().unwrap_or_default().split('.'));
            if let [source, "outputs", output, "value", ..] = steps[..]
                && output.starts_with("terrabind_")
                && sources.iter().any(|it| it == source)
            {
                found.insert((source.to_owned(), output.to_owned()));
            }
        }
    }
    found.into_iter().map(|(stack, output)| Read { stack, path: output.clone(), output, secret_output: None }).collect()
}
