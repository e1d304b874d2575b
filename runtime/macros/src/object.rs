//! What `macro_rules!` cannot work out for the builder of an `object!` type: its name, and the slots of its state.

use proc_macro::{Ident, TokenStream, TokenTree};

use crate::tokens::{contents, fill, stream};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut groups = input.into_iter().map(contents);
    let [runtime, names, header] = std::array::from_fn(|_| groups.next().unwrap_or_default());
    let builder = match &names[..] {
        [object] => default_name(object),
        _ => names.into_iter().skip(1).collect(),
    };

    let attributes: Vec<TokenStream> = groups.map(TokenStream::from_iter).collect();
    let slots: Vec<TokenStream> = (0..attributes.len()).map(|at| fill(&format!("__S{at}"), [])).collect();
    let attributes = attributes.into_iter().enumerate().map(|(at, attribute)| {
        let [before, own, after] = [&slots[..at], &slots[at..=at], &slots[at + 1..]];
        let slots = [before, own, after].map(|slots| slots.iter().cloned().collect());
        fill("{ [#] # [#] # }", slots.into_iter().chain([attribute]))
    });
    let [runtime, header] = [runtime, header].map(TokenStream::from_iter);
    fill("#::__object_builder! { #, # # }", [runtime, builder, header, attributes.collect()])
}

fn default_name(object: &TokenTree) -> TokenStream {
    let name = format!("{}Builder", object.to_string().trim_start_matches("r#"));
    stream(Ident::new(&name, object.span()))
}
