//! The variant `unique-id` (Itai and Rodeh 1990, in the form of PRISM's synchronous case study).
//!
//! In every round all N processes draw an id and send it round the ring. The greatest id that was drawn only once
//! wins. If there is none, all try again.
//!
//! With far fewer ids than processes, a unique id is so rare that the election is *hopeless*. Its trials are then
//! censored early, unless the user has chosen a time to censor them at.

use std::fmt::{self, Debug};

use super::lockstep::{show_lap, show_start};
use crate::model::{Event, Observer, Outcome, Role, Trial, Visual, is_users_cut};
use crate::random::below;

/// An election is hopeless if a trial is expected to take the kernel more random draws than this.
const MAX_DRAWS: f64 = 10_000.0;

/// An election is never hopeless if a round is expected to have this many unique ids.
const ENOUGH_UNIQUE_IDS: f64 = 0.1;

/// The kernel's draws after which a hopeless trial is censored.
const HOPELESS_DRAWS: u64 = 1000;

/// The election at one point.
#[derive(Clone, Copy, Debug)]
pub struct UniqueId {
    pub(super) n: u64,
    /// How many ids there are to draw from.
    pub(super) ids: u64,
}

/// The id that a process drew. Draws sort by their ids.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Draw {
    id: u64,
    process: usize,
}

/// A trace shows a draw as the message that carries it.
impl Debug for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id({})", self.id)
    }
}

impl UniqueId {
    /// One plain trial. `draws` is its working memory.
    pub(super) fn elect<O: Observer>(self, draws: &mut Vec<Draw>, trial: &mut Trial<'_, O>) -> Outcome {
        let n = self.n;
        let processes = 0..n as usize;
        let cut = self.effective_cut(trial.cut());
        let messages = |rounds: u64| rounds.saturating_mul(n * n);
        show_start(trial, n as usize);

        let mut round = 1;
        while round * n <= cut && !trial.must_stop(round * n) {
            let end = round * n;
            draws.clear();
            draws.extend(processes.clone().map(|process| Draw { id: below(&mut trial.rng, self.ids), process }));
            for &Draw { id, process } in draws.iter() {
                trial
                    .observer
                    .see(end - n, Event::Visual(Visual::Value { process, name: "drawn id", value: Some(id) }));
            }
            show_lap(trial, end - n, n, draws.iter().map(|draw| (draw.process, draw)));

            if let Some(winner) = owner_of_greatest_unique_id(draws) {
                for process in processes {
                    let role = if process == winner { Role::Leader } else { Role::Passive };
                    trial.observer.see(end, Event::Role(process, role));
                }
                return Outcome::settled([round, messages(round), end]);
            }
            round += 1;
        }
        Outcome::settled([round, messages(round - 1), (round * n).min(cut)]).censored_if(true)
    }

    /// The time at which a trial is censored: the `requested` one, or an early one if none was given and there is no hope.
    pub(super) fn effective_cut(self, requested: u64) -> u64 {
        if !is_users_cut(requested) && self.is_hopeless() {
            let rounds = HOPELESS_DRAWS.div_ceil(self.max_draws_per_round());
            rounds * self.n
        } else {
            requested
        }
    }

    /// Enough trials for about twice [`MAX_DRAWS`] draws of the kernel.
    pub(super) fn block_size(self) -> usize {
        let draws_per_trial = self.max_draws_per_round() as f64 / self.mean_unique_ids();
        (2.0 * MAX_DRAWS / draws_per_trial.clamp(1.0, MAX_DRAWS)) as usize
    }

    /// The mean number of ids that are drawn only once in a round, N(1 − 1/K)^(N − 1) for K ids. Where it is small,
    /// it is close to the chance that a round succeeds. It guides only the effort that is spent, never an outcome.
    pub(super) fn mean_unique_ids(self) -> f64 {
        self.n as f64 * libm::exp((self.n - 1) as f64 * libm::log1p(-1.0 / self.ids as f64))
    }

    fn is_hopeless(self) -> bool {
        self.mean_unique_ids() < (self.max_draws_per_round() as f64 / MAX_DRAWS).min(ENOUGH_UNIQUE_IDS)
    }

    /// The kernel draws once for each group of two or more processes that share an id, and not for the last id.
    fn max_draws_per_round(self) -> u64 {
        (self.ids - 1).min(self.n / 2)
    }
}

/// The winner of a round, if it has one. This sorts the draws.
fn owner_of_greatest_unique_id(draws: &mut [Draw]) -> Option<usize> {
    draws.sort_unstable();
    let unique = draws.chunk_by(|a, b| a.id == b.id).rfind(|group| group.len() == 1)?;
    Some(unique[0].process)
}
