//! The Rust types of values. `fits` and `unify` mirror the runtime's traits `Fits` and `Unify`.

#[cfg(test)]
mod tests;

use crate::model::{self, Layer, Leaf, Scalar, ShapeId};

#[derive(Clone, PartialEq, Eq)]
pub enum Ty {
    String,
    Number,
    Bool,
    Dynamic,
    Null,
    List(Box<Ty>),
    /// A `List` to Rust. Its keys are its values, which matters to loops.
    Set(Box<Ty>),
    Map(Box<Ty>),
    Object(Object),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Object {
    /// A handle, by the indexes of its crate and of its module there.
    Root(usize, usize),
    Shape(usize, ShapeId),
    /// From `object!`, by its name.
    Declared(String),
    UntypedModule,
}

impl Ty {
    /// What the getter of a member in the crate with index `krate` returns.
    pub fn of(ty: &model::Type, krate: usize) -> Self {
        let leaf = match ty.leaf {
            Leaf::Scalar(Scalar::String) => Self::String,
            Leaf::Scalar(Scalar::Number) => Self::Number,
            Leaf::Scalar(Scalar::Bool) => Self::Bool,
            Leaf::Scalar(Scalar::Dynamic) => Self::Dynamic,
            Leaf::Shape(_, shape) => Self::Object(Object::Shape(krate, shape)),
        };
        ty.visible_layers().iter().rev().fold(leaf, |item, layer| match layer {
            Layer::List => item.list(),
            Layer::Set => item.set(),
            Layer::Map => item.map(),
        })
    }

    pub fn list(self) -> Self {
        Self::List(self.into())
    }

    pub fn set(self) -> Self {
        Self::Set(self.into())
    }

    pub fn map(self) -> Self {
        Self::Map(self.into())
    }

    pub fn list_item(&self) -> Option<&Self> {
        if let Self::List(item) | Self::Set(item) = self { Some(item) } else { None }
    }

    pub fn map_item(&self) -> Option<&Self> {
        if let Self::Map(item) = self { Some(item) } else { None }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    /// Whether it passes for a map where a function takes any, as the runtime's `Keyed` has it.
    pub fn is_keyed(&self) -> bool {
        matches!(self, Self::Dynamic | Self::Map(_) | Self::Object(_))
    }

    pub fn fits(&self, expected: &Self) -> bool {
        match (self, expected) {
            (Self::Null, _) | (_, Self::Dynamic) | (Self::Number, Self::String) => true,
            (Self::List(item) | Self::Set(item), Self::List(expected) | Self::Set(expected))
            | (Self::Map(item), Self::Map(expected)) => item.fits(expected),
            (Self::Dynamic, Self::Object(_)) => true,
            (Self::Dynamic, Self::List(item) | Self::Set(item) | Self::Map(item)) => {
                matches!(**item, Self::Dynamic | Self::Object(_))
            }
            _ => self == expected,
        }
    }

    /// The type that both share. Unlike the runtime, it does not let a number pass for a string.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Null, only) | (only, Self::Null) => Some(only.clone()),
            (Self::Dynamic, _) | (_, Self::Dynamic) => Some(Self::Dynamic),
            // The engine makes a set of a tuple, which is what a list beside a set nearly always is.
            (Self::Set(first), Self::List(second) | Self::Set(second)) | (Self::List(first), Self::Set(second)) => {
                first.unify(second).map(Self::set)
            }
            (Self::List(first), Self::List(second)) => first.unify(second).map(Self::list),
            (Self::Map(first), Self::Map(second)) => first.unify(second).map(Self::map),
            _ => (self == other).then(|| self.clone()),
        }
    }

    pub fn common<'a>(types: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        types.into_iter().try_fold(Self::Null, |common, ty| common.unify(ty))
    }

    /// The nearest type that a cast can name without an import, and that still fits this one.
    pub fn nameable(&self) -> Self {
        match self {
            Self::List(item) => item.nameable().list(),
            Self::Set(item) => item.nameable().set(),
            Self::Map(item) => item.nameable().map(),
            Self::Null | Self::Object(Object::Root(..) | Object::Shape(..) | Object::UntypedModule) => Self::Dynamic,
            _ => self.clone(),
        }
    }

    /// How a turbofish names [`nameable`](Self::nameable).
    pub fn name(&self) -> String {
        match self {
            Self::String => "String".to_owned(),
            Self::Number => "Number".to_owned(),
            Self::Bool => "bool".to_owned(),
            Self::List(item) => format!("Vec<{}>", item.name()),
            Self::Set(item) => format!("BTreeSet<{}>", item.name()),
            Self::Map(item) => format!("BTreeMap<String, {}>", item.name()),
            Self::Object(Object::Declared(name)) => name.clone(),
            Self::Dynamic | Self::Null | Self::Object(_) => "Dynamic".to_owned(),
        }
    }

    /// How a `let` names it, unless it holds objects.
    pub fn annotation(&self) -> Option<String> {
        match self {
            Self::List(item) | Self::Set(item) => Some(format!("List<{}>", item.annotation()?)),
            Self::Map(item) => Some(format!("Map<{}>", item.annotation()?)),
            Self::Null | Self::Object(_) => None,
            _ => Some(format!("Token<{}>", self.name())),
        }
    }
}
