//! `--help` and completions.

use crate::support::Sandbox;

#[test]
fn every_command_has_an_example_and_is_completed() {
    let sandbox = Sandbox::new();
    let overview = sandbox.run("--help").succeeds().printed;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.contains(&"apply"), "{overview}");

    let scripts = ["bash", "zsh", "fish", "powershell"].map(|it| sandbox.run(&format!("completions {it}")).printed);
    for command in commands {
        let help = sandbox.run(&format!("{command} --help")).succeeds().printed;
        let examples = help.split_once("Examples:\n").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("terrabind {command}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}
