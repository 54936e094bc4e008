//! `pos`, and MJCF's five ways to write an orientation.

use glam::{DMat3, DQuat, DVec3};

use super::Result;
use super::attribute::Attribute;
use super::settings::Settings;
use crate::pose::Pose;

pub(super) const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

#[derive(Clone, Copy)]
enum Orientation {
    Known(DQuat),
    /// These two wait for the compiler's unit of angle.
    AxisAngle(DVec3, f64),
    Euler([f64; 3]),
}

#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) position: DVec3,
    orientation: Orientation,
}

impl Default for Placement {
    fn default() -> Self {
        Self { position: DVec3::ZERO, orientation: Orientation::Known(DQuat::IDENTITY) }
    }
}

impl Placement {
    pub(super) fn takes(attribute: &str) -> bool {
        attribute == "pos" || ORIENTATIONS.contains(&attribute)
    }

    /// Takes a position or an orientation, and warns of any other attribute.
    pub(super) fn set(&mut self, attribute: Attribute<'_>) -> Result<()> {
        self.orientation = match attribute.name {
            "pos" => {
                self.position = attribute.vector()?;
                return Ok(());
            }
            "quat" => {
                let [w, x, y, z] = attribute.array()?;
                let quaternion = DQuat::from_xyzw(x, y, z, w);
                if quaternion.length() < 1e-14 {
                    return Err(attribute.error("a quaternion cannot be zero"));
                }
                Orientation::Known(quaternion.normalize())
            }
            "axisangle" => {
                let [x, y, z, angle] = attribute.array()?;
                Orientation::AxisAngle(attribute.direction(DVec3::new(x, y, z))?, angle)
            }
            "euler" => Orientation::Euler(attribute.array()?),
            "xyaxes" => {
                let axes: [f64; 6] = attribute.array()?;
                let x = attribute.direction(DVec3::from_slice(&axes))?;
                let y = DVec3::from_slice(&axes[3..]).reject_from_normalized(x);
                if y.length() < 1e-14 {
                    return Err(attribute.error("the two axes cannot be parallel"));
                }
                let y = y.normalize();
                Orientation::Known(DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
            }
            "zaxis" => Orientation::Known(turn_z_to(attribute.direction(attribute.vector()?)?)),
            _ => {
                attribute.unknown();
                return Ok(());
            }
        };
        let others = attribute.element.attributes().filter(|other| other.name != attribute.name);
        match others.into_iter().find(|other| ORIENTATIONS.contains(&other.name)) {
            Some(other) => {
                Err(attribute.error(&format!("{} also gives the orientation", other.name)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn pose(self, settings: &Settings) -> Pose {
        let orientation = match self.orientation {
            Orientation::Known(orientation) => orientation,
            Orientation::AxisAngle(axis, angle) => {
                DQuat::from_axis_angle(axis, angle * settings.angle_unit)
            }
            Orientation::Euler(angles) => euler_turn(angles, settings),
        };
        Pose::new(self.position, orientation)
    }
}

pub(super) fn euler_turn(angles: [f64; 3], settings: &Settings) -> DQuat {
    let turns = settings.euler_sequence.into_iter().zip(angles);
    turns.fold(DQuat::IDENTITY, |so_far, (letter, angle)| {
        let axis = DVec3::AXES[usize::from(letter.to_ascii_lowercase() - b'x')];
        let next = DQuat::from_axis_angle(axis, angle * settings.angle_unit);
        if letter.is_ascii_lowercase() { so_far * next } else { next * so_far }
    })
}

/// A `fromto`. MuJoCo points z from the second end to the first, which decides a box's roll.
pub(super) fn between_ends([from, to]: [DVec3; 2]) -> Pose {
    Pose::new(from.midpoint(to), turn_z_to((from - to).normalize_or(DVec3::Z)))
}

/// The least turn that takes z to a unit vector; about x if that is −z, as in MuJoCo.
fn turn_z_to(direction: DVec3) -> DQuat {
    let normal = DVec3::Z.cross(direction);
    let sine = normal.length();
    let axis = if sine < 1e-10 { DVec3::X } else { normal / sine };
    DQuat::from_axis_angle(axis, libm::atan2(sine, direction.z))
}
