//! Stacks whose backends lead to one state. Applying either destroys what the other has made.

use std::collections::HashMap;
use std::path::Path;

use super::link::Linked;
use crate::storage::Storage;
use crate::{Warning, WarningKind};

pub fn warnings(root: &Path, stacks: &[Linked]) -> Vec<Warning> {
    let (mut users, mut warnings) = (HashMap::<_, Vec<(Storage, bool)>>::new(), Vec::new());
    for Linked { stack, folder, .. } in stacks {
        let storage = Storage::of(stack);
        let Some(location) = storage.location(&root.join(folder)) else { continue };
        let earlier = users.entry(location.identity).or_default();
        if let Some((other, is_complete)) = earlier.iter().find(|(_, is_complete)| *is_complete).or(earlier.first()) {
            let is_certain = *is_complete && location.is_complete;
            let message = format!(
                "{}this stack and {} both keep their state at {}, so each would destroy what the other has made; give \
                 each a place of its own",
                if is_certain { "" } else { "unless `-backend-config` or the environment sets them apart, " },
                other.stack.subject(),
                location.label
            );
            let [own, others] = [&storage, other]
                .map(|it| it.stack.warning(WarningKind::SharedState, "terraform.backend", &message, it.settings.site));
            // Either may allow it, since their order is not the user's choice.
            warnings.extend(others.and(own).map(|warning| warning.stopping(is_certain)));
        }
        earlier.push((storage, location.is_complete));
    }
    warnings
}
