//! Where a value comes from, through collections, loops and locals.

use std::collections::HashMap;

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::Declaration;
use terrabind_untyped::tree::member::{self, Member};
use terrabind_untyped::tree::node::{Form, Node};

use crate::Kind;

/// An instance of a resource or data source, or one of its own attributes.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub stack: &'a StackData,
    pub element: &'a Declaration,
    pub attribute: Option<&'static Member>,
}

/// The sources of a value or its items, with one entry for each combination of type and attribute. A `None` stands for
/// all unknown sources.
pub type Found<'a> = Vec<Option<Source<'a>>>;

/// These bounds keep time linear. Past them a source is unknown.
const MAX_SOURCES: usize = 8;
const MAX_STEPS: usize = 8;

pub struct Sources<'a> {
    stacks: &'a [StackData],
    /// The collection that each loop variable is an item of.
    collections: HashMap<usize, &'a Node>,
    /// Cached results for the values that can be reached many times, by node identity.
    known: HashMap<usize, Found<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(stacks: &'a [StackData]) -> Self {
        Self { stacks, collections: HashMap::new(), known: HashMap::new() }
    }

    /// Says that `variable` is an item of `collection`.
    pub fn bind(&mut self, variable: &Node, collection: &'a Node) {
        self.collections.insert(variable.identity(), collection);
    }

    pub fn of(&mut self, value: &'a Node) -> Found<'a> {
        let Some(form) = value.form() else {
            let is_nothing = value.is_absent() || value.as_text() == Some("");
            return if is_nothing { Vec::new() } else { vec![None] };
        };
        match (form, value.parts()) {
            (Form::Element(_), _) => match self.element(value) {
                Some((stack, element)) if element.type_name.is_some() => {
                    vec![Some(Source { stack, element, attribute: None })]
                }
                _ => self.remembered(self.given(value, Kind::Local, "value")),
            },
            (Form::Variable(_), _) => one(self.remembered(self.collections.get(&value.identity()).copied())),
            (Form::Member(member), [object]) => self.attribute(value, object, member.name),
            (Form::Attribute(name), [object]) => self.attribute(value, object, name),
            (Form::Key | Form::Position, [collection, _]) => match self.part(value, MAX_STEPS) {
                None => one(self.of(collection)),
                part => self.remembered(part),
            },
            (Form::For { .. }, [_, item, collection, _, value, condition]) => {
                self.bind(item, collection);
                if condition.is_set() { one(self.of(value)) } else { self.of(value) }
            }
            (Form::Cast | Form::Splat, [value, ..]) => self.of(value),
            (Form::List, items) | (Form::Conditional, [_, items @ ..]) => self.of_all(items.iter()),
            (Form::Object, parts) => self.of_all(parts.iter().skip(1).step_by(2)),
            (Form::Call(function), arguments @ [first, ..]) if function.provider.is_none() => match &*function.name {
                "concat" | "flatten" | "setunion" | "compact" | "distinct" | "sort" | "values" | "tolist" | "toset"
                | "tostring" | "try" | "coalesce" | "coalescelist" | "one" => self.of_all(arguments.iter()),
                "element" | "slice" | "lookup" => one(self.of(first)),
                _ => vec![None],
            },
            _ => vec![None],
        }
    }

    /// The literal text of a value. It also looks behind a local, a variable's default, `sensitive` and `base64encode`.
    pub fn text(&self, mut value: &'a Node) -> Option<&'a str> {
        for _ in 0..MAX_STEPS {
            value = match (value.form(), value.parts()) {
                (None, _) => return value.as_text(),
                (Some(Form::Call(it)), [inner]) if ["sensitive", "base64encode"].contains(&&*it.name) => inner,
                _ => self.value_of(value)?,
            };
        }
        None
    }

    /// The value of a local, or the default of a variable.
    pub fn value_of(&self, reference: &Node) -> Option<&'a Node> {
        self.given(reference, Kind::Local, "value").or_else(|| self.given(reference, Kind::Variable, "default"))
    }

    fn element(&self, reference: &Node) -> Option<(&'a StackData, &'a Declaration)> {
        let Form::Element(id) = reference.form()? else { return None };
        StackData::declaring(self.stacks, id)
    }

    /// An argument of the element that `reference` is.
    fn given(&self, reference: &Node, kind: Kind, argument: &str) -> Option<&'a Node> {
        self.element(reference).filter(|(_, it)| it.kind == kind && it.overrides.is_empty())?.1.body.get(argument)
    }

    /// What a literal path leads to within a local that is written out.
    fn part(&self, path: &'a Node, steps: usize) -> Option<&'a Node> {
        let steps = steps.checked_sub(1)?;
        let (whole, name) = match (path.form()?, path.parts()) {
            (Form::Attribute(name), [whole])
            | (Form::Key | Form::Position, [whole, Node::Text(name) | Node::Number(name)]) => {
                (self.part(whole, steps)?, name)
            }
            (Form::Cast, [inner]) => return self.part(inner, steps),
            _ => return self.given(path, Kind::Local, "value"),
        };
        match whole.entries() {
            Some(_) => whole.entry(name),
            None => whole.items()?.get(name.parse::<usize>().ok()?),
        }
    }

    fn attribute(&mut self, path: &'a Node, object: &'a Node, name: &str) -> Found<'a> {
        if let Some(part) = self.part(path, MAX_STEPS) {
            return self.remembered(Some(part));
        }
        let mut found = self.of(object);
        for source in &mut found {
            *source = source.filter(|it| it.attribute.is_none()).and_then(|source| {
                let member = match path.form() {
                    Some(Form::Member(member)) => member,
                    _ => member::find(source.element.body.members, name)?,
                };
                Some(Source { attribute: Some(member), ..source })
            });
        }
        found
    }

    fn of_all(&mut self, values: impl Iterator<Item = &'a Node>) -> Found<'a> {
        let sort = |source: &Option<Source>| source.map(|it| (it.element.type_name, it.attribute.map(|it| it.name)));
        let mut all = Vec::new();
        for source in values.flat_map(|value| self.of(value)) {
            if all.len() < MAX_SOURCES && !all.iter().any(|other| sort(other) == sort(&source)) {
                all.push(source);
            }
        }
        all
    }

    fn remembered(&mut self, value: Option<&'a Node>) -> Found<'a> {
        let Some(value) = value.filter(|it| it.form().is_some() && it.check_limits().is_ok()) else {
            return vec![None];
        };
        if let Some(found) = self.known.get(&value.identity()) {
            return found.clone();
        }
        // If locals form a cycle, the recursion finds this placeholder and ends.
        self.known.insert(value.identity(), vec![None]);
        let found = self.of(value);
        self.known.insert(value.identity(), found.clone());
        found
    }
}

/// The sources of an item that the engine picks from `items`. They are known only if all items have the same type and
/// attribute.
fn one(items: Found<'_>) -> Found<'_> {
    if items.len() > 1 { vec![None] } else { items }
}
