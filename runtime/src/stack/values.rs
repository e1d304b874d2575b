//! Variables, locals and outputs.

use terrabind_untyped::stack::declaration::Kind;
use terrabind_untyped::stack::grammar;
use terrabind_untyped::tree::body::{Body, Key};
use terrabind_untyped::tree::layers::Layers;
use terrabind_untyped::tree::node::Node;

use super::Stack;
use super::dependency::{Dependency, dependencies};
use super::meta::conditions;
use crate::{Arg, IntoValue, Optional, Reference, Token, Type};

impl Stack {
    /// Declares an input variable of the type that `T` names; see [`Type`].
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// let port = stack.variable::<Number>("port", |v| {
    ///     v.default(8080).validation(|port| (port.gt(1023), "The port must not be a privileged one."))
    /// });
    /// assert_eq!(stack.render(&port)?, "var.port");
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn variable<T: Type>(
        &mut self,
        id: impl AsRef<str>,
        build: impl FnOnce(Variable<'_, T::Reference>) -> Variable<'_, T::Reference>,
    ) -> T::Reference {
        let mut body = Body::here(grammar::VARIABLE);
        body.put("type", T::constraint());
        let (node, declaration) = self.declare(Kind::Variable, id.as_ref(), body, T::layers());
        build(Variable { body: declaration.body_mut(), token: Reference::from_node(node) }).token
    }

    /// Declares a local. It gives `value` a name in the configuration, so that the value is written once however often
    /// it is used.
    #[track_caller]
    pub fn local<V: IntoValue>(&mut self, id: impl AsRef<str>, value: V) -> V::Type {
        let (value, mut body) = (value.node().or_null(), Body::here(grammar::LOCAL));
        let layers = value.layers();
        body.put("value", value);
        Reference::from_node(self.declare(Kind::Local, id.as_ref(), body, layers).0)
    }

    /// Declares an output. If its value is sensitive, the output is marked sensitive automatically.
    #[track_caller]
    pub fn output(&mut self, id: impl AsRef<str>, value: impl IntoValue) -> Output<'_> {
        let mut body = Body::here(grammar::OUTPUT);
        body.put("value", value.node().or_null());
        Output { body: self.declare(Kind::Output, id.as_ref(), body, Layers::NONE).1.body_mut() }
    }
}

/// The settings of a variable whose token is an `R`.
pub struct Variable<'stack, R> {
    body: &'stack mut Body,
    token: R,
}

/// The settings of an output.
pub struct Output<'stack> {
    body: &'stack mut Body,
}

opaque!(Variable<'stack, R>, Output<'stack>);

macro_rules! shared_settings {
    () => {
        /// Sets the `description`.
        #[track_caller]
        pub fn description(self, text: impl AsRef<str>) -> Self {
            self.body.put("description", Node::text(text.as_ref()));
            self
        }

        /// Hides the value in the engine's output.
        #[track_caller]
        pub fn sensitive(self, sensitive: bool) -> Self {
            self.body.put("sensitive", sensitive.node());
            self
        }

        /// Keeps the value out of plans and state. An output can be ephemeral only in a module that is called.
        #[track_caller]
        pub fn ephemeral(self, ephemeral: bool) -> Self {
            self.body.put("ephemeral", ephemeral.node());
            self
        }

        /// Makes the engine warn callers that use this variable or output, with `message`. Terraform allows this on an
        /// output only in a module that is called.
        #[track_caller]
        pub fn deprecated(self, message: impl AsRef<str>) -> Self {
            self.body.put("deprecated", Node::text(message.as_ref()));
            self
        }
    };
}

impl<R: Reference> Variable<'_, R> {
    shared_settings!();

    /// Sets the value that the variable has when none is given. It must be a literal. With [`Null`](crate::Null) the
    /// variable is optional; `None` sets no default, so the variable stays required.
    #[track_caller]
    pub fn default(self, value: impl Arg<R, Optional>) -> Self {
        self.body.put("default", value.node());
        self
    }

    /// Writes no `type`. Unlike with `any`, the engine then takes `-var` and `TF_VAR_` values as plain text.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// stack.variable::<Dynamic>("anything", |v| v.untyped());
    /// assert!(!stack.to_hcl()?.contains("type ="));
    /// # terrabind::Result::Ok(())
    /// ```
    pub fn untyped(self) -> Self {
        self.body.remove(&Key::of(grammar::VARIABLE, "type"));
        self
    }

    /// Sets whether the value may be null. By default it may.
    #[track_caller]
    pub fn nullable(self, nullable: bool) -> Self {
        self.body.put("nullable", nullable.node());
        self
    }

    /// Sets `const`, which requires the value to be known during `init`, so that a module's source can use it.
    ///
    /// This needs Terraform 1.15 or OpenTofu 1.12.
    #[track_caller]
    pub fn constant(self, constant: bool) -> Self {
        self.body.put("const", constant.node());
        self
    }

    /// Refuses a value unless a condition holds. The closure gives the condition and the message.
    #[track_caller]
    pub fn validation<C: Arg<Token<bool>>, M: Arg<Token<String>>>(self, check: impl FnOnce(R) -> (C, M)) -> Self {
        self.body.add("validation", conditions(check(self.token.clone())));
        self
    }
}

impl Output<'_> {
    shared_settings!();

    /// Adds `other` to the output's `depends_on`.
    #[track_caller]
    pub fn depends_on(self, other: &impl Dependency) -> Self {
        self.body.add("depends_on", dependencies(other));
        self
    }

    /// Stops with `message` unless `condition` holds.
    #[track_caller]
    pub fn precondition(self, condition: impl Arg<Token<bool>>, message: impl Arg<Token<String>>) -> Self {
        self.body.add("precondition", conditions((condition, message)));
        self
    }
}
