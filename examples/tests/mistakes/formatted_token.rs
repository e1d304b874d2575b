use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    let name = Pet::new(&mut stack, "host", |p| p).id();
    stack.output("host", format!("{name}.example.com"));
    //~ E0277 a token has no text until the engine runs
    //~ write `template!` in place of `format!`
}
