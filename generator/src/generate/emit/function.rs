//! A function of the provider.

use quote::quote;

use super::print::{ident, items, tokens};
use super::scope::Scope;
use super::{Package, docs};
use crate::model::{Layer, Signature};

pub fn function(scope: Scope, signature: &Signature, package: &Package) -> String {
    let module = scope.module;
    let (docs, name, wire_name) = (docs::root(scope, package), ident(&module.name), &module.head.wire_name);
    let provider = tokens(&scope.provider());
    let parameters: Vec<_> = module.fields.iter().map(|field| ident(&field.method)).collect();
    let types = module.fields.iter().map(|field| tokens(&scope.argument_type(&field.member)));
    let (single, spread) = parameters.split_at(parameters.len() - usize::from(signature.is_variadic));

    let result = &signature.result.ty;
    let returns = if result.layers.first() == Some(&Layer::List) { quote!(returns_list) } else { quote!(returns) };
    let result = tokens(&scope.value_type(result));
    docs + &items(quote! {
        pub fn #name(#(#parameters: #types),*) -> #result {
            rt::Call::provider::<#provider>(#wire_name) #(.arg(#single))* #(.spread(#spread))* .#returns()
        }
    })
}
