//! Warns about stacks that have exactly the same backend block. This check is for users who run the engine themselves.
//! The command has a better one: it knows which settings identify a state, so it also stops stacks that share a state
//! through different blocks.

use std::collections::HashMap;

use terrabind_untyped::StackData;

use crate::output::value_to_json;
use crate::storage::Storage;
use crate::{Finding, WarningKind};

pub fn warnings<'a>(stacks: impl IntoIterator<Item = &'a StackData>) -> Vec<Finding> {
    let (mut first_users, mut warnings) = (HashMap::<_, Storage>::new(), Vec::new());
    for storage in stacks.into_iter().map(Storage::of) {
        // A relative path starts from each stack's own folder.
        let is_absolute = |path: String| std::path::Path::new(&path).is_absolute();
        if storage.kind == "local" && !storage.text("path").is_some_and(is_absolute) {
            continue;
        }
        let Ok(settings) = value_to_json(storage.stack, &storage.settings.clone().into_node()) else { continue };
        let block = (storage.kind.clone(), settings);
        let Some(first) = first_users.get(&block) else {
            first_users.insert(block, storage);
            continue;
        };
        // Name only these settings in the message, since the others may hold credentials.
        let named =
            ["key", "prefix", "path"].into_iter().find_map(|it| Some(format!(", with {it} {:?}", storage.text(it)?)));
        let message = format!(
            "this stack and {} have the same backend{}. Unless `-backend-config` or their workspaces set them apart, each \
             would destroy what the other has made; give each a place of its own",
            first.stack.subject(),
            named.unwrap_or_default()
        );
        let [own, others] = [&storage, first]
            .map(|it| it.stack.warning(WarningKind::SharedState, "terraform.backend", &message, it.settings.site));
        // Either stack may allow the finding, since the user does not choose which of them comes first.
        warnings.extend(others.and(own).map(|warning| warning.stopping(storage.is_complete())));
    }
    warnings
}
