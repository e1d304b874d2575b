//! The untyped expression tree behind every token.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::body::Body;
use super::call::Function;
use super::layers::{Collection, Layers};
use super::member::Member;
use super::moment::Moment;
use super::positions::{FEW, Positions};

#[derive(Clone, Default)]
#[doc(hidden)]
pub enum Node {
    /// The node for Rust's `None`. It is left out where that is possible, and written as null elsewhere.
    #[default]
    Unset,
    Null,
    Bool(bool),
    /// Decimal digits, so that every integer stays exact.
    Number(Arc<str>),
    Text(Arc<str>),
    Body(Arc<Body>),
    Tree(Arc<Tree>),
}

#[derive(Clone)]
pub struct Tree {
    pub form: Form,
    pub parts: Vec<Node>,
    /// The class of the token that wraps this tree. For a `Token<Dynamic>` it is `Class::Unknown`.
    pub class: Option<Class>,
    pub(super) layers: Layers,
    depth: usize,
    size: u64,
    has_outside_call: bool,
    positions: Positions,
}

#[derive(Clone)]
pub enum Form {
    List,
    /// Keys and values, alternating.
    Object,
    Template,
    Element(ElementId),
    /// `path.module` in the path of an asset. It is valid only in this stack, since only its folder has the file.
    Folder(Arc<StackId>),
    /// A loop's key or value. Its identity is its allocation; synthesis gives it a name.
    Variable(Moment),
    /// The stand-in for the element itself, which the closure of a meta-argument gets.
    This,
    /// A name that is printed as it is.
    Word(Arc<str>),
    /// An address as an object's key, which is written without the parentheses that a word would get.
    BareKey(Arc<str>),
    /// The user's own HCL.
    Raw(Arc<str>),
    Member(&'static Member),
    Attribute(Arc<str>),
    /// An index into a list or a set.
    Position,
    /// An index that never needs `tolist`.
    Key,
    /// The value of its only part, with different layers.
    Cast,
    /// The value of its only part, which the review skips.
    Unchecked,
    /// A splat. Its parts are the collection, and a path that starts at an empty word in place of the item.
    Splat,
    Call(Function),
    Unary(char),
    Binary(Operator),
    Conditional,
    /// See [`Loop`](super::repeat::Loop) for the parts.
    For {
        grouped: bool,
    },
    /// A collection from `adding`, as its only part. The setter that gets it appends it.
    Added,
    /// A mistake that synthesis reports.
    Invalid(Arc<str>),
}

#[derive(Clone, Copy)]
pub struct Operator {
    pub symbol: &'static str,
    pub precedence: Precedence,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    Splat,
    Term,
}

pub const NOT_SINGLE: &str =
    "a collection or an object is no single value; take a member, or use `functions::jsonencode`";

/// The type that a value is known to have in the engine.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    String,
    Number,
    Bool,
    Structure,
    Unknown,
}

/// The identity of a stack: compared by allocation, named for messages.
#[derive(Default)]
pub struct StackId {
    pub name: String,
    /// Its index among the stacks of its app.
    pub place_in_app: OnceLock<usize>,
    /// Whether policies were enforced on the stack.
    pub has_policies: AtomicBool,
    /// Whether a policy's verdict on the stack depends on a value that it reads from another stack.
    pub policies_read_links: AtomicBool,
}

#[derive(Clone)]
pub struct ElementId {
    pub stack: Arc<StackId>,
    pub index: usize,
}

impl Node {
    pub fn tree(form: Form, parts: Vec<Node>, layers: Layers) -> Self {
        let depth = 1 + parts.iter().map(Node::depth).max().unwrap_or(0);
        let size = parts.iter().map(Node::size).sum();
        let has_outside_call = matches!(&form, Form::Call(function) if function.looks_outside())
            || parts.iter().any(Node::has_outside_call);
        let positions = Positions::default();
        Self::Tree(Arc::new(Tree { form, parts, class: None, layers, depth, size, has_outside_call, positions }))
    }

    pub fn of(form: Form, parts: impl Into<Vec<Node>>) -> Self {
        Self::tree(form, parts.into(), Layers::NONE)
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// Makes a node of a string that the user's program gave. A string that contains the `Debug` output of a token
    /// becomes an error, since the user surely meant the token's value.
    pub fn user_text(text: &str) -> Self {
        if !text.is_ascii() && text.contains("(‹..›)") {
            return Self::invalid("this text holds the `{:?}` of a token, and not its value; use `template!`");
        }
        Self::text(text)
    }

    pub fn integer(value: impl ToString) -> Self {
        Self::Number(value.to_string().into())
    }

    pub fn word(name: impl Into<Arc<str>>) -> Self {
        Self::of(Form::Word(name.into()), [])
    }

    pub fn invalid(message: impl Into<Arc<str>>) -> Self {
        Self::of(Form::Invalid(message.into()), [])
    }

    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        let items = items.into_iter();
        let mut parts = Vec::with_capacity(items.size_hint().0);
        for item in items {
            if item.is_set() {
                parts.push(item);
            }
        }
        let inner = common_layers(&parts);
        Self::tree(Form::List, parts, inner.inside(Collection::List))
    }

    pub fn object(entries: impl IntoIterator<Item = (Node, Node)>) -> Self {
        let entries = entries.into_iter();
        let mut parts = Vec::with_capacity(2 * entries.size_hint().0);
        for (key, value) in entries {
            if value.is_set() {
                parts.extend([key, value]);
            }
        }
        let inner = common_layers(parts.iter().skip(1).step_by(2));
        Self::tree(Form::Object, parts, inner.inside(Collection::Map))
    }

    pub fn conditional(condition: Node, then: Node, otherwise: Node) -> Self {
        let parts = vec![condition, then, otherwise];
        let layers = common_layers(&parts[1..]);
        Self::tree(Form::Conditional, parts, layers)
    }

    pub fn with_layers(self, layers: Layers) -> Self {
        match self.form() {
            None | Some(Form::List | Form::Object) => self,
            Some(_) => Self::tree(Form::Cast, vec![self], layers),
        }
    }

    pub fn or_null(self) -> Self {
        if self.is_set() { self } else { Self::Null }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self, Self::Unset)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Unset | Self::Null)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The text that the engine converts a literal string, number or bool to.
    pub fn scalar_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) => Some(text),
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            _ => None,
        }
    }

    pub fn form(&self) -> Option<&Form> {
        if let Self::Tree(tree) = self { Some(&tree.form) } else { None }
    }

    pub fn parts(&self) -> &[Node] {
        if let Self::Tree(tree) = self { &tree.parts } else { &[] }
    }

    /// The items of a list that is written out.
    pub fn items(&self) -> Option<&[Node]> {
        matches!(self.form(), Some(Form::List)).then(|| self.parts())
    }

    /// The keys and values of an object that is written out.
    pub fn entries(&self) -> Option<&[[Node; 2]]> {
        matches!(self.form(), Some(Form::Object)).then(|| self.parts().as_chunks().0)
    }

    /// The value under `name` in an object that is written out.
    pub fn entry(&self, name: &str) -> Option<&Node> {
        let entries = self.entries()?;
        let at = match self {
            Self::Tree(tree) if entries.len() > FEW => tree.table().get(name).copied(),
            _ => entries.iter().position(|[key, _]| key.as_text() == Some(name)),
        };
        Some(&entries[at?][1])
    }

    /// Whether this is an object with many entries, whose keys are all literal and distinct.
    pub fn is_large_map(&self) -> bool {
        let count = self.entries().map_or(0, <[_]>::len);
        matches!(self, Self::Tree(tree) if count > FEW && tree.table().len() == count)
    }

    /// The allocation of a tree, which identifies a variable.
    pub fn identity(&self) -> usize {
        if let Self::Tree(tree) = self { Arc::as_ptr(tree).addr() } else { 0 }
    }

    pub fn layers(&self) -> Layers {
        if let Self::Tree(tree) = self { tree.layers } else { Layers::NONE }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Tree(tree) => tree.depth,
            Self::Body(body) => body.depth(),
            _ => 0,
        }
    }

    /// How many nodes it has when written out. The cap keeps sums of sizes from overflowing.
    pub fn size(&self) -> u64 {
        let below = match self {
            Self::Tree(tree) => tree.size,
            Self::Body(body) => body.size(),
            _ => 0,
        };
        1 + below.min(u32::MAX.into())
    }

    /// Whether this node may contain a call that [looks outside](Function::looks_outside). Knowing that saves a walk
    /// over the whole stack.
    pub fn has_outside_call(&self) -> bool {
        match self {
            Self::Tree(tree) => tree.has_outside_call,
            Self::Body(body) => body.has_outside_call,
            _ => false,
        }
    }

    /// These nodes and all below them, without recursion.
    pub fn descendants<'a>(roots: impl IntoIterator<Item = &'a Node>) -> impl Iterator<Item = &'a Node> {
        let (mut roots, mut pending) = (roots.into_iter(), Vec::new());
        std::iter::from_fn(move || {
            let node = pending.pop().or_else(|| roots.next())?;
            match node {
                Self::Body(body) => pending.extend(body.values()),
                _ => pending.extend(node.parts()),
            }
            Some(node)
        })
    }
}

impl Tree {
    pub fn push(&mut self, part: Node) {
        if let (Form::Object, Some(key), 0) = (&self.form, part.as_text(), self.parts.len() % 2) {
            self.positions.note(key, self.parts.len() / 2);
        }
        self.parts.push(Node::Unset);
        self.size += 1;
        self.change(self.parts.len() - 1, |new| *new = part);
    }

    /// Changes an item or a value in place.
    pub fn change<T>(&mut self, at: usize, change: impl FnOnce(&mut Node) -> T) -> T {
        let part = &mut self.parts[at];
        self.size -= part.size();
        let outcome = change(part);
        self.depth = self.depth.max(part.depth() + 1);
        self.size += part.size();
        self.has_outside_call |= part.has_outside_call();
        outcome
    }

    /// Sets an entry of a large map in place. An unset value removes the entry, and the last entry moves into the gap.
    pub fn put(&mut self, name: &str, value: Node) {
        if !value.is_absent() {
            self.layers = self.layers.shared(value.layers().inside(Collection::Map));
        }
        match (self.place_of(name), value) {
            (None, Node::Unset) => {}
            (Some(at), Node::Unset) => {
                self.size -= self.parts.swap_remove(at).size() + self.parts.swap_remove(at - 1).size();
                self.positions.replace(name, self.parts.get(at - 1).and_then(Node::as_text));
            }
            (Some(at), value) => self.change(at, |earlier| *earlier = value),
            (None, value) => {
                self.push(Node::text(name));
                self.push(value);
            }
        }
    }

    /// The index in `parts` of the value under the key `name`, in an object.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.table().get(name).map(|at| 2 * at + 1)
    }

    fn table(&self) -> &HashMap<Box<str>, usize> {
        self.positions.table(self.parts.as_chunks().0, |[key, _]| key.as_text())
    }

    pub fn pop(&mut self) -> Node {
        self.parts.pop().inspect(|part| self.size -= part.size()).unwrap_or_default()
    }
}

/// Drops the parts in a loop. The derived drop would recurse once for each level, and expressions can be thousands of
/// levels deep.
impl Drop for Tree {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.parts);
        while let Some(node) = orphans.pop() {
            match node {
                Node::Tree(tree) => {
                    if let Some(mut tree) = Arc::into_inner(tree) {
                        orphans.append(&mut tree.parts);
                    }
                }
                Node::Body(body) => {
                    if let Some(body) = Arc::into_inner(body) {
                        orphans.extend(body.into_values());
                    }
                }
                _ => {}
            }
        }
    }
}

pub fn common_layers<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Layers {
    nodes.into_iter().filter(|node| !node.is_absent()).map(Node::layers).reduce(Layers::shared).unwrap_or(Layers::NONE)
}
