//! Which values the engine will mark sensitive. It refuses an output of one unless the output says so too.
//!
//! Where it cannot be told, a value counts as sensitive: that only hides it from the terminal.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::expr::body::Body;
use crate::expr::layers::Collection;
use crate::expr::member::{Member, Members};
use crate::expr::node::{ElementId, Form, Node};
use crate::expr::repeat::Loop;
use crate::stack::declaration::Repetition;
use crate::{Kind, Stack};

pub struct Sensitivity<'a> {
    stack: &'a Stack,
    /// The collection that each loop variable is an item of.
    collections: HashMap<usize, Node>,
    /// Answers by the index of an element.
    elements: HashMap<(usize, Part), bool>,
    /// Answers by the identity of a loop, which is kept so that no other node can get its identity.
    loops: HashMap<(usize, Part), (bool, Node)>,
    /// The elements that are being looked into. Meeting one again is a cycle, which the engine reports.
    open: HashSet<usize>,
}

/// The part of a value that is used. A mark on anything around it counts too.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Part {
    /// Names, keys and positions. `None` may be any.
    path: Vec<Option<Arc<str>>>,
    /// Whether a mark on something within it counts.
    is_deep: bool,
}

const WHOLE: &Part = &Part { path: Vec::new(), is_deep: true };
const SURFACE: &Part = &Part { path: Vec::new(), is_deep: false };
const MAX_STEPS: usize = 32;

impl Part {
    /// This part, seen from the value one step further out.
    fn under(&self, step: Option<Arc<str>>) -> Self {
        let path = [step].into_iter().chain(self.path.iter().cloned()).take(MAX_STEPS).collect();
        Self { path, is_deep: self.is_deep || self.path.len() == MAX_STEPS }
    }

    /// What is used of the item or member `name`, if anything is.
    fn within(&self, name: Option<&str>) -> Option<Self> {
        let Some((step, rest)) = self.path.split_first() else { return self.is_deep.then(|| self.clone()) };
        let is_meant = step.as_deref().zip(name).is_none_or(|(step, name)| step == name);
        is_meant.then(|| Self { path: rest.to_vec(), is_deep: self.is_deep })
    }

    /// What is used of `member`. A mark within a set spreads to the whole set.
    fn of_member(&self, name: &str, member: &Member) -> Option<Self> {
        self.within(Some(name)).map(|part| match member.layers.outer() {
            Some(Collection::Set) => WHOLE.clone(),
            _ if member.is_wrapped() => part.within(None).unwrap_or(part),
            _ => part,
        })
    }
}

impl<'a> Sensitivity<'a> {
    pub fn new(stack: &'a Stack) -> Self {
        Self {
            stack,
            collections: HashMap::new(),
            elements: HashMap::new(),
            loops: HashMap::new(),
            open: HashSet::new(),
        }
    }

    pub fn of(&mut self, value: &Node) -> bool {
        self.marked(value, WHOLE)
    }

    fn marked(&mut self, node: &Node, part: &Part) -> bool {
        if let Some(each) = Loop::of(node) {
            return self.repeated(node, &each, part);
        }
        match (node, node.form(), node.parts()) {
            (Node::Body(body), ..) => self.configured(body, part),
            (_, Some(Form::Element(id)), _) => self.element(id, part),
            (_, Some(Form::Variable), _) => {
                let collection = self.collections.get(&node.identity()).cloned();
                collection.is_some_and(|collection| self.marked(&collection, &part.under(None)))
            }
            (_, Some(Form::Member(member)), [object]) => {
                let part = if member.is_wrapped() { &part.under(None) } else { part };
                member.sensitive || self.marked(object, &part.under(Some(member.name.into())))
            }
            (_, Some(Form::Attribute(name)), [object]) => self.marked(object, &part.under(Some(name.clone()))),
            (_, Some(Form::Position | Form::Key), [collection, index]) => {
                let step = if let Node::Text(step) | Node::Number(step) = index { Some(step.clone()) } else { None };
                self.marked(collection, &part.under(step)) || self.of(index)
            }
            (_, Some(Form::List), items) => {
                let mut items = items.iter().enumerate();
                items.any(|(at, item)| self.item(item, Some(&at.to_string()), part))
            }
            (_, Some(Form::Object), parts) => {
                parts.as_chunks().0.iter().any(|[key, value]| self.of(key) || self.item(value, key.as_text(), part))
            }
            (_, Some(Form::Cast), [value]) => self.marked(value, part),
            (_, Some(Form::Conditional), [condition, then, otherwise]) => {
                self.of(condition) || self.marked(then, part) || self.marked(otherwise, part)
            }
            (_, Some(Form::Call(function)), arguments) if function.provider.is_none() => {
                self.call(&function.name, function.expands, arguments, part)
            }
            (.., parts) => parts.iter().any(|operand| self.of(operand)),
        }
    }

    fn repeated(&mut self, node: &Node, each: &Loop, part: &Part) -> bool {
        let question = (node.identity(), part.clone());
        if let Some((answer, _)) = self.loops.get(&question) {
            return *answer;
        }
        self.collections.insert(each.value_variable.identity(), each.collection.clone());
        let item = if each.grouped { Some(WHOLE.clone()) } else { part.within(None) };
        let answer = self.marked(&each.collection, SURFACE)
            || self.of(&each.key)
            || self.of(&each.condition)
            || item.is_some_and(|item| self.marked(&each.value, &item));
        self.loops.insert(question, (answer, node.clone()));
        answer
    }

    fn item(&mut self, item: &Node, name: Option<&str>, part: &Part) -> bool {
        part.within(name).is_some_and(|part| self.marked(item, &part))
    }

    /// Most functions mark their whole result if anything in an argument is marked.
    fn call(&mut self, name: &str, expands: bool, arguments: &[Node], part: &Part) -> bool {
        let used = match name {
            "sensitive" => return true,
            "nonsensitive" | "issensitive" => return false,
            _ if expands => WHOLE,
            "length" | "keys" => SURFACE,
            "merge" | "try" => part,
            "values" | "concat" | "tolist" => &part.within(None).map_or(SURFACE.clone(), |item| item.under(None)),
            _ => WHOLE,
        };
        arguments.iter().any(|argument| self.marked(argument, used))
    }

    /// An argument keeps the mark of the value that it was given.
    fn configured(&mut self, body: &Body, part: &Part) -> bool {
        body.entries().iter().filter(|entry| !entry.key.member.is_meta()).any(|entry| {
            part.of_member(entry.key.name(), entry.key.member).is_some_and(|part| self.marked(&entry.value, &part))
        })
    }

    fn element(&mut self, id: &ElementId, part: &Part) -> bool {
        let Some(declaration) = self.stack.declaration(id) else { return false };
        let (body, question) = (&declaration.body, (id.index, part.clone()));
        if let Some(answer) = self.elements.get(&question) {
            return *answer;
        }
        if !self.open.insert(id.index) {
            return false;
        }
        if let (Repetition::ForEach { value, .. }, Some(items)) = (&declaration.repetition, body.meta("for_each")) {
            self.collections.insert(value.identity(), items.clone());
        }
        let answer = match declaration.kind {
            Kind::Variable => matches!(body.get("sensitive"), Some(Node::Bool(true))),
            Kind::Local => body.values().any(|value| self.marked(value, part)),
            _ => {
                let instance = if declaration.is_repeated() { part.within(None) } else { Some(part.clone()) };
                instance.is_some_and(|part| holds_secret(body.members, &part) || self.configured(body, &part))
            }
        };
        self.open.remove(&id.index);
        self.elements.insert(question, answer);
        answer
    }
}

/// Whether the schema marks `part` of an object with these members.
fn holds_secret(members: Members, part: &Part) -> bool {
    members.iter().any(|member| {
        let Some(value) = part.of_member(member.name, member) else { return false };
        let layers = std::iter::successors(Some(member.value_layers()), |layers| Some(layers.inner()));
        let object = layers.map_while(|layers| layers.outer()).try_fold(value, |part, _| part.within(None));
        member.sensitive || object.is_some_and(|object| holds_secret(member.members(), &object))
    })
}
