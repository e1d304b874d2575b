//! The outputs that carry a value out of its source.

use super::crossings::Crossing;
use super::projection::{bind, choose, marks, projected};
use super::usage::Usage;
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::tree::body::{Body, Key, Site};
use crate::tree::node::{Form, Node};
use crate::{Kind, StackData};

/// Whether the engine marks a value, or any part of it, as sensitive. The marks are lost on the way to the reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrecy {
    Plain,
    Secret,
    /// Only the engine knows, as for a module's output.
    Undecided,
}

/// One value that a source stack exports to a reader.
///
/// Its output holds `{ value = … }`, since the engine does not store a null output. If the path leads nowhere, the
/// output holds `{}`. The error then happens in the reader, which may guard against it.
#[derive(Clone)]
pub struct Export {
    pub name: String,
    pub secrecy: Secrecy,
    /// If this is above zero, a sensitive output also has the attribute `marks`, which says which parts of the value
    /// are marked sensitive.
    pub mark_levels: usize,
}

impl Export {
    /// Makes an export whose name depends only on what is exported, so that no other change to the program renames the
    /// output.
    pub fn new(path: &str, usage: &Usage, secrecy: Secrecy) -> Self {
        let marks = if usage.mark_levels == 0 { String::new() } else { format!(" marks {}", usage.mark_levels) };
        let name = grammar::generated_name(path, &format!("{path}{usage}{marks}"));
        Self { name, secrecy, mark_levels: usage.mark_levels }
    }

    /// The name of the second, sensitive output of a value whose secrecy is `Undecided`. Whether an output is sensitive
    /// cannot depend on its value. So there are two outputs, and the engine fills the second in place of the first if
    /// it finds a sensitive mark.
    pub fn secret_name(&self) -> String {
        format!("{}_secret", self.name)
    }

    pub fn outputs(&self, source: &StackData, crossing: Crossing, usage: &Usage) -> Vec<Declaration> {
        let Crossing { place, path, site, .. } = crossing;
        let (nothing, can_fail) = (Node::object([]), can_fail(source, path));
        let declare = |name: &str, value: Node, is_secret: bool| {
            // A refresh stores an unknown value as null. `try` makes the whole output unknown if any part is, so that
            // this null cannot be mistaken for a null within the value.
            let value = Node::call("try", Vec::from_iter([value].into_iter().chain(can_fail.then(|| nothing.clone()))));
            output(name, value, is_secret, site)
        };
        let value = if usage.is_whole { path.clone() } else { bind(path.clone(), |value| projected(value, usage)) };
        let plain = Node::object([(Node::text("value"), value.clone())]);
        let with_marks = |value: &Node| {
            Node::object([(Node::text("value"), value.clone()), (Node::text("marks"), marks(value, self.mark_levels))])
        };
        let secret = if self.mark_levels == 0 { plain.clone() } else { bind(value, with_marks) };
        match self.secrecy {
            Secrecy::Plain => vec![declare(&self.name, plain, false)],
            Secrecy::Secret => vec![declare(&self.name, secret, true)],
            Secrecy::Undecided => {
                // `jsonencode` marks its whole result if any part of the value is marked. The `try` is for engines that
                // do not have `issensitive` yet.
                let is_marked = Node::call("issensitive", [Node::call("jsonencode", [place.clone()])]);
                let is_marked = Node::call("try", [is_marked, Node::Bool(false)]);
                vec![
                    declare(&self.name, choose(is_marked.clone(), nothing.clone(), plain), false),
                    declare(&self.secret_name(), choose(is_marked, secret, nothing.clone()), true),
                ]
            }
        }
    }
}

pub fn output(name: &str, value: Node, is_secret: bool, site: Site) -> Declaration {
    let mut body = Body::new(grammar::OUTPUT, site);
    body.set(Key::of(grammar::OUTPUT, "value"), value, site);
    if is_secret {
        body.put("sensitive", Node::Bool(true));
    }
    Declaration::new(Kind::Output, vec![name.into()], name.into(), body, site)
}

fn can_fail(source: &StackData, path: &Node) -> bool {
    Node::descendants([path]).any(|step| match step.form() {
        Some(Form::Member(member)) => !member.members().is_empty(),
        // An element that is not enabled is null.
        Some(Form::Element(id)) => {
            let lifecycle = source.declaration(id).and_then(|element| element.body.meta("lifecycle"));
            lifecycle.and_then(|it| it.part_named("enabled")).is_some_and(|enabled| enabled.is_set())
        }
        Some(Form::Call(function)) => function.name != "can",
        form => matches!(form, Some(Form::Position | Form::Key | Form::Attribute(_) | Form::For { .. })),
    })
}
