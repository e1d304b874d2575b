//! The variables and locals through which a reader gets the values of its sources.

use std::collections::HashMap;

use super::exports::{Export, Secrecy};
use super::projection::{bind, marked};
use crate::stack::declaration::Declaration;
use crate::stack::grammar;
use crate::stack::rewrite::Override;
use crate::tree::body::{Body, Site};
use crate::tree::layers::Layers;
use crate::tree::node::Node;
use crate::{Kind, StackData};

pub struct Inputs<'a> {
    reader: &'a StackData,
    /// The declarations that linking adds. They go after the reader's own elements.
    pub added: Vec<Declaration>,
    pub variables: Vec<Input>,
    /// The object that holds each value, by the names of the source and the export.
    holders: HashMap<(String, String), Node>,
}

/// A variable that gets one output of a source.
pub struct Input {
    pub output: String,
    pub variable: String,
    /// The index of the variable among the reader's elements.
    pub index: usize,
}

impl<'a> Inputs<'a> {
    pub fn new(reader: &'a StackData) -> Self {
        Self { reader, added: Vec::new(), variables: Vec::new(), holders: HashMap::new() }
    }

    pub fn add(&mut self, declaration: Declaration, layers: Layers) -> Node {
        self.added.push(declaration);
        self.reader.reference(self.reader.declarations.len() + self.added.len() - 1, layers)
    }

    /// Returns the object whose attribute `value` is the exported value. The first call for an export declares its
    /// variables and locals.
    pub fn holder(&mut self, source: &str, export: &Export, site: Site) -> Node {
        let key = (source.to_owned(), export.name.clone());
        if let Some(holder) = self.holders.get(&key) {
            return holder.clone();
        }
        let holder = self.declare(source, export, site);
        self.holders.insert(key, holder.clone());
        holder
    }

    fn declare(&mut self, source: &str, export: &Export, site: Site) -> Node {
        let first = self.input(source, &export.name, export.secrecy == Secrecy::Secret, site);
        let secret = match export.secrecy {
            Secrecy::Undecided => self.input(source, &export.secret_name(), true, site),
            Secrecy::Secret if export.mark_levels > 0 => first.clone(),
            _ => return first,
        };
        let holder = |value| Node::call("sensitive", [Node::object([(Node::text("value"), value)])]);
        let secret = match export.mark_levels {
            0 => holder(secret.attribute("value", Layers::NONE)),
            levels => bind(Node::call("nonsensitive", [secret]), |secret| {
                let [value, marks] = ["value", "marks"].map(|name| secret.clone().attribute(name, Layers::NONE));
                holder(bind(value, |value| marked(value, marks, levels)))
            }),
        };
        // An engine's error shows the values that the failing expression names, so the marks are set in a local and not
        // where the value is used. The expression is given as an override, since the analysis of sensitivity does not
        // look into overrides. That analysis would find every `sensitive` call in the expression, and hide outputs for
        // marks that the engine never sets.
        let mut local = local(&format!("{}_of_{source}_marked", export.name), first.clone(), site);
        local.overrides.push(Override { path: "value".into(), value: Node::call("try", [secret, first]), site });
        self.add(local, Layers::NONE)
    }

    /// Declares a variable, and the local through which it is used. The command overrides that local with an
    /// expression that restores the value's type.
    fn input(&mut self, source: &str, output: &str, is_sensitive: bool, site: Site) -> Node {
        let (name, mut body) = (format!("{output}_of_{source}"), Body::new(grammar::VARIABLE, site));
        let description =
            format!("An output of the stack {source}. `terrabind inputs {}` gives it.", self.reader.name());
        body.put("description", Node::text(&description));
        if is_sensitive {
            body.put("sensitive", Node::Bool(true));
        }
        let index = self.reader.declarations.len() + self.added.len();
        self.variables.push(Input { output: output.to_owned(), variable: name.clone(), index });
        let variable = Declaration::new(Kind::Variable, vec![name.as_str().into()], name.as_str().into(), body, site);
        let variable = self.add(variable, Layers::NONE);
        self.add(local(&name, variable, site), Layers::NONE)
    }
}

fn local(name: &str, value: Node, site: Site) -> Declaration {
    let mut body = Body::new(grammar::LOCAL, site);
    body.put("value", value);
    Declaration::new(Kind::Local, vec![name.into()], name.into(), body, site)
}
