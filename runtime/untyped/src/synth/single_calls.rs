//! Gives each call of `uuid`, `timestamp` and `bcrypt` one value.
//!
//! A token is written out wherever it is used, and the engine would call the function anew in each place and for each
//! item of a loop. So a call that would run more than once becomes a local.

use std::collections::HashMap;
use std::sync::Arc;

use super::outline::Top;
use crate::Finding;
use crate::stack::declaration::Repetition;
use crate::tree::body::{Body, Key, Site, UNKNOWN_ATTRIBUTE};
use crate::tree::call::Function;
use crate::tree::moment::Moment;
use crate::tree::node::{Form, Node};
use crate::tree::repeat::Loop;

/// The name of the local that stands for each such call.
pub type Locals = HashMap<Moment, String>;

/// One call, and how it is used.
struct Call {
    function: Function,
    arguments: Vec<Node>,
    made: Moment,
    /// Where it is first used.
    address: String,
    site: Site,
    is_repeated: bool,
    /// Whether a loop's closure made the call, so that each item has a value of its own.
    is_for_each_item: bool,
    /// Whether it reads `self`, or is used by a provisioner that runs on destroy, which may read no local.
    is_bound_to_element: bool,
}

/// The moments at which the outermost and the innermost loop around a value began, and whether the value is evaluated
/// at destroy time.
#[derive(Clone, Copy, Default)]
struct Loops {
    earliest: Option<Moment>,
    latest: Option<Moment>,
    is_at_destroy: bool,
}

impl Loops {
    fn within(self, variable: &Node) -> Self {
        let Some(&Form::Variable(began)) = variable.form() else { return self };
        Self {
            earliest: Some(self.earliest.map_or(began, |it| it.min(began))),
            latest: self.latest.max(Some(began)),
            ..self
        }
    }
}

/// Adds a local to `tops` for each call that would run more than once, and returns the names of these locals. `tops`
/// must be within the limits of depth and size.
pub fn name(tops: &mut Vec<Top>, problems: &mut Vec<Finding>) -> Locals {
    let mut locals = Locals::new();
    for call in calls(tops).into_iter().filter(|call| call.is_repeated) {
        let name = call.function.builtin_name().unwrap_or_default();
        if call.is_bound_to_element {
            let message = format!(
                "each use of this call of `{name}` would get another result, and no local can hold it here; use it once, \
                 or keep the result in an argument of the resource and read that from `self`"
            );
            // `timestamp` is let through, since two timestamps within one provisioner hardly differ.
            if name != "timestamp" {
                problems.push(Finding::new(&call.address, message, call.site));
            }
            continue;
        }
        // `timestamp` is let through, since the items of a loop can share one timestamp.
        if call.is_for_each_item && name != "timestamp" {
            let message = format!(
                "this call of `{name}` is made for each item of a loop and used more than once, so each use would get \
                 another result; make a `local` with one result for each key, and read that"
            );
            problems.push(Finding::new(&call.address, message, call.site));
            continue;
        }
        let local = format!("terrabind_{name}_{}", locals.len() + 1);
        let value = Node::of(Form::Call(Function { made: None, ..call.function }), call.arguments);
        locals_block(tops, call.site).push(Key::named(&local, UNKNOWN_ATTRIBUTE), value, call.site);
        locals.insert(call.made, local);
    }
    locals
}

/// Finds the calls of these functions in `tops`, in the order of their first use.
fn calls(tops: &[Top]) -> Vec<Call> {
    let (mut calls, mut positions) = (Vec::<Call>::new(), HashMap::<Moment, usize>::new());
    for top in tops.iter().flat_map(Top::with_inner) {
        let instances = match top.repetition {
            Repetition::Once => Loops::default(),
            Repetition::Count { index: variable } | Repetition::ForEach { key: variable, .. } => {
                Loops::default().within(variable)
            }
        };
        for entry in top.body.entries().iter().filter(|entry| entry.value.has_outside_call()) {
            let is_before_instances = matches!(entry.key.name(), "count" | "for_each");
            let mut pending = vec![(&entry.value, if is_before_instances { Loops::default() } else { instances })];
            while let Some((node, loops)) = pending.pop() {
                if let Some(Form::Call(function)) = node.form()
                    && let Some(made) = function.made
                {
                    if let Some(&earlier) = positions.get(&made) {
                        // The call's arguments are not visited again, since they will be written only once, in the
                        // local.
                        calls[earlier].is_repeated = true;
                        calls[earlier].is_bound_to_element |= loops.is_at_destroy;
                        continue;
                    }
                    positions.insert(made, calls.len());
                    calls.push(Call {
                        function: function.clone(),
                        arguments: node.parts().to_vec(),
                        made,
                        address: format!("{}.{}", top.address(), entry.key.name()),
                        site: entry.site,
                        is_repeated: loops.latest.is_some_and(|began| made < began),
                        is_for_each_item: loops.earliest.is_some_and(|began| began < made),
                        is_bound_to_element: loops.is_at_destroy
                            || Node::descendants(node.parts()).any(|it| matches!(it.form(), Some(Form::This))),
                    });
                }
                let first_inner = pending.len();
                if let Node::Body(body) = node {
                    let is_at_destroy =
                        loops.is_at_destroy || (entry.key.name() == "provisioner" && body.find("when").is_some());
                    for value in body.values().filter(|value| value.has_outside_call()) {
                        pending.push((value, Loops { is_at_destroy, ..loops }));
                    }
                }
                let is_loop = matches!(node.form(), Some(Form::For { .. }));
                for (at, part) in node.parts().iter().enumerate().filter(|(_, part)| part.has_outside_call()) {
                    let is_inside = is_loop && at > Loop::COLLECTION;
                    pending.push((
                        part,
                        if is_inside { loops.within(&node.parts()[Loop::VALUE_VARIABLE]) } else { loops },
                    ));
                }
                // The first part is to be visited first.
                pending[first_inner..].reverse();
            }
        }
    }
    calls
}

fn locals_block<'a>(tops: &'a mut Vec<Top>, site: Site) -> &'a mut Body {
    let empty = Top::new("locals", Vec::new(), Arc::new(Body::new(&[], site)));
    let at = tops.partition_point(|top| top.rank() < empty.rank());
    if tops.get(at).is_none_or(|top| top.keyword != empty.keyword) {
        tops.insert(at, empty);
    }
    Arc::make_mut(&mut tops[at].body)
}
