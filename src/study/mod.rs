//! Studies: sweeps together with the fits, claims and figures that are wanted of them.

mod file;
mod findings;
mod optimize;
mod section;

use std::collections::HashMap;
use std::sync::Arc;

pub use findings::Findings;
use optimize::Optimization;

use crate::error::{InputError, Result};
use crate::model::{Assertion, Claim, Description, Registry};
use crate::report::figure::Plot;
use crate::sampler::Sampler;
use crate::stats::Law;
use crate::sweep::{Filter, Job, MOST_POINTS, Method, Sampling, Series, Sweep, judge};

/// A request that has passed every check.
#[derive(Default)]
pub struct Study {
    /// The title, which may be empty.
    pub title: String,
    jobs: Vec<Job>,
    /// Where each point's key stands among the jobs.
    places: HashMap<String, usize>,
    searches: Vec<Optimization>,
    /// The protocols of the searches.
    protocols: Vec<Arc<Description>>,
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
    pub fn add(&mut self, registry: &Registry, sweep: &Sweep, sampling: Sampling) -> Result<(), InputError> {
        let effort = |sampling: &Sampling| (sampling.method == Method::Sample, sampling.trials);
        let sampling = Arc::new(sampling);
        for point in sweep.points(registry)? {
            let place = *self.places.entry(point.key()).or_insert(self.jobs.len());
            let job = Job::new(registry, point, sampling.clone())?;
            match self.jobs.get_mut(place) {
                Some(earlier) if effort(&earlier.sampling) < effort(&sampling) => *earlier = job,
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

    /// Adds a search for the value of the parameter `over` with the least mean `measure`, at each point of a sweep.
    pub fn add_search(
        &mut self,
        registry: &Registry,
        sweep: &Sweep,
        over: &str,
        measure: Option<&str>,
        sampling: &Sampling,
    ) -> Result<(), InputError> {
        self.searches.extend(Optimization::plan(registry, sweep, over, measure, sampling)?);
        self.protocols.push(registry.find(sweep.protocols())?.description.clone());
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
        let optima = self.searches.par_iter().map(|search| search.run(sampler)).collect::<Result<Vec<_>>>()?.concat();
        let agreement = Claim::new("exact", "Samples agree with exact values", "computed", Assertion::Exact).about("");
        let own = [agreement].into_iter().chain(self.claims.iter().cloned()).map(|claim| (None, claim));
        let judgements = judge(&self.published_claims().into_iter().chain(own).collect::<Vec<_>>(), &rows, &optima);
        Ok(Findings { rows, optima, fits, judgements })
    }

    /// The claims of the protocols that the study runs.
    fn published_claims(&self) -> Vec<(Option<&'static str>, Claim)> {
        let mut claims: Vec<(Option<&str>, Claim)> = Vec::new();
        let mut seen = Vec::new();
        for description in self
            .jobs
            .iter()
            .map(|job| job.point.description())
            .chain(self.protocols.iter().map(|description| &**description))
        {
            if !seen.contains(&description.name) {
                seen.push(description.name);
                claims.extend(description.claims.iter().map(|claim| (Some(description.name), claim.clone())));
            }
        }
        claims
    }
}
