//! A folder of `.tf` and `.tf.json` files to plain syntax.

mod comments;
mod json;
mod native;
mod template;

use std::fs;
use std::path::Path;
use std::sync::Arc;

pub use self::comments::Comments;
use super::note::{Note, Place};
use super::syntax::{Body, Expr};
use crate::error::Error;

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

/// The name without its extension, if the engine reads such a file.
pub fn configuration_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".tf").or_else(|| name.strip_suffix(".tf.json")).filter(|_| !name.starts_with('.'))
}

/// The names of what is in `folder`, sorted.
pub fn list(folder: &Path) -> Result<Vec<String>, Error> {
    let name = |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let names: std::io::Result<Vec<_>> = fs::read_dir(folder).and_then(|entries| entries.map(name).collect());
    let mut names = names.map_err(Error::io("list", folder))?;
    names.sort();
    Ok(names)
}

pub fn read(folder: &Path) -> Result<Sources, Error> {
    let (mut sources, mut problems) = (Sources::default(), Vec::new());
    for name in list(folder)? {
        let path = folder.join(&name);
        let Some(stem) = configuration_stem(&name).filter(|_| path.is_file()) else { continue };
        let is_override = stem == "override" || stem.ends_with("_override");
        let whole = Place::of_file(&path);
        if path.metadata().map_err(Error::io("read", &path))?.len() > MAX_FILE_MEGABYTES << 20 {
            problems.push(whole.note(format_args!("it is larger than {MAX_FILE_MEGABYTES} MB, the limit. Split it.")));
            continue;
        }
        match parse(&fs::read(&path).map_err(Error::io("read", &path))?, &whole, &mut sources) {
            Ok(body) => sources.files.push(File { body, is_override }),
            Err(problem) => problems.push(problem),
        }
    }
    if sources.files.is_empty() && problems.is_empty() {
        let message = "it has no .tf or .tf.json file. For CDK for Terraform, name a folder in cdktf.out/stacks.";
        return Err(Error::in_file(folder, message));
    }
    if problems.is_empty() { Ok(sources) } else { Err(super::unconvertible(problems)) }
}

fn parse(bytes: &[u8], whole: &Place, sources: &mut Sources) -> Result<Body, Note> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let clean = text.replace("\r\n", "\n");
    let source = Source::new(&clean, &whole.file);
    if is_damaged {
        let place = source.place(clean.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(place.note(format_args!("this is not valid {}. Save the file as UTF-8.", encoding.name())));
    }
    if whole.file.ends_with(".json") {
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

/// Text, and where each of its lines is.
struct Source<'a> {
    text: &'a str,
    file: Arc<str>,
    first_line: usize,
    line_breaks: Vec<usize>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str, file: &Arc<str>) -> Self {
        let line_breaks = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { text, file: file.clone(), first_line: 1, line_breaks }
    }

    /// The content of a string, all of which counts as being where the string is.
    fn within(text: &'a str, place: &Place) -> Self {
        Self { text, file: place.file.clone(), first_line: place.line, line_breaks: Vec::new() }
    }

    fn place(&self, offset: usize) -> Place {
        let line = self.first_line + self.line_breaks.partition_point(|&line_break| line_break < offset);
        Place { file: self.file.clone(), line }
    }
}
