//! Which values the engine will mark sensitive. It refuses an output of one unless the output says so too.

use std::collections::HashMap;

use crate::expr::member::{self, Members};
use crate::expr::node::{ElementId, Form, Node};
use crate::expr::path::Step;
use crate::expr::repeat::Loop;
use crate::stack::declaration::Repetition;
use crate::{Kind, Stack};

pub struct Sensitivity<'a> {
    stack: &'a Stack,
    /// The collection that each loop variable is an item of.
    collections: HashMap<usize, Node>,
    /// Answers about configured values. One that is being worked out is false, which ends cycles.
    inputs: HashMap<(usize, Vec<Step>, Extent), bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    /// The value or anything in it.
    Whole,
    /// Only the value itself, since one member is about to be picked from it.
    Surface,
}

impl<'a> Sensitivity<'a> {
    pub fn new(stack: &'a Stack) -> Self {
        Self { stack, collections: HashMap::new(), inputs: HashMap::new() }
    }

    pub fn of(&mut self, value: &Node) -> bool {
        self.marked(value, Extent::Whole)
    }

    fn marked(&mut self, node: &Node, extent: Extent) -> bool {
        if let Some(each) = Loop::of(node) {
            self.collections.insert(each.value_variable.identity(), each.collection.clone());
            return self.marked(&each.collection, Extent::Surface)
                || self.marked(&each.value, extent)
                || [each.key, each.condition].iter().any(|part| self.of(part));
        }
        if extent == Extent::Whole && node.place().is_some_and(|(id, steps)| self.is_configured_so(id, steps, extent)) {
            return true;
        }
        match (node, node.form(), node.parts()) {
            (Node::Body(body), ..) => {
                let mut arguments = body.entries().iter().filter(|entry| !entry.key.member.is_meta());
                arguments.any(|entry| self.marked(&entry.value, extent))
            }
            (_, Some(Form::Element(id)), _) => self.element(id, extent),
            (_, Some(Form::Variable), _) => self
                .collections
                .get(&node.identity())
                .cloned()
                .is_some_and(|collection| self.marked(&collection, extent)),
            (_, Some(Form::Member(member)), [object]) => self.member(member, object, extent),
            (_, Some(Form::Attribute(name)), [object]) => match member::find(self.members_of(object), name) {
                Some(member) => self.member(member, object, extent),
                None => self.marked(object, extent),
            },
            (_, Some(Form::Position | Form::Key), [collection, index]) => {
                self.marked(collection, extent) || self.of(index)
            }
            (_, Some(Form::Call(function)), arguments) => match &*function.name {
                "sensitive" => true,
                "nonsensitive" | "issensitive" => false,
                "length" | "keys" => arguments.iter().any(|argument| self.marked(argument, Extent::Surface)),
                _ => arguments.iter().any(|argument| self.marked(argument, extent)),
            },
            (.., parts) => parts.iter().any(|part| self.marked(part, extent)),
        }
    }

    fn member(&mut self, member: &member::Member, object: &Node, extent: Extent) -> bool {
        member.sensitive
            || (extent == Extent::Whole && holds_secret(member.members()))
            || self.marked(object, Extent::Surface)
    }

    fn members_of(&self, object: &Node) -> Members {
        match object.form() {
            Some(Form::Member(member)) => member.members(),
            Some(Form::Element(id)) => {
                self.stack.declaration(id).filter(|it| it.type_name.is_some()).map_or(&[], |it| it.body.members)
            }
            _ => &[],
        }
    }

    fn element(&mut self, id: &ElementId, extent: Extent) -> bool {
        let Some(declaration) = self.stack.declaration(id) else { return false };
        match declaration.kind {
            Kind::Variable => matches!(declaration.body.get("sensitive"), Some(Node::Bool(true))),
            Kind::Local => self.is_configured_so(id, Vec::new(), extent),
            _ => extent == Extent::Whole && holds_secret(declaration.body.members),
        }
    }

    /// An argument keeps the mark of the value that it was given.
    fn is_configured_so(&mut self, id: &ElementId, steps: Vec<Step>, extent: Extent) -> bool {
        let Some(declaration) = self.stack.declaration(id) else { return false };
        let question = (id.index, steps.clone(), extent);
        if let Some(answer) = self.inputs.get(&question) {
            return *answer;
        }
        if let (Repetition::ForEach { value, .. }, Some(items)) =
            (&declaration.repetition, declaration.body.meta("for_each"))
        {
            self.collections.insert(value.identity(), items.clone());
        }
        self.inputs.insert(question.clone(), false);
        let answer = self.marked(&declaration.input(steps), extent);
        self.inputs.insert(question, answer);
        answer
    }
}

fn holds_secret(members: Members) -> bool {
    members.iter().any(|member| member.sensitive || holds_secret(member.members()))
}
