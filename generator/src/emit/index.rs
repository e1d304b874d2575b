//! The files that tie modules together.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::print::{comment, ident, skip_rustfmt};
use super::{Package, docs};
use crate::bindings::{Bindings, Module};
use crate::job::Layout;
use crate::model::Kind;

/// `lib.rs`, or the top `mod.rs`.
pub fn root(bindings: &Bindings, package: &Package, kinds: impl Iterator<Item = Kind>) -> TokenStream {
    let (docs, skip_rustfmt) = (docs::package(bindings, package), skip_rustfmt());
    let kinds = kinds.map(|kind| ident(kind.keyword()));
    let required = (!bindings.requirements.is_empty()).then(|| {
        quote!(
            #[doc(hidden)]
            pub mod required;
        )
    });
    let (top, handle) = (ident(&bindings.provider().name), ident(&bindings.provider().handle));
    let runtime = (package.layout == Layout::Crate).then(|| {
        quote!(
            pub use ::terrabind;
        )
    });
    let may_be_private = (package.layout == Layout::Module).then(|| quote!(#![allow(dead_code, unused_imports)]));
    quote! {
        #docs
        #![allow(
            deprecated,
            missing_docs,
            clippy::len_without_is_empty,
            clippy::module_inception,
            clippy::should_implement_trait,
            clippy::self_named_constructors,
            clippy::too_many_arguments,
            clippy::type_complexity,
            clippy::wrong_self_convention,
            reason = "names and sizes come from the provider's schema"
        )]
        #may_be_private
        #skip_rustfmt
        pub mod #top;
        #(pub mod #kinds;)*
        pub use self::#top::#handle;
        #runtime
        #required
    }
}

/// The `mod.rs` of `modules`, which are all of one kind.
pub fn kind(modules: &[Module]) -> TokenStream {
    let mut by_feature = BTreeMap::<_, Vec<_>>::new();
    for module in modules {
        by_feature.entry(module.head.feature.as_deref()).or_default().push(module);
    }
    let groups = by_feature.into_iter().map(|(feature, modules)| {
        let (comment, gate) = (feature.map(comment), gate(feature));
        let names: Vec<_> = modules.iter().map(|module| ident(&module.name)).collect();
        let exports = modules.iter().map(|m| ident(if m.signature.is_some() { &m.name } else { &m.handle }));
        quote! {
            #comment
            #(#gate pub mod #names;)*
            #gate pub use self::{#(#names::#exports),*};
        }
    });
    let (docs, skip_rustfmt) = (docs::kind(modules[0].head.kind), skip_rustfmt());
    quote!(#docs #skip_rustfmt #(#groups)*)
}

/// `required.rs`: a trait for each required name, so that the compiler's error can say which one is missing.
pub fn requirements(bindings: &Bindings) -> TokenStream {
    let traits = bindings.requirements.iter().map(|(wire_name, requirement)| {
        let (name, gate) = (ident(&requirement.name), gate(requirement.feature.as_deref()));
        // The message is a format string.
        let message = format!("missing required argument `{}`", wire_name.replace('{', "{{").replace('}', "}}"));
        quote! {
            #gate
            #[diagnostic::on_unimplemented(message = #message)]
            pub trait #name {}
            #gate
            impl #name for rt::Given {}
        }
    });
    let docs = docs::inner_lines("A trait for each required argument, so that the compiler can say which is missing.");
    let skip_rustfmt = skip_rustfmt();
    quote! {
        #docs
        #skip_rustfmt
        #![allow(non_camel_case_types, unused_imports)]
        use ::terrabind::__v1 as rt;
        #(#traits)*
    }
}

fn gate(feature: Option<&str>) -> Option<TokenStream> {
    feature.map(|feature| quote!(#[cfg(feature = #feature)]))
}
