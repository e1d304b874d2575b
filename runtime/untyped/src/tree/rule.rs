//! The rules of a provider's validation, as data in the member tables.

use super::pattern::Pattern;

/// A rule of a member. If the member is a collection, a rule about values applies to each of its items.
#[derive(Clone, Copy)]
pub enum Rule {
    /// One of these texts.
    Values(&'static [&'static str]),
    /// One of these texts, whatever the case of its letters.
    ValuesInAnyCase(&'static [&'static str]),
    /// One of these numbers.
    Numbers(&'static [f64]),
    /// A number within these bounds, which may be infinite.
    Range(f64, f64),
    /// A text with at least and at most so many characters. A maximum of zero means no limit.
    Length(usize, usize),
    /// None of these characters.
    Without(&'static str),
    /// A text of this form.
    Is(Format),
    /// At least one of these rules holds.
    AnyOf(&'static [Rule]),
    /// The empty text passes, whatever the member's other rules say.
    MayBeEmpty,
    /// At most one of these members is set. Each is a dotted path from the block whose table has the rule.
    AtMostOne(&'static [&'static str]),
    /// If the member at the first path is set, one of the other paths must be set too. If the first path is the empty
    /// string, one of the others must always be set.
    Needs(&'static str, &'static [&'static str]),
    /// Further rules for the named member of this block. They apply only here, and not in the other places that share
    /// the block's table.
    Within(&'static str, &'static [Rule]),
    /// Synthesis writes this text, such as a document's `kind`.
    Always(&'static str),
    /// A whole number that fits in a signed integer of so many bits. Zero bits means no limit.
    Whole(u8),
    /// A number greater than this.
    Above(f64),
    /// A number less than this.
    Below(f64),
    /// A multiple of this number.
    MultipleOf(f64),
    /// Only this bool.
    Flag(bool),
    /// A text in which the expression finds a match. The first field is the expression as the schema has it.
    Matches(&'static str, &'static Pattern),
    /// The member as a whole has one of these types. Each type is spelt as in a message, such as `a list`.
    Types(&'static [&'static str]),
    /// The member as a whole has at least and at most so many items.
    Count(usize, usize),
    /// No two items of the member have the same values under these keys. Without keys, no two are equal.
    Unique(&'static [&'static str]),
    /// The schema requires the member, but with an exception. If its setter is required, null counts as a value. If its
    /// setter is optional, the member may be left out.
    Nullable,
    /// The API server allows the member, but `kubernetes_manifest` refuses it, since the schema does not list it.
    Unlisted,
    /// The API server does not store the member if it is false, zero or empty.
    OmitsZero,
    /// The whole document obeys this flattened JSON Schema, which has these patterns.
    Schema(&'static str, &'static [Option<Pattern>]),
}

/// A form of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// An Amazon Resource Name.
    Arn,
    /// Bytes in Base64.
    Base64,
    /// An IP address and the length of a prefix.
    Cidr,
    /// Like `Cidr`, but with no bit of the address set after the prefix.
    Network,
    /// A duration as Go reads it.
    Duration,
    /// A whole number.
    Integer,
    /// An IP address.
    Ip,
    /// A JSON document.
    Json,
    /// A quantity of Kubernetes.
    Quantity,
    /// A time as in RFC 3339.
    Timestamp,
    /// A URL with a host.
    Url,
    /// A UUID with its hyphens.
    Uuid,
    /// Text that starts with this prefix, in upper or lower case.
    Prefixed(&'static str),
    /// A path with at least one `/`.
    Path,
    /// A path like one of these, where `*` is any one segment.
    ResourceId(&'static [&'static str]),
}
