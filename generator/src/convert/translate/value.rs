//! Code with its type, and the conversions that Terraform makes without being asked.

use super::Translator;
use crate::convert::rust::{Code, Part, Style};
use crate::convert::types::Ty;
use crate::hcl::tree::{Expr, Term, number_literal};

#[derive(Clone)]
pub struct Value {
    pub code: Code,
    pub ty: Ty,
}

impl Value {
    pub fn new(code: Code, ty: Ty) -> Self {
        Self { code, ty }
    }

    pub fn named(name: &str, ty: Ty) -> Self {
        Self::new(Code::Name(name.to_owned()), ty)
    }

    pub fn dynamic(self) -> Self {
        if self.ty == Ty::Dynamic { self } else { Self::new(self.code.dynamic(), Ty::Dynamic) }
    }

    /// As something that has methods.
    pub fn receiver(self) -> Code {
        match self.code {
            Code::Null => self.code.dynamic(),
            code if code.is_literal() => Code::call(format!("Token::<{}>::of", self.ty.name()), [code.settled()]),
            code => code.pinned(),
        }
    }
}

impl Translator<'_> {
    /// For a parameter that takes `expected` or null.
    pub(super) fn argument(&mut self, expr: &Expr, expected: &Ty) -> Code {
        plain(self.converted(expr, expected).code).settled().borrowed()
    }

    /// For a parameter that takes `expected`, but not `Null`.
    pub(super) fn required_argument(&mut self, expr: &Expr, expected: &Ty) -> Code {
        plain(self.operand(expr, expected).code).settled().borrowed()
    }

    /// A value that fits `expected` and is not `Null`.
    pub(super) fn operand(&mut self, expr: &Expr, expected: &Ty) -> Value {
        let value = self.converted(expr, expected);
        if value.ty == Ty::Null { self.coerce(value.dynamic(), expected) } else { value }
    }

    /// Collections that are written out are converted item by item, and literals on the spot.
    fn converted(&mut self, expr: &Expr, expected: &Ty) -> Value {
        let literal = match (&expr.term, expected) {
            (Term::List(items), Ty::List(item) | Ty::Set(item)) => {
                let parts = self.items(items, |this, it| this.converted(it, item));
                return self.fitting_group(Style::List, parts, expected);
            }
            (Term::Object(entries), Ty::Map(item)) => {
                let parts = self.entries(entries, |this, it| this.converted(it, item));
                return self.fitting_group(Style::Map, parts, expected);
            }
            (Term::Bool(flag), Ty::String) => Some(Term::Text(flag.to_string())),
            (Term::Text(text), Ty::Bool) if text == "1" || text == "0" => Some(Term::Bool(text == "1")),
            (Term::Text(text), Ty::Bool) => text.parse().ok().map(Term::Bool),
            (Term::Text(text), Ty::Number) => number_literal(text).map(Term::Number),
            _ => None,
        };
        let value = self.expression(literal.map(|term| term.at(&expr.span)).as_ref().unwrap_or(expr), expected);
        self.coerce(value, expected)
    }

    fn fitting_group(&mut self, style: Style, parts: Vec<(Part, Ty)>, expected: &Ty) -> Value {
        let is_text = |ty: &Ty| matches!(ty, Ty::String | Ty::Number | Ty::Null);
        if parts.iter().all(|(_, ty)| is_text(ty)) && parts.iter().any(|(_, ty)| *ty == Ty::String) {
            // The macros let a number pass for a string.
            return group(style, parts.into_iter().map(|(part, _)| (part, Ty::String)).collect(), true);
        }
        self.coerce(group(style, parts, true), expected)
    }

    pub(super) fn coerce(&mut self, value: Value, expected: &Ty) -> Value {
        let is_tree = match &value.code {
            Code::Group(Style::List, parts) => parts.iter().any(|part| matches!(part.value, Code::Group(..))),
            code => matches!(code, Code::Group(..)),
        };
        match expected {
            Ty::Dynamic | Ty::Object(_) if is_tree => value.dynamic(),
            _ if value.ty.fits(expected) => value,
            Ty::Object(_) => value.dynamic(),
            _ => self.cast(value, expected),
        }
    }

    /// Converts a string, a number or a bool as the engine would. Other types are only asserted.
    pub(super) fn cast(&mut self, value: Value, ty: &Ty) -> Value {
        // A cast to a list would put a set in order.
        let ty = if let (Ty::Set(_), Ty::List(item)) = (&value.ty, ty) { &Ty::Set(item.clone()) } else { ty };
        match ty.nameable() {
            Ty::Dynamic => value.dynamic(),
            ty => Value::new(self.reference_method(value, &format!("cast::<{}>", ty.name()), Vec::new()), ty),
        }
    }

    /// Calls a method of the trait `Reference`, which a getter of the same name would hide.
    pub(super) fn reference_method(&self, value: Value, method: &str, mut arguments: Vec<Code>) -> Code {
        let name = method.split(':').next().unwrap_or_default();
        if self.crates.getters(&value.ty).iter().all(|field| field.method != name) {
            return value.receiver().method(method, arguments);
        }
        arguments.insert(0, value.receiver().reference());
        Code::call(format!("Reference::{method}"), arguments)
    }
}

/// `list!` or `map!` if the parts share a type, and `value!` otherwise. One that `must_be_typed` gets dynamic items.
pub fn group(style: Style, parts: Vec<(Part, Ty)>, must_be_typed: bool) -> Value {
    let common = Ty::common(parts.iter().map(|(_, ty)| ty));
    let mut parts: Vec<_> = parts.into_iter().map(|(part, _)| part).collect();
    let item = match common {
        Some(item) if must_be_typed || item != Ty::Dynamic => item,
        None if must_be_typed => {
            // Whatever follows a dynamic item may have any type.
            parts[0].value = parts[0].value.clone().dynamic();
            Ty::Dynamic
        }
        _ => return Value::new(Code::Group(style, parts).dynamic(), Ty::Dynamic),
    };
    Value::new(Code::Group(style, parts), if style == Style::Map { item.map() } else { item.list() })
}

/// Where only strings are written out, a plain array does.
fn plain(code: Code) -> Code {
    let is_text = |code: &Code| matches!(code, Code::Text { .. });
    match code {
        Code::Group(Style::List | Style::Map, parts)
            if !parts.is_empty() && parts.iter().all(|part| is_text(&part.value) && part.key.iter().all(is_text)) =>
        {
            Code::Group(Style::Array, parts)
        }
        code => code,
    }
}
