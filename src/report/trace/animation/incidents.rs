//! What went wrong in a trial, as marks on the slider and as a box beside the picture.
//!
//! An *incident* is a departure from a sound network, such as a loss or a crash. A *failure* is a violation of safety,
//! or whatever else keeps a trial from succeeding. Which incident caused a failure is not known, so the page says only
//! which came before it.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::error::shortened;
use crate::report::trace::recording::Rounded;

/// The box of a failure lists at most this many of the incidents before it.
const MAX_LISTED: usize = 4;

/// The slider has at most one mark in each of this many equal stretches.
const MARK_SLOTS: f64 = 400.0;

/// Something that a sound network would not do.
pub struct Incident {
    pub time: f64,
    /// The time at which the picture shows it best.
    pub shown_at: f64,
    /// What the key calls it, such as "loss".
    pub kind: &'static str,
    pub words: String,
}

impl Incident {
    pub fn new(time: f64, kind: &'static str, words: String) -> Self {
        Self { time, shown_at: time, kind, words }
    }
}

/// The way in which a trial went wrong.
pub struct Failure {
    pub time: f64,
    /// What the page calls it, such as "Violation".
    pub kind: &'static str,
    pub words: String,
    /// How many incidents came before it.
    pub incidents_before: usize,
}

/// The stretch of a trial that a page shows.
pub struct Timeline {
    pub start: f64,
    pub end: f64,
    /// In the order of time.
    pub incidents: Vec<Incident>,
    pub failure: Option<Failure>,
}

impl Timeline {
    /// The marks on the slider.
    pub fn marks(&self) -> Markup {
        let slots: BTreeSet<u32> =
            self.incidents.iter().map(|incident| (self.share_at(incident.time) * MARK_SLOTS).round() as u32).collect();
        let left = |share: f64| format!("left: {:.2}%", 100.0 * share);
        html! {
            div #marks {
                @for slot in slots { i.incident style=(left(f64::from(slot) / MARK_SLOTS)) {} }
                @if let Some(failure) = self.marked_failure() { i.failure style=(left(self.share_at(failure.time))) {} }
            }
        }
    }

    /// The entries of the key that explain those marks.
    pub fn key(&self) -> Markup {
        let kinds: BTreeSet<&str> = self.incidents.iter().map(|incident| incident.kind).collect();
        html! {
            @if !kinds.is_empty() {
                span.entry { i.incident {} "on the slider: " (Vec::from_iter(kinds).join(", ")) } " "
            }
            @if let Some(failure) = self.marked_failure() {
                span.entry {
                    i.failure {}
                    "on the slider: " (failure.kind.to_lowercase()) ", after which the picture has a red frame"
                }
                " "
            }
        }
    }

    /// A box that names any failure and the last incidents before it. Each is a button that goes to its time.
    pub fn failure_box(&self) -> Markup {
        let Some(failure) = &self.failure else { return html! {} };
        let listed = last_of_each_kind_first(&self.incidents[..failure.incidents_before]);
        html! {
            div #failure data-time=(failure.time) {
                button data-time=(failure.time) {
                    b { (failure.kind) " at time " (Rounded(failure.time)) } ": " (failure.words)
                }
                @if !listed.is_empty() {
                    p {
                        "Before it"
                        @if listed.len() < failure.incidents_before {
                            ", among " (failure.incidents_before) " incidents"
                        }
                        ":"
                    }
                }
                @for incident in listed {
                    button data-time=(incident.shown_at) {
                        "at " (Rounded(incident.time)) ", " (shortened(incident.words.clone()))
                    }
                }
            }
        }
    }

    /// A failure before the start has no place on the slider.
    fn marked_failure(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| failure.time >= self.start)
    }

    /// How far along the slider a time lies.
    fn share_at(&self, time: f64) -> f64 {
        if self.end > self.start { (time - self.start) / (self.end - self.start) } else { 0.0 }
    }
}

/// Chooses the incidents to list, in the order of time. The last of each kind has priority, so that the many losses
/// after a partition do not crowd out the partition.
fn last_of_each_kind_first(incidents: &[Incident]) -> Vec<&Incident> {
    let latest_first = (0..incidents.len()).rev();
    let mut kinds = BTreeSet::new();
    let last_of_kinds = latest_first.clone().filter(|&index| kinds.insert(incidents[index].kind));
    let mut chosen = BTreeSet::new();
    for index in last_of_kinds.chain(latest_first) {
        if chosen.len() == MAX_LISTED {
            break;
        }
        chosen.insert(index);
    }
    chosen.into_iter().map(|index| &incidents[index]).collect()
}
