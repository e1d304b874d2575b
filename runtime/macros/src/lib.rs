//! The parsing behind `terrabind::template!` and `terrabind::value!`. Use them through `terrabind`.

mod format;
mod template;
mod tokens;
mod value;

use proc_macro::TokenStream;

/// Takes `(runtime crate) (format literal) (argument)...`.
#[doc(hidden)]
#[proc_macro]
pub fn template(input: TokenStream) -> TokenStream {
    template::expand(input).unwrap_or_else(tokens::Error::into_tokens)
}

/// Takes `(runtime crate) tree`.
#[doc(hidden)]
#[proc_macro]
pub fn value(input: TokenStream) -> TokenStream {
    value::expand(input).unwrap_or_else(tokens::Error::into_tokens)
}
