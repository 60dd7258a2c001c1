//! Small questions to the file system that several files of this folder ask.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// The folder that holds a file. For a bare name, that is the current folder.
pub(super) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    }
}

/// The contents of a file.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::caused_by(format_args!("cannot read {}", path.display()), cause))
}

/// The paths of everything in `folder`, as far as it exists and can be read.
pub(super) fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(Result::ok).map(|entry| entry.path())
}

/// Whether anything has this name. Unlike [`Path::exists`], this counts a broken link.
pub(super) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether an error says that a file is no longer there. NFS has its own way to say so.
pub(super) fn is_gone(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
}
