//! What a handle or an `OutputReference` has: a table of members, and getters.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::print::ident;
use super::scope::Scope;
use super::{docs, rules};
use crate::model::bindings::Field;
use crate::model::rule::Rule;
use crate::model::{Layer, Leaf, Member, Notation, Presence, Role, Scalar};

/// The constant from which the runtime's macros take the type's members.
pub fn table(scope: Scope, fields: &[Field], stricter: &BTreeMap<String, Vec<Rule>>) -> TokenStream {
    let (marker, fields): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.member.role == Role::OtherKeys);
    let is_open = marker.iter().map(|field| field.member.is_settable());
    let rows = fields.into_iter().map(|field| {
        let (row, rules) = (table_row(scope, &field.member), rules::row(field, stricter));
        quote!(#row #rules)
    });
    quote!(const TABLE: &[rt::Member] = &[#(rt::document(#is_open),)* #(#rows),*];)
}

pub fn getters(scope: Scope, fields: &[Field]) -> TokenStream {
    let getter = |field: &Field| {
        let (docs, method, wire_name) = (docs::getter(scope, field), ident(&field.method), &field.member.wire_name);
        let value = scope.value_type(&field.member.ty);
        quote! {
            #docs
            #[inline]
            pub fn #method(&self) -> #value {
                rt::get(self, #wire_name)
            }
        }
    };
    fields.iter().filter(|field| !field.member.is_write_only).map(getter).collect()
}

/// The getters of a module. Its table lists the variables, so each output brings its own row.
pub fn outputs(scope: Scope) -> TokenStream {
    let getter = |field: &Field| {
        let (docs, method, row) = (docs::getter(scope, field), ident(&field.method), table_row(scope, &field.member));
        let (ty, mut value) = (&field.member.ty, quote!(rt::output(self, &const { #row })));
        if !ty.layers.is_empty() || ty.leaf != Leaf::Scalar(Scalar::Dynamic) {
            value = quote!(rt::Reference::from_node(rt::IntoValue::node(&#value)));
        }
        let ty = scope.value_type(ty);
        quote! {
            #docs
            #[inline]
            pub fn #method(&self) -> #ty {
                #value
            }
        }
    };
    scope.module.outputs.iter().map(getter).collect()
}

/// Such as `rt::required("metadata").list().block::<MetadataOutputReference>().items(1, 1)`.
fn table_row(scope: Scope, member: &Member) -> TokenStream {
    let (wire_name, ty) = (&member.wire_name, &member.ty);
    let mut row = match member.presence {
        Presence::Required => quote!(rt::required(#wire_name)),
        Presence::Optional | Presence::Defaulted => quote!(rt::optional(#wire_name)),
        Presence::Computed => quote!(rt::computed(#wire_name)),
    };
    row.extend(ty.layers.iter().map(|layer| match layer {
        Layer::List => quote!(.list()),
        Layer::Set => quote!(.set()),
        Layer::Map => quote!(.map()),
    }));
    if let Leaf::Shape(notation, shape) = ty.leaf {
        let reference = scope.reference(shape);
        row.extend(match notation {
            Notation::Block => quote!(.block::<#reference>()),
            Notation::Nested => quote!(.nested::<#reference>()),
            Notation::Object => quote!(.object::<#reference>()),
            Notation::Tuple => quote!(.tuple::<#reference>()),
        });
    }
    if (ty.min_items, ty.max_items) != (0, 0) {
        let [min, max] = [ty.min_items, ty.max_items].map(Literal::u32_unsuffixed);
        row.extend(quote!(.items(#min, #max)));
    }
    if member.is_sensitive {
        row.extend(quote!(.sensitive()));
    }
    if member.is_in_document {
        row.extend(quote!(.in_document()));
    }
    if let Role::Constant(text) = &member.role {
        row.extend(quote!(.rules(&[rt::Rule::Always(#text)])));
    }
    row
}
