//! `cargo xtask dump-schemas`: saves what the engines print, unchanged.

use std::fs;

use anyhow::{Context, Result};
use serde_json::json;

use crate::{tools, workspace};

/// The providers whose schemas are in the repository.
pub const COMMITTED: [&str; 7] = ["google", "kubernetes", "local", "null", "random", "time", "tls"];

pub fn run(location: &tools::Location) -> Result<()> {
    let tools = location.provide()?;
    let schemas = workspace::path("schemas");

    let mut dumps = Vec::new();
    for name in COMMITTED {
        dumps.push((name, tools.provider_schema(name)?));
    }
    // The built-in provider is listed only when something uses it.
    dumps.push(("terraform", tools.schema_for(&json!({ "resource": { "terraform_data": { "any": {} } } }))?));
    for (name, program) in [("functions/terraform", "terraform"), ("functions/opentofu", "tofu")] {
        dumps.push((name, tools.engine(program)?.in_folder(&schemas).run("metadata", &["functions", "-json"])?));
    }

    for (name, text) in dumps {
        let file = schemas.join(format!("{name}.json"));
        if fs::read_to_string(&file).is_ok_and(|saved| saved == text) {
            println!("unchanged schemas/{name}.json");
        } else {
            fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))?;
            println!("  updated schemas/{name}.json");
        }
    }
    Ok(())
}
