//! Names, and the suffixes that `replicate` gives to its copies.

use std::collections::HashMap;

use super::Result;
use super::attribute::Attribute;
use super::document::Element;

/// With every copy counted, the model has at most this many elements.
const MAX_ELEMENTS: usize = 250_000;
const MAX_COPIED_NAME: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Body,
    Joint,
    Geom,
    Site,
    Tendon,
}

impl Kind {
    /// What an attribute of this name refers to.
    fn of(attribute: &str) -> Option<Self> {
        Some(match attribute.trim_end_matches(['1', '2']) {
            "body" => Self::Body,
            "joint" | "jointinparent" => Self::Joint,
            "geom" => Self::Geom,
            "site" | "refsite" | "cranksite" | "slidersite" => Self::Site,
            "tendon" => Self::Tendon,
            _ => return None,
        })
    }
}

/// One copy made by a `replicate`. The default is the model itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Scope(usize);

#[derive(Default)]
struct Replica {
    /// Its own, and then those of the copies around it.
    suffix: String,
    /// The copies that it is in, from the outermost to itself.
    path: Vec<usize>,
}

pub(super) struct Names<'a> {
    replicas: Vec<Replica>,
    numbers: HashMap<(Kind, String), usize>,
    /// The copies of each name that is written inside a `replicate`.
    copies: HashMap<(Kind, &'a str), Vec<Scope>>,
    elements: usize,
}

impl<'a> Names<'a> {
    /// The world is body 0.
    pub(super) fn new() -> Self {
        let numbers = HashMap::from([((Kind::Body, "world".into()), 0)]);
        Self { replicas: vec![Replica::default()], numbers, copies: HashMap::new(), elements: 0 }
    }

    /// Counts more elements, which `replicate` can multiply.
    pub(super) fn count(&mut self, element: Element<'_>, more: usize) -> Result<()> {
        self.elements += more;
        if self.elements > MAX_ELEMENTS {
            let cause = format!("with its copies, the model has over {MAX_ELEMENTS} elements");
            return Err(element.error(cause));
        }
        Ok(())
    }

    pub(super) fn add_scope(&mut self, outer: Scope, suffix: &str) -> Scope {
        let (outer, own) = (&self.replicas[outer.0], self.replicas.len());
        let path = [&outer.path[..], &[own]].concat();
        self.replicas.push(Replica { suffix: format!("{suffix}{}", outer.suffix), path });
        Scope(own)
    }

    pub(super) fn depth(&self, scope: Scope) -> usize {
        self.replicas[scope.0].path.len()
    }

    /// With its suffix; empty if it has no name.
    pub(super) fn full(&self, element: Element<'_>, scope: Scope) -> String {
        let suffix = &self.replicas[scope.0].suffix;
        element.text("name").map(|name| format!("{name}{suffix}")).unwrap_or_default()
    }

    /// Gives an element its number among its kind. Of other kinds than bodies and joints, the
    /// first with a name keeps it.
    pub(super) fn add(
        &mut self,
        kind: Kind,
        (element, scope): (Element<'a>, Scope),
        number: usize,
    ) -> Result<()> {
        let Some(name) = element.attribute("name") else { return Ok(()) };
        if scope != Scope::default() && name.value.len() > MAX_COPIED_NAME {
            return Err(name.error(&format!(
                "inside <replicate>, a name has at most {MAX_COPIED_NAME} bytes"
            )));
        }
        let kept = *self.numbers.entry((kind, self.full(element, scope))).or_insert(number);
        if kept != number && matches!(kind, Kind::Body | Kind::Joint) {
            let noun = if kind == Kind::Body { "body" } else { "joint" };
            return Err(name.error(&format!("another {noun} has this name")));
        }
        if scope != Scope::default() {
            self.copies.entry((kind, name.value)).or_default().push(scope);
        }
        Ok(())
    }

    /// The number of what an attribute refers to: in this copy, or else in one around it.
    pub(super) fn find(&self, name: Attribute<'_>, scope: Scope) -> Result<usize> {
        let mut scopes = self.replicas[scope.0].path.iter().rev().chain(&[0]);
        let found = Kind::of(name.name).and_then(|kind| {
            let key = |&at: &usize| (kind, format!("{}{}", name.value, self.replicas[at].suffix));
            scopes.find_map(|scope| self.numbers.get(&key(scope)))
        });
        found.copied().ok_or_else(|| {
            let nouns = ["body", "joint", "geom", "site", "tendon"];
            let noun = nouns.into_iter().find(|noun| name.name.contains(noun));
            name.error(&format!("there is no such {}", noun.unwrap_or_default()))
        })
    }

    /// A section's items. As in MuJoCo, one that refers to something replicated comes once for
    /// each copy, after the rest.
    pub(super) fn items(
        &mut self,
        root: Element<'a>,
        section: &str,
    ) -> Result<Vec<(Element<'a>, Scope)>> {
        let mut items = Vec::new();
        for item in root.items_of(section) {
            let references = item.children().chain([item]).flat_map(Element::attributes);
            let copies =
                references.filter_map(|it| self.copies.get(&(Kind::of(it.name)?, it.value)));
            let scopes = copies.max_by_key(|scopes| scopes.len()).cloned();
            let scopes = scopes.unwrap_or_else(|| vec![Scope::default()]);
            self.count(item, scopes.len() * (1 + item.children().count()))?;
            items.extend(scopes.into_iter().map(|scope| (item, scope)));
        }
        items.sort_by_key(|(_, scope)| &self.replicas[scope.0].path);
        Ok(items)
    }
}
