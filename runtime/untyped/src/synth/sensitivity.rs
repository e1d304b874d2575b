//! Works out which values the engine will mark sensitive. The engine refuses an output of such a value unless the
//! output is declared sensitive too.
//!
//! Where the answer cannot be told, a value counts as sensitive, which only hides it from the terminal.

use std::collections::{HashMap, HashSet};

use super::part::{Part, SURFACE, WHOLE};
use crate::stack::declaration::{Declaration, Repetition};
use crate::tree::body::Body;
use crate::tree::document::{MANIFEST, OBJECT, is_document};
use crate::tree::layers::Layers;
use crate::tree::member::{Member, Nesting};
use crate::tree::node::{ElementId, Form, Node};
use crate::tree::repeat::Loop;
use crate::{Kind, StackData};

pub struct Sensitivity<'a> {
    stacks: &'a [StackData],
    /// The analysis of the other stacks, whose values arrive marked as a whole. If it is `None`, values from other
    /// stacks have no mark.
    sources: Option<Box<Self>>,
    /// Whether a value also counts as marked when only the engine can tell, as with a module's outputs.
    doubts: bool,
    /// The collection that each loop variable is an item of.
    collections: HashMap<usize, Node>,
    /// Cached answers, by the memory address of a declaration.
    elements: HashMap<(usize, Part), bool>,
    /// Cached answers, by the identity of a loop. The loop's node is kept so that no other node can get its identity.
    loops: HashMap<(usize, Part), (bool, Node)>,
    /// Whether each element's `object` is hidden, by the address of its declaration.
    hidden: HashMap<usize, bool>,
    /// The elements that are being looked into. Meeting one again is a cycle, which the engine reports.
    open: HashSet<usize>,
}

impl<'a> Sensitivity<'a> {
    pub fn new(stacks: &'a [StackData]) -> Self {
        Self {
            stacks,
            sources: None,
            doubts: false,
            collections: HashMap::new(),
            elements: HashMap::new(),
            loops: HashMap::new(),
            hidden: HashMap::new(),
            open: HashSet::new(),
        }
    }

    pub fn of_any_doubt(stacks: &'a [StackData]) -> Self {
        Self { doubts: true, ..Self::new(stacks) }
    }

    /// The marks in `reader`, whose values from other stacks are marked as a whole if `sources` finds a mark in them.
    pub fn of_reader(reader: &'a [StackData], sources: Self) -> Self {
        Self { sources: Some(Box::new(sources)), ..Self::new(reader) }
    }

    /// Says that `variable` is an item of `collection`.
    pub fn bind(&mut self, variable: &Node, collection: &Node) {
        self.collections.insert(variable.identity(), collection.clone());
    }

    /// Whether the value is marked as a whole.
    pub fn of_surface(&mut self, value: &Node) -> bool {
        self.marked(value, SURFACE)
    }

    /// Whether anything within the value has a mark of its own.
    pub fn of_parts(&mut self, value: &Node) -> bool {
        self.marked(value, &WHOLE.uncovered())
    }

    /// Whether a mark on `value`, which spreads to the surface of what is made from it, counts for `part`.
    fn spreads(&mut self, value: &Node, used: &Part, part: &Part) -> bool {
        (part.has_surface() || self.doubts) && self.marked(value, used)
    }

    pub fn of(&mut self, value: &Node) -> bool {
        self.marked(value, WHOLE)
    }

    /// Whether the element holds a document with a secret, so that synthesis marks all of its `object`.
    pub fn hides_object(&mut self, element: &Declaration) -> bool {
        let (body, identity) = (&element.body, std::ptr::from_ref(element).addr());
        if !is_document(body.members) {
            return false;
        }
        if let Some(answer) = self.hidden.get(&identity) {
            return *answer;
        }
        // Store a provisional answer, in case the element refers to itself. The review reports such a cycle.
        self.hidden.insert(identity, false);
        if let (Repetition::ForEach { value, .. }, Some(items)) = (&element.repetition, body.meta("for_each")) {
            self.bind(value, items);
        }
        let mut document = body.entries().iter().filter(|entry| entry.key.member.is_in_document);
        let answer = body.members.iter().any(|member| member.sensitive) || document.any(|entry| self.of(&entry.value));
        self.hidden.insert(identity, answer);
        answer
    }

    /// The path to the name or namespace in the `manifest`, if `node` reads it from an `object` that is hidden.
    pub fn configured_name(&mut self, node: &Node) -> Option<Node> {
        let (name, metadata) = last_step(node).filter(|(member, _)| ["name", "namespace"].contains(&member.name))?;
        let (_, object) = last_step(metadata).filter(|(member, _)| member.name == "metadata")?;
        let (_, instance) = last_step(object).filter(|(member, _)| std::ptr::eq(*member, &OBJECT))?;
        let (_, element) = StackData::declaring(self.stacks, instance.origin()?)?;
        if !self.hides_object(element) {
            return None;
        }
        let path = [MANIFEST, "metadata", name.name];
        Some(path.iter().fold(instance.clone(), |owner, name| owner.attribute(name, Layers::NONE)))
    }

    fn marked(&mut self, node: &Node, part: &Part) -> bool {
        if let Some(name) = self.configured_name(node) {
            return self.marked(&name, part);
        }
        if let Some(each) = Loop::of(node) {
            return self.repeated(node, &each, part);
        }
        match (node, node.form(), node.parts()) {
            (Node::Body(body), ..) => self.configured(body, part),
            (_, Some(Form::Element(id)), _) => self.element(id, part),
            (_, Some(Form::Variable(_)), _) => {
                let collection = self.collections.get(&node.identity()).cloned();
                // A mark on the collection itself goes to the loop's result, not to its items.
                collection.is_some_and(|collection| self.marked(&collection, &part.under(None).uncovered()))
            }
            (_, Some(Form::Member(member)), [object]) => {
                let has_surface = part.has_surface();
                let part = if member.is_wrapped() { &part.under(None) } else { part };
                (member.sensitive && has_surface) || self.marked(object, &part.under(Some(member.name.into())))
            }
            (_, Some(Form::Attribute(name)), [object]) => self.marked(object, &part.under(Some(name.clone()))),
            (_, Some(Form::Position | Form::Key), [collection, index]) => {
                let step = if let Node::Text(step) | Node::Number(step) = index { Some(step.clone()) } else { None };
                self.marked(collection, &part.under(step)) || self.spreads(index, WHOLE, part)
            }
            (_, Some(Form::List | Form::Object), _)
                if part.first_step().is_some() && (node.items().is_some() || node.is_large_map()) =>
            {
                let item = part.first_step().and_then(|step| node.part_named(step));
                item.is_some_and(|item| self.item(&item, None, part))
            }
            (_, Some(Form::List), items) => {
                let mut items = items.iter().enumerate();
                items.any(|(at, item)| self.item(item, Some(&at.to_string()), part))
            }
            (_, Some(Form::Object), parts) => parts
                .as_chunks()
                .0
                .iter()
                .any(|[key, value]| self.spreads(key, WHOLE, part) || self.item(value, key.as_text(), part)),
            (_, Some(Form::Cast | Form::Unchecked), [value]) => self.marked(value, part),
            (_, Some(Form::Conditional), [condition, then, otherwise]) => {
                self.spreads(condition, WHOLE, part) || self.marked(then, part) || self.marked(otherwise, part)
            }
            (_, Some(Form::Call(function)), arguments) if function.provider.is_none() => {
                self.call(&function.name, function.expands, arguments, part)
            }
            (_, Some(Form::Raw(_)), _) => self.doubts,
            (.., parts) => parts.iter().any(|operand| self.spreads(operand, WHOLE, part)),
        }
    }

    fn repeated(&mut self, node: &Node, each: &Loop, part: &Part) -> bool {
        let question = (node.identity(), part.clone());
        if let Some((answer, _)) = self.loops.get(&question) {
            return *answer;
        }
        self.bind(&each.value_variable, &each.collection);
        let item = if each.grouped { Some(WHOLE.clone()) } else { part.within(None) };
        let answer = self.spreads(&each.collection, SURFACE, part)
            || self.spreads(&each.key, WHOLE, part)
            || self.spreads(&each.condition, WHOLE, part)
            || item.is_some_and(|item| self.marked(&each.value, &item));
        self.loops.insert(question, (answer, node.clone()));
        answer
    }

    fn item(&mut self, item: &Node, name: Option<&str>, part: &Part) -> bool {
        part.within(name).is_some_and(|part| self.marked(item, &part))
    }

    /// Whether `part` of a function's result is marked. Most functions mark their whole result if anything in an
    /// argument is marked.
    fn call(&mut self, name: &str, expands: bool, arguments: &[Node], part: &Part) -> bool {
        let used = match name {
            "sensitive" if part.has_surface() => return true,
            "issensitive" => return false,
            // It takes off only the outermost mark.
            "nonsensitive" => &part.uncovered(),
            "length" | "keys" if !expands => return arguments.iter().any(|it| self.spreads(it, SURFACE, part)),
            "merge" | "try" | "sensitive" if !expands => part,
            "tomap" if !expands && !part.has_surface() => part,
            "values" | "concat" | "tolist" if !expands => &part.at_any_item(),
            _ => return arguments.iter().any(|argument| self.spreads(argument, WHOLE, part)),
        };
        arguments.iter().any(|argument| self.marked(argument, used))
    }

    /// Whether `body` gives `part` a marked value. An argument keeps the mark of the value that it was given.
    fn configured(&mut self, body: &Body, part: &Part) -> bool {
        body.entries().iter().filter(|entry| !entry.key.member.is_meta()).any(|entry| {
            part.of_member(entry.key.name(), entry.key.member).is_some_and(|part| self.marked(&entry.value, &part))
        })
    }

    fn element(&mut self, id: &ElementId, part: &Part) -> bool {
        let Some((stack, declaration)) = StackData::declaring(self.stacks, id) else {
            return part.has_surface() && self.sources.as_mut().is_some_and(|it| it.element(id, &part.deep()));
        };
        let identity = std::ptr::from_ref(declaration).addr();
        let (body, question) = (&declaration.body, (identity, part.clone()));
        if let Some(answer) = self.elements.get(&question) {
            return *answer;
        }
        if !self.open.insert(identity) {
            return false;
        }
        if let (Repetition::ForEach { value, .. }, Some(items)) = (&declaration.repetition, body.meta("for_each")) {
            self.bind(value, items);
        }
        let answer = match declaration.kind {
            _ if self.doubts && is_opaque(stack, declaration) => true,
            Kind::Variable => part.has_surface() && matches!(body.get("sensitive"), Some(Node::Bool(true))),
            Kind::Local => body.values().any(|value| self.marked(value, part)),
            _ => {
                let instance = if declaration.is_repeated() { part.within(None) } else { Some(part.clone()) };
                instance.is_some_and(|part| match is_document(body.members) {
                    true => self.document(declaration, &part),
                    false => holds_secret(present(declaration), &part) || self.configured(body, &part),
                })
            }
        };
        self.open.remove(&identity);
        self.elements.insert(question, answer);
        answer
    }

    /// Whether `part` of an element that holds a document is marked. The document is in both its `manifest` and its
    /// `object`.
    fn document(&mut self, element: &Declaration, part: &Part) -> bool {
        let body = &element.body;
        let in_object = part.within(Some(OBJECT.name)).is_some_and(|part| part.has_surface());
        let in_manifest = part.within(Some(MANIFEST));
        in_object && self.hides_object(element)
            || in_manifest.is_some_and(|part| holds_secret(present(element), &part) || self.configured(body, &part))
            || self.configured(body, part)
    }
}

/// The members of an element, less the single blocks that it leaves out. Those are null, and so hold no secret.
fn present(element: &Declaration) -> impl Iterator<Item = &'static Member> {
    element.body.members.iter().filter(|member| {
        let is_single_block = member.nesting == Nesting::Block && member.layers.outer().is_none();
        !is_single_block || element.body.get(member.name).is_some() || !element.overrides.is_empty()
    })
}

/// Whether the schema marks `part` of an object with these members.
fn holds_secret(members: impl IntoIterator<Item = &'static Member>, part: &Part) -> bool {
    members.into_iter().any(|member| {
        let Some(value) = part.of_member(member.name, member) else { return false };
        let is_marked = member.sensitive && value.has_surface();
        let layers = std::iter::successors(Some(member.value_layers()), |layers| Some(layers.inner()));
        let object = layers.map_while(|layers| layers.outer()).try_fold(value, |part, _| part.within(None));
        is_marked || object.is_some_and(|object| holds_secret(member.members(), &object))
    })
}

/// The member that `node` reads, and what it reads it from.
fn last_step(node: &Node) -> Option<(&'static Member, &Node)> {
    if let (Some(Form::Member(member)), [owner]) = (node.form(), node.parts()) { Some((member, owner)) } else { None }
}

/// Whether the element may get marks from outside its body.
fn is_opaque(stack: &StackData, element: &Declaration) -> bool {
    /// Each step in the paths of the stack's own overrides. Any of them may name an element.
    struct Steps(HashSet<String>);
    let steps = || stack.overrides.iter().flat_map(|one| one.path.split(['.', '[', '"'])).map(str::to_owned);
    element.kind == Kind::Module
        || !element.overrides.is_empty()
        || stack.remembered(|| Steps(steps().collect())).0.contains(element.name())
}
