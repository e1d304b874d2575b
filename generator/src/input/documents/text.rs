//! YAML and JSON files as JSON values.

use std::collections::HashMap;
use std::path::Path;

use saphyr::Scalar;
use saphyr_parser::{Event, Parser, ScalarStyle};
use serde_json::{Map, Value};

use crate::support::error::Error;
use crate::support::text::read_text;

const MAX_MEGABYTES: u64 = 64;

/// So that the saved copy stays within the 128 levels that JSON is read to.
const MAX_DEPTH: usize = 120;

/// How much anchors and aliases may copy, in values. A long text counts as several.
const MAX_COPIED: usize = 1_000_000;

/// Each document of a stream.
pub fn read(path: &Path) -> Result<Vec<Value>, Error> {
    if path.metadata().map_err(Error::io("read", path))?.len() > MAX_MEGABYTES << 20 {
        return Err(Error::in_file(path, format!("it is larger than {MAX_MEGABYTES} MB, the limit. Divide it.")));
    }
    let (text, name) = (read_text(path)?, path.to_string_lossy());
    let values = match name.trim_end_matches(".gz").ends_with(".json") {
        true => json(&text).map_err(|error| format!("invalid JSON: {error}")),
        false => yaml(&text),
    };
    values.map_err(|problem| Error::in_file(path, problem))
}

fn json(text: &str) -> serde_json::Result<Vec<Value>> {
    serde_json::Deserializer::from_str(text).into_iter().collect()
}

/// A value, with what it costs to copy and how deep it is.
#[derive(Clone)]
struct Measured {
    value: Value,
    size: usize,
    depth: usize,
}

/// A sequence or a mapping whose end is still to come.
struct Open {
    so_far: Measured,
    anchor: usize,
    key: Option<String>,
    /// What `<<` brings. The mapping's own keys win, and then the earlier.
    merged: Map<String, Value>,
}

/// No key of a file is this, since the parser refuses control characters.
const MERGE: &str = "\0<<";

/// By YAML 1.2, in which `no` and `=` are text. The library's own loader would copy aliases without a limit.
fn yaml(text: &str) -> Result<Vec<Value>, String> {
    let (mut documents, mut open) = (Vec::new(), Vec::<Open>::new());
    let (mut anchors, mut copied) = (HashMap::<usize, Measured>::new(), 0);
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| format!("line {}: invalid YAML: {}", error.marker().line(), error.info()))?;
        let refuse = |problem: &str| format!("line {}: {problem}", span.start.line());
        let too_deep = || refuse(&format!("it is nested deeper than {MAX_DEPTH} levels, the limit"));
        let mut copy = |original: &Measured| {
            copied += original.size;
            let problem = format!("its aliases expand to more than {MAX_COPIED} values, the limit");
            if copied > MAX_COPIED { Err(refuse(&problem)) } else { Ok(original.clone()) }
        };
        let is_key = open.last().is_some_and(|it| it.so_far.value.is_object() && it.key.is_none());
        let (done, anchor) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => return Err(too_deep()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let value =
                    if matches!(event, Event::MappingStart(..)) { Map::new().into() } else { Value::Array(Vec::new()) };
                open.push(Open {
                    so_far: Measured { value, size: 1, depth: 1 },
                    anchor,
                    key: None,
                    merged: Map::new(),
                });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => match open.pop() {
                Some(ended) => ended.close(),
                None => continue,
            },
            Event::Scalar(text, style, anchor, tag) => {
                let value = match Scalar::parse_from_cow_and_metadata(text.clone(), style, tag.as_ref()) {
                    _ if is_key && text == "<<" && style == ScalarStyle::Plain => MERGE.into(),
                    _ if is_key => (*text).into(),
                    Some(Scalar::Null) => Value::Null,
                    _ if text.is_empty() && style == ScalarStyle::Plain && tag.is_none() => Value::Null,
                    Some(Scalar::Boolean(flag)) => flag.into(),
                    Some(Scalar::Integer(number)) => number.into(),
                    Some(Scalar::FloatingPoint(number)) if number.is_finite() => number.into_inner().into(),
                    _ => (*text).into(),
                };
                (Measured { value, size: 1 + text.len() / 64, depth: 0 }, anchor)
            }
            Event::Alias(anchor) => {
                (copy(anchors.get(&anchor).ok_or_else(|| refuse("an alias lies within its own anchor"))?)?, 0)
            }
            _ => continue,
        };
        if open.len() + done.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        if anchor != 0 {
            anchors.insert(anchor, copy(&done)?);
        }
        match open.last_mut() {
            Some(outer) => outer.add(done).map_err(|problem| refuse(&problem))?,
            None => documents.push(done.value),
        }
    }
    Ok(documents)
}

impl Open {
    fn add(&mut self, part: Measured) -> Result<(), String> {
        self.so_far.size += part.size;
        self.so_far.depth = self.so_far.depth.max(part.depth + 1);
        match (&mut self.so_far.value, self.key.take(), part.value) {
            (Value::Array(items), _, item) => items.push(item),
            (_, None, Value::String(key)) => self.key = Some(key),
            (_, None, key) => self.key = Some(key.to_string()),
            (_, Some(key), sources) if key == MERGE => {
                let sources = if let Value::Array(several) = sources { several } else { vec![sources] };
                for source in sources {
                    let Value::Object(entries) = source else { return Err("`<<` takes only mappings".to_owned()) };
                    entries.into_iter().for_each(|(key, value)| _ = self.merged.entry(key).or_insert(value));
                }
            }
            (Value::Object(entries), Some(key), _) if entries.contains_key(&key) => {
                return Err(format!("the key {key:?} is given twice. Remove one."));
            }
            (mapping, Some(key), value) => mapping[key] = value,
        }
        Ok(())
    }

    fn close(mut self) -> (Measured, usize) {
        if let Value::Object(entries) = &mut self.so_far.value {
            self.merged.into_iter().for_each(|(key, value)| _ = entries.entry(key).or_insert(value));
        }
        (self.so_far, self.anchor)
    }
}
