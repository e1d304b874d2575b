//! Takes the deeply nested blocks of an element out of their closures, and gives each a `let` of its own.

use crate::convert::rust::Code;
use crate::convert::translate::context::Context;
use crate::convert::translate::imports::module_path;
use crate::convert::translate::scope::Outline;
use crate::model::ShapeId;

/// A block is taken out once it has this many levels of closures, its own included.
const LEVELS: usize = 4;

/// The body of an element's closure: the blocks that are taken out of `chain`, then what is left of it.
pub fn outlined(cx: &mut Context, root: Option<(usize, usize)>, chain: impl FnOnce(&mut Context) -> Code) -> Code {
    cx.scope.outline = root.map(|root| Outline { root, bound: cx.scope.bound.len(), parts: Vec::new() });
    let chain = chain(cx);
    match cx.scope.outline.take().filter(|outline| !outline.parts.is_empty()) {
        Some(outline) => Code::Lets(outline.parts, chain.into()),
        None => chain,
    }
}

/// `closure`, or one that gives back the block from a `let`.
pub fn take_out(cx: &mut Context, name: &str, shape: ShapeId, closure: Code) -> Code {
    let root = cx.scope.outline.as_ref().filter(|it| it.bound == cx.scope.bound.len()).map(|it| it.root);
    let (Some((krate, module)), Code::Closure(_, body), LEVELS..) = (root, &closure, closure.depth()) else {
        return closure;
    };
    let Code::Chain(_, links) = &**body else { return closure };
    let Some(builder) = &cx.crates.all[krate].bindings.modules[module].first_place(shape).builder else {
        return closure;
    };
    let builder = cx.names.import(&format!("{}::{builder}", module_path(cx, krate, module)), "");

    // No builder has a name this long, so none of the closures around this one hides it.
    let wishes = [name.to_owned(), format!("{name}_block")].map(|wish| format!("{wish:_<4}"));
    let name = cx.names.first_free(&wishes, |it| it == "builder" || cx.scope.uses(it) || cx.names.item(it).is_some());
    let part = (name.clone(), Code::call(format!("{builder}::new"), []).chain(links.clone()));
    cx.scope.outline.iter_mut().for_each(|outline| outline.parts.push(part.clone()));
    Code::Closure(vec![vec!["_".to_owned()]], Code::Name(name).into())
}
