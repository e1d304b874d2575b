//! Builders for the language's blocks that no schema describes.

/// Declares builders around a `Body`, with a setter for each named setting and `setting` for any other.
macro_rules! named_settings {
    ($(
        $(#[$meta:meta])*
        $name:ident $(($label:ty))? { $($($setting:ident)+: $type:ty),* $(,)? }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone)]
        #[must_use]
        pub struct $name(pub(crate) terrabind_untyped::tree::body::Body $(, $label)?);

        opaque!($name);

        impl $name {
            $($(
                #[doc = concat!("Sets `", stringify!($setting), "`.")]
                #[track_caller]
                pub fn $setting(
                    self,
                    value: impl $crate::Arg<<$type as $crate::Type>::Reference, $crate::Optional>,
                ) -> Self {
                    self.setting(stringify!($setting).trim_start_matches("r#"), value)
                }
            )+)*

            /// Sets an attribute by its name.
            #[track_caller]
            pub fn setting(mut self, name: &str, value: impl $crate::IntoValue) -> Self {
                self.0.put(name, value.node());
                self
            }

            /// Sets a nested block by its name, from a map or a [`value!`](crate::value) of its attributes.
            #[track_caller]
            pub fn block(mut self, name: &str, attributes: impl $crate::IntoValue) -> Self {
                let key = terrabind_untyped::tree::body::Key::named(name, terrabind_untyped::tree::body::UNKNOWN_BLOCK);
                self.0.set(key, attributes.node(), ::std::panic::Location::caller());
                self
            }
        }
    )*};
}
