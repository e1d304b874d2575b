//! A stack as synthesis writes it, and the lines of Rust that its parts come from.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use terrabind::__preview::stack::ASSETS_FOLDER;
use terrabind::__preview::stack::declaration::Declaration;
use terrabind::__preview::tree::body::{Body, Site};
use terrabind::__preview::tree::call::Function;
use terrabind::__preview::tree::member::Members;
use terrabind::__preview::tree::node::{Form, Node};
use terrabind::__preview::{self as hook, StackData, synth};
use terrabind::{App, Dynamic, Engine, Finding, Kind, Reference, Result, Severity, Stack, Token, WarningKind};

/// A stack as synthesis writes it.
pub struct Written {
    /// A copy that holds no token of another stack.
    pub stack: Stack,
    /// Its variables that get a value of another stack.
    pub links: Vec<Link>,
    /// The names of all variables that linking has added.
    pub added_variables: Vec<String>,
    /// Whether it is a stack of an `App`, so that a finding must say which.
    is_in_app: bool,
}

/// A variable that gets `{ value = … }` from another stack.
pub struct Link {
    /// The name of the variable.
    pub variable: String,
    /// The name of the other stack.
    pub source: String,
    /// Whether the value comes from a state that `source_state` has chosen, which this run may not apply.
    pub has_chosen_state: bool,
    /// The value in the other stack.
    pub value: Token<Dynamic>,
}

/// By address, the index of each element, and its body with the overrides applied.
struct Bodies(HashMap<String, (usize, Arc<Body>)>);

impl Written {
    /// A stack that is synthesized alone.
    pub fn of_stack(stack: &Stack) -> Self {
        let stack = hook::stack_of(hook::data_of(stack).clone());
        Self { stack, links: Vec::new(), added_variables: Vec::new(), is_in_app: false }
    }

    /// The stacks of an app, each after its sources.
    #[track_caller]
    pub fn of_app(app: &App) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for linked in hook::linked(app)? {
            let own = app.stack(linked.stack.name()).map_or(0, |original| hook::data_of(original).declarations.len());
            let added = linked.stack.declarations[own..].iter().filter(|it| it.kind == Kind::Variable);
            let added_variables = added.map(|variable| variable.name().to_owned()).collect();
            let links = linked.reads.into_iter().map(|read| Link {
                has_chosen_state: linked.stack.source_states.contains_key(&read.stack),
                variable: read.variable,
                source: read.stack,
                value: Token::from_node(read.value),
            });
            all.push(Self {
                links: links.collect(),
                stack: hook::stack_of(linked.stack),
                added_variables,
                is_in_app: true,
            });
        }
        Ok(all)
    }

    /// Has the manifest say that policies were enforced, so that the command deploys only what they have judged.
    pub fn record_policies(&self, read_links: bool) {
        self.data().id.has_policies.store(true, Ordering::Relaxed);
        self.data().id.policies_read_links.fetch_or(read_links, Ordering::Relaxed);
    }

    /// The engine that the stack is written for, if it names one.
    pub fn engine(&self) -> Option<Engine> {
        self.data().engine.map(|target| target.engine)
    }

    /// Each folder or file that is copied beside the configuration, as a pair of the copy's path and the original's
    /// path.
    pub fn copies(&self) -> Vec<(String, PathBuf)> {
        let assets = self.data().assets.iter();
        let assets = assets.map(|it| (format!("{ASSETS_FOLDER}/{}/{}", it.hash, it.name), it.source.clone()));
        assets.chain(self.data().copied_folders.iter().map(|folder| (String::new(), folder.clone()))).collect()
    }

    /// Whether the command gives the variable at `address` a binary or a zip before it plans.
    pub fn is_artifact(&self, address: &str) -> bool {
        self.declaration(address).is_some_and(|variable| variable.recipe.is_some())
    }

    /// The address and the member table of each element that comes from a provider's schema.
    pub fn tables(&self) -> Vec<(String, Members)> {
        let typed = self.data().declarations.iter().filter(|element| element.provider.is_some());
        typed.map(|element| (element.address(), element.body.members)).collect()
    }

    /// Whether every element in `value` is of this stack.
    pub fn owns(&self, value: &Node) -> bool {
        let is_foreign =
            |node: &Node| matches!(node.form(), Some(Form::Element(id)) if self.data().declaration(id).is_none());
        value.check_limits().is_err() || !Node::descendants([value]).any(is_foreign)
    }

    /// The text of an address that was given as text or as a handle.
    pub fn address_text(&self, address: &Node) -> String {
        self.data().address_text(address)
    }

    /// An error about `subject`, at the call that set `path` in the element at the address `element`.
    pub fn error(&self, element: &str, path: &[&str], subject: &str, message: &str) -> Finding {
        let stack = if self.is_in_app { self.stack.name() } else { "" };
        let finding = Finding::new(subject, message, self.site(element, path).0);
        self.placed(finding.of_kind(WarningKind::Invalid, Severity::Error, stack), element)
    }

    /// The path and the message of each of the provider's rules that `values` break. A number in a path is a position.
    pub fn breaches(&self, members: Members, values: &Node, is_secret: bool) -> Vec<(Vec<String>, String)> {
        hook::breaches(self.data(), &Body::spread(members, values.clone(), self.data().settings.site), is_secret)
    }

    /// Like [`error`](Self::error), for a rule that is broken at the path `within`, such as `.rule.port`. `None` if the
    /// stack allows the finding, or the value is `unchecked`.
    pub fn broken_rule(
        &self,
        element: &str,
        path: &[&str],
        subject: &str,
        within: &str,
        message: &str,
    ) -> Option<Finding> {
        let (site, value) = self.site(element, path);
        let warning =
            |address: &str| self.data().warning(WarningKind::BrokenRule, &[address, within].concat(), message, site);
        if (!path.is_empty() && self.is_unchecked(&value)) || warning(element).is_none() {
            return None;
        }
        warning(subject).map(|finding| self.placed(finding.stopping(true), element))
    }

    fn data(&self) -> &StackData {
        hook::data_of(&self.stack)
    }

    fn placed(&self, finding: Finding, element: &str) -> Finding {
        let finding = finding.quotable_unless(hook::holds_secret(self.data()));
        match self.declaration(element) {
            Some(declaration) => finding.declared_at(declaration.site).called_from(declaration.callers()),
            None => finding,
        }
    }

    fn bodies(&self) -> Arc<Bodies> {
        self.data().remembered(|| {
            let elements = self.data().declarations.iter().enumerate();
            let mut all = HashMap::from_iter(elements.map(|(index, it)| (it.address(), (index, it.body.clone()))));
            for top in synth::tops(self.data()) {
                all.extend(top.element.map(|(index, element)| (element.address(), (index, top.body))));
            }
            Bodies(all)
        })
    }

    fn declaration(&self, address: &str) -> Option<&Declaration> {
        self.bodies().0.get(address).map(|(index, _)| &self.data().declarations[*index])
    }

    /// The innermost call that certainly set `path`, and what it was given. A number in `path` is a block's position.
    fn site(&self, element: &str, path: &[&str]) -> (Site, Node) {
        let bodies = self.bodies();
        let Some((index, body)) = bodies.0.get(element) else { return (self.data().settings.site, Node::Unset) };
        let (mut site, mut value) = (self.data().declarations[*index].site, Node::Body(body.clone()));
        for step in path {
            let blocks = blocks_in(&value).filter(|blocks| !blocks.is_empty());
            let inner = match (blocks.as_deref(), step.parse::<usize>()) {
                (Some(blocks), Ok(position)) => {
                    let Some(Node::Body(block)) = blocks.get(position) else { break };
                    (site, value) = (block.site, Node::Body(block.clone()));
                    continue;
                }
                (None, Ok(_)) => continue,
                (Some([only]), _) => only,
                _ => break,
            };
            let Node::Body(body) = inner else { break };
            let Some(entry) = body.entries().iter().find(|entry| entry.key.name() == *step) else { break };
            (site, value) = (entry.site, entry.value.clone());
        }
        (site, value)
    }

    /// Whether `unchecked` wraps a part of `value`, or of a local that it reads.
    fn is_unchecked(&self, value: &Node) -> bool {
        let is_wrapper = |node: &Node| matches!(node.form(), Some(Form::Unchecked));
        Node::descendants([value]).any(|node| match node.form() {
            Some(Form::Element(id)) => {
                let local = self.data().declaration(id).filter(|it| it.kind == Kind::Local);
                local.is_some_and(|local| Node::descendants(local.body.values()).any(is_wrapper))
            }
            _ => is_wrapper(node),
        })
    }
}

/// The blocks that builders have made in `value`, in the order written, unless a token gives some of its blocks.
fn blocks_in(value: &Node) -> Option<Vec<Node>> {
    let parts = match (value, value.form(), value.parts()) {
        (Node::Body(_), ..) => return Some(vec![value.clone()]),
        (Node::Null | Node::Unset, ..) => return Some(Vec::new()),
        (_, Some(Form::List | Form::Cast), parts) | (_, Some(Form::Conditional), [_, parts @ ..]) => parts,
        (_, Some(Form::For { .. }), [.., item, _]) => std::slice::from_ref(item),
        (_, Some(form), parts) if Function::is_plain(form, "concat") => parts,
        _ => return None,
    };
    Some(parts.iter().map(blocks_in).collect::<Option<Vec<_>>>()?.concat())
}
