//! A trace as a space-time diagram: time to the right, and the processes upward.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entry, Recording};
use crate::error::shortened;
use crate::model::Role;
use crate::report::digits::significant;
use crate::report::figure::chart::{Chart, Dimension, Glyph, Key, Panel, Place, Shape, Spacing, Stroke};

/// A token's path keeps at most this many points across the diagram.
const RESOLUTION: f64 = 1500.0;

/// Beyond this many laps, the diagram moves with the tokens.
const MAX_LAPS: f64 = 2.5;

/// More messages or steps than this would hide each other under their labels.
const MAX_LABELS: usize = 60;

fn labelled(labels: Vec<([Place; 2], String)>) -> Shape {
    Shape::Labels(if labels.len() <= MAX_LABELS { labels } else { Vec::new() })
}

impl Recording {
    pub(super) fn diagram(&self, title: &str) -> Chart {
        let whole = self.entries.iter().all(|(time, _)| time.fract() == 0.0);
        let (mut shapes, mut keys) = (Vec::new(), Vec::new());
        self.draw_roles(&mut shapes, &mut keys);
        self.draw_messages(&mut shapes, &mut keys);
        self.draw_steps(&mut shapes, &mut keys);
        let drift = self.draw_tokens(whole, &mut shapes, &mut keys);
        let y_label =
            drift.map_or("process".to_owned(), |drift| format!("process − {} × time, modulo N", significant(drift, 3)));
        // Nothing is drawn, but the axes must cover every process and the whole time.
        shapes.extend(
            [(self.start, 0.0), (self.end, self.n as f64 - 1.0)]
                .map(|corner| Shape::Line(Stroke::Thread, vec![corner])),
        );
        Chart {
            title: title.to_owned(),
            x: Dimension::new("time", if whole { Spacing::Whole } else { Spacing::Linear }),
            y: Dimension::new(y_label, Spacing::Whole),
            panels: vec![Panel { label: String::new(), shapes }],
            legend: vec![keys],
            note: format!("{}. {}", shortened(self.command.clone()), self.ending),
            ..Chart::default()
        }
    }

    fn draw_roles(&self, shapes: &mut Vec<Shape>, keys: &mut Vec<Key>) {
        let mut since = BTreeMap::<usize, Vec<(f64, Role)>>::new();
        for (time, entry) in &self.entries {
            if let &Entry::Role(process, role) = entry {
                since.entry(process).or_default().push((*time, role));
            }
        }
        let (mut seen, mut starts) = (BTreeSet::new(), BTreeMap::<Role, Vec<Place>>::new());
        for (process, changes) in since {
            let ends = changes.iter().skip(1).map(|change| change.0).chain([self.end]);
            for (&(from, role), to) in changes.iter().zip(ends).filter(|((_, role), _)| *role != Role::Passive) {
                let ends = [from.max(self.start), to].map(|time| (time, process as f64));
                shapes.push(Shape::Line(Stroke::Fit(role as usize), ends.into()));
                // A marker says that the role began here.
                starts.entry(role).or_default().extend((from >= self.start).then_some(ends[0]));
                seen.insert(role);
            }
        }
        shapes.extend(starts.into_iter().map(|(role, places)| Shape::Glyphs(Glyph::Series(role as usize), places)));
        let key = |role: Role| Key {
            stroke: Some(Stroke::Fit(role as usize)),
            ..Key::series(role as usize, &role.to_string())
        };
        keys.extend(seen.into_iter().map(key));
    }

    /// Where there are neither messages nor tokens, what the processes do is all that there is to show.
    fn draw_steps(&self, shapes: &mut Vec<Shape>, keys: &mut Vec<Key>) {
        let mut steps = Vec::new();
        for (time, entry) in &self.entries {
            match entry {
                Entry::Sent { .. } | Entry::Tokens(_) => return,
                Entry::Note(process, note) => steps.push(([(*time, *process as f64); 2], note.clone())),
                _ => {}
            }
        }
        let glyph = Glyph::Series(Role::Passive as usize);
        keys.extend((!steps.is_empty()).then(|| Key::glyph(glyph, "a process acts")));
        shapes.splice(0..0, [Shape::Glyphs(glyph, steps.iter().map(|(places, _)| places[0]).collect())]);
        shapes.push(labelled(steps));
    }

    fn draw_messages(&self, shapes: &mut Vec<Shape>, keys: &mut Vec<Key>) {
        let (n, is_ring) = (self.n as f64, !self.entries.iter().any(|(_, entry)| matches!(entry, Entry::Link(..))));
        let (mut lines, mut arrivals, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        let (mut moments, mut labels) = (Vec::new(), Vec::new());
        for &(time, ref entry) in &self.entries {
            match *entry {
                Entry::Sent { from, to, arrives, lost, ref message } => {
                    let rise = to as f64 - from as f64;
                    let rise = if is_ring && n > 2.0 && rise.abs() == n - 1.0 { -rise.signum() } else { rise };
                    let stop = if lost { time + 0.4 * (arrives - time) } else { arrives };
                    if stop < self.start {
                        continue;
                    }
                    let place = |at: f64, share_if_instant: f64| {
                        let share = if arrives > time { (at - time) / (arrives - time) } else { share_if_instant };
                        (at, from as f64 + share * rise)
                    };
                    let pieces =
                        self.fold([place(time.max(self.start), 0.0), place(stop.min(self.end), 1.0)].into_iter());
                    let end = pieces.last().and_then(|piece| piece.last()).filter(|_| stop <= self.end);
                    if lost { &mut losses } else { &mut arrivals }.extend(end.copied());
                    let ends = [pieces[0][0], pieces[0][pieces[0].len() - 1]];
                    labels.extend((time < self.end).then(|| (ends, message.clone())));
                    lines.extend(pieces.into_iter().map(|piece| Shape::Line(Stroke::Thread, piece)));
                }
                Entry::Dropped(_, to) => losses.push((time, to as f64)),
                Entry::Remark(ref what) | Entry::Violation(ref what) if time >= self.start => {
                    let stroke = Stroke::Claim(moments.len());
                    shapes.push(Shape::Line(stroke, vec![(time, -0.5), (time, n - 0.5)]));
                    moments.push(Key::stroke(stroke, what));
                }
                _ => {}
            }
        }
        keys.extend((!losses.is_empty()).then(|| Key::glyph(Glyph::Cross, "lost")));
        shapes.push(Shape::Glyphs(Glyph::Cross, losses));
        if !lines.is_empty() {
            keys.push(Key { glyph: Some(Glyph::Dot), ..Key::stroke(Stroke::Thread, "message") });
            shapes.splice(0..0, lines.into_iter().chain([Shape::Glyphs(Glyph::Dot, arrivals)]));
        }
        keys.extend(moments);
        shapes.push(labelled(labels));
    }

    /// Returns how fast the frame moves round the ring, if it does.
    fn draw_tokens(&self, whole: bool, shapes: &mut Vec<Shape>, keys: &mut Vec<Key>) -> Option<f64> {
        let (ended, last) = self.token_paths(whole);
        let spans = || ended.iter().chain(&last).map(|path| (path[0], path[path.len() - 1]));
        let speed = spans().map(|(a, b)| b.1 - a.1).sum::<f64>() / spans().map(|(a, b)| b.0 - a.0).sum::<f64>();
        // Tokens that lap the ring again and again show their meetings only to someone who travels with them.
        let drift = Some(speed).filter(|speed| speed.abs() * (self.end - self.start) > MAX_LAPS * self.n as f64);
        let pieces =
            |path: &Vec<Place>| self.fold(path.iter().map(|&(t, y)| (t, y - drift.unwrap_or(0.0) * (t - self.start))));
        for (paths, glyph, label) in
            [(&ended, Glyph::Cross, "tokens meet"), (&last, Glyph::Series(1), "token at the end")]
        {
            let paths: Vec<_> = paths.iter().map(pieces).collect();
            let ends: Vec<_> = paths.iter().filter_map(|pieces| pieces.last()?.last().copied()).collect();
            keys.extend((!ends.is_empty()).then(|| Key::glyph(glyph, label)));
            shapes.splice(0..0, paths.into_iter().flatten().map(|piece| Shape::Line(Stroke::Series(0), piece)));
            shapes.push(Shape::Glyphs(glyph, ends));
        }
        keys.splice(0..0, (!last.is_empty()).then(|| Key::stroke(Stroke::Series(0), "token")));
        drift
    }

    /// Cuts a path wherever it goes round the ring.
    fn fold(&self, path: impl Iterator<Item = Place>) -> Vec<Vec<Place>> {
        let (n, mut pieces, mut before) = (self.n as f64, vec![Vec::new()], None::<Place>);
        let lap = |y: f64| ((y + 0.5) / n).floor();
        for (t, y) in path {
            if let Some((s, x)) = before.filter(|&(_, x)| lap(x) != lap(y)) {
                let edge = lap(x).max(lap(y)) * n - 0.5;
                let crossing = s + (t - s) * (edge - x) / (y - x);
                pieces.last_mut().into_iter().for_each(|piece| piece.push((crossing, edge - lap(x) * n)));
                pieces.push(vec![(crossing, edge - lap(y) * n)]);
            }
            pieces.last_mut().into_iter().for_each(|piece| piece.push((t, y - lap(y) * n)));
            before = Some((t, y));
        }
        pieces
    }

    /// The paths of the tokens that vanish, and of those that last, counting on beyond the last process.
    ///
    /// In `whole` steps a token moves throughout the step, and in continuous time at its end.
    fn token_paths(&self, whole: bool) -> (Vec<Vec<Place>>, Vec<Vec<Place>>) {
        let is_long = self.entries.len() as f64 > 2.0 * RESOLUTION;
        let (grain, n) = (if is_long { (self.end - self.start) / RESOLUTION } else { 0.0 }, self.n as f64);
        let (mut tokens, mut moves) = (BTreeMap::<usize, (f64, Vec<Place>)>::new(), BTreeMap::new());
        let (mut ended, mut before) = (Vec::new(), self.start);
        for &(time, ref entry) in &self.entries {
            let holders = match entry {
                Entry::Tokens(holders) => holders,
                &Entry::Moved(from, to) => {
                    moves.insert(from, to);
                    continue;
                }
                _ => continue,
            };
            // Tokens that last moved before the start are drawn from there.
            let time = time.max(self.start);
            for (at, (y, mut path)) in std::mem::take(&mut tokens) {
                let next = moves.get(&at).copied().unwrap_or(at);
                let moved = y + (next as f64 - at as f64 + n / 2.0).rem_euclid(n) - n / 2.0;
                let goes_on = holders.binary_search(&next).is_ok() && !tokens.contains_key(&next);
                if !goes_on || next != at && time - path[path.len() - 1].0 >= grain {
                    path.extend([(if whole { before } else { time }, y), (time, moved)]);
                }
                if goes_on {
                    tokens.insert(next, (moved, path));
                } else {
                    ended.push(path);
                }
            }
            for &holder in holders {
                tokens.entry(holder).or_insert_with(|| (holder as f64, vec![(time, holder as f64)]));
            }
            moves.clear();
            before = time;
        }
        (ended, tokens.into_values().map(|(y, path)| [path, vec![(self.end, y)]].concat()).collect())
    }
}
