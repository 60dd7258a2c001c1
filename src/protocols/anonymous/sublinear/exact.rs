//! The exact time and mean messages of the sublinear election, which have closed forms.

use super::rules::{ROUNDS, Sublinear};
use crate::model::{Exact, Statistic};
use crate::numerics::waiting::Tails;

/// A bound on the rounding in a mean.
const RELATIVE_ERROR: f64 = 16.0 * f64::EPSILON;

/// A statistic of the time, which is always [`ROUNDS`].
pub(super) fn time(statistic: Statistic) -> Option<Exact> {
    let rounds = ROUNDS as f64;
    match statistic {
        Statistic::Mean => Some(Exact::sure(rounds)),
        Statistic::StdDev => Some(Exact::sure(0.0)),
        _ => statistic.of_tails(true, 1.0, |time| Some(if time < rounds { Tails::NOT_YET } else { Tails::OVER })),
    }
}

pub(super) fn mean_requests(election: &Sublinear) -> Exact {
    Exact::relative(election.mean_requests(), RELATIVE_ERROR)
}

/// A process sends one answer unless none of the N − 1 others asks it, and each of those decides that by itself.
pub(super) fn mean_messages(election: &Sublinear) -> Exact {
    let others = (election.n - 1) as f64;
    let asked_by_one = election.candidate_chance * election.referees as f64 / others;
    let asked_by_any = -libm::expm1(others * libm::log1p(-asked_by_one));
    let mean_answers = election.n as f64 * asked_by_any;
    Exact::relative(election.mean_requests() + mean_answers, RELATIVE_ERROR)
}
