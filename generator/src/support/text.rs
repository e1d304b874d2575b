//! Files that people write.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use crate::support::error::Error;

/// The first place where bytes are not text.
pub struct Damage {
    pub line: usize,
    pub message: String,
}

/// UTF-8, or whatever a byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Damage> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => Err(Damage {
            line: 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count(),
            message: format!("is not valid {}. Save the file as UTF-8.", encoding.name()),
        }),
    }
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    let text =
        decode(&bytes).map_err(|Damage { line, message }| Error::in_file(path, format!("line {line} {message}")));
    text.map(Cow::into_owned)
}
