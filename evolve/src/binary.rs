//! The one place that knows bincode.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// bincode allocates whatever length a string claims, up to a limit that must be a constant. So an
/// input of the usual size gets a tighter limit than the largest run needs.
const USUAL_INPUT: usize = 32 << 20;
/// bincode counts a number at its full width, though it may be stored in one byte.
const USUAL_LIMIT: usize = USUAL_INPUT * size_of::<u64>();
const LARGEST_LIMIT: usize = u32::MAX as usize;

/// A value that keeps its field names, and so can gain fields. To bincode it is a string of JSON.
pub(crate) struct Named<T>(pub(crate) T);

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .serialize_str(&serde_json::to_string(&self.0).map_err(serde::ser::Error::custom)?)
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_json::from_str(<&str>::deserialize(deserializer)?)
            .map(Self)
            .map_err(de::Error::custom)
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let bytes = bincode::serde::encode_to_vec(value, bincode::config::standard());
    bytes.expect("every stored type has a binary form")
}

/// As [`decode`], for a value whose only strings are [`Named`]. Those are read in place, so they
/// need no limit.
pub(crate) fn decode_named<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, length) =
        bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard()).ok()?;
    (length == bytes.len()).then_some(value)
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
    let (value, length) = bincode::serde::borrow_decode_from_slice(bytes, format).ok()?;
    (length == bytes.len()).then_some(value)
}
