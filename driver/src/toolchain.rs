//! Where things are: rucc's own tools, the linker, and the C library's and libgcc's files.

use std::cell::OnceCell;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::invocation::Invocation;

pub const TARGET: &str = "x86_64-linux-gnu";

/// Below the system root: Debian's layout, then that of Fedora, SUSE and Arch.
const SYSTEM_LIBRARY_DIRECTORIES: [&str; 6] =
    ["lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu", "lib64", "usr/lib64", "lib", "usr/lib"];

/// Below the system root; each holds `TARGET/VERSION` directories.
const LIBGCC_PARENTS: [&str; 3] = ["usr/lib/gcc", "usr/lib64/gcc", "usr/lib/gcc-cross"];

pub struct Toolchain<'a> {
    invocation: &'a Invocation,
    /// The directory of the driver's executable, with symbolic links resolved.
    pub home: PathBuf,
    library_directories: OnceCell<Vec<PathBuf>>,
}

impl<'a> Toolchain<'a> {
    pub fn new(invocation: &'a Invocation) -> Result<Self> {
        let mut home = env::current_exe().map_err(|cause| Error::file("find", Path::new("/proc/self/exe"), cause))?;
        home.pop();
        Ok(Self { invocation, home, library_directories: OnceCell::new() })
    }

    /// `rucc-cpp`, `rucc-cc1` or `rucc-as`.
    pub fn own_tool(&self, name: &str) -> PathBuf {
        self.home.join(name)
    }

    /// The program in a `-B` directory, or else its bare name, to be looked up in `PATH`. `ld` follows `-fuse-ld=`.
    pub fn program(&self, name: &OsStr) -> PathBuf {
        let name = match &self.invocation.linker {
            Some(linker) if name == "ld" => PathBuf::from(format!("ld.{linker}")),
            _ => PathBuf::from(name),
        };
        let directories = &self.invocation.tool_directories;
        directories.iter().find_map(|directory| which::which(directory.join(&name)).ok()).unwrap_or(name)
    }

    /// The directories that are searched after those of `-L`.
    pub fn library_directories(&self) -> &[PathBuf] {
        self.library_directories.get_or_init(|| {
            let host = Path::new("/");
            let root = self.invocation.sysroot.as_deref().unwrap_or(host);
            let mut directories = self.invocation.tool_directories.clone();
            if let Some(list) = env::var_os("LIBRARY_PATH") {
                let or_here = |path: PathBuf| if path.as_os_str().is_empty() { ".".into() } else { path };
                directories.extend(env::split_paths(&list).map(or_here));
            }
            directories.extend(libgcc_directory(root).or_else(|| libgcc_directory(host)));
            directories.extend(SYSTEM_LIBRARY_DIRECTORIES.map(|directory| root.join(directory)));
            directories.retain(|directory| directory.is_dir());
            directories
        })
    }

    pub fn library_file(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        self.library_directories().iter().map(|directory| directory.join(&name)).find(|path| path.exists())
    }
}

/// The directory of the newest libgcc for the target.
fn libgcc_directory(root: &Path) -> Option<PathBuf> {
    let children = |directory: PathBuf| directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_target =
        |name: String| name.starts_with("x86_64-") && (name.ends_with("-linux-gnu") || name.ends_with("-linux"));
    let version = |path: &Path| name(path).split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    LIBGCC_PARENTS
        .iter()
        .flat_map(|parent| children(root.join(parent)))
        .filter(|target| is_target(name(target)))
        .flat_map(children)
        .filter(|directory| directory.join("crtbegin.o").exists())
        .max_by_key(|directory| (version(directory), directory.clone()))
}
