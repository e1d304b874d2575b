//! What was configured in one block or object.

use std::borrow::Cow;
use std::panic::Location;
use std::sync::Arc;

use super::call::Function;
use super::layers::{Collection, Layers};
use super::member::{self, Member, Members, Nesting, Presence};
use super::node::{Form, Node};
use super::operators;
use super::repeat::Loop;

/// The user's call that something came from.
pub type Site = &'static Location<'static>;

#[derive(Clone)]
pub struct Body {
    pub members: Members,
    pub site: Site,
    entries: Vec<Entry>,
    depth: usize,
    size: u64,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    pub value: Node,
    pub site: Site,
    /// Whether it adds to an earlier value when two bodies merge, rather than replacing it.
    appends: bool,
}

/// A row of a member table, or a name that no table has with a row that says how to write it.
#[derive(Clone)]
pub struct Key {
    pub member: &'static Member,
    name: Option<Arc<String>>,
}

pub const UNKNOWN_ATTRIBUTE: &Member = &member::optional("");
pub const UNKNOWN_BLOCK: &Member = &member::optional("").block_of(&[]);

impl Key {
    pub fn named(name: &str, member: &'static Member) -> Self {
        Self { member, name: Some(Arc::new(name.to_owned())) }
    }

    pub fn of(members: Members, name: &str) -> Self {
        member::find(members, name).map_or_else(|| Self::named(name, UNKNOWN_ATTRIBUTE), Self::from)
    }

    pub fn name(&self) -> &str {
        self.name.as_deref().map_or(self.member.name, String::as_str)
    }

    pub fn label(&self) -> Cow<'static, str> {
        self.name.as_deref().map_or(Cow::Borrowed(self.member.name), |name| Cow::Owned(name.clone()))
    }

    /// Whether a table has it.
    pub fn is_known(&self) -> bool {
        self.name.is_none()
    }

    fn is(&self, other: &Key) -> bool {
        self.name() == other.name() && self.member.is_meta() == other.member.is_meta()
    }
}

impl From<&'static Member> for Key {
    fn from(member: &'static Member) -> Self {
        Self { member, name: None }
    }
}

impl Body {
    pub fn new(members: Members, site: Site) -> Self {
        Self { members, site, entries: Vec::new(), depth: 1, size: 0 }
    }

    /// Takes a whole value apart into the given members.
    pub fn spread(members: Members, value: Node, site: Site) -> Self {
        if let Node::Body(body) = value {
            return Arc::unwrap_or_clone(body);
        }
        let mut body = Self::new(members, site);
        match value.entries().filter(|entries| entries.iter().all(|[key, _]| key.as_text().is_some())) {
            Some(entries) => {
                for [name, value] in entries {
                    let key = Key::of(members, name.as_text().unwrap_or_default());
                    let is_unknown = !key.is_known() && !members.is_empty();
                    let value = if is_unknown { Node::invalid("there is no such argument") } else { value.clone() };
                    body.set(key, value, site);
                }
            }
            None if value.is_absent() => {}
            None => {
                for member in members.iter().filter(|member| member.presence != Presence::Computed) {
                    let part = value.clone().attribute(member.name, Layers::NONE);
                    let is_required = member.presence == Presence::Required;
                    body.set(
                        member.into(),
                        if is_required { part } else { Node::call("try", [part, Node::Null]) },
                        site,
                    );
                }
            }
        }
        body
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.entries.iter().map(|entry| &entry.value)
    }

    pub fn into_values(self) -> impl Iterator<Item = Node> {
        self.entries.into_iter().map(|entry| entry.value)
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The entry that a path's `name` means: a member of the table wins over a meta-argument.
    pub fn find(&self, name: &str) -> Option<&Entry> {
        self.entry(name, false).or_else(|| self.entry(name, member::find(self.members, name).is_none()))
    }

    fn entry(&self, name: &str, is_meta: bool) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.name() == name && entry.key.member.is_meta() == is_meta)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.entry(name, false).map(|entry| &entry.value)
    }

    pub fn meta(&self, name: &str) -> Option<&Node> {
        self.entry(name, true).map(|entry| &entry.value)
    }

    /// Like `new`, for the user's current call.
    #[track_caller]
    pub fn here(members: Members) -> Self {
        Self::new(members, Location::caller())
    }

    /// Sets a member of this body's own table, for the user's current call.
    #[track_caller]
    pub fn put(&mut self, name: &str, value: Node) {
        self.set(Key::of(self.members, name), value, Location::caller());
    }

    /// Appends to a member of this body's own table, for the user's current call.
    #[track_caller]
    pub fn add(&mut self, name: &str, collection: Node) {
        self.append(Key::of(self.members, name), collection, Location::caller());
    }

    pub fn set(&mut self, key: Key, value: Node, site: Site) {
        if value.is_set() {
            self.change(key, site, |_| value).appends = false;
        }
    }

    /// Adds a list's items, a map's entries or a body's members to what is there.
    pub fn append(&mut self, key: Key, more: Node, site: Site) {
        let joiner = if key.member.layers.outer() == Some(Collection::Map) { "merge" } else { "concat" };
        self.change(key, site, |earlier| joined(earlier, more, joiner));
    }

    pub fn remove(&mut self, key: &Key) {
        self.entries.retain(|entry| !entry.key.is(key));
        self.size = self.values().map(Node::size).sum();
    }

    /// Adds a name that is known to be new, without the search that `set` makes.
    pub fn push(&mut self, key: Key, value: Node, site: Site) {
        self.depth = self.depth.max(value.depth() + 1);
        self.size += value.size();
        self.entries.push(Entry { key, value, site, appends: false });
    }

    /// Applies the setter calls that made `later`.
    pub fn merge(&mut self, later: Body) {
        for Entry { key, value, site, appends } in later.entries {
            if appends { self.append(key, value, site) } else { self.set(key, value, site) }
        }
    }

    /// Applies the setter calls that made `later`, for when the engine finds `condition` true.
    pub fn merge_when(&mut self, condition: &Node, later: Body) {
        let when = |value, otherwise| Node::conditional(condition.clone(), value, otherwise);
        for Entry { key, value, site, appends } in later.entries {
            if key.member.is_meta() {
                let message = "a meta-argument cannot depend on a token; set it outside `when`";
                self.set(key, Node::invalid(message), site);
            } else if appends {
                self.append(key, when(value, Node::Unset), site);
            } else {
                self.change(key, site, |earlier| when(value, earlier)).appends = false;
            }
        }
    }

    /// A copy with what `change` makes of each value.
    pub fn with_values(&self, mut change: impl FnMut(&Entry) -> Node) -> Self {
        let changed = self.entries.iter().map(|entry| Entry { value: change(entry), ..entry.clone() });
        let entries: Vec<_> = changed.filter(|entry| entry.value.is_set()).collect();
        let depth = 1 + entries.iter().map(|entry| entry.value.depth()).max().unwrap_or(0);
        Self { size: entries.iter().map(|entry| entry.value.size()).sum(), entries, depth, ..*self }
    }

    /// Applies the setter calls that made `later`, for the only item of `each` if it has one.
    pub fn merge_each(&mut self, each: &Loop, later: Body) {
        for Entry { key, value, site, appends } in later.entries {
            let all = Loop { value, ..each.clone() }.into_node();
            let is_one_block = key.member.nesting == Nesting::Block && key.member.value_layers() == Layers::NONE;
            if is_one_block && !key.member.is_meta() {
                // Each of these becomes a block of its own, and the engine sees to it that at most one exists.
                self.change(key, site, |earlier| Node::list([earlier, all])).appends = false;
                continue;
            }
            let mut one = Body::new(self.members, site);
            one.entries.push(Entry { key, value: Node::call("one", [all.clone()]), site, appends });
            self.merge_when(&operators::has_items(all), one);
        }
    }

    /// Has synthesis report `message` at each member that `later` sets.
    pub fn refuse(&mut self, later: Body, message: &str) {
        later.entries.into_iter().for_each(|entry| self.set(entry.key, Node::invalid(message), entry.site));
    }

    pub fn into_node(mut self) -> Node {
        self.entries.shrink_to_fit();
        Node::Body(Arc::new(self))
    }

    fn change(&mut self, key: Key, site: Site, change: impl FnOnce(Node) -> Node) -> &mut Entry {
        let index = self.entries.iter().position(|entry| entry.key.is(&key)).unwrap_or_else(|| {
            self.entries.push(Entry { key, value: Node::Unset, site, appends: true });
            self.size += 1;
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        self.size -= entry.value.size();
        entry.value = change(std::mem::take(&mut entry.value));
        self.size += entry.value.size();
        entry.site = site;
        self.depth = self.depth.max(entry.value.depth() + 1);
        entry
    }
}

/// Two collections as one. Items that are written out stay side by side, so appending is cheap.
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
            more.parts().iter().for_each(|part| tree.push(part.clone()));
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

/// A collection as an argument of `joiner`. `merge` skips null, but `concat` takes only lists.
fn segment(collection: Node, joiner: &str) -> Node {
    match (collection.form(), collection.parts()) {
        _ if joiner == "merge" => collection,
        // The engine gives both branches one type, which objects that set different members may not have.
        (Some(Form::Conditional), [condition, then, Node::Unset]) if then.items().is_some_and(|all| all.len() > 1) => {
            let alone = |item: &Node| Node::conditional(condition.clone(), Node::list([item.clone()]), Node::list([]));
            Node::call("concat", then.parts().iter().map(alone).collect::<Vec<_>>())
        }
        (Some(Form::Conditional), [condition, then, otherwise]) => {
            Node::conditional(condition.clone(), segment(then.clone(), joiner), segment(otherwise.clone(), joiner))
        }
        _ if collection.is_absent() => Node::list([]),
        _ => collection.ordered(),
    }
}
