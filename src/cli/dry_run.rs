//! `--dry-run`: the points of a study, and how long they would take.

use std::path::Path;

use super::{Call, Status, notes, output};
use crate::error::Result;
use crate::sampler::Sampler;
use crate::store::Archive;
use crate::study::{CostTable, Estimate, Study};
use crate::sweep::Job;

/// Prints the points of a study, and the time that they would take on some `threads`, less what `folder` has already.
pub fn execute(
    call: &Call<'_>,
    study: &Study,
    folder: Option<&Path>,
    sampler: Sampler<'_>,
    threads: usize,
) -> Result<Status> {
    let archive = Archive::open(folder.filter(|folder| Archive::exists_in(folder)))?;
    let jobs = study.jobs();
    let mut missing: Vec<f64> = jobs.iter().map(|job| archive.missing_share(job)).collect();
    if let Some(folder) = folder {
        notes::mention_earlier_work(&missing, folder);
    }
    // A search is taken to be as far along as its grid is.
    let missing_of_grid =
        |grid: &[Job]| grid.iter().map(|job| archive.missing_share(job)).sum::<f64>() / grid.len() as f64;
    missing.extend(study.grids().map(missing_of_grid));

    let mut estimates = study.estimate(sampler)?;
    for (estimate, share) in estimates.iter_mut().zip(missing) {
        estimate.seconds *= share;
    }
    let (of_jobs, of_searches) = estimates.split_at(jobs.len());
    let mut counts = Vec::new();
    if !jobs.is_empty() {
        call.print_table(&CostTable { jobs, estimates: of_jobs, threads })?;
        counts.push(format!("{} point(s)", jobs.len()));
    }
    if !of_searches.is_empty() {
        counts.push(format!("{} search(es)", of_searches.len()));
    }

    let total = Estimate {
        trials: None,
        seconds: estimates.iter().map(|estimate| estimate.seconds).sum(),
        is_lower_limit: estimates.iter().any(|estimate| estimate.is_lower_limit),
    };
    let counts = counts.join(" and ");
    let time = total.in_words(threads);
    output::message(&format!("{counts}, {time} to go on {threads} thread(s), for all shards together."));
    Ok(Status::Done)
}
