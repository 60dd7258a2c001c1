//! The rounds of an election by coin flipping, and its plain trial.

use crate::model::{Cap, Event, Observer, Outcome, Role, Trial};
use crate::random::{Coin, binomial};
use crate::stats::Tally;

/// With more processes than this, a plain trial only counts the candidates, and does not know who they are.
const MAX_NAMED_PROCESSES: u64 = 100_000;

/// An election by coin flipping at one point.
pub struct CoinFlip {
    pub(super) n: u64,
    /// Comes up `true` for a candidate that stays.
    pub(super) coin: Coin,
    /// This is r.
    pub(super) stay_chance: f64,
    /// This is 1 − r. It is rounded by itself, as either chance may be tiny.
    pub(super) leave_chance: f64,
    /// Whether a round in which nobody stays is played again.
    pub(super) replays: bool,
    /// The rounds after which a trial is censored.
    pub(super) round_cap: Cap,
}

/// The working memory of a plain trial. Both lists are in increasing order.
#[derive(Default)]
pub struct Candidates {
    standing: Vec<usize>,
    /// Those that stay in the current round.
    staying: Vec<usize>,
}

impl CoinFlip {
    /// Plays rounds until at most one candidate is left, or the trial is censored.
    ///
    /// `play_round` is given the round and the number of candidates. It returns how many stay, or `None` to stop.
    #[inline]
    pub(super) fn elect(&self, cut: u64, mut play_round: impl FnMut(u64, u64) -> Option<u64>) -> Outcome {
        let last_round = self.last_round(cut);
        let mut rounds = 0;
        let mut flips = 0;
        let mut candidates = self.n;
        while candidates > 1 {
            rounds += 1;
            if rounds > last_round || flips > Tally::MAX - candidates {
                break;
            }
            let Some(stayers) = play_round(rounds, candidates) else { break };
            flips += candidates;
            candidates = self.next_candidates(candidates, stayers);
        }
        let elected = (!self.replays).then_some(u64::from(candidates == 1));
        Outcome::settled([Some(rounds), Some(flips), elected]).censored_if(candidates > 1).violated_if(candidates == 0)
    }

    pub(super) fn plain_trial<O: Observer>(&self, candidates: &mut Candidates, trial: &mut Trial<'_, O>) -> Outcome {
        if self.n > MAX_NAMED_PROCESSES {
            return self.elect(trial.cut(), |round, count| self.play_counted_round(round, count, trial));
        }
        candidates.standing.clear();
        candidates.standing.extend(0..self.n as usize);
        for &process in &candidates.standing {
            trial.observer.see(0, Event::Role(process, Role::Candidate));
        }
        self.elect(trial.cut(), |round, _| self.play_named_round(round, candidates, trial))
    }

    /// A round in which each candidate flips its own coin.
    fn play_named_round<O: Observer>(
        &self,
        round: u64,
        Candidates { standing, staying }: &mut Candidates,
        trial: &mut Trial<'_, O>,
    ) -> Option<u64> {
        staying.clear();
        for &candidate in standing.iter() {
            if self.coin.toss(&mut trial.rng) {
                staying.push(candidate);
            }
        }
        let stayers = staying.len() as u64;
        if stayers == 0 && self.replays {
            trial.observer.see(round, Event::Note(standing[0], format_args!("sees that all lost and flip again")));
        } else {
            show_result(&mut trial.observer, round, standing, staying);
            std::mem::swap(standing, staying);
        }
        (!trial.must_stop(round)).then_some(stayers)
    }

    /// A round in which only the number that stay is drawn.
    fn play_counted_round<O: Observer>(&self, round: u64, candidates: u64, trial: &mut Trial<'_, O>) -> Option<u64> {
        let rare_flips = binomial(&mut trial.rng, candidates, self.rare_chance());
        let stayers = self.stayers(candidates, rare_flips);
        trial.observer.see(round, Event::Note(0, format_args!("sees {stayers} of {candidates} stay")));
        (!trial.must_stop(round)).then_some(stayers)
    }

    /// The candidates of the next round.
    #[inline]
    pub(super) fn next_candidates(&self, candidates: u64, stayers: u64) -> u64 {
        if stayers == 0 && self.replays { candidates } else { stayers }
    }

    /// How many of the `candidates` stay, if `rare_flips` of their coins show the rarer side.
    #[inline]
    pub(super) fn stayers(&self, candidates: u64, rare_flips: u64) -> u64 {
        if self.stay_chance <= self.leave_chance { rare_flips } else { candidates - rare_flips }
    }

    /// The chance of the coin's rarer side.
    #[inline]
    pub(super) fn rare_chance(&self) -> f64 {
        self.stay_chance.min(self.leave_chance)
    }

    /// The mean rounds of an election between two candidates, which are the slowest to part.
    pub(super) fn mean_rounds_of_a_pair(&self) -> f64 {
        // With replay a round ends it if just one stays, with chance 2r(1 − r). Without, it does unless both stay.
        let chance_to_end = if self.replays {
            self.leave_chance * (2.0 * self.stay_chance)
        } else {
            self.leave_chance * (1.0 + self.stay_chance)
        };
        1.0 / chance_to_end
    }

    /// The last round that a trial may play, if it is to be censored beyond the time `cut`.
    #[inline]
    fn last_round(&self, cut: u64) -> u64 {
        self.round_cap.limit(cut).min(cut)
    }
}

/// Tells the observer, if there is one, who has lost in a round and whether the election is over.
fn show_result<O: Observer>(observer: &mut O, round: u64, standing: &[usize], staying: &[usize]) {
    if !O::WATCHING {
        return;
    }
    for &loser in standing.iter().filter(|process| staying.binary_search(process).is_err()) {
        observer.see(round, Event::Role(loser, Role::Passive));
    }
    match *staying {
        [] => observer.see(round, Event::Violation("all have lost")),
        [winner] => observer.see(round, Event::Role(winner, Role::Leader)),
        _ => {}
    }
}
