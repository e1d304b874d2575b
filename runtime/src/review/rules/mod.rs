//! Holds each element to the rules that were learnt from its provider.

mod collection;
mod combination;
mod format;
mod value;
mod whole;

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::{Declaration, Placement, Repetition};
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::body::{Body, Entry, Site};
use terrabind_untyped::tree::call::Function;
use terrabind_untyped::tree::document::is_document;
use terrabind_untyped::tree::layers::Layers;
use terrabind_untyped::tree::member::{self, Member, Members, Nesting};
use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::tree::rule::Rule;

use super::{Place, secrets};
use crate::{Finding, Kind, WarningKind};

/// How many locals a value is followed through.
const MAX_LOCALS: u8 = 4;

pub struct Rules<'a> {
    place: Place<'a>,
    tops: &'a [Top<'a>],
    has_override_file: Option<bool>,
    schemas: whole::Schemas,
    walk: Walk<'a>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(place: Place<'a>, tops: &'a [Top<'a>]) -> Self {
        let follows_locals = !place.stack.overrides.iter().any(|one| one.path.starts_with("locals"));
        let walk =
            Walk { stack: place.stack, follows_locals, path: Vec::new(), positions: Vec::new(), found: Vec::new() };
        Self { place, tops, has_override_file: None, schemas: whole::Schemas::default(), walk }
    }

    pub fn warnings(&mut self, element: &Declaration, top: &Top) -> Vec<Finding> {
        if element.provider.is_some() {
            let is_manifest = element.type_name == Some("kubernetes_manifest");
            self.walk.body(&top.body, top.body.members, Context { is_manifest, ..Context::default() });
        }
        let mut warnings = Vec::new();
        for Breach { path, message, site, doubt, .. } in self.walk.found.drain(..) {
            let doubt = doubt.or_else(|| doubt_of_element(element, top, self.tops, &path)).or_else(|| {
                let is_overridden = *self.has_override_file.get_or_insert_with(|| self.place.has_override_file());
                is_overridden.then_some("unless an override file replaces it")
            });
            let address = path.iter().fold(element.address(), |address, name| address + "." + name);
            let message =
                doubt.map(|doubt| format!("{message}\n    the engine will refuse this {doubt}")).unwrap_or(message);
            let warning = self.place.stack.warning(WarningKind::BrokenRule, &address, message, site);
            warnings.extend(warning.map(|it| it.stopping(doubt.is_none())));
        }
        // A setter in a loop makes the same mistake in each block.
        warnings.dedup();
        warnings
    }

    /// Checks a document that is used as a value, not as a resource. What its schema refuses is an error, even in a
    /// branch that may not be taken.
    pub fn of_document(&mut self, address: &str, body: &Body) -> Vec<Finding> {
        self.walk.body(body, body.members, Context { is_bare: true, ..Context::default() });
        // The whole schema is checked only if no member's own rule is broken, since such a rule gives a better message
        // and a more exact line.
        if let (true, Some([.., Rule::Schema(schema, patterns)])) =
            (self.walk.found.is_empty(), body.members.first().map(|it| it.rules))
            && let Some(failure) = self.schemas.failure(schema, patterns, body)
        {
            self.walk.found.push(self.walk.violation(failure.to_string(), body.site, Context::default()));
        }
        let warning = |Breach { path, message, site, .. }| {
            let address = path.iter().fold(address.to_owned(), |address, name| address + "." + name);
            Some(self.place.stack.warning(WarningKind::BrokenRule, &address, message, site)?.stopping(true))
        };
        self.walk.found.drain(..).filter_map(warning).collect()
    }
}

/// The error for the types that cannot be checked, since their rules are not learnt yet.
pub fn unlearnt(stack: &StackData) -> Option<Finding> {
    let mut elements = stack.declarations.iter().filter(|element| element.awaits_rules);
    let mut types = Vec::from_iter(elements.clone().filter_map(|element| element.type_name).map(str::to_owned));
    types.sort();
    types.dedup();
    let (first, types) = (elements.next()?, types.join(", "));
    let message = format!(
        "the rules of {types} are not learnt yet; run `terrabind sync`\n    \
         if `sync` does not find a type, as when a macro builds its name, name it in a `use` of your own"
    );
    Some(Finding::new(first.address(), message, first.site))
}

/// Finds the rules that a body of computed values certainly breaks. It gives the path, including positions in lists,
/// and the message for each.
pub fn breaches(stack: &StackData, body: &Body, is_secret: bool) -> Vec<(Vec<String>, String)> {
    let mut walk = Walk { stack, follows_locals: false, path: Vec::new(), positions: Vec::new(), found: Vec::new() };
    walk.body(body, body.members, Context { is_secret, ..Context::default() });
    let with_positions = |breach: Breach| {
        let mut path = Vec::from_iter(breach.path.into_iter().map(str::to_owned));
        breach.positions.iter().rev().for_each(|(names, position)| path.insert(*names, position.to_string()));
        (path, breach.message)
    };
    walk.found.into_iter().filter(|breach| breach.doubt.is_none()).map(with_positions).collect()
}

/// Why the engine might still accept an element that breaks a rule at `path`. The text completes "the engine will
/// refuse this".
fn doubt_of_element(element: &Declaration, top: &Top, tops: &[Top], path: &[&str]) -> Option<&'static str> {
    let provider = element.provider?;
    let settings = tops.iter().find(|top| top.keyword == "terraform");
    let required = settings.and_then(|settings| settings.body.get("required_providers")).cloned().unwrap_or_default();
    let is_pinned = Node::descendants([&required]).any(|entry| {
        let [source, version] = ["source", "version"].map(|name| entry.part_named(name).unwrap_or_default());
        let version = version.as_text().map(|version| version.trim_matches(['=', ' ']));
        source.as_text() == Some(provider.source) && version.is_some() && version == provider.version
    });
    if matches!(element.placement, Placement::InCheck(_)) {
        return Some("in a check, which only warns");
    } else if !is_pinned && !is_document(top.body.members) {
        return Some("with the version that the bindings are from, but the stack allows others");
    }
    // Providers do not validate a block or a list that holds a token until they plan an instance.
    let is_token = |node: &Node| !matches!(node.form(), None | Some(Form::List | Form::Object));
    let mut around = Node::descendants(path.first().and_then(|name| top.body.get(name)));
    let is_switched = top.body.meta("lifecycle").and_then(|it| it.part_named("enabled")).is_some_and(|it| it.is_set());
    let may_have_none = is_switched || !matches!(element.repetition, Repetition::Once);
    (may_have_none && around.any(is_token)).then_some("if the element has an instance")
}

struct Breach {
    path: Vec<&'static str>,
    /// For each list around it, how many names of `path` lead to the list, and its position there.
    positions: Vec<(usize, usize)>,
    message: String,
    site: Site,
    doubt: Option<&'static str>,
}

/// What the walk knows about the place that a value is in.
#[derive(Clone, Copy, Default)]
struct Context {
    doubt: Option<&'static str>,
    is_secret: bool,
    is_in_document: bool,
    /// In a document that no resource applies, and that so needs no namespace.
    is_bare: bool,
    /// In a document that `kubernetes_manifest` applies.
    is_manifest: bool,
    locals: u8,
    /// What the member demands in this place, besides the rules in its table.
    stricter: &'static [Rule],
}

struct Walk<'a> {
    stack: &'a StackData,
    follows_locals: bool,
    path: Vec<&'static str>,
    positions: Vec<(usize, usize)>,
    found: Vec<Breach>,
}

impl Walk<'_> {
    /// Checks `body` against the rules in `members`. After a cast, `body` may have a different member table of its own,
    /// which does not count here.
    fn body(&mut self, body: &Body, members: Members, context: Context) {
        let context = Context { is_in_document: is_document(members), ..context };
        let within = context.stricter.iter().filter_map(|rule| match *rule {
            Rule::Within(name, rules) => Some((name, rules)),
            _ => None,
        });
        let rules = members.iter().flat_map(|member| member.rules).chain(within.clone().flat_map(|(_, rules)| rules));
        let start = self.found.len();
        let stack = (!context.is_in_document).then_some(self.stack);
        for violation in
            rules.filter_map(|rule| if context.is_bare { None } else { combination::violation(rule, body, stack) })
        {
            let path = Vec::from_iter(self.path.iter().copied().chain(violation.path.split_terminator('.')));
            let doubt = context.doubt.or((!violation.is_certain).then_some("if the token gives a value"));
            if !self.found[start..].iter().any(|earlier| earlier.path == path && earlier.message == violation.message) {
                let positions = self.positions.clone();
                self.found.push(Breach { path, positions, message: violation.message, site: violation.site, doubt });
            }
        }
        for entry in body.entries().iter().filter(|entry| !entry.key.member.is_meta()) {
            if context.is_manifest && context.is_in_document {
                self.unlisted(entry, members, context);
            }
            let is_own = std::ptr::eq(body.members, members);
            let member = if is_own { Some(entry.key.member) } else { member::find(members, entry.key.name()) };
            let Some(member) = member else { continue };
            // An element's own table is not shared with other places, so its members hold the outermost `Within` rules
            // directly.
            let stricter = match self.path.is_empty() && member.nesting != Nesting::Plain {
                true => member.rules,
                false => within.clone().find(|(name, _)| *name == member.name).map_or(&[][..], |(_, rules)| rules),
            };
            if member.nesting != Nesting::Plain || !member.rules.is_empty() || !stricter.is_empty() {
                self.path.push(member.name);
                let is_named_so = member.nesting == Nesting::Plain && secrets::may_be_under(member.name, Some(body));
                let is_secret = context.is_secret || member.sensitive || is_named_so;
                let context = Context { is_secret, stricter, ..context };
                let refusal = stricter.iter().chain(member.rules).find_map(|it| collection::refusal(it, &entry.value));
                if let Some(message) = refusal {
                    self.found.push(self.violation(message, entry.site, context));
                }
                self.value(member, member.value_layers(), &entry.value, entry.site, context);
                self.path.pop();
            }
        }
    }

    fn unlisted(&mut self, entry: &Entry, members: Members, context: Context) {
        // The first row of a document's table stands for the keys that the table lacks.
        let row = if entry.key.is_known() { entry.key.member } else { &members[0] };
        let is_exempt = Node::descendants([&entry.value]).any(|node| matches!(node.form(), Some(Form::Unchecked)));
        if row.rules.iter().any(|rule| matches!(rule, Rule::Unlisted)) && !is_exempt {
            let message = format!(
                "the kubernetes provider refuses {:?}, since the schema does not list it; set it with the kind's patch",
                entry.key.name()
            );
            self.found.push(self.violation(message, entry.site, context));
        }
    }

    /// Checks a value of `member`. `layers` are the collections that remain between `value` and the member's leaves.
    fn value(&mut self, member: &'static Member, layers: Layers, value: &Node, site: Site, context: Context) {
        let in_doubt = |doubt| Context { doubt: Some(doubt), ..context };
        let is_leaf = layers == Layers::NONE;
        match (value, value.form(), value.parts()) {
            (Node::Body(body), ..) if is_leaf => self.body(body, member.members(), context),
            (Node::Text(text), ..) if is_leaf => self.literal(member, text, true, site, context),
            (Node::Bool(flag), ..) if is_leaf => {
                self.literal(member, &flag.to_string(), false, site, context);
            }
            // A number with an exponent is skipped, since the engine spells it differently when it converts it to text.
            (Node::Number(digits), ..) if is_leaf && !digits.contains(['e', 'E']) => {
                self.literal(member, digits, false, site, context);
            }
            (_, Some(Form::Object), _) if is_leaf && member.nesting != Nesting::Plain => {
                self.body(&Body::spread(member.members(), value.clone(), site), member.members(), context);
            }
            (_, Some(Form::List), items) if !is_leaf || member.nesting != Nesting::Plain => {
                for (position, item) in items.iter().enumerate() {
                    self.positions.push((self.path.len(), position));
                    self.value(member, layers.inner(), item, site, context);
                    self.positions.pop();
                }
            }
            (_, Some(Form::Object), parts) if !is_leaf => {
                for [key, item] in parts.as_chunks().0 {
                    let is_named_so = key.as_text().is_some_and(|key| secrets::may_be_under(key, None));
                    let context = Context { is_secret: context.is_secret || is_named_so, ..context };
                    self.value(member, layers.inner(), item, site, context);
                }
            }
            (_, Some(Form::Conditional), [_, branches @ ..]) => {
                let context = in_doubt("if it takes this branch");
                for branch in branches {
                    self.value(member, layers, branch, site, context);
                }
            }
            (_, Some(Form::For { grouped: false }), [.., item, _]) => {
                self.value(member, layers.inner(), item, site, in_doubt("if the loop has an item"));
            }
            (_, Some(Form::Cast), [inner]) => self.value(member, layers, inner, site, context),
            (_, Some(form), parts)
                if ["concat", "tolist", "toset"].iter().any(|name| Function::is_plain(form, name)) =>
            {
                // If one of the lists is a token, the provider puts off validating all of them.
                let is_written_out =
                    parts.iter().all(|part| part.items().is_some()) || member.nesting == Nesting::Block;
                let context = if is_written_out { context } else { in_doubt("once it knows the whole list") };
                for part in parts {
                    self.value(member, layers, part, site, context);
                }
            }
            (_, Some(Form::Element(id)), _) if self.follows_locals && context.locals < MAX_LOCALS => {
                let local = self.stack.declaration(id).filter(|it| it.kind == Kind::Local && it.overrides.is_empty());
                let value = local.and_then(|local| local.body.get("value")).filter(|it| it.check_limits().is_ok());
                let context = Context { locals: context.locals + 1, ..context };
                if let Some(value) = value {
                    self.value(member, layers, value, site, context);
                }
            }
            _ => {}
        }
    }

    fn literal(&mut self, member: &Member, text: &str, is_text: bool, site: Site, context: Context) {
        let is_secret = context.is_secret || secrets::is_private_key(text);
        let judge = if context.is_in_document { "schema" } else { "provider" };
        let refusal =
            [context.stricter, member.rules].iter().find_map(|it| value::refusal(it, judge, text, is_text, is_secret));
        if let Some(message) = refusal {
            self.found.push(self.violation(message, site, context));
        }
    }

    fn violation(&self, message: String, site: Site, context: Context) -> Breach {
        Breach { path: self.path.clone(), positions: self.positions.clone(), message, site, doubt: context.doubt }
    }
}
