//! Refuses bindings that another version of terrabind generated, with a message that names the remedy.

/// The first item of all bindings. It takes the version that generated them.
#[doc(hidden)]
#[macro_export]
macro_rules! __generated_by {
    ("0.2.0") => {};
    ($version:literal) => {
        ::core::compile_error!(::core::concat!(
            "terrabind ",
            $version,
            " generated these bindings, but the runtime has version 0.2.0. Run `terrabind sync` to generate them again."
        ));
        // A file that cannot be read stops the compiler, which would otherwise go on to an error for each item.
        ::core::include!("run terrabind sync");
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __generated_by_0_1 {
    ($($arguments:tt)*) => {
        $crate::__generated_by!("0.1.0");
    };
}

/// Bindings of 0.1 do not state their version. They declare their types with these macros.
pub mod __v1 {
    pub use crate::{__generated_by_0_1 as root, __generated_by_0_1 as shape, __generated_by_0_1 as values};
}
