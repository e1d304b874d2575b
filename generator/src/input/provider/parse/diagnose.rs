//! Says what a file is, once it has turned out not to be a schema. Speed does not matter here.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::table::Table;
use super::{check_format, deserializer, json};
use crate::support::error::SchemaError;

/// Top-level keys that give other files away, in the order in which they are tried.
const GIVEAWAYS: &[(&[&str], &str)] = &[
    (&["planned_values", "resource_changes", "prior_state"], "a plan"),
    (&["lineage", "values"], "a state"),
    (&["function_signatures"], "a list of built-in functions"),
    (&["provider_selections"], "the output of `terraform version -json`"),
    (&["diagnostics", "@level"], "a log of the engine's"),
    (&["resource", "terraform", "provider", "data", "module"], "a Terraform configuration"),
];

pub fn explain(text: &str, error: &serde_json::Error) -> SchemaError {
    let text_start = text.trim_start();
    if !text_start.starts_with('{') {
        return wrong_file(describe_text(text_start));
    }
    let keys = match Table::<IgnoredAny>::deserialize(&mut deserializer(text)) {
        Ok(table) => table.into_iter().map(|(key, _)| key).collect::<Vec<_>>(),
        Err(error) => return invalid_json(&error),
    };
    let has = |key: &&str| keys.iter().any(|own| own == key);

    if !has(&"provider_schemas") {
        match GIVEAWAYS.iter().find(|(giveaways, _)| giveaways.iter().any(has)) {
            Some((_, found)) => return wrong_file(*found),
            None if !has(&"format_version") => return wrong_file("JSON without the key `provider_schemas`"),
            None => {}
        }
    }
    if let Ok(Versioned { format_version }) = Versioned::deserialize(&mut deserializer(text))
        && let Err(unknown) = check_format(&format_version)
    {
        return unknown;
    }
    if !has(&"provider_schemas") {
        return SchemaError::NoProvider;
    }
    match serde_path_to_error::deserialize::<_, json::Document>(&mut deserializer(text)) {
        Err(error) if error.path().iter().len() > 0 => SchemaError::Malformed {
            path: error.path().to_string().escape_debug().to_string(),
            message: error.inner().to_string(),
        },
        _ => invalid_json(error),
    }
}

#[derive(Deserialize)]
struct Versioned {
    format_version: String,
}

fn describe_text(text: &str) -> String {
    let excerpt = |line: &str| line.trim().chars().take(120).filter(|c| !c.is_control()).collect::<String>();
    let engine_error = text.lines().take(20).find_map(|line| line.split_once("Error: "));
    match (engine_error, text.lines().next()) {
        // The engine colours its errors even when they go to a file.
        (Some((_, summary)), _) => {
            let summary = anstream::adapter::strip_str(summary).to_string();
            format!("an error message of the engine's (\"{}\")", excerpt(&summary))
        }
        (None, Some(line)) => format!("text that starts with \"{}\"", excerpt(line)),
        (None, None) => "an empty file".to_owned(),
    }
}

fn invalid_json(error: &serde_json::Error) -> SchemaError {
    if error.is_eof() {
        SchemaError::Truncated { line: error.line(), column: error.column() }
    } else {
        SchemaError::Syntax { message: error.to_string() }
    }
}

fn wrong_file(found: impl Into<String>) -> SchemaError {
    SchemaError::WrongFile { found: found.into() }
}
