//! Writes and reads the quoted keys in paths. They have the syntax of JSON's strings.

use std::fmt::Write;

/// The characters that have a short escape, each with the letter after its backslash.
const ESCAPES: [(char, char); 7] =
    [('"', '"'), ('\\', '\\'), ('\n', 'n'), ('\r', 'r'), ('\t', 't'), ('\u{8}', 'b'), ('\u{c}', 'f')];

pub fn quoted(key: &str) -> String {
    let mut text = String::from('"');
    for c in key.chars() {
        match ESCAPES.iter().find(|(escaped, _)| *escaped == c) {
            Some((_, letter)) => text.extend(['\\', *letter]),
            None if c < ' ' => _ = write!(text, "\\u{:04x}", u32::from(c)),
            None => text.push(c),
        }
    }
    text + "\""
}

/// The key that `text` starts with, and the text after its closing quote.
pub fn unquoted(text: &str) -> Option<(String, &str)> {
    // The key is collected as UTF-16, since two escapes may stand for one character.
    let (mut units, mut rest) = (Vec::new(), text.strip_prefix('"')?.chars());
    loop {
        let c = match rest.next()? {
            '"' => return Some((String::from_utf16(&units).ok()?, rest.as_str())),
            '\\' => match rest.next()? {
                'u' => {
                    let code = (0..4).try_fold(0, |code, _| Some(16 * code + rest.next()?.to_digit(16)?))?;
                    units.push(u16::try_from(code).ok()?);
                    continue;
                }
                '/' => '/',
                letter => ESCAPES.iter().find(|(_, known)| *known == letter)?.0,
            },
            c if c < ' ' => return None,
            c => c,
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_written_and_read_as_serde_json_does_it() {
        let pieces =
            ["\"", "\\", "\\u", "\\ud83e", "\\udd80", "00e9", "+0e9", "n", "/", "\n", "\u{8}", "\u{1f}", "🦀", "é"];
        for mut number in 0..pieces.len().pow(4) {
            let mut inside = String::new();
            while number > 0 {
                inside += pieces[number % pieces.len()];
                number /= pieces.len();
            }
            assert_eq!(quoted(&inside), serde_json::Value::from(&*inside).to_string());
            let text = format!("\"{inside}\"]");
            let mut strings = serde_json::Deserializer::from_str(&text).into_iter::<String>();
            let expected = strings.next().unwrap().ok().map(|key| (key, &text[strings.byte_offset()..]));
            assert_eq!(unquoted(&text), expected, "{text}");
        }
    }
}
