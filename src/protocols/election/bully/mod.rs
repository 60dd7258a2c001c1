//! The bully election, in which the live process with the greatest id wins (Garcia-Molina 1982).
//!
//! With `textbook`, a process holds an election by asking all those above it. Each answers,
//! and holds its own unless it is doing so. One that has no answer in time has won, and tells those below it; one that
//! has an answer but then no winner begins again. Even the greatest id waits that long, so all elections count alike.
//! The others watch the winner. The one just below succeeds it as soon as it suspects it, and the rest hold elections.
//!
//! With `garcia-molina`, the winner first halts those below it, as in the paper.
//!
//! With `broadcast`, each starter claims the lead before all, and yields to any greater claim. One that suspects its
//! leader or restarts claims it anew. Nobody learns that the election is over, so the last change of mind decides it.

mod claims;
mod garcia_molina;

use self::garcia_molina::Call;
use super::costs::KnownCosts;
use crate::error::InputError;
use crate::model::{Choice, Description, Domain, Exact, Fallback, Parameter, Point, Role, Statistic};
use crate::network::{Context, Election, Needs, Resilience, Safety, Setup, Shape};

/// The one timer, which runs during an election.
const WAIT: usize = 0;

/// The most ticks of rest. It leaves room to add and double them.
const LONGEST_REST: u64 = 1 << 60;

/// The bully election at one point.
pub struct Bully {
    variant: Variant,
    /// The ticks for which a process waits for an answer.
    patience: u64,
    rest: u64,
    resilience: Resilience,
    known: KnownCosts,
}

enum Variant {
    Textbook,
    GarciaMolina(garcia_molina::Rules),
    Broadcast,
}

#[derive(Default)]
pub struct State {
    awaits: Option<Awaited>,
    /// The id of the process that it takes for the leader.
    leader: Option<u32>,
    /// All that `garcia-molina` keeps.
    halting: garcia_molina::Process,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaited {
    Answer,
    Winner,
}

#[derive(Clone, Copy)]
pub enum Message {
    Election,
    Answer,
    Coordinator,
    Claim,
    /// A claim by one that may have missed or forgotten a greater one, which a leader therefore repeats to it.
    Reclaim,
    Call(Call),
}

/// A trace names a call by itself.
impl std::fmt::Debug for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Election => "Election",
            Self::Answer => "Answer",
            Self::Coordinator => "Coordinator",
            Self::Claim => "Claim",
            Self::Reclaim => "Reclaim",
            Self::Call(call) => return call.fmt(f),
        })
    }
}

impl State {
    /// Ends any election, with this process or another as the leader.
    fn settle(&mut self, leader: usize, net: &mut Context<Message>) {
        let other = (leader != net.me()).then_some(leader);
        self.awaits = None;
        self.leader = Some(net.id_of(leader));
        net.cancel_timer(WAIT);
        net.assume(if other.is_some() { Role::Passive } else { Role::Leader });
        net.follow(leader);
        net.watch(other);
    }

    fn win(&mut self, net: &mut Context<Message>) {
        self.settle(net.me(), net);
        (0..net.rank_of(net.me())).for_each(|rank| net.send(net.with_rank(rank), Message::Coordinator));
    }

    fn claim(&mut self, message: Message, net: &mut Context<Message>) {
        self.settle(net.me(), net);
        net.broadcast(message);
    }
}

impl Bully {
    /// Beginning again on every call would take exponentially many messages.
    fn hold_election(&self, state: &mut State, net: &mut Context<Message>) {
        if state.awaits.is_some() {
            return;
        }
        if net.role() != Role::Leader {
            net.assume(Role::Candidate);
        }
        (net.rank_of(net.me()) + 1..net.n()).for_each(|rank| net.send(net.with_rank(rank), Message::Election));
        state.awaits = Some(Awaited::Answer);
        net.set_timer(WAIT, self.patience);
    }
}

/// The ticks for which a process waits for an answer.
fn patience(point: &Point, setup: &Setup) -> Result<u64, InputError> {
    let mean = setup.delay.mean();
    Ok(setup.time(point, "patience")?.unwrap_or((2 * setup.delay.longest() / mean + 1) * mean))
}

impl Election for Bully {
    const NAME: &str = "bully";
    const SUMMARY: &str = "the bully election, which the greatest live id wins";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("textbook", "a process asks those above it, and wins if none answers"),
            Choice::new("garcia-molina", "the same, but it halts those below it before it leads, as in the paper"),
            Choice::new("broadcast", "all claim the lead, and yield to a greater claim"),
        ];
        let patience = "the wait for an answer, by default the fewest whole mean delays that outlast any round trip";
        description.parameters.extend([
            Parameter::variant("how the greatest id is found", variants).or("textbook"),
            Parameter::new("patience", patience, Domain::Positive)
                .otherwise(Fallback::Absent)
                .only_with("variant", &["textbook", "garcia-molina"]),
        ]);
        description.claims = claims::all();
        description.measures[1].growth = claims::growth_of_messages;
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let patience = patience(point, setup)?;
        let variant = match point.value("variant").name() {
            "broadcast" => Variant::Broadcast,
            "garcia-molina" => {
                Variant::GarciaMolina(garcia_molina::Rules { patience, check_every: setup.suspect_after })
            }
            _ => Variant::Textbook,
        };
        // Long enough for the slowest clock to suspect a leader, or to end an election.
        let waits = if let Variant::GarciaMolina(_) = variant { 3 } else { 1 };
        let rest = (((setup.suspect_after + waits * patience) as f64 / (1.0 - setup.drift)) as u64).min(LONGEST_REST);
        let retrying = Resilience::by_retrying(1, if claims::is_timely(point) { 0 } else { rest });
        // Only Garcia-Molina's leader keeps checking on the others, so only there does a lost claim get made again.
        let resilience = Resilience { loss: matches!(variant, Variant::GarciaMolina(_)), ..retrying };
        Ok(Self { variant, patience, rest, resilience, known: claims::known(point, setup.units(patience)) })
    }

    fn boot(&self, state: &mut State, _: &mut Context<Message>) {
        state.awaits = None;
        state.leader = None;
        state.halting.reset();
    }

    fn start(&self, state: &mut State, net: &mut Context<Message>) {
        match &self.variant {
            Variant::Textbook => self.hold_election(state, net),
            Variant::GarciaMolina(rules) => rules.hold_election(&mut state.halting, net),
            Variant::Broadcast => state.claim(Message::Claim, net),
        }
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            Message::Election => {
                net.send(from, Message::Answer);
                self.hold_election(state, net);
            }
            Message::Answer if state.awaits == Some(Awaited::Answer) => {
                state.awaits = Some(Awaited::Winner);
                net.assume(Role::Passive);
                // The winner's own wait, and as much again for the messages to it and from it.
                net.set_timer(WAIT, 2 * self.patience);
            }
            Message::Coordinator => state.settle(from, net),

            Message::Claim | Message::Reclaim if net.id_of(from) > state.leader.unwrap_or(net.id()) => {
                state.settle(from, net);
            }
            Message::Claim | Message::Reclaim if state.leader.is_none() => state.claim(Message::Claim, net),
            Message::Reclaim if net.role() == Role::Leader => net.send(from, Message::Claim),

            Message::Call(call) if let Variant::GarciaMolina(rules) = &self.variant => {
                rules.receive(&mut state.halting, from, call, net);
            }

            Message::Answer | Message::Claim | Message::Reclaim | Message::Call(_) => {}
        }
    }

    fn on_timer(&self, state: &mut State, _: usize, net: &mut Context<Message>) {
        match (&self.variant, state.awaits.take()) {
            (Variant::GarciaMolina(rules), _) => rules.end_phase(&mut state.halting, net),
            (_, Some(Awaited::Answer)) => state.win(net),
            _ => self.hold_election(state, net),
        }
    }

    fn suspect(&self, state: &mut State, leader: usize, net: &mut Context<Message>) {
        match self.variant {
            Variant::Broadcast => state.claim(Message::Reclaim, net),
            Variant::Textbook if net.rank_of(leader) == net.rank_of(net.me()) + 1 => state.win(net),
            _ => self.start(state, net),
        }
    }

    fn restart(&self, state: &mut State, net: &mut Context<Message>) {
        state.awaits = None;
        state.leader = None;
        if let Variant::Broadcast = self.variant { state.claim(Message::Reclaim, net) } else { self.start(state, net) }
    }

    fn safety(&self) -> Safety {
        if let Variant::Broadcast = self.variant { Safety::Eventual } else { Safety::Unique }
    }

    fn resilience(&self) -> Resilience {
        self.resilience
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(self.rest)
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.known.is_certain(measure)
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        self.known.exact(measure, statistic)
    }
}
