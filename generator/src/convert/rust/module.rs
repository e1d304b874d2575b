//! A module of the program: one function, and the struct of what it gives to later ones.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::layout::INDENT;
use super::program::{Program, comment_lines};
use super::{Code, path_starts};
use terrabind_hcl::Role;

/// The time that rustfmt takes multiplies with each level of closures, to minutes for a pod with its probes.
const MAX_FORMATTED_DEPTH: usize = 6;
/// It does so more slowly with other brackets, such as those of a chain of conditionals.
const MAX_FORMATTED_NESTING: usize = 10;
const MAX_FORMATTED_CHAIN: usize = 200;

/// With more, clippy warns of a function.
const MAX_PARAMETERS: usize = 7;

pub struct Module {
    pub path: Vec<String>,
    /// What `main` calls its exports.
    pub variable: String,
    /// The name of the file that it comes from.
    pub source: String,
    /// By the position of an earlier module, the names that this one takes from it.
    pub reads: BTreeMap<usize, BTreeSet<String>>,
    pub statements: Vec<Statement>,
    pub exports: Option<Exports>,
    pub closing_comments: Vec<String>,
}

pub struct Exports {
    pub name: String,
    /// Each with its type.
    pub fields: Vec<(String, String)>,
}

pub struct Statement {
    pub role: Role,
    pub comments: Vec<String>,
    /// It is left out if nothing later uses it.
    pub name: Option<String>,
    pub annotation: Option<String>,
    pub code: Code,
}

impl Module {
    pub(super) fn text(&self, program: &Program) -> String {
        let mut words = BTreeSet::new();
        let body = self.body(&mut words);
        let mut parameters = vec!["stack: &mut Stack".to_owned()];
        for (from, names) in
            self.reads.iter().filter_map(|(at, names)| Some((program.modules[*at].exports.as_ref()?, names)))
        {
            let rest = (names.len() < from.fields.len()).then_some("..");
            let names = Vec::from_iter(names.iter().map(String::as_str).chain(rest)).join(", ");
            parameters.push(format!("{0} {{ {names} }}: &{0}", from.name));
            words.insert(&from.name);
        }
        let (mut declaration, mut returned, mut result) = (String::new(), String::new(), String::new());
        if let Some(Exports { name, fields }) = &self.exports {
            words.extend(fields.iter().flat_map(|(_, ty)| path_starts(ty)));
            let lines = String::from_iter(fields.iter().map(|(field, ty)| format!("    pub {field}: {ty},\n")));
            declaration = format!("pub struct {name} {{\n{lines}}}\n\n");
            returned = format!(" -> {name}");
            result =
                format!("    {name} {{ {} }}\n", Vec::from_iter(fields.iter().map(|(field, _)| &**field)).join(", "));
        }
        let allowance = if parameters.len() > MAX_PARAMETERS { "#[allow(clippy::too_many_arguments)]\n" } else { "" };
        let ending = comment_lines(&self.closing_comments, INDENT) + &result;
        format!(
            "//! From {}.\n\n{}\n{declaration}{allowance}pub fn declare({}){returned} {{\n{body}{}{ending}}}\n",
            self.source.escape_debug(),
            program.uses(&words, &self.path.join("::")),
            parameters.join(", "),
            if ending.is_empty() { "" } else { "\n" },
        )
    }

    /// Adds the `words` that may need a `use`.
    fn body<'a>(&'a self, words: &mut BTreeSet<&'a str>) -> String {
        let mut used: HashSet<_> =
            self.exports.iter().flat_map(|it| &it.fields).map(|(name, _)| name.as_str()).collect();
        let mut paragraphs = Vec::new();
        for statement in self.statements.iter().rev() {
            let is_used = statement.name.as_deref().is_some_and(|name| used.contains(name));
            paragraphs.push((statement.role, statement.print(is_used)));
            used.extend(statement.code.free_names());
            statement.code.collect_words(words);
            words.extend(statement.annotation.iter().filter(|_| is_used).flat_map(|ty| path_starts(ty)));
        }
        let (mut text, mut previous) = (String::new(), None);
        for (role, paragraph) in paragraphs.into_iter().rev() {
            let shape = (paragraph.lines().count() == 1).then_some(role);
            if !text.is_empty() && (shape.is_none() || shape != previous) {
                text.push('\n');
            }
            text += &paragraph;
            previous = shape;
        }
        text
    }
}

impl Statement {
    pub fn plain(role: Role, code: Code) -> Self {
        Self { role, comments: Vec::new(), name: None, annotation: None, code }
    }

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
