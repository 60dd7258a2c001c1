//! An [`Event`] that can be kept.
//!
//! An event borrows its lists and texts, so that reporting one costs nothing. The owned form is a closure that holds
//! copies of these, and builds the same event again on request. So there is only one enum of events.

use super::{Event, Visual};

/// Receives an event that lives only as long as the call.
type See<'a> = &'a mut dyn FnMut(Event<'_>);

/// A copy of an [`Event`] that borrows nothing. A message is kept as the text of its `Debug` form.
pub(crate) struct OwnedEvent(Box<dyn Fn(See<'_>) + Send + Sync>);

impl OwnedEvent {
    pub fn new(event: Event<'_>) -> Self {
        match event {
            Event::Tokens(holders) => {
                let holders = holders.to_vec();
                Self::from_fn(move |see| see(Event::Tokens(&holders)))
            }
            Event::States(states) => {
                let states = states.to_vec();
                Self::from_fn(move |see| see(Event::States(&states)))
            }
            Event::Bits(bits) => {
                let bits = bits.to_vec();
                Self::from_fn(move |see| see(Event::Bits(&bits)))
            }
            Event::Overtook { from, to, words } => {
                let words = words.to_owned();
                Self::from_fn(move |see| see(Event::Overtook { from, to, words: &words }))
            }
            Event::Note(process, note) => {
                let note = note.to_string();
                Self::from_fn(move |see| see(Event::Note(process, format_args!("{note}"))))
            }
            Event::Sent { from, to, arrives, lost, message } => {
                let text = format!("{message:?}");
                Self::from_fn(move |see| see(Event::Sent { from, to, arrives, lost, message: &format_args!("{text}") }))
            }
            Event::Remark(remark) => {
                let remark = remark.to_owned();
                Self::from_fn(move |see| see(Event::Remark(&remark)))
            }
            Event::Violation(violation) => {
                let violation = violation.to_owned();
                Self::from_fn(move |see| see(Event::Violation(&violation)))
            }
            Event::Declared(declaration) => {
                let declaration = declaration.clone();
                Self::from_fn(move |see| see(Event::Declared(&declaration)))
            }
            Event::Step(step) => {
                let step = step.clone();
                Self::from_fn(move |see| see(Event::Step(&step)))
            }
            Event::Moved { from, to } => Self::from_fn(move |see| see(Event::Moved { from, to })),
            Event::Role(process, role) => Self::from_fn(move |see| see(Event::Role(process, role))),
            Event::Dropped { from, to } => Self::from_fn(move |see| see(Event::Dropped { from, to })),
            Event::Link { ends, up } => Self::from_fn(move |see| see(Event::Link { ends, up })),
            Event::Place(process, position) => Self::from_fn(move |see| see(Event::Place(process, position))),
            Event::Visual(visual) => Self::of_visual(visual),
        }
    }

    fn of_visual(visual: Visual<'_>) -> Self {
        let of_static = |visual: Visual<'static>| Self::from_fn(move |see| see(Event::Visual(visual)));
        match visual {
            Visual::TokenHolders(holders) => {
                let holders = holders.to_vec();
                Self::from_fn(move |see| see(Event::Visual(Visual::TokenHolders(&holders))))
            }
            Visual::Waiting { from, to, message } => {
                let message = message.to_owned();
                Self::from_fn(move |see| see(Event::Visual(Visual::Waiting { from, to, message: &message })))
            }
            Visual::Blocked(links) => {
                let links = links.to_vec();
                Self::from_fn(move |see| see(Event::Visual(Visual::Blocked(&links))))
            }
            Visual::Wiring(wiring) => of_static(Visual::Wiring(wiring)),
            Visual::Value { process, name, value } => of_static(Visual::Value { process, name, value }),
            Visual::TokenMessage(word) => of_static(Visual::TokenMessage(word)),
            Visual::FalseSuspicion { process, peer } => of_static(Visual::FalseSuspicion { process, peer }),
        }
    }

    fn from_fn(rebuild: impl Fn(See<'_>) + Send + Sync + 'static) -> Self {
        Self(Box::new(rebuild))
    }

    /// Calls `see` once, with the event.
    pub fn show(&self, mut see: impl FnMut(Event<'_>)) {
        (self.0)(&mut see);
    }
}
