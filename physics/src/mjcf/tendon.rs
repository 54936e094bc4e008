//! `tendon`: fixed tendons. Spatial ones are left out.

use super::attribute::Limit;
use super::document::Element;
use super::names::{Kind, Scope};
use super::tree::Tree;
use super::{Context, Result};
use crate::body::Body;
use crate::constraint::Tendon;

#[derive(Clone, Default)]
pub(super) struct TendonSpec {
    tendon: Tendon,
    limit: Limit,
    actuator_force: Limit,
    /// `None` for its length where its joints' springs are at rest.
    slack: Option<[f64; 2]>,
}

/// Which of the body's tendons, and the range of force that its actuators may put on it.
#[derive(Clone, Copy)]
pub(super) struct TendonPlace {
    pub(super) index: usize,
    pub(super) actuator_force: Option<[f64; 2]>,
    /// Enforced or not.
    pub(super) stated_range: Option<[f64; 2]>,
}

impl TendonSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        let tendon = &mut self.tendon;
        for attribute in element.attributes() {
            match attribute.name {
                "range" => self.limit.range = attribute.array()?,
                "limited" => self.limit.limited = attribute.boolean_or_auto()?,
                "actuatorfrcrange" => self.actuator_force.range = attribute.array()?,
                "actuatorfrclimited" => {
                    self.actuator_force.limited = attribute.boolean_or_auto()?
                }
                "stiffness" | "damping" if attribute.list()?.iter().any(|&it| it < 0.0) => {
                    attribute.unsupported()
                }
                "stiffness" => tendon.stiffness = attribute.linear_coefficient()?,
                "damping" => tendon.damping = attribute.linear_coefficient()?,
                "armature" => tendon.armature = attribute.non_negative()?,
                "frictionloss" => tendon.friction_loss = attribute.at_least_zero()?,
                "margin" => tendon.stop.0 = attribute.number()?,
                "solreflimit" | "solimplimit" => attribute.soften(&mut tendon.stop.1)?,
                "solreffriction" | "solimpfriction" => {
                    attribute.soften(&mut tendon.friction_softness)?;
                }
                "springlength" => {
                    let mut ends = [-1.0; 2];
                    if attribute.fill(&mut ends)? == 1 {
                        ends[1] = ends[0];
                    }
                    if ends[0] > ends[1] {
                        return Err(attribute.error("must go from a lower to a higher value"));
                    }
                    self.slack = Some(ends).filter(|&ends| ends != [-1.0; 2]);
                }
                "springyield" => attribute.unsupported_unless_zero()?,
                "name" | "class" | "group" | "user" | "width" | "material" | "rgba" => {}
                _ => attribute.unknown(),
            }
        }
        Ok(())
    }
}

/// Reads the `tendon` section into the tree.
pub(super) fn read_all<'a>(context: &Context<'a>, tree: &mut Tree<'a>) -> Result<()> {
    for (element, scope) in tree.names.items(context.root, "tendon")? {
        tree.names.add(Kind::Tendon, (element, scope), tree.tendons.len())?;
        let place = match element.tag() {
            "fixed" => Some(add_fixed(element, scope, context, tree)?),
            tag => {
                element.warn(format!("<tendon> <{tag}> is not simulated, and is left out"));
                None
            }
        };
        tree.tendons.push(place);
    }
    Ok(())
}

fn add_fixed(
    element: Element<'_>,
    scope: Scope,
    context: &Context<'_>,
    tree: &mut Tree<'_>,
) -> Result<TendonPlace> {
    let (settings, mut spec) = (&context.settings, context.classes.of(element)?.tendon.clone());
    spec.apply(element)?;
    let (mut tendon, mut spring_length) = (spec.tendon, 0.0);
    for term in element.children() {
        if term.tag() != "joint" {
            term.unknown();
            continue;
        }
        let place = tree.single_joint(term.required("joint")?, scope)?;
        let weight = term.required("coef")?.number()?;
        spring_length += weight * tree.body.links[place.link].joints[place.joint].spring_reference;
        tendon.terms.push((place.link, place.dof, weight));
    }
    if tendon.terms.is_empty() {
        return Err(element.error("<tendon> <fixed> needs a <joint>"));
    }
    let flags = &settings.flags;
    tendon.name = tree.names.full(element, scope);
    tendon.slack = spec.slack.unwrap_or([spring_length; 2]);
    tendon.range =
        spec.limit.resolve(element, "range", settings.autolimits)?.filter(|_| flags.limit);
    tendon.stop = settings.compliance(element, tendon.stop, tendon.range.is_some());
    tendon.stiffness *= f64::from(flags.spring);
    tendon.damping *= f64::from(flags.damper);
    tendon.friction_loss *= f64::from(flags.friction_loss);
    let actuator_force =
        spec.actuator_force.resolve(element, "actuatorfrcrange", settings.autolimits)?;
    tree.body.tendons.push(tendon);
    Ok(TendonPlace {
        index: tree.body.tendons.len() - 1,
        actuator_force,
        stated_range: spec.limit.stated(),
    })
}

/// The inertia of a tendon on one joint is that joint's own, which the tree passes hold exactly.
pub(super) fn fold_armatures(body: &mut Body) {
    for tendon in &mut body.tendons {
        let [(link, dof, weight)] = tendon.terms[..] else { continue };
        let joints = body.links[link].joints.iter_mut();
        let mut starts = joints.scan(0, |next, joint| {
            Some((std::mem::replace(next, *next + joint.kind.degrees_of_freedom()), joint))
        });
        if let Some((_, joint)) = starts.find(|&(start, _)| start == dof) {
            joint.armature += std::mem::take(&mut tendon.armature) * weight * weight;
        }
    }
}
