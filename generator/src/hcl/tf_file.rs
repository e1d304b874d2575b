//! What the name of a file in a Terraform configuration says about it.

/// A file that an engine reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TfFile<'a> {
    stem: &'a str,
    /// Only OpenTofu reads it, in place of the `.tf` file of the same name.
    pub is_tofu: bool,
    pub is_json: bool,
}

impl<'a> TfFile<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let (native, is_json) = name.strip_suffix(".json").map_or((name, false), |native| (native, true));
        let (stem, extension) = native.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
        matches!(extension, "tf" | "tofu").then_some(Self { stem, is_tofu: extension == "tofu", is_json })
    }

    /// Whether it changes the blocks of other files.
    pub fn is_override(self) -> bool {
        self.stem == "override" || self.stem.ends_with("_override")
    }

    /// The name of the file that Terraform would read in its place.
    pub fn name_for_terraform(self) -> String {
        format!("{}.tf{}", self.stem, if self.is_json { ".json" } else { "" })
    }
}
