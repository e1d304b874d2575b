//! Values that a test assumes in place of a provider's.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};

use terrabind::__preview::tree::body::Site;
use terrabind_hcl::tree::{Expr, SPLAT_ITEM, Term};
use terrabind_hcl::value::{Data, Key, Part, Stop, Type, Unknown, Value};

use super::expansion::suffix;

#[derive(Default)]
pub struct Assumptions {
    all: Vec<Assumption>,
    /// The assumptions by each leading part of their path: an assumption's position in `all`, and how many steps that
    /// part has.
    by_address: HashMap<String, Vec<(usize, usize)>>,
}

struct Assumption {
    /// The number of the test's input that it comes from.
    number: usize,
    path: Vec<Step>,
    value: Value,
    site: Site,
    is_used: AtomicBool,
}

#[derive(Clone)]
enum Step {
    Name(Key),
    Index(Value),
}

/// An assumption that does not fit, with the reason.
pub struct Misfit(pub Site, pub String);

const NO_PLACE: &str = "this is no attribute of an instance; assume one attribute, or a whole block";

impl Assumptions {
    /// Adds the assumption that `place` has `value`. `place` is a path, or a loop that takes one path from each
    /// instance.
    pub fn add(&mut self, number: usize, place: &Expr, value: &Value, site: Site) -> Result<(), &'static str> {
        let (instances, within, item) = match &place.term {
            Term::Splat(instances, within) => (&**instances, &**within, SPLAT_ITEM),
            Term::For(each) if each.condition.is_none() => (&each.collection, &each.value, each.value_name.as_str()),
            _ => {
                self.push(number, steps(place).ok_or(NO_PLACE)?, value.clone(), site);
                return Ok(());
            }
        };
        let (instances, within) = steps(instances).zip(steps(within)).ok_or(NO_PLACE)?;
        if !matches!(&within[0], Step::Name(name) if &**name == item) {
            return Err(NO_PLACE);
        }
        for (key, value) in value.pairs().ok_or("give one value for each instance")? {
            self.push(number, [&instances[..], &[Step::Index(key)], &within[1..]].concat(), value, site);
        }
        Ok(())
    }

    fn push(&mut self, number: usize, path: Vec<Step>, value: Value, site: Site) {
        let mut address = String::new();
        for (at, step) in path.iter().enumerate() {
            match step {
                Step::Name(name) => address.extend([if at > 0 { "." } else { "" }, name]),
                Step::Index(key) => address += &suffix(key),
            }
            if matches!(path.get(at + 1), Some(Step::Name(_))) {
                self.by_address.entry(address.clone()).or_default().push((self.all.len(), at + 1));
            }
        }
        self.all.push(Assumption { number, path, value, site, is_used: false.into() });
    }

    /// The numbers of the inputs whose assumptions have all been applied to an instance.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        let inputs = self.all.chunk_by(|first, second| first.number == second.number);
        inputs.filter(|input| input.iter().all(|it| it.is_used.load(Ordering::Relaxed))).map(|input| input[0].number)
    }

    /// Puts the values that are assumed for the instance at `address` into its `value`. With `only`, `value` is just
    /// that attribute of the instance.
    pub fn apply(&self, address: &str, only: Option<&str>, mut value: Value) -> Result<Value, Misfit> {
        for (position, length) in self.by_address.get(address).into_iter().flatten() {
            let assumption = &self.all[*position];
            let path = match (&assumption.path[*length..], only) {
                ([Step::Name(name), rest @ ..], Some(only)) if &**name == only => rest,
                (_, Some(_)) => continue,
                (path, None) => path,
            };
            assumption.is_used.store(true, Ordering::Relaxed);
            value = replaced(&value, path, &assumption.value).map_err(|reason| Misfit(assumption.site, reason))?;
        }
        Ok(value)
    }
}

fn steps(path: &Expr) -> Option<Vec<Step>> {
    let (parent, step) = match &path.term {
        Term::Name(name) => return Some(vec![Step::Name(name.as_str().into())]),
        Term::Attribute(parent, name) => (parent, Step::Name(name.as_str().into())),
        Term::Index(parent, key) => {
            (parent, Step::Index(super::constant(key).ok().filter(|it| it.to_text().is_some())?))
        }
        // A conversion such as `tostring(PLACE)` names the same place.
        _ => {
            return ["tostring", "tonumber", "tobool", "toset", "tolist"]
                .iter()
                .find_map(|name| steps(path.arguments_of(name)?.first()?));
        }
    };
    Some([steps(parent)?, vec![step]].concat())
}

/// A copy of `whole` in which the part at `path` is replaced by `assumed`.
fn replaced(whole: &Value, path: &[Step], assumed: &Value) -> Result<Value, String> {
    let Some((step, rest)) = path.split_first() else {
        return match assumed.convert(&wanted_type(&whole.ty())) {
            _ if whole.is_wholly_known() => {
                Err("the preview knows this value already, so it cannot be assumed".to_owned())
            }
            Ok(assumed) => Ok(assumed.marked(whole.all_marks())),
            Err(Stop::Invalid(message)) => Err(message),
            Err(_) => Ok(assumed.clone().marked(whole.all_marks())),
        };
    };
    let key = match step {
        Step::Name(name) => name.clone(),
        Step::Index(key) => key.to_text().unwrap_or_default(),
    };
    let old =
        whole.unmarked().index(&key.clone().into()).map_err(|_| format!("the instance has nothing under `{key}`"))?;
    let new = replaced(&old, rest, assumed)?;
    let changed = match &whole.data {
        Data::Unknown(unknown) => {
            let mut partly = Unknown::clone(unknown);
            let mut known = if let Part::Attributes(known) = partly.part { known } else { BTreeMap::new() };
            known.insert(key, new);
            (partly.part, partly.pending) = (Part::Attributes(known), None);
            partly.into()
        }
        Data::Entries(entries) => {
            let mut keys = entries.keys();
            whole.with_parts(|part| if keys.next() == Some(&key) { &new } else { part }.clone())
        }
        _ => {
            let mut positions = 0_usize..;
            whole.with_parts(|part| if positions.next() == key.parse().ok() { &new } else { part }.clone())
        }
    };
    Ok(changed.marked(whole.marks))
}

/// The type to which an assumed value is converted when it replaces a value of the type `ty`.
fn wanted_type(ty: &Type) -> Type {
    if ty.contains(&Type::Open) { Type::Dynamic } else { ty.clone() }
}
