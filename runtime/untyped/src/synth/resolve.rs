//! Resolves expressions: handles become addresses, loop variables become names, and bodies become objects.

use std::collections::HashSet;
use std::sync::Arc;

use super::lower::Lowering;
use crate::Kind;
use crate::features::Feature;
use crate::stack::grammar::CALLER;
use crate::tree::body::Body;
use crate::tree::call::Function;
use crate::tree::choice::either;
use crate::tree::document::{MANIFEST, OBJECT, is_document};
use crate::tree::layers::{Collection, Layers};
use crate::tree::member::{Member, Nesting, Presence, Syntax};
use crate::tree::node::{ElementId, Form, NOT_SINGLE, Node};
use crate::tree::operators;
use crate::tree::path::{self, Step, is_identifier};
use crate::tree::repeat::Loop;

/// The member that a value is for, and the collections that are still around its objects.
#[derive(Clone, Copy)]
pub struct Expected {
    pub member: &'static Member,
    pub layers: Layers,
}

impl Expected {
    pub fn inner(self) -> Option<Self> {
        self.layers.outer().map(|_| Self { layers: self.layers.inner(), ..self })
    }

    fn is_object(&self) -> bool {
        self.layers == Layers::NONE && !self.member.members().is_empty()
    }
}

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: &Node, expected: Option<Expected>) -> Node {
        let tree = match node {
            Node::Tree(tree) => tree,
            Node::Body(body) => {
                if is_document(body.members) && expected.is_none_or(|it| it.member.nesting == Nesting::Plain) {
                    self.documents.push((self.place(), body.clone()));
                }
                return self.object(body, expected);
            }
            // Copy the text rather than clone the `Arc`. Many elements may share a literal, and the cores would contend
            // for its reference count.
            Node::Text(text) => return Node::text(text),
            Node::Number(digits) => return Node::Number(Arc::from(&**digits)),
            literal => return literal.clone().or_null(),
        };
        if self.position.syntax == Syntax::Expression
            && let Some(name) = self.sensitivity.configured_name(node)
        {
            return self.expression(&name, expected);
        }
        let inner = expected.and_then(Expected::inner);
        match (&tree.form, tree.parts.as_slice()) {
            // Raw HCL that is just a number counts as a literal. This allows numbers that no Rust type can hold.
            (Form::Raw(text), _) if self.position.syntax == Syntax::Literal && is_json_number(text) => {
                Node::Number(text.clone())
            }
            (Form::Word(word), _) if **word == *CALLER => self.caller(),
            (Form::Word(_) | Form::Raw(_), _) => node.clone(),
            (Form::Added, _) => self.refused("`adding` must be given directly to the setter of a list or a map"),
            (Form::Invalid(message), _) => self.refused(message),
            (Form::Element(id), _) => self.element(id),
            (Form::Folder(owner), _) if !Arc::ptr_eq(owner, &self.stack.id) => self.refused(format_args!(
                "this asset belongs to the stack {:?}; call `asset` on this one too",
                owner.name
            )),
            (Form::Folder(_), _) => Node::word("path.module"),
            (Form::Variable(_), _) => {
                self.variables.get(&node.identity()).cloned().unwrap_or_else(|| {
                    self.refused("this token stands for a loop's item, and is used outside that loop")
                })
            }
            (Form::This, _) if self.position.has_self => Node::word("self"),
            (Form::This, _) => self.refused("the stand-in for the element itself is used outside its closure"),
            (Form::Cast | Form::Unchecked, [value]) => self.expression(value, expected),
            (Form::Member(member), [object]) => {
                // `ignore_changes` names a member where it is configured, so under `manifest` and not under `object`.
                let is_configured = self.position.syntax == Syntax::OwnPath && std::ptr::eq(*member, &OBJECT);
                let value = self.step(object, if is_configured { MANIFEST } else { member.name });
                match member.layers.outer() {
                    _ if !member.is_wrapped() => value,
                    Some(Collection::Set) => Node::call("one", [value]),
                    _ => Node::of(Form::Key, [value, Node::integer(0)]),
                }
            }
            (Form::Attribute(name), [object]) => self.step(object, name),
            (Form::Position, [list, index]) => self.rebuilt(Form::Key, &[list.clone().ordered(), index.clone()], None),
            (Form::Template, _) => self.template(node),
            (Form::List, items) => self.rebuilt(Form::List, items, inner),
            (Form::Object, _) => self.map(node, expected),
            (Form::Conditional, [condition, then, otherwise]) => self.conditional(condition, then, otherwise, expected),
            (Form::Call(function), arguments) => self.call(function, arguments, expected),
            (form, parts) => match Loop::of(node) {
                Some(each) => self.repeat(each, inner),
                None => self.rebuilt(form.clone(), parts, None),
            },
        }
    }

    /// Resolves an address, or each of a list or map of them. Text is read as one.
    pub(super) fn addresses(&mut self, node: &Node) -> Node {
        if let Some(entries) = node.entries() {
            self.check_keys(node);
            let pairs = entries.iter().map(|[key, value]| (self.provider_name(key), self.addresses(value)));
            return Node::object(pairs);
        }
        let mut address = match (node.items(), node.as_text().map(path::parse)) {
            (Some(items), _) => return Node::list(items.iter().map(|item| self.addresses(item))),
            (_, Some(Ok(steps))) => match steps.split_first() {
                Some((Step::Name(root), rest)) => return rest.iter().fold(Node::word(root.clone()), Node::step),
                _ => return self.refused("an address starts with a name"),
            },
            (_, Some(Err(message))) => return self.refused(message),
            (None, None) => node.clone(),
        };
        // A block that occurs once is named whole, which also works when it is absent or in a set.
        if let (Some(Form::Member(member)), [parent]) = (address.form(), address.parts()) {
            address = Node::of(Form::Attribute(member.name.into()), [parent.clone()]);
        }
        let known_problems = self.problems.len();
        let address = self.expression(&address, None);
        let mut root = &address;
        while let Some(Form::Attribute(_) | Form::Key) = root.form() {
            root = &root.parts()[0];
        }
        if !matches!(root.form(), Some(Form::Word(_) | Form::Raw(_))) && self.problems.len() == known_problems {
            self.report("the engine takes only a plain path here: no expression, and no item of a set");
        }
        address
    }

    /// Resolves the addresses of `depends_on`. The engine takes an instance of an element there, but no part of a value.
    pub(super) fn dependencies(&mut self, paths: &Node) -> Node {
        let whole = |path: &Node| match path.origin().and_then(|id| Some((id, self.stack.declaration(id)?.kind))) {
            Some((id, Kind::Local | Kind::Variable)) => Node::of(Form::Element(id.clone()), []),
            _ => path.clone(),
        };
        let paths = paths.items().map_or_else(|| paths.clone(), |items| Node::list(items.iter().map(whole)));
        let (first, addresses) = (self.mentions.len(), self.addresses(&paths));
        self.awaited(first, &paths);
        addresses
    }

    /// Resolves the addresses of `replace_triggered_by`.
    pub(super) fn triggers(&mut self, paths: &Node) -> Node {
        let elements = paths.parts().iter().filter_map(|path| self.stack.declaration(path.origin()?));
        for element in elements.filter(|element| element.kind != Kind::Resource).collect::<Vec<_>>() {
            self.report(format_args!("{} is not a resource; pass it through a `TerraformData`", element.address()));
        }
        self.addresses(paths)
    }

    pub(super) fn provider_name(&mut self, name: &Node) -> Node {
        match name.as_text().filter(|name| name.split('.').all(is_identifier)) {
            Some(name) => Node::of(Form::BareKey(name.into()), []),
            None => self.refused("this must be a provider's name, with a dot and an alias if it has one"),
        }
    }

    fn element(&mut self, id: &ElementId) -> Node {
        let Some(declaration) = self.stack.declaration(id) else {
            return self.refused(format_args!("this token belongs to another stack, {:?}", id.stack.name));
        };
        self.mention(id.index);
        match (declaration.kind, declaration.provider) {
            _ if self.position.syntax == Syntax::OwnPath => {
                self.refused("this must be a path from the closure's argument, which stands for the element itself")
            }
            (Kind::Provider, Some(provider)) if self.position.syntax == Syntax::Address => {
                let (name, alias) = (self.providers.local_name(provider), declaration.name());
                Node::word(if alias.is_empty() { name.to_owned() } else { format!("{name}.{alias}") })
            }
            (Kind::Provider | Kind::Output | Kind::Check, _) => {
                self.refused(format_args!("{} has no value to refer to", declaration.address()))
            }
            _ => Node::word(declaration.address()),
        }
    }

    fn caller(&mut self) -> Node {
        self.require(Some(Feature::Caller));
        let is_in_action = self.element.is_some_and(|index| self.stack.declarations[index].kind == Kind::Action);
        if !is_in_action || self.path.first().is_some_and(|key| key.member.is_meta()) {
            return self.refused("`caller` has a value only in the arguments of an action");
        }
        Node::word(CALLER)
    }

    fn step(&mut self, object: &Node, name: &str) -> Node {
        match object.form() {
            Some(Form::This) if self.position.syntax == Syntax::OwnPath => return Node::word(name),
            Some(Form::Element(id)) if self.stack.declaration(id).is_some_and(|element| element.is_repeated()) => {
                return self
                    .refused(format_args!("`{name}` is read from an element that has many instances; pick one"));
            }
            _ => {}
        }
        let object = self.expression(object, None);
        match name.parse::<usize>() {
            _ if is_identifier(name) => Node::of(Form::Attribute(name.into()), [object]),
            Ok(position) if position.to_string() == name => Node::of(Form::Key, [object, Node::integer(position)]),
            _ => Node::of(Form::Key, [object, Node::text(name)]),
        }
    }

    /// Resolves a template into one flat template. Adjacent texts are joined, since escaping depends on which
    /// characters touch.
    fn template(&mut self, template: &Node) -> Node {
        let (mut parts, mut text, mut pending) = (Vec::new(), String::new(), vec![template]);
        while let Some(part) = pending.pop() {
            match (part.form(), part.scalar_text()) {
                (Some(Form::Template), _) => pending.extend(part.parts().iter().rev()),
                (_, Some(literal)) => text.push_str(literal),
                _ if part.is_absent() => self.report("null cannot be part of a string"),
                _ => {
                    if !text.is_empty() {
                        parts.push(Node::text(&std::mem::take(&mut text)));
                    }
                    self.check_single(part);
                    parts.push(self.expression(part, None));
                }
            }
        }
        if !text.is_empty() {
            parts.push(Node::text(&text));
        }
        if parts.len() == 1 { Node::call("tostring", parts) } else { Node::of(Form::Template, parts) }
    }

    fn map(&mut self, map: &Node, expected: Option<Expected>) -> Node {
        self.check_keys(map);
        let entries = map.entries().unwrap_or_default();
        if let Some(Expected { member, .. }) = expected.filter(Expected::is_object)
            && entries.iter().all(|[key, _]| key.as_text().is_some())
        {
            return self.object(&Body::spread(member.members(), map.clone(), self.position.site), expected);
        }
        let inner = expected.and_then(Expected::inner);
        let parts = entries.iter().flat_map(|[key, value]| [self.expression(key, None), self.expression(value, inner)]);
        Node::of(Form::Object, parts.collect::<Vec<_>>())
    }

    pub(super) fn check_keys(&mut self, map: &Node) {
        let (entries, mut seen) = (map.entries().unwrap_or_default(), HashSet::new());
        for [key, _] in entries {
            match key.as_text() {
                Some(text) if entries.len() > 1 && !seen.insert(text) => {
                    self.report(format_args!("the key {text:?} is given twice"))
                }
                None if key.is_absent() => self.report("a key cannot be null"),
                _ => {}
            }
        }
    }

    fn object(&mut self, body: &Body, expected: Option<Expected>) -> Node {
        self.check_members(body);
        if is_document(body.members) {
            return self.document(body);
        }
        let entries = body.entries().iter().filter(|entry| !entry.key.member.is_meta());
        let mut lower = |entry| self.within(entry, |this| this.attribute_value(entry));
        let nesting = expected.map_or(Nesting::Object, |expected| expected.member.nesting);
        if nesting == Nesting::Tuple {
            let mut items: Vec<_> = entries.collect();
            items.sort_by_key(|entry| entry.key.name().parse::<usize>().ok());
            return Node::list(items.into_iter().map(lower));
        }
        let mut pairs: Vec<_> = entries.map(|entry| (Node::text(entry.key.name()), lower(entry))).collect();
        if nesting != Nesting::Nested {
            let settable = body.members.iter().filter(|member| member.presence != Presence::Computed);
            let unset = settable.filter(|member| body.get(member.name).is_none());
            pairs.extend(unset.map(|member| (Node::text(member.name), Node::Null)));
        }
        Node::object(pairs)
    }

    fn conditional(&mut self, condition: &Node, then: &Node, otherwise: &Node, expected: Option<Expected>) -> Node {
        let is_object = matches!(then, Node::Body(_)) && !otherwise.is_absent();
        let is_tuple = expected.is_some_and(|expected| expected.member.nesting == Nesting::Tuple);
        // A conditional would convert objects with different keys to one type, and so turn their numbers into text.
        let has_documents = |branch: &Node| {
            Node::descendants([branch]).any(|it| matches!(it, Node::Body(body) if is_document(body.members)))
        };
        let is_collection =
            |branch: &Node| branch.layers().outer().is_some() || branch.items().is_some() || branch.entries().is_some();
        let would_convert = !then.is_absent()
            && !otherwise.is_absent()
            && [then, otherwise].into_iter().any(|it| is_collection(it) && has_documents(it));
        let condition = self.expression(condition, None);
        self.guard_depth += 1;
        let (then, otherwise) = (self.expression(then, expected), self.expression(otherwise, expected));
        self.guard_depth -= 1;
        if would_convert {
            return either(condition, then, otherwise);
        }
        if !is_object || is_tuple {
            return Node::conditional(condition, then, otherwise);
        }
        // Objects that set different members may have no common type, but each has one with null, which `merge` skips.
        let inverse = operators::not(condition.clone());
        Node::call(
            "merge",
            [(condition, then), (inverse, otherwise)].map(|(c, value)| Node::conditional(c, value, Node::Null)),
        )
    }

    fn call(&mut self, function: &Function, arguments: &[Node], expected: Option<Expected>) -> Node {
        if let Some(local) = function.made.and_then(|made| self.single_calls.get(&made)) {
            return Node::word(format!("local.{local}"));
        }
        self.require(function.builtin_name().map_or(Some(Feature::ProviderFunctions), Feature::of_function));
        if let (Some("tostring" | "tonumber" | "tobool"), [value]) = (function.builtin_name(), arguments) {
            self.check_single(value);
        }
        let guards = usize::from(matches!(function.builtin_name(), Some("try" | "can")));
        let mut function = function.clone();
        if let Some(provider) = function.provider {
            function.name = format!("provider::{}::{}", self.providers.local_name(provider), function.name).into();
        }
        let form = Form::Call(function);
        let joins = Function::is_plain(&form, "concat") || Function::is_plain(&form, "merge");
        self.guard_depth += guards;
        let call = self.rebuilt(form, arguments, expected.filter(|expected| joins && !expected.is_object()));
        self.guard_depth -= guards;
        call
    }

    /// Refuses a list or an object that is written out, here or in a local, where the engine would certainly fail to make
    /// a string, a number or a bool of it.
    fn check_single(&mut self, value: &Node) {
        if self.guard_depth > 0 || self.loop_depth > 0 {
            return;
        }
        let mut value = value;
        if let Some(Form::Element(id)) = value.form()
            && let Some(local) = self.stack.declaration(id).filter(|declaration| declaration.kind == Kind::Local)
        {
            value = local.body.get("value").unwrap_or(value);
        }
        if matches!(value, Node::Body(_)) || matches!(value.form(), Some(Form::List | Form::Object)) {
            self.report(NOT_SINGLE);
        }
    }

    fn rebuilt(&mut self, form: Form, parts: &[Node], expected: Option<Expected>) -> Node {
        Node::of(form, parts.iter().map(|part| self.expression(part, expected)).collect::<Vec<_>>())
    }

    /// Reports a problem, and gives a stand-in so that the search for more goes on.
    fn refused(&mut self, message: impl std::fmt::Display) -> Node {
        self.report(message);
        Node::text("")
    }
}

fn is_json_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let mantissa = mantissa.strip_prefix('-').unwrap_or(mantissa);
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    [whole, fraction, exponent].into_iter().all(is_digits) && (whole == "0" || !whole.starts_with('0'))
}
