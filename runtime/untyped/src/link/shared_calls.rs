//! Calls whose result depends on where or when they run. One token of such a call would have two values in two stacks.

use std::collections::{HashMap, HashSet};

use crate::tree::body::Site;
use crate::tree::node::{Form, Node};
use crate::{Finding, StackData};

pub fn problems(stacks: &[&StackData]) -> Vec<Finding> {
    // By the identity of a call, the index of the first stack that uses it.
    let (mut users, mut reported, mut problems) = (HashMap::new(), HashSet::new(), Vec::new());
    for (at, stack) in stacks.iter().enumerate() {
        for (value, site) in values(stack).filter(|(value, _)| value.check_limits().is_ok()) {
            for call in Node::descendants([value]) {
                let Some(name) = impure_function(call) else { continue };
                let first = *users.entry(call.identity()).or_insert(at);
                if first != at && reported.insert(call.identity()) {
                    let message = format!(
                        "{} uses this call of `{name}` too, and each stack would get a result of its own; to share one \
                         result, make the call a `local` of one stack and use that local, or else call `{name}` once \
                         for each stack",
                        stacks[first].subject()
                    );
                    problems.push(Finding::new(stack.subject(), message, site));
                }
            }
        }
    }
    problems
}

fn values(stack: &StackData) -> impl Iterator<Item = (&Node, Site)> {
    let elements = stack.declarations.iter().map(|element| &*element.body);
    let bodies = elements.chain(stack.statements.iter().map(|statement| &statement.body));
    let overrides = stack.declarations.iter().flat_map(|element| &element.overrides).chain(&stack.overrides);
    let entries = bodies.flat_map(|body| body.entries()).map(|entry| (&entry.value, entry.site));
    entries.chain(overrides.map(|one| (&one.value, one.site)))
}

/// The function's name, if `node` is a call whose result depends on where or when it runs. A relative path starts at
/// the folder of the stack that is run, and the other functions give a new result each time.
fn impure_function(node: &Node) -> Option<&str> {
    let Some(Form::Call(function)) = node.form() else { return None };
    let name = function.builtin_name()?;
    let is_impure = function.reads_file() || function.made.is_some() || matches!(name, "abspath" | "plantimestamp");
    is_impure.then_some(name)
}
