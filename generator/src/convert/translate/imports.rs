//! The names under which the program uses the runtime and its bindings.

use super::context::Context;
use crate::convert::types::{Object, Ty};
use crate::model;
use crate::model::ident::{pascal_case, value_name};

pub fn handle(cx: &mut Context, krate: usize, module: usize) -> String {
    let path = &cx.crates.all[krate].path;
    let root = &cx.crates.all[krate].bindings.modules[module];
    let (handle, alias) = (&root.handle, pascal_case(&root.head.wire_name));
    match root.head.kind {
        model::Kind::Provider => cx.names.import(&format!("{path}::{handle}"), ""),
        model::Kind::Module => cx.names.import(&format!("{path}::{handle}"), &format!("{handle}Module")),
        model::Kind::Resource => cx.names.import(&format!("{path}::resource::{handle}"), &alias),
        kind => format!("{}::{handle}", crate_module(cx, krate, kind)),
    }
}

/// The name of a crate's module for a kind, such as `data`.
pub fn crate_module(cx: &mut Context, krate: usize, kind: model::Kind) -> String {
    let (path, keyword) = (&cx.crates.all[krate].path, kind.keyword());
    let alias = format!("{}_{keyword}", path.trim_start_matches("terrabind").trim_start_matches(['_', ':']));
    cx.names.import(&format!("{path}::{keyword}"), &alias)
}

pub fn function(cx: &mut Context, name: &str) -> String {
    cx.names.import(&format!("terrabind::functions::{}", value_name(name, |_| false)), "")
}

/// The path of the module that has a root's builders, references and enums.
pub fn module_path(cx: &Context, krate: usize, module: usize) -> String {
    let krate = &cx.crates.all[krate];
    let module = &krate.bindings.modules[module];
    match module.head.kind {
        kind if kind.is_top() => format!("{}::{}", krate.path, kind.keyword()),
        kind => format!("{}::{}::{}", krate.path, kind.keyword(), module.name),
    }
}

/// How `cast` and `object!` name a type, such as `Vec<Subnet>`.
pub fn type_name(cx: &mut Context, ty: &Ty) -> String {
    match ty {
        Ty::List(item) | Ty::Sequence(item) => format!("Vec<{}>", type_name(cx, item)),
        Ty::Set(item) => format!("BTreeSet<{}>", type_name(cx, item)),
        Ty::Map(item) => format!("BTreeMap<String, {}>", type_name(cx, item)),
        Ty::Object(Object::Root(krate, module)) => handle(cx, *krate, *module),
        Ty::Object(Object::Shape(krate, shape)) => {
            let bindings = &cx.crates.all[*krate].bindings;
            let home = module_path(cx, *krate, bindings.shapes[*shape].home);
            cx.names.import(&format!("{home}::{}", bindings.home(*shape).1.reference), "")
        }
        Ty::Object(Object::UntypedModule) => cx.names.import("terrabind::Module", ""),
        _ => ty.name(),
    }
}

/// The Rust type of a value, such as `List<Subnet>`.
pub fn token_name(cx: &mut Context, ty: &Ty) -> String {
    match (ty, ty.list_item()) {
        (_, Some(item)) => format!("List<{}>", token_name(cx, item)),
        (Ty::Map(item), _) => format!("Map<{}>", token_name(cx, item)),
        (Ty::Object(_), _) => type_name(cx, ty),
        (Ty::Null, _) => "Token<Null>".to_owned(),
        _ => format!("Token<{}>", ty.name()),
    }
}
