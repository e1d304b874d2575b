//! Whole files.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::layout::INDENT;
use super::{Code, path_starts};
use crate::hcl::Role;

pub struct Program {
    pub statements: Vec<Statement>,
    pub objects: Vec<ObjectType>,
    /// The path of each name that may be used.
    pub imports: BTreeMap<String, String>,
    pub closing_comments: Vec<String>,
    pub uses_deprecated: bool,
}

pub struct Statement {
    pub role: Role,
    pub comments: Vec<String>,
    /// It is left out if nothing later uses it.
    pub name: Option<String>,
    pub annotation: Option<String>,
    pub code: Code,
}

/// A declaration for `object!`.
pub struct ObjectType {
    pub name: String,
    pub fields: Vec<ObjectField>,
}

pub struct ObjectField {
    pub comments: Vec<String>,
    /// Up to the default: `name: Type`, or `name as "wire-name": Type`.
    pub declaration: String,
    pub default: Option<Code>,
}

/// The time that rustfmt takes multiplies with each level of closures, to minutes for a pod with its probes.
const MAX_FORMATTED_DEPTH: usize = 6;
/// It does so more slowly with other brackets, such as those of a chain of conditionals.
const MAX_FORMATTED_NESTING: usize = 10;
const MAX_FORMATTED_CHAIN: usize = 200;

pub const FILES_FOLDER: &str = "files";
pub const OUTPUT_FOLDER: &str = "terraform.out";

impl Program {
    /// The source files by their paths in the project.
    pub fn files(&self, stack_name: &str, copies_files: bool) -> Vec<(&'static str, String)> {
        let types = (!self.objects.is_empty()).then(|| ("src/types.rs", self.types()));
        [("src/main.rs", self.main(stack_name, copies_files))].into_iter().chain(types).collect()
    }

    fn main(&self, stack_name: &str, copies_files: bool) -> String {
        let (mut used, mut words, mut paragraphs) = (HashSet::new(), BTreeSet::new(), Vec::new());
        for statement in self.statements.iter().rev() {
            let is_used = statement.name.as_deref().is_some_and(|name| used.contains(name));
            paragraphs.push((statement.role, statement.print(is_used)));
            used.extend(statement.code.free_names());
            statement.code.collect_words(&mut words);
            words.extend(statement.annotation.iter().filter(|_| is_used).flat_map(|ty| path_starts(ty)));
        }

        let mut text = String::new();
        if self.uses_deprecated {
            text += "#![allow(deprecated, reason = \"the configuration uses what its providers have deprecated\")]\n\n";
        }
        if !self.objects.is_empty() {
            text += "mod types;\n\n";
        }
        let binding = if self.statements.is_empty() && !copies_files { "stack" } else { "mut stack" };
        text += &self.uses(&words);
        text += "\nfn main() -> terrabind::Result<()> {\n";
        text += &format!("    let {binding} = Stack::new({stack_name:?});\n");
        let mut previous = None;
        for (role, paragraph) in paragraphs.into_iter().rev() {
            let shape = (paragraph.lines().count() == 1).then_some(role);
            if shape.is_none() || shape != previous {
                text.push('\n');
            }
            text += &paragraph;
            previous = shape;
        }
        text += &format!("\n{}", comment_lines(&self.closing_comments, INDENT));
        if copies_files {
            text += &format!("    stack.copy_files({FILES_FOLDER:?});\n");
        }
        text + &format!("    stack.synth({OUTPUT_FOLDER:?})\n}}\n")
    }

    fn types(&self) -> String {
        let (mut words, mut declarations) = (BTreeSet::new(), Vec::new());
        for ObjectType { name, fields } in &self.objects {
            let mut text = format!("    pub struct {name} {{\n");
            for ObjectField { comments, declaration, default } in fields {
                words.extend(path_starts(declaration).filter(|word| word.starts_with("BTree")));
                let line = format!("{:1$}{declaration}", "", 2 * INDENT);
                let default = default.as_ref().map(|code| format!(" = {}", code.print(2 * INDENT, line.len() + 3)));
                text += &format!("{}{line}{},\n", comment_lines(comments, 2 * INDENT), default.unwrap_or_default());
            }
            declarations.push(text + "    }\n");
        }
        format!("//! The types of the variables.\n\n{}\nobject! {{\n{}}}\n", self.uses(&words), declarations.join("\n"))
    }

    /// The standard library's, then other crates', then this one's.
    fn uses(&self, words: &BTreeSet<&str>) -> String {
        let mut modules = BTreeMap::from([((1, "terrabind::prelude"), vec!["*".to_owned()])]);
        for (name, path) in self.imports.iter().filter(|(name, _)| words.contains(name.as_str())) {
            let (module, item) = path.rsplit_once("::").unwrap_or_default();
            let section = if module.starts_with("std::") { 0 } else { 1 + u8::from(module.starts_with("crate::")) };
            let item = if item == name { name.clone() } else { format!("{item} as {name}") };
            modules.entry((section, module)).or_default().push(item);
        }
        let (mut text, mut previous) = (String::new(), None);
        for ((section, module), items) in modules {
            if previous.replace(section).is_some_and(|previous| previous != section) {
                text.push('\n');
            }
            text += &match &items[..] {
                [only] => format!("use {module}::{only};\n"),
                items => format!("use {module}::{{{}}};\n", items.join(", ")),
            };
        }
        text
    }
}

impl Statement {
    fn print(&self, is_used: bool) -> String {
        let annotation = self.annotation.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default();
        let binding = self.name.as_ref().filter(|_| is_used).map(|name| format!("let {name}{annotation} = "));
        let head = format!("{:INDENT$}{}", "", binding.unwrap_or_default());
        let is_too_much = self.code.depth() > MAX_FORMATTED_DEPTH
            || self.code.nesting() > MAX_FORMATTED_NESTING
            || self.code.longest_chain() > MAX_FORMATTED_CHAIN;
        let skip = if is_too_much { "    #[rustfmt::skip]\n" } else { "" };
        format!("{}{skip}{head}{};\n", comment_lines(&self.comments, INDENT), self.code.print(INDENT, head.len()))
    }
}

fn comment_lines(comments: &[String], indent: usize) -> String {
    comments.iter().map(|line| format!("{:indent$}{line}", "").trim_end().to_owned() + "\n").collect()
}
