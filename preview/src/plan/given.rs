//! What one stack gets from outside: variables, the values of links, and assumptions.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use terrabind::{IntoValue, Result};
use terrabind_hcl::value::{Type, Value};

use super::Plan;
use super::assumptions::Assumptions;
use crate::nodes::parsed;
use crate::written::Written;

pub struct Given {
    variables: HashMap<String, Variable>,
    /// The numbers of the inputs that a later input for the same variable has replaced.
    replaced: Vec<usize>,
    pub assumptions: Assumptions,
    pub workspace: Option<String>,
    pub fallback: Fallback,
}

/// What a variable of the root module has if the test does not give it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fallback {
    /// It is unknown.
    Nothing,
    /// Its value in a copied file, or else its default.
    Stack,
    /// What a run from here would give it: the project's files and `TF_VAR_…` count too.
    Run,
}

struct Variable {
    value: Value,
    /// The number of the test's input that it comes from. `None` for a link's variable.
    number: Option<usize>,
    is_used: AtomicBool,
}

impl Given {
    pub fn new(workspace: Option<&str>, fallback: Fallback) -> Self {
        let workspace = workspace.map(str::to_owned);
        Self {
            variables: HashMap::new(),
            replaced: Vec::new(),
            assumptions: Assumptions::default(),
            workspace,
            fallback,
        }
    }

    pub fn set_variable(&mut self, name: String, value: Value, number: usize) {
        let earlier = self.variables.insert(name, Variable { value, number: Some(number), is_used: false.into() });
        self.replaced.extend(earlier.and_then(|earlier| earlier.number));
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        let variable = self.variables.get(name)?;
        variable.is_used.store(true, Ordering::Relaxed);
        Some(variable.value.clone())
    }

    /// The numbers of the test's inputs that have reached a variable or an instance.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        let variables = self.variables.values().filter(|variable| variable.is_used.load(Ordering::Relaxed));
        variables
            .filter_map(|variable| variable.number)
            .chain(self.replaced.iter().copied())
            .chain(self.assumptions.used())
    }

    /// Gives each link's variable its value from the plan of its source. With `doubts_all`, every value is unknown
    /// instead. Under `enforce`, so is a value from a `source_state`, since another run has applied that state.
    pub fn link(&mut self, reader: &Written, sources: &[Plan], doubts_all: bool) -> Result<()> {
        for link in &reader.links {
            if doubts_all || (link.has_chosen_state && self.fallback == Fallback::Run) {
                let unknown = Variable { value: Value::unknown(Type::Open), number: None, is_used: false.into() };
                self.variables.insert(link.variable.clone(), unknown);
                continue;
            }
            let Some(source) = sources.iter().find(|plan| plan.written.stack.name() == link.source) else { continue };
            // A link whose value may be secret has two variables, and the reader takes whichever holds something. Here
            // the plain variable always gets the value, since a value keeps its marks.
            let is_second = link.variable.ends_with(&format!("_secret_of_{}", link.source));
            // If the path leads nowhere in the source, the variable is left empty. The failure then happens in the
            // reader, which may guard against it.
            let value =
                source.evaluate(&parsed(&source.written, &link.value.node())?, None).ok().filter(|_| !is_second);
            let holder = Value::object(value.map(|value| ("value".into(), applied(&value).marked(value.all_marks()))));
            self.variables
                .insert(link.variable.clone(), Variable { value: holder, number: None, is_used: false.into() });
        }
        Ok(())
    }
}

/// The value as a reader's plan gets it. The reader waits until the source is applied, so no part is pending, although
/// parts may still be unknown to the preview.
fn applied(value: &Value) -> Value {
    if value.is_wholly_known() {
        return value.clone();
    }
    let value = value.with_known_parts(applied);
    let Some(mut unknown) = value.as_unknown().cloned() else { return value };
    unknown.pending = None;
    Value::from(unknown).marked(value.marks)
}
