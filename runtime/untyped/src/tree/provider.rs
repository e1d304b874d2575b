//! The provider that an element or a function belongs to.

/// Where a provider comes from.
#[derive(PartialEq, Eq)]
pub struct ProviderInfo {
    pub source: &'static str,
    pub version: Option<&'static str>,
}

impl ProviderInfo {
    /// The last part of its source.
    pub fn short_name(&self) -> &'static str {
        self.source.rsplit('/').next().unwrap_or(self.source)
    }
}
