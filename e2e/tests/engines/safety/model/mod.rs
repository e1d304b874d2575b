//! Random edits of a program, each delivered in a random way by the real command to a real engine. After every command,
//! the states are read behind its back and held against what the program's authors know.

mod deliveries;
mod edits;
mod invariants;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{env, thread};

use fastrand::Rng;
use serde_json::{Value, json};
use terrabind_e2e::{Engine, Project, StateServer};

use super::checkout::Checkout;

const STEPS: usize = 12;
const MOST_STACKS: usize = 4;

/// A stack as its authors mean it.
#[derive(Clone)]
struct Wish {
    /// Marks its resources, under whatever name.
    owner: String,
    name: String,
    /// A URL or a path.
    place: String,
    scope: String,
    moved: Vec<[String; 2]>,
    is_guarded: bool,
    version: usize,
    /// The owners of earlier stacks.
    reads: Vec<String>,
    misuses_secrets: bool,
}

struct World<'a> {
    project: &'a Project,
    server: StateServer,
    /// The developer's.
    checkout: Checkout<'a>,
    random: Rng,
    counter: usize,
    stacks: Vec<Wish>,
    /// As they were when they left their places. Nobody has settled them.
    dropped: Vec<Wish>,
    /// By place, whose it is.
    owners: BTreeMap<String, String>,
    /// By place, the id of the guarded resource, once it exists.
    disks: BTreeMap<String, Value>,
    history: Vec<String>,
}

impl Wish {
    fn disk(&self) -> String {
        format!("terraform_data.{}_disk", self.scope)
    }

    fn to_json(&self) -> Value {
        let Self { owner, name, place, scope, moved, is_guarded, version, reads, misuses_secrets } = self;
        json!({
            "owner": owner, "name": name, "place": place, "scope": scope, "moved": moved, "is_guarded": is_guarded,
            "version": version, "reads": reads, "misuses_secrets": misuses_secrets,
        })
    }
}

impl World<'_> {
    /// A word that was never used, and that no other begins with.
    fn fresh(&mut self, prefix: &str) -> String {
        self.counter += 1;
        format!("{prefix}{:03}", self.counter)
    }

    fn write_program(&self) {
        self.checkout.describe(self.stacks.iter().map(Wish::to_json));
    }
}

/// Returns what it did.
fn play(engine: Engine, seed: u64) -> Vec<String> {
    let project = Project::on(engine);
    let mut world = World {
        project: &project,
        server: StateServer::start(),
        checkout: Checkout::init(&project),
        random: Rng::with_seed(seed),
        counter: 0,
        stacks: Vec::new(),
        dropped: Vec::new(),
        owners: BTreeMap::new(),
        disks: BTreeMap::new(),
        history: vec![format!("{engine}, seed {seed}")],
    };
    (0..2).for_each(|_| world.add());
    for _ in 0..STEPS {
        world.edit();
        world.deliver();
    }
    world.apply();
    world.history
}

/// `TERRABIND_MODEL_SEEDS=10..30` plays those. Even seeds run on Terraform, and odd ones on OpenTofu.
#[test]
fn no_sequence_of_edits_and_runs_breaks_an_invariant() {
    let seeds = env::var("TERRABIND_MODEL_SEEDS").unwrap_or("0..2".to_owned());
    let [first, end] = <[_; 2]>::from(seeds.split_once("..").unwrap()).map(|it| it.parse::<u64>().unwrap());
    let failures = thread::scope(|scope| {
        let play_all = |parity, engine| {
            let fails = move |seed: &u64| {
                let played = catch_unwind(AssertUnwindSafe(|| play(engine, *seed)));
                played.map(|history| println!("{}\n", history.join("\n"))).is_err()
            };
            scope.spawn(move || Vec::from_iter((first..end).filter(|seed| seed % 2 == parity).filter(fails)))
        };
        [play_all(0, Engine::Terraform), play_all(1, Engine::OpenTofu)].map(|thread| thread.join().unwrap()).concat()
    });
    assert!(failures.is_empty(), "these seeds fail: {failures:?}");
}
