//! What synthesis finds wrong or suspicious, said with the place in the user's program.

use std::fmt;
use std::panic::Location;

use crate::tree::body::Site;

/// Whether a [`Finding`] stops the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// It is likely a mistake. `synth` prints it and goes on.
    Warning,
    /// It fails `synth`, `to_json`, `to_hcl` and the assertions.
    Error,
}

/// What a [`Finding`] is about. A stack can allow every kind but `Invalid`, with `allow_warning`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The program cannot be written as a configuration, or one of its own validations has failed.
    Invalid,
    /// An `override_path` names a block that does not exist, but that resembles an existing block.
    UnmatchedOverride,
    /// The target of a `moved_scope` holds no resource or module, or the old address of a `moved` has a type that may
    /// not exist.
    UnmatchedMove,
    /// A `moved_from` would take an object from an encrypted state to one that is not.
    UnencryptedMove,
    /// Two stacks have the same backend block.
    SharedState,
    /// A stack of an app stays directly in the output folder rather than in `stacks/NAME`, since it once ran there on
    /// its own.
    StackInRoot,
    /// A file that `copy_files` copied no longer has an original. Synthesis did not delete the copy, since someone has
    /// changed it.
    LeftoverCopy,
    /// A function reads a path that is in the project, but not in the output folder, where the engine runs.
    FileNotInOutput,
    /// A string holds `${..}` around an element's address. It stays text, and does not become that element's value.
    PastedReference,
    /// A local module is outside the folder that is uploaded for a remote run.
    ModuleNotUploaded,
    /// A provider comes from the other engine's registry. A module that names the provider without a host therefore
    /// gets a different provider.
    OtherRegistry,
    /// References lead from an element back to it.
    Cycle,
    /// An argument is given the id of another kind of resource, or a name where an ARN or an id is wanted.
    WrongReference,
    /// A password, a token or a private key is written out in the configuration.
    LiteralSecret,
    /// A value or a combination breaks a rule of the provider's.
    BrokenRule,
}

/// One mistake, or one likely mistake. It never holds a secret's value.
#[derive(Clone, PartialEq, Eq)]
pub struct Finding {
    severity: Severity,
    kind: WarningKind,
    /// Empty if the finding is about no stack in particular.
    stack: String,
    address: String,
    message: String,
    site: Site,
    declared: Site,
    /// The calls that led to where the element was declared.
    callers: Vec<String>,
    quotable: Quotable,
}

/// Whether the command may quote a finding's line of source. Two findings that differ only in this are equal.
#[derive(Clone, Copy, Eq)]
struct Quotable(bool);

impl PartialEq for Quotable {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Finding {
    /// Whether it stops the program.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What sort of mistake it is.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The name of the stack on which the finding can be allowed. It is empty for [`WarningKind::Invalid`].
    pub fn stack(&self) -> &str {
        &self.stack
    }

    /// What it is about: an element's address and the path within it, or the name of a scope, a stack or a file.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// What is wrong, and the remedy.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The call in the user's program that it comes from.
    pub fn location(&self) -> &'static Location<'static> {
        self.site
    }
}

/// What the runtime itself does with findings.
#[doc(hidden)]
impl Finding {
    /// An error that cannot be allowed.
    pub fn new(address: impl fmt::Display, message: impl fmt::Display, site: Site) -> Self {
        Self {
            severity: Severity::Error,
            kind: WarningKind::Invalid,
            stack: String::new(),
            address: address.to_string(),
            message: message.to_string(),
            site,
            declared: site,
            callers: Vec::new(),
            quotable: Quotable(false),
        }
    }

    /// Makes it a finding that `stack` could allow.
    pub fn of_kind(self, kind: WarningKind, severity: Severity, stack: &str) -> Self {
        Self { kind, severity, stack: stack.to_owned(), ..self }
    }

    /// Makes the finding an error if `is_certain`, which says that the harm is certain.
    pub fn stopping(self, is_certain: bool) -> Self {
        if is_certain { Self { severity: Severity::Error, ..self } } else { self }
    }

    pub fn declared_at(self, declared: Site) -> Self {
        Self { declared, ..self }
    }

    pub fn called_from(self, callers: Vec<String>) -> Self {
        Self { callers, ..self }
    }

    /// Lets the command quote the finding's line of source, unless the source may contain a literal secret.
    pub fn quotable_unless(self, may_hold_secret: bool) -> Self {
        Self { quotable: Quotable(!may_hold_secret), ..self }
    }

    pub fn is_quotable(&self) -> bool {
        self.quotable.0
    }

    /// Where the element is declared, and the calls that led there.
    pub fn notes(&self) -> Vec<String> {
        let callers = self.callers.iter().map(|caller| format!("called from {caller}"));
        self.declaration().into_iter().chain(callers).collect()
    }

    pub fn headline(&self) -> String {
        let Self { stack, address, message, .. } = self;
        if stack.is_empty() {
            format!("{address}: {message}")
        } else {
            format!("stack {stack:?}: {address}: {message}")
        }
    }

    /// Where the element is declared, if that is another line.
    fn declaration(&self) -> Option<String> {
        let is_elsewhere = (self.site.file(), self.site.line()) != (self.declared.file(), self.declared.line());
        is_elsewhere.then(|| format!("in the element declared at {}", self.declared))
    }

    pub fn way_to_allow(&self) -> Option<String> {
        let wrapper = match self.kind {
            WarningKind::Invalid => return None,
            WarningKind::BrokenRule => "wrap the value in `terrabind::unchecked`, or ",
            _ => "",
        };
        Some(format!("if you mean it, {wrapper}call `allow_warning(WarningKind::{:?}, {:?})`", self.kind, self.address))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n    at {}", self.headline(), self.site)?;
        if let Some(declaration) = self.declaration() {
            write!(formatter, ", {declaration}")?;
        }
        for caller in &self.callers {
            write!(formatter, "\n    called from {caller}")?;
        }
        self.way_to_allow().map_or(Ok(()), |way| write!(formatter, "\n    {way}"))
    }
}

impl fmt::Debug for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self}")
    }
}
