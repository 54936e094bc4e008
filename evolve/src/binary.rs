//! The one place that knows bincode.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// bincode allocates whatever length a string claims, up to a limit that must be a constant. So an
/// input of the usual size gets a tighter limit than the largest run needs.
const USUAL_INPUT: usize = 32 << 20;
/// bincode counts a number at its full width, though it may be stored in one byte.
const USUAL_LIMIT: usize = USUAL_INPUT * size_of::<u64>();
const LARGEST_LIMIT: usize = u32::MAX as usize;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard());
    bytes.expect("every stored type has a binary form")
}

/// `None` unless the bytes are exactly one value.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    if bytes.len() <= USUAL_INPUT {
        decode_within::<T, USUAL_LIMIT>(bytes)
    } else {
        decode_within::<T, LARGEST_LIMIT>(bytes)
    }
}

fn decode_within<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Option<T> {
    let format = bincode::config::standard().with_limit::<LIMIT>();
    let (value, length) = bincode::serde::decode_from_slice(bytes, format).ok()?;
    (length == bytes.len()).then_some(value)
}
