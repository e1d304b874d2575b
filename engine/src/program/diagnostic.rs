//! Adds to the engine's diagnostics the Rust file and line that declared their subject.

use super::manifest::Element;
use super::sites::Sites;

/// Follows the engine's lines through a diagnostic: a headline, a blank line, the subject, a blank line, the detail.
pub struct Annotator<'a> {
    sites: &'a Sites,
    is_open: bool,
    is_in_headline: bool,
    /// What follows `on`, until the line below it has come.
    location: Option<String>,
    subject: Option<&'a Element>,
}

impl<'a> Annotator<'a> {
    pub fn new(sites: &'a Sites) -> Self {
        Self { sites, is_open: false, is_in_headline: false, location: None, subject: None }
    }

    /// The text to put after `line`, which has its line end.
    pub fn after(&mut self, line: &str) -> Option<String> {
        let plain = without_colours(line);
        let text = plain.strip_prefix('│').map_or(plain.as_str(), |text| text.strip_prefix(' ').unwrap_or(text));
        let text = text.trim_end();
        if let Some(location) = self.location.take() {
            self.subject = self.sites.owner_at(&location, text.split_once(": ").map_or("", |(_, quoted)| quoted));
        }
        if text.starts_with("Error: ") || text.starts_with("Warning: ") {
            *self = Self { is_open: true, is_in_headline: true, ..Self::new(self.sites) };
        } else if text.is_empty() {
            self.is_in_headline = false;
            let Element { address, site, .. } = self.subject.take()?;
            // The blank line has the margin, in the colours of this diagnostic.
            let margin = line.trim_end_matches(['\r', '\n']);
            return Some(format!("{margin}  {address} is declared at {site}\n{line}"));
        } else if !text.starts_with(' ') {
            // A headline may have several lines. The detail comes after a blank one.
            self.is_open &= self.is_in_headline;
        } else if self.is_open && self.subject.is_none() {
            self.subject = text.strip_prefix("  with ").and_then(|it| self.sites.owner_of(it.trim_end_matches(',')));
            self.location = text.strip_prefix("  on ").map(str::to_owned);
        }
        None
    }
}

pub fn without_colours(line: &str) -> String {
    anstream::adapter::strip_str(line).to_string()
}
