//! The triangles and diffuse colours of a COLLADA scene. As in ROS, `unit` counts and `up_axis`
//! does not.

use std::collections::HashMap;
use std::str::FromStr;

use glam::{DMat4, DVec3, Vec3};
use roxmltree::{Document, Node, ParsingOptions};

const MAX_NODES: u32 = 2_000_000;
const MAX_NAMESPACES: usize = 10_000;
/// Instances multiply, and may form a cycle. This many bytes of XML are visited, with repeats.
const MAX_WORK: usize = 512 << 20;
/// What visiting any element counts as, at least.
const VISIT: usize = 512;

type Result<T> = std::result::Result<T, String>;
type Sink<'a> = dyn FnMut(Option<[f32; 3]>, &[[Vec3; 3]]) -> Result<()> + 'a;

/// Gives `sink` each group of triangles, with its colour.
pub(super) fn read(bytes: &[u8], sink: &mut Sink<'_>) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    if text.matches("xmlns").nth(MAX_NAMESPACES).is_some() {
        return Err(format!("it has over {MAX_NAMESPACES} XML namespaces"));
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| format!("it is not valid COLLADA: {error}"))?;
    let root = document.root_element();
    if !root.has_tag_name("COLLADA") {
        return Err("it is not valid COLLADA: the top element is not <COLLADA>".into());
    }
    let named = root.descendants().filter_map(|it| Some(((tag(it), it.attribute("id")?), it)));
    let mut reader = Reader { named: named.collect(), positions: HashMap::new(), work: 0 };
    let unit = child(root, "asset").and_then(|it| child(it, "unit")?.attribute("meter"));
    let unit = unit.and_then(|it| it.trim().replace(',', ".").parse().ok()).unwrap_or(1.0);
    let chosen = child(root, "scene").and_then(|it| child(it, "instance_visual_scene"));
    let scene = chosen.and_then(|it| reader.find("visual_scene", it, "url").ok());
    let scene = scene.or_else(|| root.descendants().find(|it| tag(*it) == "visual_scene"));
    let scene = scene.ok_or("it has no <visual_scene>")?;

    let mut pending = vec![(scene, DMat4::from_scale(DVec3::splat(unit)))];
    while let Some((node, mut transform)) = pending.pop() {
        for item in node.children().filter(Node::is_element) {
            reader.spend(VISIT + item.text().map_or(0, str::len))?;
            transform *= motion(item)?;
        }
        for item in node.children() {
            match tag(item) {
                "node" => pending.push((item, transform)),
                "instance_node" => pending.push((reader.find("node", item, "url")?, transform)),
                "instance_geometry" => reader.instance(item, transform, sink)?,
                _ => {}
            }
        }
    }
    Ok(())
}

struct Reader<'a> {
    /// By tag and id.
    named: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
    positions: HashMap<roxmltree::NodeId, Vec<DVec3>>,
    work: usize,
}

impl<'a> Reader<'a> {
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        match self.work {
            ..=MAX_WORK => Ok(()),
            _ => Err("it has too many instances, or a node that holds itself".into()),
        }
    }

    /// The element of this kind that an attribute points to.
    fn find(&self, kind: &'a str, from: Node<'a, 'a>, attribute: &str) -> Result<Node<'a, 'a>> {
        let id = from.attribute(attribute).unwrap_or_default().trim_start_matches('#');
        let found = self.named.get(&(kind, id)).copied();
        found.ok_or_else(|| format!("<{}> names no <{kind}> of this file", tag(from)))
    }

    fn instance(&mut self, item: Node<'a, 'a>, place: DMat4, sink: &mut Sink<'_>) -> Result<()> {
        let geometry = self.find("geometry", item, "url")?;
        self.spend(geometry.range().len() + item.range().len())?;
        let bound = item.descendants().filter(|it| tag(*it) == "instance_material");
        let bound: HashMap<_, _> = bound.map(|it| (it.attribute("symbol"), it)).collect();
        let is_mirrored = place.determinant() < 0.0;
        for group in child(geometry, "mesh").iter().flat_map(Node::children) {
            if !["triangles", "polylist", "polygons", "trifans", "tristrips"].contains(&tag(group))
            {
                continue;
            }
            let binding = bound.get(&group.attribute("material"));
            let effect = binding.and_then(|&binding| self.effect(binding));
            self.spend(effect.map_or(0, |it| it.range().len()))?;
            let (input, triangles) = triangles(group)?;
            let positions = self.positions(input)?;
            let corner = |index: usize| match positions.get(index) {
                Some(&point) => Ok(place.transform_point3(point).as_vec3()),
                None => Err(format!("a face names vertex {index}, of {}", positions.len())),
            };
            let placed = triangles.into_iter().map(|[a, b, c]| {
                let (b, c) = if is_mirrored { (c, b) } else { (b, c) };
                Ok([corner(a)?, corner(b)?, corner(c)?])
            });
            sink(effect.and_then(diffuse), &placed.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(())
    }

    fn effect(&self, binding: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let material = self.find("material", binding, "target").ok()?;
        self.find("effect", child(material, "instance_effect")?, "url").ok()
    }

    fn positions(&mut self, input: Node<'a, 'a>) -> Result<&[DVec3]> {
        let vertices = self.find("vertices", input, "source")?;
        if !self.positions.contains_key(&vertices.id()) {
            let source = self.find("source", with_semantic(vertices, "POSITION")?, "source")?;
            self.spend(source.range().len())?;
            let accessor = child(source, "technique_common").and_then(|it| child(it, "accessor"));
            let stride = accessor.and_then(|it| whole(it, "stride")).unwrap_or(3).max(3);
            let list = child(source, "float_array").map_or(Ok(Vec::new()), numbers)?;
            let points = list.chunks_exact(stride).map(DVec3::from_slice);
            self.positions.insert(vertices.id(), points.collect());
        }
        Ok(&self.positions[&vertices.id()])
    }
}

/// A group's input of vertices, and its triangles as indices into that.
fn triangles<'a>(group: Node<'a, 'a>) -> Result<(Node<'a, 'a>, Vec<[usize; 3]>)> {
    let input = with_semantic(group, "VERTEX")?;
    let offset = |input| whole(input, "offset").unwrap_or(0);
    let stride = 1 + group.children().map(offset).max().unwrap_or(0);
    let mut sizes = child(group, "vcount").map(numbers::<usize>).transpose()?;
    let mut triangles = Vec::new();
    for list in group.children().filter(|it| tag(*it) == "p") {
        let indices: Vec<usize> =
            numbers(list)?.into_iter().skip(offset(input)).step_by(stride).collect();
        match tag(group) {
            "triangles" => triangles.extend(indices.as_chunks::<3>().0),
            "tristrips" => triangles.extend(indices.windows(3).enumerate().map(|(i, it)| {
                if i % 2 == 0 { [it[0], it[1], it[2]] } else { [it[1], it[0], it[2]] }
            })),
            _ => {
                let mut rest = &indices[..];
                for size in sizes.take().unwrap_or_else(|| vec![indices.len()]) {
                    let fan;
                    (fan, rest) = rest.split_at_checked(size).ok_or("a <polylist> is cut short")?;
                    triangles.extend(fan.windows(2).skip(1).map(|it| [fan[0], it[0], it[1]]));
                }
            }
        }
    }
    Ok((input, triangles))
}

fn diffuse(effect: Node<'_, '_>) -> Option<[f32; 3]> {
    let colour = child(effect.descendants().find(|it| tag(*it) == "diffuse")?, "color")?;
    numbers(colour).ok()?.first_chunk().copied()
}

/// What one child of a node does to the node's frame.
fn motion(item: Node<'_, '_>) -> Result<DMat4> {
    let count = match tag(item) {
        "matrix" => 16,
        "rotate" => 4,
        "translate" | "scale" => 3,
        _ => return Ok(DMat4::IDENTITY),
    };
    let list: Vec<f64> = numbers(item)?;
    if list.len() != count {
        return Err(format!("a <{}> does not have {count} numbers", tag(item)));
    }
    let vector = DVec3::from_slice(&list);
    Ok(match (tag(item), vector.try_normalize()) {
        ("matrix", _) => DMat4::from_cols_slice(&list).transpose(),
        ("translate", _) => DMat4::from_translation(vector),
        ("scale", _) => DMat4::from_diagonal(vector.extend(1.0)),
        (_, Some(axis)) => DMat4::from_axis_angle(axis, list[3].to_radians()),
        (_, None) => DMat4::IDENTITY,
    })
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|it| tag(*it) == name)
}

fn with_semantic<'a>(node: Node<'a, 'a>, semantic: &str) -> Result<Node<'a, 'a>> {
    let input = node.children().find(|it| it.attribute("semantic") == Some(semantic));
    input.ok_or_else(|| format!("a <{}> has no input of {semantic}", tag(node)))
}

fn whole(node: Node<'_, '_>, attribute: &str) -> Option<usize> {
    node.attribute(attribute)?.trim().parse::<u16>().ok().map(usize::from)
}

/// Some programs write decimal commas.
fn numbers<T: FromStr>(node: Node<'_, '_>) -> Result<Vec<T>> {
    let words = node.text().unwrap_or_default().split_ascii_whitespace();
    let list = words.map(|word| word.parse().or_else(|_| word.replace(',', ".").parse()).ok());
    list.collect::<Option<_>>().ok_or_else(|| format!("a <{}> has a damaged number", tag(node)))
}
