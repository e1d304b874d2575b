//! A team's rules, as plain Rust over a preview.

mod unknowns;
mod waiver;

use std::collections::HashSet;
use std::fmt;
use std::panic::Location;

use terrabind::__preview::{self as hook, Address};
use terrabind::{Element, Finding, Kind, Provider, Reference, Result};

pub use self::unknowns::note_unknown;
use self::waiver::Waivers;
use crate::command::RunValues;
use crate::{Instance, Preview, Program};

/// What a policy says of one instance.
pub type Verdict = std::result::Result<(), Violation>;

/// Why an instance does not pass a policy. It is made from a message, which should name no secret.
#[derive(Clone, Debug)]
pub struct Violation(String);

impl From<&str> for Violation {
    fn from(message: &str) -> Self {
        Self(message.to_owned())
    }
}

impl From<String> for Violation {
    fn from(message: String) -> Self {
        Self(message)
    }
}

/// Lets a policy use `?` on what it reads.
impl From<terrabind::Error> for Violation {
    fn from(error: terrabind::Error) -> Self {
        Self(format!("the policy could not read {error}"))
    }
}

/// Passes if `holds` is true, and is a violation with `message` otherwise.
pub fn require(holds: bool, message: impl Into<Violation>) -> Verdict {
    if holds { Ok(()) } else { Err(message.into()) }
}

/// Runs one policy on all instances that it is about, and reports to the `Judge` each instance that does not pass.
type Check = Box<dyn Fn(&Preview, &mut Judge) + Send + Sync>;

/// Named rules that every instance must pass, and the waivers of them.
///
/// If a policy reads [`Seen::Unknown`](crate::Seen::Unknown) while it judges an instance, that instance does not pass,
/// whatever the policy returns.
///
/// ```
/// use terrabind::builtin::resource::TerraformData;
/// use terrabind::prelude::*;
/// use terrabind_preview::{Policies, require};
///
/// let policies = Policies::new()
///     .each::<TerraformData>("has-input", |data| require(data.is_set(|d| d.input())?.is(true), "give it an input"));
///
/// let mut stack = Stack::new("example");
/// let empty = TerraformData::new(&mut stack, "empty", |d| d);
/// assert!(policies.enforce(&stack).is_err());
///
/// policies.waive("has-input", &empty, "It only orders other resources.").enforce(&stack)?;
/// # terrabind::Result::Ok(())
/// ```
#[derive(Default)]
#[must_use = "call `check` or `enforce`"]
pub struct Policies {
    checks: Vec<(String, Check)>,
    waivers: Waivers,
}

impl Policies {
    /// The policy name under which a module is reported if its source is not local, since no policy can look into such
    /// a module.
    pub const UNSEEN_MODULE: &str = "unseen-module";

    /// An empty set of policies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a policy for each instance of the type `E`. Several may share a name, and are then waived together.
    pub fn each<E: Element>(
        self,
        name: &str,
        policy: impl Fn(&Instance<E>) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.with(name, Box::new(move |preview, judge| judge.all(preview.instances(), &policy)))
    }

    /// Adds a policy for each configuration of the provider `P`.
    pub fn each_provider<P: Provider>(
        self,
        name: &str,
        policy: impl Fn(&Instance<P>) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.with(name, Box::new(move |preview, judge| judge.all(preview.providers(), &policy)))
    }

    /// Adds a policy for every instance of any type, providers and calls of modules included.
    pub fn every(self, name: &str, policy: impl Fn(&Instance) -> Verdict + Send + Sync + 'static) -> Self {
        self.with(name, Box::new(move |preview, judge| judge.all(preview.all_instances(), &policy)))
    }

    /// Adds the policies and waivers of `others`, such as those of another crate.
    pub fn and(mut self, others: Self) -> Self {
        self.checks.extend(others.checks);
        self.waivers.append(others.waivers);
        self
    }

    /// Exempts `element` from the policy `name`. `element` is a handle, one of its instances, or an address as text.
    ///
    /// A waiver of a module holds for everything in the module. A waiver that exempts nothing is an error.
    #[track_caller]
    pub fn waive<Form>(mut self, name: &str, element: impl Address<Form>, reason: &str) -> Self {
        self.waivers.add(name, element.address(), reason, Location::caller());
        self
    }

    /// Fails with every violation, every instance that a policy cannot judge, and every waiver that is not needed.
    pub fn check(&self, preview: &Preview) -> Result<()> {
        let mut judge = self.judge(preview);
        let names = HashSet::from_iter(self.checks.iter().map(|(name, _)| name.as_str()).chain([Self::UNSEEN_MODULE]));
        judge.findings.extend(judge.waivers.mistakes(&names));
        hook::fail_on(&judge.findings)
    }

    /// Previews a stack or an app with [the project's variables](crate::Setup::with_project_variables), and
    /// [checks](Self::check) it. Call it before `synth`, and give it the `App` if the program has one.
    ///
    /// The `terrabind` command then refuses a run whose values the policies have not judged.
    #[track_caller]
    pub fn enforce(&self, program: &impl Program) -> Result<()> {
        let stacks = program.written()?;
        // The policies have judged a saved plan's values when that plan was made.
        if let RunValues::SavedPlans = RunValues::from_environment() {
            stacks.iter().for_each(|stack| stack.record_policies(false));
            return Ok(());
        }
        self.check(&Preview::of(program).with_project_variables().run()?)?;

        // A reader that runs without its source gets the value of the source's last apply. A second preview shows
        // which stacks pass whatever that value is.
        let has_links = stacks.iter().any(|stack| !stack.links.is_empty());
        let unlinked = has_links.then(|| Preview::of(program).with_project_variables().without_links().run().ok());
        let refused = unlinked.flatten().map(|preview| self.judge(&preview).refused_stacks);
        for written in &stacks {
            let passes_alone = refused.as_ref().is_some_and(|refused| !refused.contains(written.stack.name()));
            written.record_policies(!written.links.is_empty() && !passes_alone);
        }
        Ok(())
    }

    fn judge<'a>(&'a self, preview: &'a Preview) -> Judge<'a> {
        let mut judge = Judge {
            name: Self::UNSEEN_MODULE,
            waivers: self.waivers.resolved(preview),
            findings: Vec::new(),
            refused_stacks: HashSet::new(),
        };
        for module in
            preview.all_instances().iter().filter(|it| it.kind() == Kind::Module && it.record.folder.is_none())
        {
            judge.report(module, "no policy can look into this module, since its source is not a local folder");
        }
        for (name, check) in &self.checks {
            judge.name = name;
            check(preview, &mut judge);
        }
        judge
    }

    fn with(mut self, name: &str, check: Check) -> Self {
        self.checks.push((name.to_owned(), check));
        self
    }
}

struct Judge<'a> {
    /// The name of the policy that is running.
    name: &'a str,
    waivers: waiver::Resolved<'a>,
    findings: Vec<Finding>,
    /// The names of the stacks that the findings are about.
    refused_stacks: HashSet<String>,
}

impl Judge<'_> {
    fn all<R: Reference>(&mut self, instances: Vec<Instance<R>>, policy: &impl Fn(&Instance<R>) -> Verdict) {
        for instance in &instances {
            let (verdict, unknown) = unknowns::read_during(|| policy(instance));
            let doubt = unknown.map(|address| {
                format!(
                    "{address} is unknown. If it is left to the provider, set it. If it comes from a variable, \
                     give that a value. In a test, `assume` a value"
                )
            });
            match (verdict, doubt) {
                (Ok(()), None) => {}
                (Ok(()), Some(doubt)) => self.report(instance, &format!("it cannot be judged, since {doubt}")),
                (Err(Violation(message)), None) => self.report(instance, &message),
                (Err(Violation(message)), Some(doubt)) => self.report(instance, &format!("{message} ({doubt})")),
            }
        }
    }

    fn report<R: Reference>(&mut self, instance: &Instance<R>, message: &str) {
        if !self.waivers.excuse(self.name, instance.stack(), instance.address()) {
            self.refused_stacks.insert(instance.stack().to_owned());
            self.findings.push(instance.finding(&format!("policy `{}`: {message}", self.name)));
        }
    }
}

impl fmt::Debug for Policies {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Policies").field(&Vec::from_iter(self.checks.iter().map(|(name, _)| name))).finish()
    }
}
