//! The manual agrees with itself, with the command and with the runtime.

mod commands;
mod help;
mod page;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use self::help::Help;
use self::page::Page;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap()
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            if !leads_somewhere(&page, link) {
                broken.push(format!("{}: {link}", page.path));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn leads_somewhere(page: &Page, link: &str) -> bool {
    if let Some(anchor) = link.strip_prefix('#') {
        return page.anchors.contains(anchor);
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = Path::new(&page.path).with_file_name(file);
    let target = target.to_str().unwrap();
    repository(target).exists() && (anchor.is_empty() || Page::read(target).anchors.contains(anchor))
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let doctests = read("e2e/src/manual.rs");
    let with_rust = Page::all().into_iter().filter(|page| page.has_rust).map(|page| page.path);
    let untested = Vec::from_iter(with_rust.filter(|path| !doctests.contains(&format!("{path:?}"))));
    assert!(untested.is_empty(), "add these to e2e/src/manual.rs: {untested:#?}");
}

#[test]
fn every_command_line_names_what_exists() {
    let commands = Help::of_every_command();
    // `terrabind` where a shell or a workflow takes it for a command, up to the end of that command.
    let command_line = Regex::new(r"(?m)(?:^ *|[$|&;] |\(|run: |\w=\S* )terrabind ([a-z][^|&;#)\n]*)").unwrap();

    let (mut checked, mut unknown) = (0, Vec::new());
    for page in Page::all() {
        for found in command_line.captures_iter(&page.other_code) {
            checked += 1;
            if let Some(word) = unknown_word(&found[1], &commands) {
                unknown.push(format!("{}: `{word}` in `terrabind {}`", page.path, &found[1]));
            }
        }
    }
    assert!(checked > 50, "only {checked} command lines were found");
    assert!(unknown.is_empty(), "{unknown:#?}");
}

/// The first subcommand or option that does not exist. What follows `--` is the engine's.
fn unknown_word<'a>(arguments: &'a str, commands: &[Help]) -> Option<&'a str> {
    let mut words = arguments.split_whitespace().take_while(|word| *word != "--");
    let name = words.next()?;
    let Some(command) = commands.iter().find(|command| command.name == name) else {
        // Help does not list the command that a Kubernetes patch runs.
        return (name != "apply-patch").then_some(name);
    };
    let options = words.filter(|word| word.starts_with('-') && *word != "-");
    options.map(|option| option.split('=').next().unwrap()).find(|option| !command.has_option(option))
}

#[test]
fn every_kind_of_finding_has_an_entry() {
    let source = syn::parse_file(&read("runtime/untyped/src/finding.rs")).unwrap();
    let variants = source.items.iter().find_map(|item| match item {
        syn::Item::Enum(kinds) if kinds.ident == "WarningKind" => Some(&kinds.variants),
        _ => None,
    });
    let kinds = BTreeSet::from_iter(variants.unwrap().iter().map(|variant| variant.ident.to_string()));

    let page = read("docs/reference/findings.md");
    let entries = page.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`'));
    assert_eq!(BTreeSet::from_iter(entries.map(str::to_owned)), kinds);
}
