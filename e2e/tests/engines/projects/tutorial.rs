//! The manual's tutorial, run from its own text.

use std::fs;

use terrabind_e2e::{Engine, Project, repository};

use super::installed::{Installed, build_apart};

/// The reader's answers and identity, and the third-party versions that are built already.
const READER: &str = r#"
export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=a GIT_COMMITTER_NAME=a EMAIL=a@example.com
terrabind() {
    [ -e Cargo.lock ] || cp "$LOCK_FILE" .
    yes yes | command terrabind "$@"
}
"#;

/// Each shell block as it is, and each other block written to the file that is named above it.
fn script(page: &str) -> String {
    let parts = Vec::from_iter(page.split("```"));
    let step = |pair: &[&str]| match pair[1].split_once('\n').unwrap() {
        ("sh", commands) => commands.replace(" && ", "\n"),
        (_, content) => {
            let file = pair[0].trim_end().strip_suffix("`:").unwrap().rsplit_once('`').unwrap().1;
            format!("cat > {file} <<'END'\n{content}END\n")
        }
    };
    parts.chunks_exact(2).map(step).collect()
}

#[test]
fn the_tutorial_does_what_it_says() {
    let project = Project::on(Engine::OpenTofu).env("LOCK_FILE", repository("Cargo.lock"));
    build_apart(&project, 1);
    let script = script(&fs::read_to_string(repository("docs/tutorial.md")).unwrap());
    let printed = Installed::from_git().shell(&project, &format!("{READER}{script}")).succeeds().printed;

    assert_eq!(printed.matches("test tests::two_sites_fit_into_one_stack ... ok").count(), 2, "{printed}");
    assert_eq!(printed.lines().filter(|line| line.starts_with("Welcome, says web-")).count(), 3, "{printed}");
    let summary = project.read("plans/summary.md");
    assert!(summary.contains("| `production` | 2 | 0 | 0 | 0 |"), "{summary}");
    assert!(printed.contains("8 destroyed"), "{printed}");
}
