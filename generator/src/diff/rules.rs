//! How the rules of a member can differ.

use super::change::{Change, ChangeKind};
use super::context::Context;
use crate::model::bindings::{Choice, Field};
use crate::model::rule::{Format, Rule};

/// `earlier` are the fields of the block that `new` is in now. A rule about a combination may move between them.
pub fn compare(context: &Context, old: Option<&Field>, new: &Field, earlier: &[Field]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |kind, detail: String| changes.push(Change::new(kind, &context.path, detail));
    let quoted = |text: &str| format!("{text:?}");
    let (before, after) = (old.map_or(&[][..], |old| &old.member.rules), &new.member.rules);
    let existed = |path: &str| earlier.iter().any(|it| Some(&*it.member.wire_name) == path.split('.').next());
    let combinations = || earlier.iter().flat_map(|field| &field.member.rules);

    for rule in after.iter().filter(|_| context.has_setters && context.has_rules) {
        let known: Vec<_> =
            if rule.paths().next().is_some() { combinations().collect() } else { before.iter().collect() };
        // What no earlier program could set breaks none.
        let concerns_old = match rule {
            Rule::AtMostOne(paths) => paths.iter().filter(|path| existed(path)).count() > 1,
            Rule::Needs(path, _) => path.is_empty() || existed(path),
            _ => old.is_some(),
        };
        if !concerns_old || known.iter().any(|known| implies(known, rule)) {
            continue;
        }
        let listed =
            before.iter().flat_map(Rule::alternatives).find_map(Rule::values).filter(|_| rule.values().is_some());
        let lost =
            Vec::from_iter(listed.into_iter().flatten().filter(|value| !allows(rule, value)).map(|it| quoted(it)));
        let was = known.iter().find(|known| is_same_sort(known, rule) && rule.paths().next().is_none());
        match (lost.is_empty(), was) {
            (false, _) => note(ChangeKind::RemovedValue, format!("it no longer takes {}", lost.join(", "))),
            (true, Some(was)) => {
                note(ChangeKind::TighterRule, format!("{} is now {}", was.describe(&quoted), rule.describe(&quoted)))
            }
            (true, None) => note(ChangeKind::TighterRule, format!("new: {}", rule.describe(&quoted))),
        }
    }
    let is_loosened = |rule: &&Rule| {
        rule.paths().next().is_none()
            && !after.iter().any(|new| implies(new, rule) || !implies(rule, new) && is_same_sort(new, rule))
    };
    if let Some(rule) = before.iter().find(is_loosened).filter(|_| context.has_setters && context.has_rules) {
        note(ChangeKind::Relaxed, format!("it takes more than {}", rule.describe(&quoted)));
    }
    if let Some(choice) = old.and_then(|old| old.choice.as_ref()).filter(|_| context.has_setters) {
        renamed(choice, new.choice.as_ref()).into_iter().for_each(|detail| note(ChangeKind::Renamed, detail));
    }
    changes
}

fn renamed(old: &Choice, new: Option<&Choice>) -> Vec<String> {
    let Some(new) = new else { return vec![format!("the enum `{}` is gone; give its values as text", old.name)] };
    let variants = old.variants.iter().filter_map(|old| {
        let new = new.variants.iter().find(|new| new.value == old.value).filter(|new| new.name != old.name)?;
        Some(format!("the variant for {:?} was `{}`, and is now `{}`", old.value, old.name, new.name))
    });
    variants.collect()
}

fn is_same_sort(a: &Rule, b: &Rule) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b) || a.values().and(b.values()).is_some()
}

fn allows(rule: &Rule, value: &str) -> bool {
    match rule {
        Rule::Values(values) => values.iter().any(|own| own == value),
        Rule::ValuesInAnyCase(values) => values.iter().any(|own| own.eq_ignore_ascii_case(value)),
        _ => false,
    }
}

/// Whether all that obeys `strong` obeys `weak`.
fn implies(strong: &Rule, weak: &Rule) -> bool {
    let is_within = |few: &[String], many: &[String]| few.iter().all(|it| many.contains(it));
    match (strong, weak) {
        _ if strong == weak => true,
        (_, Rule::Pattern(_)) | (Rule::Is(Format::Network), Rule::Is(Format::Cidr)) => true,
        (Rule::AnyOf(rules), _) => rules.iter().all(|rule| implies(rule, weak)),
        (_, Rule::AnyOf(rules)) => rules.iter().any(|rule| implies(strong, rule)),
        (Rule::Values(values), _) | (Rule::ValuesInAnyCase(values), Rule::ValuesInAnyCase(_)) => {
            values.iter().all(|value| allows(weak, value))
        }
        (Rule::Numbers(few), Rule::Numbers(many)) => few.iter().all(|it| many.contains(it)),
        (Rule::Numbers(numbers), Rule::Range(..)) => {
            numbers.iter().all(|it| implies(&Rule::Range(Some(*it), Some(*it)), weak))
        }
        (Rule::Range(a, b), Rule::Range(least, most)) => {
            a >= least && b.unwrap_or(f64::INFINITY) <= most.unwrap_or(f64::INFINITY)
        }
        (Rule::Length(a, b), Rule::Length(least, most)) => {
            a >= least && b.unwrap_or(u32::MAX) <= most.unwrap_or(u32::MAX)
        }
        (Rule::Without(many), Rule::Without(few)) => few.chars().all(|it| many.contains(it)),
        (Rule::Is(Format::ResourceId(few)), Rule::Is(Format::ResourceId(many))) => is_within(few, many),
        (Rule::AtMostOne(many), Rule::AtMostOne(few)) => is_within(few, many),
        (Rule::Needs(a, few), Rule::Needs(b, many)) => a == b && is_within(few, many),
        _ => false,
    }
}
