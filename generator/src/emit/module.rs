//! The file of one root: its handle and builder, the shapes that live there, and its names for the others.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::print::{comment, ident, skip_rustfmt};
use super::scope::{Scope, wrapped};
use super::{Package, builder, docs, function, reference};
use crate::bindings::{Module, Place};
use crate::model::Kind;

pub fn module(scope: Scope, package: &Package) -> TokenStream {
    let (docs, skip_rustfmt) = (docs::module(&scope.module.head), skip_rustfmt());
    let root = match &scope.module.signature {
        Some(signature) => function::function(scope, signature),
        None => root(scope, package),
    };
    let is_real = |place: &&Place| std::ptr::eq(scope.bindings.home(place.shape).1, *place);
    let (real, aliased): (Vec<_>, Vec<_>) = scope.module.places.iter().partition(is_real);
    let shapes = real.into_iter().map(|place| shape(scope, place));
    let collections = scope.module.places.iter().filter_map(collection);
    let aliases = aliases(scope, &aliased);
    quote! {
        #docs
        #skip_rustfmt
        use ::terrabind::__v1 as rt;

        #root
        #(#shapes)*
        #(#collections)*
        #aliases
    }
}

fn root(scope: Scope, package: &Package) -> TokenStream {
    let module = scope.module;
    let (handle, config) = (ident(&module.handle), ident(&module.builder));
    let (role, constructor) = match module.head.kind {
        Kind::Provider => provider(scope, package, &handle, &config),
        _ => element(scope, &handle, &config),
    };
    let (handle_docs, builder_docs) = (docs::root(scope), docs::root_builder(module));
    let definition = reference::definition(scope, &handle, Some(&module.builder), &module.fields);
    let getters = module.head.kind.is_readable().then(|| reference::getters(scope, &module.fields));
    let builder = builder::definition(scope, &config, &handle, &module.fields);
    quote! {
        #handle_docs
        #definition
        #role

        impl #handle {
            #constructor
            #getters
        }

        #builder_docs
        #builder
    }
}

/// The trait that makes `handle` a provider, and its constructor.
fn provider(scope: Scope, package: &Package, handle: &Ident, config: &Ident) -> (TokenStream, TokenStream) {
    let source = scope.bindings.address.to_string();
    let version = package.provider_version.as_ref().map_or_else(|| quote!(None), |version| quote!(Some(#version)));
    let role = quote! {
        impl rt::Provider for #handle {
            const SOURCE: &str = #source;
            const VERSION: Option<&str> = #version;
        }
    };
    let docs = docs::lines("Adds a configuration of the provider to `stack`.");
    let constructor = quote! {
        #docs
        #[track_caller]
        pub fn new(stack: &mut rt::Stack, build: impl rt::Build<#config>) -> Self {
            rt::configure(stack, build)
        }
    };
    (role, constructor)
}

/// The traits that make `handle` an element of a stack, and its constructor.
fn element(scope: Scope, handle: &Ident, config: &Ident) -> (TokenStream, TokenStream) {
    let Module { head, identity, .. } = scope.module;
    let kind = match head.kind {
        Kind::Data => quote!(rt::Data),
        Kind::Ephemeral => quote!(rt::Ephemeral),
        Kind::Action => quote!(rt::Action),
        Kind::List => quote!(rt::Query),
        _ => quote!(rt::Resource),
    };
    let (provider, wire_name) = (scope.provider(), &head.wire_name);
    let identity = identity.iter().filter_map(|place| place.builder.as_deref()).map(ident);
    let role = quote! {
        impl rt::Element for #handle {
            type Kind = #kind;
            type Provider = #provider;
            const TYPE: &str = #wire_name;
        }

        #(impl rt::Identified for #handle { type Identity = #identity; })*
    };
    let docs = docs::lines("Adds one to `stack`, under the name `id`.");
    let constructor = quote! {
        #docs
        #[track_caller]
        pub fn new(stack: &mut rt::Stack, id: impl AsRef<str>, build: impl rt::Build<#config>) -> Self {
            rt::declare(stack, id, build)
        }
    };
    (role, constructor)
}

fn shape(scope: Scope, place: &Place) -> TokenStream {
    let shape = &scope.bindings.shapes[place.shape];
    let name = ident(&place.reference);
    let builder = place.builder.as_ref().map(|builder| {
        let docs = docs::shape("Builds", place, shape);
        let definition = builder::definition(scope, &ident(builder), &name, &shape.fields);
        quote!(#docs #definition)
    });
    let docs = docs::shape("Refers to", place, shape);
    let definition = reference::definition(scope, &name, place.builder.as_deref(), &shape.fields);
    let getters = reference::getters(scope, &shape.fields);
    let getters = (!getters.is_empty()).then(|| quote!(impl #name { #getters }));
    quote!(#builder #docs #definition #getters)
}

fn collection(place: &Place) -> Option<TokenStream> {
    let (name, layers) = place.collection.as_ref()?;
    let (docs, name, reference) = (docs::collection(place), ident(name), ident(&place.reference));
    let collection = wrapped(quote!(#reference), layers);
    Some(quote!(#docs pub type #name = #collection;))
}

/// This module's names for shapes that have their real name elsewhere, in one `use` for each module.
fn aliases(scope: Scope, places: &[&Place]) -> Option<TokenStream> {
    let mut by_home = BTreeMap::<_, Vec<_>>::new();
    for place in places {
        let (home, real) = scope.bindings.home(place.shape);
        let pairs = real.builder.iter().zip(&place.builder).chain([(&real.reference, &place.reference)]);
        by_home.entry((home.head.kind, &home.name)).or_default().extend(pairs.map(|(real, alias)| {
            let (real, alias) = (ident(real), ident(alias));
            if real == alias { quote!(#real) } else { quote!(#real as #alias) }
        }));
    }
    let imports = by_home.into_iter().map(|((kind, module), names)| {
        let (folder, file) = (ident(kind.keyword()), ident(module));
        let path = match (kind == scope.module.head.kind, *module == scope.module.name) {
            (true, true) => quote!(self),
            (true, false) => quote!(super::#file),
            (false, _) => quote!(super::super::#folder::#file),
        };
        quote!(pub use #path::{#(#names),*};)
    });
    let comment = comment("Equal shapes are one type, which is defined under its shortest path.");
    (!places.is_empty()).then(|| quote!(#comment #(#imports)*))
}
