//! Files that people write.

use std::fs;
use std::path::Path;

use crate::error::Error;

/// UTF-8, or whatever a byte order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(Error::io("read", path))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, encoding, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
            Err(Error::in_file(path, format!("line {line} is not valid {}. Save the file as UTF-8.", encoding.name())))
        }
    }
}
