use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() {
    let mut stack = Stack::new("example");
    let name = Pet::new(&mut stack, "host", |p| p).id();
    if name == "" {
    //~ E0369 Token<String>
        stack.output("nameless", true);
    }
}
