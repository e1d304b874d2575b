//! The manifest, which is all that the command knows of a program.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use terrabind_untyped::StackData;
use terrabind_untyped::link::Read;
use terrabind_untyped::print::json::push_string;
use terrabind_untyped::print::{self, HEADER};
use terrabind_untyped::stack::ASSETS_FOLDER;
use terrabind_untyped::stack::arrivals::Arrival;
use terrabind_untyped::stack::declaration::Declaration;
use terrabind_untyped::stack::recipe::{Binary, Content};
use terrabind_untyped::tree::node::Node;

use super::state_folder::{LocalPaths, StateFolder, backend_file_name};
use super::{Format, Layout, Synthesized};
use crate::paths::{physical, relative};
use crate::{Finding, IntoValue, SourceState, WarningKind};

pub const MANIFEST: &str = "terrabind-manifest.json";
pub const FORMAT_VERSION: u64 = 2;
/// The folder of a stack that is synthesized alone.
pub const ROOT: &str = ".";

/// A stack, and its place in the output.
pub struct Placed<'a> {
    pub stack: &'a StackData,
    /// Relative to the root of the output.
    pub folder: &'a str,
    pub depends_on: &'a [String],
    pub reads: &'a [Read],
}

/// What the manifest says of one stack.
pub(super) struct Entry<'a> {
    pub placed: &'a Placed<'a>,
    pub made: &'a Synthesized,
    /// The stack's own folder within the state folder.
    pub state_folder: Option<PathBuf>,
    /// The paths in the stack's backend file, if it has such a file.
    pub local_state: Option<LocalPaths>,
    pub copies: Vec<&'a str>,
}

pub(super) fn text(
    format: Format,
    layout: &Layout,
    state_folder: Option<&StateFolder>,
    stacks: &[Entry],
    warnings: &[Finding],
) -> String {
    let warning = |warning: &Finding| {
        let message = format!("{}: {}", warning.address(), warning.message());
        let site = warning.location();
        object(&[
            ("stack", warning.stack().node()),
            ("message", message.node()),
            ("file", site.file().node()),
            ("line", site.line().node()),
            ("column", site.column().node()),
        ])
    };
    print::json::literal(&object(&[
        ("//", HEADER.node()),
        ("format_version", FORMAT_VERSION.node()),
        ("terrabind_version", env!("CARGO_PKG_VERSION").node()),
        ("state_folder", state_folder.map(|all| relative(&layout.real(ROOT), all.path())).node()),
        ("stacks", Node::list(stacks.iter().map(|entry| stack(format, layout, entry)))),
        ("warnings", Node::list(warnings.iter().map(warning))),
    ]))
}

fn stack(format: Format, layout: &Layout, entry: &Entry) -> Node {
    let (Placed { stack, folder, depends_on, reads }, made) = (entry.placed, entry.made);
    let (mut documents, mut lines) = (Vec::new(), vec![None; stack.declarations.len()]);
    for (name, document) in format.file_names().into_iter().zip([&made.main].into_iter().chain(&made.query)) {
        let other = (!documents.is_empty()).then_some(name);
        for &(element, span) in &document.lines {
            lines[element] = Some((span, other));
        }
        documents.push(object(&[
            ("name", name.node()),
            ("bytes", document.text.bytes().map(<[u8]>::len).sum::<usize>().node()),
        ]));
    }
    // Each element's JSON is written directly as one line of text, since there may be very many elements.
    let mut text = String::new();
    let element = |(index, element): (usize, &Declaration)| {
        let site = element.site;
        text.replace_range(.., r#"{"address": "#);
        push_string(&mut text, &element.address());
        text += r#", "file": "#;
        push_string(&mut text, site.file());
        _ = write!(text, r#", "line": {}, "column": {}"#, site.line(), site.column());
        if let Some(([first, last], document)) = lines[index] {
            _ = write!(text, r#", "lines": [{first}, {last}]"#);
            if let Some(name) = document {
                _ = write!(text, r#", "document": "{name}""#);
            }
        }
        let scope = element.ids.split_last().map_or(&[][..], |(_, scope)| scope);
        for (at, id) in scope.iter().enumerate() {
            text += if at == 0 { r#", "scope": ["# } else { ", " };
            push_string(&mut text, id);
        }
        text += if scope.is_empty() { "}" } else { "]}" };
        Node::word(text.as_str())
    };
    let source = |(name, state): (&String, &SourceState)| {
        object(&[("stack", name.node()), ("workspace", state.workspace.node()), ("backend", state.backend.node())])
    };
    let read = |read: &Read| {
        object(&[
            ("stack", read.stack.node()),
            ("output", read.output.node()),
            ("variable", read.variable.node()),
            ("path", read.path.node()),
            ("origins", read.origins.node()),
            ("configures_provider", read.configures_provider.node()),
            ("is_looked_up", read.is_looked_up.node()),
        ])
    };
    let arrival = |it: &Arrival| {
        object(&[("stack", it.stack.node()), ("from", it.from.node()), ("to", stack.destination(it).node())])
    };
    let (inventory, inline) = (&made.inventory, |json: serde_json::Value| Node::word(json.to_string().as_str()));
    let may_mix = |(name, _): &(&str, &str)| {
        stack.allows(WarningKind::OtherRegistry, &format!("terraform.required_providers.{name}"))
    };
    let blocks = inventory.blocks.iter().map(|(address, traits)| (Node::text(address), inline(traits.clone().into())));
    object(&[
        ("name", stack.name().node()),
        ("folder", folder.node()),
        ("depends_on", depends_on.node()),
        ("documents", Node::list(documents)),
        ("reads", Node::list(reads.iter().map(read))),
        ("sources", Node::list(stack.source_states.iter().filter(|(name, _)| depends_on.contains(name)).map(source))),
        ("renamed_from", stack.former_names.to_vec().node()),
        ("moved_from", Node::list(stack.arrivals.iter().map(arrival))),
        ("artifacts", Node::list(stack.declarations.iter().filter_map(|it| artifact(layout, folder, it)))),
        ("copies", entry.copies.node()),
        ("state_folder", entry.state_folder.as_ref().map(|own| relative(&layout.real(ROOT), own)).node()),
        ("backend_file", entry.local_state.as_ref().map(|_| backend_file_name(stack)).node()),
        ("local_state", entry.local_state.as_ref().map_or(Node::Unset, |it| inline(it.settings(&layout.real(folder))))),
        ("backend", inventory.backend().map_or(Node::Unset, inline)),
        ("may_share_backend", stack.allows(WarningKind::SharedState, "terraform.backend").node()),
        ("may_mix_registries", Vec::from_iter(inventory.providers().filter(may_mix).map(|(_, source)| source)).node()),
        ("holds_secret", inventory.holds_secret.node()),
        ("has_policies", stack.id.has_policies.load(Ordering::Relaxed).node()),
        ("policies_read_links", stack.id.policies_read_links.load(Ordering::Relaxed).node()),
        ("init", inline(inventory.init())),
        ("moves", Node::list(inventory.moves.iter().cloned().map(inline))),
        ("removals", Node::list(inventory.removals.iter().cloned().map(inline))),
        ("blocks", Node::object(blocks)),
        ("elements", Node::list(stack.declarations.iter().enumerate().map(element))),
    ])
}

/// How to build the artifact that `variable` stands for. `folder` is that of its stack.
fn artifact(layout: &Layout, folder: &str, variable: &Declaration) -> Option<Node> {
    let (recipe, site) = (variable.recipe.as_ref()?, variable.site);
    let working_folder = physical(Path::new(".")).unwrap_or_default();
    let binary = |binary: &Binary| {
        object(&[
            ("folder", relative(&layout.real(ROOT), &working_folder).node()),
            ("name", recipe.name.node()),
            ("package", binary.package.node()),
            ("builder", binary.builder.node()),
            ("target", binary.target.node()),
            ("profile", binary.profile.node()),
            ("features", binary.features.node()),
            ("has_default_features", binary.has_default_features.node()),
        ])
    };
    let entry = |(name, content): &(String, Content)| {
        let source = match content {
            Content::Binary => None,
            Content::Asset(asset) => Some(format!("{folder}/{ASSETS_FOLDER}/{}/{}", asset.hash, asset.name)),
        };
        object(&[("name", name.node()), ("source", source.node())])
    };
    Some(object(&[
        ("variable", variable.name().node()),
        ("name", recipe.name.node()),
        ("binary", recipe.binary.as_ref().map_or(Node::Unset, binary)),
        ("zip", recipe.zip.as_ref().map_or(Node::Unset, |zip| Node::list(zip.iter().map(entry)))),
        ("file", site.file().node()),
        ("line", site.line().node()),
        ("column", site.column().node()),
    ]))
}

/// An object of the `fields` that are set.
fn object(fields: &[(&str, Node)]) -> Node {
    Node::object(fields.iter().map(|(key, value)| (Node::text(key), value.clone())))
}
