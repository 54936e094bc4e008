//! `keyframe`: stored states.

use super::attribute::Attribute;
use super::document::Element;
use super::{Control, Keyframe, Result};
use crate::body::Body;
use crate::joint::JointKind;

const MAX_KEYFRAME_NUMBERS: usize = 8 << 20;

pub(super) fn read_all(
    root: Element<'_>,
    body: &Body,
    controls: &[Control],
) -> Result<Vec<Keyframe>> {
    let mut keyframes = Vec::new();
    for element in root.items_of("keyframe") {
        if element.tag() != "key" {
            element.unknown();
            continue;
        }
        let mut keyframe =
            Keyframe { name: element.text("name").unwrap_or_default().into(), ..at_rest(body) };
        if keyframes.len() * (keyframe.qpos.len() + 1) > MAX_KEYFRAME_NUMBERS {
            return Err(element.error("the keyframes hold more than 8 million positions"));
        }
        for attribute in element.attributes() {
            match attribute.name {
                "qpos" => drop(attribute.fill(&mut keyframe.qpos)?),
                "qvel" => drop(attribute.fill(&mut keyframe.qvel)?),
                "ctrl" => keyframe.ctrl = kept_controls(attribute, controls)?,
                "mpos" | "mquat" => attribute.unsupported(),
                "name" | "time" | "act" | "plastic" => {}
                _ => attribute.unknown(),
            }
        }
        mend_quaternions(&mut keyframe.qpos, body);
        keyframes.push(keyframe);
    }
    // `nkey` asks for at least so many, and the rest are at rest.
    if let Some(least) =
        root.children_named("size").filter_map(|it| it.attribute("nkey")).next_back()
    {
        let (count, rest) = (least.integer()?.max(0) as usize, at_rest(body));
        if count * (rest.qpos.len() + 1) > MAX_KEYFRAME_NUMBERS / 8 {
            return Err(least.error("that is more keyframes than can be held"));
        }
        keyframes.resize(count.max(keyframes.len()), rest);
    }
    Ok(keyframes)
}

/// MuJoCo takes four zeros as no turn.
fn mend_quaternions(qpos: &mut [f64], body: &Body) {
    let mut end = 0;
    for joint in body.links.iter().flat_map(|link| &link.joints) {
        end += joint.kind.coordinates();
        if joint.kind.coordinates() > 1 && qpos[end - 4..end] == [0.0; 4] {
            qpos[end - 4] = 1.0;
        }
    }
}

fn kept_controls(attribute: Attribute<'_>, controls: &[Control]) -> Result<Vec<f64>> {
    let all = attribute.list()?;
    Ok(controls.iter().map(|control| all.get(control.number).copied().unwrap_or(0.0)).collect())
}

/// MuJoCo's `qpos0`, with no speed and no control.
fn at_rest(body: &Body) -> Keyframe {
    let mut keyframe = Keyframe { ctrl: vec![0.0; body.actuators.len()], ..Keyframe::default() };
    for link in &body.links {
        let ([x, y, z], turn) = (link.pose.position.to_array(), link.pose.orientation);
        for joint in &link.joints {
            match joint.kind {
                JointKind::Free => keyframe.qpos.extend([x, y, z, turn.w, turn.x, turn.y, turn.z]),
                JointKind::Ball => keyframe.qpos.extend([1.0, 0.0, 0.0, 0.0]),
                JointKind::Hinge(_) | JointKind::Slide(_) => keyframe.qpos.push(joint.reference),
            }
            keyframe.qvel.extend(std::iter::repeat_n(0.0, joint.kind.degrees_of_freedom()));
        }
    }
    keyframe
}
