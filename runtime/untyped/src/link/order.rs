//! The order in which stacks are applied.

use std::collections::BTreeMap;

use super::crossings::{self, Crossing, Replace, Use};
use super::flow::Flow;
use crate::tree::body::Site;
use crate::tree::node::Node;
use crate::{Finding, StackData};

/// The stacks that a stack needs, by index. Each comes with the first reason: the path that is used, and the call that
/// uses it.
pub type Needs = BTreeMap<usize, (String, Site)>;

pub fn needs(stacks: &[StackData], reader: usize) -> Needs {
    let mut collector = Collector { stacks, needs: Needs::new() };
    crossings::replaced(stacks, reader, &Flow::empty(stacks), &mut collector);
    collector.needs
}

struct Collector<'a> {
    stacks: &'a [StackData],
    needs: Needs,
}

impl Replace for Collector<'_> {
    fn crossing(&mut self, crossing: Crossing, _: Use) -> Node {
        self.needs.entry(crossing.source).or_insert_with(|| (crossing.path_text(self.stacks), crossing.site));
        crossing.path.clone()
    }

    /// Using an artifact does not make the reader depend on the source, since the reader gets its own copy.
    fn counterpart(&mut self, source: usize, place: &Node, _: Site) -> Option<Node> {
        self.stacks[source].declarations[place.origin()?.index].recipe.as_ref().map(|_| place.clone())
    }
}

/// Orders the stacks so that each comes after the stacks that it needs, and otherwise keeps the given order. A cycle
/// fails with an error for each reference that is part of it.
pub fn sorted(stacks: &[StackData], needs: &[Needs]) -> Result<Vec<usize>, Vec<Finding>> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; stacks.len()]);
    let (mut untried, mut place_in_trail) = (Vec::from_iter(needs.iter().map(Needs::keys)), vec![None; stacks.len()]);
    for first in 0..stacks.len() {
        let mut trail = Vec::from_iter((!is_placed[first]).then_some(first));
        while let Some(&current) = trail.last() {
            place_in_trail[current] = Some(trail.len() - 1);
            let Some(&next) = untried[current].find(|needed| !is_placed[**needed]) else {
                is_placed[current] = true;
                order.extend(trail.pop());
                continue;
            };
            trail.push(next);
            if let Some(start) = place_in_trail[next] {
                let link = |pair: &[usize]| {
                    let (address, site) = &needs[pair[0]][&pair[1]];
                    let message = format!("it is part of a cycle: it uses {address} of {}", stacks[pair[1]].subject());
                    Finding::new(stacks[pair[0]].subject(), message, site)
                };
                return Err(trail[start..].windows(2).map(link).collect());
            }
        }
    }
    Ok(order)
}
