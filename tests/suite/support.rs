//! What the tests share.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Command;

use selfstab::model::{Cancel, Description, Domain, Event, Kernel, Outcome, Replay, Tallies};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::stats::{HistogramCell, Tally};
use selfstab::sweep::{Job, PreparedJob};
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF};

/// The false-alarm rate of one statistical comparison.
pub const ALARM: f64 = 1e-6;

/// Whether something with this `rate` happens so many `times` or more in some `runs`, at least once in a million.
pub fn is_plausible(times: u64, runs: u64, rate: f64) -> bool {
    times == 0 || Binomial::new(rate, runs).unwrap().sf(times - 1) > ALARM
}

/// The jobs that a command line's arguments stand for.
pub fn jobs(arguments: &str) -> Vec<PreparedJob> {
    Job::parse(&registry(), arguments).unwrap().iter().map(|job| job.prepare(&Cancel::new()).unwrap()).collect()
}

/// Quick sweeps over a protocol's variants, with and without faults if it has those.
pub fn small_sweeps(description: &Description) -> Vec<String> {
    let mut sweep = format!("{} --n 5 --trials 1500", description.name);
    for parameter in ["schedule", "variant"].iter().filter_map(|name| description.parameter(name)) {
        // A protocol file is written for its default schedule. The daemons have tests of their own.
        if let Domain::Choices(choices) = &parameter.domain
            && choices.iter().all(|choice| choice.name != "round-robin")
        {
            sweep += &format!(
                " --{} {}",
                parameter.name,
                choices.iter().map(|choice| choice.name.as_str()).collect::<Vec<_>>().join(",")
            );
        }
    }
    let faulty = "--links reordering --loss 0.02 --duplication 0.02 --faults crash:1@3+restart@9 --max-events 3000";
    [sweep.clone()].into_iter().chain(description.parameter("faults").map(|_| format!("{sweep} {faulty}"))).collect()
}

pub fn job(arguments: &str) -> PreparedJob {
    jobs(arguments).remove(0)
}

/// Runs one of a job's plain trials before an observer.
pub fn replay(job: &PreparedJob, trial: u64, mut observer: impl FnMut(u64, Event<'_>)) -> Outcome {
    job.model
        .replay(
            Replay { streams: &job.streams(), trial, cut: job.empty_tallies().cut(), cancel: &Cancel::new() },
            &mut observer,
        )
        .unwrap()
}

/// Samples a job's point with any kernel.
pub fn sample(job: &PreparedJob, kernel: &dyn Kernel, trials: u64) -> Tallies {
    Sampler::default().sample(kernel, &job.streams(), job.model.block_size(), trials, &job.empty_tallies()).unwrap()
}

/// The p-value of Pearson's test that two tallies have one law, on about 40 equally likely cells.
pub fn same_law(a: &Tally, b: &Tally) -> f64 {
    let [a, b] = [a, b].map(|tally| {
        // The outermost cells of a tally are trimmed to its values, so cells are matched by their leading bits.
        let cell = |low: u64| if low < 4096 { low } else { low >> (low.ilog2() - 7) << (low.ilog2() - 7) };
        let mut counts = BTreeMap::from([(u64::MAX, tally.censored() as f64)]);
        tally
            .cells()
            .for_each(|HistogramCell { low, count, .. }| *counts.entry(cell(low)).or_default() += count as f64);
        counts
    });
    same_frequencies([&a, &b]).expect("the tallies have only one cell to compare")
}

/// The same test for two tables of how often each value came up. There is none if they fill only one cell.
pub fn same_frequencies(tables: [&BTreeMap<u64, f64>; 2]) -> Option<f64> {
    let mut counts = BTreeMap::<u64, [f64; 2]>::new();
    for (side, table) in tables.into_iter().enumerate() {
        for (&value, &count) in table {
            counts.entry(value).or_default()[side] = count;
        }
    }
    let sizes = tables.map(|table| table.values().sum::<f64>());
    let (total, mut cells) = (sizes[0] + sizes[1], vec![[0.0; 2]]);
    let mut left = total;
    for count in counts.into_values() {
        let cell = cells.last_mut().unwrap();
        *cell = [cell[0] + count[0], cell[1] + count[1]];
        left -= count[0] + count[1];
        if cell[0] + cell[1] >= total / 40.0 && left >= total / 80.0 {
            cells.push([0.0; 2]);
        }
    }
    let deviation = |cell: &[f64; 2]| {
        (cell[0] * sizes[1] - cell[1] * sizes[0]).powi(2) / (sizes[0] * sizes[1] * (cell[0] + cell[1]))
    };
    Some(ChiSquared::new(cells.len() as f64 - 1.0).ok()?.sf(cells.iter().map(deviation).sum()))
}

/// What a run of the binary left.
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs the binary in `folder`. The arguments are separated by spaces.
pub fn selfstab_in(folder: &Path, arguments: &str) -> Run {
    selfstab_with(folder, &Vec::from_iter(arguments.split_whitespace()), None)
}

/// Runs the binary with some `words`, which may have spaces in them, for a terminal of so many `columns` or for a pipe.
pub fn selfstab_with(folder: &Path, words: &[&str], columns: Option<usize>) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_selfstab"));
    command.env_remove("COLUMNS").envs(columns.map(|columns| ("COLUMNS", columns.to_string())));
    let output = command.args(words).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Runs the binary in an empty folder, and checks that it leaves that empty.
pub fn selfstab(arguments: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let run = selfstab_in(folder.path(), arguments);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{arguments} wrote a file");
    run
}

/// Runs a study, given as text, in a folder of its own.
pub fn study(text: &str) -> (tempfile::TempDir, Run) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.toml"), text).unwrap();
    let run = selfstab_in(folder.path(), "run mine.toml");
    (folder, run)
}

pub type Record = HashMap<String, String>;

/// The rows of a CSV text, by column name.
pub fn records(text: &str) -> Vec<Record> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn records_in(path: impl AsRef<Path>) -> Vec<Record> {
    records(&std::fs::read_to_string(path).unwrap())
}

/// The rows that a command prints as CSV.
pub fn rows(arguments: &str) -> Vec<Record> {
    let run = selfstab(&format!("{arguments} --format csv"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    records(&run.stdout)
}

pub fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap_or_else(|_| panic!("{column} is {:?}", record[column]))
}

/// The entries of one column.
pub fn column<'a>(records: &'a [Record], name: &str) -> Vec<&'a str> {
    records.iter().map(|record| record[name].as_str()).collect()
}
