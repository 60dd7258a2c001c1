//! A folder of results, written so that no earlier work is lost.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, InputError, Result};

/// Lists the files that selfstab wrote here, and the points that they hold.
const MANIFEST: &str = "manifest.txt";
const HEADING: &str = "selfstab results";

/// A folder that is known to be writable, and to hold nothing that this run would destroy.
pub struct Folder {
    path: PathBuf,
    manifest: String,
}

impl Folder {
    /// Prepares `path` for the named `files`, which will hold `results`, each a command and its trial count.
    pub fn prepare(path: &Path, files: &[String], results: &[(String, u64)]) -> Result<Self, InputError> {
        let refuse = |problem: String| InputError::setting("out", path.display(), problem);
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if !path.is_dir()
            && ["csv", "json", "parquet", "md", "tex", "txt", "svg", "png", "pdf"].iter().any(|known| ending == *known)
        {
            return Err(refuse(format!(
                "this names a folder, not a file; use {}, or --format with > to write one table",
                path.with_extension("").display()
            )));
        }
        std::fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path))
            .map_err(|cause| refuse(format!("results need a folder that can be written ({cause}); choose another")))?;

        let earlier = std::fs::read_to_string(path.join(MANIFEST))
            .ok()
            .filter(|text| text.starts_with(HEADING))
            .unwrap_or_default();
        let listed = |kind: &'static str| earlier.lines().filter_map(move |line| line.strip_prefix(kind));
        let mut ours: Vec<&str> = listed("file ").collect();
        for file in files.iter().map(String::as_str).chain([MANIFEST]) {
            if !ours.contains(&file) {
                if path.join(file).symlink_metadata().is_ok() {
                    return Err(refuse(format!(
                        "it holds a {file} that selfstab did not write; choose another folder, or move that file"
                    )));
                }
                ours.push(file);
            }
        }
        let planned: HashMap<&str, u64> = results.iter().map(|(command, trials)| (command.as_str(), *trials)).collect();
        for (trials, command) in listed("trials ").filter_map(|line| line.split_once(' ')) {
            if planned.get(command).copied() < trials.parse().ok() {
                return Err(refuse(format!(
                    "it holds results that this run would lose ({command}); choose another folder"
                )));
            }
        }
        let lines = ours
            .iter()
            .map(|file| format!("file {file}\n"))
            .chain(results.iter().map(|(command, trials)| format!("trials {trials} {command}\n")));
        Ok(Self { path: path.to_owned(), manifest: format!("{HEADING}\n{}", lines.collect::<String>()) })
    }

    /// Writes the files. A reader sees each one whole or not at all.
    pub fn write(&self, files: &[(String, Vec<u8>)]) -> Result<()> {
        self.replace(MANIFEST, self.manifest.as_bytes())?;
        files.iter().try_for_each(|(name, bytes)| self.replace(name, bytes))
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let write = || {
            let mut file = tempfile::Builder::new().make_in(&self.path, |path| std::fs::File::create_new(path))?;
            file.write_all(bytes)?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|cause| Error::writing(&path, cause))
    }
}
