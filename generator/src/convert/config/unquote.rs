//! Addresses, keywords and types, which JSON, and HCL before Terraform 0.12, write as strings.

use super::item::Kind;
use crate::convert::read::bare;
use crate::convert::syntax::{Body, Entry, Form};
use crate::support::note::Note;

pub fn unquote(kind: Kind, body: &mut Body) -> Result<(), Note> {
    let names: &[_] = match kind {
        Kind::Local | Kind::Provider | Kind::Settings | Kind::Check => &[],
        Kind::Variable => &["type"],
        Kind::Import | Kind::Moved | Kind::Removed => &["from", "to", "provider"],
        Kind::Module | Kind::Output => &["depends_on"],
        Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Action => &["depends_on", "provider"],
    };
    unquote_attributes(names, body)
}

fn unquote_attributes(names: &[&str], body: &mut Body) -> Result<(), Note> {
    body.0.iter_mut().try_for_each(|entry| match entry {
        Entry::Attribute(it) if names.contains(&it.name.as_str()) => match &mut it.value.form {
            Form::List(items) => items.iter_mut().try_for_each(|item| bare(item).map(|bare| *item = bare)),
            _ => bare(&it.value).map(|bare| it.value = bare),
        },
        Entry::Attribute(_) => Ok(()),
        Entry::Block(block) => match block.keyword.as_str() {
            "lifecycle" => unquote_attributes(&["ignore_changes", "replace_triggered_by"], &mut block.body),
            "action_trigger" => unquote_attributes(&["events", "actions"], &mut block.body),
            "provisioner" => unquote_attributes(&["when", "on_failure"], &mut block.body),
            _ => Ok(()),
        },
    })
}
