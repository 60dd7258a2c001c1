//! Election by a lease (Gray, Cheriton 1989) that a linearizable store hands out.
//!
//! Process 0 is the store, and processes 1 to N contend. It never leads and `--crashed` spares it, so only a fault
//! that names it harms it. It grants the lease to whoever holds it already or asks after it has run out. A holder
//! counts from when it sent its request, and trusts only as much of the lease as the drift leaves certain.

use self::Message::{Acquire, Denied, Granted};
use super::costs::live;
use crate::error::InputError;
use crate::model::Relation::Equals;
use crate::model::{
    Assertion, Claim, Description, Domain, Exact, Fallback, Formula, Parameter, Point, Role, Statistic, TIME,
};
use crate::network::{self, Context, Election, Needs, Resilience, Setup, Shape};
use crate::stats::Law;

const STORE: usize = 0;

/// A contender's timers.
const ASK: usize = 0;
const EXPIRE: usize = 1;

/// Election by a lease at one point, with times in ticks.
pub struct Lease {
    length: u64,
    trusted: u64,
    renew: u64,
    poll: u64,
    can_miss_a_grant: bool,
    /// The means of `time`, `messages` and `failover`, where they are known.
    known: [Option<Exact>; 3],
}

/// The lease as a process knows it. The store's is on stable storage.
#[derive(Default)]
pub struct Record {
    holder: usize,
    /// On the process's own clock.
    expires: u64,
}

/// A request has the time on its sender's clock, which a grant repeats.
#[derive(Clone, Copy)]
pub enum Message {
    Acquire(u64),
    Granted(u64),
    Denied,
}

/// Ticks would tell the reader of a trace nothing.
impl std::fmt::Debug for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Acquire(_) => "Acquire",
            Granted(_) => "Granted",
            Denied => "Denied",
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
        let failover = |point: &Point| {
            Some(
                Self::new(point, &Setup::new(point, Self::NEEDS).ok()?).ok()?.exact("failover", Statistic::Mean)?.value,
            )
        };
        let formula =
            Formula::new(1.0, "L − R/2 + P/(k + 1) + 2 delays", move |point| failover(point).unwrap_or(f64::NAN));
        description.claims = vec![
            Claim::new("lease-failover", "k contenders left: failover", "derived", Assertion::Mean(Equals, formula))
                .about("failover")
                .only_if(move |point| failover(point).is_some()),
        ];
        description.measures[1].growth = |point| network::is_calm(point).then(|| Law::Linear.into());
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let length = setup.time(point, "lease")?.unwrap_or(30 * setup.delay.mean());
        // The store's clock may be as fast as can be, and the holder's as slow.
        let trusted = (length as f64 * (1.0 - setup.drift) / (1.0 + setup.drift)) as u64;
        let renew = setup.time(point, "renew")?.unwrap_or((trusted / 3).max(1));
        let poll = setup.time(point, "poll")?.unwrap_or(renew);
        let can_miss_a_grant = !network::is_punctual(point) || renew + 2 * setup.delay.longest() >= trusted;
        let lease = Self { length, trusted, renew, poll, can_miss_a_grant, known: [None; 3] };
        Ok(Self { known: lease.means(point, setup), ..lease })
    }

    fn start(&self, _: &mut Record, net: &mut Net) {
        if net.me() != STORE {
            net.assume(Role::Candidate);
            // The second request gives the polls a phase that does not depend on who won.
            let wait = net.between(self.poll, 2 * self.poll - 1);
            ask(wait, net);
        }
    }

    fn restart(&self, record: &mut Record, net: &mut Net) {
        if net.me() != STORE {
            self.boot(record, net);
            self.start(record, net);
        }
    }

    fn on_timer(&self, _: &mut Record, timer: usize, net: &mut Net) {
        match (timer, net.role()) {
            (EXPIRE, _) => net.assume(Role::Candidate),
            (_, Role::Leader) => ask(self.renew, net),
            _ => ask(self.poll, net),
        }
    }

    fn receive(&self, record: &mut Record, from: usize, message: Message, net: &mut Net) {
        let now = net.clock();
        match message {
            Acquire(sent) if from == record.holder || now >= record.expires => {
                *record = Record { holder: from, expires: now.saturating_add(self.length) };
                net.send(from, Granted(sent));
            }
            Acquire(_) => net.send(from, Denied),
            Granted(sent) if sent.saturating_add(self.trusted) > now.max(record.expires) => {
                *record = Record { holder: net.me(), expires: sent.saturating_add(self.trusted) };
                net.set_timer(EXPIRE, record.expires - now);
                if net.role() != Role::Leader {
                    net.assume(Role::Leader);
                    net.set_timer(ASK, self.renew);
                }
            }
            Granted(_) | Denied => {}
        }
    }

    /// Whole renewal periods make the phase of a crash uniform.
    fn quiet_period(&self) -> Option<u64> {
        Some((self.length + self.poll).next_multiple_of(self.renew))
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure != "failover" && self.exact(measure, Statistic::Mean).is_some()
    }

    fn exact(&self, measure: &str, statistic: Statistic) -> Option<Exact> {
        let index = [TIME, "messages", "failover"].iter().position(|&name| name == measure)?;
        self.known[index].filter(|_| statistic == Statistic::Mean)
    }

    fn resilience(&self) -> Resilience {
        // The store and one contender are enough. After a grant that is lost or late, its process asks again, or the
        // others wait until the lease runs out.
        Resilience::by_retrying(2, if self.can_miss_a_grant { self.length + self.poll } else { 0 })
    }
}

/// Asks for the lease, and again after so many ticks.
fn ask(again: u64, net: &mut Net) {
    net.send(STORE, Acquire(net.clock()));
    net.set_timer(ASK, again);
}

impl Lease {
    /// They need a fixed delay, since a random one makes the polls arrive unevenly.
    fn means(&self, point: &Point, setup: &Setup) -> [Option<Exact>; 3] {
        let Self { length, renew, poll, .. } = *self;
        let (contenders, trip) = (live(point), 2 * setup.delay.mean());
        if !(network::is_calm(point) && point.is("delay", "const") && length > trip) {
            return [None; 3];
        }
        let is_replaced = !network::is_reliable(point) && contenders > 1;
        // The lease never lapses, and the polls have their phases by the time that it runs out.
        let is_steady = renew + 2 * trip < length && poll <= length;
        // A cap on events that struck before the crash would keep only the early crashes.
        let is_uncapped = point.get("max-events").is_none() && length <= 100 * renew.min(poll);
        let failover = || setup.units(length - renew / 2 + poll / contenders + trip);
        [
            Some(Exact::sure(2.0).times(network::mean_delay(point))),
            (poll > trip).then(|| Exact::sure(2.0 * contenders as f64)),
            (is_replaced && is_steady && is_uncapped).then(|| Exact::relative(failover(), 1e-8)),
        ]
    }
}
