//! A guarded block's old and new address, and the Rust that would keep its objects.

use std::collections::BTreeSet;

use super::addresses::kind_and_name;
use crate::stack::Stack;
use crate::{ChangeKind, Error, Result};

/// So many are named, and the rest counted.
const MOST_NAMED: usize = 10;

pub struct Rename<'a> {
    pub from: String,
    pub to: String,
    pub to_stack: &'a Stack,
}

/// Whether a change brings an object into the state. After an import, the old address would destroy that very object.
pub fn enters(kind: ChangeKind) -> bool {
    matches!(kind, ChangeKind::Add | ChangeKind::Import)
}

/// Whether `from` may be the block `to` of this stack in other scopes.
pub fn has_same_id(stack: &Stack, from: &str, to: &str) -> bool {
    let ((old_kind, old), (kind, name)) = (kind_and_name(from), kind_and_name(to));
    let scope = stack.sites.owner_of(to).map(|element| element.scope.join("_") + "_").unwrap_or_default();
    let id = match stack.is_of_first_release {
        // Its manifest does not tell where the scopes end.
        true => name.rsplit('_').next().unwrap_or(name),
        false => name.strip_prefix(&scope).unwrap_or(name),
    };
    old_kind == kind && old.strip_suffix(id).is_some_and(|scope| scope.is_empty() || scope.ends_with('_'))
}

impl Rename<'_> {
    /// An error, unless there are none. `stack` has the old addresses.
    pub fn refuse(stack: &Stack, renames: &[Rename]) -> Result<()> {
        let Some(first) = renames.first() else { return Ok(()) };
        let mut lines = vec![format!(
            "the stack {:?} would destroy what `prevent_destroy` guards, and create it anew:",
            stack.name
        )];
        for Rename { from, to, to_stack } in renames.iter().take(MOST_NAMED) {
            let other = (to_stack.name != stack.name).then(|| format!(" of the stack {:?}", to_stack.name));
            let site = to_stack.sites.owner_of(to).map(|element| format!(", declared at {}", element.site));
            lines.push(format!(
                "  {from} seems to be {to}{} now{}",
                other.unwrap_or_default(),
                site.unwrap_or_default()
            ));
        }
        lines.extend((renames.len() > MOST_NAMED).then(|| format!("  and {} more", renames.len() - MOST_NAMED)));
        lines.push("If it has moved, write this outside of any scope:".to_owned());
        lines.extend(BTreeSet::from_iter(renames.iter().map(|rename| format!("  {}", rename.remedy(stack)))));
        lines
            .push(format!("If it is meant to be destroyed, write `stack.removed({:?}, Removal::Destroy)`", first.from));
        Err(Error::refused(lines.join("\n")))
    }

    fn remedy(&self, stack: &Stack) -> String {
        let Self { from, to, to_stack } = self;
        if to_stack.name != stack.name {
            let (old, new) = (&stack.name, &to_stack.name);
            return format!(
                "stack.removed({from:?}, Removal::Forget); in {old:?}, and stack.import_at({to:?}, ID); in {new:?}"
            );
        }
        match self.scopes() {
            Some([from, to]) => format!("stack.moved_scope({from}, {to});"),
            None => format!("stack.moved({from:?}, {to:?});"),
        }
    }

    /// The old and the new scope as Rust, if the old one is no more. Scopes within them that stay are left out.
    fn scopes(&self) -> Option<[String; 2]> {
        let stack = self.to_stack;
        let (old, name) = (kind_and_name(&self.from).1, kind_and_name(&self.to).1);
        let scope = &stack.sites.owner_of(&self.to)?.scope;
        let (old_prefix, to) = (1..=scope.len()).find_map(|depth| {
            Some((old.strip_suffix(name.strip_prefix(&scope[..depth].join("_"))?)?, &scope[..depth]))
        })?;
        let prefix = format!("{old_prefix}_");
        if stack.sites.elements().any(|element| (element.scope.join("_") + "_").starts_with(&prefix)) {
            return None;
        }
        let outer = &to[..to.len() - 1];
        let from = match old_prefix.strip_prefix(&(outer.join("_") + "_")).filter(|_| !outer.is_empty()) {
            Some(own) => [outer, &[own.to_owned()]].concat(),
            None => vec![old_prefix.to_owned()],
        };
        Some([&from[..], to].map(|ids| if let [id] = ids { format!("{id:?}") } else { format!("{ids:?}") }))
    }
}
