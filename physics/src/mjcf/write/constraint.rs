//! The `contact`, `tendon` and `equality` sections.

use super::names::{Names, Sites, solid_name};
use super::xml::{Tag, Xml};
use crate::actuator::Site;
use crate::body::{Body, Spring};
use crate::constraint::{ContactPair, Coordinate, Equality};
use crate::pose::Pose;
use crate::softness::Softness;

pub(super) fn contacts(body: &Body, names: &Names, is_compliant: bool) -> Vec<Tag> {
    let pair = |&ContactPair { shape, other, law }: &ContactPair| {
        let (margin, softness) =
            if is_compliant { (law.margin, law.softness) } else { (0.0, Softness::STIFF) };
        Tag::new("pair")
            .text("geom1", &other.map_or("ground".into(), solid_name))
            .text("geom2", &solid_name(shape))
            .numbers("condim", [law.dimensions.into()])
            .numbers("friction", [law.friction; 2])
            .softness("", softness, Softness::default())
            .unless_zero("margin", margin)
            .unless_zero("gap", law.gap)
    };
    body.contact_pairs.iter().map(pair).chain(exclusions(body, names)).collect()
}

fn exclusions(body: &Body, names: &Names) -> Vec<Tag> {
    let mut pairs = body.excluded_pairs.clone();
    if !body.self_collision {
        let mut roots: Vec<usize> = Vec::new();
        for (b, link) in body.links.iter().enumerate() {
            roots.push(link.parent.map_or(b, |parent| roots[parent]));
            pairs.extend((0..b).filter(|&a| roots[a] == roots[b]).map(|a| [a, b]));
        }
    }
    let exclude = |[a, b]: [usize; 2]| {
        Some(
            Tag::new("exclude")
                .name("body1", names.links.get(a)?)
                .name("body2", names.links.get(b)?),
        )
    };
    pairs.into_iter().filter_map(exclude).collect()
}

/// MuJoCo scales an equality by the masses that it ties, so the spring's own stiffness is lost.
fn connection(spring: &Spring, names: &Names) -> Option<Tag> {
    let [a, b] = spring.links.map(|link| names.links.get(link));
    let tag = Tag::new("connect").name("body1", a?).name("body2", b?);
    Some(tag.numbers("anchor", spring.anchor.to_array())).filter(|_| a != b)
}

/// `limits` has the range of force that each tendon's actuators share.
pub(super) fn tendons(
    xml: &mut Xml,
    (body, names): (&Body, &Names),
    limits: impl Fn(usize) -> Option<[f64; 2]>,
    is_compliant: bool,
) {
    for (index, (tendon, name)) in body.tendons.iter().zip(&names.tendons).enumerate() {
        let (margin, stop) = if is_compliant { tendon.stop } else { (0.0, Softness::STIFF) };
        xml.open(Tag::new("tendon"));
        xml.open(
            Tag::new("fixed")
                .name("name", name)
                .range("range", tendon.range)
                .unless_zero("margin", margin)
                .softness("limit", stop, Softness::default())
                .unless_zero("stiffness", tendon.stiffness)
                .numbers("springlength", tendon.slack)
                .unless_zero("damping", tendon.damping)
                .unless_zero("armature", tendon.armature)
                .unless_zero("frictionloss", tendon.friction_loss)
                .softness("friction", tendon.friction_softness, Softness::default())
                .range("actuatorfrcrange", limits(index)),
        );
        for &(link, dof, weight) in &tendon.terms {
            let name = names.joint(body, link, dof).map_or("", |(_, name, _)| name);
            xml.leaf(Tag::new("joint").name("joint", name).numbers("coef", [weight]));
        }
        xml.close();
        xml.close();
    }
}

pub(super) fn equalities(body: &Body, names: &Names, sites: &mut Sites) -> Vec<Tag> {
    let name = |coordinate| match coordinate {
        Coordinate::Joint(link, dof) => {
            ("joint", names.joint(body, link, dof).map_or("", |it| it.1))
        }
        Coordinate::Tendon(index) => {
            ("tendon", names.tendons.get(index).map_or("", String::as_str))
        }
    };
    let equality = |equality: &Equality| match *equality {
        Equality::Connect { links, anchors, softness } => {
            let [a, b] =
                [0, 1].map(|it| sites.add(Site { link: links[it], pose: Pose::at(anchors[it]) }));
            let tag = Tag::new("connect").text("site1", &a).text("site2", &b);
            tag.softness("", softness, Softness::default())
        }
        Equality::Coupling { follower, leader, polynomial, softness } => {
            let (kind, first) = name(follower);
            Tag::new(kind)
                .name(&format!("{kind}1"), first)
                .name(&format!("{kind}2"), leader.map_or("", |leader| name(leader).1))
                .numbers("polycoef", polynomial)
                .softness("", softness, Softness::default())
        }
    };
    let springs = body.springs.iter().filter_map(|spring| connection(spring, names));
    springs.chain(body.equalities.iter().map(equality)).collect()
}
