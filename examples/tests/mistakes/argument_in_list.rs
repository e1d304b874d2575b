use terrabind::prelude::*;

fn arguments(name: impl Arg<Token<String>>) -> List<Token<String>> {
    list!["--name", name]
}

fn main() {
    let mut stack = Stack::new("example");
    stack.output("arguments", arguments("cat"));
}
