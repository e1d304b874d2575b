//! Where a `$ref` leads. Nothing is ever fetched.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::text;
use crate::support::error::Error;

/// The schema at `path`, and each file beside it that it refers to, directly or not.
pub fn gather(schema: Value, path: &Path) -> Result<BTreeMap<String, Value>, Error> {
    let (mut files, mut waiting) = (BTreeMap::new(), vec![(String::new(), schema)]);
    let own_name = path.file_name().unwrap_or_default().to_string_lossy();
    while let Some((name, schema)) = waiting.pop() {
        let references = objects(&schema).filter_map(|object| object["$ref"].as_str());
        for other in references.filter_map(|reference| file_of(&name, reference.split('#').next()?)) {
            let file = path.with_file_name(&other);
            let is_known = other == name || files.contains_key(&other) || waiting.iter().any(|(it, _)| *it == other);
            // Whether a file is missed shows only when it is needed.
            if other == own_name {
                files.insert(other, Value::String(String::new()));
            } else if !is_known && file.is_file() {
                waiting.push((other, text::read(&file)?.into_iter().next().unwrap_or_default()));
            }
        }
        files.insert(name, schema);
    }
    Ok(files)
}

/// The path from the first file's folder, unless `target` is empty, absolute or a URL.
fn file_of(from: &str, target: &str) -> Option<String> {
    if target.is_empty() || target.starts_with('/') || target.contains(':') {
        return None;
    }
    let target = percent_decode_str(target).decode_utf8_lossy();
    let mut steps = Vec::from_iter(from.split('/'));
    steps.pop();
    for step in target.split('/').filter(|step| !["", "."].contains(step)) {
        if step == ".." && steps.last().is_some_and(|last| *last != "..") { _ = steps.pop() } else { steps.push(step) }
    }
    Some(steps.join("/"))
}

fn objects(top: &Value) -> impl Iterator<Item = &Value> {
    let mut waiting = vec![top];
    let all = std::iter::from_fn(move || {
        let value = waiting.pop()?;
        waiting.extend(
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values())),
        );
        Some(value)
    });
    all.filter(|value| value.is_object())
}

/// What a reference is relative to.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub file: &'a str,
    pub top: &'a Value,
    /// The nearest schema around that has an `$id` of its own, as in a bundle.
    pub resource: &'a Value,
}

pub enum Lookup<'a> {
    Found(&'a Value, Base<'a>),
    Remote,
    Dangling,
    NoFile(String),
}

#[derive(Default)]
pub struct References<'a> {
    files: HashMap<&'a str, &'a Value>,
    /// By `$id`, and by `$anchor` with its file.
    named: HashMap<String, (&'a Value, Base<'a>)>,
}

impl<'a> References<'a> {
    pub fn new(files: &'a BTreeMap<String, Value>) -> Self {
        let mut references = Self::default();
        for (file, top) in files {
            // A text stands for the file of that path.
            let top = top.as_str().and_then(|path| files.get(path)).unwrap_or(top);
            references.files.insert(file, top);
            for object in objects(top) {
                let anchor = object["$anchor"].as_str().map(|anchor| format!("#{anchor}"));
                let Some(name) = anchor.or(id_of(object).map(str::to_owned)) else { continue };
                let (name, resource) =
                    if name.starts_with('#') { (format!("{file}{name}"), top) } else { (name, object) };
                references.named.entry(name).or_insert((object, Base { file, top, resource }));
            }
        }
        references
    }

    pub fn find(&self, reference: &str, from: Base<'a>) -> Lookup<'a> {
        let (target, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let file = file_of(from.file, target);
        let beside = file.as_deref().and_then(|file| self.files.get_key_value(file));
        let own_url = id_of(from.resource).and_then(|id| Url::parse(id).ok()).filter(|url| !url.cannot_be_a_base());
        let absolute = own_url.as_ref().and_then(|url| url.join(target).ok());
        let named = self.named.get(target).or_else(|| self.named.get(absolute.as_ref()?.as_str()));
        let base = match (beside, named, file) {
            _ if target.is_empty() => from,
            (Some((file, top)), ..) => Base { file, top, resource: top },
            (_, Some((_, base)), _) => *base,
            (_, _, Some(file)) if own_url.is_none() => return Lookup::NoFile(file),
            _ => return Lookup::Remote,
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let by_pointer = |resource: &'a Value| Some((resource.pointer(&fragment)?, Base { resource, ..base }));
        let by_anchor = || self.named.get(&format!("{}#{fragment}", base.file)).copied();
        let found = by_pointer(base.resource).or_else(|| by_pointer(base.top)).or_else(by_anchor);
        found.map_or(Lookup::Dangling, |(schema, base)| Lookup::Found(schema, base))
    }
}

/// Draft 4 has it without the `$`.
pub fn id_of(schema: &Value) -> Option<&str> {
    let id = schema["$id"].as_str().or(schema["id"].as_str())?;
    Some(id.trim_end_matches('#')).filter(|id| !id.is_empty())
}
