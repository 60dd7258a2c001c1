//! Election by a lease (Gray, Cheriton 1989) that a linearizable store hands out.
//!
//! Process 0 is the store, and processes 1 to N contend. Each contender keeps asking for the lease, and leads while it
//! holds it. The store grants the lease to its present holder, or to whoever asks after it has run out. A holder counts
//! from when it sent its request, and trusts only as much of the lease as the drift of the clocks leaves certain.
//!
//! The store never leads and `--crashed` spares it, so only a fault that names it harms it.

use std::fmt::{self, Debug};

use super::claim::{DERIVED, MeanClaim, partial_formula, set_growth};
use super::costs::{Cost, KnownCosts, MESSAGES};
use super::size::live;
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{Claim, Description, Domain, Exact, Fallback, Parameter, Point, Role, Statistic, TIME};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::{Growth, Law};

/// The process that is the store.
const STORE: usize = 0;

/// A contender's timer for its next request.
const ASK_TIMER: usize = 0;

/// A holder's timer for the end of the part of its lease that it trusts.
const EXPIRY_TIMER: usize = 1;

/// The length of a lease by default, in mean delays.
const DEFAULT_LEASE_DELAYS: u64 = 30;

/// By default a holder renews its lease this often within the part that it trusts.
const DEFAULT_RENEWALS_PER_LEASE: u64 = 3;

/// With more requests than this from one contender in one lease, a trial might meet the default cap on events.
const MAX_REQUESTS_PER_LEASE: u64 = 100;

/// The relative error of the exact failover, whose terms are rounded to ticks.
const FAILOVER_ERROR: f64 = 1e-8;

const FAILOVER: &str = "failover";

/// Election by a lease at one point.
pub struct Lease {
    times: Times,
    resilience: Resilience,
    known: KnownCosts,
}

/// The protocol's times, in ticks.
#[derive(Clone, Copy)]
struct Times {
    /// The length L of a lease on the store's clock.
    length: u64,
    /// The part of L that a holder relies on.
    trusted: u64,
    /// The time R between the holder's requests.
    renew: u64,
    /// The time P between the requests of each other contender.
    poll: u64,
}

/// The lease as one process knows it. The store keeps its record on stable storage.
#[derive(Default)]
pub struct Record {
    holder: usize,
    /// When the lease ends, on this process's clock.
    expires: u64,
}

/// A contender's request, and the store's two answers.
#[derive(Clone, Copy)]
pub enum Message {
    /// A request, with the time on its sender's clock.
    Acquire {
        asked_at: u64,
    },
    /// A grant, which repeats the time of its request.
    Granted {
        asked_at: u64,
    },
    Denied,
}

/// A trace leaves the times out, since ticks would tell its reader nothing.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Acquire { .. } => "Acquire",
            Self::Granted { .. } => "Granted",
            Self::Denied => "Denied",
        })
    }
}

type Net = Context<Message>;

impl Election for Lease {
    const NAME: &str = "lease";
    const SUMMARY: &str = "election by a lease from a store, which is process 0";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_server().all_starting().with_timers().with_failover();

    type State = Record;
    type Message = Message;

    fn declare(description: &mut Description) {
        let time = |name, help| Parameter::new(name, help, Domain::Positive).otherwise(Fallback::Absent);
        description.parameters.extend([
            time("lease", "the length L of a lease, by default 30 mean delays"),
            time("renew", "the time R between the holder's requests, by default a third of what it trusts of L"),
            time("poll", "the time P between each other contender's requests, by default R"),
        ]);
        description.claims = claims();
        description.define("L", "the length of a lease");
        description.define("R", "the time between the requests of its holder");
        description.define("P", "the time between the requests of each other contender");
        description.define("k", "the number of contenders that are left");
        set_growth(description, MESSAGES, growth_of_messages);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let times = Times::new(point, setup)?;
        let can_miss_a_grant =
            !network::keeps_time_without_loss(point) || times.renew + 2 * setup.delay.longest() >= times.trusted;
        // After a grant that is lost or late, its process asks again, or the others wait until the lease runs out.
        let setback = if can_miss_a_grant { times.length + times.poll } else { 0 };
        // The store and one contender are enough to go on.
        let resilience = Resilience::by_retrying(2, setback);
        Ok(Self { times, resilience, known: known_costs(point, setup, times) })
    }

    fn start(&self, _: &mut Record, net: &mut Net) {
        if net.me() == STORE {
            return;
        }
        net.assume(Role::Candidate);
        // A random wait before the second request gives the polls a phase that does not depend on who won.
        let wait = net.random_between(self.times.poll, 2 * self.times.poll - 1);
        ask(wait, net);
    }

    fn receive(&self, record: &mut Record, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Acquire { asked_at } => self.on_acquire(record, from, asked_at, net),
            Message::Granted { asked_at } => self.on_granted(record, asked_at, net),
            Message::Denied => {}
        }
    }

    fn on_timer(&self, _: &mut Record, timer: usize, net: &mut Net) {
        if timer == EXPIRY_TIMER {
            net.assume(Role::Candidate);
        } else if net.role() == Role::Leader {
            ask(self.times.renew, net);
        } else {
            ask(self.times.poll, net);
        }
    }

    fn restart(&self, record: &mut Record, net: &mut Net) {
        if net.me() != STORE {
            self.boot(record, net);
            self.start(record, net);
        }
    }

    fn quiet_period(&self) -> Option<u64> {
        // A whole number of renewal periods makes the phase of a crash uniform.
        Some((self.times.length + self.times.poll).next_multiple_of(self.times.renew))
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

impl Times {
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let length = setup.parameter_ticks(point, "lease")?.unwrap_or(DEFAULT_LEASE_DELAYS * setup.delay.mean());
        // At worst the store's clock is as fast as the drift allows, and the holder's is as slow.
        let trusted = (length as f64 * (1.0 - setup.drift) / (1.0 + setup.drift)) as u64;
        let renew = setup.parameter_ticks(point, "renew")?.unwrap_or((trusted / DEFAULT_RENEWALS_PER_LEASE).max(1));
        let poll = setup.parameter_ticks(point, "poll")?.unwrap_or(renew);
        Ok(Self { length, trusted, renew, poll })
    }
}

impl Lease {
    /// The store grants the lease if the asker holds it or it has run out.
    fn on_acquire(&self, record: &mut Record, asker: usize, asked_at: u64, net: &mut Net) {
        let now = net.local_time();
        if asker == record.holder || now >= record.expires {
            *record = Record { holder: asker, expires: now.saturating_add(self.times.length) };
            net.send(asker, Message::Granted { asked_at });
        } else {
            net.send(asker, Message::Denied);
        }
    }

    /// A contender leads on a grant, unless that has already run out or adds nothing to the lease that it holds.
    fn on_granted(&self, record: &mut Record, asked_at: u64, net: &mut Net) {
        let now = net.local_time();
        let expires = asked_at.saturating_add(self.times.trusted);
        if expires <= now.max(record.expires) {
            return;
        }
        *record = Record { holder: net.me(), expires };
        net.set_timer(EXPIRY_TIMER, expires - now);
        if net.role() != Role::Leader {
            net.assume(Role::Leader);
            net.set_timer(ASK_TIMER, self.times.renew);
        }
    }
}

/// Asks the store for the lease, and sets the timer to ask again after `wait` ticks.
fn ask(wait: u64, net: &mut Net) {
    net.send(STORE, Message::Acquire { asked_at: net.local_time() });
    net.set_timer(ASK_TIMER, wait);
}

fn claims() -> Vec<Claim> {
    vec![
        MeanClaim {
            id: "lease-failover",
            statement: "k contenders left: failover",
            source: DERIVED,
            measure: FAILOVER,
            relation: Equals,
            formula: partial_formula("L − R/2 + P/(k + 1) + 2 delays", claimed_failover),
        }
        .only_if(|point| claimed_failover(point).is_some()),
    ]
}

fn claimed_failover(point: &Point) -> Option<f64> {
    let setup = Setup::new(point, Lease::NEEDS).ok()?;
    let times = Times::new(point, &setup).ok()?;
    mean_failover(point, &setup, times)
}

fn growth_of_messages(point: &Point) -> Option<Growth> {
    network::keeps_time_on_plain_links(point).then(|| Law::Linear.into())
}

fn known_costs(point: &Point, setup: &Setup, times: Times) -> KnownCosts {
    let mut known = KnownCosts::default();
    if !is_predictable(point, setup, times) {
        return known;
    }
    known.add(TIME, Cost::count(2.0).times_delay(point));
    // Each contender has asked and been answered, and none has asked again.
    if times.poll > round_trip(setup) {
        known.add(MESSAGES, Cost::count(2.0 * live(point) as f64));
    }
    if let Some(failover) = mean_failover(point, setup, times) {
        known.add(FAILOVER, Cost::OnAverage(Exact::relative(failover, FAILOVER_ERROR)));
    }
    known
}

/// The mean time from the crash of the holder until the next one leads.
fn mean_failover(point: &Point, setup: &Setup, times: Times) -> Option<f64> {
    if !is_predictable(point, setup, times) {
        return None;
    }
    let Times { length, renew, poll, .. } = times;
    let contenders = live(point);
    let round_trip = round_trip(setup);
    // The only fault that a calm network can have is the crash of the leader.
    let is_replaced = !network::is_reliable(point) && contenders > 1;
    // The lease never lapses, and the polls have their phases by the time that it runs out.
    let is_steady = renew + 2 * round_trip < length && poll <= length;
    // A cap on events that struck before the crash would keep only the early crashes.
    let is_uncapped = point.get("max-events").is_none() && length <= MAX_REQUESTS_PER_LEASE * renew.min(poll);
    if !(is_replaced && is_steady && is_uncapped) {
        return None;
    }
    // The holder last asked R/2 before its crash, on average.
    let rest_of_lease = length - renew / 2;
    // The first of k polls with uniform phases comes after P/(k + 1), and k + 1 counts the crashed holder too.
    let wait_for_poll = poll / contenders;
    // The holder's last request took one delay to reach the store, and the new grant takes another.
    Some(setup.to_units(rest_of_lease + wait_for_poll + round_trip))
}

/// Whether the first grant is of use, and the delay is constant. A random delay makes the polls arrive unevenly.
fn is_predictable(point: &Point, setup: &Setup, times: Times) -> bool {
    network::keeps_time_on_plain_links(point) && point.is("delay", "const") && times.length > round_trip(setup)
}

/// The mean ticks from a request to its answer.
fn round_trip(setup: &Setup) -> u64 {
    2 * setup.delay.mean()
}
