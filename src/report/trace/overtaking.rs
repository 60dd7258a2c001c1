//! Finding the messages that arrive before others which were sent earlier on the same link.
//!
//! This needs only the times at which the messages leave and arrive, so no protocol has to report it.

use std::collections::{BTreeMap, BTreeSet};

use super::recording::{RecordedEvent, Recording, format_message};
use crate::model::{Event, OwnedEvent};

/// Of the messages that one message overtakes, at most this many are named.
const MAX_NAMED: usize = 3;

/// An overtaking is best seen after this share of the way that is left when the messages are level.
const AHEAD_SHARE: f64 = 0.75;

/// A message that overtakes others. Each message is given by its index among those of the recording.
pub struct Overtaking {
    pub message: usize,
    /// The first few to arrive of those that it overtakes.
    pub overtaken: Vec<usize>,
    /// A time at which it is ahead of them, and still on its way.
    pub ahead_at: f64,
    /// When it arrives.
    pub time: f64,
    pub from: usize,
    pub to: usize,
    /// Such as "Id(3) overtakes Id(4) on the link from process 3 to process 4".
    pub words: String,
}

/// The way of a message that is neither lost nor dropped.
struct Flight {
    index: usize,
    from: usize,
    to: usize,
    sent_at: f64,
    arrives_at: f64,
    text: String,
}

impl Flight {
    /// When it draws level with a message that left no later and arrives later, if both move at steady speeds.
    fn passes_at(&self, other: &Self) -> f64 {
        let head_start = self.sent_at - other.sent_at;
        let margin = other.arrives_at - self.arrives_at;
        self.sent_at + (self.arrives_at - self.sent_at) * head_start / (head_start + margin)
    }
}

/// Gives a recording its overtakings, and an event for each.
pub fn add_overtakings(recording: &mut Recording) {
    recording.overtakings = find(recording);
    let entries = recording.overtakings.iter().map(|&Overtaking { time, from, to, ref words, .. }| RecordedEvent {
        time,
        event: OwnedEvent::new(Event::Overtook { from, to, words }),
    });
    // The sort is stable, so an overtaking stays ahead of whatever the arrival of its message causes.
    recording.entries.splice(0..0, entries);
    recording.entries.sort_by(|a, b| a.time.total_cmp(&b.time));
}

/// The overtakings in the order of time.
fn find(recording: &Recording) -> Vec<Overtaking> {
    let flights = delivered_flights(recording);
    // The flights so far on each link, by their arrivals. The bits of times, which are never negative, sort as they do.
    let mut links = BTreeMap::<[usize; 2], BTreeMap<(u64, usize), &Flight>>::new();
    let mut overtakings = Vec::new();
    for flight in &flights {
        let earlier = links.entry([flight.from, flight.to]).or_default();
        let arrival = (flight.arrives_at.to_bits(), flight.index);
        let overtaken: Vec<&Flight> = earlier.range(arrival..).map(|(_, &other)| other).take(MAX_NAMED + 1).collect();
        if !overtaken.is_empty() && flight.arrives_at <= recording.end {
            overtakings.push(Overtaking::new(flight, &overtaken));
        }
        earlier.insert(arrival, flight);
    }
    overtakings.sort_by(|a, b| a.time.total_cmp(&b.time));
    overtakings
}

/// The flights in the order in which they leave.
fn delivered_flights(recording: &Recording) -> Vec<Flight> {
    let mut flights = Vec::new();
    let mut drops = BTreeSet::new();
    let mut index = 0;
    recording.for_each(|time, event| match event {
        Event::Sent { from, to, arrives, lost, message } => {
            if !lost {
                let arrives_at = recording.clock.time(arrives);
                flights.push(Flight { index, from, to, sent_at: time, arrives_at, text: format_message(message) });
            }
            index += 1;
        }
        Event::Dropped { from, to } => {
            drops.insert((from, to, time.to_bits()));
        }
        _ => {}
    });
    flights.retain(|flight| !drops.contains(&(flight.from, flight.to, flight.arrives_at.to_bits())));
    flights
}

impl Overtaking {
    fn new(flight: &Flight, overtaken: &[&Flight]) -> Self {
        let named = &overtaken[..overtaken.len().min(MAX_NAMED)];
        let mut texts: Vec<&str> = named.iter().map(|other| other.text.as_str()).collect();
        if overtaken.len() > MAX_NAMED {
            texts.push("more");
        }
        let Flight { from, to, ref text, .. } = *flight;
        let passes_all_at = named.iter().map(|other| flight.passes_at(other)).fold(flight.sent_at, f64::max);
        Self {
            message: flight.index,
            overtaken: named.iter().map(|other| other.index).collect(),
            ahead_at: passes_all_at + (flight.arrives_at - passes_all_at) * AHEAD_SHARE,
            time: flight.arrives_at,
            from,
            to,
            words: format!("{text} overtakes {} on the link from process {from} to process {to}", texts.join(" and ")),
        }
    }
}
