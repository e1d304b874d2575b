//! The wording of doc comments.

use proc_macro2::TokenStream;
use quote::quote;

use super::Package;
use super::markdown::{self, code};
use super::scope::Scope;
use crate::generate::features::FULL;
use crate::model::address::Address;
use crate::model::bindings::{Bindings, Field, Module};
use crate::model::{About, Head, Kind, Layer, Member, Origin, Presence, Setting};

/// `///` lines for `markdown` that is safe already.
pub fn lines(markdown: &str) -> TokenStream {
    let lines = markdown.lines().map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}

/// `//!` lines for `markdown` that is safe already.
pub fn inner_lines(markdown: &str) -> TokenStream {
    let lines = markdown.lines().map(|line| format!(" {line}"));
    quote!(#(#![doc = #lines])*)
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn package(bindings: &Bindings, package: &Package) -> TokenStream {
    let (subject, version) = match &bindings.origin {
        Origin::Provider(address) => (format!("provider `{address}`"), package.provider_version.clone()),
        Origin::Module(module) => (format!("module {}", code(&module.source)), module.version.as_deref().map(code)),
    };
    let version = version.map(|version| format!(" {version}")).unwrap_or_default();
    let mut parts = vec![format!("Typed bindings for the Terraform {subject}{version}.")];
    if !bindings.features().is_empty() {
        parts.push(format!(
            "Each service is a cargo feature, named by the first word after the prefix of its types.\n\
             None is on by default, and `{FULL}` turns on all."
        ));
    }
    parts.extend(
        package
            .license
            .as_deref()
            .map(|license| format!("The descriptions are the provider's own, under its licence: {}.", code(license))),
    );
    inner_lines(&paragraphs(parts))
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Provider => "provider",
        Kind::Resource => "resource",
        Kind::Data => "data source",
        Kind::Ephemeral => "ephemeral resource",
        Kind::Action => "action",
        Kind::List => "list resource",
        Kind::Function => "function",
        Kind::Module => "module",
    }
}

pub fn kind(kind: Kind) -> TokenStream {
    inner_lines(&format!("The provider's {}s.", noun(kind)))
}

fn title(head: &Head) -> String {
    format!("The {} {}.", code(&head.wire_name), noun(head.kind))
}

pub fn module(head: &Head) -> TokenStream {
    inner_lines(&title(head))
}

pub fn root(scope: Scope) -> TokenStream {
    let Module { head, fields, signature, .. } = scope.module;
    let mut parts = vec![title(head), markdown::safe(&head.about.description)];
    if signature.is_some() {
        let described = fields.iter().filter(|field| !field.member.about.description.is_empty());
        parts.extend(
            described.map(|field| markdown::safe(&format!("`{}`: {}", field.method, field.member.about.description))),
        );
    }
    parts.extend(head.feature.as_ref().map(|feature| format!("Needs the cargo feature `{feature}`.")));
    if let Origin::Provider(address) = &scope.bindings.origin {
        parts.extend(registry_page(address, head).map(|url| format!("[Provider documentation]({url})")));
    }
    let (docs, deprecated) = (lines(&paragraphs(parts)), deprecated(&head.about));
    quote!(#docs #deprecated)
}

/// The link is to the latest version, or every file would change with every upgrade.
fn registry_page(address: &Address, head: &Head) -> Option<String> {
    let (site, section) = match (address.host.as_deref(), head.kind) {
        (None | Some("registry.terraform.io"), kind) => {
            let section = match kind {
                Kind::Provider | Kind::Module => None,
                Kind::Resource => Some("resources"),
                Kind::Data => Some("data-sources"),
                Kind::Ephemeral => Some("ephemeral-resources"),
                Kind::Action => Some("actions"),
                Kind::List => Some("list-resources"),
                Kind::Function => Some("functions"),
            };
            ("registry.terraform.io/providers", section)
        }
        (Some("registry.opentofu.org"), kind) => {
            let sections = [(Kind::Resource, "resources"), (Kind::Data, "datasources"), (Kind::Function, "functions")];
            ("search.opentofu.org/provider", sections.iter().find(|(own, _)| *own == kind).map(|(_, section)| *section))
        }
        _ => return None,
    };
    let is_slug = head.stem.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let page = section.filter(|_| is_slug).map(|section| format!("/docs/{section}/{}", head.stem));
    Some(format!("https://{site}/{}/{}/latest{}", address.namespace, address.name, page.unwrap_or_default()))
}

pub fn setter(field: &Field) -> TokenStream {
    described(field, &field.member.about.description)
}

/// The setter, if there is one, has the whole description. Saying it twice would swell the crate.
pub fn getter(field: &Field) -> TokenStream {
    let description = &field.member.about.description;
    described(field, if field.member.is_settable() { markdown::first_sentence(description) } else { description })
}

fn described(field: &Field, description: &str) -> TokenStream {
    let member = &field.member;
    let mut facts = facts(member);
    if field.method.trim_end_matches('_') != member.wire_name {
        facts += &format!(" Terraform calls it {}.", code(&member.wire_name));
    }
    if let Some(path) = &member.about.quoted_from {
        facts += &format!(" The description is that of {}.", code(path));
    }
    method(&paragraphs([markdown::safe(description), facts]), member)
}

pub fn each_setter(field: &Field) -> TokenStream {
    method(&format!("Adds one {} for each of `items`.", code(&field.member.wire_name)), &field.member)
}

pub fn value_setter(field: &Field) -> TokenStream {
    method(&format!("Sets all of {} at once.", code(&field.member.wire_name)), &field.member)
}

/// A required member is never marked deprecated, since the user could not heed the warning.
fn method(markdown: &str, member: &Member) -> TokenStream {
    let mut docs = lines(markdown);
    docs.extend(deprecated(&member.about).filter(|_| !member.is_required()));
    docs
}

fn facts(member: &Member) -> String {
    let ty = &member.ty;
    let presence = match member.presence {
        Presence::Required => "Required",
        Presence::Optional => "Optional",
        Presence::Defaulted => "Optional, computed",
        Presence::Computed => "Computed",
    };
    let facts = [
        Some(presence.to_owned()),
        (member.is_settable() && matches!(ty.setting(), Setting::Repeated(_))).then(|| "repeatable".to_owned()),
        (ty.visible_layers().first() == Some(&Layer::Set)).then(|| "unordered".to_owned()),
        (ty.min_items > 1).then(|| format!("at least {}", ty.min_items)),
        (ty.max_items > 1).then(|| format!("at most {}", ty.max_items)),
        member.is_sensitive.then(|| "sensitive".to_owned()),
        member.is_write_only.then(|| "write-only".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ") + "."
}

fn deprecated(about: &About) -> Option<TokenStream> {
    let note = markdown::safe_line(about.deprecation.as_ref()?);
    Some(if note.is_empty() { quote!(#[deprecated]) } else { quote!(#[deprecated = #note]) })
}
