//! Terraform's JSON syntax, in which the position of a value says whether it is a block, a template or plain text.

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::comments::Comments;
use super::native;
use super::source::Source;
use crate::convert::syntax::{Body, Entry, Expr, Form};
use crate::support::note::Note;

pub fn body(source: &Source, comments: &mut Comments) -> Result<Body, Note> {
    let options = ParseOptions {
        allow_comments: false,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = parse_to_ast(source.text, &CollectOptions::default(), &options)
        .map_err(|error| source.place(error.range().start).note(format_args!("invalid JSON: {}", error.kind())))?;
    let body = parsed.value.and_then(|root| Body::of_object(&verbatim(&root, source, comments), true));
    let mut body = body.ok_or_else(|| source.place(0).note("a configuration in JSON must be an object"))?;
    interpret_body("", &mut body, false)?;
    Ok(body)
}

fn verbatim(value: &Value, source: &Source, comments: &mut Comments) -> Expr {
    let form = match value {
        Value::NullKeyword(_) => Form::Null,
        Value::BooleanLit(flag) => Form::Bool(flag.value),
        Value::NumberLit(number) => Form::Number(number.value.to_owned()),
        Value::StringLit(text) => Form::Text(text.value.to_string()),
        Value::Array(array) => Form::List(array.elements.iter().map(|item| verbatim(item, source, comments)).collect()),
        Value::Object(object) => {
            let entries = object.properties.iter().map(|property| {
                let (name, place) = (property.name.as_str(), source.place(property.range.start));
                if let ("//", Value::StringLit(comment)) = (name, &property.value) {
                    comments.add(place.clone(), &comment.value);
                }
                (Form::Text(name.to_owned()).at(&place), verbatim(&property.value, source, comments))
            });
            Form::Object(entries.collect())
        }
    };
    Expr { form, place: source.place(value.start()), last_line: source.place(value.end()).line }
}

/// How many labels `name` has in a `parent` block, if it is one of the language's own blocks.
fn labels_of(parent: &str, name: &str) -> Option<usize> {
    match (parent, name) {
        ("" | "check", "data") | ("", "resource" | "ephemeral" | "action") => Some(2),
        ("", "provider" | "variable" | "output" | "module" | "check")
        | ("resource" | "removed", "provisioner")
        | ("terraform", "backend" | "provider_meta") => Some(1),
        ("", "terraform" | "locals" | "import" | "moved" | "removed")
        | ("terraform", "required_providers" | "cloud")
        | ("backend" | "cloud", "workspaces" | "exec")
        | ("resource" | "data" | "ephemeral" | "removed", "lifecycle")
        | ("resource" | "removed" | "provisioner", "connection")
        | ("lifecycle", "precondition" | "postcondition" | "action_trigger")
        | ("variable", "validation")
        | ("output", "precondition")
        | ("action", "config")
        | ("check", "assert") => Some(0),
        _ => None,
    }
}

fn interpret_body(keyword: &str, body: &mut Body, is_verbatim: bool) -> Result<(), Note> {
    body.unfold(|name| labels_of(keyword, name))?;
    for entry in &mut body.0 {
        match entry {
            Entry::Block(block) => {
                interpret_body(&block.keyword, &mut block.body, is_verbatim || block.keyword == "terraform")?;
            }
            Entry::Attribute(attribute) => match (keyword, attribute.name.as_str()) {
                _ if is_verbatim => {}
                ("variable", _) | ("output", "description") => {}
                _ => interpret(&mut attribute.value)?,
            },
        }
    }
    Ok(())
}

fn interpret(value: &mut Expr) -> Result<(), Note> {
    match &mut value.form {
        Form::Text(text) if text.contains("${") || text.contains("%{") => {
            *value = native::template(text, &value.place)?
        }
        Form::List(items) => items.iter_mut().try_for_each(interpret)?,
        Form::Object(entries) => {
            entries.iter_mut().try_for_each(|(key, value)| interpret(key).and(interpret(value)))?
        }
        _ => {}
    }
    Ok(())
}
