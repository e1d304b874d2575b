//! Finds and replaces crossings: the places where one stack, the reader, uses a token of another stack, the source.

use std::sync::Arc;

use super::flow::{Flow, converts_to_list};
use super::projection;
use super::usage::Usage;
use crate::stack::declaration::Repetition;
use crate::synth::is_splat;
use crate::tree::body::{Body, Entry, Key, Site, UNKNOWN_BLOCK};
use crate::tree::call::Function;
use crate::tree::document::is_document;
use crate::tree::layers::Collection;
use crate::tree::member::Syntax;
use crate::tree::node::{ElementId, Form, Node};
use crate::tree::path::Step;
use crate::tree::repeat::Loop;
use crate::{Kind, StackData};

/// A use of another stack's element.
#[derive(Clone, Copy)]
pub struct Crossing<'a> {
    /// The index of that stack.
    pub source: usize,
    /// The element, and as much of the path into it as is literal.
    pub place: &'a Node,
    /// The expression that crosses: `place` itself, a splat over it, or `toset` of it.
    pub path: &'a Node,
    pub site: Site,
}

impl Crossing<'_> {
    pub fn path_text(&self, stacks: &[StackData]) -> String {
        path_text(&stacks[self.source], self.path)
    }
}

#[derive(Clone, Copy)]
pub enum Use<'a> {
    Value(&'a Usage),
    Order,
    /// A use in the `depends_on` of a custom resource, which cannot even be planned before its definition exists.
    Existence,
}

pub trait Replace {
    fn crossing(&mut self, crossing: Crossing, used_for: Use) -> Node;

    /// The reader's own counterpart of the element of the stack `source` at which `place` starts, if the reader has a
    /// counterpart. The reader then uses that element, and no value crosses.
    fn counterpart(&mut self, _source: usize, _place: &Node, _site: Site) -> Option<Node> {
        None
    }

    /// Is called with each expression before its parts are replaced.
    fn enter(&mut self, _original: &Node) {}

    /// Is called with each expression after its parts have been replaced, and with the argument that contains it.
    fn around(&mut self, _original: &Node, replaced: Node, _argument: &Entry) -> Node {
        replaced
    }
}

/// A copy of `stacks[reader]`, with what `replace` gives in place of each crossing.
///
/// An element in `depends_on` only orders the stacks, so `replace` may drop it by giving an unset value. What cannot
/// cross, such as a provider or a token in a backend, stays for synthesis to refuse.
pub fn replaced(stacks: &[StackData], reader: usize, flow: &Flow, replace: &mut dyn Replace) -> StackData {
    let mut stack = stacks[reader].clone();
    let mut walk = Walk { stacks, reader, flow, replace };
    for (index, element) in stack.declarations.iter_mut().enumerate() {
        let usage = flow.of_element((reader, index));
        element.body = Arc::new(walk.body(&element.body, &element.repetition, &usage));
        for one in &mut element.overrides {
            one.value = walk.overriding(&one.value, one.site, &usage.of_operand());
        }
    }
    for statement in stack.statements.iter_mut() {
        statement.body = walk.body(&statement.body, &statement.repetition, &Usage::whole());
    }
    for one in stack.overrides.iter_mut() {
        one.value = walk.overriding(&one.value, one.site, &Usage::whole());
    }
    stack
}

/// If `node` is a literal path into an element of another stack, the index of that stack.
pub fn foreign_place(stacks: &[StackData], reader: usize, node: &Node) -> Option<usize> {
    source_of(stacks, reader, node.place()?.0)
}

/// If `node` is a call of `toset`, its argument.
pub fn converted_to_set(node: &Node) -> Option<&Node> {
    if Function::is_plain(node.form()?, "toset") { node.parts().first() } else { None }
}

/// The index of the element's stack, if that is not the reader and the element has a value that can cross.
fn source_of(stacks: &[StackData], reader: usize, id: &ElementId) -> Option<usize> {
    let (source, (_, element)) = (*id.stack.place_in_app.get()?, StackData::declaring(stacks, id)?);
    let can_cross = !matches!(element.kind, Kind::Provider | Kind::Ephemeral | Kind::Action | Kind::Query);
    (source != reader && can_cross).then_some(source)
}

struct Walk<'a> {
    stacks: &'a [StackData],
    reader: usize,
    flow: &'a Flow<'a>,
    replace: &'a mut dyn Replace,
}

impl Walk<'_> {
    fn body(&mut self, body: &Body, repetition: &Repetition, usage: &Usage) -> Body {
        body.with_values(|entry| match entry.key.member.syntax {
            _ if entry.value.check_limits().is_err() => entry.value.clone(),
            Syntax::Expression => self.value(&entry.value, entry, &self.flow.of_entry(body, entry, repetition, usage)),
            Syntax::Address if entry.key.name() == "depends_on" => {
                let used_for = if is_document(body.members) { Use::Existence } else { Use::Order };
                let kept = Node::list(entry.value.parts().iter().map(|it| self.dependency(it, entry.site, used_for)));
                if kept.parts().is_empty() { Node::Unset } else { kept }
            }
            _ => entry.value.clone(),
        })
    }

    fn overriding(&mut self, value: &Node, site: Site, usage: &Usage) -> Node {
        if value.check_limits().is_err() {
            return value.clone();
        }
        self.value(value, &Entry::new(Key::named("", UNKNOWN_BLOCK), value.clone(), site), usage)
    }

    fn dependency(&mut self, path: &Node, site: Site, used_for: Use) -> Node {
        match path.origin().and_then(|id| source_of(self.stacks, self.reader, id)) {
            Some(source) => self.replace.crossing(Crossing { source, place: path, path, site }, used_for),
            None => path.clone(),
        }
    }

    fn value(&mut self, node: &Node, argument: &Entry, usage: &Usage) -> Node {
        if let Some(replaced) = self.crossing(node, argument.site, usage) {
            return replaced;
        }
        let tree = match node {
            Node::Body(body) => return self.body(body, &Repetition::Once, &usage.of_operand()).into_node(),
            Node::Tree(tree) if !tree.parts.is_empty() => tree,
            // A leaf is not rebuilt, since a loop variable is identified by its allocation.
            _ => return node.clone(),
        };
        self.replace.enter(node);
        let (usages, mut parts) = (self.flow.of_parts(self.reader, node, usage), Vec::new());
        for (part, usage) in tree.parts.iter().zip(&usages) {
            parts.push(self.value(part, argument, usage));
        }
        if converts_to_list(node) && !usages[0].is_whole {
            let layers = parts[0].layers().inner().inside(Collection::List);
            parts[0] = projection::as_list(parts[0].clone(), layers);
            if let [list] = &parts[..] {
                return list.clone();
            }
        }
        self.replace.around(node, Node::tree(tree.form.clone(), parts, node.layers()), argument)
    }

    fn crossing(&mut self, node: &Node, site: Site, usage: &Usage) -> Option<Node> {
        // A splat is evaluated in the source, since only the source can give the result its type when the list is
        // empty. So is the `toset` of items that are only partly used, since the order of a set depends on the whole
        // items.
        let splat = Loop::of(node).filter(is_splat);
        let place = match (&splat, converted_to_set(node)) {
            (Some(splat), _) => &splat.collection,
            (_, Some(items)) if !usage.is_whole => items,
            _ => node,
        };
        let source = foreign_place(self.stacks, self.reader, place)?;
        match self.replace.counterpart(source, place, site) {
            Some(own) => matches!(node.form(), Some(Form::Element(_))).then_some(own),
            None => Some(self.replace.crossing(Crossing { source, place, path: node, site }, Use::Value(usage))),
        }
    }
}

fn path_text(source: &StackData, path: &Node) -> String {
    if let Some(splat) = Loop::of(path) {
        return format!("{}[*]{}", path_text(source, &splat.collection), path_text(source, &splat.value));
    }
    if let Some(items) = converted_to_set(path) {
        return format!("toset({})", path_text(source, items));
    }
    let step = match (path.form(), path.parts()) {
        _ if path.origin().is_some() => return source.path_text(path),
        (Some(Form::Member(member)), _) => format!(".{}", member.name),
        (Some(Form::Attribute(name)), _) => format!(".{name}"),
        (_, [_, Node::Number(index)]) => format!("[{index}]"),
        (_, [_, Node::Text(key)]) => Step::Key(key.clone()).to_string(),
        _ => return String::new(),
    };
    path_text(source, &path.parts()[0]) + &step
}
