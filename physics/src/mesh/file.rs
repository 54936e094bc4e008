//! Mesh files: STL, OBJ, COLLADA and MuJoCo's MSH.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;

use glam::{DVec3, Vec3};

use super::{Mesh, collada};

const MAX_BYTES: u64 = 256 << 20;
const MAX_TRIANGLES: usize = 4_000_000;
/// For all the meshes of one model.
const MAX_TOTAL_BYTES: u64 = 2 << 30;
const MAX_TOTAL_TRIANGLES: usize = 20_000_000;
const MAX_MATERIAL_BYTES: u64 = 1 << 20;
const MAX_MATERIAL_FILES: usize = 16;

type Colour = Option<[f32; 3]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Stl,
    Obj,
    Collada,
    Msh,
}

impl Format {
    /// By the file's extension.
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("stl") => Ok(Self::Stl),
            Some("obj") => Ok(Self::Obj),
            Some("dae") => Ok(Self::Collada),
            Some("msh") => Ok(Self::Msh),
            _ => Err("its format is not known; meshes are .stl, .obj, .dae or .msh".into()),
        }
    }
}

/// The triangles of a file that have one colour, or none.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(crate) mesh: Mesh,
    pub(crate) colour: Colour,
    /// Whether they come after the first object or group of an OBJ file. Such parts are last.
    pub(crate) is_further: bool,
}

/// Reads the meshes of one model, and counts them against its limits.
#[derive(Default)]
pub(crate) struct Budget {
    bytes: Cell<u64>,
    triangles: Cell<usize>,
}

impl Budget {
    /// In the file's own units. An error does not name the file.
    pub(crate) fn read(&self, path: &Path, format: Format) -> Result<Vec<Part>, String> {
        self.bytes.set(self.bytes.get() + check_file(path)?);
        if self.bytes.get() > MAX_TOTAL_BYTES {
            return Err(format!("the model's meshes are over {} GiB", MAX_TOTAL_BYTES >> 30));
        }
        self.spend(0)?;
        let parts = parse(&read_bytes(path)?, path, format)?;
        self.spend(parts.iter().map(|part| part.mesh.triangles.len()).sum())?;
        Ok(parts)
    }

    fn spend(&self, triangles: usize) -> Result<(), String> {
        self.triangles.set(self.triangles.get() + triangles);
        if self.triangles.get() > MAX_TOTAL_TRIANGLES {
            return Err(format!("the model's meshes have over {MAX_TOTAL_TRIANGLES} triangles"));
        }
        Ok(())
    }
}

/// The length of a regular file that is neither empty nor too large. Opening a pipe could hang.
pub(crate) fn check_file(path: &Path) -> Result<u64, String> {
    let stated = path.metadata().map_err(|error| format!("it cannot be read: {error}"))?;
    match stated.len() {
        _ if !stated.is_file() => Err("it is not a regular file".into()),
        0 => Err("it is empty".into()),
        length if length > MAX_BYTES => Err(format!("it is over {} MiB", MAX_BYTES >> 20)),
        length => Ok(length),
    }
}

/// The contents of a file that passes [`check_file`].
pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(check_file(path)? as usize);
    let read = std::fs::File::open(path).and_then(|it| it.take(MAX_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| format!("it cannot be read: {error}"))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is only a Git LFS pointer; run `git lfs pull`".into());
    }
    Ok(bytes)
}

pub(super) fn parse(bytes: &[u8], path: &Path, format: Format) -> Result<Vec<Part>, String> {
    let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let mut welder = Welder::default();
    match format {
        Format::Msh => {
            return Ok(vec![Part { mesh: msh(bytes)?, colour: None, is_further: false }]);
        }
        Format::Stl => welder.add_scene(&stl(text)?)?,
        Format::Obj => {
            welder.first_object = Some(count_obj(text)?);
            welder.add_scene(&obj(text, path)?)?;
        }
        Format::Collada => collada::read(text, &mut |colour, it| welder.add(colour, it))?,
    }
    welder.parts.retain(|part| !part.mesh.triangles.is_empty());
    if welder.parts.is_empty() {
        return Err("it has no triangles".into());
    }
    Ok(welder.parts)
}

fn check_count(triangles: usize) -> Result<(), String> {
    match triangles {
        ..=MAX_TRIANGLES => Ok(()),
        _ => Err(format!("it has over {MAX_TRIANGLES} triangles")),
    }
}

fn stl(bytes: &[u8]) -> Result<mesh_loader::Scene, String> {
    // A binary file's header may start with "solid" too, but its count of triangles has a zero.
    let is_text = !bytes.iter().take(84).any(|&byte| byte == 0);
    let damaged = |error| format!("it is not valid STL: {error}");
    if is_text && bytes.trim_ascii_start().starts_with(b"solid") {
        return mesh_loader::stl::from_slice(bytes).map_err(damaged);
    }
    let Some(count) = bytes.get(80..).and_then(<[u8]>::first_chunk).filter(|_| !is_text) else {
        return Err("it is not valid STL: it has neither kind of header".into());
    };
    let (stated, held) = (u32::from_le_bytes(*count) as usize, (bytes.len() - 84) / 50);
    if stated > held {
        return Err(format!("it is cut short: it holds {held} of its {stated} triangles"));
    }
    // Some programs leave the count at 0, and some pad the file.
    let count = if stated == 0 { held } else { stated };
    check_count(count)?;
    let mut binary = bytes[..84 + 50 * count].to_vec();
    binary[..80].fill(0);
    mesh_loader::stl::from_slice(&binary).map_err(damaged)
}

/// Checks how many triangles there are, and returns how many the first object has.
fn count_obj(bytes: &[u8]) -> Result<usize, String> {
    let (mut count, mut first_object) = (0, None);
    for line in bytes.split(|&byte| byte == b'\n' || byte == b'\r') {
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        match words.next() {
            Some(b"f") => count += words.count().saturating_sub(2),
            Some(b"o" | b"g") if count > 0 => first_object = first_object.or(Some(count)),
            _ => {}
        }
    }
    check_count(count).map(|()| first_object.unwrap_or(usize::MAX))
}

/// Blanks the `/texture/normal` of each corner. They are not used, and the loader refuses a file in
/// which only some faces have them.
fn positions_only(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for word in bytes.split_mut(u8::is_ascii_whitespace) {
        if let Some(slash) = word.iter().position(|&byte| byte == b'/')
            && word.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'/'))
        {
            word[slash..].fill(b' ');
        }
    }
    bytes
}

fn obj(bytes: &[u8], path: &Path) -> Result<mesh_loader::Scene, String> {
    let bytes = &positions_only(bytes);
    let mut opened = 0;
    let materials = |path: &Path| {
        opened += 1;
        let is_wanted = opened <= MAX_MATERIAL_FILES
            && check_file(path).is_ok_and(|length| length <= MAX_MATERIAL_BYTES);
        is_wanted.then(|| read_bytes(path).ok()).flatten().ok_or(io::ErrorKind::NotFound.into())
    };
    // A damaged file of materials costs only the colours.
    let no_materials = |_: &Path| Err::<Vec<u8>, _>(io::ErrorKind::NotFound.into());
    mesh_loader::obj::from_slice(bytes, Some(path), materials)
        .or_else(|_| mesh_loader::obj::from_slice(bytes, None, no_materials))
        .map_err(|error| format!("it is not valid OBJ: {error}"))
}

/// Four counts, then vertices, normals, texture coordinates and faces, all in 32-bit words.
fn msh(bytes: &[u8]) -> Result<Mesh, String> {
    let damaged = || "it is not valid MSH: its length does not match its header".to_owned();
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk().ok_or_else(damaged)?;
    let [vertices, normals, texels, faces] = counts.map(|it| u64::from(u32::from_le_bytes(it)));
    if bytes.len() as u64 != 16 + 4 * (3 * (vertices + normals + faces) + 2 * texels) {
        return Err(damaged());
    }
    check_count(faces.max(vertices / 3) as usize)?;
    let points = words[..3 * vertices as usize].as_chunks::<3>().0.iter();
    let triangles = words[words.len() - 3 * faces as usize..].as_chunks::<3>().0.iter();
    Mesh::new(
        points.map(|it| Vec3::from(it.map(f32::from_le_bytes)).as_dvec3()).collect(),
        triangles.map(|it| it.map(u32::from_le_bytes)).collect(),
    )
}

/// Sorts loose triangles by colour, and makes equal vertices one.
#[derive(Default)]
struct Welder {
    parts: Vec<Part>,
    part_of: HashMap<(Option<[u32; 3]>, bool), u32>,
    /// By part and position.
    index_of: HashMap<u128, u32>,
    count: usize,
    first_object: Option<usize>,
}

impl Welder {
    fn add_scene(&mut self, scene: &mesh_loader::Scene) -> Result<(), String> {
        for (mesh, material) in scene.meshes.iter().zip(&scene.materials) {
            let colour = material.color.diffuse.map(|[red, green, blue, _]| [red, green, blue]);
            let corner = |index: u32| Vec3::from(mesh.vertices[index as usize]);
            self.add(colour, &mesh.faces.iter().map(|it| it.map(corner)).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn add(&mut self, colour: Colour, triangles: &[[Vec3; 3]]) -> Result<(), String> {
        let is_further = self.first_object.is_some_and(|first| self.count >= first);
        self.count += triangles.len();
        check_count(self.count)?;
        if !triangles.as_flattened().iter().all(|corner| corner.is_finite()) {
            return Err("a vertex is not a finite number".into());
        }
        let colour = colour.filter(|it| Vec3::from(*it).is_finite());
        let colour = colour.map(|it| it.map(|channel| channel.clamp(0.0, 1.0)));
        let key = (colour.map(|it| it.map(f32::to_bits)), is_further);
        let part = *self.part_of.entry(key).or_insert_with(|| {
            self.parts.push(Part { mesh: Mesh::default(), colour, is_further });
            self.parts.len() as u32 - 1
        });
        let mesh = &mut self.parts[part as usize].mesh;
        self.index_of.reserve(triangles.len() / 2);
        for triangle in triangles.iter().filter(|[a, b, c]| a != b && b != c && c != a) {
            let indices = triangle.map(|corner| {
                // Adding zero makes -0 equal to 0.
                let bits = (corner + 0.0).to_array().map(f32::to_bits);
                let key = bits.iter().fold(part.into(), |key, &it| key << 32 | u128::from(it));
                *self.index_of.entry(key).or_insert_with(|| {
                    mesh.vertices.push(DVec3::from(corner));
                    mesh.vertices.len() as u32 - 1
                })
            });
            mesh.triangles.push(indices);
        }
        Ok(())
    }
}
