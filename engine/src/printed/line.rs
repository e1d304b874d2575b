//! What single lines of the engine's prose say.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Step;
use crate::ChangeKind;

/// What a plan says after an address.
pub const INTENTIONS: [(&str, ChangeKind); 11] = [
    ("will be created", ChangeKind::Add),
    ("will be updated", ChangeKind::Change),
    ("will be destroyed", ChangeKind::Destroy),
    ("will be replaced", ChangeKind::Replace),
    ("must be replaced", ChangeKind::Replace),
    ("is tainted", ChangeKind::Replace),
    ("will be imported", ChangeKind::Import),
    ("has moved to", ChangeKind::Move),
    ("will be removed from", ChangeKind::Forget),
    ("will no longer be managed", ChangeKind::Forget),
    ("will be forgotten", ChangeKind::Forget),
];

/// What an apply says after one.
pub const COMPLETIONS: [(&str, ChangeKind); 4] = [
    (": Creation complete", ChangeKind::Add),
    (": Modifications complete", ChangeKind::Change),
    (": Destruction complete", ChangeKind::Destroy),
    (": Import complete", ChangeKind::Import),
];

/// From `1 to add, 0 to change, 2 to destroy.` or `1 added, 0 changed, 2 destroyed.`
pub fn totals(line: &str) -> [usize; 3] {
    let words = Vec::from_iter(line.split(' ').filter(|word| *word != "to"));
    let before = |verb| words.windows(2).find(|pair| pair[1].starts_with(verb)).and_then(|pair| pair[0].parse().ok());
    ["add", "change", "destroy"].map(|verb| before(verb).unwrap_or_default())
}

/// A line that begins with an address and goes on with one of `phrases`.
pub fn step(line: &str, phrases: &[(&str, ChangeKind)]) -> Option<Step> {
    let (address, rest) = split_address(line);
    let deposed = rest.strip_prefix(" (deposed").and_then(|rest| rest.split_once(')'));
    let rest = deposed.map_or(rest, |(_, rest)| rest).trim_start_matches(' ');
    let (phrase, kind) = phrases.iter().find(|(phrase, _)| rest.starts_with(phrase))?;
    let address = if *kind == ChangeKind::Move { rest[phrase.len()..].trim_start() } else { address };
    address.contains('.').then(|| Step { address: address.to_owned(), kind: *kind, values: HashSet::new() })
}

/// Whether it is like `t.a: Refreshing state... [id=`, with an address that no provisioner's name follows.
pub fn opens_id(line: &str) -> bool {
    let (address, rest) = split_address(line);
    let is_progress = address.contains('.') && (rest.starts_with(": ") || rest.starts_with(" (deposed"));
    is_progress && (rest.contains(" [id=") || rest.contains(" [name="))
}

/// An instance's key is quoted, and may hold any text.
fn split_address(line: &str) -> (&str, &str) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends = |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted && (c == ' ' || c == ':')
    };
    line.split_at(line.find(ends).unwrap_or(line.len()))
}

/// The same for a value in the plan that creates it and in the one that destroys it.
pub fn known_value(line: &str) -> Option<u64> {
    let line = line.strip_prefix("    ")?.trim_start().strip_prefix(['+', '-'])?;
    let line = line.trim_end_matches(" -> null").trim_end_matches(',');
    if line.ends_with(['{', '[', '(']) || line.ends_with("(known after apply)") || line.ends_with("(sensitive value)") {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    line.split_whitespace().for_each(|word| word.hash(&mut hasher));
    Some(hasher.finish())
}
