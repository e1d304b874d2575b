//! The member tables of the language's own blocks.

use crate::features::Feature;
use crate::tree::member::Nesting::Nested;
use crate::tree::member::Section::{Leading, Trailing};
use crate::tree::member::Syntax::{Address, Backend, Bare, Literal, OwnPath};
use crate::tree::member::{Member, Members, optional, required};

/// The name by which an action reads the resource that has triggered it.
pub const CALLER: &str = "caller";

const COUNT: Member = optional("count").within(Leading);
const FOR_EACH: Member = optional("for_each").within(Leading);
const PROVIDER: Member = optional("provider").read_as(Address).within(Leading);
const DEPENDS_ON: Member = optional("depends_on").list().read_as(Address);
const CONNECTION: Member = optional("connection").block_of(&[]).with_self();
const PROVISIONERS: Member = optional("provisioner").list().map().block_of(PROVISIONER).with_self();
const EPHEMERAL: Member = optional("ephemeral").read_as(Literal).needing(Feature::Ephemeral);
const DEPRECATED: Member = optional("deprecated").read_as(Literal).needing(Feature::Deprecated);
const PRECONDITION: Member = optional("precondition").list().block_of(CONDITION);

pub const RESOURCE_META: Members = &[
    COUNT,
    FOR_EACH,
    PROVIDER,
    CONNECTION.within(Trailing),
    PROVISIONERS.within(Trailing),
    optional("lifecycle").block_of(LIFECYCLE).within(Trailing),
    DEPENDS_ON.within(Trailing),
];

pub const QUERY_META: Members =
    &[COUNT, FOR_EACH, PROVIDER, optional("include_resource").within(Leading), optional("limit").within(Leading)];

pub const MODULE_META: Members = &[
    optional("source").within(Leading),
    optional("version").within(Leading),
    optional("ignore_nested_deprecations").read_as(Literal).within(Leading).needing(Feature::NestedDeprecations),
    COUNT,
    FOR_EACH,
    optional("providers").map().read_as(Address).within(Trailing),
    optional("lifecycle").block_of(LIFECYCLE).within(Trailing),
    DEPENDS_ON.within(Trailing),
];

pub const PROVIDER_META: Members =
    &[optional("alias").read_as(Literal).within(Leading), FOR_EACH.needing(Feature::ProviderEach)];

pub const LIFECYCLE: Members = &[
    optional("create_before_destroy").read_as(Literal),
    optional("prevent_destroy"),
    optional("destroy").read_as(Literal).needing(Feature::Destroy),
    optional("ignore_changes").list().read_as(OwnPath),
    optional("replace_triggered_by").list().read_as(Address),
    optional("enabled").needing(Feature::Enabled),
    PRECONDITION,
    optional("postcondition").list().block_of(CONDITION).with_self(),
    optional("action_trigger").list().block_of(ACTION_TRIGGER).needing(Feature::Actions),
];

pub const CONDITION: Members = &[required("condition"), required("error_message")];

pub const ACTION_TRIGGER: Members = &[
    required("events").list().read_as(Bare),
    required("actions").list().read_as(Address),
    optional("condition").with_self(),
    optional("on_failure").read_as(Bare).needing(Feature::OnFailure),
];

pub const PROVISIONER: Members = &[optional("when").read_as(Bare), optional("on_failure").read_as(Bare), CONNECTION];

pub const VARIABLE: Members = &[
    optional("type").read_as(Bare),
    optional("description").read_as(Literal),
    optional("default").read_as(Literal),
    optional("sensitive").read_as(Literal),
    optional("nullable").read_as(Literal),
    EPHEMERAL,
    DEPRECATED,
    optional("const").read_as(Literal).needing(Feature::Constant),
    optional("validation").list().block_of(CONDITION),
];

pub const LOCAL: Members = &[optional("value")];

pub const OUTPUT: Members = &[
    optional("value"),
    optional("type").read_as(Bare).needing(Feature::OutputType),
    optional("description").read_as(Literal),
    optional("sensitive").read_as(Literal),
    EPHEMERAL,
    DEPRECATED,
    PRECONDITION,
    DEPENDS_ON,
];

pub const CHECK: Members = &[required("assert").list().block_of(CONDITION)];

pub const IMPORT: Members = &[
    optional("for_each").needing(Feature::ImportEach),
    required("to").read_as(Address),
    optional("id"),
    optional("identity").holding(Nested, &[]).needing(Feature::ImportIdentity),
    optional("provider").read_as(Address),
];

pub const MOVED: Members = &[required("from").read_as(Address), required("to").read_as(Address)];

pub const REMOVED: Members = &[
    required("from").read_as(Address),
    required("lifecycle").block_of(REMOVED_LIFECYCLE),
    CONNECTION.needing(Feature::RemovedConnection),
    PROVISIONERS.needing(Feature::RemovedProvisioner),
];

pub const REMOVED_LIFECYCLE: Members = &[required("destroy").read_as(Literal)];

pub const TERRAFORM: Members = &[
    optional("required_version").read_as(Literal),
    optional("required_providers").block_of(&[]).read_as(Literal),
    optional("backend").map().block_of(&[]).read_as(Backend),
    optional("cloud").block_of(&[]).read_as(Backend),
    optional("encryption").block_of(ENCRYPTION).needing(Feature::Encryption),
    optional("provider_meta").map().block_of(&[]),
    optional("experiments").list().read_as(Address),
    optional("language").read_as(Bare),
];

pub const LANGUAGE: Members =
    &[optional("edition").read_as(Bare), optional("compatible_with").block_of(&[]).read_as(Literal)];

/// An entry of `required_providers`.
pub const REQUIREMENT: &Member = &optional("").holding(
    Nested,
    &[optional("source"), optional("version"), optional("configuration_aliases").list().read_as(Address)],
);

pub const ENCRYPTION: Members = &[
    optional("key_provider").list().map().map().block_of(&[]),
    optional("method").list().map().map().block_of(&[]),
    optional("state").block_of(ENCRYPTION_TARGET),
    optional("plan").block_of(ENCRYPTION_TARGET),
    optional("remote_state_data_sources").block_of(ENCRYPTED_REMOTE_STATES),
];

/// The settings of key providers that are not ordinary attributes.
pub const KEY_PROVIDER: Members =
    &[optional("encrypted_metadata_alias").read_as(Literal), optional("endpoints").block_of(&[])];

const METHOD: Member = required("method").read_as(Bare);

pub const ENCRYPTION_TARGET: Members =
    &[METHOD, optional("enforced").read_as(Literal), optional("fallback").block_of(&[METHOD])];

pub const ENCRYPTED_REMOTE_STATES: Members = &[
    optional("default").block_of(ENCRYPTION_TARGET),
    optional("remote_state_data_source").map().block_of(ENCRYPTION_TARGET),
];

/// A name for an element that terrabind declares by itself: the words of `label`, and a hash of `identity`.
pub fn generated_name(label: &str, identity: &str) -> String {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let fnv = identity.bytes().fold(0x811c_9dc5, step);
    let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    format!("terrabind_{}_{fnv:08x}", words.collect::<Vec<_>>().join("_"))
}
