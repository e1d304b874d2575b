//! Makes the stacks that `stacks.json` describes. It uses only what the first release has.

use serde_json::Value;
use terrabind::backend::{Http, Local};
use terrabind::builtin::resource::TerraformData;
use terrabind::prelude::*;

fn main() -> terrabind::Result<()> {
    // It stands in for cargo, which the command first asks where it builds.
    if std::env::args().nth(1).as_deref() == Some("metadata") {
        println!(r#"{{"workspace_root": ".", "target_directory": "target"}}"#);
        return Ok(());
    }
    let Ok(json) = std::fs::read("stacks.json") else { return Ok(()) };
    let (mut stacks, mut offers) = (Vec::new(), Vec::<(String, Token<Dynamic>, Token<String>)>::new());
    for wish in serde_json::from_slice::<Vec<Value>>(&json).unwrap() {
        let text = |key: &str| wish[key].as_str().unwrap();
        let list = |key: &str| wish[key].as_array().into_iter().flatten();
        let mut stack = Stack::new(text("name"));
        match text("place") {
            url if url.starts_with("http") => {
                stack.backend(Http::new().address(url).lock_address(url).unlock_address(url))
            }
            path => stack.backend(Local::new().path(path)),
        }
        let (owner, is_guarded) = (text("owner"), wish["is_guarded"] == true);
        stack.scope(text("scope"), |stack| {
            TerraformData::new(stack, "disk", |d| d.input(owner).prevent_destroy(is_guarded))
        });
        for moved in list("moved") {
            stack.moved(moved[0].as_str().unwrap(), moved[1].as_str().unwrap());
        }

        let password = stack.variable::<String>("password", |v| v.sensitive(true));
        for (source, value, secret) in offers.iter().filter(|it| list("reads").any(|read| *read == it.0)) {
            let value = functions::try_(list![value.clone().cast::<String>(), "fallback"]);
            TerraformData::new(&mut stack, format!("copy_of_{source}"), |d| {
                d.input(owner).triggers_replace(list![value, secret.clone()])
            });
            if wish["misuses_secrets"] == true {
                stack.output(format!("number_of_{source}"), secret.clone().cast::<Number>());
            }
        }
        let value = TerraformData::new(&mut stack, "value", |d| d.input(format!("{owner} {}", wish["version"])));
        offers.push((owner.to_owned(), value.output(), Token::clone(&password)));
        stacks.push(stack);
    }
    App::new(stacks).synth(std::env::var("OUTPUT").unwrap_or("terraform.out".into()))
}
