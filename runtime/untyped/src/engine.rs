//! The programs that run what a stack synthesizes.

use std::fmt;

/// A program that runs configuration. Each has features that the other refuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// HashiCorp's `terraform`.
    Terraform,
    /// `tofu`.
    OpenTofu,
}

impl Engine {
    /// Names one release series of the engine, for `Stack::target`.
    ///
    /// ```
    /// use terrabind::Engine;
    /// use terrabind::builtin::resource::TerraformData;
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::new("example");
    /// TerraformData::new(&mut stack, "kept", |d| d.destroy(false));
    /// stack.target(Engine::OpenTofu.version(1, 11));
    /// assert!(stack.to_json().unwrap_err().to_string().contains("needs OpenTofu 1.12"));
    /// stack.target(Engine::OpenTofu.version(1, 12));
    /// assert!(stack.to_json().is_ok());
    /// ```
    pub const fn version(self, major: u16, minor: u16) -> EngineVersion {
        EngineVersion { engine: self, version: Some(Version(major, minor)) }
    }
}

/// An engine in one version, from [`Engine::version`]. A plain [`Engine`] converts to an `EngineVersion` that stands
/// for any version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EngineVersion {
    #[doc(hidden)]
    pub engine: Engine,
    pub(crate) version: Option<Version>,
}

/// A major and a minor version. No patch release changes the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u16, pub u16);

impl From<Engine> for EngineVersion {
    fn from(engine: Engine) -> Self {
        Self { engine, version: None }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl fmt::Display for EngineVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version {
            Some(version) => write!(formatter, "{} {version}", self.engine),
            None => self.engine.fmt(formatter),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
