//! What the authors do to the program.

use super::{MOST_STACKS, Wish, World};

impl World<'_> {
    pub fn edit(&mut self) {
        let index = self.random.usize(..self.stacks.len());
        let can_drop = self.stacks.len() > 1;
        let is_made = match self.random.usize(..14) {
            0 | 1 => (self.stacks.len() < MOST_STACKS).then(|| self.add()),
            2 => self.rename(index),
            3 | 4 => self.rename_scope(index),
            5..=7 => self.link(index),
            8 => self.unlink(index),
            9 => self.change_value(index),
            10 => can_drop.then(|| self.drop_stack(index)),
            11 => can_drop.then(|| self.destroy_and_drop(index)),
            12 if self.random.bool() => self.move_backend(index),
            12 => self.misuse_secret(index),
            _ => self.settle(),
        };
        match is_made {
            Some(()) => self.write_program(),
            None => self.edit(),
        }
    }

    fn tell(&mut self, what: &str, index: usize) {
        self.history.push(format!("edit: {what} {}", self.stacks[index].name));
    }

    /// Mostly on the server, and otherwise on a disk that all checkouts share.
    fn new_place(&mut self, owner: &str) -> String {
        let path = self.fresh("place");
        let place = match self.random.usize(..4) {
            0 => self.project.path().with_file_name(path + ".tfstate").to_str().unwrap().to_owned(),
            _ => self.server.url(&path),
        };
        self.owners.insert(place.clone(), owner.to_owned());
        place
    }

    /// All begin with the same addresses, so that none may be taken for another's successor.
    pub fn add(&mut self) {
        let (owner, name) = (self.fresh("owner"), self.fresh("stack"));
        let (place, scope, moved, reads) = (self.new_place(&owner), "data".to_owned(), Vec::new(), Vec::new());
        let wish =
            Wish { owner, name, place, scope, moved, is_guarded: true, version: 0, reads, misuses_secrets: false };
        self.stacks.push(wish);
        self.tell("add", self.stacks.len() - 1);
    }

    fn rename(&mut self, index: usize) -> Option<()> {
        self.tell("rename", index);
        self.stacks[index].name = self.fresh("stack");
        Some(())
    }

    /// At first they forget the `moved`.
    fn rename_scope(&mut self, index: usize) -> Option<()> {
        self.tell("rename the scope of", index);
        let from = self.stacks[index].disk();
        self.stacks[index].scope = self.fresh("scope");
        if self.disks.contains_key(&self.stacks[index].place) {
            self.write_program();
            self.try_without_moved(index);
        }
        let to = self.stacks[index].disk();
        self.stacks[index].moved.push([from, to]);
        Some(())
    }

    fn link(&mut self, index: usize) -> Option<()> {
        let source = self.random.choice(&self.stacks[..index])?.owner.clone();
        let reads = &mut self.stacks[index].reads;
        (reads.len() < 2 && !reads.contains(&source)).then(|| reads.push(source))?;
        self.tell("link", index);
        Some(())
    }

    fn unlink(&mut self, index: usize) -> Option<()> {
        self.stacks[index].reads.pop()?;
        self.tell("unlink", index);
        Some(())
    }

    fn change_value(&mut self, index: usize) -> Option<()> {
        self.tell("change the value of", index);
        self.stacks[index].version += 1;
        Some(())
    }

    fn misuse_secret(&mut self, index: usize) -> Option<()> {
        self.stacks[index].reads.first()?;
        self.tell("take a secret for a number in", index);
        self.stacks[index].misuses_secrets = true;
        self.write_program();
        let ended = self.run("apply -- -auto-approve");
        self.require(ended.status == Some(1) && ended.said.contains("tonumber"), "a secret is no number", &ended);
        self.stacks[index].misuses_secrets = false;
        Some(())
    }

    fn take_out(&mut self, index: usize) -> Wish {
        let wish = self.stacks.remove(index);
        self.stacks.iter_mut().for_each(|other| other.reads.retain(|source| *source != wish.owner));
        wish
    }

    fn drop_stack(&mut self, index: usize) {
        self.tell("drop", index);
        let wish = self.take_out(index);
        self.dropped.push(wish);
    }

    fn destroy_and_drop(&mut self, index: usize) {
        self.tell("destroy and drop", index);
        let wish = self.take_out(index);
        self.destroy(wish);
    }

    /// Puts it in the program for as long as it takes.
    fn destroy(&mut self, wish: Wish) {
        let name = wish.name.clone();
        self.disks.remove(&wish.place);
        self.stacks.push(Wish { is_guarded: false, reads: Vec::new(), ..wish });
        self.write_program();
        self.succeed(&format!("destroy {name} -- -auto-approve"));
        if self.random.bool() {
            self.succeed("plan");
        }
        self.stacks.pop();
    }

    /// In a fresh clone, where the engine does not ask whether to take the state along.
    fn move_backend(&mut self, index: usize) -> Option<()> {
        self.tell("give another backend to", index);
        self.checkout = self.checkout.fresh_clone();
        self.dropped.push(self.stacks[index].clone());
        self.stacks[index].place = self.new_place(&self.stacks[index].owner.clone());
        Some(())
    }

    fn settle(&mut self) -> Option<()> {
        let deployed = (0..self.dropped.len()).filter(|index| self.disks.contains_key(&self.dropped[*index].place));
        let index = self.random.choice(Vec::from_iter(deployed))?;
        let name = self.dropped[index].name.clone();
        if self.random.bool() {
            self.history.push(format!("edit: bring back and destroy {name}"));
            let wish = Wish { name: self.fresh("stack"), ..self.dropped.remove(index) };
            self.destroy(wish);
        } else {
            self.history.push(format!("edit: forget {name}"));
            self.dropped.retain(|wish| wish.name != name);
            self.succeed(&format!("forget {name}"));
        }
        Some(())
    }
}
