//! How an override file changes the blocks of the others.

use crate::convert::syntax::{Body, Entry};

/// What an override file sets replaces all of that name, except that `lifecycle` is merged.
pub fn override_body(body: &mut Body, mut changes: Body) {
    let mut lifecycles = body.take_blocks("lifecycle").into_iter().chain(changes.take_blocks("lifecycle"));
    let lifecycle = lifecycles.next().map(|mut first| {
        lifecycles.for_each(|later| override_body(&mut first.body, later.body));
        Entry::Block(first)
    });
    body.0.retain(|entry| changes.0.iter().all(|change| change.target() != entry.target()));
    body.0.extend(changes.0.into_iter().chain(lifecycle));
}

/// Takes from an earlier `terraform` block what `changes` replaces. A backend and `cloud` replace each other.
pub fn drop_overridden_settings(settings: &mut Body, changes: &Body) {
    fn subject(entry: &Entry) -> &str {
        if entry.name() == "cloud" { "backend" } else { entry.name() }
    }
    settings.0.retain(|entry| changes.0.iter().all(|change| subject(change) != subject(entry)));
}
