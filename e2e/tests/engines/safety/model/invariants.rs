//! What must hold after any command.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::{Wish, World};
use crate::safety::checkout::{Ended, SECRET};

impl World<'_> {
    #[track_caller]
    pub fn require(&self, holds: bool, invariant: &str, ended: &Ended) {
        assert!(holds, "BROKEN: {invariant}\n\n{}\n\n{}", self.history.join("\n"), ended.said);
    }

    /// The attributes of each resource, by name.
    fn resources(&self, place: &str) -> BTreeMap<String, Value> {
        let state = match place.strip_prefix(&self.server.url("")) {
            Some(path) => self.server.state(path),
            None => serde_json::from_slice(&fs::read(place).unwrap_or_default()).unwrap_or_default(),
        };
        let managed = state["resources"].as_array().into_iter().flatten().filter(|it| it["mode"] == "managed");
        let attributes =
            |it: &Value| Some((it["name"].as_str()?.to_owned(), it["instances"].get(0)?["attributes"].clone()));
        managed.filter_map(attributes).collect()
    }

    pub fn check(&mut self, arguments: &str, ended: &Ended) {
        self.history.push(format!("run: {arguments} -> {:?}", ended.status));
        self.require(!ended.said.contains(SECRET), "a secret that crosses stacks stays hidden", ended);
        self.require(!ended.said.contains("panicked"), "the command never panics", ended);
        for (place, owner) in &self.owners {
            let resources = self.resources(place);
            for attributes in resources.values() {
                let is_own = attributes["input"]["value"].as_str().is_some_and(|mark| mark.starts_with(owner));
                self.require(is_own, "a state belongs to one stack, and a plan reaches only its own", ended);
                self.require(copied(attributes) != "fallback", "a reader never acts on a missing value", ended);
            }
            let disks = Vec::from_iter(resources.iter().filter(|it| it.0.ends_with("disk")).map(|it| &it.1["id"]));
            match self.disks.get(place) {
                Some(id) => self.require(disks == [id], "what is guarded is never destroyed, nor made twice", ended),
                None => self.disks.extend(disks.first().map(|id| (place.clone(), (*id).clone()))),
            }
        }

        for wish in self.dropped.iter().filter(|wish| !self.resources(&wish.place).is_empty()) {
            self.require(ended.points_out(&wish.name), "no stack's resources are forgotten", ended);
        }
        // One that was never applied may be pointed out too: from here, nobody can tell.
        for name in (1..=self.counter).map(|number| format!("stack{number:03}")).filter(|it| ended.points_out(it)) {
            self.require(
                self.dropped.iter().any(|wish| wish.name == name),
                "what is settled is not pointed out",
                ended,
            );
        }
    }

    /// Each reader with each of its sources, and the value that it has applied from there.
    fn links(&self) -> impl Iterator<Item = (&Wish, &Wish, Option<Value>)> {
        self.stacks.iter().flat_map(move |reader| {
            let resources = self.resources(&reader.place);
            let sources = self.stacks.iter().filter(|source| reader.reads.contains(&source.owner));
            sources.map(move |it| (reader, it, resources.get(&format!("copy_of_{}", it.owner)).map(copied).cloned()))
        })
    }

    pub fn check_all_is_applied(&self, ended: &Ended) {
        for wish in &self.stacks {
            let resources = self.resources(&wish.place);
            let is_whole =
                resources.len() == 2 + wish.reads.len() && resources.contains_key(&format!("{}_disk", wish.scope));
            self.require(
                is_whole && resources["value"]["input"]["value"] == value(wish),
                "success means applied",
                ended,
            );
        }
        for (_, source, copy) in self.links() {
            self.require(copy == Some(value(source)), "a reader never acts on a stale value unawares", ended);
        }
    }

    /// Where a source's value is about to change, a line about both stacks says so.
    pub fn check_plan_is_honest(&self, ended: &Ended) {
        for (reader, source, _) in self.links() {
            let applied = self.resources(&source.place).remove("value").unwrap_or_default();
            let tells = |line: &str| {
                line.starts_with(&reader.name)
                    && (line.contains("waits for") || (line.contains(&source.name) && line.contains("changes")))
            };
            let is_honest = applied["input"]["value"] == value(source) || ended.said.lines().any(tells);
            self.require(is_honest, "a reader never acts on a stale value unawares", ended);
        }
    }
}

fn value(wish: &Wish) -> Value {
    format!("{} {}", wish.owner, wish.version).into()
}

fn copied(attributes: &Value) -> &Value {
    &attributes["triggers_replace"]["value"][0]
}
