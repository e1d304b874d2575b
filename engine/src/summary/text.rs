//! The summary for a terminal, and the wording that its other forms share.

use std::fmt;

use crate::{Change, ChangeKind, Counts, Error, Operation, Outcome, StackSummary, Summary};

/// Makes text from the configuration fit to stand among our own words.
pub type Quote = fn(&str) -> String;

pub const HEADINGS: [&str; 6] = ["Stack", "Add", "Change", "Destroy", "Replace", "Result"];

/// Keeps to its line, and holds nothing that a terminal would obey.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>, quote: Quote) -> String {
    Vec::from_iter(names.into_iter().map(quote)).join(", ")
}

impl Summary {
    /// The cells of a stack's row, under [`HEADINGS`].
    pub(super) fn row(&self, stack: &StackSummary, quote: Quote) -> [String; 6] {
        let is_untold = matches!(stack.outcome, Outcome::Done) && self.operation != Operation::Validate;
        let [add, change, destroy, replace] = match stack.counts {
            Some(Counts { add, change, destroy, replace }) => [add, change, destroy, replace].map(|it| it.to_string()),
            None => [if is_untold { "?" } else { "-" }; 4].map(str::to_owned),
        };
        [quote(&stack.name), add, change, destroy, replace, self.result(stack, quote)]
    }

    fn result(&self, stack: &StackSummary, quote: Quote) -> String {
        let mut parts = vec![match (&stack.outcome, &self.operation) {
            (Outcome::Done, Operation::Validate) => "valid".to_owned(),
            (Outcome::Done, Operation::Destroy) => "destroyed".to_owned(),
            (Outcome::Done, Operation::Apply | Operation::ApplySaved(_)) => "applied".to_owned(),
            (Outcome::Done, _) if stack.has_changes || stack.counts.is_none() => "planned".to_owned(),
            (Outcome::Done, _) if stack.is_provisional() => "no changes yet".to_owned(),
            (Outcome::Done, _) => "no changes".to_owned(),
            (Outcome::Waiting { sources } | Outcome::Failed(Error::Waiting { sources, .. }), _) => {
                format!("waits for {}", listed(sources.iter().map(String::as_str), quote))
            }
            (Outcome::LeftToPlan, _) => "left to plan".to_owned(),
            (Outcome::Failed(Error::OutdatedPlan { .. }), _) => "outdated plan".to_owned(),
            (Outcome::Failed(_), _) => "failed".to_owned(),
            (Outcome::Skipped, _) => "skipped".to_owned(),
        }];
        for kind in [ChangeKind::Import, ChangeKind::Move, ChangeKind::Forget] {
            let count = stack.changes.iter().filter(|change| change.kind == kind).count();
            parts.extend((count > 0).then(|| format!("{} {count}", kind.verb())));
        }
        let unsettled = stack.unsettled_sources();
        parts.extend(
            (!unsettled.is_empty()).then(|| format!("plan again once {} is applied", listed(unsettled, quote))),
        );
        parts.extend((stack.workspace != "default").then(|| format!("workspace {}", quote(&stack.workspace))));
        parts.join("; ")
    }

    /// The last lines of a run that did not do everything, or that leaves a state behind.
    pub(super) fn closing(&self, quote: Quote) -> Vec<String> {
        type Belongs = fn(&Outcome) -> bool;
        let groups: [(_, Belongs); 4] = [
            ("Done", |it| matches!(it, Outcome::Done)),
            ("Waiting", |it| matches!(it, Outcome::Waiting { .. })),
            ("Failed", |it| matches!(it, Outcome::Failed(_))),
            ("Skipped", |it| matches!(it, Outcome::Skipped)),
        ];
        let groups = groups.into_iter().chain([("Left to plan", is_left_to_plan as Belongs)]);
        let dropped = listed(self.dropped.iter().map(|stack| stack.name.as_str()), quote);
        let dropped = (!self.dropped.is_empty()).then(|| format!("Dropped, and maybe still deployed: {dropped}"));
        groups
            .filter(|_| !self.is_complete())
            .filter_map(|(title, belongs)| self.group(title, belongs, quote))
            .chain(dropped)
            .collect()
    }

    pub(crate) fn left_to_plan(&self) -> Option<String> {
        self.group("Left to plan", is_left_to_plan, plain)
    }

    fn group(&self, title: &str, belongs: fn(&Outcome) -> bool, quote: Quote) -> Option<String> {
        let names = Vec::from_iter(self.stacks.iter().filter(|it| belongs(&it.outcome)).map(|it| it.name.as_str()));
        (!names.is_empty()).then(|| format!("{title}: {}", listed(names, quote)))
    }
}

fn is_left_to_plan(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::LeftToPlan | Outcome::Failed(Error::OutdatedPlan { .. }))
}

impl ChangeKind {
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Add => "adds",
            Self::Change => "changes",
            Self::Destroy => "destroys",
            Self::Replace => "replaces",
            Self::Import => "imports",
            Self::Move => "moves",
            Self::Forget => "forgets",
        }
    }
}

impl Change {
    /// Its address, and its line of Rust.
    pub(super) fn subject(&self, quote: Quote) -> String {
        match &self.site {
            Some(site) => format!("{}, declared at {}", quote(&self.address), quote(&site.to_string())),
            None if self.is_declared => quote(&self.address),
            None => format!("{}, which the program no longer declares", quote(&self.address)),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut details = Vec::new();
        for stack in &self.stacks {
            let destroyed = stack.destroyed().map(|it| format!("{} {}", it.kind.verb(), it.subject(plain)));
            let sentences = destroyed.chain(stack.notes.iter().map(ToString::to_string));
            details.extend(sentences.map(|sentence| format!("{} {sentence}", plain(&stack.name))));
        }

        let rows = self.stacks.iter().map(|stack| self.row(stack, plain));
        let rows = Vec::from_iter([HEADINGS.map(str::to_owned)].into_iter().chain(rows));
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
        let widths = [0, 1, 2, 3, 4].map(width);
        let table = rows.iter().map(|[name, counts @ .., result]| {
            let counts = counts.iter().zip(&widths[1..]).map(|(count, width)| format!("{count:>width$}  "));
            format!("{name:0$}  {1}{result}", widths[0], String::from_iter(counts))
        });

        // The details may be many, and the table is to stay in sight.
        let parts = [details, table.collect(), self.closing(plain)];
        let parts = parts.iter().filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
        f.write_str(&Vec::from_iter(parts).join("\n\n"))
    }
}
