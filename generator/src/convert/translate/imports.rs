//! The names under which the program uses the runtime and its bindings.

use super::context::Context;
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
