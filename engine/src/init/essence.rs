//! The part of a module's configuration that `init` acts on. Whatever is not understood counts whole.

use std::collections::BTreeSet;
use std::path::Path;

use crate::configuration::{self, compact, members};
use crate::files::has_suffix;
use crate::sites::Sites;

#[derive(Default)]
pub struct Essence {
    /// What decides the providers and modules.
    pub requirements: BTreeSet<String>,
    /// The other settings, such as the backend.
    pub settings: BTreeSet<String>,
    /// Whether one of them is computed, and so may depend on anything in the configuration and on any variable.
    pub is_computed: bool,
}

impl Essence {
    /// Adds the module in `folder`, whose documents `sites` may know the lines of.
    pub fn add(&mut self, folder: &Path, sites: Option<&Sites>) {
        for (path, text) in configuration::files(folder) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_understood = match has_suffix(&path, &[".json"]) {
                true => self.add_json(&text).is_some(),
                false => sites.and_then(|sites| self.add_printed_hcl(&text, &name, sites)).is_some(),
            };
            if !is_understood {
                let has_settings = sites.is_some() && (text.contains("backend") || text.contains("encryption"));
                self.is_computed |= text.lines().any(has_computed_source) || (has_settings && has_reference(&text));
                self.requirements.insert(format!("{name}\n{text}"));
            }
        }
    }

    fn add_json(&mut self, text: &str) -> Option<()> {
        for (keyword, json) in members(text)? {
            match keyword.as_str() {
                "//" | "variable" | "locals" | "output" | "moved" => {}
                "terraform" => {
                    self.is_computed |= has_reference(json);
                    for (name, json) in members(json)? {
                        let part =
                            if name == "required_providers" { &mut self.requirements } else { &mut self.settings };
                        part.insert(format!("{name} {}", compact(json)));
                    }
                }
                "provider" => {
                    for (name, json) in members(json)? {
                        self.add_members(&format!("provider {name}"), json, &["version"])?;
                    }
                }
                "module" => {
                    for (name, json) in members(json)? {
                        self.add_members(&format!("module {name}"), json, &["source", "version"])?;
                    }
                }
                "resource" | "data" | "ephemeral" | "action" | "list" => {
                    for (kind, json) in members(json)? {
                        for (_, json) in members(json)? {
                            self.add_members(&implied_provider(&kind), json, &["provider"])?;
                        }
                    }
                }
                _ => _ = self.requirements.insert(format!("{keyword} {}", compact(json))),
            }
        }
        Some(())
    }

    fn add_members(&mut self, subject: &str, json: &str, names: &[&str]) -> Option<()> {
        self.requirements.insert(subject.to_owned());
        for (name, value) in members(json)?.into_iter().filter(|(name, _)| names.contains(&name.as_str())) {
            self.is_computed |= value.contains("${");
            self.requirements.insert(format!("{subject} {name} {value}"));
        }
        Some(())
    }

    /// Takes all that is in no element, and of an element what it requires.
    fn add_printed_hcl(&mut self, text: &str, name: &str, sites: &Sites) -> Option<()> {
        let lines = Vec::from_iter(text.lines().map(str::trim));
        let mut is_outside = vec![true; lines.len()];
        for (element, [first, last]) in sites.lines_in(name)? {
            let range = first.checked_sub(1)?..last;
            is_outside.get_mut(range.clone())?.fill(false);
            let (subject, names): (_, &[_]) = match Vec::from_iter(element.address.split('.'))[..] {
                ["var" | "local" | "output" | "check", _] => continue,
                ["module", name] => (format!("module {name}"), &["source", "version"]),
                ["provider", name, ..] => (format!("provider {name}"), &["version"]),
                [.., kind, _] => (implied_provider(kind), &["provider"]),
                _ => return None,
            };
            for line in lines[range].iter().filter(|line| names.iter().any(|name| argument(line, name).is_some())) {
                self.is_computed |= has_computed_source(line);
                self.requirements.insert(format!("{subject} {line}"));
            }
            self.requirements.insert(subject);
        }
        let outside = lines.iter().zip(is_outside).filter(|(line, is_outside)| *is_outside && !line.is_empty());
        let outside = String::from_iter(outside.flat_map(|(line, _)| [*line, "\n"]));
        self.is_computed |= has_reference(&outside);
        self.requirements.insert(outside);
        Some(())
    }
}

fn implied_provider(kind: &str) -> String {
    format!("provider {}", kind.split('_').next().unwrap_or_default())
}

fn has_reference(text: &str) -> bool {
    ["var.", "local.", "${"].iter().any(|start| text.contains(start))
}

/// The value of a line of HCL that sets `name`.
fn argument<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix(name)?.trim_start().strip_prefix('=')?.trim())
}

fn has_computed_source(line: &str) -> bool {
    let mut values = ["source", "version"].into_iter().filter_map(|name| argument(line, name));
    values.any(|value| !value.starts_with('"') || value.contains("${"))
}
