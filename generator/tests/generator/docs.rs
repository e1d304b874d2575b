//! `terrabind add --docs`, with a repository that the test makes.
#![cfg(unix)]

use std::process::Command;

use crate::add::{add, project};
use crate::support::Sandbox;

const SERVER: &str = "generated/p/src/resource/server.rs";

fn server_page(size: &str) -> String {
    format!(
        "# p_server\n\nRuns a <b>server</b> for [you].\n\n## Arguments Reference\n\n\
         * `size` - (Optional) Its size. Defaults to `{size}`.\n\n\
         A `nic` block supports the following:\n\n* `net` - (Optional) The server's network.\n\n\
         ## Import\n\n```shell\nterraform import p_server.example servers/1\n```\n"
    )
}

/// A project, and in `pages/` a repository with the tags of both versions, whose work tree has moved on.
fn documented() -> Sandbox {
    let sandbox = project();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments.split(' '));
        let output = git.current_dir(sandbox.path("pages")).env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    sandbox.write(
        "pages/docs/resources/p_worker.md",
        "## Schema\n\n### Nested Schema for `nic`\n\n- `net` (String) Its own.",
    );
    git("init --quiet");
    for (tag, size) in [("v1.0.0", "1"), ("2.0.0", "2")] {
        sandbox.write("pages/website/docs/r/server.html.markdown", server_page(size));
        ["add .", "commit --quiet -m pages", &format!("tag {tag}")].into_iter().for_each(git);
    }
    git("clone --quiet --bare . ../untagged.git --no-tags");
    let utf16 = format!("\u{feff}{}", server_page("3").replace('\n', "\r\n"));
    sandbox.write(
        "pages/website/docs/r/server.html.markdown",
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    sandbox
}

fn url(sandbox: &Sandbox, path: &str) -> String {
    format!("file://{}", sandbox.path(path).display())
}

#[track_caller]
fn assert_has(sandbox: &Sandbox, path: &str, parts: &[&str]) {
    let text = sandbox.read(path);
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[test]
fn the_pages_of_the_version_reach_the_crate_and_follow_an_upgrade() {
    let (sandbox, plain) = (documented(), project());
    let url = url(&sandbox, "pages");
    add(&sandbox, &format!("acme/p@1.0.0 --docs {url}")).succeeds().says("2 of 3 types have a page").says("at v1.0.0");
    assert_has(&sandbox, "terrabind.toml", &[&format!("docs = \"schemas/p.docs.json\"\ndocs_from = \"{url}\"\n")]);
    let expected = [
        "/// Runs a \\<b>server\\</b> for \\[you\\].\n///\n/// Import it by an id such as `servers/1`.",
        "/acme/p/1.0.0/docs/resources/server)\n#[doc(alias = \"p_server\")]\npub struct Server",
        "/// Its size. Defaults to `1`.\n\t///\n\t/// Optional.\n\t#[track_caller]\n\tpub fn size",
        "has [`terrabind::MetaArguments`].\nimpl<R0> ServerConfig",
        "/// In `p_server.nic`:\n\t/// The server's network.",
        "/// In `p_worker.nic`:\n\t/// Its own.",
    ];
    assert_has(&sandbox, SERVER, &expected);
    assert_has(&sandbox, "generated/p/src/resource/worker.rs", &["/docs/resources/p_worker)"]);
    assert!(!sandbox.read("generated/p/src/resource/gone.rs").contains("https://"));

    add(&plain, "acme/p@1.0.0").succeeds().says("describes only 0%").says("terrabind add p@1.0.0 --docs");
    let code = |sandbox: &Sandbox| {
        let files = sandbox.tree("generated/p/src").into_values().map(|file| String::from_utf8(file).unwrap());
        let text: String = files.collect();
        Vec::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("///")).map(str::to_owned))
    };
    assert_eq!(code(&sandbox), code(&plain));

    add(&sandbox, "p").succeeds().says("removed types: p_gone").says("at 2.0.0");
    assert_has(&sandbox, SERVER, &["Defaults to `2`."]);
    add(&sandbox, "p --docs ../pages").succeeds().says("./pages as it is, which must be at version 2.0.0");
    assert_has(&sandbox, SERVER, &["Defaults to `3`."]);

    std::fs::remove_dir_all(sandbox.path("pages")).unwrap();
    sandbox.run("generate --check").succeeds();
    add(&sandbox, "p --include p_server").succeeds();
    assert_has(&sandbox, SERVER, &["Defaults to `3`."]);
    add(&sandbox, "p --no-docs").succeeds().says("no longer uses schemas/p.docs.json");
    assert!(!sandbox.read(SERVER).contains("Defaults to") && !sandbox.read("terrabind.toml").contains("docs_from"));
}

#[test]
fn a_bare_option_takes_the_public_repository() {
    let (sandbox, public) = (documented(), "https://github.com/acme/terraform-provider-p");
    let settings =
        format!("[url {:?}]\ninsteadOf = {public}\n[protocol \"https\"]\nallow = never\n", url(&sandbox, "pages"));
    sandbox.write("gitconfig", settings);
    let mut command = Command::new(env!("CARGO_BIN_EXE_terrabind"));
    command.args(["add", "acme/p", "--docs", "--engine", "bin/engine"]).current_dir(sandbox.path(""));
    let output = command.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_has(&sandbox, "terrabind.toml", &[&format!("docs_from = {public:?}")]);
    assert_has(&sandbox, SERVER, &["Defaults to `2`."]);
}

#[test]
fn a_source_without_the_pages_changes_nothing() {
    let sandbox = documented();
    add(&sandbox, "acme/p@1.0.0").succeeds();
    let before = sandbox.tree("");
    for (source, message) in [
        ("../untagged.git", "it has no tag v2.0.0, nor 2.0.0"),
        (&url(&sandbox, "absent"), "git says:"),
        ("../absent", "there is no such folder"),
        ("../schemas", "no page in its docs/ or website/docs/ is about a type of acme/p"),
        ("file://me:secret@/pages", "`the URL` is not"),
        ("none://me:secret@host/pages", "`none://***@host/pages` is not"),
    ] {
        add(&sandbox, &format!("p --docs {source}")).exits(1).says(message).says("--no-docs");
        assert!(sandbox.tree("") == before, "{source}");
    }
    add(&sandbox, "../pages --docs ../pages").exits(1).says("a module's own files describe it");
}

#[test]
fn a_file_that_does_not_fit_is_refused_and_then_repaired() {
    let sandbox = documented();
    add(&sandbox, "acme/p@1.0.0 --docs ../pages").succeeds();
    let (saved, generated) = (sandbox.read("schemas/p.docs.json"), sandbox.tree("generated"));
    for (content, message) in [
        (&saved[..saved.len() / 2], "the file is truncated"),
        ("{ \"format\": 2, \"types\": 1 }", "it has format 2"),
        ("[]", "not the documentation that terrabind saves"),
        (&saved.replace("1.0.0", "2.0.0"), "it documents version 2.0.0, not 1.0.0"),
        (&saved.replace("acme/p", "acme/q"), "it documents acme/q, not acme/p"),
    ] {
        sandbox.write("schemas/p.docs.json", content);
        sandbox.run("generate").exits(1).says("p.docs.json: ").says(message).says("`terrabind add p@1.0.0`");
        assert!(sandbox.tree("generated") == generated);
    }
    add(&sandbox, "p@1.0.0").succeeds();
    assert_eq!(sandbox.read("schemas/p.docs.json"), saved);
}
