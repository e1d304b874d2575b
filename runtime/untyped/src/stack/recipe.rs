//! How the `terrabind` command is to build a binary or a zip.

use std::sync::Arc;

use super::AssetCopy;

/// What an artifact is made from. Equal recipes make the same file.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    /// The name of the binary or the asset.
    pub name: String,
    pub binary: Option<Binary>,
    /// The zip's entries, each with its name within the zip. `None` for a binary that is not zipped.
    pub zip: Option<Vec<(String, Content)>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Binary {
    pub package: Option<String>,
    pub builder: Vec<String>,
    pub target: Option<String>,
    pub profile: String,
    pub features: Vec<String>,
    pub has_default_features: bool,
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Binary,
    Asset(Arc<AssetCopy>),
}

impl Recipe {
    pub fn assets(&self) -> impl Iterator<Item = &AssetCopy> {
        self.zip.iter().flatten().filter_map(|(_, content)| match content {
            Content::Asset(asset) => Some(&**asset),
            Content::Binary => None,
        })
    }
}
