//! `replicate`: where its copies stand, and how their names end.

use glam::{DQuat, DVec3};

use super::Result;
use super::document::Element;
use super::placement::euler_turn;
use super::settings::Settings;
use crate::model::MAX_PIECES;
use crate::pose::Pose;

const MAX_SEPARATOR: usize = 64;

/// The frame and the suffix of each copy. Each is `offset` from the last, in the last's axes.
pub(super) fn copies(element: Element<'_>, settings: &Settings) -> Result<Vec<(Pose, String)>> {
    let (mut offset, mut euler, mut separator) = (DVec3::ZERO, DVec3::ZERO, "");
    for attribute in element.attributes() {
        match attribute.name {
            "offset" => offset = attribute.vector()?,
            "euler" => euler = attribute.vector()?,
            "sep" if attribute.value.len() > MAX_SEPARATOR => {
                return Err(attribute.error(&format!("is over {MAX_SEPARATOR} bytes long")));
            }
            "sep" => separator = attribute.value,
            "count" | "childclass" => {}
            _ => attribute.unknown(),
        }
    }
    let count = element.required("count")?;
    let within = usize::try_from(count.integer()?).ok().filter(|&count| count <= MAX_PIECES);
    let count = within.ok_or_else(|| count.error(&format!("must be from 0 to {MAX_PIECES}")))?;
    let (digits, mut position) = (count.to_string().len(), DVec3::ZERO);
    let copy = |index: usize| {
        let turn: DQuat = euler_turn((euler * index as f64).into(), settings);
        let pose = Pose::new(position, turn);
        position = pose * offset;
        (pose, format!("{separator}{index:0digits$}"))
    };
    Ok((0..count).map(copy).collect())
}
