//! Adds to the engine's diagnostics the Rust file and line that declared their subject.

mod outline;

use std::collections::HashMap;
use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use crate::manifest::Element;

/// The lines that matter are far shorter.
const MAX_LINE_BYTES: usize = 4096;

const SYNTHESIZED_FILES: [&str; 4] = ["main.tf.json", "main.tf", "main.tfquery.json", "main.tfquery.hcl"];

/// The elements of one stack, by address.
#[derive(Clone, Debug)]
pub struct Sites {
    folder: PathBuf,
    elements: HashMap<String, Element>,
}

impl Sites {
    pub fn new(folder: &Path, elements: Vec<Element>) -> Self {
        let elements = elements.into_iter().map(|element| (element.address.clone(), element)).collect();
        Self { folder: folder.to_owned(), elements }
    }

    pub fn annotate(&self, message: &str) -> String {
        let mut annotated = Vec::new();
        // A note follows a blank line, which trimming took from the last diagnostic.
        self.relay(format!("{message}\n\n").as_bytes(), &mut annotated);
        String::from_utf8_lossy(annotated.trim_ascii_end()).into_owned()
    }

    /// Passes every byte on at once, since a prompt ends in no newline.
    ///
    /// It reads on when the reader of `to` is gone: a broken pipe would kill the engine before it saves the state.
    pub fn relay(&self, mut from: impl Read, mut to: impl Write) {
        let mut diagnostic = Diagnostic::default();
        let (mut buffer, mut line) = ([0; 8192], Vec::new());
        loop {
            let length = match from.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(length) => length,
            };
            let mut passed = Vec::with_capacity(length);
            for piece in buffer[..length].split_inclusive(|byte| *byte == b'\n') {
                passed.extend(piece);
                line.extend(piece.iter().take(MAX_LINE_BYTES - line.len()));
                if piece.ends_with(b"\n") {
                    passed.extend(diagnostic.follow(&String::from_utf8_lossy(&line), self).unwrap_or_default().bytes());
                    line.clear();
                }
            }
            _ = to.write_all(&passed).and_then(|()| to.flush());
        }
    }

    /// What `with ADDRESS,` is about. For anything inside a module, that is the module's call.
    fn owner_of(&self, address: &str) -> Option<&Element> {
        if let Some((source, alias)) = address.strip_prefix("provider[\"").and_then(|rest| rest.split_once("\"]")) {
            return self.elements.get(&format!("provider.{}{alias}", source.rsplit('/').next()?));
        }
        let parts: Vec<_> = address.split('[').next()?.split('.').collect();
        [3, 2].into_iter().find_map(|length| self.elements.get(&parts.get(..length)?.join(".")))
    }

    /// What `on FILE line NUMBER, in ...` is about.
    fn owner_at(&self, location: &str) -> Option<&Element> {
        let (file, rest) = location.split_once(" line ").filter(|(file, _)| SYNTHESIZED_FILES.contains(file))?;
        let line = rest.split([',', ':']).next()?.parse().ok()?;
        let text = fs::read_to_string(self.folder.join(file)).ok()?;
        self.elements.get(&outline::address_at(&text, line)?)
    }
}

/// Follows the engine's lines through a diagnostic: a headline, a blank line, the subject, a blank line, the detail.
#[derive(Default)]
struct Diagnostic<'a> {
    is_open: bool,
    subject: Option<&'a Element>,
}

impl<'a> Diagnostic<'a> {
    /// The text to put after `line`.
    fn follow(&mut self, line: &str, sites: &'a Sites) -> Option<String> {
        let plain = without_colours(line);
        let text = plain.strip_prefix('│').map_or(plain.as_str(), |text| text.strip_prefix(' ').unwrap_or(text));
        let text = text.trim_end();
        if text.starts_with("Error: ") || text.starts_with("Warning: ") {
            *self = Self { is_open: true, subject: None };
        } else if text.is_empty() {
            let Element { address, file, line: number, column } = self.subject.take()?;
            // The blank line has the margin, in the colours of this diagnostic.
            let margin = line.trim_end_matches(['\r', '\n']);
            return Some(format!("{margin}  {address} is declared at {file}:{number}:{column}\n{line}"));
        } else if !text.starts_with(' ') {
            self.is_open = false;
        } else if self.is_open && self.subject.is_none() {
            let with = text.strip_prefix("  with ").and_then(|address| sites.owner_of(address.trim_end_matches(',')));
            self.subject = with.or_else(|| sites.owner_at(text.strip_prefix("  on ")?));
        }
        None
    }
}

fn without_colours(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, text)| text))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sites() -> Sites {
        let addresses = ["t.a", "data.t.a", "module.net", "provider.aws", "provider.aws.west"];
        let element = |(address, line): (&str, u32)| Element {
            address: address.to_owned(),
            file: "src/main.rs".to_owned(),
            line,
            column: 5,
        };
        Sites::new(Path::new(""), addresses.into_iter().zip(1..).map(element).collect())
    }

    #[test]
    fn any_instance_leads_to_its_declaration() {
        for (address, owner) in [
            (r#"t.a["x.y"]"#, Some("t.a")),
            ("data.t.a[0]", Some("data.t.a")),
            ("module.net[0].t.a", Some("module.net")),
            ("module.net.module.inner.t.a", Some("module.net")),
            (r#"provider["example.com/hashicorp/aws"]"#, Some("provider.aws")),
            (r#"provider["example.com/hashicorp/aws"].west"#, Some("provider.aws.west")),
            ("t.other", None),
        ] {
            assert_eq!(sites().owner_of(address).map(|element| element.address.as_str()), owner);
        }
    }

    #[test]
    fn a_note_keeps_the_margin_however_the_bytes_arrive() {
        let lines = |text: &str| String::from_iter(text.lines().map(|line| format!("\x1b[31m│\x1b[0m {line}\n")));
        let printed = lines("\x1b[1mError: No\n\n  with t.a,\n   3: }\n\nWhy.") + "Enter a value: ";
        let expected =
            lines("\x1b[1mError: No\n\n  with t.a,\n   3: }\n\n  t.a is declared at src/main.rs:1:5\n\nWhy.");
        for split in 0..printed.len() {
            let ((start, end), mut relayed) = (printed.as_bytes().split_at(split), Vec::new());
            sites().relay(start.chain(end), &mut relayed);
            assert_eq!(String::from_utf8(relayed).unwrap(), format!("{expected}Enter a value: "));
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in ["  with t.a,\n\nplan", "Error: No\n\nDetail\n  with t.a,\n\nmore"] {
            assert_eq!(sites().annotate(text), text);
        }
    }
}
