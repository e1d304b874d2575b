//! A builder: the type, the state that tracks its required members, and its setters.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::docs;
use super::print::ident;
use super::scope::Scope;
use crate::bindings::{Field, tracked};
use crate::model::Setting;

/// The type and its methods, to be preceded by its docs.
pub fn definition(scope: Scope, name: &Ident, reference: &Ident, fields: &[Field]) -> TokenStream {
    let required: Vec<_> = tracked(fields).collect();
    let slots: Vec<_> = (0..required.len()).map(|index| format_ident!("R{index}")).collect();
    let given = tuple(slots.iter().map(|_| quote!(rt::Given)));
    let blank = tuple(slots.iter().map(|_| quote!(rt::Missing)));

    let is_tracked = |field: &Field| required.iter().any(|other| std::ptr::eq(*other, field));
    let optional = fields.iter().filter(|field| field.member.is_settable() && !is_tracked(field));
    let optional: TokenStream = optional.map(|field| setters(scope, field, &quote!(Self))).collect();
    let optional = (!optional.is_empty()).then(|| quote!(impl<S> #name<S> { #optional }));
    let required = if required.is_empty() {
        quote!(impl rt::Finished for #name {})
    } else {
        required_setters(scope, name, &required, &slots)
    };
    quote! {
        pub struct #name<S = #given>(rt::Draft<S>);
        rt::builder!(#name, #reference, #blank);
        #required
        #optional
    }
}

/// Each of these fills its slot in the state, and the builder is finished once all are filled.
fn required_setters(scope: Scope, name: &Ident, required: &[&Field], slots: &[Ident]) -> TokenStream {
    let top = scope.top();
    let traits = required.iter().map(|field| ident(&scope.bindings.requirements[&field.member.wire_name].name));
    let any_state = tuple(slots.iter().map(ToTokens::to_token_stream));
    let setters = required.iter().zip(slots).map(|(field, own)| {
        let state = tuple(slots.iter().map(|slot| if slot == own { quote!(rt::Given) } else { quote!(#slot) }));
        setters(scope, field, &quote!(#name<#state>))
    });
    quote! {
        impl<#(#slots: #top::required::#traits),*> rt::Finished for #name<#any_state> {}

        impl<#(#slots),*> #name<#any_state> {
            #(#setters)*
        }
    }
}

fn setters(scope: Scope, field: &Field, returned: &TokenStream) -> TokenStream {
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
        method(docs, name, quote!((self, value: #value)), quote!(rt::set(self, #wire_name, value)))
    };
    let by_each = |shape, items: TokenStream, nest: TokenStream| {
        let (builder, name) = (scope.builder(shape), field.each_method.as_ref()?);
        let signature = quote!(<I: #items>(self, items: I, build: impl rt::BuildEach<#builder, I>));
        Some(method(docs::each_setter(field), name, signature, quote!(#nest(self, #wire_name, items, build))))
    };
    let by_closure = |shape, key: Option<TokenStream>, body| {
        let builder = scope.builder(shape);
        method(docs::field(field), &field.method, quote!((self, #key build: impl rt::Build<#builder>)), body)
    };

    let nest = || quote!(rt::nest(self, #wire_name, build));
    let (main, each) = match field.member.ty.setting() {
        Setting::Value => return by_value(docs::field(field), &field.method),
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

fn tuple(items: impl ExactSizeIterator<Item = TokenStream>) -> TokenStream {
    if items.len() == 1 { quote!((#(#items,)*)) } else { quote!((#(#items),*)) }
}
