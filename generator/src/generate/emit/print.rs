//! Tokens to the text of a file.

use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::{GeneratedFile, MARKER, layout};

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// A plain `//` comment on the next item.
pub fn comment(text: &str) -> TokenStream {
    let text = format!(" {text}");
    quote!(#[comment = #text])
}

/// Follows a file's docs: rustfmt would otherwise undo the printer's choices and so cause drift.
pub fn skip_rustfmt() -> TokenStream {
    quote!(#![cfg_attr(rustfmt, rustfmt::skip)])
}

/// Each of `parts` is some whole items. Printing them one by one keeps the syntax trees small enough for the cache.
pub fn rust_file(path: PathBuf, parts: impl IntoIterator<Item = TokenStream>) -> GeneratedFile {
    let print = |tokens| {
        let syntax =
            syn::parse2(tokens).expect("names and literals are valid tokens, so any schema gives valid syntax");
        prettyplease::unparse(&syntax)
    };
    let code: String = parts.into_iter().map(print).collect();
    GeneratedFile { path, text: format!("// {MARKER}. Do not edit.\n\n{}", layout::arrange(&code)) }
}
