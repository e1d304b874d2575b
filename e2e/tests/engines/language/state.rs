//! Deployed values are read through the getters that configured them.

use std::collections::BTreeMap;

use serde_json::json;
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;
use terrabind_e2e::Project;
use terrabind_local::resource::File;
use terrabind_tls::data::Certificate;
use terrabind_tls::resource::{PrivateKey, SelfSignedCert};

#[test]
fn getters_read_what_was_deployed() -> terrabind::Result<()> {
    let mut stack = Stack::new("state");
    let key = PrivateKey::new(&mut stack, "key", |k| k.algorithm("ED25519"));
    let signed = SelfSignedCert::new(&mut stack, "signed", |c| {
        c.private_key_pem(key.private_key_pem())
            .validity_period_hours(1)
            .allowed_uses(["server_auth"])
            .subject(|s| s.common_name("shop").street_address(["a", "b"]))
    });
    let parsed = Certificate::new(&mut stack, "parsed", |c| c.content(signed.cert_pem()));
    let counted = TerraformData::count(&mut stack, "counted", 11, |d, index| d.input(index));
    let none = TerraformData::count(&mut stack, "none", 0, |d, _| d);
    let exact = TerraformData::new(&mut stack, "exact", |d| d.input(value!({ "id": u64::MAX, "ratio": 0.1 })));
    let files = File::for_each(&mut stack, "files", ["a", "b"], |f, each| f.filename(each.key()).content("text"));
    let label = stack.local("label", template!("{}!", key.algorithm()));
    stack.output("names", files.keys());

    for project in Project::on_each_engine() {
        let before = State::from_json(&stack, project.synth(&stack).state())?;
        assert_eq!(before.get(&key.algorithm())?, None);

        let state = State::from_json(&stack, project.apply().state())?;
        assert!(state.get(&key.private_key_pem())?.unwrap().starts_with("-----BEGIN PRIVATE KEY-----"));
        assert_eq!(state.get(&signed.subject().get(0).street_address())?.unwrap(), ["a", "b"]);
        assert_eq!(state.get(&signed.subject().get(0).country())?, None);
        assert_eq!(state.get(&signed.is_ca_certificate())?, Some(false));
        let subjects = state.get(&parsed.certificates().map(|certificate| certificate.subject()))?.unwrap();
        assert!(matches!(&subjects[..], [subject] if subject.starts_with("CN=shop")), "{subjects:?}");
        assert_eq!(json!(state.get(&counted.map(|one| one.output()))?), json!(Vec::from_iter(0..11)));
        assert_eq!(state.get(&counted.get(11).id())?, None);
        assert_eq!(state.get(&none.length())?, Some(0.into()));
        assert_eq!(state.get(&exact.output())?, Some(json!({ "id": u64::MAX, "ratio": 0.1 })));
        assert_eq!(state.get(&files.get("b").content())?, Some(project.read("b")));
        let names = BTreeMap::from(["a", "b"].map(|name| (name.to_owned(), name.to_owned())));
        assert_eq!(state.get(&files.map(|_, file| file.filename()))?, Some(names));
        assert_eq!(state.get(&label)?.unwrap(), "ED25519!");
        assert_eq!(state.output::<Vec<String>>("names")?.unwrap(), ["a", "b"]);
    }
    Ok(())
}
