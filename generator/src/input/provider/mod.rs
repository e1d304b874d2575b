//! A provider's schema as an input: JSON → types that mirror it → the model.

pub mod lower;
pub mod parse;

use crate::model::Provider;
use crate::support::error::SchemaError;

/// The schema that `terrabind::builtin` was generated from. A package cannot reach the copy in `schemas/`.
pub const BUILT_IN_SCHEMA: &str = include_str!("builtin.json");

/// The model of the schema's only provider, or of the one that is named.
pub fn read(schema: Vec<u8>, provider: Option<&str>) -> Result<Provider, SchemaError> {
    let (address, json) = parse::choose(parse::parse(&schema)?, provider)?;
    drop(schema);
    lower::lower(address, json)
}
