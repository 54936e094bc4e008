//! Default classes.

use std::collections::HashMap;

use super::Result;
use super::actuator::{self, ActuatorSpec};
use super::asset::{MaterialSpec, MeshSpec};
use super::contact::PairSpec;
use super::document::Element;
use super::equality::EqualitySpec;
use super::geom::GeomSpec;
use super::joint::JointSpec;
use super::site::SiteSpec;
use super::tendon::TendonSpec;

const MAX_CLASSES: usize = 8192;

/// What an element of each kind is before its own attributes are applied.
#[derive(Clone, Default)]
pub(super) struct Class<'a> {
    pub(super) geom: GeomSpec<'a>,
    pub(super) joint: JointSpec,
    pub(super) site: SiteSpec,
    pub(super) mesh: MeshSpec,
    pub(super) material: MaterialSpec,
    pub(super) pair: PairSpec,
    pub(super) equality: EqualitySpec,
    pub(super) tendon: TendonSpec,
    /// Shared by every kind of actuator, as in MuJoCo.
    pub(super) actuator: ActuatorSpec,
}

pub(super) struct Classes<'a> {
    by_name: HashMap<&'a str, Class<'a>>,
}

impl<'a> Classes<'a> {
    pub(super) fn read(root: Element<'a>) -> Result<Self> {
        let mut by_name = HashMap::from([("main", Class::default())]);
        let mut waiting: Vec<_> =
            root.children_named("default").rev().map(|top| (top, None)).collect();
        while let Some((element, parent)) = waiting.pop() {
            let name = match parent {
                None => element.text("class").unwrap_or("main"),
                Some(_) => element.required("class")?.value,
            };
            if parent.is_some() && by_name.contains_key(name) {
                return Err(element.error(format!("there are two default classes named {name:?}")));
            }
            if by_name.len() > MAX_CLASSES {
                return Err(element.error(format!("there are over {MAX_CLASSES} default classes")));
            }
            let mut class = by_name[parent.unwrap_or("main")].clone();
            class.apply(element)?;
            if parent.is_none() {
                by_name.insert("main", class.clone());
            }
            by_name.insert(name, class);
            waiting
                .extend(element.children_named("default").rev().map(|inner| (inner, Some(name))));
        }
        Ok(Self { by_name })
    }

    pub(super) fn main(&self) -> &Class<'a> {
        &self.by_name["main"]
    }

    /// The class of an element outside the bodies.
    pub(super) fn of(&self, element: Element<'_>) -> Result<&Class<'a>> {
        self.choose(element, "class", self.main())
    }

    /// The class that `element` names in the attribute `key`, or else the inherited one.
    pub(super) fn choose<'c>(
        &'c self,
        element: Element<'_>,
        key: &str,
        inherited: &'c Class<'a>,
    ) -> Result<&'c Class<'a>> {
        let Some(attribute) = element.attribute(key) else { return Ok(inherited) };
        self.by_name.get(attribute.value).ok_or_else(|| attribute.error("there is no such class"))
    }
}

impl<'a> Class<'a> {
    fn apply(&mut self, default: Element<'a>) -> Result<()> {
        default
            .attributes()
            .filter(|other| other.name != "class")
            .for_each(|other| other.unknown());
        for element in default.children() {
            match element.tag() {
                "geom" => self.geom.apply(element)?,
                "joint" => self.joint.apply(element)?,
                tag if actuator::is_actuator(tag) => self.actuator.apply(element)?,
                "site" => self.site.apply(element)?,
                "mesh" => self.mesh.apply(element)?,
                "material" => self.material.apply(element)?,
                "pair" => self.pair.apply(element)?,
                "equality" => self.equality.apply(element)?,
                "tendon" => self.tendon.apply(element)?,
                // Looks, and things that give their own warning where they are used.
                "default" | "camera" | "light" | "texture" | "flex" => {}
                _ => element.unknown(),
            }
        }
        Ok(())
    }
}
