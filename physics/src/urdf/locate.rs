//! Finds the files that a URDF names, with no help from ROS.

use std::collections::{HashMap, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// How far under a folder of `ROS_PACKAGE_PATH` a package may be, and how many folders are tried.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 20_000;

pub(super) struct Locator {
    /// The file's folder and those above it, as it was named and then with links resolved.
    ancestors: Vec<PathBuf>,
    /// The folders in and under `ROS_PACKAGE_PATH`, by name, once they are needed.
    packages: Option<HashMap<OsString, Vec<PathBuf>>>,
}

impl Locator {
    pub(super) fn new(file: &Path) -> Self {
        let paths = [std::path::absolute(file), file.canonicalize()];
        let ancestors = paths.iter().flatten().flat_map(|path| path.ancestors().skip(1));
        Self { ancestors: ancestors.map(Path::to_owned).collect(), packages: None }
    }

    pub(super) fn find(&mut self, name: &str) -> Result<PathBuf, String> {
        let name = name.trim().replace('\\', "/");
        match name.split_once("://") {
            Some(("package" | "model", rest)) => self.in_package(rest.trim_start_matches('/')),
            Some(("file", path)) => self.nearby(path).ok_or("there is no such file".into()),
            Some(_) => Err("only package://, model:// and file:// names are read".into()),
            None => self.nearby(&name).ok_or("there is no such file".into()),
        }
    }

    /// An absolute name stays as it is.
    fn nearby(&self, name: &str) -> Option<PathBuf> {
        self.ancestors.iter().map(|folder| folder.join(name)).find(|path| path.exists())
    }

    fn in_package(&mut self, name: &str) -> Result<PathBuf, String> {
        let (package, rest) = name.split_once('/').unwrap_or((name, ""));
        let rest = rest.trim_start_matches('/');
        let holds = |folder: &PathBuf| Some(folder.join(rest)).filter(|path| path.exists());
        let mut folders: Vec<PathBuf> = self.ancestors.iter().map(|it| it.join(package)).collect();
        if let Some(path) = folders.iter().find_map(holds) {
            return Ok(path);
        }
        let listed = self.packages.get_or_insert_with(ros_packages).get(&OsString::from(package));
        folders.extend(listed.into_iter().flatten().cloned());
        // The package's own folder may have another name, as in a download of `package-main`.
        folders.iter().chain(&self.ancestors).find_map(holds).ok_or_else(|| {
            match folders.iter().find(|folder| folder.is_dir()) {
                Some(folder) => format!("there is no such file in {}", folder.display()),
                None => format!(
                    "the package {package} is in no folder above the URDF, nor in ROS_PACKAGE_PATH"
                ),
            }
        })
    }
}

/// Nearest first. As in ROS, a package holds no others.
fn ros_packages() -> HashMap<OsString, Vec<PathBuf>> {
    let listed = std::env::var_os("ROS_PACKAGE_PATH").unwrap_or_default();
    let mut waiting: VecDeque<_> = std::env::split_paths(&listed).map(|it| (it, 0)).collect();
    let mut packages: HashMap<OsString, Vec<PathBuf>> = HashMap::new();
    for _ in 0..MAX_FOLDERS {
        let Some((folder, depth)) = waiting.pop_front() else { break };
        if depth < MAX_DEPTH && !folder.join("package.xml").exists() {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
            let mut inside: Vec<_> = shown.map(|it| it.path()).filter(|it| it.is_dir()).collect();
            inside.sort();
            waiting.extend(inside.into_iter().map(|inner| (inner, depth + 1)));
        }
        packages.entry(folder.file_name().unwrap_or_default().into()).or_default().push(folder);
    }
    packages
}
