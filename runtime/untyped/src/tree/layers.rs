//! The collections around a value, as far as they are known.

/// A sort of collection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    List = 1,
    Set = 2,
    Map = 3,
}

/// The collections around a value, as two bits for each, with the outermost in the lowest bits. For example,
/// `map(set(string))` has the layers map, set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layers(u64);

impl Layers {
    /// No collection.
    pub const NONE: Self = Self(0);

    /// The outermost collection.
    pub const fn outer(self) -> Option<Collection> {
        match self.0 & 3 {
            1 => Some(Collection::List),
            2 => Some(Collection::Set),
            3 => Some(Collection::Map),
            _ => None,
        }
    }

    /// The layers of one item.
    pub const fn inner(self) -> Self {
        Self(self.0 >> 2)
    }

    /// Adds an outermost layer.
    pub const fn inside(self, outer: Collection) -> Self {
        Self(self.0 << 2 | outer as u64)
    }

    /// The outer layers that both have.
    pub fn shared(self, other: Self) -> Self {
        match self.outer().filter(|outer| other.outer() == Some(*outer)) {
            Some(outer) => self.inner().shared(other.inner()).inside(outer),
            None => Self::NONE,
        }
    }

    /// Adds an innermost layer. A layer past the 32nd is not recorded, which at worst causes a needless `tolist`.
    pub const fn around(self, innermost: Collection) -> Self {
        let used = (u64::BITS - self.0.leading_zeros()).next_multiple_of(2);
        if used < u64::BITS { Self(self.0 | (innermost as u64) << used) } else { self }
    }
}
