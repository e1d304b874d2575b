//! All that generated code may name. It only ever grows: a change that cannot be made compatibly gets a `__v2`.

pub use crate::builder::setters::{nest, nest_each, nest_each_keyed, nest_keyed, set};
pub use crate::builder::{Draft, empty};
pub use crate::expr::call::Call;
pub use crate::expr::member::{Member, computed, optional, required};
pub use crate::expr::node::Node;
pub use crate::expr::reference::{Object, ReadOnly, get};
pub use crate::stack::element::{Identified, configure, declare};
pub use crate::stack::kinds::{Action, Data, Ephemeral, Query, Resource};
pub use crate::{
    __v1_builder as builder, __v1_reference as reference, Arg, Build, BuildEach, Dynamic, Element, Engine, Finished,
    Given, IntoValue, Items, KeyedItems, List, Map, Missing, Number, Optional, Provider, Reference, Stack, Token,
};
