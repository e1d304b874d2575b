//! A schema's regular expression, as the generator has parsed it.

use std::collections::HashSet;

/// The longest text that is matched. With nested repetitions the time grows faster than the text's length, so a longer
/// text is left for whatever reads the document to check.
const MAX_JUDGED_BYTES: usize = 4096;

/// A regular expression over ASCII, where the dialects of Go and JavaScript agree.
#[derive(Clone, Copy)]
pub enum Pattern {
    /// Exactly this text.
    Text(&'static str),
    /// One ASCII character from a set. Bit `n` is set if the character with code `n` is in the set.
    Class(u128),
    /// The start of the text.
    Start,
    /// The end of the text.
    End,
    /// Each of these, one after the other.
    Sequence(&'static [Pattern]),
    /// Any one of these.
    Either(&'static [Pattern]),
    /// The pattern repeated, with the least and the most number of times.
    Repeat(&'static Pattern, u32, u32),
}

/// Positions in a text, none of them twice.
type Positions = Vec<usize>;

impl Pattern {
    /// Whether it matches somewhere in `text`. `None` if the text is long, or is not ASCII.
    pub fn matches(&self, text: &str) -> Option<bool> {
        if !text.is_ascii() || text.len() > MAX_JUDGED_BYTES {
            return None;
        }
        Some(!self.ends(text.as_bytes(), (0..=text.len()).collect()).is_empty())
    }

    /// Where a match can end that begins at one of `starts`.
    fn ends(&self, text: &[u8], starts: Positions) -> Positions {
        match *self {
            _ if starts.is_empty() => starts,
            Self::Text(own) => advanced(starts, own.len(), &|at| text[at..].starts_with(own.as_bytes())),
            Self::Class(bits) => advanced(starts, 1, &|at| text.get(at).is_some_and(|byte| bits >> byte & 1 == 1)),
            Self::Start => advanced(starts, 0, &|at| at == 0),
            Self::End => advanced(starts, 0, &|at| at == text.len()),
            Self::Sequence(parts) => parts.iter().fold(starts, |starts, part| part.ends(text, starts)),
            Self::Either(parts) => {
                let mut ends = Vec::from_iter(parts.iter().flat_map(|part| part.ends(text, starts.clone())));
                ends.sort_unstable();
                ends.dedup();
                ends
            }
            Self::Repeat(part, least, most) => {
                let mut newest = (0..least).fold(starts, |starts, _| part.ends(text, starts));
                let mut reached = HashSet::<usize>::from_iter(newest.iter().copied());
                for _ in least..most {
                    newest = part.ends(text, newest);
                    newest.retain(|at| reached.insert(*at));
                    if newest.is_empty() {
                        break;
                    }
                }
                Vec::from_iter(reached)
            }
        }
    }
}

/// Keeps the `starts` for which `fits` holds, and moves each on by `length` bytes.
fn advanced(starts: Positions, length: usize, fits: &dyn Fn(usize) -> bool) -> Positions {
    starts.into_iter().filter(|at| fits(*at)).map(|at| at + length).collect()
}
