//! Which features of the language each engine has, and from which version. A feature that Terraform 1.5 had and that
//! both engines still have is not listed.

use self::Support::{Before, No, Since};
use crate::engine::{Engine, EngineVersion, Version};

/// The minor versions of 1.x in which an engine has a feature.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Support {
    No,
    Since(u16),
    Before(u16),
}

macro_rules! table {
    ($($feature:ident: $terraform:expr, $opentofu:expr, $what:literal $(, functions $($function:literal)|+)?;)*) => {
        /// A part of the language that some version of an engine lacks.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Feature {
            $($feature),*
        }

        /// One row for each feature, in the order of the enum: Terraform's support, OpenTofu's support, and the
        /// feature's name in messages.
        const TABLE: &[(Support, Support, &str)] = &[$(($terraform, $opentofu, $what)),*];

        impl Feature {
            /// The feature that the language's function `name` belongs to, unless every engine has the function.
            pub fn of_function(name: &str) -> Option<Self> {
                match name {
                    $($($($function)|+ => Some(Self::$feature),)?)*
                    _ => None,
                }
            }
        }
    };
}

table! {
    Actions:            Since(14), No,         "`action` blocks and their triggers";
    DestroyEvents:      Since(16), No,         "a trigger's events before and after a destroy";
    OnFailure:          Since(16), No,         "a trigger's `on_failure`";
    SelfInTrigger:      Since(16), No,         "`self` in a trigger's condition";
    Caller:             Since(16), No,         "`caller`";
    Queries:            Since(14), No,         "`list` blocks";
    Store:              Since(16), No,         "`store` in `terraform_data`";
    Destroy:            Since(16), Since(12),  "a resource's `lifecycle.destroy`";
    ComputedGuard:      No,        Since(12),  "a token in `prevent_destroy`";
    Enabled:            No,        Since(11),  "`lifecycle.enabled`";
    Ephemeral:          Since(10), Since(11),  "ephemeral resources and values", functions "ephemeralasnull";
    Constant:           Since(15), Since(12),  "a variable's `const`";
    Deprecated:         Since(15), Since(10),  "`deprecated` on a variable or an output";
    NestedDeprecations: Since(15), No,         "`ignore_nested_deprecations`";
    WideValidation:     Since(9),  Since(9),   "validations that read more than their variable";
    OutputType:         Since(15), No,         "an output's `type`";
    ImportEach:         Since(7),  Since(7),   "an import's `for_each`";
    ImportIdentity:     Since(12), Since(12),  "import by identity";
    Removed:            Since(7),  Since(10),  "`removed` blocks with a `lifecycle`";
    RemovedProvisioner: Since(9),  Since(10),  "provisioners in `removed`";
    RemovedConnection:  Since(9),  No,         "`connection` in `removed`";
    Winrm:              Since(0),  Before(13), "connections of the type `winrm`";
    ProviderEach:       No,        Since(9),   "a provider's `for_each`";
    ComputedSource:     Since(15), Since(8),   "tokens in a module's source or version";
    ComputedBackend:    No,        Since(8),   "tokens in a backend";
    Encryption:         No,        Since(7),   "`encryption`";
    Language:           No,        Since(12),  "`language` blocks";
    ProviderFunctions:  Since(8),  Since(7),   "providers' functions";
    IsSensitive:        Since(8),  Since(7),   "the function `issensitive`", functions "issensitive";
    TemplateString:     Since(9),  Since(7),   "the function `templatestring`", functions "templatestring";
    Convert:            Since(15), Since(13),  "the function `convert`", functions "convert";
    Decoders:           No,        Since(7),   "the functions `base64gunzip`, `cidrcontains` and `urldecode`",
        functions "base64gunzip" | "cidrcontains" | "urldecode";
    Assumptions:        No,        Since(13),  "the `assume…` functions",
        functions "assumeequal" | "assumenotnull" | "assumestringprefix"
            | "assumelistlength" | "assumelistlengthmin" | "assumelistlengthmax"
            | "assumesetlength" | "assumesetlengthmin" | "assumesetlengthmax"
            | "assumemaplength" | "assumemaplengthmin" | "assumemaplengthmax";
}

impl Feature {
    /// Says why `target` cannot run a stack that uses the feature, if it cannot.
    pub fn refusal(self, target: EngineVersion) -> Option<String> {
        let (terraform, opentofu, what) = TABLE[self as usize];
        let (engine, (support, other)) = match target.engine {
            Engine::Terraform => (target.engine, (terraform, Engine::OpenTofu)),
            Engine::OpenTofu => (target.engine, (opentofu, Engine::Terraform)),
        };
        let reason = match (support, target.version) {
            (No, _) => format!("only {other} has {what}"),
            (Since(minor), Some(version)) if version < Version(1, minor) => {
                format!("this needs {engine} 1.{minor}, which added {what}")
            }
            (Before(minor), Some(version)) if version >= Version(1, minor) => {
                format!("{engine} 1.{minor} removed {what}")
            }
            _ => return None,
        };
        Some(format!("{reason}, but the stack targets {target}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_same_table() {
        let cell = |support| match support {
            No => "no".to_owned(),
            Since(0) => "all".to_owned(),
            Since(minor) => format!("1.{minor}"),
            Before(minor) => format!("before 1.{minor}"),
        };
        let row = |&(terraform, opentofu, what)| format!("| {what} | {} | {} |\n", cell(terraform), cell(opentofu));
        let rows = String::from_iter(TABLE.iter().map(row));
        assert!(include_str!("../../../docs/reference/engines.md").contains(&format!("--- |\n{rows}\n")), "{rows}");
    }

    #[test]
    fn the_functions_are_those_that_the_engines_list() {
        let dumps = [
            (Engine::Terraform.version(1, 15), include_str!("../../../schemas/functions/terraform.json")),
            (Engine::OpenTofu.version(1, 11), include_str!("../../../schemas/functions/opentofu.json")),
        ];
        let calls = include_str!("../../src/functions/mod.rs").split("Call::builtin(\"").skip(1);
        let names = Vec::from_iter(calls.filter_map(|call| call.split('"').next()));
        assert!(names.len() > 100);
        for (target, dump) in dumps {
            let dump: serde_json::Value = serde_json::from_str(dump).unwrap();
            for name in &names {
                let refusal = Feature::of_function(name).and_then(|feature| feature.refusal(target));
                assert_eq!(refusal.is_none(), dump["function_signatures"].get(name).is_some(), "{name} in {target}");
            }
        }
    }
}
