//! Writing a file so that a reader, or a crash, finds it whole or not at all.
//!
//! The bytes go to a temporary file in the same folder, which is then renamed. The writer keeps that file locked, which
//! tells it from one that a killed run has left behind.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::disk::{folder_of, is_gone, paths_in};
use crate::error::{Error, Result};
use crate::random::digest_of_reader;

/// How the name of a file begins while it is being written.
pub(super) const TEMPORARY_PREFIX: &str = ".tmp-selfstab-";

/// Another process may remove a temporary file just before it is locked, or at any time on a file system without locks.
/// The write is then tried again.
const MAX_ATTEMPTS: usize = 20;

const DRAFT_BUFFER_BYTES: usize = 1 << 16;

/// Writes a file in one step, replacing any that is there, and makes sure that its contents are on the disk.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut attempts = 1;
    loop {
        match write_and_rename(path, bytes) {
            Err(cause) if is_gone(&cause) && attempts < MAX_ATTEMPTS => attempts += 1,
            outcome => return outcome.map_err(|cause| Error::writing(path, cause)),
        }
    }
}

/// Writes a file in one step, and first creates its folder if there is none.
pub(super) fn write_creating_folder(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).map_err(|cause| Error::writing(folder, cause))?;
    write_atomically(path, bytes)
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = temporary_file_in(folder_of(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

fn temporary_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Unlike a private temporary file, this one gets the usual permissions.
    let file = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))?;
    // Some cluster file systems have no locks.
    let _ = file.as_file().try_lock();
    Ok(file)
}

/// Removes the files in `folder` whose names begin with `prefix`, except those that a running process is writing.
pub(super) fn remove_abandoned(folder: &Path, prefix: &str) {
    for path in paths_in(folder) {
        let has_prefix = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()));
        if has_prefix && !is_locked(&path) {
            // A file that cannot be removed only takes up room.
            let _ = std::fs::remove_file(path);
        }
    }
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// A file of a result folder that is being written under a temporary name. Dropping the draft removes that file.
pub struct Draft {
    /// The name that it is to have within the folder.
    pub name: String,
    file: BufWriter<NamedTempFile>,
    /// The digest of its contents, if that has been computed since the last write.
    digest: Option<String>,
}

impl Draft {
    pub(super) fn new(folder: &Path, name: &str) -> Result<Self> {
        let file = temporary_file_in(folder).map_err(|cause| Error::writing(&folder.join(name), cause))?;
        Ok(Self { name: name.to_owned(), file: BufWriter::with_capacity(DRAFT_BUFFER_BYTES, file), digest: None })
    }

    /// The digest of all that has been written to it.
    pub(super) fn digest(&mut self) -> io::Result<String> {
        if let Some(digest) = &self.digest {
            return Ok(digest.clone());
        }
        self.file.flush()?;
        let digest = digest_of_reader(File::open(self.file.get_ref().path())?)?;
        self.digest = Some(digest.clone());
        Ok(digest)
    }

    /// Moves the file to `path`, replacing any that is there.
    pub(super) fn persist(self, path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(folder_of(path))?;
        self.file.into_inner()?.persist(path)?;
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.digest = None;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_being_written_is_not_taken_for_abandoned() {
        let folder = tempfile::tempdir().unwrap();
        let being_written = temporary_file_in(folder.path()).unwrap();
        let abandoned = folder.path().join(format!("{TEMPORARY_PREFIX}abandoned"));
        std::fs::write(&abandoned, "").unwrap();
        remove_abandoned(folder.path(), TEMPORARY_PREFIX);
        assert!(being_written.path().exists());
        assert!(!abandoned.exists());
    }
}
