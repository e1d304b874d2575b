//! Twenty stacks that do not depend on each other, each with a provider and a few resources.

use terrabind::prelude::*;
use terrabind_random::resource::Pet;

fn main() -> terrabind::Result<()> {
    let stacks = (1..=20).map(|number| {
        let mut stack = Stack::new(format!("stack{number}"));
        let pets = Pet::count(&mut stack, "pets", 3, |p, _| p.length(2));
        stack.output("first", pets.get(0).id());
        stack
    });
    App::new(stacks).synth("terraform.out")
}
