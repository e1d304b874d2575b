//! The language's own named values, and the way out to raw HCL.

use terrabind_untyped::tree::node::{Form, Node};

use super::call::Call;
use super::reference::Reference;
use super::token::{Dynamic, Token};
use super::types::Type;
use super::value::IntoValue;

/// Writes `source` into the configuration as an HCL expression, and treats its value as a `T`. This function and
/// [`raw_call`] are the only places where a Rust string becomes code.
///
/// Nothing in `source` is checked, and an address in it does not follow a rename. If `source` is just a number, such as
/// `1e400`, it counts as a literal, so it can be a variable's default.
///
/// ```
/// use terrabind::prelude::*;
///
/// let total = terrabind::raw_hcl::<Number>("1 + 2");
/// assert_eq!(Stack::new("example").render(total * 3)?, "(1 + 2) * 3");
/// # terrabind::Result::Ok(())
/// ```
pub fn raw_hcl<T: Type>(source: &str) -> T::Reference {
    T::Reference::from_node(Node::tree(Form::Raw(source.trim().into()), Vec::new(), T::layers()))
}

/// Calls a function by its name. Use it for a function that has no typed form. Nothing is checked, but the arguments
/// are ordinary values and not HCL source.
///
/// ```
/// use terrabind::prelude::*;
///
/// let mut stack = Stack::new("example");
/// let name = stack.variable::<String>("name", |v| v);
/// let short = terrabind::raw_call::<String>("shorten", value!([name, 8]));
/// assert_eq!(stack.render(short)?, "shorten(var.name, 8)");
/// # terrabind::Result::Ok(())
/// ```
pub fn raw_call<T: Type>(function: &str, arguments: impl IntoValue) -> T::Reference {
    let call: Token<Dynamic> = Call::named(function).spread(arguments).returns();
    T::Reference::from_node(call.node().with_layers(T::layers()))
}

/// `terraform.workspace`: the name of the selected workspace.
pub fn workspace() -> Token<String> {
    Token::from_node(Node::word("terraform.workspace"))
}

/// The folders that the engine knows.
pub mod path {
    use super::{Node, Reference, Token};

    /// `path.module`: the folder of the synthesized configuration.
    pub fn module() -> Token<String> {
        Token::from_node(Node::word("path.module"))
    }

    /// `path.root`: the folder of the root module, which differs when the stack is called as a module.
    pub fn root() -> Token<String> {
        Token::from_node(Node::word("path.root"))
    }

    /// `path.cwd`: the folder that the engine was started in.
    pub fn cwd() -> Token<String> {
        Token::from_node(Node::word("path.cwd"))
    }
}
