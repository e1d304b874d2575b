//! CustomResourceDefinitions and JSON Schemas as an input to the pipeline: files → [`Documents`] → the model.

mod definition;
mod lower;
mod references;
mod resolved;
mod resource;
mod schema;
mod text;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use walkdir::WalkDir;

use self::definition::Definition;
pub use self::lower::Lowered;
use crate::support::error::Error;
use terrabind_hcl::files::{self, Dialect};

const FORMAT: u64 = 1;
const FORMAT_KEY: &str = "documents_format";

/// Any of these tells a JSON Schema from other JSON.
const SCHEMA_KEYS: [&str; 9] =
    ["$schema", "$ref", "properties", "items", "allOf", "anyOf", "oneOf", "additionalProperties", "patternProperties"];

/// All that the bindings are made from. It is what `add` saves.
#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Documents {
    /// By group, version and kind.
    Definitions(Vec<Definition>),
    /// By its path from the first one's folder, each file. The first has the empty path.
    Schema(BTreeMap<String, Value>),
}

impl Documents {
    /// Whether `path` is for [`read`](Self::read), and neither a module's folder nor a provider's schema.
    pub fn are_at(path: &Path) -> bool {
        if path.is_dir() {
            return files::in_folder(path, Dialect::Either).is_ok_and(|it| it.is_empty())
                && files_in(path).any(|file| file.is_ok());
        }
        let keys = || {
            let text = crate::support::text::read_text(path).ok()?;
            serde_json::Deserializer::from_str(&text)
                .into_iter::<BTreeMap<String, serde::de::IgnoredAny>>()
                .next()?
                .ok()
        };
        let is_telling =
            |key: &String| SCHEMA_KEYS.contains(&&**key) || [FORMAT_KEY, "apiVersion", "type"].contains(&&**key);
        path.extension().is_some_and(|it| it == "yaml" || it == "yml")
            || keys().is_some_and(|keys| keys.keys().any(is_telling))
    }

    /// From a file or a folder of definitions, a JSON Schema, or the copy that was saved.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut definitions = BTreeMap::new();
        for file in files_in(path) {
            let file = file?;
            let mut values = text::read(&file)?;
            values.retain(|value| !value.is_null());
            match &mut values[..] {
                [saved] if file == path && saved.get(FORMAT_KEY).is_some() => return Self::load(saved.take(), path),
                [schema] if file == path && is_schema(schema) => {
                    return references::gather(schema.take(), path).map(Self::Schema);
                }
                _ => definition::collect(values, &file, &mut definitions)?,
            }
        }
        if definitions.is_empty() {
            let problem = "it has no CustomResourceDefinition with a served version, and is no JSON Schema. For a \
                           provider's schema, use `terrabind generate --schema`.";
            return Err(Error::in_file(path, problem));
        }
        Ok(Self::Definitions(definitions.into_values().map(|(definition, _)| definition).collect()))
    }

    fn load(mut saved: Value, path: &Path) -> Result<Self, Error> {
        match saved.as_object_mut().and_then(|saved| saved.remove(FORMAT_KEY)) {
            Some(format) if format == FORMAT => serde_json::from_value(saved).map_err(|error| {
                Error::in_file(path, format!("{error}. Restore the file, or run `terrabind add` again."))
            }),
            format => {
                let format = format.unwrap_or_default();
                Err(Error::in_file(
                    path,
                    format!("its format is {format}, and this terrabind reads {FORMAT}. Upgrade terrabind."),
                ))
            }
        }
    }

    /// With a line for each definition or file, so that a commit shows which have changed.
    pub fn to_json(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("it came from JSON")
        }
        let (key, lines, [open, close]): (_, Vec<_>, _) = match self {
            Self::Definitions(all) => ("definitions", all.iter().map(json).collect(), ['[', ']']),
            Self::Schema(files) => {
                ("schema", files.iter().map(|(path, it)| format!("{}: {it}", json(path))).collect(), ['{', '}'])
            }
        };
        format!("{{\"{FORMAT_KEY}\": {FORMAT}, \"{key}\": {open}\n{}\n{close}}}\n", lines.join(",\n"))
    }

    /// `name` is the crate's. With `is_all_optional`, the schema's `required` does not count.
    pub fn lower(&self, name: &str, is_all_optional: bool) -> Result<Lowered, String> {
        let mut lowering = lower::Lowering::new(is_all_optional);
        match self {
            Self::Definitions(all) => all.iter().try_for_each(|definition| lowering.custom_resource(definition))?,
            Self::Schema(files) => lowering.value(name, files)?,
        }
        Ok(lowering.finish())
    }
}

fn is_schema(value: &Value) -> bool {
    let is_object = value.get("apiVersion").is_some_and(Value::is_string);
    !is_object && (SCHEMA_KEYS.iter().any(|key| value.get(key).is_some()) || value["type"].is_string())
}

/// `path` itself, or the YAML and JSON files in and below it. What cannot be listed might hold a definition.
fn files_in(path: &Path) -> impl Iterator<Item = Result<PathBuf, Error>> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    let is_document = |path: &Path| path.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json");
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |it| it.depth() == 0 || !is_hidden(it.path())).filter_map(move |entry| match entry {
        Ok(it) => (it.file_type().is_file() && (it.depth() == 0 || is_document(it.path()))).then(|| Ok(it.into_path())),
        // Such as an editor's lock, which is a link to nowhere.
        Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => None,
        Err(error) => {
            let place = error.path().unwrap_or(path).to_owned();
            let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("it is a link to a folder above it"));
            Some(Err(Error::io("read", &place)(cause)))
        }
    })
}
