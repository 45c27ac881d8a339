//! An output file that appears whole or not at all.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// A temporary file for a tool to write. Dropping it removes it, and leaves the real output as it was.
pub struct StagedOutput {
    temporary: TempPath,
    target: PathBuf,
    /// The target must be written through, not replaced: it is a device, a pipe or a link, or its directory is read-only.
    in_place: bool,
}

impl StagedOutput {
    pub fn new(target: &Path) -> Result<Self> {
        let create_in = |directory: &Path, mode| {
            let mut builder = tempfile::Builder::new();
            builder.prefix(".rucc-").permissions(Permissions::from_mode(mode)).tempfile_in(directory)
        };
        let elsewhere = || create_in(&std::env::temp_dir(), 0o600).map(|file| (file, true));
        let beside = || create_in(target.parent().unwrap_or(target), 0o666).map(|file| (file, false));
        let created = match fs::symlink_metadata(target) {
            Ok(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Ok(metadata) if metadata.is_file() => beside().or_else(|_| elsewhere()),
            Ok(_) => elsewhere(),
            Err(_) => beside(),
        };
        let (file, in_place) = created.map_err(|cause| Error::file("write", target, cause))?;
        Ok(Self { temporary: file.into_temp_path(), target: target.to_owned(), in_place })
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    pub fn commit(self) -> Result<()> {
        let Self { temporary, target, in_place } = self;
        let result = if in_place {
            File::open(&temporary).and_then(|mut from| io::copy(&mut from, &mut File::create(&target)?)).map(drop)
        } else {
            temporary.persist(&target).map_err(|failure| failure.error)
        };
        result.map_err(|cause| Error::file("write", &target, cause))
    }
}
