//! Secrets that are written out. A schema's `sensitive` is not enough: it is also on user names and certificates, and
//! providers leave it off their own credentials.

use terrabind_untyped::stack::declaration::Declaration;
use terrabind_untyped::stack::rewrite::Override;
use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::body::{Body, Entry};
use terrabind_untyped::tree::node::{Form, Node};
use terrabind_untyped::{StackData, synth};

use super::sources::Sources;
use crate::Kind;

pub const ADVICE: &str = "a secret is written out here, for all who can read the program or its output; take it from a \
    sensitive variable with no default, or from a store of secrets";

/// How surely a name is that of a secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Secrecy {
    None,
    /// A secret only if the schema marks the member sensitive. An example is `partition_key`.
    IfSensitive,
    /// A secret only where credentials are expected. Examples are `creation_token`, and a `secret` that holds the name
    /// of a secret.
    IfCredential,
    Sure,
}

/// Endings of names, in lower case and without separators, and how surely each means a secret. The first match counts.
const ENDINGS: [(&str, Secrecy); 20] = [
    ("password", Secrecy::Sure),
    ("passwd", Secrecy::Sure),
    ("passphrase", Secrecy::Sure),
    ("clientsecret", Secrecy::Sure),
    ("sharedsecret", Secrecy::Sure),
    ("secret", Secrecy::IfCredential),
    ("accesstoken", Secrecy::Sure),
    ("authtoken", Secrecy::Sure),
    ("apitoken", Secrecy::Sure),
    ("token", Secrecy::IfCredential),
    ("secretkey", Secrecy::IfCredential),
    ("secretaccesskey", Secrecy::Sure),
    ("sharedkey", Secrecy::Sure),
    ("apikey", Secrecy::Sure),
    ("publickey", Secrecy::None),
    ("key", Secrecy::IfSensitive),
    ("secretstring", Secrecy::Sure),
    ("secretdata", Secrecy::Sure),
    ("secrettext", Secrecy::Sure),
    ("plaintext", Secrecy::IfSensitive),
];

/// Words that show a text to be a placeholder for a secret, or the address of a secret.
const STAND_INS: [&str; 16] = [
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "replace",
    "insert",
    "your",
    "dummy",
    "mock",
    "fake",
    "example",
    "todo",
    "xxx",
    "***",
    "://",
    "/secrets/",
];

/// Values that a setting with a secret's name may have, but that are never a secret.
const SWITCHES: [&str; 9] = ["true", "false", "none", "null", "unset", "enabled", "disabled", "required", "optional"];

pub fn is_in_argument<'a>(element: &Declaration, body: &'a Body, entry: &'a Entry, sources: &Sources<'a>) -> bool {
    let least = match entry.key.member.sensitive {
        true => Secrecy::IfSensitive,
        false if element.kind == Kind::Provider => Secrecy::IfCredential,
        false => Secrecy::Sure,
    };
    sources.text(&entry.value).is_some_and(|text| is_secret(telling(entry.key.name(), || label(body)), least, text))
}

/// Whether an entry of `map` holds a literal secret, as among environment variables or in `jsonencode`.
pub fn is_in_map<'a>(map: &'a Node, key: &Node, value: &'a Node, sources: &Sources<'a>) -> bool {
    let label = || map.entry("name")?.as_text();
    let entry = key.as_text().zip(sources.text(value));
    entry.is_some_and(|(name, text)| is_secret(telling(name, label), Secrecy::Sure, text))
}

/// Whether the value under `name` may be a secret, so that no message may show it. `name` is a member of `body`, or a
/// key of a map if `body` is `None`.
pub fn may_be_under(name: &str, body: Option<&Body>) -> bool {
    secrecy(telling(name, || label(body?)), Secrecy::IfCredential) >= Secrecy::IfCredential
}

pub fn is_private_key(text: &str) -> bool {
    text.len() > 100 && text.trim_start().starts_with("-----BEGIN") && text.contains("PRIVATE KEY-----")
}

/// Whether a text has a password in a URL, as `postgres://app:PASSWORD@db` has, or in a connection string.
pub fn has_login(text: &str) -> bool {
    if !text.bytes().any(|byte| byte == b'@' || byte == b'=') {
        return false;
    }
    let in_urls = text.split("://").skip(1).filter_map(|rest| {
        let authority = rest.split(|c: char| c == '/' || c == '"' || c.is_whitespace()).next()?;
        Some(authority.rsplit_once('@')?.0.split_once(':')?.1)
    });
    let in_settings = text.split([';', '&', '?', ' ']).filter_map(|setting| {
        let (name, value) = setting.split_once('=')?;
        ["password", "pwd"].iter().any(|it| name.eq_ignore_ascii_case(it)).then_some(value)
    });
    in_urls.chain(in_settings).any(|password| !is_stand_in(password) && !password.contains(['$', '\n']))
}

/// Whether the source lines that declare `stack` may contain a literal secret. In doubt, the answer is yes.
pub fn is_in_stack(stack: &StackData) -> bool {
    struct HoldsSecret(bool);
    let mut bodies = stack.declarations.iter().map(|element| &*element.body).chain([&*stack.settings]);
    let mut overrides = stack.declarations.iter().flat_map(|element| &element.overrides).chain(&stack.overrides);
    // Only the block that an override is applied to tells whether the schema marks its member as sensitive.
    let in_output = || synth::tops(stack).iter().flat_map(Top::with_inner).any(|top| is_in_block(&top.body));
    let mut judge = || bodies.any(is_in_block) || overrides.any(is_in_override) || in_output();
    stack.remembered(|| HoldsSecret(judge())).0
}

/// Whether a block may hold a literal secret, so that no line of it should be shown. In doubt, the answer is yes.
pub fn is_in_block(body: &Body) -> bool {
    is_in_entries(body) || Node::descendants(body.values()).any(is_in_part)
}

/// Whether an override may hold a literal secret, judged by its path and value alone, since it may fit no block.
fn is_in_override(one: &Override) -> bool {
    let is_under_secret = one.path.split(['.', '[']).any(|name| may_be_under(name, None));
    (is_under_secret && has_text(&one.value)) || Node::descendants([&one.value]).any(is_in_part)
}

fn is_in_entries(body: &Body) -> bool {
    let is_marked = matches!(body.get("sensitive"), Some(Node::Bool(true)));
    body.entries().iter().any(|Entry { key, value, .. }| {
        let is_secret = key.member.sensitive
            || (is_marked && matches!(key.name(), "default" | "value"))
            || (!matches!(value, Node::Body(_)) && may_be_under(key.name(), Some(body)));
        is_secret && has_text(value)
    })
}

fn is_in_part(value: &Node) -> bool {
    match (value, value.form()) {
        (Node::Text(text), _) => is_private_key(text) || has_login(text),
        (Node::Body(body), _) => is_in_entries(body),
        (_, Some(Form::Call(function))) => function.builtin_name() == Some("sensitive") && has_text(value),
        _ => value.entries().unwrap_or_default().iter().any(|[key, item]| {
            let name = telling(key.as_text().unwrap_or_default(), || value.entry("name")?.as_text());
            may_be_under(name, None) && has_text(item)
        }),
    }
}

fn has_text(value: &Node) -> bool {
    Node::descendants([value]).any(|part| part.as_text().is_some())
}

fn label(body: &Body) -> Option<&str> {
    ["name", "key"].into_iter().find_map(|name| body.get(name)?.as_text())
}

/// The name that says what a value is. For a member called `value`, that is the name beside it, which `label` gives.
fn telling<'a>(name: &'a str, label: impl Fn() -> Option<&'a str>) -> &'a str {
    match name.strip_suffix("_wo").unwrap_or(name) {
        "value" => label().unwrap_or_default(),
        name => name,
    }
}

fn is_secret(name: &str, least: Secrecy, text: &str) -> bool {
    is_private_key(text) || has_login(text) || (secrecy(name, least) >= least && !is_stand_in(text))
}

fn secrecy(name: &str, least: Secrecy) -> Secrecy {
    let letters = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase());
    let last = letters().next();
    let mut likely = ENDINGS.iter().filter(|(ending, _)| ending.bytes().next_back() == last);
    let ending = likely.find(|(ending, _)| letters().take(ending.len()).eq(ending.bytes().rev()));
    // In the name of an environment variable, `TOKEN` surely means a credential.
    let is_variable = || least == Secrecy::Sure && !name.contains(char::is_lowercase) && !name.ends_with("SECRET");
    match ending.map_or(Secrecy::None, |(_, secrecy)| *secrecy) {
        Secrecy::IfCredential if is_variable() => Secrecy::Sure,
        secrecy => secrecy,
    }
}

fn is_stand_in(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    let is_expanded_later = text.contains(['$', '@', '%']) && text.ends_with([')', '}']);
    let is_monotonous = text.bytes().all(|byte| text.as_bytes()[0] == byte);
    text.len() < 4
        || is_expanded_later
        || is_monotonous
        || text.starts_with(['<', '{', '/'])
        || text.starts_with("arn:")
        || SWITCHES.contains(&&*text)
        || STAND_INS.iter().any(|word| text.contains(word))
}
