//! Terraform's types as JSON spells them: `"string"`, `["list", "string"]`, `["object", {"a": "bool"}, ["a"]]`.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

use super::table::Table;
use crate::model::{Layer, Scalar};

pub enum ValueType {
    Scalar(Scalar),
    Collection(Layer, Box<ValueType>),
    Object(Table<ValueType>),
    Tuple(Vec<ValueType>),
}

impl<'de> Deserialize<'de> for ValueType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TypeVisitor)
    }
}

struct TypeVisitor;

impl<'de> Visitor<'de> for TypeVisitor {
    type Value = ValueType;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a type such as "string" or ["list", "string"]"#)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<ValueType, E> {
        Ok(ValueType::Scalar(match name {
            "string" => Scalar::String,
            "number" => Scalar::Number,
            "bool" => Scalar::Bool,
            "dynamic" => Scalar::Dynamic,
            _ => {
                return Err(E::custom(format_args!("unknown type {name:?}, expected string, number, bool or dynamic")));
            }
        }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<ValueType, A::Error> {
        let value_type = match part::<String, A>(&mut parts)?.as_str() {
            "list" => ValueType::Collection(Layer::List, part(&mut parts)?),
            "set" => ValueType::Collection(Layer::Set, part(&mut parts)?),
            "map" => ValueType::Collection(Layer::Map, part(&mut parts)?),
            "object" => ValueType::Object(part(&mut parts)?),
            "tuple" => ValueType::Tuple(part(&mut parts)?),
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
