//! The providers that a stack uses, and their local names.

use std::collections::BTreeMap;

use crate::stack::declaration::{Declaration, Placement};
use crate::stack::grammar;
use crate::tree::body::{Body, Key};
use crate::tree::call::Function;
use crate::tree::node::{Form, Node};
use crate::tree::provider::ProviderInfo;
use crate::{Kind, StackData};

const BUILT_IN: &str = "terraform.io/builtin/";
const OWN_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

struct Used {
    info: &'static ProviderInfo,
    local_name: String,
    /// Whether the provider goes into `required_providers`. The built-in provider does so only if its functions are
    /// called.
    needs_declaring: bool,
}

pub struct Providers(BTreeMap<&'static str, Used>);

impl Providers {
    pub fn of(stack: &StackData) -> Self {
        let mut used = BTreeMap::new();
        let mut add = |info: &'static ProviderInfo, is_called: bool| {
            let new = || Used { info, local_name: info.short_name().to_owned(), needs_declaring: false };
            used.entry(info.source).or_insert_with(new).needs_declaring |=
                is_called || !info.source.starts_with(BUILT_IN);
        };
        for info in stack.declarations.iter().filter_map(|declaration| declaration.provider) {
            add(info, false);
        }
        for (info, _) in &stack.constraints {
            add(info, false);
        }
        for node in
            Node::descendants(stack.values().filter(|value| value.has_outside_call() && value.check_limits().is_ok()))
        {
            if let Some(Form::Call(Function { provider: Some(info), .. })) = node.form() {
                add(info, true);
            }
        }

        let short_names: Vec<_> = used.values().map(|used| used.info.short_name()).collect();
        let mut taken = Vec::new();
        for used in used.values_mut() {
            if short_names.iter().filter(|name| **name == used.local_name).count() > 1 {
                let namespace = used.info.source.rsplit('/').nth(1).unwrap_or_default();
                let name = format!("{namespace}-{}", used.local_name);
                let earlier = taken.iter().filter(|taken| **taken == name).count();
                used.local_name = if earlier == 0 { name.clone() } else { format!("{name}-{}", earlier + 1) };
                taken.push(name);
            }
        }
        Self(used)
    }

    pub fn local_name(&self, provider: &'static ProviderInfo) -> &str {
        self.0.get(provider.source).map_or(provider.short_name(), |used| &used.local_name)
    }

    /// The `required_providers` block, or unset if it would be empty.
    pub fn requirements(&self, stack: &StackData) -> Node {
        let mut body = Body::new(&[], stack.settings.site);
        let is_passed_in = |it: &&Declaration| it.kind == Kind::Provider && it.placement == Placement::Nowhere;
        let passed_in = Vec::from_iter(stack.declarations.iter().filter(is_passed_in));
        for Used { info, local_name, .. } in self.0.values().filter(|used| used.needs_declaring) {
            let chosen = stack.constraints.iter().rfind(|(provider, _)| provider.source == info.source);
            let version = chosen.map(|(_, constraint)| &**constraint).or(info.version).map_or(Node::Unset, Node::text);
            let passed = passed_in.iter().filter(|it| it.provider.is_some_and(|it| it.source == info.source));
            let aliases = Vec::from_iter(passed.map(|it| Node::text(&format!("{local_name}.{}", it.name()))));
            let aliases = if aliases.is_empty() { Node::Unset } else { Node::list(aliases) };
            let short = OWN_REGISTRIES.iter().find_map(|host| info.source.strip_prefix(host));
            let source = if stack.is_module { short.unwrap_or(info.source) } else { info.source };
            let fields = [("source", Node::text(source)), ("version", version), ("configuration_aliases", aliases)];
            let fields = fields.map(|(name, value)| (Node::text(name), value));
            body.push(Key::named(local_name, grammar::REQUIREMENT), Node::object(fields), body.site);
        }
        if body.entries().is_empty() { Node::Unset } else { body.into_node() }
    }
}
