//! The `terraform` block, and the builders that have no schema.

use super::stack_call;
use crate::convert::rust::program::{OUTPUT_FOLDER, Statement};
use crate::convert::rust::{Code, Link};
use crate::convert::translate::context::Context;
use crate::convert::translate::expression::argument;
use crate::convert::translate::imports::handle;
use crate::convert::types::Ty;
use crate::hcl::Role;
use crate::hcl::tree::{Block, Body, Entry, Expr, Term};

type Arguments = &'static [&'static str];

/// The common setters of one of the runtime's builders, by type. Any other argument goes through `setting`.
pub struct Setters {
    pub strings: Arguments,
    pub flags: Arguments,
    pub lists: Arguments,
    pub maps: Arguments,
}

impl Setters {
    pub const NONE: Self = Self::of(&[], &[]);

    pub const fn of(strings: Arguments, flags: Arguments) -> Self {
        Self { strings, flags, lists: &[], maps: &[] }
    }

    fn type_of(&self, name: &str) -> Option<Ty> {
        let groups = [
            (self.strings, Ty::String),
            (self.flags, Ty::Bool),
            (self.lists, Ty::String.list()),
            (self.maps, Ty::String.map()),
        ];
        groups.into_iter().find(|(names, _)| names.contains(&name)).map(|(_, ty)| ty)
    }
}

/// By the name of the backend, its type in Rust.
const BACKENDS: &[(&str, &str, Setters)] = &[
    ("local", "Local", Setters::of(&["path", "workspace_dir"], &[])),
    (
        "s3",
        "S3",
        Setters::of(
            &["bucket", "key", "region", "profile", "workspace_key_prefix", "kms_key_id", "dynamodb_table"],
            &["encrypt", "use_lockfile"],
        ),
    ),
    ("gcs", "Gcs", Setters::of(&["bucket", "prefix", "credentials", "impersonate_service_account"], &[])),
    (
        "azurerm",
        "Azurerm",
        Setters::of(
            &["storage_account_name", "container_name", "key", "resource_group_name"],
            &["use_azuread_auth", "use_oidc"],
        ),
    ),
    (
        "http",
        "Http",
        Setters::of(&["address", "lock_address", "lock_method", "unlock_address", "unlock_method", "username"], &[]),
    ),
    ("pg", "Pg", Setters::of(&["conn_str", "schema_name"], &[])),
    (
        "kubernetes",
        "Kubernetes",
        Setters::of(&["secret_suffix", "namespace", "config_path", "config_context"], &["in_cluster_config"]),
    ),
    ("consul", "Consul", Setters::of(&["path", "address", "scheme"], &[])),
    ("remote", "Remote", Setters::of(&["hostname", "organization"], &[])),
    ("cloud", "Cloud", Setters::of(&["hostname", "organization"], &[])),
];

pub fn version_constraints(cx: &mut Context) -> Vec<Statement> {
    let blocks: Vec<_> = cx.config.items.iter().filter(|it| it.role == Role::Settings).map(|it| &it.block).collect();
    let mut comments = Vec::new();
    for block in &blocks {
        let backend = block.body.0.iter().find(|entry| matches!(entry.name(), "backend" | "cloud"));
        let last_line = backend.map_or(block.span.last_line(), |backend| backend.span().location().line - 1);
        comments.extend(cx.comments.take_through(&block.span, last_line));
    }
    let mut constraints = Vec::new();
    for constraint in blocks.iter().filter_map(|block| block.body.get("required_version")) {
        comments.extend(cx.comments.take(&constraint.span));
        match constraint.text() {
            Some(text) => constraints.push(text),
            None => cx.report.problem(&constraint.span, "`required_version` must be a string"),
        }
    }
    let mut codes = Vec::new();
    codes.extend(
        (!constraints.is_empty()).then(|| stack_call("required_version", [Code::text(constraints.join(", "))])),
    );
    for requirement in cx.config.requirements.iter() {
        match (cx.crates.providers.get(&requirement.name), &requirement.version) {
            (Some(&krate), Some(version)) => {
                codes.push(stack_call(&format!("provider_version::<{}>", handle(cx, krate, 0)), [Code::text(version)]));
            }
            (Some(_), None) => {}
            (None, _) => {
                let message =
                    format!("nothing here uses the provider `{}`, so it is no longer required", requirement.name);
                cx.report.note(&requirement.span, message);
            }
        }
    }
    if let Some(block) = blocks.first().filter(|_| codes.is_empty()) {
        cx.comments.put_back(&block.span, std::mem::take(&mut comments));
    }
    let statement = |code| Statement {
        role: Role::Settings,
        comments: std::mem::take(&mut comments),
        name: None,
        annotation: None,
        code,
    };
    codes.into_iter().map(statement).collect()
}

/// What is left of a `terraform` block once the constraints are stated.
pub fn backend(cx: &mut Context, block: &mut Block, comments: &mut Vec<String>) -> Option<Code> {
    block.body.take("required_version");
    for metadata in block.body.take_blocks("provider_meta") {
        cx.report.note(&metadata.span, "`provider_meta`, which only names the module to its provider, is left out");
    }
    let Some(backend) = [block.body.take_blocks("backend"), block.body.take_blocks("cloud")].concat().pop() else {
        cx.report.refuse_rest(block);
        cx.comments.put_back(&block.span, std::mem::take(comments));
        return None;
    };
    let name = backend.labels.first().unwrap_or(&backend.keyword);
    let path = backend.body.get("path").and_then(|path| path.text());
    if name == "local" && !path.is_some_and(|path| std::path::Path::new(path).is_absolute()) {
        cx.report.note(&backend.span, format_args!("a relative path of the state now starts in {OUTPUT_FOLDER}"));
    }
    let (rust_name, name, setters) = match BACKENDS.iter().find(|(known, ..)| known == name) {
        Some((_, rust_name, setters)) => (*rust_name, None, setters),
        None => ("Other", Some(Code::text(name)), &Setters::NONE),
    };
    let module = cx.names.import("terrabind::backend", "");
    let code = Code::call(format!("{module}::{rust_name}::new"), Vec::from_iter(name)).chain(named_settings(
        cx,
        backend.body,
        setters,
    ));
    Some(stack_call("backend", [code]))
}

pub fn named_settings(cx: &mut Context, body: Body, setters: &Setters) -> Vec<Link> {
    let link = |entry: Entry| {
        let (comments, name) = (cx.comments.take(entry.span()), entry.name());
        let link = match (&entry, setters.type_of(name)) {
            (Entry::Attribute(it), Some(ty)) => {
                Link::new(if name == "type" { "r#type" } else { name }, [argument(cx, &it.value, &ty)])
            }
            (Entry::Attribute(it), None) => {
                Link::new("setting", [Code::text(name), argument(cx, &it.value, &Ty::Dynamic)])
            }
            (Entry::Block(it), _) => Link::new("block", [Code::text(name), argument(cx, &as_object(it), &Ty::Dynamic)]),
        };
        Link { comments, ..link }
    };
    body.0.into_iter().map(link).collect()
}

fn as_object(block: &Block) -> Expr {
    let entry = |entry: &Entry| {
        let value = match entry {
            Entry::Attribute(attribute) => attribute.value.clone(),
            Entry::Block(block) => as_object(block),
        };
        (Term::Text(entry.name().to_owned()).at(entry.span()), value)
    };
    Term::Object(block.body.0.iter().map(entry).collect()).at(&block.span)
}
