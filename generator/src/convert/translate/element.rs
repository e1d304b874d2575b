//! Providers, resources and module calls, with their meta-arguments.

use super::Translator;
use super::body::Target;
use super::scope::Bound;
use super::value::Value;
use crate::convert::crates::ModuleCall;
use crate::convert::rust::{Code, Link};
use crate::convert::types::{Object, Ty};
use crate::hcl::bare;
use crate::hcl::tree::{Block, Body, Entry, Expr, Term};
use crate::hcl::{Role, provider_path};
use crate::model;
use crate::model::ident::pascal_case;

/// `count`, `for_each` or neither.
pub struct Repetition {
    constructor: &'static str,
    pub argument: Option<Code>,
    pub parameter: Option<String>,
    pub bindings: Vec<(String, Bound)>,
}

impl<'a> Translator<'a> {
    /// The types of resources get their own names before anything else can take them.
    pub(super) fn import_handles(&mut self) {
        let resources = (0..self.config.items.len()).filter(|&index| self.config.items[index].role == Role::Resource);
        for (krate, module) in resources.filter_map(|index| self.crates.root_of(self.config, index)) {
            self.handle(krate, module);
        }
    }

    pub(super) fn handle(&mut self, krate: usize, module: usize) -> String {
        let path = &self.crates.all[krate].path;
        let root = &self.crates.all[krate].bindings.modules[module];
        let (handle, alias) = (&root.handle, pascal_case(&root.head.wire_name));
        match root.head.kind {
            model::Kind::Provider => self.names.import(&format!("{path}::{handle}"), ""),
            model::Kind::Module => self.names.import(&format!("{path}::{handle}"), &format!("{handle}Module")),
            model::Kind::Resource => self.names.import(&format!("{path}::resource::{handle}"), &alias),
            kind => format!("{}::{handle}", self.crate_module(krate, kind)),
        }
    }

    /// The name of a crate's module for a kind, such as `data`.
    pub(super) fn crate_module(&mut self, krate: usize, kind: model::Kind) -> String {
        let (path, keyword) = (&self.crates.all[krate].path, kind.keyword());
        let alias = format!("{}_{keyword}", path.trim_start_matches("terrabind").trim_start_matches(['_', ':']));
        self.names.import(&format!("{path}::{keyword}"), &alias)
    }

    pub(super) fn element(&mut self, index: usize, block: &mut Block) -> Value {
        let item = &self.config.items[index];
        let root = self.crates.root_of(self.config, index);
        let (handle, ty, target) = match (root, item.role) {
            (Some((krate, module)), _) => {
                let root = &self.crates.all[krate].bindings.modules[module];
                self.check_deprecation(&root.head.wire_name, &root.head.about, &block.span);
                let target = Target { krate, fields: &root.fields, name: &root.head.wire_name };
                (self.handle(krate, module), Ty::Object(Object::Root(krate, module)), Some(target))
            }
            (None, Role::Module) => {
                (self.names.import("terrabind::Module", ""), Ty::Object(Object::UntypedModule), None)
            }
            (None, _) => {
                block.body.0.clear();
                let message = format!("the provider has no `{}` of the type `{}`", block.keyword, block.labels[0]);
                return self.refused(&block.span, message);
            }
        };
        let Repetition { constructor, argument, parameter, bindings } = self.repetition(&mut block.body);
        let build = self.within(bindings, |this| {
            let builder = this.builder_name(&handle.rsplit("::").next().unwrap_or_default().to_lowercase());
            let [leading, trailing] = this.meta_arguments(item.role, &ty, constructor, block);
            let mut body = std::mem::take(&mut block.body);
            if item.role == Role::Action {
                let configs = body.take_blocks("config");
                block.body = std::mem::replace(&mut body, Body(configs.into_iter().flat_map(|it| it.body.0).collect()));
            }
            let chain = this.outlined(root, |this| {
                let own = match target {
                    Some(target) => this.setters(target, &builder, body, &block.span),
                    None => this.module_inputs(index, body),
                };
                with_meta(with_meta(Code::Name(builder.clone()), leading, target).chain(own), trailing, target)
            });
            let patterns = [builder].into_iter().chain(parameter).map(|name| vec![name]).collect();
            Code::closure(patterns, chain)
        });

        let id = match item.role {
            Role::Provider => item.block.body.get("alias").and_then(Expr::text).filter(|_| argument.is_some()),
            _ => Some(item.name()),
        };
        let arguments = [Code::word("&mut stack")].into_iter().chain(id.map(Code::text)).chain(argument).chain([build]);
        let ty = match constructor {
            "count" => ty.list(),
            "for_each" => ty.map(),
            _ => ty,
        };
        Value::new(Code::call(format!("{handle}::{constructor}"), Vec::from_iter(arguments)), ty)
    }

    pub(super) fn repetition(&mut self, body: &mut Body) -> Repetition {
        let (constructor, root, argument, parameter, parts) = if let Some(count) = body.take("count") {
            let index = self.parameter("index", &[], &body.values());
            let parts = vec![("index", Value::named(&index, Ty::Number))];
            ("count", "count", self.required_argument(&count, &Ty::Number), index, parts)
        } else if let Some(items) = body.take("for_each") {
            let (items, each) = (self.instances(&items), self.parameter("each", &[], &body.values()));
            let part = |name, ty| (name, Value::new(Code::Name(each.clone()).method(name, []), ty));
            let parts =
                vec![part("key", Ty::String), part("value", items.ty.map_item().cloned().unwrap_or(Ty::String))];
            ("for_each", "each", items.code.pinned().borrowed(), each, parts)
        } else {
            return Repetition { constructor: "new", argument: None, parameter: None, bindings: Vec::new() };
        };
        let bindings = vec![(root.to_owned(), Bound::Parts(parts))];
        Repetition { constructor, argument: Some(argument), parameter: Some(parameter), bindings }
    }

    /// A map or a set of strings. An import also takes a list, which passes for a map so that it keeps its positions.
    fn instances(&mut self, items: &Expr) -> Value {
        let items = self.expression(items, &Ty::Dynamic.map());
        match &items.ty {
            Ty::Map(_) => items,
            Ty::Set(item) if **item == Ty::String => items,
            Ty::Set(item) if !matches!(**item, Ty::Object(_)) => self.cast(items, &Ty::String.set()),
            ty => {
                let map = ty.list_item().unwrap_or(&Ty::Dynamic).clone().map();
                self.cast(items, &map)
            }
        }
    }

    /// Those that go before the element's own arguments, and those that go after.
    fn meta_arguments(&mut self, role: Role, ty: &Ty, constructor: &str, block: &mut Block) -> [Vec<Link>; 2] {
        let body = &mut block.body;
        let leading = match role {
            Role::Provider => {
                let alias = body.take("alias").filter(|_| constructor == "new");
                return [
                    Vec::from_iter(alias.map(|it| Link::new("alias", [Code::text(it.text().unwrap_or_default())]))),
                    Vec::new(),
                ];
            }
            Role::Module => {
                ["source", "version"].iter().for_each(|name| _ = body.take(name));
                body.take("providers").map(|passed| self.passed_providers(&passed)).unwrap_or_default()
            }
            _ => {
                let provider = body.take("provider").and_then(|provider| self.provider(&provider));
                Vec::from_iter(provider.map(|provider| Link::new("provider", [provider])))
            }
        };
        let mut trailing = if role == Role::Resource { self.provisioners(body, ty) } else { Vec::new() };
        for lifecycle in body.take_blocks("lifecycle") {
            trailing.extend(self.lifecycle(lifecycle, ty));
        }
        trailing.extend(self.depends_on(body));
        [leading, trailing]
    }

    /// The handle of a provider's configuration. A default one needs no block, and then has none.
    pub(super) fn provider(&mut self, value: &Expr) -> Option<Code> {
        let path = provider_path(value).unwrap_or_default();
        let handle = self.config.find(&format!("provider.{path}")).and_then(|index| self.declared[index].clone());
        let Some(handle) = handle else {
            if path.is_empty() || path.contains('.') {
                self.problem(&value.span, format_args!("no `provider` block declares `{path}`"));
            }
            return None;
        };
        let handle = match bare(value).map(|value| value.term) {
            Ok(Term::Index(_, key)) => self.index(handle, &key, &Ty::Dynamic),
            _ => handle,
        };
        Some(handle.code.reference())
    }

    fn passed_providers(&mut self, passed: &Expr) -> Vec<Link> {
        let Term::Object(entries) = &passed.term else {
            self.problem(&passed.span, "`providers` must be an object that is written out");
            return Vec::new();
        };
        let link = |(name, provider): &(Expr, Expr)| {
            let name = Code::text(provider_path(name).unwrap_or_default());
            let arguments = [name, self.provider(provider)?];
            Some(self.link(&provider.span, "pass_provider_as", arguments))
        };
        entries.iter().filter_map(link).collect()
    }

    fn module_inputs(&mut self, index: usize, body: Body) -> Vec<Link> {
        let Some(ModuleCall::Untyped { source, version }) = self.crates.modules.get(&index) else { return Vec::new() };
        let mut links = vec![Link::new("source", [Code::text(source)])];
        links.extend(version.iter().map(|version| Link::new("version", [Code::text(version)])));
        for entry in body.0 {
            match entry {
                Entry::Attribute(input) => {
                    let comments = self.comments.take(&input.span);
                    let arguments = [Code::text(&input.name), self.argument(&input.value, &Ty::Dynamic)];
                    links.push(Link { comments, ..Link::new("input", arguments) });
                }
                Entry::Block(block) => self.problem(&block.span, "a module takes no blocks. Is a `=` missing?"),
            }
        }
        links
    }
}

/// A setter of the same name would hide a meta-argument, which the trait's own name then reaches.
fn with_meta(code: Code, links: Vec<Link>, target: Option<Target>) -> Code {
    let fields = target.map_or(&[][..], |target| target.fields);
    links.into_iter().fold(code, |code, link| {
        if fields.iter().all(|field| field.method != link.method) {
            return code.chain([link]);
        }
        Code::call(format!("MetaArguments::{}", link.method), [vec![code], link.arguments].concat())
    })
}
