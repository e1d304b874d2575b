//! A builder's setters, and the state that tracks its required members.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::print::ident;
use super::scope::Scope;
use super::{docs, rules};
use crate::model::bindings::{Field, tracked};
use crate::model::{Leaf, Origin, Role, Scalar, Setting};

/// How the runtime's macros are told of a builder: `Service, R0 = required::name`.
pub fn declaration(scope: Scope, name: &Ident, fields: &[Field]) -> TokenStream {
    let traits = tracked(fields).map(|field| ident(&scope.bindings.requirements[&field.member.wire_name]));
    let slots = slots(fields);
    quote!(#name #(, #slots = required::#traits)*)
}

/// A required member's setters fill its slot in the state. The others leave the state as it is.
pub fn impls(scope: Scope, name: &Ident, fields: &[Field]) -> TokenStream {
    let slots = slots(fields);
    let state = |given: Option<&Ident>| {
        let slots = slots.iter().map(|slot| if Some(slot) == given { quote!(rt::Given) } else { quote!(#slot) });
        if slots.len() == 1 { quote!(#name<(#(#slots,)*)>) } else { quote!(#name<(#(#slots),*)>) }
    };
    let mut tracked = tracked(fields).zip(&slots).peekable();
    let (mut required, mut optional) = (TokenStream::new(), TokenStream::new());
    for field in fields.iter().filter(|field| field.member.is_settable()) {
        match tracked.next_if(|(next, _)| std::ptr::eq(*next, field)) {
            Some((_, slot)) => required.extend(setters(scope, field, fields, &state(Some(slot)))),
            None => optional.extend(setters(scope, field, fields, &quote!(Self))),
        }
    }
    let any_state = state(None);
    let required = (!required.is_empty()).then(|| quote!(impl<#(#slots),*> #any_state { #required }));
    let optional = (!optional.is_empty()).then(|| quote!(impl<S> #name<S> { #optional }));
    quote!(#required #optional)
}

fn slots(fields: &[Field]) -> Vec<Ident> {
    (0..tracked(fields).count()).map(|index| format_ident!("R{index}")).collect()
}

fn setters(scope: Scope, field: &Field, siblings: &[Field], returned: &TokenStream) -> TokenStream {
    let docs = || docs::setter(scope, field, rules::sentences(field, siblings));
    let wire_name = &field.member.wire_name;
    let method = |docs: TokenStream, name: &str, signature: TokenStream, body: TokenStream| {
        let name = ident(name);
        quote! {
            #docs
            #[track_caller]
            pub fn #name #signature -> #returned {
                #body
            }
        }
    };
    let by_value = |docs, name| {
        let value = scope.argument_type(&field.member);
        let is_text =
            field.member.ty.leaf == Leaf::Scalar(Scalar::String) && matches!(scope.bindings.origin, Origin::Documents);
        let set = if is_text { quote!(set_text) } else { quote!(set) };
        method(docs, name, quote!((self, value: #value)), quote!(rt::#set(self, #wire_name, value)))
    };
    let by_each = |shape, items: TokenStream, nest: TokenStream| {
        let (builder, name) = (scope.builder(shape), field.each_method.as_ref()?);
        let signature = quote!(<I: #items>(self, items: I, build: impl rt::BuildEach<#builder, I>));
        Some(method(docs::each_setter(field), name, signature, quote!(#nest(self, #wire_name, items, build))))
    };
    let by_closure = |shape, key: Option<TokenStream>, body| {
        let builder = scope.builder(shape);
        method(docs(), &field.method, quote!((self, #key build: impl rt::Build<#builder>)), body)
    };

    if field.member.role == Role::OtherKeys {
        let signature = quote!((self, key: impl AsRef<str>, value: impl rt::Arg<rt::Token<rt::Dynamic>, rt::Optional>));
        let docs = docs::lines("Sets a key that the schema allows but does not name.");
        return method(docs, &field.method, signature, quote!(rt::set_extra(self, key, value)));
    }
    let nest = || quote!(rt::nest(self, #wire_name, build));
    let (main, each) = match field.member.ty.setting() {
        Setting::Value => return by_value(docs(), &field.method),
        Setting::One(shape) => return by_closure(shape, None, nest()),
        Setting::Repeated(shape) => {
            (by_closure(shape, None, nest()), by_each(shape, quote!(rt::Items), quote!(rt::nest_each)))
        }
        Setting::Keyed(shape) => {
            let key = quote!(key: impl rt::Arg<rt::Token<String>>,);
            let main = by_closure(shape, Some(key), quote!(rt::nest_keyed(self, #wire_name, key, build)));
            (main, by_each(shape, quote!(rt::KeyedItems), quote!(rt::nest_each_keyed)))
        }
    };
    let whole = field.value_method.as_ref().map(|name| by_value(docs::value_setter(field), name));
    quote!(#main #each #whole)
}
