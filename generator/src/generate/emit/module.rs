//! The file of one root: its handle and builder, the shapes that live there, and its names for the others.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::print::{comment, ident, skip_rustfmt};
use super::scope::{Scope, wrapped};
use super::{Package, builder, docs, function, reference, rules};
use crate::model::address::Address;
use crate::model::bindings::{Field, Module, Place};
use crate::model::rule::Rule;
use crate::model::{Kind, Origin};

pub fn module(scope: Scope, package: &Package) -> impl Iterator<Item = TokenStream> {
    let (docs, skip_rustfmt) = (docs::module(&scope.module.head), skip_rustfmt());
    let root = match &scope.module.signature {
        Some(signature) => function::function(scope, signature, package),
        None if scope.module.head.kind == Kind::Value => value(scope),
        None => root(scope, package),
    };
    let (real, aliased): (Vec<_>, Vec<_>) = scope.module.places.iter().partition(|place| scope.bindings.is_real(place));
    let has_requirements = !scope.bindings.required_names(&[scope.module]).is_empty();
    let shapes = real.into_iter().map(move |place| shape(scope, place));
    let top = scope.top();
    let required = has_requirements.then(|| quote!(use #top::required;));
    let opening = quote!(#docs #skip_rustfmt use ::terrabind::__v1 as rt; #required);
    [opening, root].into_iter().chain(shapes).chain(collections(scope.module)).chain(aliases(scope, &aliased))
}

fn root(scope: Scope, package: &Package) -> TokenStream {
    let module = scope.module;
    let (handle, config) = (ident(&module.handle), ident(&module.builder));
    let (role, constructor) = match (&scope.bindings.origin, module.head.kind) {
        (Origin::Provider(address), Kind::Provider) => provider(address, package, &handle, &config),
        _ => element(scope, package, &handle, &config),
    };
    let docs = docs::root(scope, package);
    let declaration = builder::declaration(scope, &config, &module.fields);
    let table = reference::table(scope, &module.fields, &module.head.stricter);
    let getters = module.head.kind.is_readable().then(|| reference::getters(scope, &module.fields));
    let (outputs, enums) = (reference::outputs(scope), rules::enums(scope, &module.fields));
    let setters = docs::with_meta_arguments(module.head.kind, &config, builder::impls(scope, &config, &module.fields));
    quote! {
        #docs
        pub struct #handle(rt::Node);
        rt::root!(#handle, #declaration);
        #role

        impl #handle {
            #table
            #constructor
            #getters
            #outputs
        }

        #setters
        #enums
    }
}

/// The root of a JSON Schema is a shape like those within it.
fn value(scope: Scope) -> TokenStream {
    let module = scope.module;
    object(scope, &module.handle, Some(&module.builder), &module.fields, &module.head.stricter)
}

/// The trait that makes `handle` a provider, and its constructor.
fn provider(address: &Address, package: &Package, handle: &Ident, config: &Ident) -> (TokenStream, TokenStream) {
    let source = address.to_string();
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
fn element(scope: Scope, package: &Package, handle: &Ident, config: &Ident) -> (TokenStream, TokenStream) {
    let Module { head, identity, .. } = scope.module;
    let kind = match head.kind {
        Kind::Data => quote!(rt::Data),
        Kind::Ephemeral => quote!(rt::Ephemeral),
        Kind::Action => quote!(rt::Action),
        Kind::List => quote!(rt::Query),
        Kind::Module => quote!(rt::Module),
        _ => quote!(rt::Resource),
    };
    let (provider, wire_name, version) = match &scope.bindings.origin {
        Origin::Provider(_) => (scope.provider(), &*head.wire_name, None),
        Origin::Module(module) => (quote!(()), &*module.source, module.version.as_ref()),
        Origin::Documents => {
            let wire_name = if head.kind == Kind::Data { "kubernetes_resource" } else { "kubernetes_manifest" };
            (quote!(::terrabind_kubernetes::KubernetesProvider), wire_name, None)
        }
    };
    let version = version.map(|version| quote!(const MODULE_VERSION: Option<&str> = Some(#version);));
    let base = package.module_base.iter().map(|base| format!("/{base}"));
    let identity = identity.iter().filter_map(|place| place.builder.as_deref()).map(ident);
    let role = quote! {
        impl rt::Element for #handle {
            type Kind = #kind;
            type Provider = #provider;
            const TYPE: &str = #wire_name;
            #version
            #(const MODULE_BASE: Option<&str> = Some(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), #base));)*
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
    let fields = &scope.bindings.shapes[place.shape].fields;
    object(scope, &place.reference, place.builder.as_deref(), fields, &BTreeMap::new())
}

fn object(
    scope: Scope,
    reference: &str,
    builder: Option<&str>,
    fields: &[Field],
    stricter: &BTreeMap<String, Vec<Rule>>,
) -> TokenStream {
    let (name, builder) = (ident(reference), builder.map(ident));
    let declaration = builder.iter().map(|builder| builder::declaration(scope, builder, fields));
    let setters = builder.as_ref().map(|builder| builder::impls(scope, builder, fields));
    let (table, getters) = (reference::table(scope, fields, stricter), reference::getters(scope, fields));
    let enums = rules::enums(scope, fields);
    quote! {
        rt::shape!(#name #(, #declaration)*);
        #setters

        impl #name {
            #table
            #getters
        }

        #enums
    }
}

fn collections(module: &Module) -> Option<TokenStream> {
    let alias = |place: &Place| {
        let (name, layers) = place.collection.as_ref()?;
        let (name, reference) = (ident(name), ident(&place.reference));
        let collection = wrapped(quote!(#reference), layers);
        Some(quote!(pub type #name = #collection;))
    };
    let aliases: TokenStream = module.places.iter().filter_map(alias).collect();
    let comment = comment("What the getters of repeated blocks and objects return.");
    (!aliases.is_empty()).then(|| quote!(#comment #aliases))
}

/// This module's names for shapes that have their real name elsewhere, in one `use` for each module.
fn aliases(scope: Scope, places: &[&Place]) -> Option<TokenStream> {
    let mut by_home = BTreeMap::<_, Vec<_>>::new();
    for place in places {
        let (_, real) = scope.bindings.home(place.shape);
        let pairs = real.builder.iter().zip(&place.builder).chain([(&real.reference, &place.reference)]);
        let pairs = pairs.chain(real.enums.iter().zip(&place.enums));
        by_home.entry(scope.bindings.shapes[place.shape].home).or_default().extend(pairs.map(|(real, alias)| {
            let (real, alias) = (ident(real), ident(alias));
            if real == alias { quote!(#real) } else { quote!(#real as #alias) }
        }));
    }
    let imports = by_home.into_iter().map(|(home, names)| {
        let path = scope.path_to(&scope.bindings.modules[home]);
        quote!(pub use #path::{#(#names),*};)
    });
    let comment = comment("Equal shapes are one type, which is defined under its shortest path.");
    (!places.is_empty()).then(|| quote!(#comment #(#imports)*))
}
