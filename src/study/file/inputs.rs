//! The files that a study names, such as graphs: where they are found, and the copies that travel with it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{InputError, Result};
use crate::model::Registry;
use crate::random::digest;

/// The files that one study file names.
#[derive(Default)]
pub struct Inputs {
    study_file: PathBuf,
    /// Where each path, as the study writes it, was found.
    found: BTreeMap<String, PathBuf>,
    /// The bytes of each such file at the time that the study was read.
    contents: BTreeMap<String, Vec<u8>>,
}

/// Where a copy of a study has its copy of the file that it calls `written`.
/// The digest keeps apart files of one name in different folders.
fn path_of_copy(study_file: &Path, written: &str) -> PathBuf {
    let name = Path::new(written).file_name().unwrap_or_default();
    let name = format!("{}-{}", &digest(written.as_bytes())[..8], name.display());
    study_file.with_added_extension("files").join(name)
}

impl Inputs {
    /// No files yet, for the study in `study_file`.
    pub fn of(study_file: &Path) -> Self {
        Self { study_file: study_file.to_owned(), ..Self::default() }
    }

    /// The values of a parameter, with each path changed to one that leads to its file from the working directory.
    pub fn locate(&mut self, registry: &Registry, parameter: &str, values: &str) -> Result<String, InputError> {
        let declarations = || registry.entries().iter().filter_map(|entry| entry.description.parameter(parameter));
        let mut located = Vec::new();
        for value in values.split(',') {
            let Some(written) = declarations().find_map(|declared| declared.domain.path_in(value)) else {
                located.push(value.to_owned());
                continue;
            };
            let path = self.find(written);
            let Some(text) = path.to_str().filter(|text| !text.contains(',')) else {
                let problem = format!("the path {} has a comma, which divides values; rename it", path.display());
                return Err(InputError::setting(parameter, value, problem));
            };
            located.push(format!("file:{text}"));
            self.found.insert(written.to_owned(), path);
        }
        Ok(located.join(","))
    }

    /// A copy of a study uses the copies that were made with it. Otherwise a relative path starts from the
    /// working directory, or failing that from the study's folder.
    fn find(&self, written: &str) -> PathBuf {
        let beside_study = self.study_file.with_file_name(written);
        let candidates = [path_of_copy(&self.study_file, written), written.into(), beside_study];
        candidates.into_iter().find(|path| path.exists()).unwrap_or_else(|| written.into())
    }

    /// Reads the files, so that editing one during a long run does not change its copy.
    pub fn read(&mut self) -> Result<(), InputError> {
        for (written, path) in &self.found {
            let unreadable = |cause| InputError::new(format!("this cannot be read ({cause})")).at(written.clone());
            self.contents.insert(written.clone(), std::fs::read(path).map_err(unreadable)?);
        }
        Ok(())
    }

    /// The bytes of all the files, one after another.
    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.contents.values().flatten().copied()
    }

    /// The bytes of each file, and where a copy of the study at `copy` looks for it.
    pub fn copies_for(&self, copy: &Path) -> Vec<(PathBuf, &[u8])> {
        self.contents.iter().map(|(written, bytes)| (path_of_copy(copy, written), &bytes[..])).collect()
    }
}
