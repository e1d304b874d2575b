//! The two dumps as one list of signatures.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::refinements::REFINEMENTS;
use crate::input::provider::parse::json::{self, ValueType};
use crate::model::{Layer, Scalar};
use crate::support::error::Error;
use terrabind_hcl::functions::signature::{Parameter, Signature, Type};

#[derive(Deserialize)]
struct Dump {
    function_signatures: BTreeMap<String, json::Function>,
}

pub fn lower(terraform: &Path, opentofu: &Path) -> Result<Vec<Signature>, Error> {
    let mut signatures = BTreeMap::new();
    for (engine, path) in [("Terraform", terraform), ("OpenTofu", opentofu)] {
        let bytes = fs::read(path).map_err(Error::io("read", path))?;
        let dump: Dump = serde_json::from_slice(&bytes).map_err(|error| Error::in_file(path, error))?;
        // Each is listed again under `core::`.
        for (name, function) in dump.function_signatures.iter().filter(|(name, _)| !name.contains("::")) {
            let new = || signature(name, function, engine);
            signatures.entry(name.clone()).and_modify(|shared: &mut Signature| shared.only = None).or_insert_with(new);
        }
    }
    for text in REFINEMENTS {
        let refined: Signature = text.parse().map_err(|message| Error::in_file(terraform, message))?;
        let gone =
            || Error::in_file(terraform, format_args!("no engine has `{}`; remove its refinement", refined.name));
        let dumped = signatures.get_mut(&refined.name).ok_or_else(gone)?;
        *dumped = Signature { only: dumped.only.take(), ..refined };
    }
    Ok(signatures.into_values().collect())
}

fn signature(name: &str, function: &json::Function, engine: &str) -> Signature {
    let parameter = |it: &json::Parameter, is_variadic| {
        // The engine converts a set to a list for a parameter that says it is one, and back.
        Parameter { name: it.name.clone(), ty: value_type(&it.value_type, Type::List, Type::List), is_variadic }
    };
    let fixed = function.parameters.iter().map(|it| parameter(it, false));
    Signature {
        name: name.to_owned(),
        parameters: fixed.chain(function.variadic_parameter.iter().map(|it| parameter(it, true))).collect(),
        result: value_type(&function.return_type, Type::Ordered, Type::Set),
        only: Some(engine.to_owned()),
    }
}

type Wrap = fn(Box<Type>) -> Type;

fn value_type(json: &ValueType, list: Wrap, set: Wrap) -> Type {
    match json {
        ValueType::Scalar(Scalar::String) => Type::String,
        ValueType::Scalar(Scalar::Number) => Type::Number,
        ValueType::Scalar(Scalar::Bool) => Type::Bool,
        ValueType::Collection(layer, item) => {
            let wrap = match layer {
                Layer::List => list,
                Layer::Set => set,
                Layer::Map => Type::Map,
            };
            wrap(Box::new(value_type(item, list, set)))
        }
        _ => Type::Any,
    }
}
