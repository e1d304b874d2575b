//! Generates a `moved` block for each resource and module in a renamed scope.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::declaration::{Declaration, Kind, Placement, Repetition};
use super::grammar;
use super::statement::{Statement, block_of};
use crate::tree::body::{Body, Key, Site};
use crate::tree::node::Node;
use crate::{Finding, StackData, WarningKind};

pub type Ids = Vec<Arc<str>>;

/// One call of `moved_scope`. Both paths start at the top of the stack, not at the scope of the call.
#[derive(Clone)]
pub struct MovedScope {
    pub from: Ids,
    pub to: Ids,
    pub site: Site,
}

impl StackData {
    /// The stack's statements, followed by the `moved` blocks that its `moved_scope` calls generate.
    pub fn all_statements(&self, problems: &mut Vec<Finding>, warnings: &mut Vec<Finding>) -> Vec<Statement> {
        if self.moved_scopes.is_empty() {
            return self.statements.to_vec();
        }
        let mut by_target = HashMap::<_, Vec<_>>::new();
        for (index, moved) in self.moved_scopes.iter().enumerate() {
            by_target.entry(moved.to.join("_")).or_default().push(index);
        }
        let stored = || self.declarations.iter().filter(|it| matches!(it.kind, Kind::Resource | Kind::Module));
        let mut taken: HashSet<_> =
            stored().filter(|it| it.placement != Placement::Nowhere).map(Declaration::address).collect();
        let (mut chains, mut matched) = (Chains::of(self), HashSet::new());

        for element in stored() {
            let (address, mut seen) = (element.address(), HashSet::new());
            for (ids, index) in self.earlier_ids(&element.ids, &by_target).into_iter().rev() {
                matched.insert(index);
                let earlier = Declaration { own_name: (self.naming)(&ids).into(), ..element.clone() }.address();
                let site = self.moved_scopes[index].site;
                if earlier == address || chains.settled.contains(&earlier) || !seen.insert(earlier.clone()) {
                    continue;
                }
                if taken.insert(earlier.clone()) {
                    chains.insert(&earlier, &address, site);
                } else {
                    let message = format!(
                        "it would move from {earlier}, which another element has or moves from; say with `moved` what \
                         goes where, in place of this call"
                    );
                    problems.push(Finding::new(&address, message, site));
                }
            }
        }
        for (index, MovedScope { to, site, .. }) in self.moved_scopes.iter().enumerate() {
            if !matched.contains(&index) {
                let message = "no resource or module is in this scope, so nothing moves; `moved_scope` takes the old id \
                               and then the new one, both from the scope that it is called in";
                warnings.extend(self.error(WarningKind::UnmatchedMove, &to.join("_"), message, site));
            }
        }
        chains.statements
    }

    /// Every path of ids that an element may have had earlier, the latest first. Each comes with the index of the
    /// `moved_scope` call that leads away from that path.
    fn earlier_ids(&self, ids: &Ids, by_target: &HashMap<String, Vec<usize>>) -> Vec<(Ids, usize)> {
        // A move that dissolves a scope into an enclosing scope matches its own result again when it is undone. So an
        // element's history may contain at most one such move.
        let dissolves = |index: &usize| self.moved_scopes[*index].from.starts_with(&self.moved_scopes[*index].to);
        let (mut found, mut seen) = (vec![(ids.clone(), Vec::new())], HashSet::new());
        let mut next = 0;
        while let Some((ids, undone)) = found.get(next).cloned() {
            for depth in 0..ids.len() {
                for index in by_target.get(&ids[..depth].join("_")).into_iter().flatten() {
                    let earlier = [&self.moved_scopes[*index].from, &ids[depth..]].concat();
                    let repeats = undone.contains(index) || (dissolves(index) && undone.iter().any(dissolves));
                    if !repeats && seen.insert((earlier.clone(), *index)) {
                        found.push((earlier, [vec![*index], undone.clone()].concat()));
                    }
                }
            }
            next += 1;
        }
        found.into_iter().filter_map(|(ids, undone)| Some((ids, *undone.first()?))).collect()
    }
}

/// The `moved` blocks of a stack, arranged in chains.
///
/// The engine allows only one move to an address. So all earlier addresses of an element form one chain of moves, and
/// the engine follows that chain from whichever address the object has in the state.
struct Chains {
    statements: Vec<Statement>,
    /// The moves of whole elements, by their `to` address: the index of the statement, and its `from` address.
    arrivals: HashMap<String, (usize, String)>,
    /// The addresses that the program itself moves or removes whole.
    settled: HashSet<String>,
    /// The program's statements about an instance or a part of a module, by the block of their `from` address. Each has
    /// the index of the statement, the rest of the `from` address, and the block of the `to` address.
    partial: HashMap<String, Vec<(usize, String, Option<String>)>>,
}

impl Chains {
    fn of(stack: &StackData) -> Self {
        let (mut arrivals, mut settled, mut partial) = (HashMap::new(), HashSet::new(), HashMap::<_, Vec<_>>::new());
        for (index, Statement { body, .. }) in stack.statements.iter().enumerate() {
            let [from, to] = ["from", "to"].map(|end| body.get(end).map(|it| stack.address_text(it)));
            let Some(from) = from else { continue };
            let (block, is_keyed) = (block_of(&from), [&from].into_iter().chain(&to).any(|end| end.ends_with(']')));
            if is_keyed || block != from {
                let rest = from.strip_prefix(&block).unwrap_or_default().to_owned();
                partial.entry(block).or_default().push((index, rest, to.as_deref().map(block_of)));
            }
            if !is_keyed {
                if let Some(to) = to {
                    arrivals.insert(to, (index, from.clone()));
                }
                settled.insert(from);
            }
        }
        Self { statements: stack.statements.to_vec(), arrivals, settled, partial }
    }

    /// Adds a move from `from` to `to`, as the last link of the chain that ends at `to`.
    fn insert(&mut self, from: &str, to: &str, site: Site) {
        let point = |body: &mut Body, end, at: &str| body.set(Key::of(grammar::MOVED, end), Node::text(at), site);
        // Statements about a part of `from` must use the block's new address. Otherwise the engine would take such a
        // `moved` for a cycle, and such a `removed` would find nothing to forget.
        for (index, rest, target) in self.partial.remove(from).into_iter().flatten() {
            if target.is_none_or(|target| target == to) {
                point(&mut self.statements[index].body, "from", &format!("{to}{rest}"));
            }
        }
        if let Some(displaced) = self.arrivals.insert(to.to_owned(), (self.statements.len(), from.to_owned())) {
            let earlier = std::iter::successors(Some(from), |later| Some(&self.arrivals.get(*later)?.1));
            // The `take` ends the walk if the program's own moves form a cycle. The engine reports that cycle.
            let first = earlier.take(self.arrivals.len() + 1).last().unwrap_or(from).to_owned();
            point(&mut self.statements[displaced.0].body, "to", &first);
            self.arrivals.insert(first, displaced);
        }
        let mut body = Body::new(grammar::MOVED, site);
        point(&mut body, "from", from);
        point(&mut body, "to", to);
        self.statements.push(Statement { keyword: "moved", body, repetition: Repetition::Once });
    }
}
