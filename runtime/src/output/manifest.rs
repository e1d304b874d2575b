//! The manifest: which stacks an output folder holds, where, and in what order.

use std::fmt::Write;

use super::takeover::Takeover;
use super::{Format, Synthesized};
use crate::expr::node::Node;
use crate::print::json::push_string;
use crate::print::{self, HEADER};
use crate::stack::declaration::Declaration;
use crate::{IntoValue, Stack, Warning};

pub const MANIFEST: &str = "terrabind-manifest.json";
pub const FORMAT_VERSION: u64 = 1;
/// The folder of a stack that is synthesized alone.
pub const ROOT: &str = ".";

/// A stack, and its place in the output.
pub struct Placed<'a> {
    pub stack: &'a Stack,
    /// Relative to the root of the output.
    pub folder: &'a str,
    pub depends_on: &'a [String],
    pub reads: &'a [Read],
}

/// A value that a stack takes from another's state.
pub struct Read {
    pub stack: String,
    pub output: String,
    /// Where the value is instead, if the engine finds it sensitive.
    pub secret_output: Option<String>,
    pub path: String,
}

pub(super) fn text(
    format: Format,
    stacks: &[Placed],
    synthesized: &[Synthesized],
    takeovers: &[Takeover],
    warnings: &[Warning],
) -> String {
    let warning = |warning: &Warning| {
        let message = format!("{}: {}", warning.address(), warning.message());
        let site = warning.location();
        let place = [("file", site.file().node()), ("line", site.line().node()), ("column", site.column().node())];
        object([("stack", warning.stack().node()), ("message", message.node())].into_iter().chain(place))
    };
    print::json::literal(&object([
        ("//", HEADER.node()),
        ("format_version", FORMAT_VERSION.node()),
        (
            "stacks",
            Node::list(stacks.iter().zip(synthesized).map(|(placed, made)| stack(format, placed, made, takeovers))),
        ),
        ("warnings", Node::list(warnings.iter().map(warning))),
    ]))
}

fn stack(
    format: Format,
    Placed { stack, folder, depends_on, reads }: &Placed,
    made: &Synthesized,
    takeovers: &[Takeover],
) -> Node {
    let (mut documents, mut lines) = (Vec::new(), vec![None; stack.declarations.len()]);
    for (name, document) in format.file_names().into_iter().zip([&made.main].into_iter().chain(&made.query)) {
        let other = (!documents.is_empty()).then_some(name);
        document.lines.iter().for_each(|&(element, span)| lines[element] = Some((span, other)));
        documents.push(object([
            ("name", name.node()),
            ("bytes", document.text.bytes().map(<[u8]>::len).sum::<usize>().node()),
        ]));
    }
    // Written directly and on one line, since there may be very many.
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
            text.extend(document.map(|name| format!(r#", "document": "{name}""#)));
        }
        let scope = element.ids.split_last().map_or(&[][..], |(_, scope)| scope);
        for (at, id) in scope.iter().enumerate() {
            text += if at == 0 { r#", "scope": ["# } else { ", " };
            push_string(&mut text, id);
        }
        text += if scope.is_empty() { "" } else { "]" };
        text += if made.guarded.contains(&index) { r#", "prevent_destroy": true}"# } else { "}" };
        Node::word(text.as_str())
    };
    let read = |Read { stack, output, secret_output, path }: &Read| {
        object([
            ("stack", stack.node()),
            ("output", output.node()),
            ("secret_output", secret_output.node()),
            ("path", path.node()),
        ])
    };
    let takeover = |Takeover { workspace, stack, lineage, serial, is_allowed }: &Takeover| {
        let texts =
            [("workspace", workspace), ("stack", stack), ("lineage", lineage)].map(|(key, text)| (key, text.node()));
        object(texts.into_iter().chain([("serial", serial.node()), ("allowed", is_allowed.then_some(true).node())]))
    };
    let has_takeovers = *folder == ROOT && !takeovers.is_empty();
    object([
        ("name", stack.name().node()),
        ("folder", folder.node()),
        ("depends_on", depends_on.node()),
        ("documents", Node::list(documents)),
        ("reads", Node::list(reads.iter().map(read))),
        ("takes_over", if has_takeovers { Node::list(takeovers.iter().map(takeover)) } else { Node::Unset }),
        ("elements", Node::list(stack.declarations.iter().enumerate().map(element))),
    ])
}

/// Fields that are unset are left out.
fn object(fields: impl IntoIterator<Item = (&'static str, Node)>) -> Node {
    Node::object(fields.into_iter().filter(|(_, value)| value.is_set()).map(|(key, value)| (Node::text(key), value)))
}
