//! Short fingerprints of bytes, from SHA-256.

use sha2::{Digest, Sha256};

/// The first 128 bits of the SHA-256 hash of `bytes`.
pub(crate) fn fingerprint(bytes: &[u8]) -> [u8; 16] {
    first_128_bits(&Sha256::digest(bytes))
}

/// The [`fingerprint`] of `bytes`, in hexadecimal.
pub(crate) fn digest(bytes: &[u8]) -> String {
    to_hexadecimal(fingerprint(bytes))
}

/// The [`digest`] of everything that `reader` yields, which need not fit in memory.
#[cfg(feature = "store")]
pub(crate) fn digest_of_reader(reader: impl std::io::Read) -> std::io::Result<String> {
    const BUFFER_BYTES: usize = 1 << 16;
    let mut reader = std::io::BufReader::with_capacity(BUFFER_BYTES, reader);
    let mut hasher = Sha256::new();
    std::io::copy(&mut reader, &mut hasher)?;
    Ok(to_hexadecimal(first_128_bits(&hasher.finalize())))
}

fn first_128_bits(hash: &[u8]) -> [u8; 16] {
    *hash.first_chunk().expect("a SHA-256 hash has 32 bytes")
}

fn to_hexadecimal(fingerprint: [u8; 16]) -> String {
    format!("{:032x}", u128::from_be_bytes(fingerprint))
}
