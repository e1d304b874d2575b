//! How a setter's call combines with the member's earlier value, including calls under a condition that only the engine
//! can decide.

use std::collections::HashSet;
use std::sync::Arc;

use super::body::{Body, Entry, Key, Site};
use super::call::Function;
use super::choice::choice;
use super::layers::{Collection, Layers};
use super::member::Nesting;
use super::node::{Form, Node};
use super::operators;
use super::repeat::Loop;

/// One call of a setter.
#[derive(Clone)]
pub struct Assignment {
    /// The condition under which the call takes effect. Unset if it always does.
    condition: Node,
    value: Node,
    appends: bool,
}

/// What an entry does to an earlier value when two bodies merge.
#[derive(Clone)]
pub enum Effect {
    Replaces,
    Appends,
    /// The engine decides which of these calls take effect, so a merge replays each of them.
    Repeats(Arc<Vec<Assignment>>),
}

impl Assignment {
    pub fn set(value: Node) -> Self {
        Self { condition: Node::Unset, value, appends: false }
    }

    pub fn append(value: Node) -> Self {
        Self { appends: true, ..Self::set(value) }
    }

    pub(super) fn is_certain(&self) -> bool {
        !self.condition.is_set()
    }

    /// The entry that an unconditional call makes for a member that is not set yet.
    pub(super) fn into_entry(self, key: Key, site: Site) -> Entry {
        Entry { key, value: self.value, site, effect: if self.appends { Effect::Appends } else { Effect::Replaces } }
    }

    fn only_if(self, outer: &Node) -> Self {
        Self { condition: both(outer.clone(), self.condition), ..self }
    }
}

/// Combines two conditions, of which either may be unset. It writes a conditional and not `&&`, since older engines
/// evaluate both sides of `&&`, and `inner` may only be valid when `outer` holds.
fn both(outer: Node, inner: Node) -> Node {
    match (outer, inner) {
        (Node::Unset, only) | (only, Node::Unset) => only,
        (outer, inner) => Node::conditional(outer, inner, Node::Bool(false)),
    }
}

impl Entry {
    /// Applies `call` to an entry of a document. There, a collection that no call has added to is absent, and not
    /// empty.
    pub(super) fn take_in_document(&mut self, call: Assignment) {
        let either = match (self.value.form(), self.value.parts()) {
            (Some(Form::Conditional), [earlier, _, Node::Unset]) if call.appends && call.condition.is_set() => {
                Some(Node::conditional(earlier.clone(), Node::Bool(true), call.condition.clone()))
            }
            _ => None,
        };
        self.take(call, true);
        if let Some(either) = either {
            self.value = Node::conditional(either, std::mem::take(&mut self.value), Node::Unset);
        }
    }

    pub(super) fn take(&mut self, call: Assignment, is_in_document: bool) {
        match &mut self.effect {
            _ if !call.appends && !call.condition.is_set() => self.effect = Effect::Replaces,
            Effect::Repeats(calls) => Arc::make_mut(calls).push(call.clone()),
            _ if call.condition.is_set() => {
                self.effect = Effect::Repeats(Arc::new([self.calls(), vec![call.clone()]].concat()));
            }
            Effect::Appends | Effect::Replaces => {}
        }
        let Assignment { condition, value, appends } = call;
        let member = self.key.member;
        let value = match value {
            Node::Body(later) if !appends && self.value.is_set() && later.adds() => continued(&self.value, &later),
            value => value,
        };
        let or = |otherwise: Node| match condition {
            Node::Unset => value,
            _ if !value.is_set() && !otherwise.is_set() => Node::Unset,
            _ => choice(member, is_in_document, condition, value, otherwise),
        };
        let earlier = std::mem::take(&mut self.value);
        if !appends {
            self.value = or(earlier);
            return;
        }
        self.value = match or(Node::Unset) {
            // Each of the two values becomes a block of its own, and the engine checks that at most one of them exists.
            more if member.is_one_block() && earlier.is_set() && more.form().is_some() => Node::list([earlier, more]),
            // In a map of plain values, a later value replaces an earlier one under the same key. In a map of objects,
            // which the next arm handles, a repeated key is a mistake.
            more if member.layers.outer() == Some(Collection::Map)
                && member.nesting == Nesting::Plain
                && !member.is_meta() =>
            {
                match earlier {
                    Node::Unset | Node::Null => more,
                    earlier => overlaid(earlier, more.or_null()),
                }
            }
            more if member.layers.outer() == Some(Collection::Map) => joined(earlier, more, "merge"),
            more => joined(earlier, more, "concat"),
        };
    }

    fn calls(&self) -> Vec<Assignment> {
        match &self.effect {
            Effect::Replaces => vec![Assignment::set(self.value.clone())],
            Effect::Appends if self.value.is_set() => vec![Assignment::append(self.value.clone())],
            Effect::Appends => Vec::new(),
            Effect::Repeats(calls) => calls.to_vec(),
        }
    }
}

impl Body {
    /// Applies the setter calls that made `later`.
    pub fn merge(&mut self, later: Body) {
        for entry in later.entries() {
            for call in entry.calls() {
                self.assign(entry.key.clone(), call, entry.site);
            }
        }
    }

    /// Applies the setter calls that made `later`, for when the engine finds `condition` true.
    pub fn merge_when(&mut self, condition: &Node, later: Body) {
        self.merge_guarded(&later, &|_, call| vec![call.only_if(condition)]);
    }

    /// Applies the setter calls that made `later`, for the only item of `each` if it has one.
    pub fn merge_each(&mut self, each: &Loop, later: Body) {
        self.merge_guarded(&later, &|entry, Assignment { condition, value, appends }| {
            let each = Loop { condition: both(each.condition.clone(), condition), ..each.clone() };
            let has_item = operators::has_items(match each.condition {
                Node::Unset => each.collection.clone(),
                _ => Loop { value: each.value_variable.clone(), ..each.clone() }.into_node(),
            });
            let all = Loop { value: value.clone(), ..each }.into_node();
            let removal = Assignment::set(Node::Unset).only_if(&has_item);
            match value {
                Node::Unset => vec![removal],
                _ if entry.key.member.is_one_block() && !appends => vec![removal, Assignment::append(all)],
                _ => vec![Assignment {
                    condition: has_item,
                    value: Node::call_as("one", [all], value.layers()),
                    appends,
                }],
            }
        });
    }

    /// Whether a setter in this body, or in a single block within it, was given `adding`.
    fn adds(&self) -> bool {
        let adds = |entry: &Entry, call: &Assignment| match &call.value {
            Node::Body(inner) if !call.appends => inner.adds(),
            _ => call.appends && entry.key.member.nesting == Nesting::Plain && !entry.key.member.is_meta(),
        };
        let starts_by_adding = |entry: &Entry| {
            let calls = entry.calls();
            calls.iter().any(|call| adds(entry, call)) && !calls.iter().any(|it| it.is_certain() && !adds(entry, it))
        };
        self.entries().iter().any(starts_by_adding)
    }

    /// Has synthesis report `message` at each member that `later` sets.
    pub fn refuse(&mut self, later: Body, message: &str) {
        for entry in later.entries() {
            self.set(entry.key.clone(), Node::invalid(message), entry.site);
        }
    }

    fn merge_guarded(&mut self, later: &Body, guarded: &dyn Fn(&Entry, Assignment) -> Vec<Assignment>) {
        for entry @ Entry { key, site, .. } in later.entries() {
            if key.member.is_meta() {
                let message = "a meta-argument cannot depend on a token; set it outside `when`";
                self.set(key.clone(), Node::invalid(message), site);
                continue;
            }
            for call in entry.calls().into_iter().flat_map(|call| guarded(entry, call)) {
                self.assign(key.clone(), call, site);
            }
        }
    }
}

/// Applies the setter calls of `later`, a single block that uses `adding`, to the `earlier` value of that block.
fn continued(earlier: &Node, later: &Body) -> Node {
    match (earlier.form(), earlier.parts()) {
        (Some(Form::Conditional), [condition, then, otherwise]) => {
            Node::conditional(condition.clone(), continued(then, later), continued(otherwise, later))
        }
        _ if earlier.layers() != Layers::NONE => Node::invalid(
            "`adding` cannot reach into a block that `when_one` made; `update` that block itself, by its getter",
        ),
        _ => {
            let mut body = Body::spread(later.members, earlier.clone(), later.site);
            body.merge(later.clone());
            body.into_node()
        }
    }
}

/// Merges two maps, with the entries of `later` winning. A large map that has no other owner is extended in place.
pub fn overlaid(earlier: Node, later: Node) -> Node {
    let named = later.entries().and_then(|entries| {
        if !earlier.is_large_map() {
            return None;
        }
        let named: Vec<_> = entries.iter().map(|[key, value]| Some((key.as_text()?, value))).collect::<Option<_>>()?;
        // If `later` has a key twice, take the general path, which keeps both entries for synthesis to report.
        (HashSet::<_>::from_iter(named.iter().map(|(name, _)| name)).len() == named.len()).then_some(named)
    });
    match (earlier, named) {
        (Node::Tree(mut map), Some(named)) => {
            for (name, value) in named {
                Arc::make_mut(&mut map).put(name, value.clone());
            }
            Node::Tree(map)
        }
        (earlier, _) => written_out(&earlier, &later).unwrap_or_else(|| Node::call("merge", [earlier, later])),
    }
}

/// Merges two maps into a new object. `None` unless all their keys are literals.
fn written_out(earlier: &Node, later: &Node) -> Option<Node> {
    let (first, second) = (earlier.entries()?, later.entries()?);
    let replaced: HashSet<_> = second.iter().map(|[key, _]| key.as_text()).collect();
    let kept = first.iter().filter(|[key, _]| !replaced.contains(&key.as_text()));
    let is_written_out = first.iter().chain(second).all(|[key, _]| key.as_text().is_some());
    is_written_out.then(|| Node::object(kept.chain(second).cloned().map(Into::into)))
}

/// Joins two collections with the function `joiner`. Items that are written out are kept together in one literal, so
/// appending is cheap.
fn joined(earlier: Node, more: Node, joiner: &'static str) -> Node {
    let is_literal_pair = |a: &Node, b: &Node| {
        matches!((a.form(), b.form()), (Some(Form::List), Some(Form::List)) | (Some(Form::Object), Some(Form::Object)))
    };
    let extends = is_literal_pair(&earlier, &more);
    match (earlier, more) {
        (Node::Unset | Node::Null, more) => more,
        (Node::Body(mut earlier), Node::Body(more)) => {
            Arc::make_mut(&mut earlier).merge(Arc::unwrap_or_clone(more));
            Node::Body(earlier)
        }
        (Node::Tree(mut earlier), more) if extends => {
            let tree = Arc::make_mut(&mut earlier);
            for part in more.parts() {
                tree.push(part.clone());
            }
            Node::Tree(earlier)
        }
        (Node::Tree(mut earlier), more) if Function::is_plain(&earlier.form, joiner) => {
            let tree = Arc::make_mut(&mut earlier);
            match tree.pop() {
                last if is_literal_pair(&last, &more) => tree.push(joined(last, more, joiner)),
                last => [last, segment(more, joiner)].into_iter().filter(Node::is_set).for_each(|part| tree.push(part)),
            }
            Node::Tree(earlier)
        }
        (earlier, more) => {
            let collection = if joiner == "merge" { Collection::Map } else { Collection::List };
            Node::call_as(joiner, [segment(earlier, joiner), segment(more, joiner)], Layers::NONE.inside(collection))
        }
    }
}

/// Prepares a collection to be an argument of `joiner`. `merge` skips null, but `concat` takes no null list.
fn segment(collection: Node, joiner: &str) -> Node {
    match (collection.form(), collection.parts()) {
        _ if joiner == "merge" => collection,
        // The engine converts both branches to one type, and objects that set different members may have no common
        // type. So each object gets a conditional of its own.
        (Some(Form::Conditional), [condition, then, Node::Unset]) if then.items().is_some_and(|all| all.len() > 1) => {
            let alone = |item: &Node| Node::conditional(condition.clone(), Node::list([item.clone()]), Node::list([]));
            Node::call("concat", then.parts().iter().map(alone).collect::<Vec<_>>())
        }
        (Some(Form::Conditional), [condition, then, otherwise]) => {
            Node::conditional(condition.clone(), segment(then.clone(), joiner), segment(otherwise.clone(), joiner))
        }
        _ if collection.is_absent() => Node::list([]),
        (Some(Form::List | Form::For { .. }), _) => collection,
        (Some(form), _) if Function::is_plain(form, joiner) => collection,
        _ => Node::call_as("coalesce", [collection.ordered(), Node::list([])], Layers::NONE.inside(Collection::List)),
    }
}
