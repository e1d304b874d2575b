//! A self-signed certificate for a randomly named host, written to files. It applies with no account anywhere.

use terrabind::prelude::*;
use terrabind_local::resource::{File, SensitiveFile};
use terrabind_random::resource::Pet;
use terrabind_tls::resource::{PrivateKey, SelfSignedCert};

pub fn stack() -> Stack {
    let mut stack = Stack::new("certificate");
    let domain = stack.variable::<String>("domain", |v| v.default("example.com"));
    let pet = Pet::new(&mut stack, "host", |p| p.length(2));
    let host = template!("{}.{domain}", pet.id());

    let key = PrivateKey::new(&mut stack, "server", |k| k.algorithm("ECDSA").ecdsa_curve("P256"));
    let certificate = SelfSignedCert::new(&mut stack, "server", |c| {
        c.private_key_pem(key.private_key_pem())
            .subject(|s| s.common_name(&host))
            .dns_names([&host])
            .validity_period_hours(90 * 24)
            .allowed_uses(["digital_signature", "server_auth"])
    });

    SensitiveFile::new(&mut stack, "key", |f| f.filename("server.key").content(key.private_key_pem()));
    File::new(&mut stack, "certificate", |f| f.filename("server.crt").content(certificate.cert_pem()));
    // Only the token is interpolated: `${PORT}` is Rust text, and reaches the file as it stands.
    File::new(&mut stack, "settings", |f| {
        f.filename("server.env").content(template!("URL=https://{host}:${{PORT}}\n"))
    });

    stack.output("host", &host);
    stack.output("certificate", certificate.cert_pem());
    stack
}

fn main() -> terrabind::Result<()> {
    stack().synth("terraform.out/certificate")
}
