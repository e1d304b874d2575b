//! The value of an expression that reads nothing and calls no function.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::number::{MAX_EXPONENT, Number, NumberError};
use super::value::{Constant, ConstantType};
use crate::note::Note;
use crate::tree::{Comparison, Expr, For, Logic, Operator, SPLAT_ITEM, Term, UnaryOperator};

/// For all the constants of a configuration together, since a few nested loops can run for ever.
const MAX_WORK: usize = 20_000_000;

pub enum Failure {
    /// The engines fail too, which they forgive in a branch that is not taken.
    Invalid(Note),
    /// The engines may find a value.
    Beyond(Note),
}

type Result<T> = std::result::Result<T, Failure>;

/// Works out constant expressions.
#[derive(Default)]
pub struct Evaluator {
    work: usize,
    /// What loops have bound, innermost last.
    scope: Vec<(String, Constant)>,
}

impl Evaluator {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Constant> {
        self.spend(1 + self.scope.len(), expr)?;
        let value = match &expr.term {
            Term::Null => Constant::Null(ConstantType::Any),
            Term::Bool(flag) => Constant::Bool(*flag),
            Term::Number(digits) => Constant::Number(Number::parse(digits).map_err(|error| no_number(expr, error))?),
            Term::Text(text) => Constant::text(text),
            Term::Name(name) => match self.scope.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) => value.clone(),
                None => return Err(invalid(expr, "a constant cannot refer to anything")),
            },
            Term::Call(_) => return Err(invalid(expr, "a constant cannot call a function")),
            Term::Template(parts) => {
                Constant::text(&parts.iter().map(|part| self.text(part)).collect::<Result<String>>()?)
            }
            Term::Joined(items) => {
                let items = self.keyed(items)?;
                Constant::text(&items.iter().filter_map(|(_, item)| item.to_text()).collect::<String>())
            }
            // The items have paid for themselves.
            Term::List(items) => {
                return Ok(Constant::Items(items.iter().map(|item| self.value(item)).collect::<Result<_>>()?, None));
            }
            Term::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((self.text(key)?, self.value(value)?)));
                return Ok(Constant::Entries(entries.collect::<Result<_>>()?, None));
            }
            Term::Attribute(parent, name) => match self.value(parent)? {
                parent @ Constant::Entries(..) => item(parent, &Constant::text(name), expr)?,
                _ => return Err(invalid(expr, "this has no attributes")),
            },
            Term::Index(parent, key) => item(self.value(parent)?, &self.value(key)?, expr)?,
            Term::Splat(source, path) => self.splat(source, path)?,
            Term::Unary(UnaryOperator::Negate, operand) => Constant::Number(self.number(operand)?.negated()),
            Term::Unary(UnaryOperator::Not, operand) => Constant::Bool(!self.flag(operand)?),
            Term::Binary(left, operator, right) => self.operation(left, *operator, right, expr)?,
            Term::Conditional(parts) => self.conditional(parts, expr)?,
            Term::For(each) => self.comprehension(each)?,
        };
        self.spend(value.size(), expr)?;
        Ok(value)
    }

    fn spend(&mut self, work: usize, expr: &Expr) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            Err(beyond(expr, "the constants take more work than the limit allows"))
        } else {
            Ok(())
        }
    }

    fn text(&mut self, expr: &Expr) -> Result<String> {
        self.value(expr)?.to_text().ok_or_else(|| invalid(expr, "this must be a string"))
    }

    fn flag(&mut self, expr: &Expr) -> Result<bool> {
        self.value(expr)?.to_bool().ok_or_else(|| invalid(expr, "this must be `true` or `false`"))
    }

    fn number(&mut self, expr: &Expr) -> Result<Number> {
        to_number(&self.value(expr)?, expr)
    }

    fn operation(&mut self, left: &Expr, operator: Operator, right: &Expr, whole: &Expr) -> Result<Constant> {
        Ok(Constant::Bool(match operator {
            Operator::Logic(logic) => self.logic(left, logic, right)?,
            Operator::Equal => self.value(left)?.equals(&self.value(right)?),
            Operator::NotEqual => !self.value(left)?.equals(&self.value(right)?),
            Operator::Comparison(comparison) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                match comparison {
                    Comparison::Less => left.compare(&right) == Ordering::Less,
                    Comparison::Greater => left.compare(&right) == Ordering::Greater,
                    Comparison::AtMost => left.compare(&right) == Ordering::Less || left.equals(&right),
                    Comparison::AtLeast => left.compare(&right) == Ordering::Greater || left.equals(&right),
                }
            }
            Operator::Arithmetic(arithmetic) => {
                let result = self.number(left)?.calculate(arithmetic, &self.number(right)?);
                return result.map(Constant::Number).map_err(|error| no_number(whole, error));
            }
        }))
    }

    /// Either side can decide alone, even if the other fails. A null decides as `false` does.
    fn logic(&mut self, left: &Expr, logic: Logic, right: &Expr) -> Result<bool> {
        let (decisive, mut is_decided, mut failure) = (logic == Logic::Or, false, None);
        for side in [left, right] {
            let no_bool = || invalid(side, "this must be `true` or `false`");
            match self.value(side) {
                Ok(Constant::Null(_)) if decisive => failure = Some(no_bool()),
                Ok(Constant::Null(_)) => is_decided = true,
                Ok(value) => is_decided |= value.to_bool().ok_or_else(no_bool)? == decisive,
                Err(Failure::Invalid(note)) if !matches!(side.term, Term::Binary(_, Operator::Arithmetic(_), _)) => {
                    failure = Some(Failure::Invalid(note));
                }
                Err(failure) => return Err(failure),
            }
        }
        failure.filter(|_| !is_decided).map_or(Ok(is_decided == decisive), Err)
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3], whole: &Expr) -> Result<Constant> {
        let (taken, other) = if self.flag(condition)? { (then, otherwise) } else { (otherwise, then) };
        let value = self.value(taken)?;
        let other_type = match self.value(other) {
            Ok(other) => other.ty(),
            Err(Failure::Invalid(_)) => {
                self.type_despite_failure(other).ok_or_else(|| beyond(other, "this result has a mistake in it"))?
            }
            Err(beyond) => return Err(beyond),
        };
        let ty = match (value.ty(), other_type) {
            (_, ConstantType::Any) => return Ok(value),
            (ConstantType::Any, ty) => ty,
            (own, other) => {
                ConstantType::unify(&[&own, &other]).ok_or_else(|| beyond(whole, "the results differ in type"))?
            }
        };
        // Each item of a collection may get a copy of the type.
        self.spend(ty.size().saturating_mul(value.ty().size()), whole)?;
        Ok(value.converted(&ty))
    }

    /// The type that the engines give an expression which fails, where that is certain.
    fn type_despite_failure(&mut self, expr: &Expr) -> Option<ConstantType> {
        match &expr.term {
            Term::Template(_) => Some(ConstantType::String),
            Term::Unary(UnaryOperator::Negate, _) | Term::Binary(_, Operator::Arithmetic(_), _) => {
                Some(ConstantType::Number)
            }
            Term::Unary(..) | Term::Binary(..) => Some(ConstantType::Bool),
            Term::Name(_) | Term::Call(_) => Some(ConstantType::Any),
            Term::Attribute(..) | Term::Index(..) => {
                let is_whole = expr.children().into_iter().all(|part| self.value(part).is_ok());
                let is_unknown = expr.parent().is_some_and(|parent| {
                    self.value(parent).is_err() && self.type_despite_failure(parent) == Some(ConstantType::Any)
                });
                (is_whole || is_unknown).then_some(ConstantType::Any)
            }
            _ => None,
        }
    }

    /// The items of a collection, each with its position or key.
    fn keyed(&mut self, collection: &Expr) -> Result<Vec<(Constant, Constant)>> {
        match self.value(collection)? {
            Constant::Items(items, _) => {
                Ok(items.into_iter().enumerate().map(|(at, it)| (Constant::Number(Number::of_index(at)), it)).collect())
            }
            Constant::Entries(entries, _) => {
                Ok(entries.into_iter().map(|(key, it)| (Constant::Text(key), it)).collect())
            }
            _ => Err(invalid(collection, "this is no collection")),
        }
    }

    fn with<T>(&mut self, bound: Vec<(String, Constant)>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.scope.len();
        self.scope.extend(bound);
        let result = work(self);
        self.scope.truncate(outer);
        result
    }

    fn comprehension(&mut self, each: &For) -> Result<Constant> {
        let (mut items, mut groups) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let collection = self.keyed(&each.collection)?;
        if collection.is_empty()
            && let Some(condition) = each.condition.as_ref()
        {
            // The engines check it even then, with items that are unknown.
            return Err(beyond(condition, "this condition has no item to be tried on"));
        }
        for (key, value) in collection {
            self.spend(each.value_name.len() + each.key_name.as_ref().map_or(0, String::len), &each.value)?;
            let bound =
                each.key_name.clone().map(|name| (name, key)).into_iter().chain([(each.value_name.clone(), value)]);
            self.with(bound.collect(), |this| {
                if !each.condition.as_ref().map_or(Ok(true), |condition| this.flag(condition))? {
                    return Ok(());
                }
                let Some(key) = &each.key else { return this.value(&each.value).map(|value| items.push(value)) };
                let group = groups.entry(this.text(key)?).or_default();
                group.push(this.value(&each.value)?);
                if group.len() > 1 && !each.is_grouped {
                    Err(invalid(key, "two items have the same key"))
                } else {
                    Ok(())
                }
            })?;
        }
        let entry = |(key, mut group): (String, Vec<Constant>)| {
            (key, if each.is_grouped { Constant::Items(group, None) } else { group.remove(0) })
        };
        Ok(match each.key {
            Some(_) => Constant::Entries(groups.into_iter().map(entry).collect(), None),
            None => Constant::Items(items, None),
        })
    }

    fn splat(&mut self, source: &Expr, path: &Expr) -> Result<Constant> {
        let (items, is_list) = match self.value(source)? {
            Constant::Items(items, ty) => (items, ty.is_some()),
            Constant::Null(ConstantType::Tuple(_) | ConstantType::List(_)) => {
                return Err(invalid(source, "this is null"));
            }
            Constant::Null(_) => (Vec::new(), false),
            single => (vec![single], false),
        };
        let results = items.into_iter().map(|it| self.with(vec![(SPLAT_ITEM.to_owned(), it)], |this| this.value(path)));
        let results = results.collect::<Result<Vec<_>>>()?;
        let ty = results.first().map(Constant::ty).filter(|ty| is_list && results.iter().all(|it| it.ty() == *ty));
        if is_list && ty.is_none() {
            return Err(beyond(source, "the type of this splat's items is not certain"));
        }
        Ok(Constant::Items(results, ty))
    }
}

fn item(collection: Constant, key: &Constant, expr: &Expr) -> Result<Constant> {
    let found = match collection {
        Constant::Items(items, _) => to_number(key, expr)?.to_index().and_then(|index| items.into_iter().nth(index)),
        Constant::Entries(mut entries, _) => key.to_text().and_then(|key| entries.remove(&key)),
        _ => None,
    };
    found.ok_or_else(|| invalid(expr, "there is no such item"))
}

fn to_number(value: &Constant, expr: &Expr) -> Result<Number> {
    match value {
        Constant::Number(number) => Ok(number.clone()),
        Constant::Text(text) => Number::parse(text).map_err(|error| no_number(expr, error)),
        _ => Err(no_number(expr, NumberError::Invalid)),
    }
}

fn no_number(expr: &Expr, error: NumberError) -> Failure {
    match error {
        NumberError::Invalid => invalid(expr, "this is no number"),
        NumberError::OutOfRange => {
            beyond(expr, &format!("this is infinite, or not between 1e-{MAX_EXPONENT} and 1e{MAX_EXPONENT}"))
        }
    }
}

fn invalid(expr: &Expr, message: &str) -> Failure {
    Failure::Invalid(expr.span.note(message))
}

fn beyond(expr: &Expr, message: &str) -> Failure {
    Failure::Beyond(expr.span.note(format_args!("{message}, so it is not worked out. Write the value here.")))
}
