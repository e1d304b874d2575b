//! References of the wrong kind, as far as the names of types and members tell.
//!
//! It is not enough that `subnet_id` is given the id of something with no "subnet" in its name, since an `image_id` is
//! rightly given the id of an `ami`. There must also be a sign that the two are different things.

use std::collections::{HashMap, HashSet};

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::Declaration;
use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::member::{Member, Presence};
use terrabind_untyped::tree::rule::Format;

use super::sources::Source;

/// Words that say what a thing is for, not what it is.
const ROLES: [&str; 14] = [
    "resource",
    "target",
    "source",
    "destination",
    "parent",
    "scope",
    "principal",
    "object",
    "owner",
    "member",
    "entity",
    "origin",
    "service",
    "value",
];

/// How a thing is named.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Identifier {
    Id,
    Arn,
    Name,
    Unspecified,
}

#[derive(Clone, Copy)]
enum Mistake {
    /// A name, a URL or an ARN, where this other form is wanted.
    Form(&'static str),
    OtherKind,
    /// The source has the member that was likely meant.
    Child(&'static str),
}

pub struct Kinds<'a> {
    stacks: &'a [StackData],
    /// The types of all elements, once they are needed.
    types: Option<HashSet<&'static str>>,
    /// Cached verdicts, keyed by four memory addresses: of the argument, of its element's type name, of the attribute,
    /// and of the type name of the attribute's element.
    verdicts: HashMap<[usize; 4], Option<Mistake>>,
}

impl<'a> Kinds<'a> {
    pub fn new(stacks: &'a [StackData]) -> Self {
        Self { stacks, types: None, verdicts: HashMap::new() }
    }

    /// What is wrong with giving `source` to `argument`, which is in `body` of `owner`.
    pub fn mistake(&mut self, owner: &Declaration, body: &Body, argument: &Key, source: Source) -> Option<String> {
        let (attribute, given) = (source.attribute?.name, source.element.type_name?);
        let question = [
            std::ptr::from_ref(argument.member).addr(),
            owner.type_name.map_or(0, |it| it.as_ptr().addr()),
            std::ptr::from_ref(source.attribute?).addr(),
            given.as_ptr().addr(),
        ];
        let verdict = match self.verdicts.get(&question) {
            Some(verdict) if argument.is_known() => *verdict,
            _ => {
                let verdict = self.judge(owner, body, argument, source.element, attribute);
                self.verdicts.insert(question, verdict);
                verdict
            }
        };
        let (mistake, name) = (verdict?, argument.name());
        let is = format!("this is the `{attribute}` of {}", source.element.address());
        Some(match mistake {
            Mistake::Form(wanted) => format!("{is}, but `{name}` takes {wanted}"),
            Mistake::OtherKind => format!("{is}, which is not the kind of thing that `{name}` names"),
            Mistake::Child(meant) => {
                format!("{is}, which is not the kind of thing that `{name}` names; did you mean its `{meant}`?")
            }
        })
    }

    fn judge(
        &mut self,
        owner: &Declaration,
        body: &Body,
        argument: &Key,
        source: &Declaration,
        attribute: &str,
    ) -> Option<Mistake> {
        let ((wanted, identifier), (part, given_identifier)) = (split(argument.name()), split(attribute));
        let format = argument.member.format();
        let takes = match format {
            Some(Format::ResourceId(_)) => Some("an id"),
            Some(Format::Arn) => Some("an ARN"),
            _ => (identifier == Identifier::Arn && !argument.name().contains("_or_")).then_some("an ARN"),
        };
        if given_identifier == Identifier::Name && takes.is_some() {
            return takes.map(Mistake::Form);
        }
        let is_url = |name: &str| matches!(name.rsplit('_').next(), Some("url" | "uri" | "endpoint"));
        if is_url(attribute) && takes == Some("an ARN") {
            return takes.map(Mistake::Form);
        }
        if given_identifier == Identifier::Arn && takes.is_none() {
            if argument.name().ends_with("_url") {
                return Some(Mistake::Form("a URL"));
            }
            // If the provider checks that another required argument is an ARN, it would check this argument too if it
            // wanted an ARN here.
            let demands_arn = |it: &Member| it.presence == Presence::Required && it.format() == Some(Format::Arn);
            if identifier == Identifier::Unspecified
                && argument.member.presence == Presence::Required
                && is_called(noun(source.type_name?), wanted)
                && body.members.iter().any(demands_arn)
            {
                return Some(Mistake::Form("a name"));
            }
        }
        let is_identity = (part.is_empty() && given_identifier != Identifier::Unspecified) || attribute == "self_link";
        let given = noun(source.type_name?);
        if let (Some(Format::ResourceId(patterns)), "id") = (format, attribute) {
            let letters = given.replace('_', "");
            if patterns.iter().any(|pattern| collections(pattern).next().is_some_and(|own| letters.contains(&own))) {
                return None;
            }
            let is_above = |pattern: &&str| collections(pattern).skip(1).any(|outer| stem(&letters).ends_with(&outer));
            let is_parent = |member: &&Member| member.presence == Presence::Required && member.format() == format;
            match source.body.members.iter().find(is_parent) {
                Some(parent) => return Some(Mistake::Child(parent.name)),
                None if patterns.iter().all(is_above) => return Some(Mistake::OtherKind),
                None => {}
            }
        }
        // A module's inputs are named as its author likes, and a provider may take anything from another.
        let is_comparable = match owner.type_name {
            Some(_) => owner.provider == source.provider,
            None => matches!(identifier, Identifier::Id | Identifier::Arn),
        };
        // An argument such as a function's own `function_name` names the element itself, and refers to nothing else.
        let is_own =
            identifier != Identifier::Unspecified && owner.type_name.is_some_and(|own| ends_with(noun(own), wanted));
        let head = wanted.rsplit('_').next()?;
        if !is_identity || !is_comparable || is_own || wanted.is_empty() || ROLES.contains(&head) {
            return None;
        }
        if ends_with(given, "alias") || is_called(given, wanted) {
            return None;
        }

        let likeness = shared_words(given, wanted);
        // Any name may be reused for other things, so a member that holds a name counts as a parent's only if it is
        // required.
        let is_parent = |member: &&Member| {
            split(member.name) == (wanted, identifier)
                && member.presence != Presence::Computed
                && (identifier != Identifier::Name || member.presence == Presence::Required)
        };
        let may_have_parent = identifier != Identifier::Unspecified && owner.type_name != source.type_name;
        let parent = if may_have_parent { source.body.members.iter().find(is_parent) } else { None };
        let is_for_it = |member: &Member| {
            let (other, other_identifier) = split(member.name);
            other_identifier == identifier
                && member.presence != Presence::Computed
                && !ROLES.contains(&other)
                && is_called(given, other)
        };
        let has_own_argument =
            || matches!(identifier, Identifier::Id | Identifier::Arn) && body.members.iter().any(is_for_it);
        let provider = source.type_name?.split('_').next();
        let is_better = |other: &&str| {
            other.split('_').next() == provider
                && is_called(noun(other), wanted)
                && (likeness == 0 || shared_words(noun(other), wanted) > likeness)
        };
        let is_wrong =
            (likeness == 0 && (parent.is_some() || has_own_argument())) || self.types().iter().any(is_better);
        is_wrong.then(|| parent.map_or(Mistake::OtherKind, |member| Mistake::Child(member.name)))
    }

    fn types(&mut self) -> &HashSet<&'static str> {
        let elements = self.stacks.iter().flat_map(|stack| &stack.declarations);
        self.types.get_or_insert_with(|| elements.filter_map(|element| element.type_name).collect())
    }
}

/// What a member names and how: `security_group_ids` is `security_group` by id.
fn split(member: &str) -> (&str, Identifier) {
    let member = singular(member);
    let (thing, last) = member.rsplit_once('_').unwrap_or(("", member));
    match last {
        "id" => (thing, Identifier::Id),
        "arn" => (thing, Identifier::Arn),
        "name" => (thing, Identifier::Name),
        _ => (member, Identifier::Unspecified),
    }
}

/// The kinds of thing in the pattern of an id, innermost first: each segment before a `*`, as a [`stem`].
fn collections(pattern: &str) -> impl Iterator<Item = String> {
    let pairs = pattern.rsplit('/').zip(pattern.rsplit('/').skip(1));
    pairs.filter(|(name, kind)| *name == "*" && *kind != "*").map(|(_, kind)| stem(&kind.to_lowercase()).to_owned())
}

/// What a word's singular and plural have in common.
fn stem(word: &str) -> &str {
    word.trim_end_matches(['s', 'e', 'i', 'y'])
}

/// A type's name without its provider and its version.
pub fn noun(type_name: &str) -> &str {
    let name = type_name.split_once('_').map_or(type_name, |(_, name)| name);
    let versioned = name.rsplit_once("_v").filter(|(_, version)| version.parse::<u8>().is_ok());
    singular(versioned.map_or(name, |(name, _)| name))
}

fn singular(name: &str) -> &str {
    name.strip_suffix('s').filter(|rest| !rest.ends_with('s') && !rest.ends_with("alia")).unwrap_or(name)
}

/// Whether the last words of `name` are `end`.
fn ends_with(name: &str, end: &str) -> bool {
    name.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
}

/// Whether a type is plainly what a member names, as `iam_role` is a `role`, and `lb` a `load_balancer`.
fn is_called(noun: &str, wanted: &str) -> bool {
    let is_abbreviation = noun.len() > 1 && wanted.split('_').filter_map(|word| word.chars().next()).eq(noun.chars());
    !wanted.is_empty() && (ends_with(noun, wanted) || ends_with(wanted, noun) || is_abbreviation)
}

/// How many of the last words of `wanted` start a word of `noun`.
fn shared_words(noun: &str, wanted: &str) -> usize {
    wanted.rsplit('_').take_while(|word| noun.split('_').any(|own| own.starts_with(word))).count()
}
