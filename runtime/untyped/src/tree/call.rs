//! Calls of functions in the tree.

use std::borrow::Cow;

use super::layers::Layers;
use super::moment::Moment;
use super::node::{Form, Node};
use super::provider::ProviderInfo;

#[derive(Clone)]
pub struct Function {
    pub name: Cow<'static, str>,
    pub provider: Option<&'static ProviderInfo>,
    /// Whether the last argument is expanded with `...`.
    pub expands: bool,
    /// When the program made this call, if the function gives a new result each time.
    pub made: Option<Moment>,
}

impl Function {
    pub const fn builtin(name: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), provider: None, expands: false, made: None }
    }

    /// The name without `core::`, if this is a built-in function. `None` for a provider's function.
    pub fn builtin_name(&self) -> Option<&str> {
        self.provider.is_none().then(|| self.name.trim_start_matches("core::"))
    }

    /// Whether its first argument is a path that the engine reads.
    pub fn reads_file(&self) -> bool {
        self.builtin_name().is_some_and(|name| name.starts_with("file") || name == "templatefile")
    }

    /// Whether the result depends on more than the arguments: on a provider, a file, the clock or chance.
    pub fn looks_outside(&self) -> bool {
        self.provider.is_some() || self.made.is_some() || self.reads_file()
    }

    /// Whether `form` calls the built-in function `name` with every argument written out.
    pub fn is_plain(form: &Form, name: &str) -> bool {
        matches!(form, Form::Call(called) if called.name == name && called.provider.is_none() && !called.expands)
    }
}

impl Node {
    pub fn call(name: &'static str, arguments: impl Into<Vec<Node>>) -> Self {
        Self::call_as(name, arguments, Layers::NONE)
    }

    pub fn call_as(name: &'static str, arguments: impl Into<Vec<Node>>, layers: Layers) -> Self {
        Self::tree(Form::Call(Function::builtin(name)), arguments.into(), layers)
    }
}
