//! Exemptions from policies.

use std::collections::HashSet;

use terrabind::__preview::tree::body::Site;
use terrabind::__preview::tree::node::Node;
use terrabind::{Finding, Kind};

use crate::Preview;

#[derive(Default)]
pub struct Waivers(Vec<Waiver>);

struct Waiver {
    policy: String,
    /// A handle, or an address as text.
    element: Node,
    has_reason: bool,
    site: Site,
}

/// The waivers during one check.
pub struct Resolved<'a>(Vec<Exemption<'a>>);

struct Exemption<'a> {
    waiver: &'a Waiver,
    address: String,
    /// The names of the stacks in which the waiver holds. An address as text holds in all stacks.
    stacks: Vec<&'a str>,
    is_module: bool,
    is_needed: bool,
}

impl Waivers {
    pub fn add(&mut self, policy: &str, element: Node, reason: &str, site: Site) {
        self.0.push(Waiver { policy: policy.to_owned(), element, has_reason: !reason.trim().is_empty(), site });
    }

    pub fn append(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    pub fn resolved<'a>(&'a self, preview: &'a Preview) -> Resolved<'a> {
        let calls = preview.plans.iter().flat_map(|plan| &plan.records).filter(|record| record.kind == Kind::Module);
        let modules = HashSet::<&str>::from_iter(calls.map(|record| &*record.address));
        let resolve = |waiver: &'a Waiver| {
            let owners =
                Vec::from_iter(preview.plans.iter().map(|plan| &plan.written).filter(|it| it.owns(&waiver.element)));
            let address =
                owners.first().map_or("an element of another stack".to_owned(), |it| it.address_text(&waiver.element));
            let stacks = owners.iter().map(|it| it.stack.name()).collect();
            Exemption { waiver, is_module: modules.contains(&*address), address, stacks, is_needed: false }
        };
        Resolved(self.0.iter().map(resolve).collect())
    }
}

impl Resolved<'_> {
    /// Whether a waiver exempts the instance at `address` from `policy`. If several do, only the first is marked as
    /// needed.
    pub fn excuse(&mut self, policy: &str, stack: &str, address: &str) -> bool {
        let covers = |exemption: &&mut Exemption| {
            // Only a module's address covers the longer addresses below it. Otherwise a bare type would exempt all its
            // resources, and a provider all its aliases, although nobody has looked at them.
            let is_within =
                |rest: &str| rest.is_empty() || rest.starts_with('[') || (exemption.is_module && rest.starts_with('.'));
            address.strip_prefix(&exemption.address).is_some_and(is_within)
                && exemption.waiver.policy == policy
                && exemption.stacks.contains(&stack)
        };
        self.0.iter_mut().find(covers).map(|exemption| exemption.is_needed = true).is_some()
    }

    /// An error for each waiver that names no policy, gives no reason, or was not needed.
    pub fn mistakes(&self, policies: &HashSet<&str>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for Exemption { waiver, address, is_needed, .. } in &self.0 {
            let policy = waiver.policy.as_str();
            let message = if !policies.contains(policy) {
                format!(
                    "there is no policy `{policy}` to waive{}",
                    terrabind_hcl::suggestion(policy, policies.iter().copied())
                )
            } else if !waiver.has_reason {
                format!("the waiver of `{policy}` needs a reason")
            } else if !is_needed {
                format!(
                    "the waiver of `{policy}` is no longer needed, since nothing at this address violates it; remove it"
                )
            } else {
                continue;
            };
            findings.push(Finding::new(address, &message, waiver.site));
        }
        findings
    }
}
