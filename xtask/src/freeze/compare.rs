//! Which recorded facts no longer hold.

use std::cmp::Reverse;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Facts;
use crate::workspace;

pub const REWRITES: &str = "compatibility/rewrites.toml";

/// How many lost facts of one surface are shown.
const SHOWN: usize = 40;

/// Facts that read differently today, though every program still works: a looser bound, say.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rewrites {
    #[serde(default)]
    rewrite: Vec<Rewrite>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rewrite {
    was: String,
    now: String,
    why: String,
}

impl Rewrites {
    pub fn read() -> Result<Self> {
        Self::parse(&fs::read_to_string(workspace::path(REWRITES))?).context(REWRITES)
    }

    fn parse(text: &str) -> Result<Self> {
        let rewrites: Self = toml::from_str(text)?;
        for Rewrite { was, why, .. } in &rewrites.rewrite {
            ensure!(!why.trim().is_empty(), "no reason is given for `{was}`");
        }
        Ok(rewrites)
    }
}

pub fn lost<'a>(recorded: &'a Facts, today: &'a Facts, rewrites: &Rewrites) -> Vec<&'a str> {
    let is_rewritten = |fact: &str| rewrites.rewrite.iter().any(|it| it.was == fact && today.contains(&it.now));
    recorded.difference(today).map(String::as_str).filter(|fact| !is_rewritten(fact)).collect()
}

/// Each lost fact, with the new one that starts most like it.
pub fn describe(lost: &[&str], recorded: &Facts, today: &Facts) -> String {
    let mut text = String::new();
    for fact in lost.iter().take(SHOWN) {
        text += &format!("  was: {fact}\n");
        let shared = |other: &str| other.bytes().zip(fact.bytes()).take_while(|(a, b)| a == b).count();
        if let Some(nearest) =
            today.difference(recorded).min_by_key(|new| Reverse(shared(new))).filter(|new| shared(new) > 8)
        {
            text += &format!("  new: {nearest}\n");
        }
    }
    if lost.len() > SHOWN {
        text += &format!("  and {} more\n", lost.len() - SHOWN);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts<const N: usize>(lines: [&str; N]) -> Facts {
        lines.map(str::to_owned).into()
    }

    #[test]
    fn a_changed_fact_is_a_break_and_an_added_one_is_none() {
        let (recorded, none) = (facts(["pub fn a(u8)", "pub fn b()"]), Rewrites::default());
        assert_eq!(lost(&recorded, &facts(["pub fn a(u8)", "pub fn b()", "pub fn c()"]), &none), [""; 0]);

        let today = facts(["pub fn a(u16)", "pub fn b()", "pub fn c()"]);
        let lost = lost(&recorded, &today, &none);
        assert_eq!(describe(&lost, &recorded, &today), "  was: pub fn a(u8)\n  new: pub fn a(u16)\n");
    }

    #[test]
    fn a_rewrite_needs_a_reason_and_freezes_the_new_fact() {
        let rewrite = "[[rewrite]]\nwas = 'fn a(&String)'\nnow = 'fn a(&str)'\n";
        assert!(Rewrites::parse(&format!("{rewrite}why = ' '")).is_err());

        let rewrites = Rewrites::parse(&format!("{rewrite}why = 'It coerces.'")).unwrap();
        let recorded = facts(["fn a(&String)"]);
        assert_eq!(lost(&recorded, &facts(["fn a(&str)"]), &rewrites), [""; 0]);
        assert_eq!(lost(&recorded, &facts(["fn a(u8)"]), &rewrites), ["fn a(&String)"]);
    }
}
