//! Random constant expressions, with comments and line breaks wherever they might matter.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Bool,
    Text,
    List,
    Object,
}

const SORTS: [Sort; 5] = [Sort::Number, Sort::Bool, Sort::Text, Sort::List, Sort::Object];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "007",
    "0.1",
    "2.50",
    "1e3",
    "1.e2",
    "25E-1",
    "9007199254740993",
    "1e40",
    "1e-30",
    "\"4\"",
];
const TEXT: &[&str] = &[
    "a", " ", "  ", "\t", "$", "%", "$$", "$${", "%%{", "{", "}", "~", "#", "//", "/*", "é", "e\u{301}", "\u{301}",
    "\u{a0}", "😀", "END", "'",
];
const ESCAPES: &[&str] = &["\\n", "\\t", "\\r", "\\\"", "\\\\", "\\u00e9", "\\U0001F600", "\\u0024"];
const LINES: &[&str] = &["\n", "\n", "\n  ", "\n    ", "\n\t", "\n\n", " \n", "\nEND of it\n", "\\", "\""];
const DAMAGE: &[&str] = &[
    "", "", "\n", " ", ",", ".", "...", "(", ")", "[", "]", "{", "}", "\"", "\\", "$", "%", "~", "*", "-", "!", "?",
    ":", "=", "=>", "<<", "#", "/*", "0", "\r", " for ", " if ", ";",
];

pub struct Writer {
    random: Rng,
    /// Whether a line break is only white space here.
    may_break: bool,
    /// The names that loops have bound to numbers.
    bound: Vec<String>,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), may_break: false, bound: Vec::new() }
    }

    /// An expression, which one time in three is damaged.
    pub fn expression(&mut self) -> String {
        let text = self.any(3);
        self.damaged(text)
    }

    /// The content of a string of the JSON syntax. Its type does not depend on a conversion.
    pub fn bare_template(&mut self) -> String {
        let text = self.template(1, &["\n", "\n ", "\r\n", "\r", "\\", "\"", "\u{feff}"]);
        self.damaged(text)
    }

    fn damaged(&mut self, mut text: String) -> String {
        if self.random.u8(..3) == 0 {
            let boundaries: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
            let at = self.random.usize(..boundaries.len());
            let end = boundaries[(at + self.random.usize(..2)).min(boundaries.len() - 1)];
            text.replace_range(boundaries[at]..end, self.pick(DAMAGE));
        }
        text
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn gap(&mut self) -> &'static str {
        match self.random.u8(..12) {
            0 if self.may_break => self.pick(&["\n", " # }\"\n", "// <<END\n", "\n\n\t"]),
            1 => self.pick(&[" /* ) */ ", " /*\n*/ ", "\t"]),
            _ => " ",
        }
    }

    /// The words, with a gap between each two.
    fn spaced(&mut self, words: &[&str]) -> String {
        words.iter().map(|word| (*word).to_owned()).reduce(|text, word| text + self.gap() + &word).unwrap_or_default()
    }

    fn inside<T>(&mut self, may_break: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.may_break, may_break);
        let written = write(self);
        self.may_break = outer;
        written
    }

    fn any(&mut self, depth: u8) -> String {
        let sort = self.pick(&SORTS);
        self.value(sort, depth)
    }

    fn value(&mut self, sort: Sort, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.plain(sort) };
        match self.random.u8(..10) {
            0 => self.inside(true, |this| {
                let inner = this.value(sort, depth);
                this.spaced(&["(", &inner, ")"])
            }),
            1 => {
                let other = if sort == Sort::Text { self.pick(&SORTS[..3]) } else { sort };
                let [condition, then, otherwise] = [Sort::Bool, sort, other].map(|sort| self.value(sort, depth));
                let otherwise = if self.random.u8(..6) == 0 { "null" } else { &otherwise };
                self.spaced(&[&condition, "?", &then, ":", otherwise])
            }
            2 => {
                let inner = self.inside(false, |this| this.value(sort, depth));
                let paths = [".0.a", "[0][\"a\"]", ".*.a[0]", "[0].a", "[\n0\n].a"];
                format!("[{{ a = {inner} }}]{}{}", self.gap(), self.pick(&paths))
            }
            _ => match sort {
                Sort::Number => self.operation(Sort::Number, "-", &["+", "-", "*", "/", "%"], depth),
                Sort::Bool => match self.random.u8(..3) {
                    0 => self.operation(Sort::Bool, "!", &["&&", "||", "==", "!="], depth),
                    1 => self.operation(Sort::Number, "", &["<", "<=", ">", ">=", "=="], depth),
                    _ => {
                        let sort = self.pick(&SORTS[2..]);
                        self.operation(sort, "", &["==", "!="], depth)
                    }
                },
                Sort::Text => self.string(depth),
                Sort::List | Sort::Object if self.random.u8(..3) == 0 => {
                    self.inside(true, |this| this.looped(sort, depth))
                }
                Sort::List => self.inside(true, |this| this.list(depth)),
                Sort::Object => self.inside(false, |this| this.object(depth)),
            },
        }
    }

    fn plain(&mut self, sort: Sort) -> String {
        match sort {
            Sort::Number if !self.bound.is_empty() && self.random.bool() => {
                return self.bound[self.random.usize(..self.bound.len())].clone();
            }
            Sort::Number => self.pick(NUMBERS),
            Sort::Bool => self.pick(&["true", "false", "true", "false", "\"true\""]),
            Sort::Text => self.pick(&["\"\"", "\"a\"", "\" é \""]),
            Sort::List => self.pick(&["[]", "[1]", "[\"a\", 2]", "null[*]", "[null]"]),
            Sort::Object => self.pick(&["{}", "{ a = 1 }", "{ a = \"1\", b = 2 }"]),
        }
        .to_owned()
    }

    fn operation(&mut self, operands: Sort, sign: &str, operators: &[&str], depth: u8) -> String {
        let [left, right] = [(); 2].map(|()| self.value(operands, depth));
        let (sign, operator) = (if self.random.u8(..4) == 0 { sign } else { "" }, self.pick(operators));
        self.spaced(&[sign, &left, operator, &right])
    }

    fn list(&mut self, depth: u8) -> String {
        let items: Vec<_> = (0..self.random.u8(..3)).map(|_| self.any(depth)).collect();
        let comma = if items.is_empty() { "" } else { self.pick(&["", ","]) };
        let (items, splat) = (items.join(&format!(",{}", self.gap())), self.pick(&["", "", "", "[*]"]));
        self.spaced(&["[", &items, comma, "]", splat])
    }

    fn object(&mut self, depth: u8) -> String {
        let mut text = self.pick(&["{", "{\n", "{ # for\n"]).to_owned();
        for _ in 0..self.random.u8(..3) {
            let key = self.pick(&["a", "b", "é-1", "null", "true", "\"a\"", "(\"c\")", "1.0", "\"${2}\"", "if"]);
            let (sign, value, end) =
                (self.pick(&["=", ":"]), self.any(depth), self.pick(&[",", "\n", ",\n", " # ,\n"]));
            text += &self.spaced(&[key, sign, &value, end]);
        }
        text + "}"
    }

    /// `for .. in ..`, which binds names until `write` is done.
    fn with_loop(&mut self, write: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let names = ["at", "it"].map(|name| format!("{name}{}", self.bound.len()));
        let collection = self.pick(&["[]", "[3]", "[1, 2, 0.5]"]);
        let head = self.inside(true, |this| this.spaced(&["for", &names[0], ",", &names[1], "in", collection]));
        self.bound.extend(names);
        let body = write(self);
        self.bound.truncate(self.bound.len() - 2);
        (head, body)
    }

    fn looped(&mut self, sort: Sort, depth: u8) -> String {
        let (head, body) = self.with_loop(|this| {
            let (key, value, condition) =
                (this.value(Sort::Number, depth), this.any(depth), this.value(Sort::Bool, depth));
            let mut words = vec![&*value];
            if sort == Sort::Object {
                words = vec![&key, "=>", &value, this.pick(&["...", ""])];
            }
            words.extend(this.random.bool().then_some(["if", &condition]).into_iter().flatten());
            this.spaced(&words)
        });
        let [open, close] = if sort == Sort::List { ["[", "]"] } else { ["{", "}"] };
        self.spaced(&[open, &head, ":", &body, close])
    }

    fn string(&mut self, depth: u8) -> String {
        if self.random.bool() {
            return format!("\"{}\"", self.template(depth, ESCAPES));
        }
        let (dash, indent) = (self.pick(&["", "-", "-"]), self.pick(&["", "  ", "   "]));
        let lines =
            if self.random.u8(..8) == 0 { String::new() } else { format!("{indent}{}\n", self.template(depth, LINES)) };
        format!("(<<{dash}END\n{lines}{indent}END{}\n)", self.pick(&["", "", " "]))
    }

    /// `special` is the text that only this kind of template can hold.
    fn template(&mut self, depth: u8, special: &[&str]) -> String {
        let piece = |this: &mut Self| match (this.random.u8(..12), depth.checked_sub(1)) {
            (0..=3, _) => this.pick(TEXT).to_owned(),
            (4..=7, _) => this.pick(special).to_owned(),
            (8, Some(depth)) => {
                let condition = this.inside(true, |this| this.value(Sort::Bool, depth));
                let then = this.marker("%", &format!("if {condition}")) + &this.template(depth, special);
                let otherwise = this.random.bool().then(|| this.marker("%", "else") + &this.template(depth, special));
                then + &otherwise.unwrap_or_default() + &this.marker("%", "endif")
            }
            (9, Some(depth)) => {
                let (head, body) = this.with_loop(|this| this.template(depth, special));
                this.marker("%", &head) + &body + &this.marker("%", "endfor")
            }
            _ => {
                let sort = this.pick(&SORTS[..3]);
                let value = this.inside(true, |this| this.value(sort, depth.saturating_sub(1)));
                this.marker("$", &value)
            }
        };
        (0..self.random.u8(..7)).map(|_| piece(self)).collect()
    }

    fn marker(&mut self, sign: &str, content: &str) -> String {
        let [before, after] = [(); 2].map(|()| self.pick(&["", "", "~"]));
        self.inside(true, |this| this.spaced(&[&format!("{sign}{{{before}"), content, &format!("{after}}}")]))
    }
}
