//! Writes random configurations. Most expressions are of the type that is asked for, and the others stand in a `try`.

use fastrand::Rng;

const VARIABLES: &str = r#"
variable "text" { default = "7" }
variable "count_of" {
  type    = number
  default = 2
}
variable "on" {
  type    = bool
  default = true
}
variable "names" {
  type    = list(string)
  default = ["b", "a", "b"]
}
variable "zones" {
  type    = set(string)
  default = ["y", "x"]
}
variable "sizes" {
  type    = map(number)
  default = { a = 1, b = 2.5 }
}
variable "anything" {
  type    = any
  default = { a = [1, "a"], name = "free", port = "80" }
}
variable "rules" {
  type    = list(object({ name = string, port = optional(number, 443), tags = optional(set(string), ["t"]) }))
  default = [{ name = "web", port = 80 }, { name = "db", tags = ["v", "u"] }]
}
variable "secret" {
  default   = "hidden"
  sensitive = true
}
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Text,
    Number,
    Flag,
    Texts,
    Set,
    Numbers,
    Rule,
    Rules,
    Any,
}

use Sort::{Any, Flag, Number, Numbers, Rule, Rules, Set, Text, Texts};

const SORTS: [Sort; 9] = [Text, Number, Flag, Texts, Set, Numbers, Rule, Rules, Any];

/// In a form, `<X>` is an expression of the sort with this letter. `@X` binds a name to that sort, which `@` repeats.
const LETTERS: &str = "TNFLSMRQA";

#[rustfmt::skip]
fn forms(sort: Sort) -> [&'static [&'static str]; 2] {
    match sort {
        Text => [
            &["var.text", r#""a""#, r#""$${x}%%{""#, r#""1.50""#, "terraform.workspace", "basename(path.cwd)", "path.module"],
            &[
                r#""${<T>}-${<N>}""#, r#""%{ if <F> }${<N>}%{ endif }""#, r#""%{ for @T in <L> }${<T>},%{ endfor }""#,
                "upper(<T>)", "upper(<N>)", r#"join("/", <L>)"#, r#"join("", <S>, <L>)"#, "<F> ? <T> : <N>", "<R>.name",
                r#"lookup(<R>, "name", <T>)"#, r#"lookup(<R>, "absent", <T>)"#, "jsonencode(<A>)", r#"format("%s%v", <T>, <A>)"#,
                r#"try(<L>[<N>], "none")"#, r#"try(<S>[0], "none")"#, r#"try(element(<S>, 0), "none")"#, "tostring(<F>)",
                r#"file("${path.module}/notes/${<F> ? "a" : "b"}.txt")"#, r#"format("%s-%s", <T>, [<T>]...)"#,
                r#"try(tostring(var.anything.port), <T>)"#, r#"coalesce(<T>, "x")"#,
            ],
        ],
        Number => [
            &["var.count_of", "0", "1", "-3", "0.1", "1e3", "9007199254740993", r#"var.sizes["b"]"#],
            &[
                "<N> + <N>", "<N> - <N>", "<N> * 2", "<N> / 4", "7 % 4", "-<N>", r#""2" + <N>"#, "var.text * 1", "length(<L>)",
                "length(<M>)", "max(<N>, <N>)", "max(0, values(<M>)...)", "<F> ? <N> : <N>", "<R>.port", r#"lookup(<M>, <T>, <N>)"#,
                "try(<F> + 1, 0)", "sum([0, <N>])",
            ],
        ],
        Flag => [
            &["var.on", "true", "false"],
            &[
                "!<F>", "<F> && <F>", "<F> || <F>", "<N> < <N>", "1 >= <N>", "<A> == <A>", "<T> != <N>", "<A> == null", "<L> == <L>",
                "contains(<L>, <T>)", "contains(<S>, <N>)", "can(<A>[0])", "can(<A>.name)", "can(concat(<S>, <L>))",
                r#""true" && <F>"#, "alltrue([for @T in <S> : <F>])",
            ],
        ],
        Texts => [
            &["var.names", "[]", r#"["p", "q"]"#],
            &[
                "[<T>, <T>]", "concat(<L>, <L>)", "<F> ? <L> : <L>", "[for @T in <L> : <T>]", "[for @T in <S> : <T> if <F>]",
                "[for @T in <L> : @ if <F>]", r#"[for @A, @T in <S> : jsonencode([<A>, <T>])]"#, "[for @N, @T in <L> : <T>]",
                "[for @T, @N in <M> : <T>]", "<Q>[*].name", "[for @R in <Q> : @.name]", "keys(<M>)", "tolist(<S>)",
                "flatten([<L>, [<L>]])", "distinct(<L>)", "sort(<L>)", "<T>[*]", "try(<L>, [])", "concat([<L>, <L>]...)",
                "flatten(<Q>[*].tags)", "[for @A, @A in setproduct(<S>, var.names) : jsonencode([<A>, <A>])]",
            ],
        ],
        Set => [
            &["var.zones", r#"toset(["k"])"#, r#"fileset(path.module, "*.json")"#],
            &["toset(<L>)", "setunion(<S>, <S>)", "<F> ? <S> : []", "try(<S>, <S>)", "setsubtract(<S>, <L>)", "toset(<R>.tags)"],
        ],
        Numbers => [
            &["var.sizes", "{}", "{ a = 1 }"],
            &[
                r#"{ a = <N>, (<T>) = <N> }"#, "merge(<M>, <M>)", "{ for @T, @N in <M> : <T> => 1... } == {} ? {} : <M>",
                "{ for @T in <S> : @ => <N> }", "{ for key, @N in <M> : key => <N> if <F> }", "tomap(<M>)",
            ],
        ],
        Rule => [
            &["var.rules[0]", "var.rules[1]"],
            &[
                "{ name = <T>, port = <N>, tags = <S> }", "merge(<R>, { port = <N> })", "merge({ extra = <A> }, <R>)",
                "try(<Q>[0], <R>)", "try(<R>, {})",
            ],
        ],
        Rules => [&["var.rules"], &["[<R>, <R>]", "[for @R in <Q> : <R> if <F>]", "flatten([<Q>, <Q>])", "<R>[*]"]],
        Any => [
            &["var.anything", "null", "var.anything.a"],
            &[
                "<T>", "<N>", "<F>", "<L>", "<S>", "<M>", "<R>", "<Q>", "[<A>, <A>]", "{ a = <A>, b = <T> }", "try(<A>[<A>], 0)",
                "try(<F> ? <A> : <A>, 0)", "try(<A>[*].name, 0)", "try([for @A, @A in <A> : [<A>, <A>]], 0)", "try(<A>.a[1], 0)",
                "try(concat(<A>, <L>), 0)", "try(merge(<A>, <M>), 0)", "try(lookup(<A>, \"name\", <A>), 0)", "try(<A> + 1, 0)",
                "try(\"${<A>}!\", 0)", "try(<F> ? <S> : <L>, 0)", "try(element(<A>, 1), 0)", "try(zipmap(<L>, <A>), 0)",
                "{ for @T in <L> : @ => <A>... }",
            ],
        ],
    }
}

pub struct Writer {
    rng: Rng,
    /// What can be named, with its sort.
    known: Vec<(String, Sort)>,
}

impl Writer {
    /// The files of a configuration with `count` blocks, which refer to each other across files.
    pub fn configuration(seed: u64, count: usize) -> Vec<(&'static str, String)> {
        let mut writer = Self { rng: Rng::with_seed(seed), known: Vec::new() };
        let mut files = ["main.tf", "data.tf", "network.tf"].map(|name| (name, String::new()));
        for number in 0..count {
            let block = writer.block(number);
            files[writer.rng.usize(..files.len())].1 += &block;
        }
        let others = [("variables.tf", VARIABLES), ("notes/a.txt", "A"), ("notes/b.txt", "B"), ("settings.json", "{}")];
        files.into_iter().chain(others.map(|(name, text)| (name, text.to_owned()))).collect()
    }

    fn block(&mut self, number: usize) -> String {
        let sort = SORTS[self.rng.usize(..SORTS.len())];
        match self.rng.usize(..8) {
            0 | 1 => {
                let value = self.expression(sort, 3);
                self.known.push((format!("local.l{number}"), sort));
                format!("locals {{\n  l{number} = {value}\n}}\n")
            }
            2 => format!("output \"o{number}\" {{\n  value = {}\n}}\n", self.expression(sort, 3)),
            3 => {
                let (items, outer) = (self.expression(Set, 1), self.known.len());
                self.known.extend([("each.key".to_owned(), Text), ("each.value".to_owned(), Text)]);
                let input = self.expression(sort, 2);
                self.known.truncate(outer);
                format!(
                    "resource \"terraform_data\" \"r{number}\" {{\n  for_each = toset({items})\n  input = {input}\n}}\n"
                )
            }
            4 => {
                let (items, name) = (self.expression(Rules, 1), self.expression(Text, 2));
                let header = format!(
                    "dynamic \"source\" {{\n for_each = {items}\n content {{\n filename = \"f${{source.key}}\""
                );
                let content = format!("content = \"-${{source.value.name}}${{{name}}}\"\n }}\n}}");
                let fixed = "source {\n filename = \"fixed\"\n content = var.secret\n}";
                let zip = format!("type = \"zip\"\n output_path = \"out/{number}.zip\"\n{header}\n{content}\n{fixed}");
                format!("resource \"archive_file\" \"r{number}\" {{\n{zip}\n}}\n")
            }
            _ => format!("resource \"terraform_data\" \"r{number}\" {{\n  input = {}\n}}\n", self.expression(sort, 3)),
        }
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        let [leaves, branches] = forms(sort);
        if depth == 0 || self.rng.usize(..6) == 0 {
            let named = Vec::from_iter(self.known.iter().filter(|(_, own)| *own == sort).map(|(name, _)| name));
            // The latest are those that loops have bound.
            return match self.rng.usize(..5).checked_sub(2).and_then(|back| named.iter().rev().nth(back)) {
                Some(name) => (*name).clone(),
                None => format!("({})", leaves[self.rng.usize(..leaves.len())]),
            };
        }
        let sort_of = |letter: &str| LETTERS.find(letter.get(..1)?).map(|at| SORTS[at]);
        let (mut rest, mut text, mut bound) = (branches[self.rng.usize(..branches.len())], String::new(), Vec::new());
        let outer = self.known.len();
        while let Some(at) = rest.find(['<', '@']) {
            let (before, mark, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
            text += before;
            rest = match (mark, sort_of(after)) {
                ("<", Some(sort)) => {
                    text += &self.expression(sort, depth - 1);
                    // A loop's names are bound once its collection is written.
                    self.known.append(&mut bound);
                    &after[2..]
                }
                ("@", Some(sort)) => {
                    bound.push((format!("v{}", self.known.len() + bound.len()), sort));
                    text += &bound[bound.len() - 1].0;
                    &after[1..]
                }
                _ => {
                    text += if mark == "@" { &self.known[self.known.len() - 1].0 } else { mark };
                    after
                }
            };
            // What follows a loop is outside it.
            self.known.truncate(if rest.starts_with(" => 1...") { outer } else { self.known.len() });
        }
        self.known.truncate(outer);
        format!("({text}{rest})")
    }
}
