//! Takes the deeply nested blocks of an element out of their closures, and gives each a `let` of its own.

use super::Translator;
use crate::convert::rust::Code;
use crate::model::ShapeId;

/// A block is taken out once it has this many levels of closures, its own included.
const LEVELS: usize = 4;

/// The blocks that were taken out of one element, innermost first.
pub struct Outline {
    /// The indexes of the element's crate and module.
    root: (usize, usize),
    /// How many names the element itself has in scope. A block under a loop has more, and must stay there.
    scope: usize,
    parts: Vec<(String, Code)>,
}

impl Outline {
    pub fn binds(&self, name: &str) -> bool {
        self.parts.iter().any(|(part, _)| part == name)
    }
}

impl Translator<'_> {
    /// The body of an element's closure: the blocks that are taken out of `chain`, then what is left of it.
    pub(super) fn outlined(&mut self, root: Option<(usize, usize)>, chain: impl FnOnce(&mut Self) -> Code) -> Code {
        self.outline = root.map(|root| Outline { root, scope: self.scope.len(), parts: Vec::new() });
        let chain = chain(self);
        match self.outline.take().filter(|outline| !outline.parts.is_empty()) {
            Some(outline) => Code::Lets(outline.parts, chain.into()),
            None => chain,
        }
    }

    /// `closure`, or one that gives back the block from a `let`.
    pub(super) fn take_out(&mut self, name: &str, shape: ShapeId, closure: Code) -> Code {
        let root = self.outline.as_ref().filter(|it| it.scope == self.scope.len()).map(|it| it.root);
        let (Some((krate, module)), Code::Closure(_, body), LEVELS..) = (root, &closure, closure.depth()) else {
            return closure;
        };
        let (krate, Code::Chain(_, links)) = (&self.crates.all[krate], &**body) else { return closure };
        let module = &krate.bindings.modules[module];
        let Some(builder) = &module.first_place(shape).builder else { return closure };
        let home = match module.head.kind {
            kind if kind.is_top() => kind.keyword().to_owned(),
            kind => format!("{}::{}", kind.keyword(), module.name),
        };
        let builder = self.names.import(&format!("{}::{home}::{builder}", krate.path), "");

        // No builder has a name this long, so none of the closures around this one hides it.
        let wishes = [name.to_owned(), format!("{name}_block")].map(|wish| format!("{wish:_<4}"));
        let name = self
            .names
            .first_free(&wishes, |it| it == "builder" || self.is_in_scope(it) || self.names.item(it).is_some());
        let part = (name.clone(), Code::call(format!("{builder}::new"), []).chain(links.clone()));
        self.outline.iter_mut().for_each(|outline| outline.parts.push(part.clone()));
        Code::Closure(vec![vec!["_".to_owned()]], Code::Name(name).into())
    }
}
