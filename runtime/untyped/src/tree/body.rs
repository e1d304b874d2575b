//! What was configured in one block or object.

use std::borrow::Cow;
use std::panic::Location;
use std::sync::Arc;

use super::document;
use super::layers::Layers;
use super::member::{self, Member, Members, Presence};
use super::merge::{Assignment, Effect};
use super::node::Node;
use super::positions::{FEW, Positions};

/// The user's call that something came from.
pub type Site = &'static Location<'static>;

#[derive(Clone)]
pub struct Body {
    pub members: Members,
    pub site: Site,
    pub(super) entries: Vec<Entry>,
    depth: usize,
    size: u64,
    pub(super) has_outside_call: bool,
    positions: Positions,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    pub value: Node,
    pub site: Site,
    pub(super) effect: Effect,
}

impl Entry {
    pub fn new(key: Key, value: Node, site: Site) -> Self {
        Self { key, value, site, effect: Effect::Replaces }
    }
}

/// The name of an entry. It is either a row of a member table, or a name that no table has together with a generic row
/// that says how to write it.
#[derive(Clone)]
pub struct Key {
    pub member: &'static Member,
    name: Option<Arc<String>>,
}

pub const UNKNOWN_ATTRIBUTE: &Member = &member::optional("").dynamic();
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

    /// Whether the key is a row of a member table.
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
        Self {
            members,
            site,
            entries: Vec::new(),
            depth: 1,
            size: 0,
            has_outside_call: false,
            positions: Positions::default(),
        }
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
                    let is_unknown = !key.is_known() && !members.is_empty() && !document::is_open(members);
                    let key = if key.is_known() || !document::is_document(members) {
                        key
                    } else {
                        Key::named(key.name(), document::EXTRA)
                    };
                    let value = if is_unknown { Node::invalid("there is no such argument") } else { value.clone() };
                    body.set(key, value, site);
                }
            }
            None if value.is_absent() => {}
            // Reading it by name would lose the keys that the schema lacks, and write null for those that are absent.
            None if document::is_document(members) => {
                let problem = "only the engine knows this document, so no setter or edit can change it; use `merge`";
                body.set(Key::named("whole", document::EXTRA), Node::invalid(problem), site);
            }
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
        self.position(name, is_meta).map(|at| &self.entries[at])
    }

    fn position(&self, name: &str, is_meta: bool) -> Option<usize> {
        let first = match self.entries.len() {
            ..=FEW => 0,
            _ => *self.positions.table(&self.entries, |entry| Some(entry.key.name())).get(name)?,
        };
        let is_meant = |entry: &Entry| entry.key.name() == name && entry.key.member.is_meta() == is_meta;
        Some(first + self.entries[first..].iter().position(is_meant)?)
    }

    /// Lets `change` edit the argument `name` in place. If `change` returns true, the edit counts as a setter's call at
    /// `site`.
    pub fn change(&mut self, name: &str, site: Site, change: impl FnOnce(&'static Member, &mut Node) -> bool) -> bool {
        let Some(entry) = self.position(name, false).map(|at| &mut self.entries[at]) else { return false };
        let earlier_size = entry.value.size();
        let is_changed = change(entry.key.member, &mut entry.value);
        if is_changed {
            (entry.site, entry.effect) = (site, Effect::Replaces);
            self.size = self.size - earlier_size + entry.value.size();
            self.has_outside_call |= entry.value.has_outside_call();
            self.depth = self.depth.max(entry.value.depth() + 1);
        }
        is_changed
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
            self.assign(key, Assignment::set(value), site);
        }
    }

    /// Adds a list's items, a map's entries or a body's members to what is there.
    pub fn append(&mut self, key: Key, more: Node, site: Site) {
        self.assign(key, Assignment::append(more), site);
    }

    pub fn remove(&mut self, key: &Key) {
        self.entries.retain(|entry| !entry.key.is(key));
        (self.size, self.positions) = (self.values().map(Node::size).sum(), Positions::default());
    }

    /// Adds a name that is known to be new, without the search that `set` makes.
    pub fn push(&mut self, key: Key, value: Node, site: Site) {
        self.push_entry(Entry::new(key, value, site));
    }

    fn push_entry(&mut self, entry: Entry) {
        self.depth = self.depth.max(entry.value.depth() + 1);
        self.size += entry.value.size();
        self.has_outside_call |= entry.value.has_outside_call();
        self.positions.note(entry.key.name(), self.entries.len());
        // Most bodies get no second entry, and few a fifth.
        match self.entries.len() {
            0 => self.make_room_for(1),
            1 => self.make_room_for(4),
            _ => {}
        }
        self.entries.push(entry);
    }

    /// A copy with what `change` makes of each value.
    pub fn with_values(&self, mut change: impl FnMut(&Entry) -> Node) -> Self {
        let changed = self.entries.iter().map(|entry| Entry { value: change(entry), ..entry.clone() });
        let entries: Vec<_> = changed.filter(|entry| entry.value.is_set()).collect();
        let depth = 1 + entries.iter().map(|entry| entry.value.depth()).max().unwrap_or(0);
        let has_outside_call = entries.iter().any(|entry| entry.value.has_outside_call());
        let size = entries.iter().map(|entry| entry.value.size()).sum();
        Self { size, entries, depth, has_outside_call, positions: Positions::default(), ..*self }
    }

    pub fn into_node(mut self) -> Node {
        self.trim();
        Node::Body(Arc::new(self))
    }

    pub fn trim(&mut self) {
        self.make_room_for(self.entries.len());
    }

    /// Moves the entries to a new allocation with room for exactly `count`. Resizing in place is slower, and leaves
    /// small free blocks that slow the allocator.
    fn make_room_for(&mut self, count: usize) {
        if self.entries.capacity() != count {
            let mut earlier = std::mem::replace(&mut self.entries, Vec::with_capacity(count));
            self.entries.append(&mut earlier);
        }
    }

    pub(super) fn assign(&mut self, key: Key, assignment: Assignment, site: Site) {
        let index = match self.position(key.name(), key.member.is_meta()) {
            Some(index) => index,
            None if assignment.is_certain() => return self.push_entry(assignment.into_entry(key, site)),
            None => {
                self.push_entry(Assignment::append(Node::Unset).into_entry(key, site));
                self.entries.len() - 1
            }
        };
        let entry = &mut self.entries[index];
        self.size -= entry.value.size();
        if document::is_document(self.members) {
            entry.take_in_document(assignment)
        } else {
            entry.take(assignment, false)
        }
        self.size += entry.value.size();
        entry.site = site;
        self.has_outside_call |= entry.value.has_outside_call();
        self.depth = self.depth.max(entry.value.depth() + 1);
    }
}
