//! Random expression trees come to the value that Rust works out for them.
//!
//! A sample is a token, and its value as a function of the loop variables that are in scope.

use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use serde_json::{Value, json};
use terrabind::IntoValue;
use terrabind::prelude::*;

use super::{BOTH, Cases};

const SEED: u64 = 0x5eed_7ee5;
const TREES_OF_EACH_TYPE: usize = 80;
const DEPTH: u8 = 4;
const TEXTS: [&str; 12] = ["", "a", "b", "$", "%", "{", "${x}", "%{", "\"", "\\", "\n", "for"];

/// The values of the enclosing loops' items, outermost first.
type Scope<'a> = &'a [i128];

type Evaluate<V> = Rc<dyn Fn(Scope) -> V>;

struct Sample<R, V>(R, Evaluate<V>);

type Integer = Sample<Token<Number>, i128>;
type Flag = Sample<Token<bool>, bool>;
type Text = Sample<Token<String>, String>;
type Integers = Sample<List<Token<Number>>, Vec<i128>>;
type Entries = Sample<Map<Token<Number>>, BTreeMap<String, i128>>;

fn sample<R, V>(token: R, value: impl Fn(Scope) -> V + 'static) -> Sample<R, V> {
    Sample(token, Rc::new(value))
}

fn with(scope: Scope, item: i128) -> Vec<i128> {
    [scope, &[item]].concat()
}

/// `condition ? then : otherwise`, of two samples that `$make` gives.
macro_rules! either {
    ($this:ident.$make:ident($depth:expr)) => {{
        let (Sample(condition, holds), Sample(a, x), Sample(b, y)) =
            ($this.flag($depth), $this.$make($depth), $this.$make($depth));
        sample(condition.if_else(a, b), move |s| if holds(s) { x(s) } else { y(s) })
    }};
}

struct Grower {
    random: Rng,
    items: Vec<Token<Number>>,
    seven: Token<Number>,
    dollar: Token<String>,
    primes: List<Token<Number>>,
}

impl Grower {
    /// Which form to grow: the first `leaves` of them end a branch.
    fn pick(&mut self, depth: u8, leaves: u8, forms: u8) -> (u8, u8) {
        let is_leaf = depth == 0 || self.random.u8(..8) == 0;
        (if is_leaf { self.random.u8(..leaves) } else { self.random.u8(leaves..forms) }, depth.saturating_sub(1))
    }

    /// Grows a loop's body, and gives its token. The body's value is left in `value`.
    fn body<R, V>(
        &mut self,
        item: Token<Number>,
        value: &mut Option<Evaluate<V>>,
        grow: impl FnOnce(&mut Self) -> Sample<R, V>,
    ) -> R {
        self.items.push(item);
        let Sample(token, evaluate) = grow(self);
        self.items.pop();
        *value = Some(evaluate);
        token
    }

    fn integer(&mut self, depth: u8) -> Integer {
        let (form, depth) = self.pick(depth, 3, 13);
        match form {
            0 | 1 if !self.items.is_empty() => {
                let level = self.random.usize(..self.items.len());
                sample(self.items[level].clone(), move |s| s[level])
            }
            0 => sample(self.seven.clone(), |_| 7),
            1 | 2 => {
                let value = self.random.i128(-9..10);
                sample(Token::of(value), move |_| value)
            }
            3..=7 => {
                let (Sample(a, x), Sample(b, y)) = (self.integer(depth), self.integer(depth));
                match form {
                    3 => sample(a + b, move |s| x(s) + y(s)),
                    4 => sample(a - b, move |s| x(s) - y(s)),
                    5 => sample(a * b, move |s| x(s) * y(s)),
                    6 => sample(a % (b % 3 + 4), move |s| x(s) % (y(s) % 3 + 4)),
                    _ => sample(a * 8 / (Token::of(16) / 4) - b, move |s| x(s) * 2 - y(s)),
                }
            }
            8 => {
                let Sample(a, x) = self.integer(depth);
                sample(-a, move |s| -x(s))
            }
            9 => either!(self.integer(depth)),
            10 => {
                let Sample(list, items) = self.integers(depth);
                sample(list.length(), move |s| items(s).len() as i128)
            }
            11 => {
                let (Sample(list, items), Sample(b, y)) = (self.integers(depth), self.integer(depth));
                let last = list.length().eq(0).if_else(b, list.get(list.length() - 1));
                sample(last, move |s| items(s).pop().unwrap_or_else(|| y(s)))
            }
            _ => {
                let (Sample(key, _), Sample(b, y)) = (self.text(depth), self.integer(depth));
                Sample(map![(key, b)].get(&key), y)
            }
        }
    }

    fn flag(&mut self, depth: u8) -> Flag {
        let (form, depth) = self.pick(depth, 1, 13);
        match form {
            0 => {
                let value = self.random.bool();
                sample(Token::of(value), move |_| value)
            }
            1..=5 => {
                let (Sample(a, x), Sample(b, y)) = (self.integer(depth), self.integer(depth));
                match form {
                    1 => sample(a.lt(b), move |s| x(s) < y(s)),
                    2 => sample(a.le(b), move |s| x(s) <= y(s)),
                    3 => sample(a.gt(b), move |s| x(s) > y(s)),
                    4 => sample(a.ge(b), move |s| x(s) >= y(s)),
                    _ => sample(a.ne(b), move |s| x(s) != y(s)),
                }
            }
            6..=8 => {
                let (Sample(a, x), Sample(b, y)) = (self.flag(depth), self.flag(depth));
                match form {
                    6 => sample(a.and(b), move |s| x(s) && y(s)),
                    7 => sample(a.or(b), move |s| x(s) || y(s)),
                    _ => sample(a.eq(b), move |s| x(s) == y(s)),
                }
            }
            9 | 10 => {
                let Sample(a, x) = self.flag(depth);
                sample(!a, move |s| !x(s))
            }
            11 => either!(self.flag(depth)),
            _ => {
                let (Sample(a, x), Sample(b, y)) = (self.text(depth), self.text(depth));
                sample(a.eq(b), move |s| x(s) == y(s))
            }
        }
    }

    fn text(&mut self, depth: u8) -> Text {
        let (form, depth) = self.pick(depth, 3, 7);
        match form {
            0 => sample(self.dollar.clone(), |_| "$".to_owned()),
            1 | 2 => {
                let value = self.random.choice(TEXTS).unwrap();
                sample(Token::of(value), move |_| value.to_owned())
            }
            3 | 4 => {
                let (Sample(a, x), Sample(b, y)) = (self.text(depth), self.text(depth));
                sample(template!("{a}{b}"), move |s| x(s) + &y(s))
            }
            // A flag and not a number, since the engines have a negative zero.
            5 => {
                let (Sample(a, x), Sample(b, y)) = (self.text(depth), self.flag(depth));
                sample(template!("{a}{b}\n\n"), move |s| format!("{}{}\n\n", x(s), y(s)))
            }
            _ => either!(self.text(depth)),
        }
    }

    fn integers(&mut self, depth: u8) -> Integers {
        let (form, depth) = self.pick(depth, 2, 6);
        match form {
            0 => sample(self.primes.clone(), |_| vec![2, 3, 5]),
            1 => {
                let samples = (0..self.random.u8(..4)).map(|_| self.integer(depth));
                let (tokens, values): (Vec<_>, Vec<_>) = samples.map(|Sample(token, value)| (token, value)).unzip();
                sample(List::of(tokens), move |s| values.iter().map(|value| value(s)).collect())
            }
            2 => {
                let (Sample(list, items), mut body) = (self.integers(depth), None);
                let mapped = list.map(|item| self.body(item, &mut body, |this| this.integer(depth)));
                let body = body.unwrap();
                sample(mapped, move |s| items(s).into_iter().map(|item| body(&with(s, item))).collect())
            }
            3 => {
                let (Sample(list, items), mut body) = (self.integers(depth), None);
                let kept = list.filter(|item| self.body(item, &mut body, |this| this.flag(depth)));
                let body = body.unwrap();
                sample(kept, move |s| items(s).into_iter().filter(|item| body(&with(s, *item))).collect())
            }
            4 => either!(self.integers(depth)),
            _ => {
                let Sample(map, entries) = self.entries(depth);
                sample(map.values(), move |s| entries(s).into_values().collect())
            }
        }
    }

    fn entries(&mut self, depth: u8) -> Entries {
        let (form, depth) = self.pick(depth, 1, 5);
        match form {
            0 => {
                let (Sample(key, name), Sample(b, y)) = (self.text(depth), self.integer(depth));
                sample(map![(key, b)], move |s| [(name(s), y(s))].into())
            }
            1 => {
                let (Sample(a, x), Sample(b, y)) = (self.entries(depth), self.entries(depth));
                sample(a.merge(b), move |s| x(s).into_iter().chain(y(s)).collect())
            }
            2 => {
                let (Sample(map, entries), mut body) = (self.entries(depth), None);
                let mapped = map.map(|_, item| self.body(item, &mut body, |this| this.integer(depth)));
                let body = body.unwrap();
                sample(mapped, move |s| entries(s).into_iter().map(|(key, it)| (key, body(&with(s, it)))).collect())
            }
            3 => {
                let (Sample(map, entries), mut body) = (self.entries(depth), None);
                let kept = map.filter(|_, item| self.body(item, &mut body, |this| this.flag(depth)));
                let body = body.unwrap();
                sample(kept, move |s| entries(s).into_iter().filter(|(_, item)| body(&with(s, *item))).collect())
            }
            _ => either!(self.entries(depth)),
        }
    }
}

fn expect<V>(cases: &mut Cases, Sample(token, value): Sample<impl IntoValue, V>, to_json: fn(V) -> Value) {
    cases.expect(&format!("tree_{}", cases.expected.len()), token, to_json(value(&[])));
}

#[test]
fn the_engines_agree_with_rust() {
    let mut cases = Cases::new();
    let mut grower = Grower {
        random: Rng::with_seed(SEED),
        items: Vec::new(),
        seven: cases.given::<Number>("seven", 7),
        dollar: cases.given::<String>("dollar", "$"),
        primes: cases.given::<Vec<Number>>("primes", [2, 3, 5]),
    };
    for _ in 0..TREES_OF_EACH_TYPE {
        expect(&mut cases, grower.integer(DEPTH), |value| json!(value));
        expect(&mut cases, grower.flag(DEPTH), |value| json!(value));
        expect(&mut cases, grower.text(DEPTH), |value| json!(value));
        expect(&mut cases, grower.integers(DEPTH), |value| json!(value));
        expect(&mut cases, grower.entries(DEPTH), |value| json!(value));
    }
    cases.run(BOTH);
}
