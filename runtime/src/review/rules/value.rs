//! Judges one literal by its member's rules.

use terrabind_untyped::tree::rule::{Format, Rule};

use super::format::{self, json_error, network_of};

/// A message shows at most this many characters of a value, and at most `SHOWN_VALUES` of the allowed values.
const SHOWN_CHARACTERS: usize = 120;
const SHOWN_VALUES: usize = 40;

/// Why the provider refuses `text`, if it does.
pub fn refusal(rules: &[Rule], judge: &str, text: &str, is_text: bool, is_secret: bool) -> Option<String> {
    if text.is_empty() && rules.iter().any(|rule| matches!(rule, Rule::MayBeEmpty)) {
        return None;
    }
    // A member may take both numbers and texts, and have a rule for each.
    let applies = |rule: &&Rule| match rule {
        Rule::Matches(..) => is_text,
        Rule::Whole(_) => !is_text,
        _ => true,
    };
    let rule = rules.iter().filter(applies).find(|rule| !admits(rule, text))?;
    let shown = match rule {
        _ if is_secret => "the value".to_owned(),
        // A document may hold a secret under any name.
        Rule::Is(Format::Json) if text.len() > SHOWN_CHARACTERS / 4 => "the text".to_owned(),
        Rule::Range(..) | Rule::Numbers(_) | Rule::AnyOf([Rule::Range(..) | Rule::Numbers(_), ..]) => text.to_owned(),
        Rule::Whole(_) | Rule::Above(_) | Rule::Below(_) | Rule::MultipleOf(_) | Rule::Flag(_) => text.to_owned(),
        _ => match text.char_indices().nth(SHOWN_CHARACTERS) {
            Some((end, _)) => format!("{:?}…", &text[..end]),
            None => format!("{text:?}"),
        },
    };
    let advice = match advice(rule, text) {
        Some(advice) if !is_secret => format!("; {advice}"),
        _ => String::new(),
    };
    Some(format!("{shown} is not allowed: the {judge} takes {}{advice}", description(rule)))
}

pub fn admits(rule: &Rule, text: &str) -> bool {
    let number = || text.parse::<f64>().ok().filter(|number| !number.is_nan());
    match *rule {
        Rule::Values(values) => values.contains(&text),
        Rule::ValuesInAnyCase(values) => values.iter().any(|value| value.eq_ignore_ascii_case(text)),
        Rule::Numbers(numbers) => number().is_none_or(|number| numbers.contains(&number)),
        Rule::Range(least, most) => number().is_none_or(|number| (least..=most).contains(&number)),
        // Providers count bytes or characters, after the engine has composed accents with their letters.
        Rule::Length(least, most) => {
            (text.len() >= least || !text.is_ascii())
                && (most == 0 || text.bytes().filter(u8::is_ascii).count() <= most)
        }
        Rule::Without(characters) => !text.is_ascii() || !text.contains(|c| characters.contains(c)),
        Rule::Is(format) => format::admits(format, text),
        Rule::AnyOf(rules) => rules.iter().any(|rule| admits(rule, text)),
        Rule::Whole(0) => number().is_none_or(|number| number.fract() == 0.0),
        Rule::Whole(bits) => number().is_none_or(|number| {
            let limit = 2_f64.powi(i32::from(bits) - 1);
            number.fract() == 0.0 && (-limit..=limit - 1.0).contains(&number)
        }),
        Rule::Above(bound) => number().is_none_or(|number| number > bound),
        Rule::Below(bound) => number().is_none_or(|number| number < bound),
        // Decimal fractions are not exact in binary.
        Rule::MultipleOf(step) => number().map(|number| number / step).is_none_or(|times| {
            !times.is_finite() || (times - times.round()).abs() <= times.abs() * 4.0 * f64::EPSILON
        }),
        Rule::Flag(flag) => text.parse() != Ok(!flag),
        Rule::Matches(_, pattern) => pattern.matches(text) != Some(false),
        // The other rules are not about a single literal.
        _ => true,
    }
}

pub fn description(rule: &Rule) -> String {
    match *rule {
        Rule::Values(values) | Rule::ValuesInAnyCase(values) => one_of(values),
        Rule::Numbers(numbers) => one_of(&Vec::from_iter(numbers.iter().map(|number| Plain(*number)))),
        Rule::Range(least, f64::INFINITY) => format!("at least {least}"),
        Rule::Range(f64::NEG_INFINITY, most) => format!("at most {most}"),
        Rule::Range(least, most) => format!("{least} to {most}"),
        Rule::Length(1, 0) => "no empty text".to_owned(),
        Rule::Length(least, 0) => format!("at least {least} characters"),
        Rule::Length(0, most) => format!("at most {most} characters"),
        Rule::Length(least, most) if least == most => format!("exactly {least} characters"),
        Rule::Length(least, most) => format!("{least} to {most} characters"),
        Rule::Without(_) => "only some characters".to_owned(),
        Rule::Is(format) => format::description(format),
        Rule::AnyOf(rules) => Vec::from_iter(rules.iter().map(description)).join(", or "),
        Rule::Whole(0) => "a whole number".to_owned(),
        Rule::Whole(bits) => format!("a whole number that fits in {bits} bits"),
        Rule::Above(bound) => format!("more than {bound}"),
        Rule::Below(bound) => format!("less than {bound}"),
        Rule::MultipleOf(step) => format!("a multiple of {step}"),
        Rule::Flag(flag) => format!("only {flag}"),
        Rule::Matches(source, _) => format!("a match of {source:?}"),
        _ => String::new(),
    }
}

fn advice(rule: &Rule, text: &str) -> Option<String> {
    let meant = |text: &str| format!("did you mean {text:?}?");
    match *rule {
        Rule::Values(values) | Rule::ValuesInAnyCase(values) => nearest(text, values).map(meant),
        Rule::Length(..) if !text.is_empty() => Some(format!("this has {}", text.chars().count())),
        Rule::Without(characters) => {
            text.chars().find(|c| characters.contains(*c)).map(|c| format!("{c:?} is not one"))
        }
        Rule::Is(Format::Network) => network_of(text).as_deref().map(meant),
        Rule::Is(Format::Json) => json_error(text),
        Rule::AnyOf(rules) => rules.iter().find_map(|rule| advice(rule, text)),
        _ => None,
    }
}

/// A number that is shown without `.0`.
struct Plain(f64);

impl std::fmt::Debug for Plain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.0)
    }
}

fn one_of(values: &[impl std::fmt::Debug]) -> String {
    let shown = Vec::from_iter(values.iter().take(SHOWN_VALUES).map(|value| format!("{value:?}"))).join(", ");
    match values.len() {
        1 => format!("only {shown}"),
        count if count > SHOWN_VALUES => format!("one of {shown} and {} more", count - SHOWN_VALUES),
        _ => format!("one of {shown}"),
    }
}

/// Finds the value that is the fewest edits away from `text`. A value is too far away if the edits would change more
/// than half of the longer of the two strings.
fn nearest<'a>(text: &str, values: &[&'a str]) -> Option<&'a str> {
    let near = |value: &&'a str| {
        let limit = text.len().max(value.len()) / 2;
        let edits = (text.len().abs_diff(value.len()) <= limit).then(|| edits(text, value))?;
        (edits <= limit).then_some((edits, *value))
    };
    values.iter().filter_map(near).min_by_key(|(edits, _)| *edits).map(|(_, value)| value)
}

/// The Levenshtein distance, with case left aside.
fn edits(from: &str, to: &str) -> usize {
    let mut row = Vec::from_iter(0..=to.len());
    for (done, old) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (at, new) in to.bytes().enumerate() {
            let best = (diagonal + usize::from(!old.eq_ignore_ascii_case(&new))).min(row[at].min(row[at + 1]) + 1);
            diagonal = std::mem::replace(&mut row[at + 1], best);
        }
    }
    row[to.len()]
}
