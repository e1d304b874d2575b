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

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
