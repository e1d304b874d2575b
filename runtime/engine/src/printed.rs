//! What a plan or an apply does, read from what the engine prints as it goes by.
//!
//! This works with every backend, and for an apply that asks. `show -json` would need a saved plan, and costs as much as
//! `init` does. Values cannot pose as these lines: the engine indents them further, but for an object's id.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Output;

use serde_json::{Value, json};

use crate::arguments::Arguments;
use crate::sites::without_colours;
use crate::{ChangeKind, Counts};

/// What a plan says after an address.
const INTENTIONS: [(&str, ChangeKind); 11] = [
    ("will be created", ChangeKind::Add),
    ("will be updated", ChangeKind::Change),
    ("will be destroyed", ChangeKind::Destroy),
    ("will be replaced", ChangeKind::Replace),
    ("must be replaced", ChangeKind::Replace),
    ("is tainted", ChangeKind::Replace),
    ("will be imported", ChangeKind::Import),
    ("has moved to", ChangeKind::Move),
    ("will be removed from", ChangeKind::Forget),
    ("will no longer be managed", ChangeKind::Forget),
    ("will be forgotten", ChangeKind::Forget),
];

/// What an apply says after one.
const COMPLETIONS: [(&str, ChangeKind); 4] = [
    (": Creation complete", ChangeKind::Add),
    (": Modifications complete", ChangeKind::Change),
    (": Destruction complete", ChangeKind::Destroy),
    (": Import complete", ChangeKind::Import),
];

#[derive(Clone)]
pub struct Step {
    pub address: String,
    pub kind: ChangeKind,
    /// A hash of each line of known values that the plan shows for it.
    pub values: HashSet<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Between,
    /// After "No changes.", which a plan that follows would show to have been some other text.
    Unchanged,
    Actions,
    Outputs,
    /// The outputs' values follow, which may be any text.
    End,
}

#[derive(Default)]
pub struct Printed {
    is_json: bool,
    applies: bool,
    section: Section,
    /// Whether the last line ended within an object's id, which is printed as it is.
    is_in_id: bool,
    pub planned: Vec<Step>,
    completed: Vec<Step>,
    /// The engine's last count of what it adds, changes and destroys. A replacement is in the first and the last.
    totals: Option<[usize; 3]>,
    pub changed_outputs: BTreeSet<String>,
    /// Whether it has said that there are changes, which may be to outputs alone.
    pub has_changes: bool,
    pub asks_for_init: bool,
    /// Whether it has refused a saved plan, since the state has changed.
    pub is_stale: bool,
}

impl Printed {
    pub fn new(arguments: &Arguments) -> Self {
        Self { is_json: arguments.is_on("json"), applies: arguments.subcommand() != "plan", ..Self::default() }
    }

    pub fn from_captured(arguments: &Arguments, output: &Output) -> Self {
        let mut printed = Self::new(arguments);
        String::from_utf8_lossy(&output.stdout).lines().for_each(|line| _ = printed.read(line));
        printed
    }

    /// Takes the next line, and tells whether it ends the list of planned steps.
    pub fn read(&mut self, line: &str) -> bool {
        self.asks_for_init |= line.contains("terraform init") || line.contains("tofu init");
        self.is_stale |= line.contains("Saved plan is stale");
        match self.is_json.then(|| serde_json::from_str(line).ok()).flatten() {
            Some(record) => self.read_record(&record),
            None => self.read_text(without_colours(line).trim_end()),
        }
    }

    fn read_text(&mut self, line: &str) -> bool {
        let was_in_id = self.is_in_id;
        self.is_in_id = (was_in_id || opens_id(line)) && !line.ends_with(']');
        // A warning's text stands at the margin too, but after the plan.
        let is_early = self.totals.is_none() || self.section == Section::Unchanged;
        match self.section {
            _ if was_in_id => {}
            Section::End => {}
            Section::Unchanged if line.starts_with("Warning: ") => self.section = Section::Between,
            Section::Actions if line.starts_with(' ') => match line.strip_prefix("  # ").or(line.strip_prefix(" # ")) {
                Some(heading) => self.planned.extend(step(heading, &INTENTIONS)),
                None => self.planned.last_mut().into_iter().for_each(|step| step.values.extend(known_value(line))),
            },
            Section::Outputs if line.starts_with(' ') => {
                let entry = ["  + ", "  - ", "  ~ "].into_iter().find_map(|sign| line.strip_prefix(sign));
                self.changed_outputs.extend(entry.and_then(|it| it.split(' ').next()).map(str::to_owned));
            }
            _ if line.starts_with(' ') => {}
            _ if is_early && line.ends_with(" will perform the following actions:") => {
                (self.section, self.totals) = (Section::Actions, None);
            }
            Section::Actions if line.starts_with("Plan: ") => {
                (self.section, self.totals, self.has_changes) = (Section::Between, Some(totals(line)), true);
                return true;
            }
            _ if is_early && line.starts_with("No changes.") => {
                (self.section, self.totals) = (Section::Unchanged, Some([0; 3]));
            }
            _ if is_early && line.starts_with("This is a refresh-only plan") => {
                (self.totals, self.has_changes) = (Some([0; 3]), true);
            }
            _ if line == "Changes to Outputs:" && (is_early || self.has_changes) => {
                (self.section, self.has_changes) = (Section::Outputs, true);
                self.totals.get_or_insert_default();
            }
            _ if !self.applies => {}
            _ if line.starts_with("Apply complete!") || line.starts_with("Destroy complete!") => {
                (self.section, self.totals) = (Section::End, Some(totals(line)));
            }
            _ => self.completed.extend(step(line, &COMPLETIONS)),
        }
        false
    }

    fn read_record(&mut self, record: &Value) -> bool {
        let step = |about: &Value| {
            let kind = match about["action"].as_str()? {
                "create" => ChangeKind::Add,
                "update" => ChangeKind::Change,
                "delete" => ChangeKind::Destroy,
                "replace" => ChangeKind::Replace,
                "import" => ChangeKind::Import,
                "move" => ChangeKind::Move,
                "remove" | "forget" => ChangeKind::Forget,
                _ => return None,
            };
            Some(Step { address: about["resource"]["addr"].as_str()?.to_owned(), kind, values: HashSet::new() })
        };
        match record["type"].as_str().unwrap_or_default() {
            "planned_change" => self.planned.extend(step(&record["change"])),
            "apply_complete" => self.completed.extend(step(&record["hook"])),
            "change_summary" => {
                let count = |key| record["changes"][key].as_u64().and_then(|count| count.try_into().ok());
                self.totals = Some(["add", "change", "remove"].map(|key| count(key).unwrap_or_default()));
                self.has_changes |= !self.planned.is_empty();
                return record["changes"]["operation"] == "plan";
            }
            "outputs" => {
                let outputs = record["outputs"].as_object().into_iter().flatten();
                let changed = outputs.filter(|(_, it)| it["action"].as_str().is_some_and(|action| action != "noop"));
                self.changed_outputs.extend(changed.map(|(name, _)| name.clone()));
                self.has_changes |= !self.changed_outputs.is_empty();
            }
            _ => {}
        }
        false
    }

    /// The steps of a command that succeeded, and their counts if it printed any that are understood.
    pub fn outcome(&self) -> (Vec<Step>, Option<Counts>) {
        // The apply of a saved plan does not print it.
        let steps = if self.planned.is_empty() { self.progress().0 } else { self.planned.clone() };
        let counts = self.totals.map(|[add, change, destroy]| {
            // A replacement that forgets the old object is in the engine's count of additions alone.
            let halves = destroy.saturating_sub(count(&steps, ChangeKind::Destroy));
            let replace = count(&steps, ChangeKind::Replace).min(add).min(halves);
            Counts { add: add - replace, change, destroy: destroy - replace, replace }
        });
        (steps, counts)
    }

    /// The steps that an apply has finished, and their counts.
    pub fn progress(&self) -> (Vec<Step>, Counts) {
        let (mut steps, mut first_halves) = (Vec::<Step>::new(), HashMap::new());
        for step in &self.completed {
            let is_half = matches!(step.kind, ChangeKind::Add | ChangeKind::Destroy);
            match is_half.then(|| *first_halves.entry(&step.address).or_insert(steps.len())) {
                Some(index) if steps.get(index).is_some_and(|first| first.kind != step.kind) => {
                    steps[index].kind = ChangeKind::Replace;
                }
                _ => steps.push(step.clone()),
            }
        }
        let kinds = [ChangeKind::Add, ChangeKind::Change, ChangeKind::Destroy, ChangeKind::Replace];
        let [add, change, destroy, replace] = kinds.map(|kind| count(&steps, kind));
        (steps, Counts { add, change, destroy, replace })
    }

    /// As much of what `show -json` prints for a plan as is known here.
    pub fn as_plan_json(&self) -> String {
        let change = |step: &Step| {
            let actions: &[&str] = match step.kind {
                ChangeKind::Add => &["create"],
                ChangeKind::Change => &["update"],
                ChangeKind::Destroy => &["delete"],
                ChangeKind::Replace => &["delete", "create"],
                ChangeKind::Forget => &["forget"],
                ChangeKind::Import | ChangeKind::Move => &["no-op"],
            };
            json!({ "address": step.address, "change": { "actions": actions } })
        };
        json!({ "format_version": "1.0", "resource_changes": Vec::from_iter(self.planned.iter().map(change)) })
            .to_string()
    }
}

fn count(steps: &[Step], kind: ChangeKind) -> usize {
    steps.iter().filter(|step| step.kind == kind).count()
}

/// From `1 to add, 0 to change, 2 to destroy.` or `1 added, 0 changed, 2 destroyed.`
fn totals(line: &str) -> [usize; 3] {
    let words = Vec::from_iter(line.split(' ').filter(|word| *word != "to"));
    let before = |verb| words.windows(2).find(|pair| pair[1].starts_with(verb)).and_then(|pair| pair[0].parse().ok());
    ["add", "change", "destroy"].map(|verb| before(verb).unwrap_or_default())
}

/// A line that begins with an address and goes on with one of `phrases`.
fn step(line: &str, phrases: &[(&str, ChangeKind)]) -> Option<Step> {
    let (address, rest) = split_address(line);
    let deposed = rest.strip_prefix(" (deposed").and_then(|rest| rest.split_once(')'));
    let rest = deposed.map_or(rest, |(_, rest)| rest).trim_start_matches(' ');
    let (phrase, kind) = phrases.iter().find(|(phrase, _)| rest.starts_with(phrase))?;
    let address = if *kind == ChangeKind::Move { rest[phrase.len()..].trim_start() } else { address };
    address.contains('.').then(|| Step { address: address.to_owned(), kind: *kind, values: HashSet::new() })
}

/// Whether it is like `t.a: Refreshing state... [id=`, with an address that no provisioner's name follows.
fn opens_id(line: &str) -> bool {
    let (address, rest) = split_address(line);
    let is_progress = address.contains('.') && (rest.starts_with(": ") || rest.starts_with(" (deposed"));
    is_progress && (rest.contains(" [id=") || rest.contains(" [name="))
}

/// An instance's key is quoted, and may hold any text.
fn split_address(line: &str) -> (&str, &str) {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends = |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted && (c == ' ' || c == ':')
    };
    line.split_at(line.find(ends).unwrap_or(line.len()))
}

/// The same for a value in the plan that creates it and in the one that destroys it.
fn known_value(line: &str) -> Option<u64> {
    let line = line.strip_prefix("    ")?.trim_start().strip_prefix(['+', '-'])?;
    let line = line.trim_end_matches(" -> null").trim_end_matches(',');
    if line.ends_with(['{', '[', '(']) || line.ends_with("(known after apply)") || line.ends_with("(sensitive value)") {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    line.split_whitespace().for_each(|word| word.hash(&mut hasher));
    Some(hasher.finish())
}
