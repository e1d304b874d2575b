//! What the preview sees of a value.

/// A value as the preview sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Seen<T> {
    /// The engines will work out this value from the configuration.
    Known(T),
    /// It is null, or an optional argument that is not set.
    Unset,
    /// A provider computes it, or it depends on something else that the preview was not given.
    Unknown,
}

impl<T> Seen<T> {
    /// The value, if it is known.
    pub fn known(self) -> Option<T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    /// The value.
    ///
    /// # Panics
    ///
    /// If it is unset or unknown.
    #[track_caller]
    pub fn unwrap(self) -> T {
        match self {
            Self::Known(value) => value,
            Self::Unset => panic!("the value is not set"),
            Self::Unknown => {
                panic!("the value is unknown; give the preview the variable or the assumed value that it needs")
            }
        }
    }

    /// Whether it is known.
    pub fn is_known(&self) -> bool {
        matches!(self, Self::Known(_))
    }

    /// Whether it is known, and equals `expected`: `name.is("web")`, or `size.is(Number::from(16))`.
    pub fn is<Other>(&self, expected: Other) -> bool
    where
        T: PartialEq<Other>,
    {
        matches!(self, Self::Known(value) if *value == expected)
    }

    /// Whether it is known, and `holds` for it.
    pub fn is_known_and(self, holds: impl FnOnce(T) -> bool) -> bool {
        self.known().is_some_and(holds)
    }

    /// Changes a known value.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Seen<U> {
        match self {
            Self::Known(value) => Seen::Known(change(value)),
            Self::Unset => Seen::Unset,
            Self::Unknown => Seen::Unknown,
        }
    }
}
