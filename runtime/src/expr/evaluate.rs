//! Reading values without the engine: literals, paths, templates, and `map` over them.

use std::collections::HashMap;

use serde_json::Value;
use terrabind_untyped::tree::call::Function;
use terrabind_untyped::tree::deep;
use terrabind_untyped::tree::node::{ElementId, Form, Node};
use terrabind_untyped::tree::repeat::Loop;

use super::reference::Reference;
use super::token::{Number, Token};

/// Gives the value of an element. No message may hold a value, which could be a secret.
pub type Elements<'a> = &'a (dyn Fn(&ElementId) -> Result<Node, String> + Sync);

/// The value of `node`, as a literal.
pub fn evaluate(node: &Node, elements: Elements) -> Result<Node, String> {
    node.check_limits()?;
    let evaluate = || Evaluator { elements, variables: HashMap::new() }.evaluate(node);
    let value = deep::with_room(node.depth(), evaluate).map_err(|error| error.to_string())?;
    let unknown = Node::descendants([&value]).find_map(reason).map(str::to_owned);
    unknown.map_or(Ok(value), Err)
}

/// Why `value` could not be evaluated, if it could not. Such a value may be part of a list or an object whose other
/// parts can still be read.
fn reason(value: &Node) -> Option<&str> {
    if let Some(Form::Invalid(reason)) = value.form() { Some(reason) } else { None }
}

/// The value of `node`: `None` if it is null, or a path leads to nothing.
pub fn read<R: Reference>(node: &Node, elements: Elements) -> Result<Option<R::Value>, String> {
    let literal = evaluate(node, elements)?;
    if literal.is_absent() {
        return Ok(None);
    }
    R::read(&literal).map(Some).ok_or_else(|| UNREADABLE.into())
}

const UNREADABLE: &str = "the value has another type, a null item or an integer beyond 64 bits; read items one by \
                          one, and such an integer with `cast::<String>()`";

/// The deepest JSON value that is built. It is the depth that `serde_json` parses, since `serde_json` drops a value
/// recursively.
const MAX_JSON_DEPTH: usize = 128;

pub fn to_json(literal: &Node) -> Option<Value> {
    Some(match literal {
        Node::Unset | Node::Null => Value::Null,
        Node::Bool(flag) => Value::Bool(*flag),
        Node::Number(_) => Value::Number(Token::<Number>::read(literal)?),
        Node::Text(text) => Value::String(text.to_string()),
        _ if literal.depth() > MAX_JSON_DEPTH => return None,
        _ if literal.items().is_some() => literal.parts().iter().map(to_json).collect::<Option<_>>()?,
        _ => {
            let mut object = serde_json::Map::new();
            for [key, value] in literal.entries()? {
                object.insert(key.as_text()?.to_owned(), to_json(value)?);
            }
            Value::Object(object)
        }
    })
}

struct Evaluator<'a> {
    elements: Elements<'a>,
    variables: HashMap<usize, Node>,
}

const NEEDS_ENGINE: &str = "only the engine can work this expression out; read its parts, or make it an output";

impl Evaluator<'_> {
    fn evaluate(&mut self, node: &Node) -> Node {
        self.try_evaluate(node).unwrap_or_else(Node::invalid)
    }

    fn try_evaluate(&mut self, node: &Node) -> Result<Node, String> {
        let tree = match node {
            Node::Tree(tree) => tree,
            Node::Body(body) => {
                let entries = body.entries().iter().filter(|entry| !entry.key.member.is_meta());
                let entries = entries.map(|entry| (Node::text(entry.key.name()), self.evaluate(&entry.value)));
                return Ok(Node::object(entries));
            }
            literal => return Ok(literal.clone()),
        };
        if let Some(each) = Loop::of(node) {
            return self.repeat(&each);
        }
        if let (Form::Position | Form::Key, [list, index]) = (&tree.form, tree.parts.as_slice())
            && let Some(item) = written_start(list).part_at(index)
        {
            return self.try_evaluate(&item);
        }
        let parts = Vec::from_iter(tree.parts.iter().map(|part| self.evaluate(part)));
        let unknown = match tree.form {
            Form::List => None,
            Form::Object => parts.iter().step_by(2).find_map(reason),
            _ => parts.iter().find_map(reason),
        };
        if let Some(reason) = unknown {
            return Err(reason.to_owned());
        }
        Ok(match (&tree.form, parts.as_slice()) {
            (Form::List, _) => Node::list(parts.into_iter().map(Node::or_null)),
            (Form::Object, _) => {
                Node::object(parts.as_chunks().0.iter().map(|[k, v]| (k.clone(), v.clone().or_null())))
            }
            (Form::Template, _) => {
                let text: Option<String> = parts.iter().map(Token::<String>::read).collect();
                text.map_or(Node::Null, |text| Node::text(&text))
            }
            (Form::Element(id), _) => (self.elements)(id)?,
            (Form::Variable(_), _) => self.variables.get(&node.identity()).cloned().ok_or(NEEDS_ENGINE)?,
            (Form::Member(member), [object]) => {
                let value = object.part_named(member.name).unwrap_or_default();
                match value.items() {
                    Some(items) if member.is_wrapped() => items.first().cloned().unwrap_or_default(),
                    _ => value,
                }
            }
            (Form::Attribute(name), [object]) => object.part_named(name).unwrap_or_default(),
            (Form::Position | Form::Key, [collection, index]) => collection.part_at(index).unwrap_or_default(),
            (Form::Cast | Form::Unchecked, [value]) => value.clone(),
            (form, lists) if Function::is_plain(form, "concat") && lists.iter().all(|it| it.items().is_some()) => {
                Node::list(lists.iter().flat_map(Node::parts).cloned())
            }
            (Form::Invalid(message), _) => return Err(message.to_string()),
            (Form::Call(function), [value]) if function.provider.is_none() => call(&function.name, value)?,
            _ => return Err(NEEDS_ENGINE.into()),
        })
    }

    /// Evaluates `node`, and fails if the value itself is unknown. Its items or attributes may still be unknown.
    fn known(&mut self, node: &Node) -> Result<Node, String> {
        let value = self.evaluate(node);
        reason(&value).map(str::to_owned).map_or(Ok(value), Err)
    }

    fn repeat(&mut self, each: &Loop) -> Result<Node, String> {
        if each.condition.is_set() || each.grouped {
            return Err(NEEDS_ENGINE.into());
        }
        let collection = self.known(&each.collection)?;
        let Some(pairs) = pairs(&collection) else { return Ok(Node::Null) };
        let mut results = Vec::new();
        for (key, value) in pairs {
            self.variables.extend([(each.key_variable.identity(), key), (each.value_variable.identity(), value)]);
            let key = Token::<String>::read(&self.known(&each.key)?).map_or(Node::Null, |key| Node::text(&key));
            results.push((key, self.evaluate(&each.value).or_null()));
        }
        Ok(if each.key.is_set() { Node::object(results) } else { Node::list(results.into_iter().map(|(_, v)| v)) })
    }
}

/// Looks through `concat` and `tolist` for the first of the joined lists. Its items keep their positions, whatever
/// lists follow it.
fn written_start(mut list: &Node) -> &Node {
    while let (Some(form), [first, ..]) = (list.form(), list.parts())
        && (Function::is_plain(form, "concat") || Function::is_plain(form, "tolist"))
    {
        list = first;
    }
    list
}

/// Evaluates a function of one argument. Only the functions that the methods of tokens and collections call are
/// supported.
fn call(name: &str, value: &Node) -> Result<Node, String> {
    Ok(match (name, pairs(value)) {
        ("tolist" | "tostring" | "tonumber" | "tobool" | "sensitive" | "nonsensitive", _) => value.clone(),
        ("length" | "keys" | "values", None) if value.is_absent() => Node::Null,
        ("length", Some(pairs)) => Node::integer(pairs.len()),
        ("keys", Some(pairs)) => Node::list(pairs.into_iter().map(|(key, _)| key)),
        ("values", Some(pairs)) => Node::list(pairs.into_iter().map(|(_, value)| value)),
        _ => return Err(NEEDS_ENGINE.into()),
    })
}

/// The keys and values of a collection, in the engine's order.
fn pairs(collection: &Node) -> Option<Vec<(Node, Node)>> {
    if let Some(items) = collection.items() {
        return Some(items.iter().enumerate().map(|(index, item)| (Node::integer(index), item.clone())).collect());
    }
    let mut pairs: Vec<(Node, Node)> = collection.entries()?.iter().cloned().map(Into::into).collect();
    pairs.sort_by(|(a, _), (b, _)| a.as_text().cmp(&b.as_text()));
    Some(pairs)
}
