//! A trace as a space-time diagram: time runs to the right, and the processes are stacked upward.
//!
//! A role is a bar along its process, a message is a line from its sender to its receiver, and a token is a path.

use std::collections::BTreeMap;

use super::recording::{Recording, format_message};
use super::ring_paths::{Path, TokenPaths, wrap};
use crate::error::shortened;
use crate::model::{Event, Role};
use crate::report::digits::significant;
use crate::report::figure::LegendPlace;
use crate::report::figure::chart::{Chart, Dimension, Label, LegendKey, Panel, PanelShape, Position, Spacing};
use crate::report::figure::style::{Glyph, INK, SeriesStyle, Stroke};

/// If the tokens go round the ring more often than this, the diagram moves with them.
pub const MAX_LAPS: f64 = 2.5;

/// More messages or steps than this would hide each other under their labels.
const MAX_LABELS: usize = 60;

/// A lost message is drawn for this share of its way.
const LOST_MESSAGE_SHARE: f64 = 0.4;

/// The diagram of a recording.
pub fn chart(recording: &Recording, title: &str) -> Chart {
    let has_whole_steps = recording.entries.iter().all(|entry| entry.time.fract() == 0.0);
    let token_paths = TokenPaths::new(recording, has_whole_steps);
    let frame_speed = frame_speed(recording, &token_paths);

    let mut diagram = Diagram { recording, shapes: Vec::new(), keys: Vec::new() };
    diagram.draw_roles();
    diagram.draw_network();
    diagram.draw_notes();
    diagram.draw_tokens(&token_paths, frame_speed.unwrap_or(0.0));
    diagram.cover_whole_recording();

    let y_label = frame_speed.map_or_else(|| "process".to_owned(), moving_axis_label);
    Chart {
        title: title.to_owned(),
        x: Dimension::new("time", if has_whole_steps { Spacing::Whole } else { Spacing::Linear }),
        y: Dimension::new(y_label, Spacing::Whole),
        panels: vec![Panel { label: String::new(), shapes: diagram.shapes }],
        legend: vec![diagram.keys],
        legend_place: LegendPlace::Below,
        note: format!("{}. {}", shortened(recording.command.clone()), recording.ending),
        ..Chart::default()
    }
}

/// The label of the vertical axis of a diagram that moves round the ring at this `speed`.
pub fn moving_axis_label(speed: f64) -> String {
    let sign = if speed < 0.0 { '+' } else { '−' };
    format!("process {sign} {} × time, modulo N", significant(speed.abs(), 3))
}

/// How fast the diagram moves round the ring, if it does.
///
/// Tokens that lap the ring again and again show their meetings only to someone who travels with them.
fn frame_speed(recording: &Recording, token_paths: &TokenPaths) -> Option<f64> {
    let speed = token_paths.mean_speed();
    let distance = speed.abs() * (recording.end - recording.start);
    (distance > MAX_LAPS * recording.n as f64).then_some(speed)
}

/// A diagram that is being drawn.
struct Diagram<'a> {
    recording: &'a Recording,
    /// From the back to the front.
    shapes: Vec<PanelShape>,
    /// The legend.
    keys: Vec<LegendKey>,
}

impl Diagram<'_> {
    /// Puts shapes behind all those so far.
    fn draw_behind(&mut self, shapes: impl IntoIterator<Item = PanelShape>) {
        self.shapes.splice(0..0, shapes);
    }

    /// Draws all the labels, or none if they are too many.
    fn draw_labels(&mut self, mut labels: Vec<Label>) {
        if labels.len() > MAX_LABELS {
            labels.clear();
        }
        self.shapes.push(PanelShape::Labels(labels));
    }

    /// Draws a bar for each role but the passive one, with a marker where the role began.
    fn draw_roles(&mut self) {
        let recording = self.recording;
        let mut markers = BTreeMap::<Role, Vec<Position>>::new();
        for spell in role_spells(recording) {
            let height = spell.process as f64;
            let left_end = (spell.start.max(recording.start), height);
            self.shapes.push(PanelShape::Line(Stroke::Bar(style_of(spell.role)), vec![left_end, (spell.end, height)]));
            let markers_of_role = markers.entry(spell.role).or_default();
            if spell.start >= recording.start {
                markers_of_role.push(left_end);
            }
        }
        for (role, places) in markers {
            let style = style_of(role);
            self.shapes.push(PanelShape::Glyphs(Glyph::Marker(style), places));
            self.keys
                .push(LegendKey { stroke: Some(Stroke::Bar(style)), ..LegendKey::series(style, &role.to_string()) });
        }
    }

    /// Draws the messages, and a vertical line for each remark or violation.
    fn draw_network(&mut self) {
        let remark_keys = self.draw_remarks();
        let messages = MessageMarks::new(self.recording);
        if !messages.losses.is_empty() {
            self.keys.push(LegendKey::glyph(Glyph::Cross, "lost"));
        }
        self.shapes.push(PanelShape::Glyphs(Glyph::Cross, messages.losses));
        if !messages.lines.is_empty() {
            self.keys.push(LegendKey { glyph: Some(Glyph::Dot), ..LegendKey::stroke(Stroke::Hairline, "message") });
            let lines = messages.lines.into_iter().map(|line| PanelShape::Line(Stroke::Hairline, line));
            self.draw_behind(lines.chain([PanelShape::Glyphs(Glyph::Dot, messages.arrivals)]));
        }
        self.keys.extend(remark_keys);
        self.draw_labels(messages.labels);
    }

    /// Returns their entries for the legend, which follow those of the messages.
    fn draw_remarks(&mut self) -> Vec<LegendKey> {
        let recording = self.recording;
        let top = recording.n as f64 - 0.5;
        let mut keys = Vec::new();
        recording.for_each(|time, event| {
            if let Event::Remark(text) | Event::Violation(text) = event
                && time >= recording.start
            {
                let stroke = Stroke::Broken(keys.len());
                self.shapes.push(PanelShape::Line(stroke, vec![(time, -0.5), (time, top)]));
                keys.push(LegendKey::stroke(stroke, text));
            }
        });
        keys
    }

    /// Where there are neither messages nor tokens, the notes on what the processes do are all that there is to show.
    fn draw_notes(&mut self) {
        if self.recording.any(|event| matches!(event, Event::Sent { .. } | Event::Tokens(_))) {
            return;
        }
        let mut places = Vec::new();
        let mut labels = Vec::new();
        self.recording.for_each(|time, event| {
            if let Event::Note(process, note) = event {
                let place = (time, process as f64);
                places.push(place);
                labels.push(Label { ends: [place; 2], text: note.to_string(), colour: INK });
            }
        });
        // The passive role is never drawn, so its marker is free.
        let glyph = Glyph::Marker(style_of(Role::Passive));
        if !places.is_empty() {
            self.keys.push(LegendKey::glyph(glyph, "a process acts"));
        }
        self.draw_behind([PanelShape::Glyphs(glyph, places)]);
        self.draw_labels(labels);
    }

    /// Draws the tokens as they look from a frame that moves round the ring at `frame_speed`.
    fn draw_tokens(&mut self, paths: &TokenPaths, frame_speed: f64) {
        self.draw_token_paths(&paths.vanished, frame_speed, Glyph::Cross, "tokens meet");
        self.draw_token_paths(&paths.surviving, frame_speed, Glyph::Marker(SeriesStyle::nth(1)), "token at the end");
        if !paths.surviving.is_empty() {
            self.keys.insert(0, LegendKey::stroke(Stroke::Series(SeriesStyle::nth(0)), "token"));
        }
    }

    /// Draws paths, with a glyph at the end of each whose `meaning` the legend gives.
    fn draw_token_paths(&mut self, paths: &[Path], frame_speed: f64, end_glyph: Glyph, meaning: &str) {
        let start = self.recording.start;
        let in_frame = |&(time, position): &Position| (time, position - frame_speed * (time - start));
        let mut lines = Vec::new();
        let mut ends = Vec::new();
        for path in paths {
            let pieces = wrap(path.iter().map(in_frame), self.recording.n);
            ends.extend(last_point(&pieces));
            lines.extend(pieces.into_iter().map(|piece| PanelShape::Line(Stroke::Series(SeriesStyle::nth(0)), piece)));
        }
        if !ends.is_empty() {
            self.keys.push(LegendKey::glyph(end_glyph, meaning));
        }
        self.draw_behind(lines);
        self.shapes.push(PanelShape::Glyphs(end_glyph, ends));
    }

    /// Makes the axes cover every process and the whole time. A line of a single point draws nothing.
    fn cover_whole_recording(&mut self) {
        let bottom_left = (self.recording.start, 0.0);
        let top_right = (self.recording.end, self.recording.n as f64 - 1.0);
        for corner in [bottom_left, top_right] {
            self.shapes.push(PanelShape::Line(Stroke::Hairline, vec![corner]));
        }
    }
}

/// Each role has the colour and the marker of the series with its number.
fn style_of(role: Role) -> SeriesStyle {
    SeriesStyle::nth(role as usize)
}

fn last_point(pieces: &[Path]) -> Option<Position> {
    pieces.last()?.last().copied()
}

/// A time for which a process has one role.
struct RoleSpell {
    process: usize,
    role: Role,
    start: f64,
    end: f64,
}

/// The spells in any role but the passive one, by process and then by time.
fn role_spells(recording: &Recording) -> impl Iterator<Item = RoleSpell> {
    let mut spells_by_process = BTreeMap::<usize, Vec<RoleSpell>>::new();
    recording.for_each(|time, event| {
        if let Event::Role(process, role) = event {
            let spells = spells_by_process.entry(process).or_default();
            if let Some(previous) = spells.last_mut() {
                previous.end = time;
            }
            spells.push(RoleSpell { process, role, start: time, end: recording.end });
        }
    });
    spells_by_process.into_values().flatten().filter(|spell| spell.role != Role::Passive)
}

/// The way of one message. Its positions are unwrapped, so on a ring the receiver's may lie beyond an edge.
struct Flight {
    sent_at: f64,
    arrives_at: f64,
    sender_position: f64,
    /// The receiver's position less the sender's.
    rise: f64,
    is_lost: bool,
}

impl Flight {
    /// When its line ends.
    fn stops_at(&self) -> f64 {
        if self.is_lost {
            self.sent_at + LOST_MESSAGE_SHARE * (self.arrives_at - self.sent_at)
        } else {
            self.arrives_at
        }
    }

    /// The ends of its line, as far as that lies between two times.
    fn line_within(&self, start: f64, end: f64) -> [Position; 2] {
        let first_time = self.sent_at.max(start);
        let last_time = self.stops_at().min(end);
        let point = |time: f64, share_of_way: f64| (time, self.sender_position + share_of_way * self.rise);
        if self.arrives_at <= self.sent_at {
            return [point(first_time, 0.0), point(last_time, 1.0)];
        }
        [first_time, last_time].map(|time| point(time, (time - self.sent_at) / (self.arrives_at - self.sent_at)))
    }
}

/// All that is drawn for the messages.
#[derive(Default)]
struct MessageMarks {
    lines: Vec<Path>,
    arrivals: Vec<Position>,
    losses: Vec<Position>,
    labels: Vec<Label>,
}

impl MessageMarks {
    fn new(recording: &Recording) -> Self {
        let n = recording.n as f64;
        let is_ring = n > 2.0 && !recording.any(|event| matches!(event, Event::Link { .. }));
        let mut marks = Self::default();
        recording.for_each(|time, event| match event {
            Event::Sent { from, to, arrives, lost, message } => {
                let mut rise = to as f64 - from as f64;
                if is_ring && rise.abs() == n - 1.0 {
                    // The first and the last process are neighbours, so the message leaves by the nearer edge.
                    rise = -rise.signum();
                }
                let arrives_at = recording.clock.time(arrives);
                let flight = Flight { sent_at: time, arrives_at, sender_position: from as f64, rise, is_lost: lost };
                marks.add(recording, &flight, format_message(message));
            }
            Event::Dropped { to, .. } => marks.losses.push((time, to as f64)),
            _ => {}
        });
        marks
    }

    fn add(&mut self, recording: &Recording, flight: &Flight, text: String) {
        if flight.stops_at() < recording.start {
            return;
        }
        let pieces = wrap(flight.line_within(recording.start, recording.end), recording.n);
        if flight.stops_at() <= recording.end {
            let ends = if flight.is_lost { &mut self.losses } else { &mut self.arrivals };
            ends.extend(last_point(&pieces));
        }
        if flight.sent_at < recording.end {
            let first_piece = &pieces[0];
            self.labels.push(Label { ends: [first_piece[0], first_piece[first_piece.len() - 1]], text, colour: INK });
        }
        self.lines.extend(pieces);
    }
}
