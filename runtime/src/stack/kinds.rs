//! The kinds of generated element as types, so that each takes only its own meta-arguments.
//!
//! A helper that is generic over element types names these kinds in its bounds:
//!
//! ```
//! use terrabind::builtin::resource::TerraformData;
//! use terrabind::prelude::*;
//! use terrabind::{Dependency, kind};
//!
//! fn protected<B: Builder<Reference: Element<Kind = kind::Resource>>>(resource: B, backup: &impl Dependency) -> B {
//!     resource.prevent_destroy(true).depends_on(backup)
//! }
//!
//! let mut stack = Stack::new("example");
//! let backup = TerraformData::new(&mut stack, "backup", |d| d);
//! TerraformData::new(&mut stack, "database", |d| protected(d, &backup));
//! assert!(stack.to_hcl()?.contains("prevent_destroy = true"));
//! # terrabind::Result::Ok(())
//! ```

use terrabind_untyped::stack::declaration::Kind;

/// Any of the kinds here.
pub trait KindMarker {
    /// The kind as a value.
    const KIND: Kind;
}

macro_rules! kinds {
    ($($kind:ident)*) => {$(
        #[doc = concat!("[`Kind::", stringify!($kind), "`] as a type.")]
        #[derive(Debug)]
        pub enum $kind {}

        impl KindMarker for $kind {
            const KIND: Kind = Kind::$kind;
        }
    )*};
}

kinds!(Resource Data Ephemeral Action Query Module);

/// The kinds that take a `precondition` and a `postcondition`.
#[diagnostic::on_unimplemented(message = "only resources, data sources and ephemeral resources take conditions")]
pub trait HasLifecycle {}

impl HasLifecycle for Resource {}
impl HasLifecycle for Data {}
impl HasLifecycle for Ephemeral {}

/// The kinds that can have a `depends_on`, and that a `depends_on` can name.
#[diagnostic::on_unimplemented(message = "actions and list resources have no part in `depends_on`")]
pub trait InGraph {}

impl<K: HasLifecycle> InGraph for K {}
impl InGraph for Module {}
