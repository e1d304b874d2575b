//! Guesses which objects were only renamed, and so need a `moved`. The guesses are used for hints, and decide nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Action, Attributes, PlanJson, ShownState};
use crate::address::Address;
use crate::program::{Program, Stack};
use crate::report::Rename;

/// If the destroyed and the created units of one type make more pairs than this, only a renamed scope is looked for.
const MOST_PAIRS: usize = 10_000;

/// An object that is destroyed or created.
pub struct Object<'a> {
    address: &'a Address,
    attributes: Option<&'a Attributes>,
}

impl<'a> Object<'a> {
    /// An object of which only the address is known.
    pub fn at(address: &'a Address) -> Self {
        Self { address, attributes: None }
    }
}

/// What is destroyed or created as a whole: a resource, the call of a module, or a single instance.
#[derive(Default)]
struct Unit {
    /// A hash of each attribute that is known and set.
    values: HashSet<u64>,
    /// For a module, the resources in it.
    parts: BTreeSet<String>,
    /// Whether it is one instance of a block that stays.
    is_instance: bool,
}

type Units = BTreeMap<Address, Unit>;

/// What one stack's plan destroys and creates, to be matched with what the plans of other stacks do.
pub struct Leftovers {
    stack: String,
    gone: Units,
    new: Units,
}

impl PlanJson {
    pub fn likely_renames(&self, stack: &Stack) -> Vec<Rename> {
        let [gone, new] = self.destroyed_and_created();
        likely_renames(stack, &gone, &new)
    }

    pub fn leftovers(&self, stack: &Stack) -> Leftovers {
        let [gone, new] = self.destroyed_and_created();
        let rekeyed = HashSet::from_iter(gone.iter().map(|it| it.address.root_block()).filter(|it| stack.declares(it)));
        Leftovers { stack: stack.name.clone(), gone: units(&gone, &rekeyed), new: units(&new, &rekeyed) }
    }

    fn destroyed_and_created(&self) -> [Vec<Object<'_>>; 2] {
        let with =
            |action| self.resource_changes.iter().filter(move |it| it.action() == action && it.deposed.is_none());
        let gone =
            with(Action::Delete).map(|it| Object { address: &it.address, attributes: it.change.before.as_ref() });
        let new = with(Action::Create).map(|it| Object { address: &it.address, attributes: it.change.after.as_ref() });
        [gone.collect(), new.collect()]
    }
}

impl Leftovers {
    /// The leftovers of a stack that has no plan: the objects in `state` that belong to `blocks`.
    pub fn of_state(stack: &Stack, state: &ShownState, blocks: &[&Address]) -> Self {
        let blocks = HashSet::<&Address>::from_iter(blocks.iter().copied());
        let objects = state.objects().filter(|object| blocks.contains(&object.address.without_keys()));
        let gone = objects.map(|object| Object { address: &object.address, attributes: object.values.as_ref() });
        Self { stack: stack.name.clone(), gone: units(&Vec::from_iter(gone), &HashSet::new()), new: Units::new() }
    }

    pub fn stack(&self) -> &str {
        &self.stack
    }

    pub fn has_new(&self) -> bool {
        !self.new.is_empty()
    }

    /// The units that this stack destroys and that the `other` stack seems to create again.
    ///
    /// Environments that share their code all declare the new address. Then only the stack whose name is most like this
    /// stack's counts, which may be this stack itself.
    pub fn likely_moves_to(&self, other: &Self, program: &Program) -> Vec<Rename> {
        let closeness = |stack: &str| shared_words(&self.stack, stack);
        let closer = Vec::from_iter(program.stacks.iter().filter(|it| closeness(&it.name) > closeness(&other.stack)));
        let mut pairs = pairs(&self.gone, &other.new, |address, _| Address::of_names([address.first_name()]));
        // This stack may go on declaring a block that has lost only one instance.
        let is_rival = |stack: &Stack, from: &Address, to: &Address| {
            stack.declares(&to.root_block()) && (stack.name != self.stack || from.root_block() != to.root_block())
        };
        pairs.retain(|(from, to)| !closer.iter().any(|stack| is_rival(stack, from, to)));
        let moved = |(from, to): (&Address, &Address)| Rename::Stack {
            stacks: [self.stack.clone(), other.stack.clone()],
            from: from.to_string(),
            to: to.to_string(),
        };
        pairs.into_iter().map(moved).collect()
    }
}

pub fn likely_renames(stack: &Stack, gone: &[Object], new: &[Object]) -> Vec<Rename> {
    if gone.is_empty() {
        return Vec::new();
    }
    // If instances of a block are destroyed although the block is still declared, perhaps only their keys have changed.
    let rekeyed = HashSet::from_iter(gone.iter().map(|it| it.address.root_block()).filter(|it| stack.declares(it)));
    let (mut gone, mut new) = (units(gone, &rekeyed), units(new, &rekeyed));
    let mut renames = renamed_scopes(stack, &mut gone, &mut new);

    let family = |address: &Address, unit: &Unit| match unit.is_instance {
        true => address.root_block(),
        false => Address::of_names([address.first_name()]),
    };
    let renamed = |(from, to): (&Address, &Address)| Rename::Address { from: from.to_string(), to: to.to_string() };
    renames.extend(pairs(&gone, &new, family).into_iter().map(renamed));
    renames
}

/// Pairs each destroyed unit with the new unit of its family that is most like it, provided that the destroyed unit is
/// also that new unit's best match.
fn pairs<'a>(
    gone: &'a Units,
    new: &'a Units,
    family: impl Fn(&Address, &Unit) -> Address,
) -> Vec<(&'a Address, &'a Address)> {
    if gone.is_empty() {
        return Vec::new();
    }
    let mut families = BTreeMap::<Address, [Vec<(&Address, &Unit)>; 2]>::new();
    for (side, units) in [gone, new].into_iter().enumerate() {
        for (address, unit) in units {
            families.entry(family(address, unit)).or_default()[side].push((address, unit));
        }
    }
    let mut pairs = Vec::new();
    for [gone, new] in families.values().filter(|[gone, new]| gone.len() * new.len() <= MOST_PAIRS) {
        for from in gone {
            if let Some(to) = best(new, |to| likeness(from, to))
                && best(gone, |other| likeness(other, to)).is_some_and(|it| it.0 == from.0)
            {
                pairs.push((from.0, to.0));
            }
        }
    }
    pairs
}

fn units(objects: &[Object], rekeyed: &HashSet<Address>) -> Units {
    let mut units = Units::new();
    for Object { address, attributes } in objects {
        let (block, is_in_module) = (address.root_block(), address.first_name() == "module");
        let is_instance = rekeyed.contains(&block);
        // A move within a module is for the module itself to declare.
        if is_in_module && is_instance {
            continue;
        }
        let unit = units.entry(if is_instance { (*address).clone() } else { block }).or_default();
        unit.is_instance = is_instance;
        for (name, value) in attributes.iter().copied().flatten().filter(|(_, value)| value.get() != "null") {
            let mut hasher = DefaultHasher::new();
            (name, value.get()).hash(&mut hasher);
            unit.values.insert(hasher.finish());
        }
        if is_in_module {
            unit.parts.insert(Vec::from_iter(address.names().skip(2)).join("."));
        }
    }
    units
}

/// Finds renamed scopes, and takes their units out of `gone` and `new`. Two units match if their names differ only in a
/// scope, and the old scope no longer exists.
fn renamed_scopes(stack: &Stack, gone: &mut Units, new: &mut Units) -> Vec<Rename> {
    let scopes = stack.sites.elements().flat_map(|it| (1..=it.scope.len()).map(|depth| it.scope[..depth].join("_")));
    let scopes = HashSet::<String>::from_iter(scopes);
    // The destroyed units by type and by each ending of their name, with the prefix that may have been their scope.
    let mut by_ending = HashMap::<_, Vec<_>>::new();
    for old in gone.iter() {
        let (kind, name) = (old.0.first_name(), old.0.last_name());
        for (index, _) in name.match_indices('_').filter(|(index, _)| !scopes.contains(&name[..*index])) {
            by_ending.entry((kind, &name[index..])).or_default().push((&name[..index], old));
        }
    }

    let mut renames = BTreeMap::<_, Vec<_>>::new();
    for successor in new.iter() {
        let scope = stack.sites.element(successor.0).map_or(&[][..], |element| &element.scope);
        let (kind, name) = (successor.0.first_name(), successor.0.last_name());
        let rename = (1..=scope.len()).find_map(|depth| {
            let candidates = by_ending.get(&(kind, name.strip_prefix(&scope[..depth].join("_"))?))?;
            // An object's name is often among its values, so values are compared only to choose between several
            // candidates.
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
    renames.into_keys().map(|(from, to)| Rename::Scope { from, to }).collect()
}

/// Splits `prefix` into scope ids: those of `outer` and then the rest. If it does not begin with `outer`, it is one id.
fn ids_within(prefix: &str, outer: &[String]) -> Vec<String> {
    match prefix.strip_prefix(&format!("{}_", outer.join("_"))).filter(|_| !outer.is_empty()) {
        Some(own) => [outer, &[own.to_owned()]].concat(),
        None => vec![prefix.to_owned()],
    }
}

/// Scores how alike two units are: first the percentage of the new unit's values that the old unit has too, then the
/// number of words that their addresses share. `None` if they are too unlike.
fn likeness((from, old): &(&Address, &Unit), (to, new): &(&Address, &Unit)) -> Option<(usize, usize)> {
    let percent = |shared: usize, all: usize| (100 * shared).checked_div(all).unwrap_or(50);
    let values = percent(new.values.intersection(&old.values).count(), new.values.len());
    let parts = percent(new.parts.intersection(&old.parts).count(), new.parts.len());
    // Two keys of one block usually stand for two different things, so all values must match.
    let least = if old.is_instance && from.has_keys() && to.has_keys() { 100 } else { 50 };
    (values >= least && parts >= 50).then(|| (values, shared_words(&from.to_string(), &to.to_string())))
}

fn shared_words(first: &str, second: &str) -> usize {
    let [first, second] =
        [first, second].map(|text| HashSet::<&str>::from_iter(text.split(|c: char| !c.is_alphanumeric())));
    first.intersection(&second).count()
}

/// The candidate with the highest score, or `None` if there is a tie.
fn best<T, Score: Ord>(candidates: &[T], score: impl Fn(&T) -> Option<Score>) -> Option<&T> {
    let mut scored = Vec::from_iter(candidates.iter().filter_map(|it| Some((score(it)?, it))));
    scored.sort_by(|a, b| b.0.cmp(&a.0));
    match &scored[..] {
        [(first, _), (second, _), ..] if first == second => None,
        scored => scored.first().map(|(_, candidate)| *candidate),
    }
}
