//! Terraform's types as JSON spells them: `"string"`, `["list", "string"]`, `["object", {"a": "bool"}, ["a"]]`.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

use super::table::Table;
use crate::model::{Layer, Scalar};

pub enum CtyType {
    Scalar(Scalar),
    Collection(Layer, Box<CtyType>),
    Object(Table<CtyType>),
    Tuple(Vec<CtyType>),
}

impl<'de> Deserialize<'de> for CtyType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TypeVisitor)
    }
}

struct TypeVisitor;

impl<'de> Visitor<'de> for TypeVisitor {
    type Value = CtyType;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a type such as "string" or ["list", "string"]"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<CtyType, E> {
        Ok(CtyType::Scalar(match name {
            "string" => Scalar::String,
            "number" => Scalar::Number,
            "bool" => Scalar::Bool,
            "dynamic" => Scalar::Dynamic,
            _ => {
                return Err(E::custom(format_args!("unknown type {name:?}, expected string, number, bool or dynamic")));
            }
        }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<CtyType, A::Error> {
        let value_type = match part::<String, A>(&mut parts)?.as_str() {
            "list" => CtyType::Collection(Layer::List, part(&mut parts)?),
            "set" => CtyType::Collection(Layer::Set, part(&mut parts)?),
            "map" => CtyType::Collection(Layer::Map, part(&mut parts)?),
            "object" => CtyType::Object(part(&mut parts)?),
            "tuple" => CtyType::Tuple(part(&mut parts)?),
            name => {
                let message = format!("unknown type {name:?}, expected list, set, map, object or tuple");
                return Err(A::Error::custom(message));
            }
        };
        // An object may go on to name its optional fields. Every field can be null, so all are optional here.
        while parts.next_element::<IgnoredAny>()?.is_some() {}
        Ok(value_type)
    }
}

fn part<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(parts: &mut A) -> Result<T, A::Error> {
    parts.next_element()?.ok_or_else(|| A::Error::custom(r#"incomplete type, expected one like ["list", "string"]"#))
}
