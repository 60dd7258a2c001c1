//! A copy of a study file that runs from anywhere, and does not change when the original is edited.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::random::digest;
use crate::store::{KeptFile, write_keeping};
use crate::study::Study;

impl Study {
    /// The text of its file, which is empty if it was not read from one.
    fn text(&self) -> &str {
        self.file.as_ref().map_or("", |file| &file.text)
    }

    /// Writes a copy of its file, and of the files that it names, at [`Study::path_of_copy`].
    /// It returns any earlier copies that had been altered, and were moved away.
    pub(crate) fn copy_into(&self, folder: &Path, name: &OsStr) -> Result<Vec<KeptFile>> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        let copy = self.path_of_copy(folder, name);
        let mut moved = Vec::new();
        for (path, bytes) in file.inputs.copies_for(&copy) {
            moved.extend(write_keeping(folder, &path, bytes)?);
        }
        moved.extend(write_keeping(folder, &copy, file.text.as_bytes())?);
        Ok(moved)
    }

    /// Where its copy goes: into a subfolder of `folder` that no other study has. The copy keeps the file's `name`,
    /// which figures carry.
    pub(crate) fn path_of_copy(&self, folder: &Path, name: &OsStr) -> PathBuf {
        let inputs = self.file.iter().flat_map(|file| file.inputs.bytes());
        let everything: Vec<u8> = self.text().bytes().chain(inputs).collect();
        folder.join(format!("study-{}", &digest(&everything)[..12])).join(name)
    }
}
