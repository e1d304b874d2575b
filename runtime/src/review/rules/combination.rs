//! Judges which members of a block are set together.

use terrabind_untyped::StackData;
use terrabind_untyped::tree::body::{Body, Entry, Site};
use terrabind_untyped::tree::call::Function;
use terrabind_untyped::tree::member::{Nesting, Presence};
use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::tree::rule::Rule;

use super::MAX_LOCALS;
use crate::Kind;

pub struct Violation {
    /// The path that it is reported at, which is empty for the block itself.
    pub path: &'static str,
    pub message: String,
    pub site: Site,
    pub is_certain: bool,
}

/// Whether the provider will see a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Given {
    No,
    Unknown,
    /// The value is set in some branch of a conditional.
    Sometimes,
    /// A token that is seldom null.
    Likely,
    Yes,
}

/// How `body` breaks `rule`, if it does. If `stack` is given, tokens are followed to their declarations.
pub fn violation(rule: &Rule, body: &Body, stack: Option<&StackData>) -> Option<Violation> {
    // A block that an override has added, such as a `dynamic` block, may set any member.
    let is_whole = || body.entries().iter().all(|entry| entry.key.is_known());
    match *rule {
        Rule::AtMostOne(paths) => {
            let set =
                paths.iter().map(|path| (given(body, path), *path)).filter(|((given, _), _)| *given > Given::Unknown);
            set.clone().nth(1)?;
            let mut set = Vec::from_iter(set);
            set.sort_by_key(|((given, site), _)| (std::cmp::Reverse(*given), site.line(), site.column()));
            let [((first, other_site), other), ((second, site), path)] = [set[0], set[1]];
            let group =
                if paths.len() > 2 { format!("; only one of {} may be set", listed(paths)) } else { String::new() };
            let message = format!("`{path}` conflicts with `{other}`, which is set at {other_site}{group}");
            // If both are set only in some branch, those branches may exclude each other.
            (first > Given::Sometimes).then_some(Violation { path, message, site, is_certain: second == Given::Yes })
        }
        Rule::Needs(path, others) => {
            let (mut own, site) = if path.is_empty() { (Given::Yes, body.site) } else { given(body, path) };
            if let (Some(stack), Some(value)) = (stack, body.get(path))
                && own != Given::No
            {
                own = own.max(presence_of_token(value, stack, MAX_LOCALS));
            }
            let is_unmet = own > Given::Unknown && others.iter().all(|other| given(body, other).0 == Given::No);
            (is_unmet && is_whole()).then(|| {
                let wanted = format!("{}{}", if others.len() > 1 { "one of " } else { "" }, listed(others));
                let message = match path {
                    "" => format!("{wanted} must be set"),
                    _ => format!("`{path}` needs {wanted} to be set too"),
                };
                Violation { path, message, site, is_certain: own == Given::Yes }
            })
        }
        _ => None,
    }
}

/// How sure it is that the provider counts an argument with this token as set, and so demands the arguments that it
/// needs.
///
/// SDKv2 takes any unknown value for one that is set, but the plugin framework waits to see whether it is null. So a token that
/// is meant to be null at times gets only a warning.
fn presence_of_token(value: &Node, stack: &StackData, locals_left: u8) -> Given {
    const NEVER_NULL: [&str; 8] =
        ["base64encode", "file", "filebase64", "format", "join", "jsonencode", "templatefile", "yamlencode"];
    match (value.form(), value.parts()) {
        (Some(Form::Template), [_, _, ..]) => Given::Yes,
        (Some(form @ Form::Call(_)), _) if NEVER_NULL.iter().any(|name| Function::is_plain(form, name)) => Given::Yes,
        (Some(Form::Cast), [inner]) => presence_of_token(inner, stack, locals_left),
        (Some(Form::Member(member)), [owner])
            if member.presence != Presence::Optional && is_of_provider(owner, stack) =>
        {
            Given::Yes
        }
        // A part of a local may be a null that `validate` already knows, so locals are not followed from here.
        (Some(Form::Member(_) | Form::Attribute(_) | Form::Key | Form::Position), [owner, ..]) => {
            presence_of_token(owner, stack, 0).min(Given::Likely)
        }
        (Some(Form::Element(id)), _) => match stack.declaration(id) {
            Some(element) if !element.overrides.is_empty() || !stack.overrides.is_empty() => Given::Unknown,
            Some(local) if local.kind == Kind::Local => match local.body.get("value") {
                Some(value) if locals_left > 0 => presence_of_token(value, stack, locals_left - 1),
                _ => Given::Unknown,
            },
            Some(variable) if variable.kind == Kind::Variable => match variable.body.get("default") {
                Some(Node::Null) => Given::Likely,
                _ => Given::Yes,
            },
            _ => Given::Likely,
        },
        _ => Given::Unknown,
    }
}

/// Whether `owner` is a resource, a data source or an ephemeral resource, or an instance of one.
fn is_of_provider(owner: &Node, stack: &StackData) -> bool {
    match (owner.form(), owner.parts()) {
        (Some(Form::Element(id)), _) => stack.declaration(id).is_some_and(|element| element.provider.is_some()),
        (Some(Form::Key | Form::Position), [element, ..]) => is_of_provider(element, stack),
        _ => false,
    }
}

fn listed(paths: &[&str]) -> String {
    format!("`{}`", paths.join("`, `"))
}

fn given(body: &Body, path: &str) -> (Given, Site) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let entry = body.entries().iter().find(|entry| entry.key.name() == name && !entry.key.member.is_meta());
    let Some(Entry { key, value, site, .. }) = entry else { return (Given::No, body.site) };
    match (presence(value, key.member.nesting), value.items().unwrap_or(std::slice::from_ref(value))) {
        (own, _) if rest.is_empty() || own == Given::No => (own, site),
        (_, [Node::Body(inner)]) => given(inner, rest),
        _ => (Given::Unknown, site),
    }
}

fn presence(value: &Node, nesting: Nesting) -> Given {
    let is_exempt = |part: &Node| matches!(part.form(), Some(Form::Unchecked));
    match (value, value.form(), value.parts()) {
        (Node::Unset | Node::Null, ..) => Given::No,
        (Node::Body(body), ..) if body.values().next().is_some() && body.values().all(is_exempt) => Given::Unknown,
        (_, None, _) => Given::Yes,
        (_, Some(Form::List), items) if nesting == Nesting::Block => {
            items.iter().map(|item| presence(item, nesting)).max().unwrap_or(Given::No)
        }
        // SDKv2 and the plugin framework differ on whether an empty collection counts as set.
        (_, Some(Form::List | Form::Object), parts) if parts.is_empty() || parts.iter().any(is_exempt) => {
            Given::Unknown
        }
        (_, Some(Form::List | Form::Object), _) => Given::Yes,
        (_, Some(Form::Conditional), [_, then, otherwise]) => {
            presence(then, nesting).max(presence(otherwise, nesting)).clamp(Given::Unknown, Given::Sometimes)
        }
        (_, Some(Form::Template), _) => Given::Likely,
        (_, Some(Form::Member(member)), [owner]) if is_identity(member.name, owner) => Given::Likely,
        _ => Given::Unknown,
    }
}

/// Whether this is the `id`, `arn` or `name` of an element, which a resource always has.
fn is_identity(name: &str, owner: &Node) -> bool {
    matches!(name, "id" | "arn" | "name") && matches!(owner.form(), Some(Form::Element(_)))
}
