//! Resources and modules that come from the state of another stack.

use std::collections::HashSet;

use super::statement::{block_of, type_in};
use crate::tree::body::Site;
use crate::tree::node::Node;
use crate::{Finding, StackData, WarningKind};

/// One call of `moved_from`.
#[derive(Clone)]
pub struct Arrival {
    pub stack: String,
    pub from: String,
    pub to: Node,
    pub site: Site,
}

impl StackData {
    /// The address that `arrival` moves to in this stack, spelt as the engines write it.
    pub fn destination(&self, arrival: &Arrival) -> String {
        match arrival.to.as_text() {
            Some(text) => text.to_owned(),
            None => self.path_text(&arrival.to).replace("${", "$${").replace("%{", "%%{"),
        }
    }

    /// A finding for each well-formed `moved_from` that cannot be carried out among `stacks`.
    pub fn impossible_arrivals(&self, stacks: &[&StackData]) -> Vec<Finding> {
        let finding = |arrival: &Arrival| {
            let source = stacks.iter().copied().find(|it| it.names().any(|name| name == arrival.stack));
            if let Some(message) = obstacle(arrival, source) {
                return Some(Finding::new(self.destination(arrival), message, arrival.site));
            }
            let is_encrypted = |stack: &StackData| stack.settings.get("encryption").is_some();
            if is_encrypted(self) || !source.is_some_and(is_encrypted) {
                return None;
            }
            let message = "it comes from an encrypted state, and this stack would store it in clear text; give this \
                           stack an `encryption` too";
            self.error(WarningKind::UnencryptedMove, &self.destination(arrival), message, arrival.site)
        };
        self.arrivals.iter().filter(|arrival| self.mistake_in(arrival).is_none()).filter_map(finding).collect()
    }

    /// An error for each `moved_from` that is wrong whatever the other stack holds.
    pub fn malformed_arrivals(&self) -> impl Iterator<Item = Finding> {
        let finding = |arrival| Some(Finding::new(self.destination(arrival), self.mistake_in(arrival)?, arrival.site));
        self.arrivals.iter().filter_map(finding)
    }

    fn mistake_in(&self, arrival: &Arrival) -> Option<String> {
        let (from, to) = (&arrival.from, self.destination(arrival));
        let is_address = |text: &str| crate::tree::path::parse(text).is_ok_and(|steps| steps.len() >= 2);
        let is_literal = arrival.to.as_text().is_some() || arrival.to.place().is_some();
        Some(if self.names().any(|name| name == arrival.stack) {
            "within one stack, write `moved`".to_owned()
        } else if !is_address(from) || !is_address(&to) || !is_literal {
            format!(
                "`moved_from` takes two addresses such as `aws_vpc.main[0]`, with no token in them, and not {from:?}"
            )
        } else if !self.has_stored_block(&block_of(&to)) {
            "this stack has no such resource or module, so the engine would destroy what arrives".to_owned()
        } else if type_in(from) != type_in(&to) {
            format!("{from} is of another type; move it as it is, and change its type later with `moved`")
        } else {
            return None;
        })
    }

    fn has_stored_block(&self, address: &str) -> bool {
        struct Stored(HashSet<String>);
        let stored = self.remembered(|| {
            Stored(self.declarations.iter().filter(|it| it.is_stored()).map(|it| it.address()).collect())
        });
        stored.0.contains(address)
    }

    /// Adds a `removed` block that forgets, and never destroys, each whole resource or module that one of `stacks`
    /// takes from this stack with `moved_from`. The `terrabind` command takes those objects out of the state itself, so
    /// these blocks are for someone who runs the engine directly.
    pub fn let_departures_go(&mut self, stacks: &[&StackData]) {
        let arrivals = stacks.iter().flat_map(|stack| stack.arrivals.iter());
        let departures = arrivals.filter(|it| !it.from.contains('[') && self.names().any(|name| name == it.stack));
        let mut addresses = Vec::from_iter(departures.map(|it| it.from.clone()));
        addresses.sort();
        addresses.dedup();
        for from in addresses {
            self.add_removed(Node::text(&from), false);
        }
    }
}

/// Why the `source` stack cannot give up what `arrival` takes from it.
fn obstacle(arrival: &Arrival, source: Option<&StackData>) -> Option<String> {
    let Arrival { stack: name, from, .. } = arrival;
    let Some(source) = source else {
        return Some(format!(
            "`moved_from` names the stack {name:?}, which is not in this `App`. Keep that stack and its backend, even \
             without a resource, until the move is applied; then delete it together with this call"
        ));
    };
    let is_still_declared = source.has_stored_block(from);
    is_still_declared
        .then(|| format!("the stack {name:?} still declares {from}, and would make it anew; delete it there"))
}
