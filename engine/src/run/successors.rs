//! Finds in a plan what was only renamed, and so wants a `moved`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::ChangeKind;
use crate::printed::Step;
use crate::stack::Stack;
use crate::summary::Remark;

/// Among more pairs of one type than this, only a renamed scope is looked for.
const MOST_PAIRS: usize = 10_000;

/// A resource, the call of a module or one instance, that is destroyed or created whole.
#[derive(Default)]
struct Unit {
    /// What the plan shows of it. That is nothing under `-json`.
    values: HashSet<u64>,
    /// For a module, the resources in it.
    parts: BTreeSet<String>,
}

/// By address.
type Units = BTreeMap<String, Unit>;

pub fn suggest(stack: &Stack, steps: &[Step]) -> Vec<Remark> {
    let of_kind = |kind| steps.iter().filter(move |step| step.kind == kind);
    if of_kind(ChangeKind::Destroy).next().is_none() {
        return Vec::new();
    }
    // Where instances of a block that is still declared go, only its keys may have changed.
    let rekeyed =
        HashSet::from_iter(of_kind(ChangeKind::Destroy).map(|it| block(&it.address)).filter(|it| stack.declares(it)));
    let (mut gone, mut new) =
        (units(of_kind(ChangeKind::Destroy), &rekeyed), units(of_kind(ChangeKind::Add), &rekeyed));
    let mut remarks = renamed_scopes(stack, &mut gone, &mut new);

    let mut families = BTreeMap::<&str, [Vec<(&String, &Unit)>; 2]>::new();
    for (side, units) in [&gone, &new].into_iter().enumerate() {
        for (address, unit) in units {
            let family = if rekeyed.contains(block(address)) { block(address) } else { kind_and_name(address).0 };
            families.entry(family).or_default()[side].push((address, unit));
        }
    }
    for [gone, new] in families.values().filter(|[gone, new]| gone.len() * new.len() <= MOST_PAIRS) {
        for from in gone {
            let successor = best(new, |to| likeness(from, to));
            if let Some(to) =
                successor.filter(|to| best(gone, |other| likeness(other, to)).is_some_and(|it| it.0 == from.0))
            {
                remarks.push(Remark::Moved { from: from.0.clone(), to: to.0.clone() });
            }
        }
    }
    remarks
}

/// The resource, or the call of a module, in the stack itself.
fn block(address: &str) -> &str {
    let head = address.split('[').next().unwrap_or_default();
    head.match_indices('.').nth(1).map_or(head, |(end, _)| &head[..end])
}

fn kind_and_name(address: &str) -> (&str, &str) {
    address.split_once('.').unwrap_or_default()
}

fn units<'a>(steps: impl Iterator<Item = &'a Step>, rekeyed: &HashSet<&str>) -> Units {
    let mut units = Units::new();
    for Step { address, values, .. } in steps {
        let (block, is_in_module) = (block(address), address.starts_with("module."));
        // What moves within a module is for the module to say.
        if !(is_in_module && rekeyed.contains(block)) {
            let unit = units.entry(if rekeyed.contains(block) { address } else { block }.to_owned()).or_default();
            unit.values.extend(values);
            unit.parts.extend(is_in_module.then(|| address[block.len()..].to_owned()));
        }
    }
    units
}

/// Takes out the pairs whose names differ in a scope alone, where the old scope is no more.
fn renamed_scopes(stack: &Stack, gone: &mut Units, new: &mut Units) -> Vec<Remark> {
    let scopes = stack.sites.elements().flat_map(|it| (1..=it.scope.len()).map(|depth| it.scope[..depth].join("_")));
    let scopes = HashSet::<String>::from_iter(scopes);
    // By type and the end of the name, the scopes that each may have been in.
    let mut by_ending = HashMap::<_, Vec<_>>::new();
    for old in gone.iter() {
        let (kind, name) = kind_and_name(old.0);
        for (index, _) in name.match_indices('_').filter(|(index, _)| !scopes.contains(&name[..*index])) {
            by_ending.entry((kind, &name[index..])).or_default().push((&name[..index], old));
        }
    }

    let mut renames = BTreeMap::<_, Vec<_>>::new();
    for successor in new.iter() {
        let scope = stack.sites.owner_of(successor.0).map_or(&[][..], |element| &element.scope);
        let (kind, name) = kind_and_name(successor.0);
        let rename = (1..=scope.len()).find_map(|depth| {
            let candidates = by_ending.get(&(kind, name.strip_prefix(&scope[..depth].join("_"))?))?;
            // A name is often among the values, so those decide only between several.
            let (from, (old, _)) = match &candidates[..] {
                [only] => only,
                several if several.len().pow(2) <= MOST_PAIRS => best(several, |(_, old)| likeness(old, &successor))?,
                _ => return None,
            };
            Some(((ids_within(from, &scope[..depth - 1]), scope[..depth].to_vec()), (*old).clone()))
        });
        if let Some((scopes, old)) = rename {
            renames.entry(scopes).or_default().push((old, successor.0.clone()));
        }
    }
    for (old, address) in renames.values().flatten() {
        gone.remove(old);
        new.remove(address);
    }
    renames.into_keys().map(|(from, to)| Remark::MovedScope { from, to }).collect()
}

/// The ids that `prefix` was joined from, if it begins with those of `outer`, and otherwise itself as one id.
fn ids_within(prefix: &str, outer: &[String]) -> Vec<String> {
    match prefix.strip_prefix(&format!("{}_", outer.join("_"))).filter(|_| !outer.is_empty()) {
        Some(own) => [outer, &[own.to_owned()]].concat(),
        None => vec![prefix.to_owned()],
    }
}

/// The share of the new one's values that the old one has, in percent, and then the words that their names share.
/// None if they are too unlike.
fn likeness((from, old): &(&String, &Unit), (to, new): &(&String, &Unit)) -> Option<(usize, usize)> {
    let percent = |shared: usize, all: usize| (100 * shared).checked_div(all).unwrap_or(50);
    let values = percent(new.values.intersection(&old.values).count(), new.values.len());
    let parts = percent(new.parts.intersection(&old.parts).count(), new.parts.len());
    let words =
        |address: &str| HashSet::<String>::from_iter(address.split(|c: char| !c.is_alphanumeric()).map(str::to_owned));
    // Two keys of one block are as a rule two things.
    let least = if block(from) == block(to) && from.contains('[') && to.contains('[') { 100 } else { 50 };
    (values >= least && parts >= 50).then(|| (values, words(from).intersection(&words(to)).count()))
}

/// The one with the highest score, unless another has the same.
fn best<T, Score: Ord>(candidates: &[T], score: impl Fn(&T) -> Option<Score>) -> Option<&T> {
    let mut scored = Vec::from_iter(candidates.iter().filter_map(|it| Some((score(it)?, it))));
    scored.sort_by(|a, b| b.0.cmp(&a.0));
    match &scored[..] {
        [(first, _), (second, _), ..] if first == second => None,
        scored => scored.first().map(|(_, candidate)| *candidate),
    }
}
