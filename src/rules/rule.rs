//! A ring protocol as the rule that each process follows.

use crate::error::InputError;
use crate::model::{Description, Outcome, Point, Trial};

/// Who moves when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// All processes move at once in each step.
    Synchronous,
    /// In each step one process moves, chosen uniformly from those that can.
    Random,
    /// Each process moves on its own, in continuous time.
    Continuous,
}

/// What each process of a ring does, given its predecessor's state and its own. The ring is stable when it has one token.
pub trait LocalRule {
    /// How many states a process has, from 2 to 32.
    fn states(&self) -> u8;

    /// Who moves when.
    fn schedule(&self) -> Schedule {
        Schedule::Synchronous
    }

    /// The states that it can move to, each with its probability, or in continuous time its rate. Without any, it stays.
    fn moves(&self, predecessor: u8, own: u8) -> Vec<(u8, f64)>;

    /// Whether it holds a token.
    fn holds_token(&self, predecessor: u8, own: u8) -> bool;
}

/// Runs a trial from the states of a ring, with some working memory.
pub type Shortcut<R> = fn(&R, &[u8], &mut Vec<u64>, &mut Trial<'_, ()>) -> Outcome;

/// A [`LocalRule`] with a name and parameters. Register it as [`Local`](super::Local) to get sampling, exact values and traces.
pub trait RingProtocol: LocalRule + Sized + Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it is, in a line.
    const SUMMARY: &'static str;
    /// Whether its states 0 and 1 are bits as in Herman's ring, so that N is odd and Herman's starts apply.
    const HAS_HERMAN_BITS: bool = false;
    /// A faster way to run a trial of the same law.
    const SHORTCUT: Option<Shortcut<Self>> = None;

    /// Adds its own parameters and claims to the declaration.
    fn declare(_description: &mut Description) {}

    /// Reads and checks its own parameters.
    fn new(point: &Point) -> Result<Self, InputError>;

    /// How many of the states, from 0, a `random` or `worst` start may use.
    fn first_states(&self) -> u8 {
        self.states()
    }

    /// How long rare trials last on a ring of `n`, in turns of each process. By default it is the wait for the
    /// rarest move, and for Herman's bits at least the time in which a token crosses the ring.
    fn rare_turns(&self, _n: usize) -> Option<f64> {
        None
    }
}

/// A rule's answers for each predecessor and own state.
pub(crate) struct MoveTable {
    pub states: usize,
    pub schedule: Schedule,
    pub moves: Vec<Vec<(u8, f64)>>,
    tokens: Vec<bool>,
}

impl MoveTable {
    pub fn new(rule: &impl LocalRule) -> Self {
        let (states, schedule) = (rule.states(), rule.schedule());
        let pairs = || (0..states).flat_map(|predecessor| (0..states).map(move |own| (predecessor, own)));
        let moves = |(predecessor, own)| {
            let mut moves = rule.moves(predecessor, own);
            moves.retain(|&(_, weight)| weight != 0.0);
            if moves.is_empty() && schedule == Schedule::Synchronous { vec![(own, 1.0)] } else { moves }
        };
        let tokens = pairs().map(|(predecessor, own)| rule.holds_token(predecessor, own)).collect();
        Self { states: states.into(), schedule, moves: pairs().map(moves).collect(), tokens }
    }

    /// What is wrong with the rule, if anything.
    pub fn fault(&self) -> Option<String> {
        if !(2..=32).contains(&self.states) {
            return Some(format!("a process has {} states; give it 2 to 32", self.states));
        }
        self.moves.iter().enumerate().find_map(|(place, moves)| {
            let sum: f64 = moves.iter().map(|step| step.1).sum();
            let problem = match self.schedule {
                _ if moves.iter().any(|step| usize::from(step.0) >= self.states) => {
                    "lead to a state that it does not have"
                }
                _ if !moves.iter().all(|step| step.1 > 0.0 && step.1.is_finite()) => {
                    "have a weight that is negative or not finite"
                }
                Schedule::Synchronous | Schedule::Random if !moves.is_empty() && (sum - 1.0).abs() > 1e-12 => {
                    "have probabilities that do not add up to 1"
                }
                _ => return None,
            };
            Some(format!(
                "the moves from state {} behind state {} {problem}; mend the rule",
                place % self.states,
                place / self.states
            ))
        })
    }

    #[inline]
    pub fn place(&self, predecessor: u8, own: u8) -> usize {
        usize::from(predecessor) * self.states + usize::from(own)
    }

    #[inline]
    pub fn of(&self, predecessor: u8, own: u8) -> &[(u8, f64)] {
        &self.moves[self.place(predecessor, own)]
    }

    #[inline]
    pub fn holds_token(&self, predecessor: u8, own: u8) -> bool {
        self.tokens[self.place(predecessor, own)]
    }

    /// The processes of a ring that hold a token.
    pub fn holders(&self, ring: &[u8]) -> impl Iterator<Item = usize> {
        (0..ring.len()).filter(move |&process| self.holds_token(behind(ring, process), ring[process]))
    }
}

/// The state of a process's predecessor.
#[inline]
pub(crate) fn behind(ring: &[u8], process: usize) -> u8 {
    ring[process.checked_sub(1).unwrap_or(ring.len() - 1)]
}
