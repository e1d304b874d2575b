//! The facts of the command line, from its help and from what its parser accepts.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::Facts;
use crate::workspace;

/// As many arguments as stand for any number.
const MANY: usize = 3;

pub fn facts(terrabind: &Path) -> Result<Facts> {
    let run = |words: &[&str]| workspace::output(Command::new(terrabind).args(words));
    let mut facts = Facts::new();
    list(&run, &[], &mut facts)?;
    Ok(facts)
}

fn list(run: &dyn Fn(&[&str]) -> Result<String>, command: &[&str], facts: &mut Facts) -> Result<()> {
    let help = run(&[command, &["-h"]].concat())?;
    let name = [&["terrabind"], command].concat().join(" ");
    let mut state = |fact: String| facts.insert(format!("{name}: {fact}"));

    let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).context("the help has no usage")?;
    for form in forms(usage.split_whitespace().skip(1 + command.len())) {
        state(form);
    }
    for (position, (_, description)) in entries(&help, |heading| heading == "Arguments:").iter().enumerate() {
        for note in notes(description) {
            state(format!("argument {} {note}", position + 1));
        }
    }
    for (spelling, description) in entries(&help, |heading| heading != "Examples:") {
        let Some(long) = spelling.split([' ', ',']).find(|word| word.starts_with("--")) else { continue };
        let long = long.trim_end_matches('.');
        let takes_value = spelling.contains('<');
        state(format!("{long} {}", if takes_value { "takes a value" } else { "is a flag" }));
        if let Some((short, _)) = spelling.split_once(", ") {
            state(format!("{long} is also {short}"));
        }
        for note in notes(&description) {
            state(format!("{long} {note}"));
        }
        // Nothing runs: the parser refuses the second use, or goes on to print the help.
        let given = format!("{long}={}", values(&description).next().unwrap_or("a"));
        if takes_value && run(&[command, &[&given, &given, "-h"]].concat()).is_ok() {
            state(format!("{long} may be repeated"));
        }
    }
    for (subcommand, _) in entries(&help, |heading| heading == "Commands:").iter().filter(|(it, _)| it != "help") {
        list(run, &[command, &[subcommand]].concat(), facts)?;
    }
    Ok(())
}

/// Each way to call a command, from a usage such as `[OPTIONS] --out <DIR> [STACK]... [-- <ARGS>...]`.
fn forms<'a>(mut usage: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (mut least, mut most, mut needed, mut forms) = (0, 0, String::new(), Vec::new());
    while let Some(word) = usage.next() {
        match word {
            "[OPTIONS]" => {}
            "[--" => {
                forms.push("takes arguments after --".to_owned());
                usage.next();
            }
            _ if word.starts_with('-') => {
                needed += &format!(" and {word}");
                usage.next();
            }
            _ => {
                least += usize::from(word.starts_with('<'));
                most += if word.ends_with("...") { MANY } else { 1 };
            }
        }
    }
    forms.extend((least..=most).map(|count| format!("runs with {count} arguments{needed}")));
    forms
}

/// What stands under the chosen headings: each entry's spelling and its description, which may be on later lines.
fn entries(help: &str, is_chosen: impl Fn(&str) -> bool) -> Vec<(String, String)> {
    let mut entries = Vec::<(String, String)>::new();
    let sections = help.split("\n\n").filter_map(|section| section.split_once('\n'));
    for line in sections.filter(|(heading, _)| is_chosen(heading)).flat_map(|(_, lines)| lines.lines()) {
        let text = line.trim_start();
        match entries.last_mut() {
            Some((_, description)) if line.len() - text.len() > "  -h, ".len() => *description += &format!(" {text}"),
            _ => {
                let (spelling, description) = text.split_once("  ").unwrap_or((text, ""));
                entries.push((spelling.to_owned(), description.to_owned()));
            }
        }
    }
    entries
}

fn notes(description: &str) -> Vec<String> {
    let default = bracketed(description, "[default: ").map(|default| format!("is by default: {default}"));
    values(description).map(|value| format!("may be {value}")).chain(default).collect()
}

fn values(description: &str) -> impl Iterator<Item = &str> {
    bracketed(description, "[possible values: ").into_iter().flat_map(|values| values.split(", "))
}

fn bracketed<'a>(description: &'a str, opening: &str) -> Option<&'a str> {
    Some(description.split_once(opening)?.1.split_once(']')?.0)
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;
    use clap::{Arg, ArgAction, arg};

    use super::*;

    fn plan() -> clap::Command {
        clap::Command::new("plan").args([
            arg!([STACK]... "The stacks"),
            arg!(-d --dir <DIR> "The folder").default_value("out"),
            arg!(--format <FORMAT> "The syntax").value_parser(["json", "hcl"]),
            arg!(--only <GLOB> "The types").action(ArgAction::Append),
        ])
    }

    fn lost_by(changed: clap::Command) -> Vec<String> {
        let [before, after] = [plan(), changed].map(|subcommand| {
            let parser = clap::Command::new("terrabind").no_binary_name(true).subcommand(subcommand);
            let run = |words: &[&str]| match parser.clone().bin_name("terrabind").try_get_matches_from(words) {
                Err(help) if help.kind() == ErrorKind::DisplayHelp => Ok(help.to_string()),
                other => anyhow::bail!("{other:?}"),
            };
            let mut facts = Facts::new();
            list(&run, &[], &mut facts).unwrap();
            facts
        });
        before.difference(&after).map(|fact| fact.replace("terrabind plan: ", "")).collect()
    }

    #[test]
    fn each_kind_of_break_loses_a_fact() {
        let lost = |id, change: fn(Arg) -> Arg| lost_by(plan().mut_arg(id, change));
        assert_eq!(lost("dir", |it| it.short(None)), ["--dir is also -d"]);
        assert_eq!(lost("dir", |it| it.default_value("build")), ["--dir is by default: out"]);
        assert_eq!(lost("format", |it| it.value_parser(["json"])), ["--format may be hcl"]);
        assert_eq!(lost("only", |it| it.action(ArgAction::Set)), ["--only may be repeated"]);
        assert_eq!(lost("only", |it| it.long("just")), ["--only may be repeated", "--only takes a value"]);
        assert_eq!(lost("STACK", |it| it.required(true)), ["runs with 0 arguments"]);
        assert_eq!(lost("format", |it| it.required(true)).len(), 1 + MANY);
        assert!(lost_by(plan().name("preview")).contains(&"runs with 0 arguments".to_owned()));
    }

    #[test]
    fn additions_and_a_new_layout_lose_none() {
        let grown = plan().arg(arg!(--save <DIR> "Save")).mut_arg("format", |it| it.value_parser(["hcl", "json", "x"]));
        let rearranged = grown.mut_arg("dir", |it| it.help_heading("Folders").help("Where")).next_line_help(true);
        assert_eq!(lost_by(rearranged), [""; 0]);
    }
}
