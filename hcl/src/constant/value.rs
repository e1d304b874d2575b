//! Values that are known, their types, and the engines' conversions between them.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::number::Number;
use crate::span::Span;
use crate::tree::{Expr, Term};

#[derive(Clone)]
pub enum Constant {
    Null(ConstantType),
    Bool(bool),
    Number(Number),
    Text(String),
    /// A tuple, or with the type of its items a list.
    Items(Vec<Constant>, Option<ConstantType>),
    /// An object, or with the type of its values a map.
    Entries(BTreeMap<String, Constant>, Option<ConstantType>),
}

#[derive(Clone, PartialEq, Eq)]
pub enum ConstantType {
    /// Of a bare `null`.
    Any,
    Bool,
    Number,
    String,
    Tuple(Vec<ConstantType>),
    List(Box<ConstantType>),
    Object(BTreeMap<String, ConstantType>),
    Map(Box<ConstantType>),
}

impl Constant {
    /// The engines normalize all text.
    pub fn text(text: &str) -> Self {
        Self::Text(text.nfc().collect())
    }

    pub fn ty(&self) -> ConstantType {
        match self {
            Self::Null(ty) => ty.clone(),
            Self::Bool(_) => ConstantType::Bool,
            Self::Number(_) => ConstantType::Number,
            Self::Text(_) => ConstantType::String,
            Self::Items(_, Some(item)) => ConstantType::List(item.clone().into()),
            Self::Items(items, None) => ConstantType::Tuple(items.iter().map(Self::ty).collect()),
            Self::Entries(_, Some(value)) => ConstantType::Map(value.clone().into()),
            Self::Entries(entries, None) => {
                ConstantType::Object(entries.iter().map(|(key, value)| (key.clone(), value.ty())).collect())
            }
        }
    }

    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Number(number) => Some(number.to_string()),
            Self::Bool(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    pub fn to_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Text(text) if matches!(text.as_str(), "true" | "1" | "false" | "0") => {
                Some(text.starts_with(['t', '1']))
            }
            _ => None,
        }
    }

    pub fn equals(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Null(_), Self::Null(_))) || (self.ty() == other.ty() && self.matches(other))
    }

    /// Whether it equals a value of the same type.
    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null(_), Self::Null(_)) => true,
            (Self::Bool(first), Self::Bool(second)) => first == second,
            (Self::Number(first), Self::Number(second)) => first.equals(second),
            (Self::Text(first), Self::Text(second)) => first == second,
            (Self::Items(first, _), Self::Items(second, _)) => {
                first.len() == second.len() && first.iter().zip(second).all(|(first, second)| first.matches(second))
            }
            (Self::Entries(first, _), Self::Entries(second, _)) => {
                first.keys().eq(second.keys()) && first.values().zip(second.values()).all(|(a, b)| a.matches(b))
            }
            _ => false,
        }
    }

    /// As a `target`, which [`ConstantType::unify`] has found for it.
    pub fn converted(self, target: &ConstantType) -> Self {
        match (self, target) {
            (Self::Null(_), _) => Self::Null(target.clone()),
            (Self::Items(items, _), ConstantType::List(ty)) => {
                Self::Items(items.into_iter().map(|item| item.converted(ty)).collect(), Some((**ty).clone()))
            }
            (Self::Items(items, _), ConstantType::Tuple(types)) => {
                Self::Items(items.into_iter().zip(types).map(|(item, ty)| item.converted(ty)).collect(), None)
            }
            (Self::Entries(entries, _), ConstantType::Map(ty)) => {
                let entries = entries.into_iter().map(|(key, value)| (key, value.converted(ty)));
                Self::Entries(entries.collect(), Some((**ty).clone()))
            }
            (Self::Entries(entries, _), ConstantType::Object(types)) => {
                let entries = entries.into_iter().zip(types.values()).map(|((key, it), ty)| (key, it.converted(ty)));
                Self::Entries(entries.collect(), None)
            }
            (value, ConstantType::String) => value.to_text().map_or(value, Self::Text),
            (value, _) => value,
        }
    }

    fn children(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        match self {
            Self::Items(items, _) => Box::new(items.iter()),
            Self::Entries(entries, _) => Box::new(entries.values()),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// Roughly what it costs to copy, compare or print.
    pub fn size(&self) -> usize {
        let own = match self {
            Self::Number(_) => 100,
            Self::Text(text) => text.len(),
            Self::Null(ty) | Self::Items(_, Some(ty)) => ty.size(),
            Self::Entries(entries, ty) => {
                entries.keys().map(String::len).chain(ty.as_ref().map(ConstantType::size)).sum()
            }
            Self::Bool(_) | Self::Items(_, None) => 0,
        };
        1 + own + self.children().map(Self::size).sum::<usize>()
    }

    /// Whether a literal can have its very type. None is a list, a map, or a null of some type.
    pub fn has_literal_type(&self) -> bool {
        !matches!(self, Self::Items(_, Some(_)) | Self::Entries(_, Some(_)))
            && !matches!(self, Self::Null(ty) if *ty != ConstantType::Any)
            && self.children().all(Self::has_literal_type)
    }

    pub fn literal(&self, span: &Span) -> Expr {
        let term = match self {
            Self::Null(_) => Term::Null,
            Self::Bool(flag) => Term::Bool(*flag),
            Self::Number(number) => Term::Number(number.to_string()),
            Self::Text(text) => Term::Text(text.clone()),
            Self::Items(items, _) => Term::List(items.iter().map(|item| item.literal(span)).collect()),
            Self::Entries(entries, _) => Term::Object(
                entries.iter().map(|(key, value)| (Term::Text(key.clone()).at(span), value.literal(span))).collect(),
            ),
        };
        term.at(span)
    }
}

impl ConstantType {
    /// The type that values of all `types` are converted to.
    ///
    /// A bare `null` beside a collection has none here, though the engines find one for some such cases.
    pub fn unify(types: &[&Self]) -> Option<Self> {
        let first = *types.first()?;
        if types.iter().all(|ty| *ty == first) {
            return Some(first.clone());
        }
        if types.iter().all(|ty| matches!(ty, Self::Any | Self::Bool | Self::Number | Self::String)) {
            let has = |ty: &Self| types.contains(&ty);
            return match (has(&Self::String), has(&Self::Number), has(&Self::Bool)) {
                (true, ..) => Some(Self::String),
                (_, true, true) => None,
                (_, has_number, _) => Some(if has_number { Self::Number } else { Self::Bool }),
            };
        }
        let inner: Vec<_> = types.iter().map(|ty| ty.inner()).collect();
        let columns = (0..inner[0].len()).map(|at| Self::unify(&inner.iter().map(|it| it[at]).collect::<Vec<_>>()));
        let common = || Self::unify(&inner.concat()).map(Box::new);
        match first {
            Self::Tuple(items) if types.iter().all(|ty| matches!(ty, Self::Tuple(it) if it.len() == items.len())) => {
                columns.collect::<Option<_>>().map(Self::Tuple)
            }
            Self::Object(own) if types.iter().all(|ty| matches!(ty, Self::Object(it) if it.keys().eq(own.keys()))) => {
                own.keys()
                    .zip(columns)
                    .map(|(key, ty)| Some((key.clone(), ty?)))
                    .collect::<Option<_>>()
                    .map(Self::Object)
            }
            _ if types.iter().all(|ty| matches!(ty, Self::Tuple(_) | Self::List(_))) => common().map(Self::List),
            _ if types.iter().all(|ty| matches!(ty, Self::Object(_) | Self::Map(_))) => common().map(Self::Map),
            _ => None,
        }
    }

    fn inner(&self) -> Vec<&Self> {
        match self {
            Self::Any | Self::Bool | Self::Number | Self::String => Vec::new(),
            Self::List(only) | Self::Map(only) => vec![only],
            Self::Tuple(items) => items.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
        }
    }

    pub fn size(&self) -> usize {
        let keys = if let Self::Object(attributes) = self { attributes.keys().map(String::len).sum() } else { 0 };
        1 + keys + self.inner().into_iter().map(Self::size).sum::<usize>()
    }
}
