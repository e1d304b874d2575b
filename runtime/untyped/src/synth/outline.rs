//! The top-level blocks of a stack, with the overrides applied.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::overrides;
use super::providers::Providers;
use crate::stack::declaration::{Declaration, Placement, Repetition};
use crate::stack::grammar;
use crate::stack::rewrite::Override;
use crate::stack::statement::Statement;
use crate::tree::body::{Body, Key, UNKNOWN_ATTRIBUTE};
use crate::tree::member::Members;
use crate::tree::node::Node;
use crate::{Finding, Kind, StackData};

/// The language's top-level blocks: keyword, place in the file, number of labels, and own members.
const SECTIONS: [(&str, u8, usize, Members); 16] = [
    ("language", 0, 0, grammar::LANGUAGE),
    ("terraform", 0, 0, grammar::TERRAFORM),
    with_meta(Kind::Provider, 1, 1),
    (Kind::Variable.keyword(), 2, 1, grammar::VARIABLE),
    ("locals", 3, 0, &[]),
    with_meta(Kind::Resource, 4, 2),
    with_meta(Kind::Data, 4, 2),
    with_meta(Kind::Ephemeral, 4, 2),
    with_meta(Kind::Action, 4, 2),
    with_meta(Kind::Query, 4, 2),
    with_meta(Kind::Module, 4, 1),
    ("import", 5, 0, grammar::IMPORT),
    ("moved", 5, 0, grammar::MOVED),
    ("removed", 5, 0, grammar::REMOVED),
    (Kind::Check.keyword(), 6, 1, grammar::CHECK),
    (Kind::Output.keyword(), 7, 1, grammar::OUTPUT),
];

const fn with_meta(kind: Kind, rank: u8, labels: usize) -> (&'static str, u8, usize, Members) {
    (kind.keyword(), rank, labels, kind.meta_arguments())
}

pub(super) fn section(keyword: &str) -> (u8, usize, Members) {
    SECTIONS
        .iter()
        .find(|(name, ..)| *name == keyword)
        .map_or((8, 0, &[]), |&(_, rank, labels, own)| (rank, labels, own))
}

/// A top-level block that is still to be lowered.
#[derive(Clone)]
pub struct Top<'a> {
    pub keyword: Cow<'static, str>,
    pub labels: Vec<String>,
    pub body: Arc<Body>,
    pub repetition: &'a Repetition,
    /// The element that it comes from, and its index.
    pub element: Option<(usize, &'a Declaration)>,
    /// A check's data sources.
    pub inner: Vec<Top<'a>>,
}

impl<'a> Top<'a> {
    pub(super) fn new(keyword: impl Into<Cow<'static, str>>, labels: Vec<String>, body: Arc<Body>) -> Self {
        Self { keyword: keyword.into(), labels, body, repetition: &Repetition::Once, element: None, inner: Vec::new() }
    }

    fn of(index: usize, element: &'a Declaration, labels: Vec<String>, body: Arc<Body>) -> Self {
        let top = Self::new(element.kind.keyword(), labels, body);
        Self { repetition: &element.repetition, element: Some((index, element)), ..top }
    }

    /// The inner blocks, followed by this block.
    pub fn with_inner(&self) -> impl Iterator<Item = &Self> {
        self.inner.iter().chain([self])
    }

    pub fn kind(&self) -> Option<Kind> {
        self.element.map(|(_, declaration)| declaration.kind)
    }

    pub fn address(&self) -> String {
        match self.element {
            Some((_, declaration)) => declaration.address(),
            None if self.keyword == "locals" => "local".into(),
            None => self.labels.iter().fold(self.keyword.to_string(), |address, label| address + "." + label),
        }
    }

    /// Its place among the sections of a file.
    pub fn rank(&self) -> u8 {
        section(&self.keyword).0
    }

    /// Whether several blocks may have the same keyword and labels as this block.
    pub fn repeats(&self) -> bool {
        ["language", "provider", "import", "moved", "removed"].contains(&&*self.keyword)
    }
}

/// An element's block that borrows nothing from its stack.
pub struct Detached {
    labels: Vec<String>,
    body: Arc<Body>,
    inner: Vec<usize>,
}

impl Detached {
    /// Detaches an element's block, and returns it with the element's index.
    pub fn of(top: &Top) -> Option<(usize, Self)> {
        let inner = top.inner.iter().filter_map(|source| Some(source.element?.0)).collect();
        Some((top.element?.0, Self { labels: top.labels.clone(), body: top.body.clone(), inner }))
    }

    pub fn top<'a>(all: &HashMap<usize, Self>, index: usize, stack: &'a StackData) -> Option<Top<'a>> {
        let Self { labels, body, inner } = all.get(&index)?;
        let inner = inner.iter().filter_map(|source| Self::top(all, *source, stack)).collect();
        Some(Top { inner, ..Top::of(index, &stack.declarations[index], labels.clone(), body.clone()) })
    }
}

/// A stack's top-level blocks, and what was found while they were gathered.
#[derive(Default)]
pub struct Configuration<'a> {
    /// In the order of their sections, then as declared.
    pub tops: Vec<Top<'a>>,
    pub problems: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// The stack's `terraform` block, with the overrides applied.
pub fn settings(stack: &StackData) -> Body {
    struct Settings(Body);
    let known = stack.remembered(|| {
        let top = Top::new("terraform", Vec::new(), Arc::new(Body::clone(&stack.settings)));
        let mut outline = Configuration { tops: vec![top], ..Configuration::default() };
        // Errors are ignored here, since synthesis reports the overrides that cannot be applied.
        overrides::apply(&mut outline, stack, "terraform");
        let top = outline.tops.iter().find(|top| top.keyword == "terraform");
        Settings(top.map_or_else(|| Body::new(&[], stack.settings.site), |top| Body::clone(&top.body)))
    });
    known.0.clone()
}

pub fn of<'a>(stack: &'a StackData, providers: &Providers) -> Configuration<'a> {
    let mut settings = Body::clone(&stack.settings);
    settings.set(Key::of(grammar::TERRAFORM, "required_providers"), providers.requirements(stack), settings.site);
    let mut locals = Body::new(&[], settings.site);
    let (mut tops, mut scoped, mut problems) =
        (Vec::with_capacity(stack.declarations.len() + 2), Vec::new(), Vec::new());
    let mut unimplied = HashMap::new();

    for (index, declaration) in stack.declarations.iter().enumerate() {
        let top = element(index, declaration, providers, &mut problems);
        if unimplied_provider(declaration, providers).is_some()
            && let Some(provider) = top.body.meta("provider")
        {
            unimplied.insert(index, provider.clone());
        }
        match declaration.placement {
            Placement::TopLevel if declaration.kind == Kind::Local => {
                let value = top.body.get("value").cloned().unwrap_or(Node::Null);
                locals.push(Key::named(declaration.name(), UNKNOWN_ATTRIBUTE), value, declaration.site);
            }
            Placement::TopLevel => tops.push(top),
            Placement::InCheck(check) => scoped.push((check, top)),
            Placement::Nowhere => {}
        }
    }
    for (check, source) in scoped {
        if let Ok(at) = tops.binary_search_by_key(&Some(check), |top| top.element.map(|(index, _)| index)) {
            tops[at].inner.push(source);
        }
    }
    for (keyword, body) in [("terraform", settings), ("locals", locals)] {
        if !body.entries().is_empty() {
            tops.push(Top::new(keyword, Vec::new(), Arc::new(body)));
        }
    }
    let mut warnings = Vec::new();
    for (index, statement) in stack.all_statements(&mut problems, &mut warnings).iter().enumerate() {
        let repetition = stack.statements.get(index).map_or(&Repetition::Once, |own| &own.repetition);
        let body = Arc::new(with_provider(statement, &unimplied));
        tops.push(Top { repetition, ..Top::new(statement.keyword, Vec::new(), body) });
    }
    let mut outline = Configuration { tops, problems, warnings };
    overrides::apply(&mut outline, stack, "");
    super::patch::complete(&mut outline.tops, stack, &mut outline.problems);
    outline.tops.sort_by_cached_key(Top::rank);
    outline
}

fn element<'a>(
    index: usize,
    declaration: &'a Declaration,
    providers: &Providers,
    problems: &mut Vec<Finding>,
) -> Top<'a> {
    let mut body = declaration.body.clone();
    if let (Some(local_name), None) = (unimplied_provider(declaration, providers), body.meta("provider")) {
        let key = Key::of(grammar::RESOURCE_META, "provider");
        Arc::make_mut(&mut body).set(key, Node::text(local_name), declaration.site);
    }
    for one in &declaration.overrides {
        let meta = declaration.kind.meta_arguments();
        if let Err(message) = one.steps().and_then(|steps| one.apply(Arc::make_mut(&mut body), meta, &steps)) {
            problems.push(unapplied(declaration.address(), one, &message));
        }
    }
    let labels = match (declaration.kind, declaration.provider, declaration.type_name) {
        (Kind::Provider, Some(provider), _) => vec![providers.local_name(provider).to_owned()],
        (.., Some(type_name)) => vec![type_name.to_owned(), declaration.name().to_owned()],
        (.., None) => vec![declaration.name().to_owned()],
    };
    Top::of(index, declaration, labels, body)
}

/// The local name of an element's provider, if it must be written out. `None` if the engine infers it from the first
/// word of the type, which the engine never does for a list resource.
fn unimplied_provider<'a>(declaration: &Declaration, providers: &'a Providers) -> Option<&'a str> {
    let (type_name, local_name) = (declaration.type_name?, providers.local_name(declaration.provider?));
    (type_name.split('_').next() != Some(local_name) || declaration.kind == Kind::Query).then_some(local_name)
}

/// The body of `statement`. An import gets the `provider` of its target, since the engine would otherwise install the
/// provider that the type implies.
fn with_provider(statement: &Statement, unimplied: &HashMap<usize, Node>) -> Body {
    let mut body = statement.body.clone();
    if statement.keyword != "import" || body.get("provider").is_some() {
        return body;
    }
    let provider = body.get("to").and_then(|to| unimplied.get(&to.origin()?.index));
    // The key of a repeated provider means nothing outside its resource.
    if let Some(provider) = provider.filter(|provider| provider.parts().is_empty()) {
        body.set(Key::of(grammar::IMPORT, "provider"), provider.clone(), body.site);
    }
    body
}

pub(super) fn unapplied(address: String, one: &Override, message: &str) -> Finding {
    Finding::new(address, format!("cannot override {:?}: {message}", one.path), one.site)
}
