//! Tokens to the text of a file.

use std::path::PathBuf;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::{GeneratedFile, MARKER};

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// A plain `//` comment on the next item.
pub fn comment(text: &str) -> TokenStream {
    let text = format!(" {text}");
    quote!(#[comment = #text])
}

/// Opens a file, after its docs: rustfmt would otherwise undo the printer's choices and so cause drift.
pub fn skip_rustfmt() -> TokenStream {
    quote!(#![cfg_attr(rustfmt, rustfmt::skip)])
}

pub fn rust_file(path: PathBuf, tokens: TokenStream) -> GeneratedFile {
    let syntax = syn::parse2(tokens).expect("names and literals are valid tokens, so any schema gives valid syntax");
    let code = prettyplease::unparse(&syntax);

    let mut text = format!("// {MARKER}. Do not edit.\n\n");
    text.reserve(code.len() + code.len() / 32);
    let mut previous = "";
    for line in code.lines() {
        if wants_gap(previous.trim_start(), line.trim_start()) {
            text.push('\n');
        }
        text.extend([line, "\n"]);
        previous = line;
    }
    GeneratedFile { path, text }
}

/// prettyplease leaves no blank lines. One goes between items, except in runs of bare `mod` and `use`.
fn wants_gap(previous: &str, line: &str) -> bool {
    let starts_item = ["//", "#[", "impl"].iter().any(|start| line.starts_with(start));
    match previous.as_bytes() {
        [b'/', b'/', b'!', ..] => !line.starts_with("//!"),
        [b'/', b'/', ..] => false,
        [b'#', b'!', .., b']'] => !line.starts_with("#!"),
        [.., b';'] => starts_item && !(previous.starts_with("pub mod") && line.starts_with("#[cfg")),
        [.., b'}'] => starts_item,
        _ => false,
    }
}
