//! Object types that a program declares.

use terrabind_untyped::tree::node::Node;

use super::arg::{Arg, Optional};
use super::reference::Reference;
use super::types::Type;

/// One attribute of an [`object!`](crate::object) type.
pub struct Field(&'static str, Node);

#[expect(missing_docs, reason = "only the macro's expansion names these")]
impl Field {
    pub fn new<T: Type>(name: &'static str) -> Self {
        Self(unraw(name), T::constraint())
    }

    pub fn or(self, default: Node) -> Self {
        let arguments = if default.is_absent() { vec![self.1] } else { vec![self.1, default] };
        Self(self.0, Node::call("optional", arguments))
    }

    pub fn get<T: Type>(object: &Node, name: &'static str) -> T::Reference {
        T::Reference::from_node(object.clone().attribute(unraw(name), T::layers()))
    }

    pub fn object(fields: Vec<Self>) -> Node {
        Node::call("object", [Node::object(fields.into_iter().map(|Self(name, of)| (Node::text(name), of)))])
    }
}

pub fn unraw(name: &str) -> &str {
    name.trim_start_matches("r#")
}

/// Declares an object type for variables, with a getter for each attribute, and a builder.
///
/// An attribute with a default is optional. `= Null` makes an attribute optional without giving it a default. `as`
/// gives an attribute a Terraform name that its getter cannot have in Rust.
///
/// ```
/// use terrabind::prelude::*;
///
/// object! {
///     /// A machine to deploy.
///     pub struct Server {
///         name: String,
///         port: Number = 80,
///         zone: String = Null,
///         disk_size as "disk-size": Number = 10,
///     }
/// }
///
/// let mut stack = Stack::new("example");
/// let server = stack.variable::<Server>("server", |v| v.default(value!({ "name": "web" })));
/// assert_eq!(stack.render(server.port())?, "var.server.port");
/// assert_eq!(stack.render(server.disk_size())?, "var.server.disk-size");
/// assert!(stack.to_hcl()?.contains("= optional(number, 80)"));
/// # terrabind::Result::Ok(())
/// ```
///
/// The builder of `Listener` is `ListenerBuilder`, unless `struct Listener with OtherName` renames it. The builder
/// starts with the defaults, and the compiler checks that the required attributes are set. The builder has its own
/// function `new`, so declare an attribute named `new` as `new_ as "new"`.
///
/// ```
/// use terrabind::prelude::*;
///
/// object! {
///     struct Listener {
///         name: String,
///         port: Number = 80,
///     }
/// }
///
/// let web: Listener = ListenerBuilder::new().name("web").into_value();
/// assert_eq!(Stack::new("example").render(web.port())?, "80");
/// # terrabind::Result::Ok(())
/// ```
#[macro_export]
macro_rules! object {
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident $(with $builder:ident)? {
            $($(#[$field_meta:meta])* $field:ident $(as $wire_name:literal)?: $type:ty $(= $default:expr)?),* $(,)?
        }
    )*) => {$(
        $(#[$meta])*
        $visibility struct $name($crate::__generated::Node);

        $crate::__generated::reference!($name);

        impl $crate::__generated::HasMembers for $name {
            const MEMBERS: &[$crate::__generated::Member] = &[];
        }

        impl $crate::__generated::Object for $name {
            type Builder = $crate::__generated::ReadOnly;

            fn wrap(node: $crate::__generated::Node) -> Self {
                Self(node)
            }

            fn constraint() -> $crate::__generated::Node {
                $crate::__macros::Field::object(::std::vec![$(
                    $crate::__macros::Field::new::<$type>([$($wire_name,)? ::core::stringify!($field)][0])
                        $(.or($crate::__macros::default_of::<$type>($default)))?
                ),*])
            }
        }

        #[allow(dead_code, reason = "an attribute belongs to the type whether or not Rust reads it")]
        impl $name {$(
            #[doc = ::core::concat!("The attribute `", ::core::stringify!($field), "`.")]
            $(#[$field_meta])*
            $visibility fn $field(&self) -> <$type as $crate::Type>::Reference {
                $crate::__macros::Field::get::<$type>(&self.0, [$($wire_name,)? ::core::stringify!($field)][0])
            }
        )*}

        $crate::__macros::object_builder!(($crate) ($name $($builder)?) ($visibility, $name,) $((
            $field [$($wire_name,)? ::core::stringify!($field)][0], $type, [$($default)?]
        ))*);
    )*};
}

/// Checks an attribute's default against its type.
pub fn default_of<T: Type>(default: impl Arg<T::Reference, Optional>) -> Node {
    default.node()
}
