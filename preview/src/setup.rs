//! What a preview is given before it runs.

use std::fmt;
use std::panic::Location;

use terrabind::__preview as hook;
use terrabind::__preview::tree::body::Site;
use terrabind::__preview::tree::node::Node;
use terrabind::{App, Arg, Finding, IntoValue, Optional, Reference, Result, Stack};
use terrabind_hcl::tree::Expr;

use crate::Preview;
use crate::nodes::{error, parsed};
use crate::plan::{self, Fallback, Given, Plan};
use crate::written::Written;

/// A [`Stack`] or an [`App`].
pub trait Program {
    #[doc(hidden)]
    fn written(&self) -> Result<Vec<Written>>;
}

impl Program for Stack {
    fn written(&self) -> Result<Vec<Written>> {
        Ok(vec![Written::of_stack(self)])
    }
}

impl Program for App {
    #[track_caller]
    fn written(&self) -> Result<Vec<Written>> {
        Written::of_app(self)
    }
}

/// A preview that has not run yet. [`Preview::of`] makes one.
#[must_use = "call `run`"]
pub struct Setup {
    stacks: Result<Vec<Written>>,
    inputs: Vec<Input>,
    workspace: Option<String>,
    fallback: Fallback,
    doubts_links: bool,
}

/// A value that the test gives to a variable, or assumes for an attribute.
struct Input {
    /// A token, or an address as text.
    place: Node,
    value: Node,
    is_variable: bool,
    site: Site,
}

impl Setup {
    pub(crate) fn new(stacks: Result<Vec<Written>>) -> Self {
        Self { stacks, inputs: Vec::new(), workspace: None, fallback: Fallback::Stack, doubts_links: false }
    }

    /// Gives a variable a value in place of its default.
    #[track_caller]
    pub fn variable<R: Reference>(self, variable: &R, value: impl Arg<R, Optional>) -> Self {
        self.with(variable.node(), value.node(), true)
    }

    /// Like [`variable`](Self::variable), for the variable of this name in every stack that has one.
    #[track_caller]
    pub fn variable_named(self, name: &str, value: impl IntoValue) -> Self {
        self.with(format!("var.{name}").node(), value.node(), true)
    }

    /// Assumes a value that a provider would compute: `assume(&vpc.id(), "vpc-1")`.
    ///
    /// `place` is an attribute of an instance or of an artifact, or an output of a module. It can also be one attribute
    /// of all instances, as in `assume(&subnets.map(|s| s.id()), ["a", "b"])`.
    #[track_caller]
    pub fn assume<R: Reference>(self, place: &R, value: impl Arg<R, Optional>) -> Self {
        self.with(place.node(), value.node(), false)
    }

    /// Like [`assume`](Self::assume), for a place that has no token, such as `module.net.data.aws_region.here.name`.
    #[track_caller]
    pub fn assume_at(self, address: &str, value: impl IntoValue) -> Self {
        self.with(address.node(), value.node(), false)
    }

    /// Gives the name of the workspace, which is otherwise unknown.
    pub fn workspace(self, name: impl Into<String>) -> Self {
        Self { workspace: Some(name.into()), ..self }
    }

    /// Treats every variable that is not given as unknown, since a run can give it another value than its default or a
    /// file does.
    pub fn without_defaults(self) -> Self {
        Self { fallback: Fallback::Nothing, ..self }
    }

    /// Gives variables the values that a run from here would: those in the project's `terraform.tfvars` and
    /// `*.auto.tfvars`, and in `TF_VAR_…`. If `terrabind` runs the program, its `-var` and `-var-file` count too.
    pub fn with_project_variables(self) -> Self {
        Self { fallback: Fallback::Run, ..self }
    }

    /// Takes every value that a stack reads from another for unknown.
    pub(crate) fn without_links(self) -> Self {
        Self { doubts_links: true, ..self }
    }

    /// Evaluates everything. It fails with whatever synthesis or a first plan would refuse, and gives the line of Rust
    /// for each mistake.
    #[track_caller]
    pub fn run(self) -> Result<Preview> {
        let stacks = self.stacks?;
        let blank = || Given::new(self.workspace.as_deref(), self.fallback);
        let mut givens = Vec::from_iter(stacks.iter().map(|_| blank()));
        for (number, input) in self.inputs.iter().enumerate() {
            input.give(number, &stacks, &mut givens)?;
        }
        let (mut plans, mut findings) = (Vec::<Plan>::new(), Vec::new());
        let mut is_used = vec![false; self.inputs.len()];
        for (written, mut given) in stacks.into_iter().zip(givens) {
            given.link(&written, &plans, self.doubts_links)?;
            let (plan, found) = Plan::of(written, &given)?;
            given.used().for_each(|number| is_used[number] = true);
            findings.extend(found);
            plans.push(plan);
        }
        hook::fail_on(&findings)?;
        for (input, _) in self.inputs.iter().zip(is_used).filter(|(_, is_used)| !is_used) {
            let (subject, message) = match input.is_variable {
                true => ("a given variable", "no stack has this variable"),
                false => ("an assumed value", "no instance has this address; check its keys and the `count`"),
            };
            findings.push(Finding::new(subject, message, input.site));
        }
        hook::fail_on(&findings).map(|()| Preview::new(plans))
    }

    #[track_caller]
    fn with(mut self, place: Node, value: Node, is_variable: bool) -> Self {
        self.inputs.push(Input { place, value, is_variable, site: Location::caller() });
        self
    }
}

impl Input {
    /// Adds this input to the `Given` of each stack that it is meant for.
    fn give(&self, number: usize, stacks: &[Written], givens: &mut [Given]) -> Result<()> {
        let refusal = |message: &str| {
            error(if self.is_variable { "a given variable" } else { "an assumed value" }, message, self.site)
        };
        let Some(owner) = stacks.iter().find(|written| written.owns(&self.place)) else {
            return Err(refusal("this token belongs to a stack that is not previewed"));
        };
        let value = plan::constant(&parsed(owner, &self.value)?).map_err(|message| refusal(&message))?;
        let place = match &self.place {
            Node::Text(address) => plan::address(address).ok_or_else(|| refusal("this is no address"))?,
            token => parsed(owner, token)?,
        };
        for (written, given) in stacks.iter().zip(givens) {
            if !self.is_variable {
                // Each stack that uses an artifact declares it.
                let whole = place.parent().and_then(Expr::dotted);
                if written.owns(&self.place) || whole.is_some_and(|address| written.is_artifact(&address)) {
                    given.assumptions.add(number, &place, &value, self.site).map_err(refusal)?;
                }
                continue;
            }
            let name = place.dotted().and_then(|path| Some(path.strip_prefix("var.")?.to_owned()));
            let name =
                name.filter(|name| !name.contains('.')).ok_or_else(|| refusal("this is not a whole variable"))?;
            // A stack that reads another stack's variable declares that variable too.
            if written.owns(&self.place) || written.added_variables.contains(&name) {
                given.set_variable(name, value.clone(), number);
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Setup").finish_non_exhaustive()
    }
}
