//! The values of a program, once they are worked out.

use std::fmt;
use std::panic::Location;

use terrabind::__preview::tree::member::Members;
use terrabind::__preview::tree::node::Node;
use terrabind::kind::KindMarker;
use terrabind::{Dynamic, Element, IntoValue, Kind, Provider, Reference, Result, Token, Type};
use terrabind_hcl::value::Value;

use crate::nodes::{error, parsed};
use crate::plan::{Plan, Record, without_host};
use crate::written::Written;
use crate::{Content, Instance, Program, Seen, Setup};

/// All that can be known of a stack or an app without an engine.
pub struct Preview {
    /// The plan of each stack, after those of its sources.
    pub(crate) plans: Vec<Plan>,
}

impl Preview {
    /// Starts the preview of a [`Stack`](terrabind::Stack) or an [`App`](terrabind::App), as it is now.
    #[track_caller]
    pub fn of(program: &impl Program) -> Setup {
        Setup::new(program.written())
    }

    pub(crate) fn new(plans: Vec<Plan>) -> Self {
        Self { plans }
    }

    /// The value of any token, which is known only if all its parts are known. Objects are read as JSON.
    #[track_caller]
    pub fn get<R: Reference>(&self, token: &R) -> Result<Seen<R::Value>> {
        self.content(token)?.read::<R>()
    }

    /// What is known of a value, to read or compare its parts.
    #[track_caller]
    pub fn content(&self, value: impl IntoValue) -> Result<Content<'_>> {
        self.evaluate(&value.node(), None)
    }

    /// The value of the output `name`, as the type that `T` names. In an app, write `stack.name`.
    #[track_caller]
    pub fn output<T: Type>(&self, name: &str) -> Result<Seen<<T::Reference as Reference>::Value>> {
        let (stack, own) = name.split_once('.').map_or((None, name), |(stack, own)| (Some(stack), own));
        let plans = self.plans.iter().filter(|plan| stack.is_none_or(|stack| plan.written.stack.name() == stack));
        let address = format!("output.{own}");
        let message = match Vec::from_iter(plans.filter_map(|plan| plan.values.get(&address)))[..] {
            [value] => return Content::new(self, value.clone(), address).read::<T::Reference>(),
            [] => "there is no such output",
            _ => "several stacks have this output; put the stack's name and a dot before it",
        };
        Err(error(&address, message, Location::caller()))
    }

    /// Every instance of the type `E`, in modules too. A block with `count` or `for_each` gives each of its instances.
    ///
    /// A block whose instances are not known gives a single instance that stands for all. Its [key](Instance::key) is
    /// unknown.
    pub fn instances<E: Element>(&self) -> Vec<Instance<'_, E>> {
        let is_wanted = |record: &Record| match E::Kind::KIND {
            Kind::Module => record.calls(E::TYPE),
            kind => record.kind == kind && record.type_name == E::TYPE && record.may_be_document_of(E::MEMBERS),
        };
        self.select(is_wanted, (E::Kind::KIND != Kind::Module).then_some(E::MEMBERS))
    }

    /// Every configuration of the provider `P`, in modules too. A provider that is used without a block has an empty
    /// configuration.
    ///
    /// A provider has no getters, so read its [`members`](crate::View::members).
    pub fn providers<P: Provider>(&self) -> Vec<Instance<'_, P>> {
        let source = without_host(P::SOURCE);
        self.select(
            |record| record.kind == Kind::Provider && without_host(&record.type_name) == source,
            Some(P::MEMBERS),
        )
    }

    /// Every instance of any type, with the providers' configurations and the calls of modules.
    pub fn all_instances(&self) -> Vec<Instance<'_>> {
        self.select::<Token<Dynamic>>(|_| true, None)
    }

    fn select<R: Reference>(
        &self,
        is_wanted: impl Fn(&Record) -> bool,
        members: Option<Members>,
    ) -> Vec<Instance<'_, R>> {
        let all = self.plans.iter().flat_map(|plan| plan.records.iter().map(move |record| (plan, record)));
        all.filter(|(_, record)| is_wanted(record))
            .map(|(plan, record)| Instance::new(self, plan, record, members))
            .collect()
    }

    /// Evaluates `node`. If `this` is given, `self` refers to it.
    #[track_caller]
    pub(crate) fn evaluate(&self, node: &Node, this: Option<&Content>) -> Result<Content<'_>> {
        let site = Location::caller();
        let Some(plan) = self.plans.iter().find(|plan| Written::owns(&plan.written, node)) else {
            let message = "it has tokens of several stacks, or of a stack that is not previewed; read each by itself";
            return Err(error("the value", message, site));
        };
        let expr = parsed(&plan.written, node)?;
        let subject = crate::plan::subject(&expr, this.map(Content::address));
        let bound: Option<Value> = this.map(|this| this.value.clone());
        match plan.evaluate(&expr, bound) {
            Ok(value) => Ok(Content::new(self, value, subject).within(this.and_then(|this| this.instance.as_ref()))),
            Err(failure) => Err(error(&subject, &failure.message, site)),
        }
    }
}

/// Shows only the names of the stacks, since values may be secret.
impl fmt::Debug for Preview {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.plans.iter().map(|plan| plan.written.stack.name()));
        formatter.debug_struct("Preview").field("stacks", &names).finish_non_exhaustive()
    }
}
