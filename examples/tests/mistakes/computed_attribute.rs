use terrabind::prelude::*;
use terrabind_tls::resource::PrivateKey;

fn main() {
    let mut stack = Stack::new("example");
    PrivateKey::new(&mut stack, "key", |k| k.algorithm("RSA").public_key_pem("mine"));
    //~ E0599 `public_key_pem`
}
