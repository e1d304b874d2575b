//! What a plan or an apply does, read from what the engine prints as it goes by.
//!
//! This works with every backend, and for an apply that asks. `show -json` would need a saved plan, and costs as much as
//! `init` does. Values cannot pose as these lines: the engine indents them further, but for an object's id.

mod line;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::process::Output;

use serde_json::{Value, json};

use self::line::{COMPLETIONS, INTENTIONS, known_value, opens_id, step, totals};
use crate::arguments::Arguments;
use crate::console::{self, Stream};
use crate::sites::without_colours;
use crate::{ChangeKind, Counts, Error, Result};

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
    /// Its headline.
    first_error: Option<String>,
}

impl Printed {
    pub fn new(arguments: &Arguments) -> Self {
        Self { is_json: arguments.is_on("json"), applies: arguments.subcommand() != "plan", ..Self::default() }
    }

    pub fn from_captured(arguments: &Arguments, output: &Output) -> Self {
        let mut printed = Self::new(arguments);
        console::read_captured(output, &mut |stream, line| _ = printed.read_from(stream, line));
        printed
    }

    /// Like [`read`](Self::read). Errors count for nothing else, since they may quote any text.
    pub fn read_from(&mut self, stream: Stream, line: &str) -> bool {
        if stream == Stream::Errors {
            self.note_trouble(&without_colours(line), true);
        }
        stream == Stream::Output && self.read(line)
    }

    /// Takes the next line of the output, and tells whether it ends the list of planned steps.
    pub fn read(&mut self, line: &str) -> bool {
        // Errors are among it on a terminal and under `-json`.
        let is_before_plan = self.section == Section::Between && self.totals.is_none() && !self.is_in_id;
        if let Some(record) = self.is_json.then(|| serde_json::from_str::<Value>(line).ok()).flatten() {
            self.note_trouble(record["@message"].as_str().unwrap_or_default(), record["@level"] == "error");
            self.note_trouble(record["diagnostic"]["detail"].as_str().unwrap_or_default(), false);
            return self.read_record(&record);
        }
        let text = without_colours(line);
        self.note_trouble(&text, is_before_plan);
        self.read_text(text.trim_end())
    }

    fn note_trouble(&mut self, text: &str, may_be_error: bool) {
        self.asks_for_init |= text.contains("terraform init") || text.contains("tofu init");
        if may_be_error && self.first_error.is_none() {
            self.first_error = text.trim_start_matches("│ ").strip_prefix("Error: ").map(|it| it.trim_end().to_owned());
        }
    }

    /// Whether it has refused a saved plan, since the state has changed.
    pub fn is_stale(&self) -> bool {
        self.first_error.as_deref() == Some("Saved plan is stale")
    }

    /// For a plan that succeeded. Terraform 1.15 reports a `-var-file` that it cannot read, and then plans without it.
    pub fn deny_errors(&self) -> Result<()> {
        self.first_error.as_ref().map_or(Ok(()), |error| {
            Err(Error::refused(format!(
                "the engine reported {error:?} and planned all the same, so the plan may lack the values of variables. \
                 It is not kept; correct the -var or -var-file"
            )))
        })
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
