//! Steps into a value. A step into a value that is written out gives that part directly rather than an expression, so
//! configured inputs can be read back.

use std::fmt;
use std::sync::Arc;

use super::document;
use super::layers::{Collection, Layers};
use super::member::Member;
use super::node::{ElementId, Form, Node};
use super::quoting::{quoted, unquoted};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    Name(Arc<str>),
    Key(Arc<str>),
    Index(usize),
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(formatter, ".{name}"),
            Self::Key(key) => write!(formatter, "[{}]", quoted(key)),
            Self::Index(index) => write!(formatter, "[{index}]"),
        }
    }
}

impl Node {
    pub fn member(self, member: &'static Member) -> Node {
        self.part_named(member.name).unwrap_or_else(|| {
            let owner = if member.is_in_document { Node::of(Form::Member(&document::OBJECT), [self]) } else { self };
            Node::tree(Form::Member(member), vec![owner], member.value_layers())
        })
    }

    pub fn attribute(self, name: &str, layers: Layers) -> Node {
        self.part_named(name).unwrap_or_else(|| Node::tree(Form::Attribute(name.into()), vec![self], layers))
    }

    pub fn position(self, index: Node) -> Node {
        self.indexed(Form::Position, index)
    }

    pub fn key(self, key: Node) -> Node {
        self.indexed(Form::Key, key)
    }

    pub fn step(self, step: &Step) -> Node {
        match step {
            Step::Name(name) => self.attribute(name, Layers::NONE),
            Step::Key(key) => self.key(Node::Text(key.clone())),
            Step::Index(index) => self.key(Node::integer(index)),
        }
    }

    /// Converts this value to a list, unless it is known to be a list. A set has no positions to index.
    pub fn ordered(self) -> Node {
        let layers = self.layers();
        if layers.outer() == Some(Collection::List) {
            return self;
        }
        Node::call_as("tolist", [self], layers.inner().inside(Collection::List))
    }

    /// This value as a set.
    pub fn unordered(self) -> Node {
        let layers = self.layers();
        if layers.outer() == Some(Collection::Set) {
            return self;
        }
        Node::call_as("toset", [self], layers.inner().inside(Collection::Set))
    }

    fn indexed(self, form: Form, index: Node) -> Node {
        let layers = self.layers().inner();
        self.part_at(&index).unwrap_or_else(|| Node::tree(form, vec![self, index], layers))
    }

    pub fn part_at(&self, index: &Node) -> Option<Node> {
        match index {
            Node::Text(name) | Node::Number(name) => self.part_named(name),
            _ => None,
        }
    }

    pub fn part_named(&self, name: &str) -> Option<Node> {
        match self {
            Node::Unset => Some(Node::Unset),
            Node::Body(body) => Some(body.find(name).map(|entry| entry.value.clone()).unwrap_or_default()),
            _ if self.items().is_some() => self.parts().get(name.parse::<usize>().ok()?).cloned(),
            _ => self.entry(name).cloned(),
        }
    }

    /// The element that a path starts at, whatever its indexes are.
    pub fn origin(&self) -> Option<&ElementId> {
        let mut node = self;
        loop {
            match node.form()? {
                Form::Element(id) => return Some(id),
                Form::Member(_) | Form::Attribute(_) | Form::Position | Form::Key | Form::Cast => {
                    node = &node.parts()[0];
                }
                _ => return None,
            }
        }
    }

    /// The element and the steps of a path whose indexes are all literal.
    pub fn place(&self) -> Option<(&ElementId, Vec<Step>)> {
        let mut steps = Vec::new();
        let mut node = self;
        loop {
            match (node.form()?, node.parts()) {
                (Form::Element(id), _) => return Some((id, steps.into_iter().rev().collect())),
                (Form::Member(member), _) if std::ptr::eq(*member, &document::OBJECT) => {}
                (Form::Member(member), _) => steps.push(Step::Name(member.name.into())),
                (Form::Attribute(name), _) => steps.push(Step::Name(name.clone())),
                (Form::Position | Form::Key, [_, Node::Number(index)]) => steps.push(Step::Index(index.parse().ok()?)),
                (Form::Key, [_, Node::Text(key)]) => steps.push(Step::Key(key.clone())),
                (Form::Cast, _) => {}
                _ => return None,
            }
            node = &node.parts()[0];
        }
    }
}

/// Whether the engine takes `name` as the name of an element or an attribute.
pub fn is_identifier(name: &str) -> bool {
    // Fractions and superscripts are numeric to Rust, but no digits to the engine.
    let is_letter = |c: char| c == '_' || c.is_alphabetic();
    name.starts_with(is_letter) && name.chars().all(|c| is_letter(c) || c.is_ascii_digit() || c == '-')
}

/// Reads a path such as `rule[0].labels["a.b"]`. A quoted key is a JSON string.
pub fn parse(path: &str) -> Result<Vec<Step>, String> {
    let mut steps = Vec::new();
    let mut rest = path;
    loop {
        let parsed = match rest.strip_prefix('[') {
            Some(inside) if !steps.is_empty() => bracketed(inside),
            _ if steps.is_empty() => dotted(rest),
            _ => rest.strip_prefix('.').and_then(dotted),
        };
        let Some((step, after)) = parsed else {
            let example = r#"rule[0].labels["a.b"]"#;
            return Err(format!("cannot read the path {path:?} at {rest:?}; write it like `{example}`"));
        };
        steps.push(step);
        rest = after;
        if rest.is_empty() {
            return Ok(steps);
        }
    }
}

fn dotted(text: &str) -> Option<(Step, &str)> {
    let (name, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
    let step = if is_identifier(name) { Step::Name(name.into()) } else { Step::Index(name.parse().ok()?) };
    Some((step, rest))
}

fn bracketed(text: &str) -> Option<(Step, &str)> {
    if !text.starts_with('"') {
        let (index, rest) = text.split_once(']')?;
        return Some((Step::Index(index.parse().ok()?), rest));
    }
    let (key, rest) = unquoted(text)?;
    Some((Step::Key(key.into()), rest.strip_prefix(']')?))
}
