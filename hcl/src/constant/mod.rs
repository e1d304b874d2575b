//! Constant expressions, such as a default of `60 * 60`, as the literals that they come to.

mod evaluate;
mod number;
mod value;

pub use self::evaluate::Evaluator;
use self::evaluate::Failure;
use self::value::Constant;
use super::tree::{Expr, MAX_NESTING, Term};
use crate::note::Note;

/// A constant as a literal.
pub struct Folded {
    pub literal: Expr,
    /// A conditional can make a list or a map, or give a null a type, which no literal can.
    pub keeps_type: bool,
}

impl Evaluator {
    /// What is literal already stays as it was written.
    pub fn fold(&mut self, expr: &Expr) -> Result<Folded, Note> {
        let mut keeps_type = true;
        let mut part = |part: &Expr| {
            self.fold(part).map(|folded| {
                keeps_type &= folded.keeps_type;
                folded.literal
            })
        };
        let term = match &expr.term {
            Term::Null | Term::Bool(_) | Term::Number(_) | Term::Text(_) => expr.term.clone(),
            Term::List(items) => Term::List(items.iter().map(part).collect::<Result<_, _>>()?),
            Term::Object(entries) if entries.iter().all(|(key, _)| key.text().is_some()) => {
                let entries = entries.iter().map(|(key, value)| Ok((key.clone(), part(value)?)));
                Term::Object(entries.collect::<Result<_, Note>>()?)
            }
            _ => {
                let constant = self.constant(expr)?;
                let literal = constant.literal(&expr.span);
                if literal.height() > MAX_NESTING {
                    return Err(expr
                        .span
                        .note(format_args!("its value nests deeper than {MAX_NESTING} levels, the limit")));
                }
                return Ok(Folded { literal, keeps_type: constant.has_literal_type() });
            }
        };
        Ok(Folded { literal: term.at(&expr.span), keeps_type })
    }

    /// The value as a string, if it is a constant that the engines take for one.
    pub fn constant_text(&mut self, expr: &Expr) -> Option<String> {
        expr.text().map(str::to_owned).or_else(|| self.constant(expr).ok()?.to_text())
    }

    /// The value as a bool, if it is a constant that the engines take for one.
    pub fn constant_flag(&mut self, expr: &Expr) -> Option<bool> {
        self.constant(expr).ok()?.to_bool()
    }

    fn constant(&mut self, expr: &Expr) -> Result<Constant, Note> {
        self.value(expr).map_err(|(Failure::Invalid(note) | Failure::Beyond(note))| note)
    }
}
