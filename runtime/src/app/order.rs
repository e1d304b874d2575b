//! The order in which stacks are applied.

use std::collections::BTreeMap;

use super::crossings::{self, Crossing, Replace, Use};
use crate::expr::body::Site;
use crate::expr::node::Node;
use crate::{Error, Problem, Result, Stack};

/// The first reason that a stack has for each stack that it needs: what it uses, and where.
pub type Needs = BTreeMap<usize, (String, Site)>;

pub fn needs(stacks: &[Stack], consumer: usize) -> Needs {
    let mut survey = Survey { stacks, needs: Needs::new() };
    crossings::replaced(stacks, consumer, &mut survey);
    survey.needs
}

struct Survey<'a> {
    stacks: &'a [Stack],
    needs: Needs,
}

impl Replace for Survey<'_> {
    fn crossing(&mut self, Crossing { producer, path, site }: Crossing, _: Use) -> Node {
        self.needs.entry(producer).or_insert_with(|| (self.stacks[producer].path_text(path), site));
        path.clone()
    }
}

/// Each stack after those that it needs, and otherwise as given. A cycle is reported by the references that form it.
pub fn sorted(stacks: &[Stack], needs: &[Needs]) -> Result<Vec<usize>> {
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
                    Problem::new(stacks[pair[0]].subject(), message, site)
                };
                Error::unless_empty(trail[start..].windows(2).map(link).collect())?;
            }
        }
    }
    Ok(order)
}
