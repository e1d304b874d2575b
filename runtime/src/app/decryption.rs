//! Lets a reader decrypt the state of its source, with copies of the source's methods and key providers.

use std::collections::{HashMap, HashSet};

use super::remote_state::TYPE;
use crate::expr::body::{Body, Key, Site};
use crate::expr::layers::Layers;
use crate::expr::node::{ElementId, Form, Node};
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::{Kind, Stack, Warning, WarningKind, synth};

/// Does nothing if the reader says itself how to decrypt. Warns if it would then store in clear what it has read.
pub fn add(source: &Stack, reader: &mut Stack, site: Site) -> Option<Warning> {
    let [theirs, own] = [source, reader].map(|stack| synth::settings(stack).get("encryption").cloned());
    let (theirs, own) = (theirs?, own.unwrap_or_default());
    let mut target = Body::spread(grammar::ENCRYPTION_TARGET, part(&theirs, &["state"])?, site);
    target.remove(&Key::of(grammar::ENCRYPTION_TARGET, "enforced"));

    let ways = [&["default"][..], &["remote_state_data_source", source.name()]];
    if ways.iter().all(|way| part(&own, &[&["remote_state_data_sources"], *way].concat()).is_none()) {
        let block =
            Body::spread(grammar::ENCRYPTION, reader.settings.get("encryption").cloned().unwrap_or_default(), site);
        let mut copier = Copier { source, reader, theirs, block, parts: HashSet::new(), elements: HashMap::new() };
        let mut sources = Body::new(grammar::ENCRYPTED_REMOTE_STATES, site);
        let target = copier.copied(&target.into_node());
        sources.add("remote_state_data_source", Node::object([(Node::text(source.name()), target)]));
        let mut block = copier.block;
        block.add("remote_state_data_sources", sources.into_node());
        reader.settings.set(Key::of(grammar::TERRAFORM, "encryption"), block.into_node(), site);
    }
    let message = "the state that this reads is encrypted, and all its outputs are stored in this stack's state, which \
                   is not; give this stack an `encryption` too";
    let warning =
        reader.warning(WarningKind::UnencryptedCopy, &format!("data.{TYPE}.{}", source.name()), message, site);
    warning.filter(|_| part(&own, &["state"]).is_none())
}

fn part(value: &Node, path: &[&str]) -> Option<Node> {
    path.iter().try_fold(value.clone(), |value, name| value.part_named(name)).filter(Node::is_set)
}

struct Copier<'a> {
    source: &'a Stack,
    reader: &'a mut Stack,
    /// The source's `encryption` block, and the reader's.
    theirs: Node,
    block: Body,
    /// The addresses of the methods and key providers that are copied.
    parts: HashSet<String>,
    /// By the index of a variable or local in the source, that in the reader.
    elements: HashMap<usize, usize>,
}

impl Copier<'_> {
    fn copied(&mut self, node: &Node) -> Node {
        match (node, node.form()) {
            (Node::Body(body), _) => body.with_values(|entry| self.copied(&entry.value)).into_node(),
            (_, Some(Form::Element(id))) => self.element(id).unwrap_or_else(|| node.clone()),
            (_, Some(Form::Word(address) | Form::Raw(address))) => self.part(address).unwrap_or_else(|| node.clone()),
            (Node::Tree(tree), _) if !tree.parts.is_empty() && node.check_limits().is_ok() => {
                Node::tree(tree.form.clone(), tree.parts.iter().map(|part| self.copied(part)).collect(), node.layers())
            }
            _ => node.clone(),
        }
    }

    fn name_for(&self, name: &str) -> String {
        format!("terrabind_{name}_of_{}", self.source.name())
    }

    /// Copies the method or key provider at `address`, and gives the address of the copy.
    fn part(&mut self, address: &str) -> Option<Node> {
        let [keyword @ ("method" | "key_provider"), kind, name] = Vec::from_iter(address.split('.'))[..] else {
            return None;
        };
        let original = part(&self.theirs, &[keyword])?.parts().iter().find_map(|one| part(one, &[kind, name]))?;
        let name = self.name_for(name);
        if self.parts.insert(address.to_owned()) {
            let mut body = Body::spread(&[], self.copied(&original), self.block.site);
            // The state keeps a key's salt under the address that the key provider had when it was written.
            if keyword == "key_provider" && body.get("encrypted_metadata_alias").is_none() {
                body.put("encrypted_metadata_alias", Node::text(address));
            }
            let block =
                [kind, &name].iter().rfold(body.into_node(), |it, label| Node::object([(Node::text(label), it)]));
            self.block.add(keyword, Node::list([block]));
        }
        Some(Node::word(format!("{keyword}.{kind}.{name}")))
    }

    /// A variable keeps its name, so that whatever gives the source its value gives it to the reader too.
    fn element(&mut self, id: &ElementId) -> Option<Node> {
        let original = self.source.declaration(id).filter(|it| matches!(it.kind, Kind::Variable | Kind::Local))?;
        let is_same = |own: &Declaration| own.kind == Kind::Variable && own.address() == original.address();
        let known = self.elements.get(&id.index).copied().or_else(|| self.reader.declarations.iter().position(is_same));
        let index = known.unwrap_or(self.reader.declarations.len());
        if known.is_none() {
            self.elements.insert(id.index, index);
            self.reader.declarations.push(original.clone());
            let mut body = Body::clone(&original.body);
            body.remove(&Key::of(grammar::VARIABLE, "validation"));
            let body = body.with_values(|entry| self.copied(&entry.value)).into();
            let renamed =
                if original.kind == Kind::Local { self.name_for(original.name()) } else { original.name().to_owned() };
            self.reader.declarations[index] = Declaration { body, renamed: Some(renamed.into()), ..original.clone() };
        }
        Some(self.reader.reference(index, Layers::NONE))
    }
}
