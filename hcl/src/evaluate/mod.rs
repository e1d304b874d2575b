//! Works out expressions as the engines do.
//!
//! A result is known only where both engines are certain to agree with it, and an evaluation fails only where both
//! fail. Everything else is an unknown value.

#[cfg(feature = "functions")]
mod calls;
mod conditional;
mod loops;
mod operators;
#[cfg(feature = "functions")]
mod render;
mod template;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use crate::span::Span;
use crate::tree::{Expr, MAX_NESTING, Term};
use crate::value::{Key, Marks, Number, Outcome, Pending, Stop, Type, Unknown, Value, normalized};

/// How many steps one evaluation may take. A step is one part of an expression, or one item that a function handles.
pub const MAX_STEPS: usize = 2_000_000;

/// How large a value may be, in bytes of text and eight for each item.
pub const MAX_VALUE_BYTES: usize = 64 << 20;

/// What an expression can refer to.
pub trait Environment {
    /// The value of `path`, if the whole path names something, as `var.size` does. The evaluator asks for longer paths
    /// first.
    fn reference(&self, path: &Expr) -> Option<Outcome>;

    /// Where the file is that the engine would find at a relative path, if that is known.
    fn locate(&self, _relative: &str) -> Option<PathBuf> {
        None
    }

    /// Whether the expression is a template that a function renders.
    fn is_template(&self) -> bool {
        false
    }

    /// Whether an expression may call functions.
    fn has_functions(&self) -> bool {
        true
    }
}

/// The environment of a constant, such as a variable's default. It has no names and no functions.
pub struct Constants;

impl Environment for Constants {
    fn reference(&self, path: &Expr) -> Option<Outcome> {
        matches!(path.term, Term::Name(_))
            .then(|| Err(Stop::Invalid("a constant cannot refer to anything, and text needs quotes".to_owned())))
    }

    fn has_functions(&self) -> bool {
        false
    }
}

/// Why an expression has no value.
#[derive(Clone)]
pub struct Failure {
    /// The reason, which holds no value that may be secret.
    pub message: String,
    pub span: Span,
    /// Whether a limit was reached. Otherwise the engines fail too.
    pub is_limit: bool,
    /// The type that the engines give the expression although it fails. That type matters in a conditional's branch
    /// that is not taken.
    ty: Type,
}

impl Failure {
    /// This failure, as that of an enclosing expression of the type `ty`.
    fn typed(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// This failure, as that of an attribute or index of the failed value. If the failed value has a type, the type of
    /// its part is not worked out here, and so is open.
    fn passed_on(self) -> Self {
        if self.ty == Type::Dynamic { self } else { self.typed(Type::Open) }
    }
}

type Result<T = Value> = std::result::Result<T, Failure>;

/// Evaluates expressions that live for `'e`, and remembers the values of those parts that read no bound name.
pub struct Evaluation<'e> {
    environment: &'e dyn Environment,
    /// The names that are bound and their values, innermost last.
    scope: Vec<(&'e str, Value)>,
    /// The lowest index in `scope` that the expression being evaluated has read.
    outermost_read: usize,
    /// The remembered results of expressions that read no bound name, by the expression's memory address: the value,
    /// and whether it is in doubt.
    invariants: HashMap<usize, (Value, bool)>,
    steps: usize,
    /// How many operations so far may fail in the engines, once their operands are known.
    doubts: usize,
}

impl<'e> Evaluation<'e> {
    pub fn new(environment: &'e dyn Environment) -> Self {
        Self {
            environment,
            scope: Vec::new(),
            outermost_read: usize::MAX,
            invariants: HashMap::new(),
            steps: 0,
            doubts: 0,
        }
    }

    /// Runs `work` with further names bound, such as `each`.
    pub fn with<T>(
        &mut self,
        bound: impl IntoIterator<Item = (&'e str, Value)>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.scope.len();
        self.scope.extend(bound);
        let result = work(self);
        self.scope.truncate(outer);
        result
    }

    /// Returns the number of steps since the last call, and resets the count against the limit.
    pub fn take_steps(&mut self) -> usize {
        std::mem::take(&mut self.steps)
    }

    /// Counts `steps` that were taken elsewhere against the limit.
    pub fn add_steps(&mut self, steps: usize) {
        self.steps = self.steps.saturating_add(steps);
    }

    pub fn value(&mut self, expr: &'e Expr) -> Result {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return Err(too_large(expr));
        }
        // Costly results are remembered. A loop or a `count` would otherwise repeat the work, which for
        // `element(a[*].id, count.index)` is quadratic.
        let is_costly = matches!(expr.term, Term::Splat(..) | Term::For(_) | Term::Call(_) | Term::Conditional(_));
        if !is_costly || self.scope.is_empty() {
            return self.checked(expr);
        }
        let address = std::ptr::from_ref(expr).addr();
        if let Some((value, is_in_doubt)) = self.invariants.get(&address) {
            self.doubts += usize::from(*is_in_doubt);
            return Ok(value.clone());
        }
        let (outer_read, doubts) = (std::mem::replace(&mut self.outermost_read, usize::MAX), self.doubts);
        let result = self.checked(expr);
        if self.outermost_read >= self.scope.len()
            && let Ok(value) = &result
        {
            self.invariants.insert(address, (value.clone(), self.doubts > doubts));
        }
        self.outermost_read = self.outermost_read.min(outer_read);
        result
    }

    /// Evaluates an `expr` of which only parts are needed. A reference is not held to the size limit here, so all
    /// instances of a block may together exceed it.
    fn source(&mut self, expr: &'e Expr) -> Result {
        if !matches!(expr.term, Term::Attribute(..)) {
            return self.value(expr);
        }
        self.steps += 1;
        self.path(expr)
    }

    fn checked(&mut self, expr: &'e Expr) -> Result {
        let value = self.term(expr)?;
        if value.size() > MAX_VALUE_BYTES || value.depth() > MAX_NESTING { Err(too_large(expr)) } else { Ok(value) }
    }

    fn term(&mut self, expr: &'e Expr) -> Result {
        match &expr.term {
            Term::Null => Ok(Value::NULL),
            Term::Bool(flag) => Ok((*flag).into()),
            Term::Number(digits) => self.settle(Number::parse(digits).map(Value::from), expr, Type::Number),
            Term::Text(text) => Ok(Value::text(text)),
            Term::Name(_) | Term::Attribute(..) | Term::Index(..) => self.path(expr),
            Term::Template(parts) => self.template(parts, expr),
            Term::Joined(items) => self.joined(items),
            Term::List(items) => self.tuple(items),
            Term::Object(entries) => self.object(entries),
            Term::Splat(source, path) => self.splat(source, path),
            Term::Unary(operator, operand) => self.unary(*operator, operand),
            Term::Binary(left, operator, right) => self.binary(left, *operator, right, expr),
            Term::Conditional(parts) => self.conditional(parts, expr),
            Term::For(each) => self.comprehension(each),
            Term::Call(_) if !self.environment.has_functions() => {
                Err(failure(expr, "a constant cannot call a function"))
            }
            #[cfg(feature = "functions")]
            Term::Call(call) => self.function(call, expr).map_err(|failure| failure.typed(Type::Dynamic)),
            #[cfg(not(feature = "functions"))]
            Term::Call(_) => Ok(self.unsure(Type::Open)),
        }
    }

    /// Turns the outcome of an operation into the result of `expr`, whose type is `ty` if there is no value.
    fn settle(&mut self, outcome: Outcome, expr: &Expr, ty: Type) -> Result {
        match outcome {
            Ok(value) => Ok(value),
            Err(Stop::Unsure) => Ok(self.unsure(ty.opened())),
            Err(Stop::Invalid(message)) => Err(failure(expr, message).typed(ty)),
            Err(Stop::TooLarge) => Err(too_large(expr)),
        }
    }

    /// The result of an operation that may give anything of the type `ty`, or fail.
    fn unsure(&mut self, ty: Type) -> Value {
        self.doubts += 1;
        Value::unknown(ty).marked(Marks::HIDDEN)
    }

    /// The value of `expr` as a string, number or bool that is not null. It may be unknown.
    fn primitive(&mut self, expr: &'e Expr, ty: Type, purpose: &str) -> Result {
        let value = self.value(expr)?;
        if value.is_null() {
            return Err(failure(expr, format!("{purpose} must be {}, but it is null", ty.noun())));
        }
        let converted = self.settle(value.convert(&ty), expr, ty)?;
        self.doubts += usize::from(converted.as_unknown().is_some());
        Ok(converted)
    }

    fn path(&mut self, expr: &'e Expr) -> Result {
        /// The most steps that a reference can have, as in `module.a[0].b`.
        const LONGEST_REFERENCE: usize = 4;
        if expr.height() <= LONGEST_REFERENCE
            && let Some(Term::Name(root)) =
                std::iter::successors(Some(expr), |it| it.parent()).last().map(|it| &it.term)
        {
            let bound = self.scope.iter().rposition(|(name, _)| name == root);
            if let (Some(at), Term::Name(_)) = (bound, &expr.term) {
                self.outermost_read = self.outermost_read.min(at);
                return Ok(self.scope[at].1.clone());
            }
            if bound.is_none()
                && let Some(outcome) = self.environment.reference(expr)
            {
                return self.settle(outcome, expr, Type::Dynamic);
            }
        }
        let (parent, key, outcome) = match &expr.term {
            Term::Attribute(parent, name) => {
                let (parent, name) = (self.source(parent).map_err(Failure::passed_on)?, normalized(name));
                let outcome = parent.attribute(&name);
                (parent, name.into(), outcome)
            }
            Term::Index(parent, key) => {
                let parent = self.source(parent).map_err(Failure::passed_on)?;
                let key = self.value(key).map_err(Failure::passed_on)?;
                let outcome = parent.index(&key);
                (parent, key, outcome)
            }
            _ => return Ok(self.unsure(Type::Open)),
        };
        self.doubts += usize::from(!parent.is_certain_of(&key));
        self.settle(outcome, expr, Type::Dynamic)
    }

    /// The value of `expr`, or after a failure a stand-in of its type. The first failure is kept in `first`.
    fn value_or_stand_in(&mut self, expr: &'e Expr, first: &mut Option<Failure>) -> Result {
        match self.value(expr) {
            Err(failure) if !failure.is_limit => {
                let stand_in = Value::null(failure.ty.clone());
                first.get_or_insert(failure);
                Ok(stand_in)
            }
            result => result,
        }
    }

    fn tuple(&mut self, items: &'e [Expr]) -> Result {
        let mut failure = None;
        let items = items.iter().map(|item| self.value_or_stand_in(item, &mut failure));
        let tuple = Value::tuple(items.collect::<Result<Vec<_>>>()?);
        failure.map_or(Ok(tuple.clone()), |failure| Err(failure.typed(tuple.ty())))
    }

    fn object(&mut self, entries: &'e [(Expr, Expr)]) -> Result {
        let (mut known, mut marks, mut failure) = (BTreeMap::<Key, _>::new(), Marks::NONE, None);
        let mut unknown_key = None;
        for (key, value) in entries {
            let key = self.primitive(key, Type::String, "a key").map_err(|failure| failure.typed(Type::Dynamic))?;
            let value = self.value_or_stand_in(value, &mut failure)?;
            marks |= key.marks;
            match key.as_text() {
                Some(name) => _ = known.insert(name.clone(), value),
                None => _ = unknown_key.get_or_insert(key),
            }
        }
        let object = match unknown_key {
            Some(key) => Unknown::of(Type::Open).caused_by(key.as_unknown(), Pending::Bare).into(),
            None => Value::keyed(None, known),
        };
        failure.map_or(Ok(object.clone().marked(marks)), |failure| Err(failure.typed(object.ty())))
    }
}

fn failure(expr: &Expr, message: impl Into<String>) -> Failure {
    Failure { message: message.into(), span: expr.span.clone(), is_limit: false, ty: Type::Dynamic }
}

fn too_large(expr: &Expr) -> Failure {
    let megabytes = MAX_VALUE_BYTES >> 20;
    let message = format!(
        "this takes more work than the limit allows, which is {MAX_STEPS} steps, and values of {megabytes} MB and \
         {MAX_NESTING} levels"
    );
    Failure { is_limit: true, ..failure(expr, message) }
}
