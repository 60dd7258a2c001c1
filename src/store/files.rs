//! Writing a result folder's tables and figures so that nothing else is lost.
//!
//! A writer locks the folder, writes a [`Draft`] of each file, and then commits all the drafts. A file is replaced only
//! if the manifest has the digest of its contents. Any other is taken for the user's, and is moved to `kept/`.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;

use super::archive::Archive;
use super::atomic::{Draft, TEMPORARY_PREFIX, remove_abandoned};
use super::disk::is_taken;

use super::kept::KeptFile;
use super::manifest::{MANIFEST_FILE, Manifest, ResultList};
use super::part::PARTS_FOLDER;
use super::rules::RulesFiles;
use crate::error::{Error, InputError, Result};
use crate::model::SourceFile;
use crate::random::digest_of_reader;

/// The file that is locked by whoever writes the tables.
const LOCK_FILE: &str = ".lock";

/// A user who gives a name with one of these extensions means a file, and not a folder.
const FILE_EXTENSIONS: [&str; 10] = ["csv", "json", "parquet", "md", "tex", "txt", "svg", "png", "pdf", "html"];

/// The right to write a folder's tables and figures. One process has it at a time.
pub struct FolderWriter {
    folder: PathBuf,
    manifest: Manifest,
    /// The digests of the folder's files, so that a large file is hashed only once.
    digests: Mutex<HashMap<FileVersion, String>>,
    /// Closing this file releases the lock.
    _lock: File,
}

/// A file as it is at one time. The lock does not stop a user from editing it, which makes it another version.
#[derive(PartialEq, Eq, Hash)]
struct FileVersion {
    name: String,
    length: u64,
    modified: SystemTime,
}

/// The digests that decide what committing a draft does.
struct DraftDigests {
    draft: String,
    /// The digest of the file that has the draft's name, if one can be read.
    present: Option<String>,
}

impl FolderWriter {
    /// Makes sure that `folder` can be written, and holds no foreign file under the `names` that it will get.
    pub fn validate_folder(folder: &Path, names: &[String]) -> Result<(), InputError> {
        let refuse = |problem: String| InputError::setting("out", folder.display(), problem);
        if folder.as_os_str().is_empty() {
            return Err(refuse("the name of the folder is empty; give one, or . for this folder".to_owned()));
        }
        if is_meant_as_file(folder) {
            return Err(refuse(format!(
                "this names a folder, not a file; use {}, or --format with > to write one table",
                folder.with_extension("").display()
            )));
        }
        std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .map_err(|cause| refuse(format!("results need a folder that can be written ({cause}); choose another")))?;
        match first_foreign_file(folder, names) {
            Some(name) => Err(refuse(format!(
                "it holds a file {name} that selfstab did not write; choose another folder, or move that file"
            ))),
            None => Ok(()),
        }
    }

    /// Waits until no other process is writing the folder's files, and clears away what killed runs have left.
    pub fn lock(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK_FILE);
        let lock =
            File::options().create(true).append(true).open(&path).map_err(|cause| Error::writing(&path, cause))?;
        // Some cluster file systems have no locks. Writing without one is better than not writing.
        let _ = lock.lock();
        remove_abandoned(folder, TEMPORARY_PREFIX);
        remove_abandoned(&folder.join(SourceFile::FOLDER), TEMPORARY_PREFIX);
        for subfolder in (RulesFiles { result_folder: folder }).subfolders() {
            remove_abandoned(&subfolder, TEMPORARY_PREFIX);
        }
        // No other program has a reason to write among the parts, so any temporary file there is selfstab's.
        remove_abandoned(&folder.join(PARTS_FOLDER), ".tmp");
        Ok(Self { folder: folder.to_owned(), manifest: Manifest::read(folder), digests: Mutex::default(), _lock: lock })
    }

    /// What the manifest says.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Says which results the tables hold from the next commit on.
    pub fn set_results(&mut self, results: ResultList) {
        self.manifest.set_results(results);
    }

    /// Makes the next commit move away every file that it would replace, as if the user had edited it.
    pub fn keep_all(&mut self) {
        self.manifest.forget_digests();
    }

    /// The names of the files that earlier commands wrote, and that are still there.
    pub fn earlier_names(&self) -> impl Iterator<Item = &str> {
        self.manifest.file_names().filter(|name| self.folder.join(name).exists())
    }

    /// An empty draft of the file `name`.
    pub fn draft(&self, name: &str) -> Result<Draft> {
        Draft::new(&self.folder, name)
    }

    /// A draft of the file `name` with these contents.
    pub fn draft_of(&self, name: &str, bytes: &[u8]) -> Result<Draft> {
        let mut draft = self.draft(name)?;
        draft.write_all(bytes).map_err(|cause| Error::writing(&self.folder.join(name), cause))?;
        Ok(draft)
    }

    /// Whether the file `name` is there, and just as selfstab wrote it.
    pub fn is_intact(&self, name: &str) -> bool {
        self.present_digest(name).is_some_and(|digest| self.manifest.has_digest(name, &digest))
    }

    /// Whether a draft has the same contents as the file that it would replace.
    pub fn changes_nothing(&self, draft: &mut Draft) -> bool {
        let Some(present) = self.present_digest(&draft.name) else { return false };
        draft.digest().is_ok_and(|digest| digest == present)
    }

    /// Gives the drafts their names, in order. A file that is not as selfstab wrote it is moved away, and returned.
    pub fn commit(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<KeptFile>> {
        let all_digests: Vec<DraftDigests> =
            drafts.par_iter_mut().map(|draft| self.digests_of(draft)).collect::<Result<_>>()?;
        let mut kept = Vec::new();
        let mut changed = Vec::new();
        for (draft, digests) in drafts.into_iter().zip(all_digests) {
            let is_changed = digests.present.as_ref() != Some(&digests.draft);
            kept.extend(self.make_way_for(&draft.name, digests)?);
            if is_changed {
                changed.push(draft);
            }
        }

        let manifest_path = self.folder.join(MANIFEST_FILE);
        let is_manifest_foreign = !self.manifest.exists() && manifest_path.exists();
        if is_manifest_foreign {
            kept.push(KeptFile::move_away(&self.folder, &manifest_path)?);
        }
        self.manifest.write(&self.folder)?;

        for draft in changed {
            let path = self.folder.join(&draft.name);
            draft.persist(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
        Ok(kept)
    }

    /// Enters a draft in the manifest, and moves away the file that has its name if replacing that could lose anything.
    fn make_way_for(&mut self, name: &str, digests: DraftDigests) -> Result<Option<KeptFile>> {
        let path = self.folder.join(name);
        let mut listed = BTreeSet::from([digests.draft.clone()]);
        let mut kept = None;
        if let Some(present) = digests.present
            && (present == digests.draft || self.manifest.has_digest(name, &present))
        {
            // The old digest stays listed, so that the file is known as selfstab's if a crash comes before the renaming.
            listed.insert(present);
        } else if is_taken(&path) {
            kept = Some(KeptFile::move_away(&self.folder, &path)?);
        }
        self.manifest.set_digests(name, listed);
        Ok(kept)
    }

    fn digests_of(&self, draft: &mut Draft) -> Result<DraftDigests> {
        let digest = draft.digest().map_err(|cause| Error::writing(&self.folder.join(&draft.name), cause))?;
        Ok(DraftDigests { draft: digest, present: self.present_digest(&draft.name) })
    }

    /// The digest of the folder's file `name`, if that can be read.
    fn present_digest(&self, name: &str) -> Option<String> {
        let file = File::open(self.folder.join(name)).ok()?;
        let metadata = file.metadata().ok()?;
        let version =
            FileVersion { name: name.to_owned(), length: metadata.len(), modified: metadata.modified().ok()? };
        let known_digests = || self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(digest) = known_digests().get(&version) {
            return Some(digest.clone());
        }
        let digest = digest_of_reader(file).ok()?;
        known_digests().insert(version, digest.clone());
        Some(digest)
    }
}

fn is_meant_as_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    !path.is_dir() && FILE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The first of `names`, or else the manifest's name, under which `folder` has a file that selfstab did not write.
fn first_foreign_file<'a>(folder: &Path, names: &'a [String]) -> Option<&'a str> {
    let needed = names.iter().map(String::as_str).chain([MANIFEST_FILE]);
    let present: Vec<&str> = needed.filter(|name| is_taken(&folder.join(name))).collect();
    // Another run lists its files before it writes them, so the manifest must be read second.
    let manifest = Manifest::read(folder);
    if !manifest.exists() && Archive::exists_in(folder) {
        // This is a result folder that has lost its manifest. A commit will keep the files that may be the user's.
        return None;
    }
    present.into_iter().find(|name| !manifest.lists(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_edited_after_it_was_found_intact_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = FolderWriter::lock(folder.path()).unwrap();
        files.commit(vec![files.draft_of("table.csv", b"old").unwrap()]).unwrap();
        assert!(files.is_intact("table.csv"));

        std::fs::write(folder.path().join("table.csv"), "edited").unwrap();
        let kept = files.commit(vec![files.draft_of("table.csv", b"new").unwrap()]).unwrap();
        assert_eq!(std::fs::read(&kept[0].path).unwrap(), b"edited");
    }
}
