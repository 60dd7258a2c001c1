//! Parts: the immutable Parquet files that hold a folder's records.
//!
//! A part's name gives its format version and a digest of its bytes. So a damaged or foreign file is
//! recognised before it is parsed, and a part that is written twice is there once.

use std::collections::HashSet;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use polars::prelude::{Column, DataFrame, ParquetReader, SerReader};
use rayon::prelude::*;

use super::atomic::is_gone;
use super::parquet::ParquetStream;
use super::record::{self, Content, Label, Records, Subject};
use super::replace;
use crate::error::{Error, InputError, Result};
use crate::random::digest;
use crate::sampler::BlockRun;

/// The version of the stored format.
pub const FORMAT: u32 = 2;

/// The folder within a result folder.
pub const PARTS: &str = "parts";

/// The most records in a part. Writing or reading one takes several times the memory that they do.
const MAX_RECORDS: usize = 10_000;

/// The most times that a folder is listed while other processes replace their parts.
const MAX_LISTINGS: usize = 20;

/// One record, as a part takes it.
pub type Entry<'a> = (&'a Label, &'a Box<str>);

fn encode(records: &[Entry<'_>]) -> Result<Vec<u8>> {
    let labels = || records.iter().map(|(label, _)| *label);
    let text = |name: &str, get: fn(&Subject) -> &str| {
        Column::new(name.into(), labels().map(|label| get(&label.subject)).collect::<Vec<_>>())
    };
    let number =
        |name: &str, get: fn(&Label) -> Option<u64>| Column::new(name.into(), labels().map(get).collect::<Vec<_>>());
    let columns = vec![
        number("format", |_| Some(FORMAT.into())),
        number("stream_version", |label| Some(label.stream_version.into())),
        text("key", |subject| &subject.key),
        number("seed", |label| Some(label.subject.seed)),
        text("censor_at", |subject| &subject.censor_at),
        text("thresholds", |subject| &subject.thresholds),
        Column::new("request".into(), labels().map(|label| label.content.request()).collect::<Vec<_>>()),
        number("first_block", |label| Some(label.content.run()?.first)),
        number("blocks", |label| Some(label.content.run()?.blocks)),
        number("trials", |label| Some(label.content.run()?.trials)),
        Column::new("data".into(), records.iter().map(|(_, data)| &data[..]).collect::<Vec<_>>()),
    ];
    let frame = DataFrame::new(records.len(), columns).map_err(|cause| Error::failed(cause.to_string()))?;
    let mut bytes = Vec::new();
    let mut stream = ParquetStream::new(&mut bytes);
    stream.write(&frame)?;
    stream.finish().map(|()| bytes)
}

fn decode(bytes: Vec<u8>) -> Option<Vec<(Label, Box<str>)>> {
    let frame = ParquetReader::new(Cursor::new(bytes)).set_rechunk(true).finish().ok()?;
    let text = |name| Some(frame.column(name).ok()?.str().ok()?.iter().collect::<Vec<_>>());
    let number = |name| Some(frame.column(name).ok()?.u64().ok()?.iter().collect::<Vec<_>>());
    let [key, censor_at, thresholds] = [text("key")?, text("censor_at")?, text("thresholds")?];
    let [request, data] = [text("request")?, text("data")?];
    let [version, seed] = [number("stream_version")?, number("seed")?];
    let [first, blocks, trials] = [number("first_block")?, number("blocks")?, number("trials")?];

    // Neighbouring records share their subject and their settings, which saves a third of the memory.
    let mut subject = Arc::new(Subject::default());
    let mut last_request = ("", Content::of_request(""));
    let mut records = Vec::with_capacity(frame.height());
    for row in 0..frame.height() {
        let own = Subject {
            key: key[row]?.into(),
            seed: seed[row]?,
            censor_at: censor_at[row]?.into(),
            thresholds: thresholds[row]?.into(),
        };
        if own != *subject {
            subject = Arc::new(own);
        }
        let content = match request[row] {
            Some(text) if text == last_request.0 => last_request.1.clone(),
            Some(text) => {
                last_request = (text, Content::of_request(text));
                last_request.1.clone()
            }
            None => {
                let blocks = blocks[row].filter(|blocks| blocks.is_power_of_two())?;
                Content::Tallies(BlockRun { first: first[row]?, blocks, trials: trials[row]? })
            }
        };
        let label = Label { subject: subject.clone(), stream_version: version[row]?.try_into().ok()?, content };
        records.push((label, data[row]?.into()));
    }
    Some(records)
}

/// Writes records into a result folder, and returns the path of each part that they take.
pub fn write(folder: &Path, records: &[Entry<'_>]) -> Result<Vec<PathBuf>> {
    records.chunks(MAX_RECORDS).map(|records| write_one(folder, records)).collect()
}

fn write_one(folder: &Path, records: &[Entry<'_>]) -> Result<PathBuf> {
    let parts = folder.join(PARTS);
    let bytes = encode(records)?;
    let path = parts.join(format!("v{FORMAT}-{}.parquet", digest(&bytes)));
    std::fs::create_dir_all(&parts).map_err(|cause| Error::writing(&parts, cause))?;
    replace(&path, &bytes).map(|()| path)
}

/// A file that has the name of a part.
struct Part {
    path: PathBuf,
    format: u32,
    digest: String,
}

impl Part {
    /// Other files are unfinished writes, or belong to a file manager or a user.
    fn at(path: PathBuf) -> Option<Self> {
        let (format, digest) =
            path.file_name()?.to_str()?.strip_prefix('v')?.strip_suffix(".parquet")?.split_once('-')?;
        Some(Self { format: format.parse().ok()?, digest: digest.to_owned(), path })
    }

    fn refuse(&self, problem: impl Into<String>) -> InputError {
        InputError::new(problem).at(self.path.display().to_string())
    }

    fn records(&self, bytes: Vec<u8>) -> Result<Vec<(Label, Box<str>)>, InputError> {
        if self.format > FORMAT {
            let format = self.format;
            return Err(self.refuse(format!(
                "this part has format {format}, and this selfstab reads up to {FORMAT}; install a newer one"
            )));
        }
        // A program that copies files may add to the name, as in "… (1).parquet".
        self.digest.starts_with(&digest(&bytes)).then(|| decode(bytes)).flatten().ok_or_else(|| {
            self.refuse(
                "this part is cut short or altered; copy it again, or move it away and rerun to sample what it held",
            )
        })
    }
}

fn list(parts: &Path) -> Result<Vec<Part>, InputError> {
    let paths = std::fs::read_dir(parts).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let paths: Vec<PathBuf> = match paths {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(|cause| {
            let problem = format!("this folder cannot be read ({cause}); choose another");
            InputError::new(problem).at(parts.display().to_string())
        })?,
    };
    Ok(paths.into_iter().filter_map(Part::at).collect())
}

/// The bytes of all the parts in a folder, each read once.
///
/// A running process removes a part once another holds its records, and a fresh listing then shows that. Nothing is
/// parsed meanwhile, so each round is quick and has little to read. If parts still vanish after many, the rest is
/// left to the process that holds it.
fn fetch_all(parts: &Path, read: impl Fn(&Path) -> io::Result<Vec<u8>>) -> Result<Vec<(Part, Vec<u8>)>, InputError> {
    let mut fetched = Vec::new();
    let mut tried = HashSet::new();
    for _ in 0..MAX_LISTINGS {
        let mut has_lost_one = false;
        for part in list(parts)?.into_iter().filter(|part| tried.insert(part.path.clone())) {
            match read(&part.path) {
                Ok(bytes) => fetched.push((part, bytes)),
                Err(cause) if is_gone(&cause) && !part.path.is_symlink() => has_lost_one = true,
                Err(cause) => {
                    return Err(part.refuse(format!("this part cannot be read ({cause}); check its permissions")));
                }
            }
        }
        if !has_lost_one {
            break;
        }
    }
    Ok(fetched)
}

/// Adds the records of all the parts of a result folder to `records`.
pub fn read_all(folder: &Path, records: &mut Records) -> Result<(), InputError> {
    let mut fetched = fetch_all(&folder.join(PARTS), |path| std::fs::read(path))?;
    let mut all = Vec::from_iter(std::mem::take(records));
    // A few at a time, so that the records are not held twice.
    while !fetched.is_empty() {
        let batch = fetched.split_off(fetched.len().saturating_sub(4 * rayon::current_num_threads()));
        let decoded: Vec<_> =
            batch.into_par_iter().map(|(part, bytes)| part.records(bytes)).collect::<Result<_, _>>()?;
        all.extend(decoded.into_iter().flatten());
    }
    *records = record::unite(all);
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn a_part_that_vanishes_on_nfs_costs_only_the_reading_of_its_successor() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(format!("v2-{name}.parquet"));
        for name in ["a", "b", "c"] {
            std::fs::write(path(name), name).unwrap();
        }
        let reads = RefCell::new(0);
        let read = |wanted: &Path| {
            *reads.borrow_mut() += 1;
            if wanted != path("b") {
                return std::fs::read(wanted);
            }
            std::fs::write(path("d"), "d")?;
            Err(io::ErrorKind::StaleNetworkFileHandle.into())
        };
        let mut found = Vec::from_iter(fetch_all(folder.path(), read).unwrap().into_iter().map(|(_, bytes)| bytes));
        found.sort();
        assert_eq!(found, [b"a", b"c", b"d"]);
        assert_eq!(reads.into_inner(), 4);
    }
}
