//! The user's options for `sbatch`, checked and made to work for all of a study's jobs.

use std::path::{Path, PathBuf};

use crate::error::InputError;

/// The short options that take no value, and so can be followed by others in one word.
const SWITCHES: &str = "HOQsvW";

/// The options as `sbatch` is to get them.
pub struct SbatchOptions {
    pub words: Vec<String>,
    /// The folders that the logs go into. Slurm does not create them, and a job without its log fails in silence.
    pub log_folders: Vec<PathBuf>,
    /// Whether `sbatch` is only to say when a job would start.
    pub is_test: bool,
}

/// The options of `sbatch` that selfstab cannot simply pass on.
#[derive(Clone, Copy)]
enum Special {
    Array,
    Error,
    Output,
    Quiet,
    TestOnly,
    Wrap,
}

impl Special {
    /// The option that a long name stands for. `sbatch` takes abbreviations, and two letters tell these apart.
    fn from_long(name: &str) -> Option<Self> {
        let names = [
            ("array", Self::Array),
            ("error", Self::Error),
            ("output", Self::Output),
            ("quiet", Self::Quiet),
            ("test-only", Self::TestOnly),
            ("wrap", Self::Wrap),
        ];
        let (_, option) = names.into_iter().find(|(full_name, _)| name.len() >= 2 && full_name.starts_with(name))?;
        Some(option)
    }

    fn from_short(letter: &str) -> Option<Self> {
        match letter {
            "a" => Some(Self::Array),
            "e" => Some(Self::Error),
            "o" => Some(Self::Output),
            "Q" => Some(Self::Quiet),
            _ => None,
        }
    }

    /// The option in a word, if it is one of these, and any value that is joined to it.
    fn recognise(word: &str) -> Option<(Self, Option<&str>)> {
        if let Some(long) = word.strip_prefix("--") {
            let mut parts = long.splitn(2, '=');
            return Some((Self::from_long(parts.next()?)?, parts.next()));
        }
        let (letter, value) = word.strip_prefix('-')?.split_at_checked(1)?;
        Some((Self::from_short(letter)?, (!value.is_empty()).then_some(value)))
    }
}

/// The options in a word, which may have several: `-QN1` is `-Q -N1`.
fn unbundle(word: &str) -> Vec<String> {
    let letters = word.strip_prefix('-').unwrap_or_default();
    let rest = letters.trim_start_matches(|letter| SWITCHES.contains(letter));
    if rest.len() == letters.len() {
        return vec![word.to_owned()];
    }
    let switches = letters[..letters.len() - rest.len()].chars().map(|letter| format!("-{letter}"));
    switches.chain((!rest.is_empty()).then(|| format!("-{rest}"))).collect()
}

impl SbatchOptions {
    /// Reads the options that a user gave in the folder `here`.
    pub fn new(given: &[String], here: &Path) -> Result<Self, InputError> {
        let mut options = Self { words: Vec::new(), log_folders: Vec::new(), is_test: false };
        let given = Vec::from_iter(given.iter().flat_map(|word| unbundle(word)));
        let mut given = given.iter();
        while let Some(word) = given.next() {
            let refuse = |problem: &str| Err(InputError::new(format!("{word}: {problem}")));
            match Special::recognise(word) {
                Some((Special::Array, _)) => {
                    return refuse("selfstab makes the array itself; leave this out, and use --shards and --throttle");
                }
                Some((Special::Wrap, _)) => return refuse("selfstab writes the script itself; leave this out"),
                // This would hide the id of a job, without which the report cannot wait for it.
                Some((Special::Quiet, _)) => {}
                Some((Special::TestOnly, _)) => options.is_test = true,
                Some((log @ (Special::Error | Special::Output), value)) => {
                    let Some(pattern) = value.or_else(|| given.next().map(String::as_str)) else {
                        return refuse("this needs the name of a file; add one, such as logs/%A_%a.out");
                    };
                    let name = if matches!(log, Special::Error) { "error" } else { "output" };
                    options.add_log(name, pattern, here)?;
                }
                None => options.words.push(word.clone()),
            }
        }
        Ok(options)
    }

    /// Adds the `option` that sends a log to the file `pattern`, in which Slurm replaces `%j` and the like.
    /// The jobs run in the result folder, but a relative path is meant to start from `here`.
    fn add_log(&mut self, option: &str, pattern: &str, here: &Path) -> Result<(), InputError> {
        let folder = Path::new(pattern).parent().unwrap_or(Path::new("")).to_string_lossy();
        // The name of the user and of the job are known beforehand, so such a folder may well exist.
        let varying = folder.replace("%%", "").replace("%u", "").replace("%x", "");
        if varying.contains('%') {
            return Err(InputError::new(format!(
                "--{option}={pattern}: Slurm does not create a folder for each job; put the % in the file's name"
            )));
        }
        if !folder.replace("%%", "").contains('%') {
            self.log_folders.push(here.join(folder.replace("%%", "%")));
        }
        let escaped = PathBuf::from(here.to_string_lossy().replace('%', "%%"));
        self.words.push(format!("--{option}={}", escaped.join(pattern).display()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(words: &str) -> Result<SbatchOptions, InputError> {
        SbatchOptions::new(&Vec::from_iter(words.split(' ').map(str::to_owned)), Path::new("/home/5%"))
    }

    #[test]
    fn a_log_goes_where_the_user_means() {
        let options = read("-o logs/%j.out --err=/scratch/e --time 5").unwrap();
        assert_eq!(options.words, ["--output=/home/5%%/logs/%j.out", "--error=/scratch/e", "--time", "5"]);
        assert_eq!(options.log_folders, ["/home/5%/logs", "/scratch"].map(PathBuf::from));
        assert!(read("--output=logs/%j/out").is_err());
    }

    #[test]
    fn nothing_hides_the_id_of_a_job() {
        let words = read("-Q --quiet -QHN1 --qos=long -JQuick").unwrap().words;
        assert_eq!(words, ["-H", "-N1", "--qos=long", "-JQuick"]);
        assert!(read("-Ha 0-9").is_err());
    }
}
