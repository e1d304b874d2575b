//! A folder of `.tf` and `.tf.json` files to plain syntax.

mod comments;
mod json;
mod native;
mod source;
mod template;

use std::fs;
use std::path::Path;

pub use self::comments::Comments;
use self::source::Source;
use super::syntax::{Body, Expr};
use crate::hcl::tf_file::TfFile;
use crate::support::error::Error;
use crate::support::note::{Note, Place};
use crate::support::paths::list;
use crate::support::text::{Damage, decode};

const MAX_FILE_MEGABYTES: u64 = 64;

pub struct File {
    pub body: Body,
    /// Whether it changes the blocks of other files, as `override.tf` does.
    pub is_override: bool,
}

#[derive(Default)]
pub struct Sources {
    pub files: Vec<File>,
    pub comments: Comments,
    pub notes: Vec<Note>,
}

/// The file of that name, if it is converted. One that only OpenTofu reads is not.
pub fn convertible(name: &str) -> Option<TfFile<'_>> {
    TfFile::named(name).filter(|file| !file.is_tofu)
}

pub fn read(folder: &Path) -> Result<Sources, Error> {
    let (mut sources, mut problems) = (Sources::default(), Vec::new());
    for name in list(folder)? {
        let path = folder.join(&name);
        let Some(file) = convertible(&name).filter(|_| path.is_file()) else { continue };
        let whole = Place::of_file(&path);
        if path.metadata().map_err(Error::io("read", &path))?.len() > MAX_FILE_MEGABYTES << 20 {
            problems.push(whole.note(format_args!("it is larger than {MAX_FILE_MEGABYTES} MB, the limit. Split it.")));
            continue;
        }
        match parse(&fs::read(&path).map_err(Error::io("read", &path))?, file, &whole, &mut sources) {
            Ok(body) => sources.files.push(File { body, is_override: file.is_override() }),
            Err(problem) => problems.push(problem),
        }
    }
    if sources.files.is_empty() && problems.is_empty() {
        let message = "it has no .tf or .tf.json file. For CDK for Terraform, name a folder in cdktf.out/stacks.";
        return Err(Error::in_file(folder, message));
    }
    if problems.is_empty() { Ok(sources) } else { Err(Error::unconvertible(problems)) }
}

fn parse(bytes: &[u8], file: TfFile, whole: &Place, sources: &mut Sources) -> Result<Body, Note> {
    let damaged = |Damage { line, message }| Place { line, ..whole.clone() }.note(format_args!("this {message}"));
    let text = decode(bytes).map_err(damaged)?;
    let clean = text.replace("\r\n", "\n");
    let source = Source::new(&clean, &whole.file);
    if file.is_json {
        return json::body(&source, &mut sources.comments);
    }
    if clean.len() != text.len() && clean.contains("<<") {
        sources.notes.push(whole.note("lines end in CRLF. The engine kept that in heredocs, which now have LF."));
    }
    native::body(&source, &mut sources.comments)
}

/// What a keyword, a type or an address means where it may also be quoted, as it always is in JSON.
pub fn bare(expr: &Expr) -> Result<Expr, Note> {
    expr.text().map_or_else(|| Ok(expr.clone()), |text| native::expression(text, &expr.place))
}
