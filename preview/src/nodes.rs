//! Conversions between the evaluator's values and the runtime's expressions.

use terrabind::__preview as hook;
use terrabind::__preview::tree::body::Site;
use terrabind::__preview::tree::node::{Class, Node};
use terrabind::{Dynamic, Finding, Reference, Token};
use terrabind_hcl::Span;
use terrabind_hcl::tree::Expr;
use terrabind_hcl::value::{Data, Part, Value};

use crate::written::Written;

/// The value as a literal, with a token wherever it is unknown.
pub fn literal(value: &Value) -> Node {
    match &value.data {
        Data::Null(_) => Node::Null,
        Data::Bool(flag) => Node::Bool(*flag),
        Data::Number(number) => Node::Number(number.to_string().into()),
        Data::Text(text) => Node::Text(text.clone()),
        Data::Items(items) => Node::list(items.iter().map(literal)),
        Data::Entries(entries) => {
            Node::object(entries.iter().map(|(key, value)| (Node::Text(key.clone()), literal(value))))
        }
        Data::Unknown(_) => Node::word("unknown"),
    }
}

/// Whether it is null, or an argument that is not set.
pub fn is_unset(value: &Value) -> bool {
    value.is_null() || matches!(part(value), Some(Part::Unset))
}

/// What is known of an unknown value.
pub fn part(value: &Value) -> Option<&Part> {
    value.as_unknown().map(|unknown| &unknown.part)
}

/// The value as it is configured. A provider may still convert it, or put the items of a set in another order.
pub fn unconverted(value: &Value) -> Value {
    match part(value) {
        Some(Part::Unconverted(inner)) => inner.clone().marked(value.marks),
        _ => value.clone(),
    }
}

/// The value as it is when an argument is set to it. An argument that is set to another, unset argument is unknown
/// rather than unset, since it gets the other argument's default.
pub fn passed_on(value: &Value) -> Value {
    match part(value) {
        _ if !value.has_unset_part() => value.clone(),
        Some(Part::Unset) => Value::unknown(value.ty()).marked(value.marks),
        _ => value.with_known_parts(passed_on),
    }
}

/// Whether `R` is a string, a number or a bool. Such a type can be read from a value of any of the three.
pub fn is_primitive<R: Reference>() -> bool {
    matches!(R::CLASS, Class::String | Class::Number | Class::Bool)
}

/// The expression that synthesis writes for `node`.
#[track_caller]
pub fn parsed(written: &Written, node: &Node) -> terrabind::Result<Expr> {
    let text = written.stack.render(Token::<Dynamic>::from_node(node.clone()))?;
    let (site, length) = (std::panic::Location::caller(), text.len());
    let parse = || terrabind_hcl::expression(&Span::of_file(&"expression".into(), text));
    // The text is not shown, since it may hold a secret.
    let first_line = |note: terrabind_hcl::Note| note.message.lines().next().unwrap_or_default().to_owned();
    crate::plan::with_room_for(length / 4, parse).map_err(|note| error("the expression", &first_line(note), site))
}

/// An error with one finding.
pub fn error(subject: &str, message: &str, site: Site) -> terrabind::Error {
    hook::fail_on(&[Finding::new(subject, message, site)]).expect_err("the finding is an error")
}
