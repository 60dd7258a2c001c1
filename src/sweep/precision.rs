//! Choosing a trial count for a target precision.
//!
//! Stopping as soon as an interval looks narrow favours samples that happen to look tame, and loses
//! coverage. So a pilot on streams of its own fixes the count, and is then thrown away.

use super::{Evidence, PreparedJob, Row, Sampling};
use crate::error::Result;
use crate::model::{Kernel, Statistic};
use crate::random::Streams;
use crate::sampler::Sampler;
use crate::stats::normal_critical;

/// The first pilot, and the fewest trials that are ever chosen.
pub const FIRST_PILOT: u64 = 1000;

/// The trials for a point whose pilots never show a precision: the mean is zero, or the tail too heavy.
const CAP: u64 = 10_000_000;

/// The trials for a mean that no count makes precise: censoring hides it, a trial can stall, or all trials agree.
const HOPELESS: u64 = 100_000;

/// A pilot shows a probability's size once it has this many hits.
const ENOUGH_HITS: u64 = 100;

/// What one pilot found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pilot {
    /// The point needs this many trials.
    Chose(u64),
    /// It takes a pilot of this size to tell.
    TooSmall(u64),
}

/// Whether a row is the mean of a rare measure, and not the first one. A relative precision of such a mean can take
/// any number of trials, and nobody asked for it by name.
fn is_rare_side_measure(row: &Row) -> bool {
    let index = row.measure_index;
    let statistic = row.statistic;
    index > 0 && statistic == Statistic::Mean && row.is_mostly_zero()
}

/// The trials that give a pilot's row the relative half-width `precision`, unless the pilot is too small to tell.
fn trials_for_row(row: &Row, precision: f64) -> Option<f64> {
    let trials = row.trials as f64;
    let for_spread = |spread: f64, uncertainty: f64| {
        // The pilot's own spread is uncertain too.
        let margin = 1.0 + 4.0 * uncertainty;
        margin * (normal_critical(1.0 - row.sampling.confidence) * spread / precision).powi(2)
    };
    match row.evidence {
        Evidence::Mean(_) if row.censored > 0 || row.can_stall() => Some(HOPELESS as f64),
        // More trials that all agree would not give an upper limit either.
        Evidence::Mean(moments) if moments.std_dev == 0.0 && moments.mean > 0.0 && row.trials >= HOPELESS => {
            Some(HOPELESS as f64)
        }
        Evidence::Mean(moments) => moments.bounds_the_tail().then(|| {
            let uncertainty = moments.skewness_of_mean().abs().max(trials.sqrt().recip());
            // There must also be enough that the interval need not be widened for its tail.
            for_spread(moments.std_dev / moments.mean, uncertainty).max(moments.trials_for_calm())
        }),
        Evidence::Share(share) => {
            (share.hits >= ENOUGH_HITS).then(|| for_spread((trials / share.hits as f64 - 1.0).sqrt(), 0.05))
        }
        _ => Some(0.0),
    }
}

/// The same for all the rows of a pilot, rounded up to two digits.
fn trials_for_rows(pilot: &[Row], precision: f64) -> Option<u64> {
    let mut most = FIRST_PILOT as f64;
    for row in pilot.iter().filter(|row| !is_rare_side_measure(row)) {
        most = most.max(trials_for_row(row, precision)?);
    }
    let unit = libm::exp10(libm::log10(most).floor() - 1.0);
    Some((((most / unit).ceil() * unit) as u64).min(Sampling::MAX_TRIALS))
}

impl PreparedJob {
    /// The trial count: the one asked for, or else the one that pilots choose.
    pub fn trials(&self, sampler: &Sampler<'_>) -> Result<u64> {
        let Some(precision) = self.sampling.precision else { return Ok(self.sampling.trials) };
        let kernel = self.model.tuned();
        let mut size = FIRST_PILOT;
        loop {
            match self.pilot(sampler, &*kernel, size, precision.to_f64())? {
                Pilot::Chose(trials) => return Ok(trials),
                Pilot::TooSmall(next) => size = next,
            }
        }
    }

    /// Runs one pilot of `size` trials.
    pub fn pilot(&self, sampler: &Sampler<'_>, kernel: &dyn Kernel, size: u64, precision: f64) -> Result<Pilot> {
        let streams = Streams::new(self.sampling.seed, &format!("pilot of {}", self.point));
        let tallies = sampler.sample(kernel, &streams, self.model.block_size(), size, &self.empty_tallies())?;
        let is_last = 10 * size >= CAP;
        Ok(match trials_for_rows(&self.rows(&tallies), precision) {
            // A larger pilot needs a smaller margin, which pays once it is a hundredth of the run.
            Some(trials) if trials < 1000 * size || is_last => Pilot::Chose(trials),
            None if is_last => Pilot::Chose(CAP),
            _ => Pilot::TooSmall(10 * size),
        })
    }
}
