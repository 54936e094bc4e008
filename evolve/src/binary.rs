//! The one place that knows bincode.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Damaged bytes could otherwise ask for any amount of memory.
const DECODING_LIMIT: usize = u32::MAX as usize;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard());
    bytes.expect("every stored type has a binary form")
}

/// `None` unless the bytes are exactly one value.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let format = bincode::config::standard().with_limit::<DECODING_LIMIT>();
    let (value, length) = bincode::serde::decode_from_slice(bytes, format).ok()?;
    (length == bytes.len()).then_some(value)
}
