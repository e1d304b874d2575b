//! The names that CDK for Terraform gives its elements.

use std::sync::Arc;

use md5::{Digest, Md5};

use super::Stack;

const LONGEST_PLAIN: usize = 255;
const LONGEST_STEM: usize = 240;

impl Stack {
    /// An empty stack that names its elements as CDK for Terraform 0.21 does, so that state from it carries over.
    ///
    /// For each construct of the CDK for Terraform program, open a [`scope`](Self::scope) with the construct's id.
    /// Needs the feature `cdktf`.
    ///
    /// ```
    /// use terrabind::prelude::*;
    ///
    /// let mut stack = Stack::with_cdktf_ids("example");
    /// let cidr = stack.scope("network", |stack| stack.local("vpc", "10.0.0.0/16"));
    /// assert_eq!(stack.render(&cidr)?, "local.network_vpc_4E8F0223");
    /// # terrabind::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn with_cdktf_ids(name: impl AsRef<str>) -> Self {
        let mut stack = Self::new(name);
        stack.data.naming = logical_id;
        stack
    }
}

fn logical_id(ids: &[Arc<str>]) -> String {
    let path: Vec<_> = ids.iter().filter(|id| &***id != "Default").map(|id| id.replace('/', "--")).collect();
    let plain = |id: &str| id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-', "");
    match path.as_slice() {
        [] => return String::new(),
        [only] if plain(only).len() <= LONGEST_PLAIN => return plain(only),
        _ => {}
    }
    let hash: String = Md5::digest(path.join("/"))[..4].iter().map(|byte| format!("{byte:02X}")).collect();
    let mut parts = path;
    parts.dedup_by(|id, previous| previous.ends_with(id.as_str()));
    let mut stem = parts.iter().filter(|id| *id != "Resource").map(|id| plain(id)).collect::<Vec<_>>().join("_");
    stem.truncate(LONGEST_STEM);
    format!("{stem}_{hash}")
}
