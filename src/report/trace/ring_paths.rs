//! Paths round a ring in a space-time diagram.
//!
//! A point of a path is a time and a position. The position is *unwrapped*: it counts on beyond the last process, so
//! that a path is continuous. [`wrap`] cuts such a path into the pieces that are drawn.

use std::collections::BTreeMap;

use super::recording::Recording;
use crate::model::Event;
use crate::report::figure::chart::Position;

/// In a long recording, a token's path keeps about this many of its steps across the diagram.
const MAX_STEPS_DRAWN: f64 = 1500.0;

/// A line through points, in the order of time.
pub type Path = Vec<Position>;

/// Cuts a path wherever it passes between the last of `n` processes and the first, and moves each piece onto the ring.
///
/// The pieces end at the edges of the diagram, which lie half a step beyond those two processes.
pub fn wrap(path: impl IntoIterator<Item = Position>, n: usize) -> Vec<Path> {
    let n = n as f64;
    let lap_of = |position: f64| ((position + 0.5) / n).floor();
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut previous: Option<Position> = None;
    for (time, position) in path {
        let lap = lap_of(position);
        if let Some((previous_time, previous_position)) = previous
            && lap_of(previous_position) != lap
        {
            let previous_lap = lap_of(previous_position);
            let edge = previous_lap.max(lap) * n - 0.5;
            let time_to_edge = (time - previous_time) * (edge - previous_position) / (position - previous_position);
            let crossing_time = previous_time + time_to_edge;
            piece.push((crossing_time, edge - previous_lap * n));
            pieces.push(piece);
            piece = vec![(crossing_time, edge - lap * n)];
        }
        piece.push((time, position - lap * n));
        previous = Some((time, position));
    }
    pieces.push(piece);
    pieces
}

/// The unwrapped paths of a recording's tokens.
pub struct TokenPaths {
    /// The paths of the tokens that vanish.
    pub vanished: Vec<Path>,
    /// The paths of the tokens that last until the end.
    pub surviving: Vec<Path>,
}

impl TokenPaths {
    /// Follows the tokens. In whole steps a token moves throughout the step, and in continuous time at its end.
    pub fn new(recording: &Recording, has_whole_steps: bool) -> Self {
        let is_long = recording.entries.len() as f64 > 2.0 * MAX_STEPS_DRAWN;
        let mut tracker = Tracker {
            n: recording.n as f64,
            has_whole_steps,
            min_interval: if is_long { (recording.end - recording.start) / MAX_STEPS_DRAWN } else { 0.0 },
            previous_time: recording.start,
            tokens: BTreeMap::new(),
            moves: BTreeMap::new(),
            vanished: Vec::new(),
        };
        recording.for_each(|time, event| match event {
            Event::Moved { from, to } => {
                tracker.moves.insert(from, to);
            }
            // Tokens that last moved before the start are drawn from there.
            Event::Tokens(holders) => tracker.step(time.max(recording.start), holders),
            _ => {}
        });

        let mut surviving = Vec::new();
        for Token { position, mut path } in tracker.tokens.into_values() {
            path.push((recording.end, position));
            surviving.push(path);
        }
        Self { vanished: tracker.vanished, surviving }
    }

    /// The mean speed of the tokens round the ring, in processes for each unit of time. It is NaN if there are none.
    pub fn mean_speed(&self) -> f64 {
        let mut distance = 0.0;
        let mut duration = 0.0;
        for path in self.vanished.iter().chain(&self.surviving) {
            let (first_time, first_position) = path[0];
            let (last_time, last_position) = path[path.len() - 1];
            distance += last_position - first_position;
            duration += last_time - first_time;
        }
        distance / duration
    }
}

/// A token that is still there.
struct Token {
    /// Its unwrapped position, which its path may not have caught up with.
    position: f64,
    path: Path,
}

/// Matches the tokens of one step with those of the next.
struct Tracker {
    n: f64,
    has_whole_steps: bool,
    /// A path leaves out the moves that follow its last point by less than this.
    min_interval: f64,
    previous_time: f64,
    /// The tokens by their holders.
    tokens: BTreeMap<usize, Token>,
    /// Where each token that moves in the current step goes, by its holder.
    moves: BTreeMap<usize, usize>,
    vanished: Vec<Path>,
}

impl Tracker {
    /// Ends a step, after which these processes hold the tokens.
    fn step(&mut self, time: f64, holders: &[usize]) {
        let departure_time = if self.has_whole_steps { self.previous_time } else { time };
        for (holder, Token { position, mut path }) in std::mem::take(&mut self.tokens) {
            let next_holder = self.moves.get(&holder).copied().unwrap_or(holder);
            let next_position = self.moved(position, holder, next_holder);
            // Where two tokens merge into one, the first goes on.
            let survives = holders.binary_search(&next_holder).is_ok() && !self.tokens.contains_key(&next_holder);
            let (last_drawn_time, _) = path[path.len() - 1];
            let has_move_to_draw = next_holder != holder && time - last_drawn_time >= self.min_interval;
            if has_move_to_draw || !survives {
                path.extend([(departure_time, position), (time, next_position)]);
            }
            if survives {
                self.tokens.insert(next_holder, Token { position: next_position, path });
            } else {
                self.vanished.push(path);
            }
        }
        for &holder in holders {
            let position = holder as f64;
            self.tokens.entry(holder).or_insert_with(|| Token { position, path: vec![(time, position)] });
        }
        self.moves.clear();
        self.previous_time = time;
    }

    /// The unwrapped position of a token that has gone from one holder to another the shorter way round.
    fn moved(&self, position: f64, from: usize, to: usize) -> f64 {
        let half_lap = self.n / 2.0;
        position + (to as f64 - from as f64 + half_lap).rem_euclid(self.n) - half_lap
    }
}
