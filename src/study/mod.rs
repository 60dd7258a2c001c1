//! Studies: sweeps together with the fits, claims and figures that are wanted of them.

mod file;
mod findings;
mod section;

use std::collections::HashMap;
use std::sync::Arc;

pub use findings::Findings;

use crate::error::{InputError, Result};
use crate::model::{Claim, Registry};
use crate::report::figure::Plot;
use crate::sampler::Sampler;
use crate::stats::Law;
use crate::sweep::{Filter, Job, MOST_POINTS, Sampling, Series, Sweep, judge};

/// A request that has passed every check.
#[derive(Default)]
pub struct Study {
    /// The title, which may be empty.
    pub title: String,
    jobs: Vec<Job>,
    /// Where each point's key stands among the jobs.
    places: HashMap<String, usize>,
    /// The series to fit, and the law for each. Without any, every series is fitted.
    fits: Vec<(Filter, Option<Law>)>,
    /// The user's own claims.
    claims: Vec<Claim>,
    figures: Vec<Figure>,
}

struct Figure {
    /// The name of each file, and its ending.
    files: Vec<(String, &'static str)>,
    plot: Plot,
}

impl Study {
    /// Adds a sweep's points. A point that is there already keeps the greater trial count.
    pub fn add(
        &mut self,
        registry: &Registry,
        sweep: &Sweep,
        sampling: Sampling,
    ) -> std::result::Result<(), InputError> {
        let sampling = Arc::new(sampling);
        for point in sweep.points(registry)? {
            let place = *self.places.entry(point.key()).or_insert(self.jobs.len());
            let job = Job::new(registry, point, sampling.clone())?;
            match self.jobs.get_mut(place) {
                Some(earlier) if earlier.sampling.trials < sampling.trials => *earlier = job,
                Some(_) => {}
                None if place < MOST_POINTS => self.jobs.push(job),
                None => {
                    return Err(InputError::new(format!(
                        "the sweeps have more than {MOST_POINTS} points, the most for one run; split the study"
                    )));
                }
            }
        }
        Ok(())
    }

    /// The points to sample.
    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    /// Samples every point on the current rayon pool, then fits the series and judges the claims.
    pub fn run(&self, sampler: &Sampler<'_>) -> Result<Findings> {
        use rayon::prelude::*;
        let rows = Job::run_all(&self.jobs, sampler)?;
        let everything = [(Filter::default(), None)];
        let wanted = if self.fits.is_empty() { &everything[..] } else { &self.fits };
        let series = wanted.iter().flat_map(|(filter, law)| {
            let chosen = rows.iter().filter(|row| filter.admits_row(row, true));
            Series::group(chosen).into_iter().map(move |series| (series, *law))
        });
        let fits = series.collect::<Vec<_>>().par_iter().filter_map(|(series, law)| series.analyse(*law)).collect();
        let own = self.claims.iter().map(|claim| (None, claim.clone()));
        let judgements = judge(&self.published_claims().into_iter().chain(own).collect::<Vec<_>>(), &rows);
        Ok(Findings { rows, fits, judgements })
    }

    /// The claims of the protocols that the study runs.
    fn published_claims(&self) -> Vec<(Option<&'static str>, Claim)> {
        let mut claims: Vec<(Option<&str>, Claim)> = Vec::new();
        let mut seen = Vec::new();
        for description in self.jobs.iter().map(|job| job.point.description()) {
            if !seen.contains(&description.name) {
                seen.push(description.name);
                claims.extend(description.claims.iter().map(|claim| (Some(description.name), claim.clone())));
            }
        }
        claims
    }
}
