//! `site`: a named frame, on which actuators and equalities can act.

use glam::DVec3;

use super::Result;
use super::document::Element;
use super::placement::{Placement, between_ends};
use super::settings::Settings;
use crate::pose::Pose;

#[derive(Clone, Default)]
pub(super) struct SiteSpec {
    placement: Placement,
    fromto: Option<[f64; 6]>,
}

impl SiteSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        for attribute in element.attributes() {
            match attribute.name {
                "fromto" => self.fromto = Some(attribute.array()?),
                name if Placement::takes(name) => self.placement.set(attribute)?,
                // The rest is how it looks.
                _ => {}
            }
        }
        Ok(())
    }

    /// The pose that `element` makes of these defaults.
    pub(super) fn build(&self, element: Element<'_>, settings: &Settings) -> Result<Pose> {
        let mut spec = self.clone();
        spec.apply(element)?;
        let ends = spec.fromto.map(|ends| [&ends[..3], &ends[3..]].map(DVec3::from_slice));
        Ok(ends.map_or_else(|| spec.placement.pose(settings), between_ends))
    }
}
