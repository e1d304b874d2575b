use terrabind::prelude::*;

fn arguments(name: impl Arg<Token<String>>) -> List<Token<String>> {
    list!["--name", name]
    //~ E0277 have no common type
    //~ an `impl Arg` first needs `.to_token()`
    //~ `value!` builds a tree of mixed types
}

fn main() {
    let mut stack = Stack::new("example");
    stack.output("arguments", arguments("cat"));
}
