//! The summary for a pull request.

use super::text::{HEADINGS, plain};
use crate::{StackSummary, Summary};

/// A comment's length is limited. What is destroyed is always listed whole.
const MOST_OTHER_CHANGES: usize = 50;

impl Summary {
    /// The table, and each stack's changes and notes, as GitHub's and GitLab's Markdown.
    pub fn to_markdown(&self) -> String {
        let line = |cells: [String; 6]| format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "));
        let mut text = format!("### terrabind {}\n\n", self.operation.subcommand());
        text += &line(HEADINGS.map(str::to_owned));
        text += "| --- | ---: | ---: | ---: | ---: | --- |\n";
        text.extend(self.stacks.iter().map(|stack| line(self.row(stack, code))));
        text.extend(self.closing(code).iter().map(|line| format!("\n{line}\n")));
        for stack in &self.stacks {
            let items = items(stack);
            if !items.is_empty() {
                text += &format!("\n#### {}\n\n", code(&stack.name));
                text.extend(items.iter().map(|item| format!("- {item}\n")));
            }
        }
        text
    }
}

fn items(stack: &StackSummary) -> Vec<String> {
    let destroyed = stack.destroyed().map(|it| format!("**{}** {}", it.kind.verb(), it.subject(code)));
    let others = Vec::from_iter(stack.changes.iter().filter(|change| !change.destroys()));
    let shown = others.iter().take(MOST_OTHER_CHANGES).map(|it| format!("{} {}", it.kind.verb(), it.subject(code)));
    let rest = (others.len() > MOST_OTHER_CHANGES).then(|| format!("and {} more", others.len() - MOST_OTHER_CHANGES));
    destroyed.chain(stack.notes.iter().map(|note| note.text(code))).chain(shown).chain(rest).collect()
}

/// A code span, in which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let text = plain(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or_default() + 1);
    let pad = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}
