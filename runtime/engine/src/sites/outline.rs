//! Which element a line of synthesized JSON or HCL belongs to. Both are indented by depth.

/// The address of the element around line `number`, which counts from 1.
pub fn address_at(text: &str, number: usize) -> Option<String> {
    let lines: Vec<_> = text.lines().collect();
    let openers = openers(&lines, number.checked_sub(1)?)?;
    let is_json = text.starts_with('{');
    // A JSON key, or the header of an HCL block, or the name of an HCL attribute.
    let labels = |index: &usize| words(lines[*index].split([':', '=', '{']).next().unwrap_or_default());
    let path: Vec<_> = openers.iter().flat_map(labels).collect();
    Some(match path[..] {
        ["resource", kind, name, ..] => format!("{kind}.{name}"),
        [mode @ ("data" | "ephemeral" | "action" | "list"), kind, name, ..] => format!("{mode}.{kind}.{name}"),
        ["variable", name, ..] => format!("var.{name}"),
        ["locals", name, ..] => format!("local.{name}"),
        ["provider", name, ..] => {
            let is_array = is_json && lines[openers[2]].ends_with('[');
            let body = *openers.get(if is_json { 2 + usize::from(is_array) } else { 0 })?;
            let alias = alias(&lines, body).map(|alias| format!(".{alias}")).unwrap_or_default();
            format!("provider.{name}{alias}")
        }
        [keyword @ ("module" | "output" | "check"), name, ..] => format!("{keyword}.{name}"),
        _ => return None,
    })
}

/// The line at `index` and those that open something around it, outermost first.
fn openers(lines: &[&str], index: usize) -> Option<Vec<usize>> {
    let line = lines.get(index)?;
    let is_closer = line.trim_start().starts_with(['}', ']']);
    let mut depth = indent(line) + usize::from(is_closer);
    let mut openers = vec![index];
    for (index, line) in lines[..index].iter().enumerate().rev() {
        if indent(line) < depth && line.ends_with(['{', '[', '(']) {
            depth = indent(line);
            openers.push(index);
        }
    }
    openers.reverse();
    Some(openers)
}

fn alias<'a>(lines: &[&'a str], opener: usize) -> Option<&'a str> {
    let depth = indent(lines[opener]);
    let body = lines[opener + 1..].iter().take_while(|line| line.is_empty() || indent(line) > depth);
    body.filter(|line| indent(line) == depth + 2).find_map(|line| match words(line)[..] {
        ["alias", alias] => Some(alias),
        _ => None,
    })
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || "\":=,{}[]".contains(c)).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(text: &str) -> Vec<String> {
        (0..text.lines().count() + 2).map(|number| address_at(text, number).unwrap_or_default()).collect()
    }

    #[test]
    fn every_line_of_json_has_its_element() {
        let text = r#"{
  "locals": {
    "a-b": [
      1
    ]
  },
  "provider": {
    "p": [
      {},
      {
        "alias": "west"
      }
    ]
  },
  "resource": {
    "t": {
      "a": {
        "input": "${x}"
      },
      "b": {}
    }
  }
}"#;
        let found = addresses(text);
        assert_eq!(found[..7], ["", "", "", "local.a-b", "local.a-b", "local.a-b", ""]);
        assert_eq!(found[9..13], ["provider.p", "provider.p.west", "provider.p.west", "provider.p.west"]);
        assert_eq!(found[15..], ["", "", "t.a", "t.a", "t.a", "t.b", "", "", "", ""]);
    }

    #[test]
    fn every_line_of_hcl_has_its_element() {
        let text = "locals {\n  a = 1\n}\n\ndata \"t\" \"a\" {\n  b {\n  }\n}\nprovider \"p\" {\n  alias = \"x\"\n}";
        let found = addresses(text);
        assert_eq!(found[..5], ["", "", "local.a", "", ""]);
        assert_eq!(found[5..9], ["data.t.a"; 4]);
        assert_eq!(found[9..12], ["provider.p.x"; 3]);
    }
}
