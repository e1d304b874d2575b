//! Finds paths that are relative to the project, although the engine resolves them from the output folder.
//!
//! With such a path `file` would fail. Worse, `fileset` would find nothing, and the plan would destroy what was made
//! for each file.

use std::fs;
use std::path::{Component, Path};

use terrabind_untyped::synth::outline::Top;
use terrabind_untyped::tree::node::{Form, Node};

use super::Place;
use super::sources::Sources;
use crate::{Finding, WarningKind};

/// What starts a wildcard in a pattern of `fileset`. It also stands for the part of a path that only the engine knows.
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

pub(super) fn findings<'a>(place: Place<'a>, top: &'a Top) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in top.body.entries().iter().filter(|entry| entry.value.has_outside_call()) {
        let sources = Sources::new(std::slice::from_ref(place.stack));
        for call in Node::descendants([&entry.value]) {
            let Some(Form::Call(function)) = call.form() else { continue };
            let pattern = match call.parts() {
                [folder, pattern] if function.builtin_name() == Some("fileset") => {
                    let folder = Some(known_text(&sources, folder)).filter(|it| !it.is_empty());
                    format!("{}/{}", folder.as_deref().unwrap_or("."), known_text(&sources, pattern))
                }
                [path, ..] if function.reads_file() => known_text(&sources, path),
                _ => continue,
            };
            let Some(path) = left_behind(place, &pattern) else { continue };
            let message = format!(
                "`{}` looks for {path:?} in the output folder, where the engine runs, but it is only in the project; \
                 bring it along with `stack.asset`, or with `stack.copy_files` and a path that starts in the copied folder",
                function.name
            );
            let address = format!("{}.{}", top.address(), entry.key.name());
            findings.extend(place.stack.error(WarningKind::FileNotInOutput, &address, message, entry.site));
        }
    }
    findings.dedup();
    findings
}

/// A path, with `?` for each part that only the engine knows.
fn known_text<'a>(sources: &Sources<'a>, path: &'a Node) -> String {
    let (mut text, mut pending, mut followed) = (String::new(), vec![path], 0);
    while let Some(part) = pending.pop() {
        match (part, part.form(), part.parts()) {
            (Node::Text(literal), ..) => text += literal,
            (_, Some(Form::Word(word)), _) if word.starts_with("path.") => text.push('.'),
            (_, Some(Form::Template | Form::Cast), parts) => pending.extend(parts.iter().rev()),
            (_, Some(Form::Call(it)), [inner]) if matches!(&*it.name, "abspath" | "pathexpand") => pending.push(inner),
            (_, Some(Form::Call(it)), [Node::Text(format), first, ..])
                if it.name == "format" && format.starts_with("%s/") =>
            {
                // The usual way to put a folder before a name.
                let rest = format[2..].replace("%s", "?");
                let folder = if first.depth() <= 1 && sources.value_of(first).is_none() {
                    known_text(sources, first)
                } else {
                    "?".into()
                };
                text += &(folder + &rest);
            }
            // The limit on `followed` ends the search if locals form a cycle.
            _ => match sources.value_of(part) {
                Some(value) if followed < 32 && value.check_limits().is_ok() => {
                    followed += 1;
                    pending.push(value);
                }
                _ => text.push('?'),
            },
        }
    }
    text
}

/// The part of `pattern` before its wildcards, if that exists in the project but not in the folder where the engine
/// runs.
fn left_behind(place: Place, pattern: &str) -> Option<String> {
    let start = match pattern.split_once(WILDCARDS) {
        Some((start, _)) => start.rsplit_once('/')?.0,
        None => pattern,
    };
    let path = Path::new(start);
    if path.has_root() || start.is_empty() {
        return None;
    }
    let copied = place.stack.copied_folders.iter().map(AsRef::<Path>::as_ref);
    if path.components().all(|part| part == Component::CurDir) {
        // The folder `.` exists in both places, so the rest of the pattern must decide, as in `*.html`.
        let segments = Vec::from_iter(pattern.split('/').filter(|segment| !["", "."].contains(segment)));
        let is_left = pattern.contains(['*', '{'])
            && may_match(Path::new("."), &segments)
            && !copied.into_iter().any(|folder| may_match(folder, &segments));
        return is_left.then(|| pattern.to_owned());
    }
    let is_provided = match place.folder {
        Some(folder) => crate::paths::physical(&folder.join(path)).is_ok_and(|path| path.exists()),
        // A path with `..` may exist, depending on the output folder, which is unknown here.
        None => path.components().any(|part| part == Component::ParentDir),
    };
    let is_left = path.exists() && !is_provided && !copied.into_iter().any(|folder| folder.join(path).exists());
    is_left.then(|| start.to_owned())
}

/// Whether a file in `folder` may match the `segments` of a pattern. Each is judged by its text around the wildcards.
fn may_match(folder: &Path, segments: &[&str]) -> bool {
    let [segment, rest @ ..] = segments else { return folder.is_file() };
    // Builds, outputs and hidden folders are not what a pattern was meant for.
    let is_passed_over = |entry: &fs::DirEntry| {
        let marks = ["CACHEDIR.TAG", "terrabind-manifest.json"];
        entry.file_name().as_encoded_bytes().starts_with(b".")
            || marks.iter().any(|mark| entry.path().join(mark).exists())
    };
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| !is_passed_over(entry));
    if *segment == "**" {
        let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
        return may_match(folder, if rest.is_empty() { &["*"] } else { rest })
            || entries.any(|entry| is_folder(&entry) && may_match(&entry.path(), segments));
    }
    let (start, end) = (segment.split(WILDCARDS).next(), segment.rsplit(['*', '?', ']', '}']).next());
    entries.any(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        name.starts_with(start.unwrap_or_default())
            && name.ends_with(end.unwrap_or_default())
            && may_match(&entry.path(), rest)
    })
}
