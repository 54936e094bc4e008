//! `asset`: meshes, height fields and materials. A file is read when a geom first needs it.

use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::attribute::Attribute;
use super::document::Element;
use super::{Remark, Result};
use crate::height_field::{HeightField, Samples};
use crate::inertia::Inertia;
use crate::mesh::{self, Budget, Format, MassRule, Mesh};

/// For all the height fields of one model.
const MAX_TOTAL_HEIGHTS: usize = 64 << 20;

/// What a default class can say of a mesh.
#[derive(Clone, Default)]
pub(super) struct MeshSpec {
    scale: Option<DVec3>,
    /// The rule, and whether it is applied to the hull.
    inertia: Option<(MassRule, bool)>,
    most_hull_vertices: Option<usize>,
}

impl MeshSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        for attribute in element.attributes() {
            match attribute.name {
                "scale" => self.scale = Some(attribute.vector()?),
                "inertia" => {
                    self.inertia = Some(attribute.choice(&[
                        ("legacy", (MassRule::Legacy, false)),
                        ("convex", (MassRule::Exact, true)),
                        ("exact", (MassRule::Exact, false)),
                        ("shell", (MassRule::Shell, false)),
                    ])?);
                }
                "maxhullvert" => {
                    self.most_hull_vertices = match attribute.integer()? {
                        -1 => None,
                        most @ 4.. => Some(most as usize),
                        _ => return Err(attribute.error("must be at least 4, or -1 for no limit")),
                    };
                }
                "name" | "class" | "file" | "content_type" | "vertex" | "face" | "refpos"
                | "refquat" | "material" | "builtin" | "params" => {}
                "normal" | "texcoord" | "smoothnormal" => {}
                _ => attribute.unknown(),
            }
        }
        Ok(())
    }
}

/// What a default class can say of a material. Only its colour is used.
#[derive(Clone, Default)]
pub(super) struct MaterialSpec {
    rgba: Option<[f64; 4]>,
}

impl MaterialSpec {
    pub(super) fn apply(&mut self, element: Element<'_>) -> Result<()> {
        if let Some(rgba) = element.attribute("rgba") {
            rgba.colour(self.rgba.get_or_insert([1.0; 4]));
        }
        Ok(())
    }
}

struct MeshAsset<'a> {
    element: Element<'a>,
    spec: MeshSpec,
    mesh: OnceCell<Result<Arc<Mesh>>>,
    /// How many of its last triangles MuJoCo does not read: it stops at a second object.
    unweighed: Cell<usize>,
    hull: OnceCell<Result<Arc<Mesh>>>,
    inertia: OnceCell<Result<Inertia>>,
}

struct FieldAsset<'a> {
    element: Element<'a>,
    field: OnceCell<Result<Arc<HeightField>>>,
}

/// A model's assets, by name.
#[derive(Default)]
pub(super) struct Assets<'a> {
    meshes: HashMap<String, MeshAsset<'a>>,
    fields: HashMap<String, FieldAsset<'a>>,
    colours: HashMap<String, [f32; 4]>,
    /// The model's folder.
    folder: PathBuf,
    mesh_folder: String,
    strip_path: bool,
    budget: Budget,
    heights: Cell<usize>,
}

impl<'a> Assets<'a> {
    /// `defaults` gives what an asset's class says.
    pub(super) fn read(
        root: Element<'a>,
        defaults: &dyn Fn(Element<'a>) -> Result<(MeshSpec, MaterialSpec)>,
    ) -> Result<Self> {
        let mut assets = Self { folder: folder_of(root), ..Self::default() };
        for compiler in root.children_named("compiler") {
            if let Some(folder) = compiler.text("meshdir").or(compiler.text("assetdir")) {
                assets.mesh_folder = folder.replace('\\', "/");
            }
            if let Some(strip) = compiler.attribute("strippath") {
                assets.strip_path = strip.boolean()?;
            }
        }
        for element in root.items_of("asset") {
            let name = name_of(element);
            let is_repeated = match element.tag() {
                "mesh" => {
                    let (mut spec, (mesh, unweighed, hull, inertia)) =
                        (defaults(element)?.0, Default::default());
                    spec.apply(element)?;
                    let asset = MeshAsset { element, spec, mesh, unweighed, hull, inertia };
                    assets.meshes.insert(name, asset).is_some()
                }
                "hfield" => {
                    let asset = FieldAsset { element, field: OnceCell::new() };
                    assets.fields.insert(name, asset).is_some()
                }
                "material" => {
                    let mut spec = defaults(element)?.1;
                    spec.apply(element)?;
                    let rgba = spec.rgba.unwrap_or([1.0; 4]).map(|it| it.clamp(0.0, 1.0) as f32);
                    assets.colours.insert(name, rgba);
                    false
                }
                _ => false,
            };
            if is_repeated {
                return Err(fault(element, "an earlier one has the same name"));
            }
        }
        Ok(assets)
    }

    /// All its triangles, scaled, in the asset's own frame.
    pub(super) fn mesh(&self, name: Attribute<'_>) -> Result<Arc<Mesh>> {
        let asset = self.mesh_asset(name)?;
        asset.mesh.get_or_init(|| self.load_mesh(asset).map(Arc::new)).clone()
    }

    /// The convex mesh that touches things in its place.
    pub(super) fn hull(&self, name: Attribute<'_>) -> Result<Arc<Mesh>> {
        let MeshAsset { element, spec, hull, .. } = self.mesh_asset(name)?;
        let make = || {
            let hull = self.mesh(name)?.contact_hull(spec.most_hull_vertices.unwrap_or(usize::MAX));
            hull.map(Arc::new).map_err(|cause| fault(*element, &cause))
        };
        hull.get_or_init(make).clone()
    }

    /// At a density of 1. Its moments descend, so z is its long axis.
    pub(super) fn mesh_inertia(&self, name: Attribute<'_>) -> Result<Inertia> {
        let MeshAsset { element, spec, unweighed, inertia, .. } = self.mesh_asset(name)?;
        let make = || {
            let (mesh, most) = (self.mesh(name)?, spec.most_hull_vertices.unwrap_or(usize::MAX));
            let inertia = match spec.inertia.unwrap_or((MassRule::Legacy, false)) {
                (rule, true) => mesh.hull(0.0, most).and_then(|hull| hull.inertia(rule)),
                (rule, false) if unweighed.get() > 0 => {
                    element.warn("as in MuJoCo, only the first object of an OBJ file has mass");
                    let mut first = Mesh::clone(&mesh);
                    first.triangles.truncate(mesh.triangles.len() - unweighed.get());
                    first.inertia(rule)
                }
                (rule, false) => mesh.inertia(rule),
            };
            inertia.map_err(|cause| fault(*element, &format!("{cause}; try inertia=\"shell\"")))
        };
        inertia.get_or_init(make).clone()
    }

    /// Checks that a mesh and its file are there, without reading it.
    pub(super) fn check_mesh(&self, name: Attribute<'_>) -> Result<()> {
        self.mesh_file(self.mesh_asset(name)?.element).map(drop)
    }

    /// Why a mesh that the model declares is not to be had: its file is not there, or a plugin or
    /// MuJoCo itself would make it.
    pub(super) fn absence(&self, name: Attribute<'_>) -> Option<String> {
        let element = self.meshes.get(name.value)?.element;
        let is_generated = element.attribute("builtin").is_some_and(|it| !it.is("none"))
            || element.children_named("plugin").next().is_some();
        if is_generated {
            return Some("its mesh is built in, or made by a plugin".into());
        }
        let path = self.file(element).filter(|path| !path.exists())?;
        Some(format!("there is no file {}", path.display()))
    }

    /// The material that a mesh names for itself.
    pub(super) fn mesh_material(&self, name: Attribute<'_>) -> Option<&'a str> {
        Some(self.meshes.get(name.value)?.element.attribute("material")?.value)
    }

    /// Red, green, blue and opacity.
    pub(super) fn colour(&self, material: &str) -> Option<[f32; 4]> {
        self.colours.get(material).copied()
    }

    pub(super) fn height_field(&self, name: Attribute<'_>) -> Result<Arc<HeightField>> {
        let missing = || name.error("there is no such <hfield> in <asset>");
        let FieldAsset { element, field } = self.fields.get(name.value).ok_or_else(missing)?;
        field.get_or_init(|| self.load_field(*element).map(Arc::new)).clone()
    }

    fn mesh_asset(&self, name: Attribute<'_>) -> Result<&MeshAsset<'a>> {
        self.meshes.get(name.value).ok_or_else(|| name.error("there is no such <mesh> in <asset>"))
    }

    /// As in MuJoCo, it is sought in `meshdir`, then from the included file that names it.
    fn file(&self, element: Element<'_>) -> Option<PathBuf> {
        let name = element.attribute("file")?.value.replace('\\', "/");
        let name = name.rsplit('/').next().filter(|_| self.strip_path).unwrap_or(&name);
        let (meshes, own) = (self.folder.join(&self.mesh_folder), folder_of(element));
        let below = meshes.join(own.strip_prefix(&self.folder).unwrap_or(&own));
        let folders = [&meshes, &below, &own, &own.join(&self.mesh_folder)];
        let found = folders.into_iter().map(|it| it.join(name)).find(|path| path.exists());
        Some(found.unwrap_or_else(|| meshes.join(name)))
    }

    /// `None` if the mesh is written out in the model.
    fn mesh_file(&self, element: Element<'_>) -> Result<Option<(PathBuf, Format)>> {
        let Some(path) = self.file(element) else {
            let missing = || fault(element, "it needs a file, or vertex");
            return element.attribute("vertex").map(|_| None).ok_or_else(missing);
        };
        let format = match element.text("content_type") {
            Some("model/stl") => Ok(Format::Stl),
            Some("model/obj") => Ok(Format::Obj),
            Some("model/vnd.mujoco.msh") => Ok(Format::Msh),
            _ => Format::of(&path),
        };
        let format = mesh::check_file(&path).and(format);
        Ok(Some((path.clone(), format.map_err(|cause| file_fault(element, &path, &cause))?)))
    }

    fn load_mesh(&self, asset: &MeshAsset<'_>) -> Result<Mesh> {
        let (element, spec) = (asset.element, &asset.spec);
        let mesh = match self.mesh_file(element)? {
            Some((path, format)) => {
                let parts = self.budget.read(&path, format);
                let parts = parts.map_err(|cause| file_fault(element, &path, &cause))?;
                let further = parts.iter().filter(|part| part.is_further);
                asset.unweighed.set(further.map(|part| part.mesh.triangles.len()).sum());
                Mesh::joined(parts.iter().map(|part| &part.mesh))
            }
            None => inline_mesh(element)?,
        };
        let origin = element.attribute("refpos").map_or(Ok(DVec3::ZERO), Attribute::vector)?;
        let axes = element.attribute("refquat").map_or(Ok(DQuat::IDENTITY), |it| {
            let [w, x, y, z] = it.array()?;
            let unit = glam::DVec4::new(x, y, z, w).try_normalize();
            unit.map(DQuat::from_vec4).ok_or_else(|| it.error("a quaternion cannot be zero"))
        })?;
        let transform = DAffine3::from_scale(spec.scale.unwrap_or(DVec3::ONE))
            * DAffine3::from_quat(axes.conjugate())
            * DAffine3::from_translation(-origin);
        let most = spec.most_hull_vertices.unwrap_or(usize::MAX);
        let whole = |it: Mesh| if it.triangles.is_empty() { it.hull(0.0, most) } else { Ok(it) };
        mesh.transformed(transform).and_then(whole).map_err(|cause| fault(element, &cause))
    }

    fn load_field(&self, element: Element<'_>) -> Result<HeightField> {
        let size = element.required("size")?;
        let [x, y, top, base] = size.array()?;
        if !(1e-9..=1e6).contains(&x.min(y).min(top).min(base)) || x.max(y).max(top).max(base) > 1e6
        {
            return Err(size.error("each must be over 0, and at most 1e6"));
        }
        let samples = match self.file(element) {
            Some(path) => {
                let samples = mesh::read_bytes(&path).and_then(|bytes| match &bytes[..] {
                    [0x89, b'P', b'N', b'G', ..] => Samples::from_png(&bytes),
                    _ => Samples::from_binary(&bytes),
                });
                samples.map_err(|cause| file_fault(element, &path, &cause))?
            }
            None => inline_samples(element)?,
        };
        let field = samples.into_field(DVec2::new(x, y), top, base);
        self.heights.set(self.heights.get() + field.heights.len());
        if self.heights.get() > MAX_TOTAL_HEIGHTS {
            return Err(fault(element, &format!("the model has over {MAX_TOTAL_HEIGHTS} heights")));
        }
        Ok(field)
    }
}

fn inline_mesh(element: Element<'_>) -> Result<Mesh> {
    let triples = |attribute: Attribute<'_>| match attribute.list()?.as_chunks::<3>() {
        (triples, []) => Ok(triples.to_vec()),
        _ => Err(attribute.error("the numbers must come in threes")),
    };
    // MuJoCo keeps vertices in single precision.
    let vertices = triples(element.required("vertex")?)?;
    let vertices = vertices.into_iter().map(|it| DVec3::from(it).as_vec3().as_dvec3()).collect();
    let Some(face) = element.attribute("face") else {
        return Ok(Mesh { vertices, triangles: vec![] });
    };
    let triangles = triples(face)?;
    if triangles.as_flattened().iter().any(|&index| index < 0.0 || index.fract() != 0.0) {
        return Err(face.error("vertices are named by whole numbers, from 0"));
    }
    let triangles = triangles.into_iter().map(|it| it.map(|index| index as u32)).collect();
    Mesh::new(vertices, triangles).map_err(|cause| face.error(&cause))
}

fn inline_samples(element: Element<'_>) -> Result<Samples> {
    let count = |name| Ok(element.required(name)?.integer()?.max(0) as usize);
    let counts = [count("ncol")?, count("nrow")?];
    let samples = match element.attribute("elevation").map(Attribute::list).transpose()? {
        Some(list) => Samples::from_top(counts, &Vec::from_iter(list.iter().map(|&it| it as f32))),
        None => Samples::flat(counts),
    };
    samples.map_err(|cause| fault(element, &cause))
}

/// Its name, or its file's without the folder and the extension.
fn name_of(element: Element<'_>) -> String {
    let file = element.text("file").unwrap_or_default().rsplit(['/', '\\']).next();
    let stem = file.map(|file| file.rsplit_once('.').map_or(file, |(stem, _)| stem));
    element.attribute("name").map(|it| it.value).or(stem).unwrap_or_default().to_owned()
}

/// The folder of the file that an element is in.
fn folder_of(element: Element<'_>) -> PathBuf {
    element.error("").file.parent().map(Path::to_owned).unwrap_or_default()
}

fn fault(element: Element<'_>, cause: &str) -> Remark {
    element.error(format!("<{}> {:?}: {cause}", element.tag(), name_of(element)))
}

fn file_fault(element: Element<'_>, path: &Path, cause: &str) -> Remark {
    element.error(format!("<{}> file {}: {cause}", element.tag(), path.display()))
}
