//! The bully election, in which the live process with the greatest id wins (Garcia-Molina 1982).
//!
//! Each variant has its rules in a file of its own:
//!
//! - [`textbook`]: a process asks those above it, and wins if none answers in time.
//! - [`garcia_molina`]: the same, but the winner halts those below it before it leads, as in the paper.
//! - [`broadcast`]: all claim the lead, and yield to a greater claim.
//!
//! [`message`] has what the processes send, and [`common`] the steps that several variants take. [`settings`] reads
//! the parameters, and [`claims`] says what an election costs.

mod broadcast;
mod claims;
mod common;
mod garcia_molina;
mod message;
mod settings;
mod textbook;

use self::message::{Message, Net};
use self::settings::{Settings, Variant};
use super::claim::set_growth;
use super::costs::{KnownCosts, MESSAGES};
use crate::error::InputError;
use crate::model::{Description, Exact, Point, Statistic};
use crate::network::{Election, Needs, Resilience, Safety, Setup};

/// The bully election at one point.
pub struct Bully {
    settings: Settings,
    resilience: Resilience,
    known: KnownCosts,
}

/// The variables of one process. Only those of the chosen variant are used.
#[derive(Default)]
pub struct State {
    textbook: textbook::Process,
    garcia_molina: garcia_molina::Process,
    broadcast: broadcast::Process,
}

impl Election for Bully {
    const NAME: &str = "bully";
    const SUMMARY: &str = "the bully election, which the greatest live id wins";
    const NEEDS: Needs = settings::NEEDS;

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.parameters.extend(settings::parameters());
        description.claims = claims::all();
        description.define("K", "the number of processes that are down");
        set_growth(description, MESSAGES, claims::growth_of_messages);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let settings = Settings::new(point, setup)?;
        let setback = if claims::is_timely(point) { 0 } else { settings.quiet_period };
        // Only Garcia-Molina's leader keeps checking on the others, so only there is a lost message made up for.
        let survives_loss = settings.variant == Variant::GarciaMolina;
        let resilience = Resilience { loss: survives_loss, ..Resilience::by_retrying(1, setback) };
        let known = claims::known_costs(point, setup.to_units(settings.patience));
        Ok(Self { settings, resilience, known })
    }

    fn boot(&self, state: &mut State, _: &mut Net) {
        state.textbook = textbook::Process::default();
        state.garcia_molina.reset();
        state.broadcast = broadcast::Process::default();
    }

    fn start(&self, state: &mut State, net: &mut Net) {
        match self.settings.variant {
            Variant::Textbook => state.textbook.hold_election(&self.settings, net),
            Variant::GarciaMolina => state.garcia_molina.hold_election(&self.settings, net),
            Variant::Broadcast => state.broadcast.start(net),
        }
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Election => state.textbook.on_election(from, &self.settings, net),
            Message::Answer => state.textbook.on_answer(&self.settings, net),
            Message::Coordinator => state.textbook.on_coordinator(from, net),
            Message::Call(call) => state.garcia_molina.receive(from, call, &self.settings, net),
            Message::Claim => state.broadcast.on_claim(from, net),
            Message::Reclaim => state.broadcast.on_reclaim(from, net),
        }
    }

    fn on_timer(&self, state: &mut State, _timer: usize, net: &mut Net) {
        match self.settings.variant {
            Variant::Textbook => state.textbook.on_timeout(&self.settings, net),
            Variant::GarciaMolina => state.garcia_molina.end_phase(&self.settings, net),
            // This variant sets no timer.
            Variant::Broadcast => {}
        }
    }

    fn on_suspicion(&self, state: &mut State, leader: usize, net: &mut Net) {
        match self.settings.variant {
            Variant::Textbook => state.textbook.on_suspicion(leader, &self.settings, net),
            Variant::GarciaMolina => state.garcia_molina.hold_election(&self.settings, net),
            Variant::Broadcast => state.broadcast.reclaim(net),
        }
    }

    fn restart(&self, state: &mut State, net: &mut Net) {
        match self.settings.variant {
            Variant::Textbook => state.textbook.restart(&self.settings, net),
            Variant::GarciaMolina => state.garcia_molina.hold_election(&self.settings, net),
            Variant::Broadcast => state.broadcast.reclaim(net),
        }
    }

    fn safety(&self) -> Safety {
        match self.settings.variant {
            Variant::Textbook | Variant::GarciaMolina => Safety::Unique,
            Variant::Broadcast => Safety::Eventual,
        }
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(self.settings.quiet_period)
    }

    fn resilience(&self) -> Resilience {
        self.resilience
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}
