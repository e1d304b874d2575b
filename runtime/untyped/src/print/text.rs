//! Literal text, escaped so that the engine reads it back as it is.

use std::fmt::Write;

/// Escapes the markers of a template. A lone `$` or `%` is never doubled: `$$` means two signs.
pub fn escape_markers(text: &str, mut emit: impl FnMut(&str)) {
    let mut rest = text;
    while let Some(at) = rest.find('{') {
        emit(&rest[..at]);
        if rest[..at].ends_with(['$', '%']) {
            emit(&rest[at - 1..at]);
        }
        emit("{");
        rest = &rest[at + 1..];
    }
    emit(rest);
}

/// Whether `c` is invisible to a reader, or changes the order in which text is shown.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The inside of a quoted HCL string, which has neither JSON's `\b` and `\f` nor its surrogate pairs.
pub fn push_quotable(out: &mut String, text: &str) {
    escape_markers(text, |piece| push_escaped(out, piece, is_invisible));
}

pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    push_quotable(out, text);
    out.push('"');
}

/// Whether `text` needs no escape in any syntax, which is true of nearly all text.
#[inline]
pub fn is_plain(text: &str) -> bool {
    text.bytes()
        .fold(true, |is_plain, byte| is_plain & (b' '..=b'z').contains(&byte) & (byte != b'"') & (byte != b'\\'))
}

/// The inside of a JSON string.
#[inline]
pub fn push_json(out: &mut String, text: &str) {
    if is_plain(text) {
        return out.push_str(text);
    }
    push_escaped(out, text, |c| c < ' ' || may_join_next(c));
}

/// Whether `c` may form one grapheme cluster with the next character, as those of Unicode's class Prepend do. The
/// engines scan a JSON string by grapheme clusters, so they would miss a quote or a backslash after it. The last range
/// covers the scripts in which that class still grows.
fn may_join_next(c: char) -> bool {
    matches!(u32::from(c), 0x600..=0x605 | 0x6dd | 0x70f | 0x890 | 0x891 | 0x8e2 | 0xd4e | 0x11000..=0x11fff)
}

fn push_escaped(out: &mut String, text: &str, needs_code: impl Fn(char) -> bool) {
    let mut rest = text;
    while let Some((at, c)) = rest.char_indices().find(|&(_, c)| c == '"' || c == '\\' || needs_code(c)) {
        out.push_str(&rest[..at]);
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '"' | '\\' => out.extend(['\\', c]),
            _ => c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}")),
        }
        rest = &rest[at + c.len_utf8()..];
    }
    out.push_str(rest);
}

/// Starts a new line. Indentation stops growing at some level, or the output's size would be quadratic in the depth of
/// a value.
#[inline]
pub fn new_line(out: &mut String, level: usize) {
    const SPACES: &str = concat!(
        "\n                                                                ",
        "                                                                "
    );
    out.push_str(&SPACES[..SPACES.len().min(1 + 2 * level)]);
}
