//! Short names for content.

use sha2::{Digest, Sha256};

/// 32 hexadecimal digits for all of `parts`, one after another.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
