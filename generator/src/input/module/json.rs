//! The declarations in a `.tf.json` file.

use std::slice;

use serde_json::Value;

use super::contents::{Block, Contents, KEYWORDS};
use super::interface::Declaration;

pub fn read(text: &str) -> Result<Contents, String> {
    let file: Value = serde_json::from_str(text).map_err(|error| format!("invalid JSON: {error}"))?;
    let mut contents = Contents::default();
    for keyword in KEYWORDS {
        for labels in blocks([&file], keyword) {
            let labels = labels.as_object().ok_or_else(|| format!("`{keyword}` must hold an object of names"))?;
            for (name, bodies) in labels {
                contents.blocks.extend(repeated(bodies).iter().map(|body| Block {
                    keyword,
                    name: name.clone(),
                    line: None,
                    declaration: declaration(body),
                }));
            }
        }
    }
    let requirements = blocks(blocks([&file], "terraform"), "required_providers");
    let providers = requirements.into_iter().filter_map(Value::as_object).flat_map(|providers| providers.values());
    let aliases = blocks(providers, "configuration_aliases");
    contents.provider_aliases = aliases.into_iter().filter_map(Value::as_str).map(str::to_owned).collect();
    Ok(contents)
}

/// Wherever an object may stand, so may an array of them.
fn repeated(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        _ => slice::from_ref(value),
    }
}

fn blocks<'a>(parents: impl IntoIterator<Item = &'a Value>, keyword: &str) -> Vec<&'a Value> {
    parents.into_iter().flat_map(repeated).filter_map(|parent| parent.get(keyword)).flat_map(repeated).collect()
}

fn declaration(body: &Value) -> Declaration {
    let text = |name| body.get(name)?.as_str().map(str::to_owned);
    Declaration {
        constraint: text("type").or_else(|| body.get("type").map(Value::to_string)),
        default: body.get("default").map(Value::to_string),
        description: text("description"),
        deprecated: text("deprecated"),
        sensitive: body.get("sensitive").map(|value| *value == true || *value == "true"),
    }
}
