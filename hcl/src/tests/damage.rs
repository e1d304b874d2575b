//! No damage to a file makes the reader panic, or refuse it without saying where.

use super::gather;
use crate::{Constraint, Evaluator};

const NATIVE: &str = r#"variable "é" { # One.
  type    = object({ a = optional(list(number), [1e3 / 7]), b = tuple([any]) })
  default = { for at, it in ["a", 2.5][*] : "${it}-\u00e9" => -at % 2... if at >= 0 || !true }
}
locals {
  text = <<-END
    %{~ for x in [[1]].*.0 } $${x} ${x > 0 ? x : null ~} %{ endfor }
  END
  /* Two. */ call = provider::p::f(var.é.a[0], [1]...)
}
"#;
const JSON: &str = r#"{"//": "é", "variable": {"a": {"type": "map(any)", "default": {"b": [1.5e3, null, true]}}},
"check": {"c": {"data": {"t": {"d": {"depends_on": ["t.e"], "f": "%{ if true }\ud83d\ude00${\"g\"}%{ endif }"}}}}}}"#;

#[test]
fn damaged_files_are_read_or_refused_with_a_line() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut read, mut refused) = (0, 0);
    for (name, sample) in [("a.tf", NATIVE), ("a.json", JSON)].into_iter().cycle().take(6_000) {
        let mut text: Vec<_> = sample.chars().collect();
        for _ in 0..random.usize(1..4) {
            let [at, from] = [(); 2].map(|()| random.usize(..text.len()));
            let piece = text[from..].iter().take(random.usize(..6)).copied().collect::<Vec<_>>();
            text.splice(at..text.len().min(at + random.usize(..4)), piece);
        }
        match gather(&[(name, &String::from_iter(text))]) {
            Ok(configuration) => {
                read += 1;
                for expr in configuration.expressions() {
                    _ = (Evaluator::default().fold(expr), Constraint::of_variable(expr));
                }
            }
            Err(problem) => {
                refused += 1;
                assert!(problem[name.len() + 1..].starts_with(|c: char| c.is_ascii_digit()), "{problem}");
            }
        }
    }
    assert!(read > 200 && refused > 200, "{read} read, {refused} refused");
}
