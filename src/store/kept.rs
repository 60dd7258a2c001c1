//! Moving a file out of the way, so that writing a new one under its name destroys nothing.

use std::path::{Path, PathBuf};

use super::atomic::write_creating_folder;
use super::disk::is_taken;
use crate::error::{Error, Result};

/// The subfolder of a result folder that such files are moved to.
const KEPT_FOLDER: &str = "kept";

/// A file that has been moved out of the way, since it may hold something that its successor lacks.
pub struct KeptFile {
    /// Where the file was moved to.
    pub path: PathBuf,
}

impl KeptFile {
    /// Moves the file at `source` among the kept files of the result folder `folder`.
    pub(super) fn move_away(folder: &Path, source: &Path) -> Result<Self> {
        let kept_folder = folder.join(KEPT_FOLDER);
        let path = unused_path(&kept_folder, source);
        std::fs::create_dir_all(&kept_folder)
            .and_then(|()| std::fs::rename(source, &path))
            .map_err(|cause| Error::writing(&path, cause))?;
        Ok(Self { path })
    }
}

/// The first of `summary.md`, `summary-2.md`, `summary-3.md` and so on that `folder` lacks, for a `source` of that name.
fn unused_path(folder: &Path, source: &Path) -> PathBuf {
    let stem = source.file_stem().unwrap_or_default().display();
    let extension = source.extension().unwrap_or_default();
    let mut path = folder.join(source.file_name().unwrap_or_default());
    let mut number = 1;
    while is_taken(&path) {
        number += 1;
        path = folder.join(format!("{stem}-{number}")).with_added_extension(extension);
    }
    path
}

/// Makes sure that the file at `path`, within the result folder `folder`, has these bytes.
///
/// This is for a file whose name stands for its contents. If it has other contents, someone has altered it, so it is
/// moved away first and returned.
pub fn write_keeping(folder: &Path, path: &Path, bytes: &[u8]) -> Result<Option<KeptFile>> {
    let kept = match std::fs::read(path) {
        Ok(present) if present == bytes => return Ok(None),
        Ok(_) => Some(KeptFile::move_away(folder, path)?),
        Err(_) => None,
    };
    write_creating_folder(path, bytes)?;
    Ok(kept)
}
