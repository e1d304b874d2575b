//! The parts of a value that expressions use. Only those cross to another stack.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::tree::quoting::quoted;

/// What lies deeper than this is used whole.
const MAX_DEPTH: usize = 16;

/// Which parts of a value are used. The default uses nothing except whether the value is null.
#[derive(Clone, Default, PartialEq)]
pub struct Usage {
    pub is_whole: bool,
    /// The usage of single parts, by attribute, key or position.
    pub named: BTreeMap<Arc<str>, Usage>,
    /// What is used of every item, beside what `named` says.
    pub each: Option<Box<Usage>>,
    /// Whether a loop reads the keys. The keys of a set are its items.
    pub reads_keys: bool,
    /// Whether the value must stay a collection of the same kind with the same keys. That matters since the result of a
    /// splat or of `keys` has a different type for a list than for a tuple, and for a map than for an object.
    pub keeps_type: bool,
    /// Whether the engine converts this value and another to one type.
    pub is_unified: bool,
    /// How many levels deep it matters which parts are marked sensitive. It matters when `nonsensitive` is used, which
    /// removes only the outermost mark.
    pub mark_levels: usize,
}

impl Usage {
    pub fn whole() -> Self {
        Self { is_whole: true, ..Self::default() }
    }

    /// The usage of an operand from which this value is made in some unknown way.
    pub fn of_operand(&self) -> Self {
        Self { mark_levels: self.mark_levels, ..Self::whole() }
    }

    /// The usage of a container that holds this value under `name`. With `None`, the value may be any of its items.
    pub fn under(self, name: Option<&str>) -> Self {
        let mark_levels = if self.mark_levels == 0 { 0 } else { MAX_DEPTH.min(self.mark_levels + 1) };
        let mut outer = Self { mark_levels, ..Self::default() };
        match name {
            _ if self.depth() == MAX_DEPTH => outer.of_operand(),
            Some(name) => {
                outer.named.insert(name.into(), self);
                outer
            }
            None => Self { is_whole: self.is_whole, each: Some(self.into()), ..outer },
        }
    }

    /// The usage of the item under `name`. With `None`, the usage of an item whose key is unknown.
    pub fn item(&self, name: Option<&str>) -> Self {
        let mut item = Self { is_whole: self.is_whole, mark_levels: self.mark_levels, ..Self::default() };
        match name {
            Some(name) => item.add(self.named.get(name).unwrap_or(&Self::default())),
            None => self.named.values().for_each(|named| item.add(named)),
        }
        if let Some(each) = &self.each {
            item.add(each);
        }
        item
    }

    /// The usage of a collection that has the same items as this one, in other places.
    pub fn of_same_items(&self) -> Self {
        if self.is_whole {
            return self.of_operand();
        }
        Self { keeps_type: self.keeps_type, is_unified: self.is_unified, ..self.item(None).under(None) }
    }

    /// The usage of the argument of `nonsensitive`.
    pub fn uncovered(&self) -> Self {
        Self { mark_levels: self.mark_levels.max(self.depth()).max(1), ..self.clone() }
    }

    pub fn add(&mut self, other: &Self) {
        self.is_whole |= other.is_whole;
        self.reads_keys |= other.reads_keys;
        self.keeps_type |= other.keeps_type;
        self.is_unified |= other.is_unified;
        self.mark_levels = self.mark_levels.max(other.mark_levels);
        for (name, usage) in &other.named {
            self.named.entry(name.clone()).or_default().add(usage);
        }
        if let Some(usage) = &other.each {
            self.each.get_or_insert_default().add(usage);
        }
    }

    /// Whether [adding](Self::add) `other` would change nothing. It takes time only for the parts of `other`.
    pub fn includes(&self, other: &Self) -> bool {
        let flags = |usage: &Self| [usage.is_whole, usage.reads_keys, usage.keeps_type, usage.is_unified];
        flags(self).into_iter().zip(flags(other)).all(|(own, other)| own || !other)
            && self.mark_levels >= other.mark_levels
            && other.named.iter().all(|(name, other)| self.named.get(name).is_some_and(|own| own.includes(other)))
            && other.each.as_ref().is_none_or(|other| self.each.as_ref().is_some_and(|own| own.includes(other)))
    }

    /// Whether it names an item by what may be its position in a list.
    pub fn names_position(&self) -> bool {
        self.named.keys().any(|name| name.parse::<usize>().is_ok())
    }

    /// Like [`names_position`](Self::names_position), at any depth.
    pub fn names_position_within(&self) -> bool {
        self.names_position() || self.inner().any(Self::names_position_within)
    }

    fn inner(&self) -> impl Iterator<Item = &Self> {
        self.named.values().chain(self.each.as_deref())
    }

    fn depth(&self) -> usize {
        self.inner().map(|inner| inner.depth() + 1).max().unwrap_or(0)
    }
}

/// Text that tells any two projections apart, and is empty for a whole value. An output's name holds its hash, so a
/// change here renames outputs.
impl fmt::Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_whole {
            return Ok(());
        }
        let flags = [self.reads_keys, self.keeps_type, self.is_unified].map(u8::from);
        write!(formatter, "{{{}{}{}", flags[0], flags[1], flags[2])?;
        for (name, usage) in &self.named {
            write!(formatter, ",{}{usage}", quoted(name))?;
        }
        if let Some(each) = &self.each {
            write!(formatter, ",*{each}")?;
        }
        write!(formatter, "}}")
    }
}
