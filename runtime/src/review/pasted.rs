//! References that were pasted from HCL into a Rust string, where they are only text.

use std::collections::HashSet;

use terrabind_untyped::StackData;
use terrabind_untyped::stack::declaration::Declaration;

/// The references that the language itself provides.
const BUILT_IN: [&str; 6] =
    ["each.key", "each.value", "count.index", "path.module", "path.root", "terraform.workspace"];

/// The advice for a text in which a `${..}` names an element of the stack.
pub fn advice(stack: &StackData, text: &str) -> Option<String> {
    struct Addresses(HashSet<String>);
    let mut expressions = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).peekable();
    expressions.peek()?;
    let addresses = stack.remembered(|| Addresses(stack.declarations.iter().map(Declaration::address).collect()));
    let paths = expressions.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)));
    let mut starts = paths.flat_map(|path| path.match_indices('.').map(|(end, _)| &path[..end]).chain([path]));
    let address = starts.find(|start| addresses.0.contains(*start) || BUILT_IN.contains(start))?;
    Some(format!(
        "this string names {address} as HCL would, but a Rust string stays text; pass the token, or use `template!`"
    ))
}
