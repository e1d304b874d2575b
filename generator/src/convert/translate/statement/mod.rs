//! Top-level blocks as statements of the program.

mod arguments;
mod declaration;
mod element;
mod lifecycle;
mod provisioner;
mod refactor;
mod settings;
mod variable;

use self::declaration::{check, local, output};
use self::element::element;
use self::refactor::{import, moved, removed};
use self::settings::backend;
use self::variable::variable;
use super::context::Context;
use super::value::Value;
use crate::convert::rust::Code;
use crate::convert::rust::program::Statement;
use crate::convert::types::Ty;
use crate::hcl::{Item, Role};

/// The statements for the items, in `order`.
pub fn statements(cx: &mut Context, order: &[usize]) -> Vec<Statement> {
    element::import_handles(cx);
    let mut statements = settings::version_constraints(cx);
    statements.extend(order.iter().filter_map(|&index| statement(cx, index)));
    statements
}

fn statement(cx: &mut Context, index: usize) -> Option<Statement> {
    let Item { role, mut block, .. } = cx.config.items[index].clone();
    let mut comments = cx.comments.take(&block.span);
    let untyped = |code| Value::new(code, Ty::Dynamic);
    let Value { mut code, ty } = match role {
        Role::Settings => backend(cx, &mut block, &mut comments).map(untyped)?,
        Role::Variable => variable(cx, index, &mut block),
        Role::Local => local(cx, &mut block),
        Role::Provider | Role::Resource | Role::Data | Role::Ephemeral | Role::Action | Role::Module => {
            element(cx, index, &mut block)
        }
        Role::Check => untyped(check(cx, &mut block)),
        Role::Import => untyped(import(cx, &mut block)),
        Role::Moved => untyped(moved(cx, &mut block)),
        Role::Removed => untyped(removed(cx, &mut block)),
        Role::Output => untyped(output(cx, &mut block)),
    };
    cx.report.refuse_rest(&block);
    comments.extend(cx.comments.take_through(&block.span, block.span.last_line()));

    let name = Some(cx.names.items[index].clone()).filter(|name| !name.is_empty());
    cx.scope.declared[index] = name.clone().map(|name| Value::new(Code::Name(name), ty.clone()));
    let annotation = ty.annotation().filter(|_| role == Role::Local && code.is_loose());
    if role == Role::Local && annotation.is_none() {
        code = code.pinned();
    }
    Some(Statement { role, comments, name, annotation, code })
}

fn stack_call(method: &str, arguments: impl Into<Vec<Code>>) -> Code {
    Code::word("stack").method(method, arguments)
}
