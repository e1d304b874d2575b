//! Which warnings a stack allows, and whether it denies the rest.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use crate::tree::body::Site;
use crate::tree::node::Node;
use crate::{Finding, Severity, StackData, WarningKind};

#[derive(Clone, Default)]
pub struct Policy {
    /// Each allowed kind, with the address that it is allowed at. An unset address allows it everywhere.
    pub allowed: Vec<(WarningKind, Node)>,
    pub denies: bool,
}

/// For each kind, the addresses at which it is allowed, using the elements' current names. `None` means everywhere.
#[derive(Default)]
struct Allowed(HashMap<WarningKind, HashSet<Option<String>>>);

impl StackData {
    /// An error in this stack, unless it is allowed.
    pub fn error(&self, kind: WarningKind, address: &str, message: impl Display, site: Site) -> Option<Finding> {
        self.warning(kind, address, message, site).map(|finding| finding.stopping(true))
    }

    /// A warning about this stack, unless it is allowed.
    pub fn warning(&self, kind: WarningKind, address: &str, message: impl Display, site: Site) -> Option<Finding> {
        let severity = if self.policy.denies { Severity::Error } else { Severity::Warning };
        (!self.allows(kind, address)).then(|| Finding::new(address, message, site).of_kind(kind, severity, self.name()))
    }

    /// Whether findings of this kind are allowed at `address`, or at a leading part of it.
    pub fn allows(&self, kind: WarningKind, address: &str) -> bool {
        let allowed = self.remembered(|| {
            let mut all = Allowed::default();
            for (kind, about) in &self.policy.allowed {
                all.0.entry(*kind).or_default().insert(about.is_set().then(|| self.address_text(about)));
            }
            all
        });
        let ends = address.match_indices(['.', '[']).map(|(end, _)| end).chain([address.len()]);
        let mut covering = ends.map(|end| Some(address[..end].to_owned())).chain([None]);
        allowed.0.get(&kind).is_some_and(|allowed| covering.any(|about| allowed.contains(&about)))
    }
}
