use terrabind::prelude::*;
use terrabind_tls::resource::PrivateKey;

fn main() {
    let mut stack = Stack::new("example");
    PrivateKey::new(&mut stack, "key", |k| k.rsa_bits(4096));
    //~ E0277 missing required argument `algorithm`
}
