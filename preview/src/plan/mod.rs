//! Works out one stack, as a first plan would.
//!
//! `sources` reads what synthesis writes and the modules that it calls. A `walk` then evaluates each block when its
//! value is first needed, and leaves a [`Record`] of every instance.

mod assumptions;
mod body;
mod conditions;
mod expansion;
mod given;
mod modules;
mod names;
mod providers;
mod record;
mod resources;
mod schema;
mod sources;
mod variables;
mod walk;

use std::collections::HashMap;
use std::thread;

use terrabind::{Finding, Kind, Result};
use terrabind_hcl::evaluate::{Environment, Evaluation, Failure};
use terrabind_hcl::tree::{Expr, Term};
use terrabind_hcl::value::{Outcome, Stop, Value};
use terrabind_hcl::{Span, expression};

pub use self::given::{Fallback, Given};
use self::names::Surroundings;
pub use self::providers::without_host;
pub use self::record::Record;
use self::sources::Module;
use self::walk::Walk;
use crate::written::Written;

/// The size of the call stack of the thread that evaluates. Only the pages that it touches take memory.
const STACK_BYTES: usize = 512 << 20;

/// A stack with its values.
pub struct Plan {
    pub written: Written,
    /// By address, the value of each block of the root module.
    pub values: HashMap<String, Value>,
    /// The record of each instance, in the order of the configuration.
    pub records: Vec<Record>,
    /// By a provider configuration's address, the position of its record in `records`.
    providers: HashMap<String, usize>,
    surroundings: Surroundings,
}

impl Plan {
    /// Evaluates a stack, and returns its plan and a finding for each thing that an engine would refuse.
    #[track_caller]
    pub fn of(written: Written, given: &Given) -> Result<(Self, Vec<Finding>)> {
        let (text, surroundings) = (written.stack.to_hcl()?, Surroundings::new(&written, given));
        let (values, records, findings) = with_room(|| match Module::root(&written, text) {
            Ok(root) => Walk::new(&written, given, &surroundings, &root).finish(),
            Err(finding) => (HashMap::new(), Vec::new(), vec![*finding]),
        });
        let providers = records.iter().enumerate().filter(|(_, record)| record.kind == Kind::Provider);
        let providers = providers.map(|(at, record)| (record.address.to_string(), at)).collect();
        Ok((Self { written, values, records, providers, surroundings }, findings))
    }

    /// The value of `expr` in the root module, with `this` as `self`.
    pub fn evaluate(&self, expr: &Expr, this: Option<Value>) -> std::result::Result<Value, Failure> {
        let bound = this.map(|this| ("self", this));
        with_room_for(expr.height(), || Evaluation::new(self).with(bound, |evaluation| evaluation.value(expr)))
    }

    pub fn provider(&self, address: &str) -> Option<&Record> {
        self.providers.get(address).map(|at| &self.records[*at])
    }

    /// An error about an instance, at the call that declared it.
    pub fn finding(&self, record: &Record, message: &str) -> Finding {
        let place = record.location.as_ref().map(|location| format!("\n    in {location}")).unwrap_or_default();
        self.written.error(&record.element, &[], &record.address, &format!("{message}{place}"))
    }
}

impl Environment for Plan {
    fn reference(&self, path: &Expr) -> Option<Outcome> {
        let address = path.dotted()?;
        self.values.get(&address).cloned().or_else(|| self.surroundings.named(&address, None)).map(Ok)
    }

    fn locate(&self, relative: &str) -> Option<std::path::PathBuf> {
        self.surroundings.locate(relative)
    }
}

/// The value of an expression that a test gives, which may call functions but refers to nothing.
pub fn constant(expr: &Expr) -> std::result::Result<Value, String> {
    struct NoNames;
    impl Environment for NoNames {
        fn reference(&self, _: &Expr) -> Option<Outcome> {
            Some(Err(Stop::Invalid("the value must be written out, and cannot refer to a block".to_owned())))
        }
    }
    with_room_for(expr.height(), || Evaluation::new(&NoNames).value(expr).map_err(|failure| failure.message))
}

/// Parses an address, which may go on with a path into its value, as an expression.
pub fn address(text: &str) -> Option<Expr> {
    expression(&Span::of_file(&"address".into(), text.to_owned())).ok()
}

/// How messages name the value of `expr`: by the path that it starts with. `this` is the address of `self`.
pub fn subject(expr: &Expr, this: Option<&str>) -> String {
    let is_path = |it: &&Expr| matches!(it.term, Term::Attribute(..) | Term::Index(..));
    let path = expr.descendants().filter(is_path).find_map(Expr::address);
    match (path, this) {
        (Some(path), Some(this)) if path.starts_with("self.") => path.replacen("self", this, 1),
        (_, Some(this)) => this.to_owned(),
        (path, None) => path.unwrap_or("the value".to_owned()),
    }
}

/// Runs `work`, which recurses up to `levels` deep, on a call stack that is large enough.
pub fn with_room_for<T: Send>(levels: usize, work: impl FnOnce() -> T + Send) -> T {
    /// Any thread's stack holds this many levels.
    const SHALLOW: usize = 24;
    if levels <= SHALLOW { work() } else { with_room(work) }
}

fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker.expect("the system starts a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
