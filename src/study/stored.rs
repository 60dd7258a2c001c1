//! What a result folder holds, read without sampling or writing anything.

use std::path::Path;

use super::{Findings, Study};
use crate::error::{InputError, Result};
use crate::model::{Registry, Statistic};
use crate::store::{Archive, Contents, EarlierOptima, Graphs, Manifest, read_rows};
use crate::sweep::{Row, Sampling};

/// The name under which a folder keeps the last study that was run into it.
pub(super) const STUDY_COPY: &str = "last-study.toml";

/// The finished results of a folder.
pub struct Stored {
    /// A row for each point and measure.
    pub rows: Vec<Row>,
    /// The minima that searches found.
    pub optima: Vec<Row>,
    /// The records, which have the distributions of the rows.
    pub archive: Archive,
    /// How many requests are unfinished, and so left out.
    pub unfinished: usize,
    /// How many have exact values that their protocol has since corrected.
    pub outdated: usize,
}

impl Stored {
    /// Reads a folder's parts, and its tables for any rows whose parts are gone.
    pub fn open(registry: &Registry, folder: &Path) -> Result<Self> {
        let archive = Archive::open(Archive::is_in(folder).then_some(folder))?;
        let Contents { mut rows, mut optima, finished, unfinished, outdated, .. } =
            archive.contents(registry, &Graphs::of(folder), Vec::new(), |_, _| false)?;
        let summary = folder.join("summary.parquet");
        let may_lack_parts = !Manifest::of(folder).is_covered_by(&finished);
        if may_lack_parts && summary.exists() {
            let mut from_table = read_rows(registry, &summary)?;
            from_table.retain(|row| {
                let place = rows.binary_search_by(|known| known.compare_places(row));
                place.ok().is_none_or(|place| rows[place].trials < row.trials)
            });
            rows.extend(from_table);
            Row::unite(&mut rows);
        }
        EarlierOptima { folder }.add_to(&mut optima, registry, may_lack_parts)?;
        let problem = match unfinished.len() {
            _ if !rows.is_empty() || !optima.is_empty() => {
                return Ok(Self { rows, optima, archive, unfinished: unfinished.len(), outdated });
            }
            0 if folder.is_file() => "this is a file; name the result folder that holds it",
            0 => "there are no results here; name a folder that --out or a study wrote",
            _ => "no point here is finished; run the same command again, or merge the other shards",
        };
        Err(InputError::new(problem).at(folder.display().to_string()).into())
    }

    /// What a study finds in these results, and the records that have their distributions.
    pub fn analyse(self, study: &Study) -> (Findings, Archive) {
        (study.analyse(self.rows, self.optima), self.archive)
    }
}

impl Study {
    /// The last study that was run into `folder`, which has these `rows`, or else an empty one.
    pub fn kept_in(registry: &Registry, folder: &Path, rows: &[Row]) -> Result<Self, InputError> {
        let path = folder.join(STUDY_COPY);
        if !path.exists() {
            return Ok(Self::default());
        }
        // The study's claims and figures may be about rows that options of its command added.
        let mut extras: Vec<Statistic> = rows.iter().map(|row| row.statistic).collect();
        extras.sort_unstable();
        extras.dedup();
        let adjust = |sampling: &mut Sampling| {
            *sampling = Sampling::default();
            extras.iter().for_each(|&statistic| sampling.add(statistic));
            Ok(())
        };
        let name = path.display().to_string();
        Self::parse(registry, &name, &Self::read(&name)?, &adjust)
    }
}
