//! The ways in which an edit reaches the states, or does not yet.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, mem};

use super::World;
use crate::safety::checkout::Ended;

const APPLY: &str = "apply -- -auto-approve";

impl World<'_> {
    pub fn deliver(&mut self) {
        match self.random.usize(..13) {
            0 | 1 => self.apply(),
            2 => {
                self.history.push("clone".to_owned());
                self.succeed("synth");
                self.checkout = self.checkout.fresh_clone();
                self.apply();
            }
            3 => self.in_ci(Self::apply),
            4 | 5 => self.review_and_apply(),
            6 | 7 => self.interrupt(),
            8 => self.plan(),
            9 => self.apply_one(),
            10 => self.share_a_plan_file(),
            11 => self.in_ci(Self::share_a_backend),
            _ => {
                self.checkout.run_program();
                self.succeed("synth");
            }
        }
    }

    /// Runs a command, which may fail, and checks the invariants.
    pub fn run(&mut self, arguments: &str) -> Ended {
        let ended = self.checkout.run(arguments);
        self.check(arguments, &ended);
        ended
    }

    pub fn succeed(&mut self, arguments: &str) -> Ended {
        let ended = self.run(arguments);
        self.require(ended.status == Some(0), "what means no harm is not stopped", &ended);
        ended
    }

    pub fn apply(&mut self) {
        let is_parallel = self.random.bool() && self.offers("--parallel");
        let ended = self.succeed(if is_parallel { "apply --parallel 3 -- -auto-approve" } else { APPLY });
        self.check_all_is_applied(&ended);
    }

    /// An earlier release lacks some options.
    fn offers(&self, option: &str) -> bool {
        self.checkout.run("plan -h").said.contains(option)
    }

    /// The developer only synthesizes. The work is done in a clone from which nothing is committed.
    fn in_ci(&mut self, work: impl FnOnce(&mut Self)) {
        self.succeed("synth");
        self.history.push("in CI:".to_owned());
        let clone = self.checkout.fresh_clone();
        let developers = mem::replace(&mut self.checkout, clone);
        work(self);
        self.checkout = developers;
    }

    fn plan(&mut self) {
        let ended = self.succeed("plan");
        self.check_plan_is_honest(&ended);
    }

    /// Each round takes a change one link further.
    fn review_and_apply(&mut self) {
        if !self.offers("--save") {
            return self.plan();
        }
        let plans = self.project.path().with_file_name("plans").display().to_string();
        for round in 1.. {
            self.in_ci(|world| {
                let ended = world.succeed(&format!("plan --save {plans}"));
                world.check_plan_is_honest(&ended);
            });
            let mut is_applied = false;
            self.in_ci(|world| {
                let ended = world.run(&format!("apply --saved {plans}"));
                is_applied = ended.status == Some(0);
                let is_explained = ended.said.contains("Left to plan") && round < world.stacks.len();
                world.require(is_applied || is_explained, "what means no harm is not stopped", &ended);
                if is_applied {
                    world.check_all_is_applied(&ended);
                }
            });
            if is_applied {
                return;
            }
        }
    }

    fn apply_one(&mut self) {
        let wish = self.random.choice(&self.stacks).unwrap().clone();
        let ended = self.run(&format!("apply {} -- -auto-approve", wish.name));
        let waits = !wish.reads.is_empty() && ended.said.contains("waits for");
        self.require(ended.status == Some(0) || waits, "what means no harm is not stopped", &ended);
    }

    /// Ctrl-C, or the end of the machine, when an engine takes a lock or writes a state.
    fn interrupt(&mut self) {
        let signal = self.random.choice(["INT", "KILL"]).unwrap();
        let (moment, left) = (self.random.choice(["LOCK", "POST"]).unwrap(), self.random.usize(..2));
        self.history.push(format!("SIG{signal} after {left} of {moment}"));
        let command = self.checkout.start(APPLY, &[]);
        let (group, seen) = (format!("-{}", command.id()), AtomicUsize::new(0));
        self.server.observe(move |method, _| {
            if method == moment && seen.fetch_add(1, Ordering::SeqCst) == left {
                Command::new("sh").args(["-c", "kill -s $0 -- $1", signal, &group]).status().unwrap();
            }
        });
        let ended = Ended::of(command);
        self.server.observe(|_, _| {});
        let locks = self.server.release_locks();
        self.require(locks.is_empty() || signal == "KILL", "an engine that is interrupted releases its lock", &ended);
        self.check(APPLY, &ended);
    }

    fn share_a_plan_file(&mut self) {
        let file = self.project.path().with_file_name("shared.plan");
        _ = fs::remove_file(&file);
        let names = [0; 2].map(|_| self.random.choice(&self.stacks).unwrap().name.clone());
        let [planned, applied] = if self.random.bool() { names } else { Default::default() };
        self.run(&format!("plan {planned} -- -out={}", file.display()));
        self.run(&format!("apply {applied} -- {}", file.display()));
    }

    fn share_a_backend(&mut self) {
        let on_server = Vec::from_iter(self.stacks.iter().filter(|it| it.place.starts_with("http")));
        let [first, second, ..] = on_server[..] else { return };
        let arguments = format!("apply {} {} -- -auto-approve", first.name, second.name);
        let setting = format!("-backend-config=address={}", first.place);
        let ended = Ended::of(self.checkout.start(&arguments, &[("TF_CLI_ARGS_init", &setting)]));
        self.check(&format!("{arguments}, with {setting}"), &ended);
        self.require(ended.status == Some(1), "a state belongs to one stack", &ended);
    }

    pub fn try_without_moved(&mut self, index: usize) {
        let name = self.stacks[index].name.clone();
        let attempt = |world: &mut Self| {
            let ended = world.run(APPLY);
            let is_explained =
                ended.said.contains(&format!("the stack {name:?} would destroy")) && ended.said.contains("moved");
            world.require(ended.status == Some(1) && is_explained, "a rename is stopped, with its remedy", &ended);
        };
        match self.random.usize(..3) {
            0 => self.in_ci(attempt),
            1 => attempt(self),
            _ => {
                self.checkout.run_program();
                self.succeed("synth");
                attempt(self);
            }
        }
    }
}
