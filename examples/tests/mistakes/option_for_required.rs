use terrabind::prelude::*;
use terrabind_tls::resource::PrivateKey;

fn main() {
    let mut stack = Stack::new("example");
    let algorithm = std::env::var("ALGORITHM").ok();
    PrivateKey::new(&mut stack, "key", |k| k.algorithm(algorithm));
    //~ E0277 this argument needs a value, but `None` or `Null` could be given
    //~ unwrap the option, or give a default
}
