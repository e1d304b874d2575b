//! Files that people write.

use std::path::Path;

use crate::support::error::Error;
use crate::support::stored;

/// UTF-8, or whatever a byte order mark says.
pub struct Decoded {
    pub text: String,
    /// What to say of each U+FFFD in the text, if some bytes were not valid.
    pub damage: Option<String>,
}

pub fn decode(bytes: &[u8]) -> Decoded {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let damage = is_damaged.then(|| format!("is not valid {}. Save the file as UTF-8.", encoding.name()));
    Decoded { text: text.into_owned(), damage }
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let Decoded { text, damage } = decode(&stored::read(path)?);
    let Some(damage) = damage else { return Ok(text) };
    let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
    Err(Error::in_file(path, format!("line {line} {damage}")))
}
