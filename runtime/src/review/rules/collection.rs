//! Judges a document's member as a whole: its type, how many items it has, and whether they differ.

use std::collections::HashSet;

use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::tree::rule::Rule;

/// Why the schema refuses `value`, if it does and the value is written out.
pub fn refusal(rule: &Rule, value: &Node) -> Option<String> {
    match *rule {
        Rule::Types(types) => {
            let own = json_type(value).filter(|own| !types.contains(own))?;
            Some(format!("the schema takes {} here, and not {own}", types.join(" or ")))
        }
        Rule::Count(least, most) => {
            let count = value.items().map(<[_]>::len).or(value.entries().map(<[_]>::len))?;
            if count < least {
                return Some(format!("needs at least {least} items, but has {count}"));
            }
            (count > most).then(|| format!("takes at most {most} items, but has {count}"))
        }
        Rule::Unique(keys) => {
            let mut seen = HashSet::new();
            let repeats = |item| identity(item, keys).is_some_and(|identity| !seen.insert(identity));
            let position = 1 + value.items()?.iter().position(repeats)?;
            Some(match keys {
                [] => format!("its items must differ, but item {position} is the same as an earlier one"),
                _ => format!("item {position} has the same `{}` as an earlier one", keys.join("` and `")),
            })
        }
        _ => None,
    }
}

fn json_type(value: &Node) -> Option<&'static str> {
    match (value, value.form()) {
        (Node::Bool(_), _) => Some("a bool"),
        (Node::Number(_), _) => Some("a number"),
        (Node::Text(_), _) => Some("a text"),
        (_, Some(Form::List)) => Some("a list"),
        (Node::Body(_), _) | (_, Some(Form::Object)) => Some("an object"),
        _ => None,
    }
}

/// A text that identifies `item` by its values under `keys`, or by all of it if there are no keys. `None` if any of
/// those values contains a token.
fn identity(item: &Node, keys: &[&str]) -> Option<String> {
    match item {
        _ if keys.is_empty() => literal(item),
        Node::Body(body) => keys.iter().map(|key| literal(body.get(key).unwrap_or(&Node::Null))).collect(),
        _ => None,
    }
}

/// Encodes a literal value as text, so that only equal values get the same text. `None` if it contains a token.
fn literal(value: &Node) -> Option<String> {
    let sorted = |entries: Option<Vec<String>>| {
        let mut entries = entries?;
        entries.sort();
        Some(format!("{{{}}}", entries.concat()))
    };
    match (value, value.items(), value.entries()) {
        (Node::Null, ..) => Some("null,".to_owned()),
        (Node::Bool(flag), ..) => Some(format!("{flag},")),
        (Node::Number(digits), ..) => Some(format!("{digits},")),
        (Node::Text(text), ..) => Some(format!("{text:?},")),
        (Node::Body(body), ..) => sorted(
            body.entries().iter().map(|it| Some(format!("{:?},{}", it.key.name(), literal(&it.value)?))).collect(),
        ),
        (_, Some(items), _) => Some(format!("[{}]", items.iter().map(literal).collect::<Option<String>>()?)),
        (_, _, Some(entries)) => {
            sorted(entries.iter().map(|[key, item]| Some(literal(key)? + &literal(item)?)).collect())
        }
        _ => None,
    }
}
