//! Items to statements, with every value typed as the compiler will type it.
//!
//! [`statement`] translates top-level blocks, [`builder`] the bodies that a schema describes, and [`expression`] values.
//! Each uses only those after it, and all work on one [`Context`].

mod builder;
mod context;
mod expression;
mod imports;
mod objects;
mod report;
mod scope;
mod statement;
mod value;

use self::context::Context;
use super::crates::Crates;
use super::outcome::Converted;
use super::rust::program::Program;
use crate::hcl::Configuration;
use crate::support::note::Note;

pub fn translate(
    config: &Configuration,
    order: &[usize],
    crates: &Crates,
    outcome: &mut Converted,
) -> Result<Program, Vec<Note>> {
    let mut cx = Context::new(config, crates);
    let statements = statement::statements(&mut cx, order);
    let Context { names, comments, objects, report, .. } = cx;
    if !report.problems.is_empty() {
        return Err(report.problems);
    }
    outcome.notes.extend(report.notes);
    outcome.raw.extend(report.raw);
    Ok(Program {
        statements,
        objects: objects.declarations,
        imports: names.imports,
        closing_comments: comments.into_rest(),
        uses_deprecated: report.uses_deprecated,
    })
}
