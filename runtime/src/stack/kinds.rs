//! The kinds of generated element as types, so that each takes only its own meta-arguments.

use super::declaration::Kind;

pub trait KindMarker {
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

#[diagnostic::on_unimplemented(message = "only resources, data sources and ephemeral resources take conditions")]
pub trait HasLifecycle {}

impl HasLifecycle for Resource {}
impl HasLifecycle for Data {}
impl HasLifecycle for Ephemeral {}

#[diagnostic::on_unimplemented(message = "actions and list resources have no part in `depends_on`")]
pub trait InGraph {}

impl<K: HasLifecycle> InGraph for K {}
impl InGraph for Module {}
