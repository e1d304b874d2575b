//! One element, as the stack keeps it.

use std::any::TypeId;
use std::sync::Arc;

use super::grammar;
use super::recipe::Recipe;
use super::rewrite::Override;
use crate::callers::Callers;
use crate::tree::body::{Body, Site};
use crate::tree::layers::{Collection, Layers};
use crate::tree::member::Members;
use crate::tree::node::{Form, Node};
use crate::tree::path::Step;
use crate::tree::provider::ProviderInfo;

/// What sort of block an element is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A provider's configuration.
    Provider,
    /// An input variable.
    Variable,
    /// A local value.
    Local,
    /// A managed resource.
    Resource,
    /// A data source.
    Data,
    /// An ephemeral resource.
    Ephemeral,
    /// An action.
    Action,
    /// A list resource, which `terraform query` runs.
    Query,
    /// A call of a module.
    Module,
    /// A `check` block.
    Check,
    /// An output.
    Output,
}

#[doc(hidden)]
impl Kind {
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Variable => "variable",
            Self::Local => "local",
            Self::Resource => "resource",
            Self::Data => "data",
            Self::Ephemeral => "ephemeral",
            Self::Action => "action",
            Self::Query => "list",
            Self::Module => "module",
            Self::Check => "check",
            Self::Output => "output",
        }
    }

    pub const fn meta_arguments(self) -> Members {
        match self {
            Self::Provider => grammar::PROVIDER_META,
            Self::Resource | Self::Data | Self::Ephemeral | Self::Action => grammar::RESOURCE_META,
            Self::Query => grammar::QUERY_META,
            Self::Module => grammar::MODULE_META,
            Self::Variable | Self::Local | Self::Check | Self::Output => &[],
        }
    }
}

/// `count` or `for_each`, with the variables that stand for one instance.
#[derive(Clone)]
pub enum Repetition {
    Once,
    Count { index: Node },
    ForEach { key: Node, value: Node },
}

impl Repetition {
    /// The collection that the instances form.
    pub fn layers(&self) -> Layers {
        match self {
            Self::Once => Layers::NONE,
            Self::Count { .. } => Layers::NONE.inside(Collection::List),
            Self::ForEach { .. } => Layers::NONE.inside(Collection::Map),
        }
    }
}

/// Where an element's block is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    TopLevel,
    /// Inside the check with this index.
    InCheck(usize),
    /// No block is written. The element only provides an address.
    Nowhere,
}

#[derive(Clone)]
pub struct Declaration {
    pub kind: Kind,
    /// The ids of its scopes, then its own.
    pub ids: Vec<Arc<str>>,
    /// The name that is made from `ids`, before any `rename`.
    pub own_name: Arc<str>,
    pub renamed: Option<Arc<str>>,
    pub type_name: Option<&'static str>,
    pub provider: Option<&'static ProviderInfo>,
    pub awaits_rules: bool,
    /// The Rust type of the handle that was returned for this element.
    pub handle: Option<TypeId>,
    pub repetition: Repetition,
    pub placement: Placement,
    pub body: Arc<Body>,
    pub overrides: Vec<Override>,
    /// How to build the artifact, if this is the variable that stands for an artifact.
    pub recipe: Option<Arc<Recipe>>,
    pub site: Site,
    pub trace: Callers,
}

impl Declaration {
    pub fn new(kind: Kind, ids: Vec<Arc<str>>, own_name: Arc<str>, mut body: Body, site: Site) -> Self {
        body.trim();
        Self {
            kind,
            ids,
            own_name,
            renamed: None,
            type_name: None,
            provider: None,
            awaits_rules: false,
            handle: None,
            repetition: Repetition::Once,
            placement: Placement::TopLevel,
            body: Arc::new(body),
            overrides: Vec::new(),
            recipe: None,
            site,
            trace: Callers::default(),
        }
    }

    /// The calls that led to the function that declared this element.
    pub fn callers(&self) -> Vec<String> {
        self.trace.above(self.site)
    }

    pub fn body_mut(&mut self) -> &mut Body {
        Arc::make_mut(&mut self.body)
    }

    /// Whether this is a resource or module with a written block, so that the state holds its objects.
    pub fn is_stored(&self) -> bool {
        matches!(self.kind, Kind::Resource | Kind::Module) && self.placement != Placement::Nowhere
    }

    /// Whether this is the variable that stands for the artifact which `recipe` makes.
    pub fn is_artifact(&self, recipe: &Recipe) -> bool {
        self.recipe.as_deref() == Some(recipe)
    }

    pub fn is_repeated(&self) -> bool {
        !matches!(self.repetition, Repetition::Once)
    }

    /// The element's name, which is the last label of its block. For a provider it is the alias, which may be empty.
    pub fn name(&self) -> &str {
        match (&self.renamed, self.kind) {
            (_, Kind::Provider) => self.body.meta("alias").and_then(Node::as_text).unwrap_or_default(),
            (Some(name), _) => name,
            (None, _) => &self.own_name,
        }
    }

    /// The value that `steps` lead to in `body`, which is this element's. A first step that picks an instance is
    /// skipped, since all instances share one configuration.
    pub fn input(&self, body: Arc<Body>, steps: &[Step]) -> Option<Node> {
        let names_instance = self.is_repeated() && matches!(steps[..], [Step::Index(_) | Step::Key(_), ..]);
        let follow = |value: Node, step: &Step| match step {
            Step::Name(name) | Step::Key(name) if value.entries().is_some() => {
                value.part_named(name).unwrap_or_default()
            }
            Step::Index(index) if value.items().is_some() => value.parts().get(*index).cloned().unwrap_or_default(),
            _ => value.step(step),
        };
        Some(steps[usize::from(names_instance)..].iter().fold(Node::Body(body), follow)).filter(Node::is_set)
    }

    /// The steps from this element's body to `place`. A local's token stands for its `value`, and a variable's token
    /// for its `default`, unless the place is one of the block's own arguments.
    pub fn steps_to(&self, place: &Node) -> Option<Vec<Step>> {
        let (_, mut steps) = place.place()?;
        let own = self.body.members.as_ptr_range();
        let is_own =
            |node: &Node| matches!(node.form(), Some(Form::Member(it)) if own.contains(&std::ptr::from_ref(*it)));
        match self.kind {
            _ if Node::descendants([place]).any(is_own) => {}
            Kind::Local => steps.insert(0, Step::Name("value".into())),
            Kind::Variable => steps.insert(0, Step::Name("default".into())),
            _ => {}
        }
        Some(steps)
    }

    pub fn address(&self) -> String {
        let name = self.name();
        match (self.kind, self.type_name) {
            (Kind::Provider, _) => {
                let provider = self.provider.map_or("", ProviderInfo::short_name);
                if name.is_empty() { format!("provider.{provider}") } else { format!("provider.{provider}.{name}") }
            }
            (Kind::Resource, Some(type_name)) => [type_name, ".", name].concat(),
            (Kind::Variable, _) => format!("var.{name}"),
            (kind, Some(type_name)) => format!("{}.{type_name}.{name}", kind.keyword()),
            (kind, None) => format!("{}.{name}", kind.keyword()),
        }
    }
}
