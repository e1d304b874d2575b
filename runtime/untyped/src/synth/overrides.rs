//! Applies the stack's own overrides to its top-level blocks.

use std::collections::HashMap;
use std::sync::Arc;

use super::outline::{Configuration, Top, section, unapplied};
use crate::stack::declaration::Declaration;
use crate::stack::rewrite::Override;
use crate::tree::body::Body;
use crate::tree::path::Step;
use crate::{Kind, StackData, WarningKind};

/// Applies the overrides whose paths start with `prefix`.
pub(super) fn apply(outline: &mut Configuration, stack: &StackData, prefix: &str) {
    let mut overrides = stack.overrides.iter().filter(|one| one.path.starts_with(prefix)).peekable();
    if overrides.peek().is_none() {
        return;
    }
    let mut places = HashMap::<_, Vec<_>>::new();
    for (at, top) in outline.tops.iter().enumerate() {
        places.entry((top.keyword.to_string(), top.labels.clone())).or_default().push(at);
    }
    let mut all = Overriding { outline, places, searches: 0, first_with: None };
    for one in overrides {
        if let Err(message) = all.apply(stack, one) {
            all.outline.problems.push(unapplied(stack.subject(), one, &message));
        }
    }
    let mut is_kept = vec![false; all.outline.tops.len()];
    for at in all.places.values().flatten() {
        is_kept[*at] = true;
    }
    let mut is_kept = is_kept.into_iter();
    outline.tops.retain(|_| is_kept.next() == Some(true));
}

struct Overriding<'a, 'b> {
    outline: &'b mut Configuration<'a>,
    /// The blocks that are not removed, by their keyword and labels.
    places: HashMap<(String, Vec<String>), Vec<usize>>,
    /// How many searches were made for the element whose name is nearest to the name in an override.
    searches: usize,
    /// The first element of each type and of each name. It is built once full searches would take too long.
    first_with: Option<HashMap<String, usize>>,
}

impl Overriding<'_, '_> {
    /// Applies an override to the block that its path starts with, which it makes if there is none.
    fn apply(&mut self, stack: &StackData, one: &Override) -> Result<(), String> {
        let steps = one.steps()?;
        let Some((Step::Name(keyword), rest)) = steps.split_first() else {
            return Err("it must start with a word".into());
        };
        let (_, label_count, own) = section(keyword);
        let labels = rest.get(..label_count).and_then(|labels| labels.iter().map(label).collect::<Option<Vec<_>>>());
        let labels = labels.ok_or_else(|| format!("`{keyword}` must be followed by {label_count} names"))?;
        let (nth, rest) = match &rest[label_count..] {
            [Step::Index(nth), rest @ ..] => (*nth, rest),
            rest => (0, rest),
        };

        let place = (keyword.to_string(), labels.clone());
        let local = if &**keyword == "locals" { rest.first().and_then(label) } else { None };
        match (local, self.places.get(&place).and_then(|existing| existing.first())) {
            (Some(name), at) if at.is_none_or(|at| self.outline.tops[*at].body.get(&name).is_none()) => {
                self.refuse_near_name(stack, one, Kind::Local.keyword(), &[name], rest.len() == 1);
            }
            (None, None) => self.refuse_near_name(stack, one, keyword, &labels, rest.is_empty()),
            _ => {}
        }

        let (tops, existing) = (&mut self.outline.tops, self.places.entry(place).or_default());
        let at = match existing.get(nth) {
            Some(at) => *at,
            None if !one.value.is_set() => return Ok(()),
            None if nth == existing.len() && existing.first().is_none_or(|first| tops[*first].repeats()) => {
                tops.push(Top::new(keyword.to_string(), labels, Arc::new(Body::new(&[], one.site))));
                existing.push(tops.len() - 1);
                tops.len() - 1
            }
            None => return Err(format!("there is no block {nth}: the stack has {}", existing.len())),
        };
        if rest.is_empty() && !one.value.is_set() {
            existing.remove(nth);
            return Ok(());
        }
        one.apply(Arc::make_mut(&mut tops[at].body), own, rest)
    }

    /// Reports an override of a block that does not exist, unless the override is plainly meant to create the block.
    /// That is so if its name resembles no element's name, and it either gives the whole block or is for a provider
    /// whose bindings the stack does not use.
    fn refuse_near_name(
        &mut self,
        stack: &StackData,
        one: &Override,
        keyword: &str,
        labels: &[String],
        is_whole: bool,
    ) {
        let Some((name, type_name)) = labels.split_last() else { return };
        let type_name = type_name.first().map(String::as_str);
        let makes_whole = is_whole && one.value.is_set();
        let is_named = |element: &Declaration| element.name() == name;
        let distance = |element: &Declaration| match (element.kind.keyword() == keyword, element.type_name) {
            _ if element.kind == Kind::Provider => None,
            // This element has no top-level block on purpose, or an earlier override has removed its block.
            (true, own) if own == type_name && is_named(element) => None,
            (true, own) if own == type_name => {
                name_distance(element, name).or((own.is_some() && !makes_whole).then_some(OF_ONE_TYPE))
            }
            (true, Some(own)) if is_named(element) && type_name.is_some_and(|it| is_slip(it, own)) => Some(SLIP),
            (false, Some(own)) if is_named(element) && Some(own) == type_name => Some(SLIP),
            (_, Some(own)) if !makes_whole && type_name.map(provider_of) == Some(provider_of(own)) => {
                Some(OF_ONE_PROVIDER)
            }
            _ => None,
        };
        self.searches += 1;
        let searched = if self.searches.saturating_mul(stack.declarations.len()) <= MAX_COMPARISONS {
            Vec::from_iter(stack.declarations.iter())
        } else {
            let first_with = self.first_with.get_or_insert_with(|| first_of_each_name(stack));
            let firsts = [Some(name.as_str()), type_name].into_iter().flatten().filter_map(|it| first_with.get(it));
            firsts.map(|at| &stack.declarations[*at]).collect()
        };
        let near = searched.into_iter().filter_map(|element| Some((distance(element)?, element)));
        let Some((_, near)) = near.min_by_key(|(distance, _)| *distance) else { return };

        let effect = if one.value.is_set() { "would make a new one" } else { "would do nothing" };
        let message = format!(
            "the stack has no such element, so the override {effect}; did you mean {}? `override_element` takes a \
             handle, and follows its name",
            near.address()
        );
        let address = match keyword {
            "resource" => labels.join("."),
            "variable" => format!("var.{name}"),
            _ => format!("{keyword}.{}", labels.join(".")),
        };
        self.outline.warnings.extend(stack.error(WarningKind::UnmatchedOverride, &address, message, one.site));
    }
}

fn provider_of(type_name: &str) -> &str {
    type_name.split_once('_').map_or(type_name, |(provider, _)| provider)
}

fn first_of_each_name(stack: &StackData) -> HashMap<String, usize> {
    let mut firsts = HashMap::new();
    for (at, element) in stack.declarations.iter().enumerate().rev() {
        let names =
            [element.ids.last().map(|id| &**id), Some(&element.own_name), Some(element.name()), element.type_name];
        for name in names.into_iter().flatten() {
            firsts.insert(name.to_owned(), at);
        }
    }
    firsts
}

fn label(step: &Step) -> Option<String> {
    match step {
        Step::Name(label) | Step::Key(label) => Some(label.to_string()),
        Step::Index(_) => None,
    }
}

/// Past this many comparisons, a search looks only at the first element with the override's type or name, so that the
/// time does not grow quadratically.
const MAX_COMPARISONS: usize = 2_000_000;
const SLIP: u8 = 3;
const OF_ONE_TYPE: u8 = 4;
const OF_ONE_PROVIDER: u8 = 5;

/// How far `name` is from naming `element`, where 0 is the likeliest mix-up. `None` if they are not alike.
fn name_distance(element: &Declaration, name: &str) -> Option<u8> {
    let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('_'));
    let id = element.ids.last()?;
    let likenesses = [
        // In order: the name from before a `rename`, without its scopes, in other scopes, and mistyped.
        *element.own_name == *name,
        **id == *name || ends_with(&element.own_name, name),
        ends_with(name, id),
        is_slip(element.name(), name),
    ];
    (0..).zip(likenesses).find_map(|(distance, is_like)| is_like.then_some(distance))
}

/// Whether two names differ in at most two adjacent letters, and have more than two letters in common.
fn is_slip(a: &str, b: &str) -> bool {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let end = a.bytes().skip(start).rev().zip(b.bytes().skip(start).rev()).take_while(|(a, b)| a == b).count();
    start + end > 2 && a.len().max(b.len()) - start - end <= 2
}
