//! The arguments of one engine command as the engine will see them, with those from `TF_CLI_ARGS` and its relatives.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::{Engine, Folder};

/// The options whose value may be the next word.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "backend-config", "backup", "config", "deprecation", "exclude", "exclude-file", "from-module", "generate-config-out",
    "invoke", "json-into", "lock-timeout", "lockfile", "out", "parallelism", "plugin-dir", "policies", "replace", "state",
    "state-out", "target", "target-file", "test-directory", "var", "var-file",
];

/// The options that leave a part of the configuration out of a plan.
pub const TARGETING: [&str; 4] = ["exclude", "exclude-file", "target", "target-file"];

const GENERAL_VARIABLE: &str = "TF_CLI_ARGS";

/// In the order in which the engine reads them. Of an option that takes one value, the last counts.
#[derive(Clone)]
pub struct Arguments {
    subcommand: &'static str,
    all: Vec<Argument>,
    /// The variables that no longer say what the environment does.
    edited: Vec<Origin>,
}

/// An option with its value, or an operand such as a plan's file.
#[derive(Clone)]
pub struct Argument {
    origin: Origin,
    /// Without dashes. An operand has none.
    name: Option<String>,
    value: Option<String>,
    words: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Such as `TF_CLI_ARGS_plan`.
    OwnVariable,
    /// `TF_CLI_ARGS`
    GeneralVariable,
    Line,
}

impl Argument {
    pub fn is(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The value, if this is the option `name`.
    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.value.as_deref().filter(|_| self.is(name))
    }

    /// The variable that a `-var` sets.
    pub fn variable(&self) -> Option<&str> {
        Some(self.value_of("var")?.split_once('=')?.0)
    }

    pub fn sets_variables(&self) -> bool {
        self.is("var") || self.is("var-file")
    }

    /// A pipe can be read only once, and that is for the command itself.
    pub fn can_be_read_again(&self, folder: &Folder) -> bool {
        self.value_of("var-file").is_none_or(|file| folder.path().join(file).is_file())
    }
}

impl Arguments {
    pub fn new(engine: &Engine, subcommand: &'static str, line: &[impl AsRef<OsStr>]) -> Self {
        let mut arguments = Self { subcommand, all: Vec::new(), edited: Vec::new() };
        for origin in [Origin::OwnVariable, Origin::GeneralVariable] {
            // What cannot be split stays as it is, for the engine to refuse.
            let words = engine.var(&arguments.variable_name(origin)).and_then(|text| shlex::split(text.to_str()?));
            arguments.all.extend(parse(origin, &words.unwrap_or_default()));
        }
        arguments.all.extend(parse(Origin::Line, line));
        arguments
    }

    pub fn subcommand(&self) -> &'static str {
        self.subcommand
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Argument> {
        self.all.iter()
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a str> {
        self.iter().filter_map(move |argument| argument.value_of(name))
    }

    /// The file that an option such as `-out` names, from the stack's folder.
    pub fn file<'a>(&'a self, name: &'a str) -> Option<&'a Path> {
        self.values(name).next_back().filter(|file| !["", "-"].contains(file)).map(Path::new)
    }

    /// Whether a switch such as `-destroy` is on, in any of Go's spellings.
    pub fn is_on(&self, name: &str) -> bool {
        let is_true = |value: &str| ["1", "t", "T", "true", "True", "TRUE"].contains(&value);
        self.iter().rfind(|it| it.is(name)).is_some_and(|it| it.value.as_deref().is_none_or(is_true))
    }

    pub fn is_targeted(&self) -> bool {
        TARGETING.iter().any(|name| self.values(name).next().is_some())
    }

    /// The plan that `apply` is given, or the name that `output` is.
    pub fn operand(&self) -> Option<&OsStr> {
        self.iter().find(|it| it.name.is_none()).map(|it| it.words[0].as_os_str())
    }

    /// With these options at the start of the line, where the user's can override them.
    pub fn after(&self, options: &[impl AsRef<OsStr>]) -> Self {
        let mut arguments = self.clone();
        let start = self.all.partition_point(|it| it.origin != Origin::Line);
        arguments.all.splice(start..start, parse(Origin::Line, options));
        arguments
    }

    /// With these words at the end of the line.
    pub fn before(&self, words: &[impl AsRef<OsStr>]) -> Self {
        let mut arguments = self.clone();
        arguments.all.extend(parse(Origin::Line, words));
        arguments
    }

    pub fn keeping(&self, keep: impl Fn(&Argument) -> bool) -> Self {
        let (all, dropped): (Vec<_>, Vec<_>) = self.iter().cloned().partition(keep);
        let edited = self.edited.iter().copied().chain(dropped.iter().map(|it| it.origin)).collect();
        Self { subcommand: self.subcommand, all, edited }
    }

    /// Gives each option `name` that has the value `old` the value `new`.
    pub fn replace(&mut self, name: &str, old: &str, new: &Path) {
        for argument in self.all.iter_mut().filter(|it| it.value_of(name) == Some(old)) {
            argument.value = Some(new.to_string_lossy().into_owned());
            argument.words = vec![format!("-{name}").into(), new.into()];
            self.edited.push(argument.origin);
        }
    }

    /// Only `-var` and `-var-file`, for a subcommand that runs on this one's behalf and takes nothing else from the
    /// environment. What came from there stays off the line, which other users can read.
    pub fn variables_for(&self, subcommand: &'static str, folder: &Folder) -> Self {
        let mut all = self.keeping(|it| it.sets_variables() && it.can_be_read_again(folder)).all;
        all.iter_mut().filter(|it| it.origin != Origin::Line).for_each(|it| it.origin = Origin::OwnVariable);
        Self { subcommand, all, edited: vec![Origin::OwnVariable, Origin::GeneralVariable] }
    }

    /// All the words, as `TF_CLI_ARGS` would hold them.
    pub fn quoted(&self) -> String {
        let words = self.iter().flat_map(|it| &it.words).map(|word| word.to_string_lossy());
        Vec::from_iter(words.map(|word| format!("'{}'", word.replace('\'', r"'\''")))).join(" ")
    }

    pub fn on_the_line(&self) -> impl Iterator<Item = &OsString> {
        self.iter().filter(|it| it.origin == Origin::Line).flat_map(|it| &it.words)
    }

    pub fn command(&self, folder: &Folder) -> Command {
        let mut command = folder.command([self.subcommand]);
        command.args(self.on_the_line());
        for origin in [Origin::OwnVariable, Origin::GeneralVariable].into_iter().filter(|it| self.edited.contains(it)) {
            command.env(self.variable_name(origin), self.keeping(|it| it.origin == origin).quoted());
        }
        command
    }

    fn variable_name(&self, origin: Origin) -> String {
        match origin {
            Origin::OwnVariable => format!("{GENERAL_VARIABLE}_{}", self.subcommand),
            _ => GENERAL_VARIABLE.to_owned(),
        }
    }
}

fn parse(origin: Origin, words: &[impl AsRef<OsStr>]) -> Vec<Argument> {
    let (mut words, mut all) = (words.iter().map(AsRef::as_ref), Vec::new());
    while let Some(word) = words.next() {
        let mut argument = Argument { origin, name: None, value: None, words: vec![word.to_owned()] };
        let text = word.to_string_lossy();
        if let Some(option) = text.strip_prefix("--").or(text.strip_prefix('-')) {
            let (name, joined) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
            let next = if joined.is_none() && WITH_VALUE.contains(&name) { words.next() } else { None };
            argument.name = Some(name.to_owned());
            argument.value = joined.map(str::to_owned).or(next.map(|value| value.to_string_lossy().into_owned()));
            argument.words.extend(next.map(OsStr::to_owned));
        }
        all.push(argument);
    }
    all
}
