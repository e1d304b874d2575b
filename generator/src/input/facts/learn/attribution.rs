//! Sorts a probe's diagnostics by the member that each is about.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::combination::{self, Combination, dotted};
use super::outline::{Outline, SlotId};
use super::probe::{Probe, Value};
use super::values::{Complaint, junk};
use super::wording::{self, regex};
use crate::model::Scalar;

/// The engine's own refusals, after which the provider is not asked.
const NOT_ASKED: [&str; 5] =
    ["Unsupported ", "Insufficient ", "Incorrect attribute value", "Too many ", "Invalid or unknown key"];

/// An error about a probe.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    /// The member or block whose line the engine points at.
    pub at: Option<SlotId>,
    pub summary: String,
    pub detail: String,
}

#[derive(Default)]
pub struct Verdict {
    pub complaints: BTreeMap<SlotId, Vec<Complaint>>,
    pub combinations: BTreeSet<Combination>,
    /// Members that the provider may not have looked into, where `None` is all.
    pub hiding: Vec<Option<SlotId>>,
    /// Messages about some member of a block.
    pub strays: Vec<(Option<SlotId>, String)>,
}

pub fn verdict(outline: &Outline, probe: &Probe, refusals: &[Refusal]) -> Verdict {
    // The framework writes a set's whole item into the path.
    static ITEM: LazyLock<Regex> = LazyLock::new(|| regex(r"(?s)\[Value\(.*?\)\]"));
    let mut verdict = Verdict::default();
    for Refusal { at, summary, detail } in refusals {
        let detail = ITEM.replace_all(detail, "[0]");
        if let Some(reading) = combination::read(outline, summary, &detail, *at) {
            verdict.hiding.extend(reading.owner.map(Some));
            verdict.combinations.extend(reading.combinations);
            continue;
        }
        if NOT_ASKED.iter().any(|words| summary.starts_with(words)) || summary == "Not enough list items" {
            verdict.hiding.push(at.filter(|_| summary.ends_with(" list items")));
            continue;
        }
        let message = if detail.is_empty() { summary.clone() } else { format!("{summary}: {detail}") };
        match subject(outline, probe, *at, &message) {
            Some(slot) => {
                verdict.complaints.entry(slot).or_default().push(complaint(outline, slot, &probe[&slot], message))
            }
            None => verdict.strays.push((*at, message)),
        }
    }
    verdict
}

/// The engine cannot point into a set, so there the message must tell: by the value, or by the member's name.
fn subject(outline: &Outline, probe: &Probe, at: Option<SlotId>, message: &str) -> Option<SlotId> {
    static JUNK: LazyLock<Regex> = LazyLock::new(|| regex(r"zq(\d+)_|-(98[78]\d\d\d)\b"));
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?:^|^expected (?:length of |value of )?|[Aa]ttribute |Path: |invalid value for |allowed in |character of )"?([\w\[\].-]+)|([\w\[\]]+\.[\w\[\].]+)"#,
        )
    });
    if at.is_some_and(|at| outline.slots[at].scalar().is_some()) {
        return at;
    }
    let is_candidate = |slot: &SlotId| outline.slots[*slot].scalar().is_some() && outline.is_within(*slot, at);
    let by_value = JUNK.captures(message).and_then(|found| {
        let number = |index| found.get(index)?.as_str().parse::<SlotId>().ok();
        let slot = number(1).or_else(|| number(2)?.checked_sub(987_000))?;
        (probe.get(&slot)? == &junk(slot, outline.slots[slot].scalar()?)).then_some(slot)
    });
    by_value.filter(is_candidate).or_else(|| {
        KEY.captures_iter(message).find_map(|found| {
            let path = dotted(found.get(1).or(found.get(2))?.as_str());
            let is_named = |slot: &&SlotId| {
                let own = outline.slots[**slot].path.strip_suffix(&path);
                own.is_some_and(|start| start.is_empty() || start.ends_with('.')) && is_candidate(slot)
            };
            let mut named = probe.keys().filter(is_named);
            named.next().filter(|_| named.next().is_none() && !path.is_empty()).copied()
        })
    })
}

fn complaint(outline: &Outline, slot: SlotId, value: &Value, mut message: String) -> Complaint {
    static PATH: LazyLock<Regex> = LazyLock::new(|| regex(r"[\w\[\].-]+"));
    let slot = &outline.slots[slot];
    let name = slot.member.wire_name.as_str();
    if let Value::Text(text) = value
        && (text.starts_with("zq") || text.len() > 64 && text.bytes().all(|byte| byte == b'a'))
    {
        message = message.replace(text, "VALUE");
    }
    // A list of values or a regular expression may hold the member's name, and starts at the first `[` or `^`.
    let data = message
        .find(" [")
        .into_iter()
        .chain(message.find('^'))
        .chain(message.find("regex"))
        .chain(message.find("regular"))
        .min();
    let (words, data) = message.split_at(data.or(message.find("\n\nExpected a")).unwrap_or(message.len()));
    let is_key = |found: &regex::Match| {
        let is_marked =
            found.start() == 0 || found.as_str().contains(['_', '.']) || words[..found.start()].ends_with(['"', '`']);
        is_marked && dotted(found.as_str()).rsplit('.').next() == Some(name)
    };
    let keyed = PATH.replace_all(words, |found: &regex::Captures| {
        found.get(0).filter(|found| !is_key(found)).map_or("KEY", |found| found.as_str()).to_owned()
    });
    let message = keyed.into_owned() + data;
    let claims = wording::claims(&message).into_iter().filter_map(|claim| match slot.scalar() {
        Some(Scalar::Number) => wording::for_number(claim),
        _ => Some(claim).filter(|claim| !matches!(claim.rule, crate::model::rule::Rule::Range(..))),
    });
    Complaint { claims: claims.collect(), message }
}
