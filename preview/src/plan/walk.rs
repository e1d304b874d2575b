//! Evaluates each block of each instance of a module, once, when its value is first needed.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use terrabind::__preview::tree::document;
use terrabind::__preview::tree::member::Members;
use terrabind::Finding;
use terrabind_hcl::evaluate::{Environment, Evaluation};
use terrabind_hcl::tree::{Expr, Term};
use terrabind_hcl::value::{Marks, Outcome, Type, Value};
use terrabind_hcl::{Item, Location, Role, Span};

use super::modules::{Caller, Calls};
use super::sources::{Module, WRITTEN};
use super::{Given, Record, STACK_BYTES, Surroundings, without_host};
use crate::written::Written;

/// How many steps all expressions of a stack may take together.
const MAX_STEPS: usize = 50_000_000;
/// How many instances a stack may have, with those of its modules.
pub const MAX_INSTANCES: usize = 200_000;

pub struct Walk<'a> {
    pub written: &'a Written,
    pub given: &'a Given,
    pub surroundings: &'a Surroundings,
    root: Rc<Scope<'a>>,
    /// The table of members for each block that the program declared, by the block's address, and also by that address
    /// without the name.
    pub tables: HashMap<String, Members>,
    /// The addresses, without keys, of the blocks that something is imported into.
    pub imported: HashSet<String>,
    /// By the address of a call, the instances of its module. `None` while they are being worked out.
    pub calls: RefCell<HashMap<String, Option<Rc<Calls<'a>>>>>,
    /// By a provider's source without its host, the address of its default configuration.
    pub default_providers: RefCell<HashMap<String, String>>,
    pub records: RefCell<Vec<Record>>,
    findings: RefCell<Vec<Finding>>,
    /// The keys of the findings so far. A mistake in a block is reported only for the first instance that has it.
    reported: RefCell<HashSet<String>>,
    pub instances: Cell<usize>,
    /// How many blocks the `dynamic` blocks have expanded to.
    pub blocks: Cell<usize>,
    steps: Cell<usize>,
    /// Whether a limit has been reached. Nothing more is evaluated then.
    is_stopped: Cell<bool>,
    /// The memory address of a local variable near the start of the thread's call stack, to measure how much of it is
    /// in use.
    stack_start: usize,
}

/// One instance of a module.
pub struct Scope<'a> {
    pub module: &'a Module,
    /// What the addresses in it start with, such as `module.net[0].`.
    pub prefix: String,
    /// `prefix` without keys.
    pub block_prefix: String,
    pub caller: Option<Caller<'a>>,
    pub is_certain: bool,
    pub order: Vec<(usize, usize)>,
    /// The value of each item, once it has been asked for. It is unknown while it is being worked out.
    pub values: RefCell<Vec<Option<Value>>>,
}

/// What is being evaluated: a block of a scope, or one instance of that block.
pub struct Place<'w, 'a> {
    pub walk: &'w Walk<'a>,
    pub scope: &'w Rc<Scope<'a>>,
    pub index: usize,
    /// The key at the end of the current instance's address, such as `[0]`.
    pub suffix: RefCell<String>,
    /// Whether the engines are certain to evaluate this place. If not, a mistake is not reported, and only makes a
    /// value unknown.
    pub is_certain: Cell<bool>,
}

impl<'a> Walk<'a> {
    pub fn new(written: &'a Written, given: &'a Given, surroundings: &'a Surroundings, root: &'a Module) -> Self {
        let mut tables = HashMap::new();
        for (address, members) in written.tables() {
            let of_type = address
                .rsplit_once('.')
                .filter(|_| !document::is_document(members) && !address.starts_with("provider."));
            tables.extend(of_type.map(|(type_name, _)| (type_name.to_owned(), members)));
            tables.insert(address, members);
        }
        let imports = root.configuration.items.iter().filter(|item| item.role == Role::Import);
        let imported = imports.filter_map(|import| import.block.body.get("to")).map(without_keys).collect();
        let is_default = |item: &&Item| item.role == Role::Provider && item.block.body.get("alias").is_none();
        let default_providers = root.configuration.items.iter().filter(is_default).map(|provider| {
            let source = root.configuration.requirements.source(provider.name());
            (without_host(&source), provider.address.clone().unwrap_or_default())
        });
        Self {
            written,
            given,
            surroundings,
            root: Rc::new(Scope::of(root)),
            stack_start: std::ptr::from_ref(&tables).addr(),
            tables,
            imported,
            calls: RefCell::default(),
            default_providers: RefCell::new(default_providers.collect()),
            records: RefCell::default(),
            findings: RefCell::default(),
            reported: RefCell::default(),
            instances: Cell::new(0),
            blocks: Cell::new(0),
            steps: Cell::new(0),
            is_stopped: Cell::new(false),
        }
    }

    /// Evaluates everything, and returns the root module's values by address, the record of every instance, and a
    /// finding for all that a plan would refuse.
    pub fn finish(self) -> (HashMap<String, Value>, Vec<Record>, Vec<Finding>) {
        self.complete(&self.root);
        let items = self.root.module.configuration.items.iter().enumerate();
        let values =
            items.filter_map(|(index, item)| Some((item.address.clone()?, self.value(&self.root, index)))).collect();
        let mut records = self.records.into_inner();
        records.sort_by(|first, second| first.order.cmp(&second.order));
        (values, records, self.findings.into_inner())
    }

    /// Evaluates and checks every block of a scope, and of the modules that it calls.
    pub fn complete(&self, scope: &Rc<Scope<'a>>) {
        for (index, item) in scope.module.configuration.items.iter().enumerate() {
            let (value, place) = (self.value(scope, index), self.place(scope, index));
            match item.role {
                Role::Variable => {
                    place.check_conditions(&mut Evaluation::new(&place), &item.block.body, &[], "validation")
                }
                Role::Output => place.check_output(&value),
                Role::Module => place.complete_call(),
                _ => {}
            }
        }
    }

    pub fn place<'w>(&'w self, scope: &'w Rc<Scope<'a>>, index: usize) -> Place<'w, 'a> {
        Place { walk: self, scope, index, suffix: RefCell::default(), is_certain: Cell::new(scope.is_certain) }
    }

    /// The value of the item `index`.
    pub fn value(&self, scope: &Rc<Scope<'a>>, index: usize) -> Value {
        if let Some(value) = &scope.values.borrow()[index] {
            return value.clone();
        }
        scope.values.borrow_mut()[index] = Some(failed());
        let place = self.place(scope, index);
        if std::ptr::from_ref(&place).addr().abs_diff(self.stack_start) > STACK_BYTES - terrabind_hcl::STACK_BYTES {
            place.stop(&[], "the chain of references that leads here is longer than the preview can follow");
        }
        let value = match place.item().role {
            _ if self.is_stopped.get() => failed(),
            Role::Variable => place.variable(),
            Role::Local => place.local(),
            Role::Output => place.output(),
            Role::Module => place.call(),
            Role::Resource | Role::Data | Role::Ephemeral | Role::Action | Role::Provider => place.resource(),
            _ => Value::NULL,
        };
        scope.values.borrow_mut()[index] = Some(value.clone());
        value
    }

    /// Adds the finding, unless there is one with this `key` already.
    pub fn add_finding(&self, key: String, finding: impl FnOnce() -> Option<Finding>) {
        if self.reported.borrow().contains(&key) {
            return;
        }
        if let Some(finding) = finding() {
            self.reported.borrow_mut().insert(key);
            self.findings.borrow_mut().push(finding);
        }
    }
}

impl<'a> Scope<'a> {
    pub fn of(module: &'a Module) -> Self {
        let values = RefCell::new(vec![None; module.configuration.items.len()]);
        Self {
            module,
            prefix: String::new(),
            block_prefix: String::new(),
            caller: None,
            is_certain: true,
            order: Vec::new(),
            values,
        }
    }
}

impl<'a> Place<'_, 'a> {
    pub fn item(&self) -> &'a Item {
        &self.scope.module.configuration.items[self.index]
    }

    /// The address of the block within its module.
    pub fn own_address(&self) -> &'a str {
        self.item().address.as_deref().unwrap_or_default()
    }

    pub fn address(&self) -> String {
        [&self.scope.prefix, self.own_address(), &self.suffix.borrow()].concat()
    }

    /// The address of the block without any key.
    pub fn block_address(&self) -> String {
        [&self.scope.block_prefix, self.own_address()].concat()
    }

    /// The address of this block if it is in the root module, and otherwise that of the root module's call that it lies
    /// in.
    pub fn element(&self) -> String {
        match self.scope.order.first() {
            Some((call, _)) => self.walk.root.module.configuration.items[*call].address.clone().unwrap_or_default(),
            None => self.own_address().to_owned(),
        }
    }

    /// The value of `expr`, which stands at `path` in the block. If it fails, that is reported and the value is
    /// unknown.
    pub fn evaluate<'e>(&self, evaluation: &mut Evaluation<'e>, expr: &'e Expr, path: &[&str]) -> Value {
        if self.walk.is_stopped.get() {
            return failed();
        }
        let result = evaluation.value(expr);
        match &result {
            Err(failure) if failure.is_limit => self.stop(path, &failure.message),
            Err(failure) => self.report(path, &failure.span, &failure.message),
            Ok(_) => {}
        }
        self.count_steps(evaluation.take_steps(), path);
        result.unwrap_or_else(|_| failed())
    }

    /// Counts the work of a pass over all of `value` against the limit of the stack.
    pub fn count_handling(&self, value: &Value) {
        self.count_steps(value.size() / 64, &[]);
    }

    fn count_steps(&self, steps: usize, path: &[&str]) {
        self.walk.steps.set(self.walk.steps.get().saturating_add(steps));
        if self.walk.steps.get() > MAX_STEPS {
            self.stop(path, &format!("the stack takes more than {MAX_STEPS} steps, the limit of the preview"));
        }
    }

    /// Reports a mistake at `path` in the block, which is written at `span`.
    pub fn report(&self, path: &[&str], span: &Span, message: &str) {
        if self.is_certain.get() {
            self.add_finding(path, span, message);
        }
    }

    /// Reports that a limit is reached, and ends the walk.
    pub fn stop(&self, path: &[&str], message: &str) {
        if !self.walk.is_stopped.replace(true) {
            self.add_finding(path, &self.item().block.span, message);
        }
    }

    /// Reports that the value at `path` breaks a provider's rule, unless the program allows that.
    pub fn report_rule(&self, path: &[&str], span: &Span, message: impl FnOnce() -> String) {
        let within = self.within(path);
        self.walk.add_finding(self.finding_key(&within, span), || {
            let message = message() + &line_of(span);
            self.walk.written.broken_rule(&self.element(), &self.rust_path(path), &self.address(), &within, &message)
        });
    }

    fn add_finding(&self, path: &[&str], span: &Span, message: &str) {
        let within = self.within(path);
        self.walk.add_finding(self.finding_key(&within, span), || {
            let (subject, message) = (self.address() + &within, format!("{message}{}", line_of(span)));
            Some(self.walk.written.error(&self.element(), &self.rust_path(path), &subject, &message))
        });
    }

    /// What follows the instance's address in a finding about `path`.
    fn within(&self, path: &[&str]) -> String {
        let is_name =
            |step: &&&str| step.parse::<usize>().is_err() && (**step != "value" || self.item().role != Role::Local);
        String::from_iter(path.iter().filter(is_name).flat_map(|name| [".", name]))
    }

    /// A key that is the same for one mistake in all instances of a block, so that the mistake is reported once.
    fn finding_key(&self, within: &str, span: &Span) -> String {
        format!("{}{within} {}", self.block_address(), span.location())
    }

    /// The path by which a finding gets its line of Rust. In the root module that is `path` itself. For a variable of a
    /// module that the root calls, it is the call's input. Otherwise it is empty, which means the call.
    fn rust_path<'p>(&'p self, path: &[&'p str]) -> Vec<&'p str> {
        match (self.scope.order.len(), self.item().role) {
            (0, _) => path.to_vec(),
            (1, Role::Variable) => vec![self.item().name()],
            _ => Vec::new(),
        }
    }
}

/// The last line of a message, which gives the file and line of `span`. It is empty if the Rust program wrote that
/// text.
fn line_of(span: &Span) -> String {
    location(span).map(|location| format!("\n    in {location}")).unwrap_or_default()
}

impl Environment for Place<'_, '_> {
    fn reference(&self, path: &Expr) -> Option<Outcome> {
        if let Some(output) = self.module_output(path) {
            return Some(Ok(output));
        }
        let module = self.scope.module;
        match module.configuration.named_by(path) {
            Some(index) => Some(Ok(self.walk.value(self.scope, index))),
            None => self.walk.surroundings.named(&path.dotted()?, module.folder.as_deref()).map(Ok),
        }
    }

    fn locate(&self, relative: &str) -> Option<PathBuf> {
        self.walk.surroundings.locate(relative)
    }
}

/// The unknown value that stands for a value that could not be worked out.
pub fn failed() -> Value {
    Value::unknown(Type::Open).marked(Marks::HIDDEN)
}

/// The file and line of `span`, unless synthesis wrote it.
pub fn location(span: &Span) -> Option<Location> {
    Some(span.location()).filter(|location| &*location.file != WRITTEN)
}

fn without_keys(address: &Expr) -> String {
    match &address.term {
        Term::Attribute(parent, name) => format!("{}.{name}", without_keys(parent)),
        _ => address.parent().map_or_else(|| address.dotted().unwrap_or_default(), without_keys),
    }
}
