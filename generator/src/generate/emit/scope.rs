//! How code in one module names types.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::print::ident;
use crate::model::bindings::{Bindings, Module};
use crate::model::{Layer, Leaf, Member, Scalar, ShapeId, Type};

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub bindings: &'a Bindings,
    pub module: &'a Module,
}

impl Scope<'_> {
    /// The path of the output's top module. It is never `crate`, since the output may be mounted anywhere.
    pub fn top(self) -> TokenStream {
        let further = self.module.folder.iter().map(|_| quote!(::super));
        quote!(super #(#further)*)
    }

    /// The path of another module, or of this one.
    pub fn path_to(self, other: &Module) -> TokenStream {
        let (top, folder, file) = (self.top(), other.folder.iter().map(|name| ident(name)), ident(&other.name));
        match (other.folder == self.module.folder, other.name == self.module.name) {
            (true, true) => quote!(self),
            (true, false) => quote!(super::#file),
            (false, _) => quote!(#top::#(#folder::)*#file),
        }
    }

    pub fn provider(self) -> TokenStream {
        let (top, handle) = (self.top(), ident(&self.bindings.provider().handle));
        quote!(#top::#handle)
    }

    pub fn reference(self, shape: ShapeId) -> Ident {
        ident(&self.module.first_place(shape).reference)
    }

    pub fn builder(self, shape: ShapeId) -> Ident {
        ident(self.module.first_place(shape).builder.as_ref().expect("a setter's shape has a settable place"))
    }

    /// What a getter returns.
    pub fn value_type(self, ty: &Type) -> TokenStream {
        let leaf = match ty.leaf {
            Leaf::Scalar(Scalar::String) => quote!(rt::Token<String>),
            Leaf::Scalar(Scalar::Number) => quote!(rt::Token<rt::Number>),
            Leaf::Scalar(Scalar::Bool) => quote!(rt::Token<bool>),
            Leaf::Scalar(Scalar::Dynamic) => quote!(rt::Token<rt::Dynamic>),
            Leaf::Shape(_, shape) => self.reference(shape).into_token_stream(),
        };
        wrapped(leaf, ty.visible_layers())
    }

    /// What a setter or a function takes for a whole value.
    pub fn argument_type(self, member: &Member) -> TokenStream {
        let value = self.value_type(&member.ty);
        if member.is_required() { quote!(impl rt::Arg<#value>) } else { quote!(impl rt::Arg<#value, rt::Optional>) }
    }
}

pub fn wrapped(leaf: TokenStream, layers: &[Layer]) -> TokenStream {
    layers.iter().rev().fold(leaf, |element, layer| match layer {
        Layer::List | Layer::Set => quote!(rt::List<#element>),
        Layer::Map => quote!(rt::Map<#element>),
    })
}
