//! Checks that a stack and its modules take each provider from the same registry.
//!
//! Bindings name their provider with a registry's host, and a module's `hashicorp/aws` means the registry of the engine
//! that runs. If the two differ, the module gets neither the stack's region and account nor its version.

use crate::report::{Error, Result, shell_word};

/// Terraform's and OpenTofu's.
pub const REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];

/// `required` has the provider sources that the stack names, except those for which it allows `OtherRegistry`.
/// `installed` has the sources in its lock file.
pub fn check(stack: &str, required: &[&String], installed: &[String]) -> Result<()> {
    let short = |source: &str| REGISTRIES.iter().find_map(|host| source.strip_prefix(host)).map(str::to_lowercase);
    for own in required {
        let Some(name) = short(own) else { continue };
        let is_twin = |other: &&String| {
            short(other).as_ref() == Some(&name) && !required.iter().any(|it| it.eq_ignore_ascii_case(other))
        };
        if let Some(other) = installed.iter().find(is_twin) {
            let address = format!("terraform.required_providers.{}", name.rsplit('/').next().unwrap_or_default());
            let engine = if own.starts_with(REGISTRIES[0]) { "terraform" } else { "tofu" };
            return Err(Error::refused(format!(
                "the stack {stack:?} uses {own}, but a module of it uses {other}, which gets neither the stack's \
                 configuration nor its version.\n\
                 If the project is meant for {engine}, pass --engine {engine} or set TERRABIND_ENGINE.\n\
                 To make them one provider, write `stack.override_path(\"{address}.source\", {name:?})`, and read the \
                 next plan: the module's resources then get the stack's region and account.\n\
                 If that module is gone, and its provider is left in the state, run \
                 `terrabind exec {} -- state replace-provider {other} {own}`.\n\
                 To keep both, write `stack.allow_warning(WarningKind::OtherRegistry, {address:?})`",
                shell_word(stack)
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_twin_that_the_stack_does_not_name_is_refused() {
        let [terraform, tofu] = REGISTRIES.map(|host| format!("{host}hashicorp/aws"));
        let (both, other) = ([terraform.clone(), tofu.clone()], format!("{}hashicorp/tls", REGISTRIES[1]));
        let refusal = check("shop", &[&terraform], &both).unwrap_err().to_string();
        assert!(refusal.contains(r#"override_path("terraform.required_providers.aws.source", "hashicorp/aws")"#));
        assert!(check("shop", &[&terraform, &tofu], &both).is_ok());
        assert!(check("shop", &[&"hashicorp/aws".to_owned()], &both).is_ok());
        assert!(check("shop", &[&terraform], &[terraform.clone(), other]).is_ok());
    }
}
