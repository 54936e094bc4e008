//! `worldbody`: bodies, frames and their copies, flattened into links.

use super::defaults::Class;
use super::document::Element;
use super::geom::Figure;
use super::joint::{self, Built};
use super::names::{Kind, Scope};
use super::placement::Placement;
use super::settings::Settings;
use super::tree::{JointPlace, Tree};
use super::{Context, Result, mass, replicate};
use crate::body::Link;
use crate::inertia::Inertia;
use crate::joint::{Joint, JointKind};
use crate::model::{MAX_LINKS, MAX_PIECES};
use crate::pose::Pose;

const MAX_BODY_FREEDOM: usize = 6;
const MAX_REPLICATE_NESTING: usize = 16;

/// An element, with what it inherits from the frames and bodies around it.
#[derive(Clone, Copy)]
struct Nested<'a, 'c> {
    element: Element<'a>,
    link: Option<usize>,
    frame: Pose,
    class: &'c Class<'a>,
    scope: Scope,
}

impl Nested<'_, '_> {
    /// The last first.
    fn contents(self) -> impl Iterator<Item = Self> {
        self.element.children().rev().map(move |element| Self { element, ..self })
    }
}

struct Reader<'a, 'c> {
    context: &'c Context<'a>,
    tree: Tree<'a>,
    /// Bodies to come, on a stack of our own, since a file may nest them deeply.
    waiting: Vec<Nested<'a, 'c>>,
    masses: Vec<f64>,
}

/// The links, as yet without their shapes.
pub(super) fn read<'a>(context: &Context<'a>) -> Result<Tree<'a>> {
    let Context { root, classes, .. } = context;
    root.children_named("worldbody").flat_map(Element::attributes).for_each(|it| it.unknown());
    let (frame, class, scope) = (Pose::IDENTITY, classes.main(), Scope::default());
    let in_world = |element| Nested { element, link: None, frame, class, scope };
    let mut reader = Reader { context, tree: Tree::new(), waiting: Vec::new(), masses: Vec::new() };
    reader.add_contents(root.items_of("worldbody").rev().map(in_world).collect())?;
    while let Some(body) = reader.waiting.pop() {
        reader.add_body(body)?;
    }
    if reader.masses.is_empty() {
        return Err(root.error("the model has no <body>"));
    }
    let total = reader.masses.iter().sum::<f64>().max(1e-15);
    reader.check_what_moves()?;
    let mut tree = reader.tree;
    if let Some(scale) = context.settings.total_mass.map(|wanted| wanted / total) {
        let inertias = tree.body.links.iter_mut().filter_map(|link| link.inertia.as_mut());
        inertias.for_each(|inertia| *inertia = inertia.scaled(scale));
        tree.geoms.iter_mut().for_each(|geom| geom.scale_mass(scale));
    }
    Ok(tree)
}

impl<'a, 'c> Reader<'a, 'c> {
    fn add_body(&mut self, body: Nested<'a, 'c>) -> Result<()> {
        let (context, tree) = (self.context, &mut self.tree);
        let (element, index) = (body.element, tree.elements.len());
        if index >= MAX_LINKS {
            return Err(element.error(format!("there are more than {MAX_LINKS} bodies")));
        }
        tree.names.add(Kind::Body, (element, body.scope), index + 1)?;
        let pose = body.frame * own_pose(element, &context.settings)?;
        let compensation = element.attribute("gravcomp").map_or(Ok(0.0), |it| it.number())?;
        tree.body.links.push(Link {
            name: tree.names.full(element, body.scope),
            gravity_compensation: compensation * f64::from(context.settings.has_passive_forces()),
            ..Link::new(body.link, pose, Vec::new(), Vec::new())
        });
        tree.elements.push(element);
        // Nothing moves a mocap body here, so it is a fixed one.
        if element.attribute("mocap").map_or(Ok(false), |it| it.boolean())? {
            tree.mocaps.push(index);
        }

        let class = context.classes.choose(element, "childclass", body.class)?;
        let inside = Nested { link: Some(index), frame: Pose::IDENTITY, class, ..body };
        let first_geom = tree.geoms.len();
        let inertial = self.add_contents(inside.contents().collect())?;
        let geoms = &self.tree.geoms[first_geom..];
        let inertia = mass::link_inertia(inertial, geoms, pose, context)?;
        let of_geoms = || geoms.iter().map(|geom| Ok(geom.inertia(context)?.mass)).sum();
        self.masses.push(inertia.map_or_else(of_geoms, |it| Result::Ok(it.mass))?);
        self.tree.body.links[index].inertia = inertia;
        Ok(())
    }

    /// Adds one body's `contents` (last first), queues its children, and returns its `inertial`.
    fn add_contents(&mut self, mut contents: Vec<Nested<'a, 'c>>) -> Result<Option<Inertia>> {
        let (context, mut inertial, first_child) = (self.context, None, self.waiting.len());
        let Context { settings, classes, .. } = context;
        while let Some(nested) = contents.pop() {
            let (Nested { element, link, frame, class, scope }, tree) = (nested, &mut self.tree);
            let own_class = || classes.choose(element, "class", class);
            let inner_class = || classes.choose(element, "childclass", class);
            tree.names.count(element, 1)?;
            match (element.tag(), link) {
                ("body", _) => self.waiting.push(nested),
                ("frame", _) => {
                    let frame = frame * own_pose(element, settings)?;
                    contents.extend(Nested { frame, class: inner_class()?, ..nested }.contents());
                }
                ("replicate", _) => {
                    contents.extend(self.replicate(Nested { class: inner_class()?, ..nested })?)
                }
                ("geom", _) if tree.geoms.len() >= MAX_PIECES => {
                    return Err(element.error(format!("there are more than {MAX_PIECES} geoms")));
                }
                ("geom", _) => {
                    tree.names.add(Kind::Geom, (element, scope), tree.geoms.len())?;
                    tree.geoms.push(own_class()?.geom.build(element, link, frame, context)?);
                }
                ("site", _) => {
                    tree.names.add(Kind::Site, (element, scope), tree.sites.len())?;
                    let pose = own_class().and_then(|class| class.site.build(element, settings));
                    tree.sites.push((link, pose.map(|pose| frame * pose)));
                }
                ("joint", Some(link)) => {
                    let built = own_class()?.joint.build(element, frame, settings)?;
                    self.add_joint(nested, link, built)?;
                }
                ("freejoint", Some(link)) => {
                    self.add_joint(nested, link, joint::free_joint(element)?)?
                }
                ("inertial", Some(_)) if inertial.is_some() => {
                    return Err(element.error("a body can have only one <inertial>"));
                }
                ("inertial", Some(_)) => {
                    inertial = Some(mass::read_inertial(element, frame, settings)?)
                }
                (tag @ ("joint" | "freejoint" | "inertial"), None) => {
                    return Err(element.error(format!("<{tag}> must be inside a <body>")));
                }
                (tag @ ("attach" | "composite" | "flexcomp"), _) => {
                    return Err(element.error(format!(
                        "<{tag}> is not supported; write out the bodies that it makes"
                    )));
                }
                ("camera" | "light", _) => {}
                ("plugin", _) => element.warn("<body> <plugin> is not simulated, and is left out"),
                _ => element.unknown(),
            }
        }
        self.waiting[first_child..].reverse();
        Ok(inertial)
    }

    /// The contents of every copy, the last first.
    fn replicate(&mut self, nested: Nested<'a, 'c>) -> Result<Vec<Nested<'a, 'c>>> {
        let (Nested { element, frame, scope, .. }, names) = (nested, &mut self.tree.names);
        if names.depth(scope) >= MAX_REPLICATE_NESTING {
            let cause = format!("<replicate> is nested more than {MAX_REPLICATE_NESTING} deep");
            return Err(element.error(cause));
        }
        let copies = replicate::copies(element, &self.context.settings)?;
        names.count(element, copies.len() * element.children().count().max(1))?;
        let copy = |(pose, suffix): (Pose, String)| Nested {
            frame: frame * pose,
            scope: names.add_scope(scope, &suffix),
            ..nested
        };
        let copies: Vec<_> = copies.into_iter().map(copy).collect();
        Ok(copies.into_iter().rev().flat_map(Nested::contents).collect())
    }

    fn add_joint(&mut self, nested: Nested<'a, 'c>, link: usize, built: Built) -> Result<()> {
        let (Nested { element, scope, .. }, tree) = (nested, &mut self.tree);
        let Built { joint, actuator_force, stated_range } = built;
        let Link { joints, parent, .. } = &mut tree.body.links[link];
        let dof: usize = joints.iter().map(|joint| joint.kind.degrees_of_freedom()).sum();
        if dof + joint.kind.degrees_of_freedom() > MAX_BODY_FREEDOM {
            return Err(element.error("a body cannot have more than 6 degrees of freedom"));
        }
        if joint.kind == JointKind::Free && parent.is_some() {
            return Err(element.error("only a child of <worldbody> can have a free joint"));
        }
        let turns = matches!(joint.kind, JointKind::Ball | JointKind::Hinge(_));
        if turns && joints.iter().any(|earlier| earlier.kind == JointKind::Ball) {
            return Err(element.error("only a slide can follow a ball joint on one body"));
        }
        tree.names.add(Kind::Joint, (element, scope), tree.joints.len())?;
        tree.joints.push(JointPlace {
            link,
            joint: joints.len(),
            dof,
            actuator_force,
            stated_range,
        });
        joints.push(Joint { name: tree.names.full(element, scope), ..joint });
        Ok(())
    }

    /// As in MuJoCo, a joint must move some mass on its own body or on one welded to it.
    fn check_what_moves(&mut self) -> Result<()> {
        let (tree, masses) = (&mut self.tree, &mut self.masses);
        for (index, link) in tree.body.links.iter().enumerate().rev() {
            match link.parent {
                Some(parent) if link.joints.is_empty() => masses[parent] += masses[index],
                _ if !link.joints.is_empty() && masses[index] < 1e-15 => {
                    let message =
                        "a <body> with a joint needs mass: give it a geom or an <inertial>";
                    return Err(tree.elements[index].error(message));
                }
                _ => {}
            }
        }
        for index in 0..tree.geoms.len() {
            let (moves, geom) = (!tree.is_fixed(tree.geoms[index].link), &mut tree.geoms[index]);
            match geom.figure {
                Figure::Plane if moves => {
                    return Err(geom.element.error("a plane cannot be on a body that moves"));
                }
                Figure::Field(_) if moves => {
                    geom.figure = Figure::Missing("a height field cannot move".into())
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The pose that a `body` or `frame` gives itself.
fn own_pose(element: Element<'_>, settings: &Settings) -> Result<Pose> {
    let mut placement = Placement::default();
    for attribute in element.attributes() {
        match attribute.name {
            "name" | "childclass" | "user" | "mocap" | "gravcomp" | "fuse" | "simple" | "sleep" => {
            }
            _ => placement.set(attribute)?,
        }
    }
    Ok(placement.pose(settings))
}
