//! Doing what a ledger lacks of some jobs.

use rayon::prelude::*;

use super::{Checkpoint, Job, Method, PointMetadata, PreparedJob, Progress, Recalled, Row, Task};
use crate::error::{Error, Result};
use crate::model::Tallies;
use crate::sampler::{Extent, SampleRequest, Sampler, Shard};

/// A thread that waits within one job may take up another, so it can hold several at once. This is ample room for that.
const MAX_JOBS_PER_THREAD: u64 = 16;

/// Jobs are taken in batches of this many, so that the rows of a million are not held twice while they are put in order.
const JOBS_AT_ONCE: usize = 1 << 15;

/// How jobs are run: with what, against which earlier work, and which share of them.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// The sampler.
    pub sampler: Sampler<'a>,
    /// Earlier work, and the place for new work.
    pub ledger: &'a dyn Checkpoint,
    /// The share of the work to do.
    pub shard: Shard,
    /// Hears how far it has come.
    pub progress: &'a Progress,
    /// The bytes that the Markov chains of all threads may take together. A larger chain runs alone.
    pub memory: u64,
}

/// A job, and the task that its work counts toward.
#[derive(Clone, Copy)]
pub struct Assignment<'a> {
    /// The job.
    pub job: &'a Job,
    /// The task.
    pub task: &'a Task,
}

impl<'a> Runner<'a> {
    /// The usual [`Runner::memory`].
    pub const USUAL_MEMORY: u64 = 3_000_000_000;

    /// A runner that does all the work, and keeps none of it.
    pub fn new(sampler: Sampler<'a>, progress: &'a Progress) -> Self {
        Self { sampler, ledger: &(), shard: Shard::ALL, progress, memory: Self::USUAL_MEMORY }
    }

    /// Does what the ledger lacks of the shard's share of some jobs, on the current rayon pool.
    /// Only [`Shard::ALL`] gets their rows, in order.
    pub fn run(&self, assignments: &[Assignment<'_>]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (batch, first_turn) in assignments.chunks(JOBS_AT_ONCE).zip((0..).step_by(JOBS_AT_ONCE)) {
            let mut found = Vec::new();
            for wave in self.waves(batch) {
                let advance = |place: usize| Ok((place, self.advance(batch[place], (first_turn + place) as u64)?));
                found.extend(wave.into_par_iter().with_max_len(1).map(advance).collect::<Result<Vec<_>>>()?);
            }
            found.sort_by_key(|(place, _)| *place);
            rows.extend(found.into_iter().flat_map(|(_, rows)| rows));
        }
        Ok(rows)
    }

    /// The places of the jobs, in groups that fit into the memory together. Those that need little all come first.
    fn waves(&self, assignments: &[Assignment<'_>]) -> Vec<Vec<usize>> {
        let needs: Vec<u64> = assignments.par_iter().map(|assignment| assignment.job.memory()).collect();
        let little = self.memory / (MAX_JOBS_PER_THREAD * rayon::current_num_threads() as u64);
        let (light, heavy): (Vec<usize>, Vec<usize>) = (0..needs.len()).partition(|&place| needs[place] <= little);
        let mut waves = vec![light];
        let mut room = 0;
        for place in heavy {
            if needs[place] > room {
                waves.push(Vec::new());
                room = self.memory;
            }
            room = room.saturating_sub(needs[place]);
            waves.last_mut().into_iter().for_each(|wave| wave.push(place));
        }
        waves
    }

    /// Does the shard's share of one job, whose `turn` among the others decides who gets which part of it.
    fn advance(&self, assignment: Assignment<'_>, turn: u64) -> Result<Vec<Row>> {
        let Assignment { job, task } = assignment;
        if self.sampler.cancel.is_raised() {
            return Err(Error::Interrupted);
        }
        let is_exact = job.sampling.method == Method::Exact;
        if is_exact && !self.shard.takes(turn) {
            self.ledger.note(job, None);
            task.revise(1, 0);
            return Ok(Vec::new());
        }
        let Plan { trials, facts, work } = self.plan(job)?;
        let mut tallies = None;
        match (is_exact, &work) {
            (true, Some(_)) => task.advance(1),
            (true, None) => task.revise(1, 0),
            (false, _) => {
                tallies = self.sample(assignment, turn, Extent { trials, block_size: facts.block_size }, work)?
            }
        }
        Ok(if self.shard == Shard::ALL { job.rows(&facts, tallies.as_ref()) } else { Vec::new() })
    }

    /// A job's trial count and facts, from the ledger as far as it has them.
    fn plan(&self, job: &Job) -> Result<Plan> {
        let recalled = self.ledger.recall(job);
        if let Some(Recalled { trials, facts: Some(facts) }) = recalled {
            return Ok(Plan { trials, facts, work: None });
        }
        let work = job.prepare(self.sampler.cancel)?;
        let trials = match (recalled, job.sampling.method) {
            (Some(recalled), _) => recalled.trials,
            (None, Method::Exact) => 0,
            (None, Method::Sample) => work.trials(&self.sampler)?,
        };
        let facts = work.facts(self.sampler.cancel)?;
        self.ledger.note(job, Some((trials, &facts)));
        Ok(Plan { trials, facts, work: Some(work) })
    }

    /// Samples the shard's share of the blocks that the ledger lacks, and adds those that it has.
    fn sample(
        &self,
        assignment: Assignment<'_>,
        turn: u64,
        extent: Extent,
        work: Option<PreparedJob>,
    ) -> Result<Option<Tallies>> {
        let Assignment { job, task } = assignment;
        let (stored, missing) = self.ledger.gather(job, extent)?;
        let wanted = self.shard.share(extent, &missing, turn);
        task.revise(job.expected_units(self.shard), wanted.iter().map(|blocks| extent.trials_in(blocks)).sum());
        if wanted.is_empty() {
            return Ok(stored);
        }
        let work = work.map_or_else(|| job.prepare(self.sampler.cancel), Ok)?;
        let kernel = work.model.tuned();
        let source = SampleRequest { kernel: &*kernel, streams: &work.streams(), extent, empty: &work.empty_tallies() };
        let mut tallies = self.sampler.sample_blocks(source, &wanted, &|run, tallies| {
            self.ledger.keep(job, run, tallies);
            self.progress.count_trials(run.trials);
            task.advance(run.trials);
        })?;
        self.ledger.close(job);
        stored.iter().for_each(|stored| tallies.merge(stored));
        Ok(Some(tallies))
    }
}

/// What must be known of a job before it is sampled.
struct Plan {
    trials: u64,
    facts: PointMetadata,
    /// The job's set-up, if finding those needed it.
    work: Option<PreparedJob>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweep::{Sampling, Sweep};

    #[test]
    fn large_chains_run_side_by_side_only_as_far_as_they_fit() {
        let registry = crate::protocols::registry();
        let exact = std::sync::Arc::new(Sampling { method: Method::Exact, ..Sampling::default() });
        let points = Sweep::from_key("herman --n 5,25,27 --variant bit --r 0.3,0.4 --start worst").points(&registry);
        let mut jobs =
            Vec::from_iter(points.unwrap().into_iter().map(|p| Job::new(&registry, p, exact.clone()).unwrap()));
        jobs.sort_by_key(|job| job.point.n());
        let task = Task::new(1, 1.0);
        let assignments = Vec::from_iter(jobs.iter().map(|job| Assignment { job, task: &task }));
        let progress = Progress::default();
        let waves = Runner::new(Sampler::default(), &progress).waves(&assignments);
        assert_eq!(waves, [vec![0, 1], vec![2, 3], vec![4], vec![5]]);
    }
}
