//! Function calls, as generated functions build them.

use terrabind_untyped::tree::call::Function;
use terrabind_untyped::tree::layers::{Collection, Layers};
use terrabind_untyped::tree::moment::Moment;
use terrabind_untyped::tree::node::{Form, Node, common_layers};
use terrabind_untyped::tree::provider::ProviderInfo;
use terrabind_untyped::tree::repeat::Loop;

use super::arg::{Arg, Optional};
use super::reference::Reference;
use super::types::Type;
use super::value::IntoValue;

/// A provider, or `()` for what belongs to none.
pub trait Origin {
    const INFO: Option<&'static ProviderInfo>;
}

impl Origin for () {
    const INFO: Option<&'static ProviderInfo> = None;
}

/// A call that is collecting its arguments.
#[must_use]
pub struct Call {
    function: Function,
    arguments: Vec<Node>,
}

impl Call {
    /// Calls a function of the language.
    pub fn builtin(name: &'static str) -> Self {
        Self { function: Function::builtin(name), arguments: Vec::new() }
    }

    pub(crate) fn named(name: &str) -> Self {
        Self { function: Function { name: name.to_owned().into(), ..Function::builtin("") }, arguments: Vec::new() }
    }

    /// Calls a function of the provider `P`.
    pub fn provider<P: Origin>(name: &'static str) -> Self {
        Self { function: Function { provider: P::INFO, ..Function::builtin(name) }, arguments: Vec::new() }
    }

    /// Adds an argument.
    pub fn arg(mut self, value: impl IntoValue) -> Self {
        self.arguments.push(value.node());
        self
    }

    /// Adds an argument that must not be a set.
    pub fn ordered_arg(mut self, value: impl IntoValue) -> Self {
        self.arguments.push(value.node().ordered());
        self
    }

    /// Adds an argument that has the type of the first argument's items.
    ///
    /// `contains` and `index` convert nothing, and would never find a number or a bool among strings. So when they
    /// search strings, the value is converted to a string.
    pub fn item_arg<R: Reference>(mut self, value: impl Arg<R, Optional>) -> Self {
        let is_mixed = |list: &Node| list.parts().iter().any(|item| matches!(item, Node::Number(_) | Node::Bool(_)));
        let searches_strings =
            matches!(&*self.function.name, "contains" | "index") && !self.arguments.iter().any(is_mixed);
        self.arguments.push(if searches_strings { value.to_token().node() } else { value.node() });
        self
    }

    /// Adds a type as an argument.
    pub fn type_arg<T: Type>(mut self) -> Self {
        self.arguments.push(T::constraint());
        self
    }

    /// Adds each item of a list as an argument.
    pub fn spread(self, values: impl IntoValue) -> Self {
        self.spread_node(values.node())
    }

    /// Adds each item of a list as an argument that must not be a set.
    pub fn spread_ordered(self, values: impl IntoValue) -> Self {
        let lists = values.node();
        self.spread_node(match lists.items() {
            Some(items) => Node::list(items.iter().cloned().map(Node::ordered)),
            None if lists.layers().inner().outer() == Some(Collection::List) => lists,
            None => {
                let each = Loop::over_values(lists);
                Loop { value: each.value.clone().ordered(), ..each }.into_node()
            }
        })
    }

    fn spread_node(mut self, values: Node) -> Self {
        match values.items() {
            Some(items) => self.arguments.extend_from_slice(items),
            None => {
                self.function.expands = true;
                self.arguments.push(values);
            }
        }
        self
    }

    /// Finishes the call.
    pub fn returns<R: Reference>(self) -> R {
        R::from_node(self.into_node())
    }

    fn into_node(mut self) -> Node {
        if let Some("uuid" | "timestamp" | "bcrypt") = self.function.builtin_name() {
            self.function.made = Some(Moment::now());
        }
        let layers = self.passed_on();
        Node::tree(Form::Call(self.function), self.arguments, layers)
    }

    /// Finishes a call whose result is a list, and so can be indexed as it is.
    pub fn returns_list<R: Reference>(self) -> R {
        self.returning(Collection::List)
    }

    /// Finishes a call whose result is a set, and so is fit for `for_each` as it is.
    pub fn returns_set<R: Reference>(self) -> R {
        self.returning(Collection::Set)
    }

    fn returning<R: Reference>(self, collection: Collection) -> R {
        let layers = self.passed_on().inside(collection);
        R::from_node(Node::tree(Form::Call(self.function), self.arguments, layers))
    }

    /// The layers that the function passes on from its arguments. They describe its result, or the result's items if
    /// the function makes a new list. A value that is known to be a list this way needs no `tolist`, which refuses
    /// items of mixed types.
    fn passed_on(&self) -> Layers {
        match (&*self.function.name, &self.arguments[..]) {
            _ if self.function.provider.is_some() || self.function.expands => Layers::NONE,
            ("try" | "coalesce" | "merge" | "sensitive" | "nonsensitive", all) => common_layers(all),
            ("concat" | "coalescelist", all) => common_layers(all).inner(),
            ("lookup", [map, _, default]) if !default.is_absent() => map.layers().inner().shared(default.layers()),
            ("lookup" | "one" | "element" | "values" | "distinct" | "slice" | "reverse", [first, ..]) => {
                first.layers().inner()
            }
            _ => Layers::NONE,
        }
    }
}
