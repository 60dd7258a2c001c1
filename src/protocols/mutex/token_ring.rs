//! Mutual exclusion by a token on a one-way ring (Le Lann 1977), with an election to replace a lost token.
//!
//! A site that gets the token enters once if it is waiting, and then passes it on. Site 0 has it first. That is all of
//! the plain variant. With recovery, messages skip dead sites, and:
//!
//! - A site that has not seen the token for its patience starts Chang and Roberts' election for the next generation.
//!   Every site stands when it hears of it. The longest wait wins, so that losses starve no part of the ring.
//! - The winner makes a token that bears its ballot. A site drops a token of a ballot below the greatest that it
//!   knows, and sends no ballot while it is inside. So once a ballot is back, no older token is or will be in use,
//!   however short the patience.
//! - During an election a site repeats its greatest ballot after each patience, so a loss undoes no progress.
//!   If that ballot's candidate has died, it starts the next generation.
//! - A token counts its hops, by which a site knows a duplicate.
//! - Ballots survive a crash, as on a disk. A restarted site may have missed one, so it lets the first token go by.

use std::fmt::{self, Debug};

use crate::error::InputError;
use crate::model::Relation::{AtLeast, AtMost};
use crate::model::{Assertion, Choice, Claim, Description, Domain, Fallback, Formula, Parameter, Point, Role};
use crate::network::{self, Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};
use crate::protocols::election::chang_roberts::Fate;
use crate::protocols::election::ring_election::pass_over_dead;
use crate::stats::Law;

/// The one timer of a site.
const PATIENCE: usize = 0;

/// The token ring at one point.
pub struct TokenRing {
    /// In ticks; none without recovery.
    patience: Option<u64>,
    /// The mean ticks in a lap of an idle token.
    lap: u64,
    /// Whether every hop of the token leads to an entry.
    is_saturated: bool,
    /// Whether the token is never lost, and never taken for lost.
    keeps_its_token: bool,
}

/// A site's bid to make the token of a generation.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ballot {
    generation: u64,
    /// The ticks since the candidate last saw a token.
    waited: u64,
    candidate: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token {
    ballot: Ballot,
    hops: u64,
}

#[derive(Clone, Copy)]
pub enum Message {
    Token(Token),
    Elect(Ballot),
}

impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(token) => write!(f, "Token({})", token.ballot.generation),
            Self::Elect(ballot) => write!(f, "Elect({}, {})", ballot.generation, ballot.candidate),
        }
    }
}

type Net = Context<Message>;

#[derive(Default)]
pub struct Site {
    /// The last token that it took, and when. It has it only while it is inside.
    token: Token,
    taken_at: u64,
    /// The greatest that it knows.
    ballot: Ballot,
    /// When it last sent anything, if it has since its timer was set. That spares setting a timer for each hop.
    sent_at: Option<u64>,
    /// Whether it has taken no token since a restart.
    is_wary: bool,
}

impl Site {
    fn is_electing(&self) -> bool {
        self.ballot > self.token.ballot
    }

    fn stand(&mut self, generation: u64, net: &Net) {
        self.ballot = Ballot { generation, waited: net.clock() - self.taken_at, candidate: net.me() };
    }
}

impl TokenRing {
    fn send(&self, site: &mut Site, message: Message, net: &mut Net) {
        if self.patience.is_none() {
            return net.pass(message);
        }
        site.sent_at = Some(net.clock());
        pass_over_dead(message, net);
    }

    fn pass_token(&self, site: &mut Site, net: &mut Net) {
        self.send(site, Message::Token(Token { hops: site.token.hops + 1, ..site.token }), net);
    }

    fn take(&self, site: &mut Site, token: Token, net: &mut Net) {
        (site.token, site.ballot, site.taken_at) = (token, token.ballot, net.clock());
        if !std::mem::take(&mut site.is_wary) {
            net.enter();
        }
        if net.role() != Role::Inside {
            self.pass_token(site, net);
        }
    }

    /// Sends the greatest ballot on. From inside the critical section that must wait for the exit.
    fn campaign(&self, site: &mut Site, net: &mut Net) {
        if site.is_electing() && net.role() != Role::Inside {
            self.send(site, Message::Elect(site.ballot), net);
        }
    }

    fn vote(&self, site: &mut Site, ballot: Ballot, net: &mut Net) {
        let is_news = ballot.generation > site.ballot.generation;
        if is_news {
            site.stand(ballot.generation, net);
        }
        match Fate::of(ballot, Some(site.ballot)) {
            Fate::Passed => {
                site.ballot = ballot;
                self.campaign(site, net);
            }
            Fate::Returned if ballot.candidate == net.me() && site.is_electing() => {
                net.note(format_args!("makes the token of generation {}", ballot.generation));
                self.take(site, Token { ballot, hops: 0 }, net);
            }
            Fate::Swallowed if is_news => self.campaign(site, net),
            Fate::Returned | Fate::Swallowed => {}
        }
    }
}

impl Exclusion for TokenRing {
    const NAME: &str = "token-ring";
    const SUMMARY: &str = "mutual exclusion by a token on a one-way ring, with an election if it is lost";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("recovering", "the sites elect one that makes a new token, and skip the dead"),
            Choice::new("plain", "nothing"),
        ];
        let patience =
            "the time without the token that starts an election, by default 2 N (longest delay + cs-time)/(1 − drift)";
        description.parameters.extend([
            Parameter::variant("what follows the loss of the token", variants).or("recovering"),
            Parameter::new("patience", patience, Domain::Positive)
                .otherwise(Fallback::Absent)
                .only_with("variant", &["recovering"]),
        ]);
        description.claims = claims().map(|claim| claim.only_if(needs_no_election)).into();
        description.measures[0].growth =
            |point| (needs_no_election(point) && point.value("load").number().is_none()).then(|| Law::Linear.into());
        description.measures[1].growth = |point| match point.value("load").name() {
            "low" if needs_no_election(point) => Some(Law::Linear.into()),
            "high" if needs_no_election(point) => Some(Law::Bounded.into()),
            _ => None,
        };
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let longest_visit = setup.delay.longest() + setup.ticks("cs-time", point.number("cs-time"))?;
        // The slowest clock stretches the stays, and the fastest runs less than twice too fast.
        let usual_patience = (2.0 * setup.n as f64 * longest_visit as f64 / (1.0 - setup.drift)) as u64;
        let patience = setup.time(point, "patience")?.unwrap_or(usual_patience);
        Ok(Self {
            patience: point.is("variant", "recovering").then_some(patience),
            lap: point.n() * setup.delay.mean(),
            keeps_its_token: needs_no_election(point),
            is_saturated: point.is("load", "high") && needs_no_election(point),
        })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Net) {
        if !restarted {
            *site = Site::default();
        }
        if let Some(patience) = self.patience {
            (site.sent_at, site.is_wary) = (None, restarted);
            net.set_timer(PATIENCE, patience);
        }
        if net.me() == 0 && !restarted {
            self.pass_token(site, net);
        }
    }

    /// The token comes by itself.
    fn request(&self, _: &mut Site, _: &mut Net) {}

    fn release(&self, site: &mut Site, net: &mut Net) {
        self.pass_token(site, net);
        self.campaign(site, net);
    }

    fn receive(&self, site: &mut Site, _: usize, message: Message, net: &mut Net) {
        match message {
            Message::Token(token) if self.patience.is_some() && (token <= site.token || token.ballot < site.ballot) => {
                net.note(format_args!("drops an old token"));
            }
            Message::Token(token) => self.take(site, token, net),
            Message::Elect(ballot) => self.vote(site, ballot, net),
        }
    }

    fn on_timer(&self, site: &mut Site, _: usize, net: &mut Net) {
        let Some(patience) = self.patience else { return };
        if let Some(sent_at) = site.sent_at.take() {
            return net.set_timer(PATIENCE, patience.saturating_sub(net.clock() - sent_at));
        }
        if net.role() != Role::Inside && !(site.is_electing() && net.is_up(site.ballot.candidate)) {
            site.stand(site.ballot.generation + 1, net);
        }
        self.campaign(site, net);
        site.sent_at = None;
        net.set_timer(PATIENCE, patience);
    }

    /// With one to two whole laps, a request finds the token anywhere on the ring with equal chance.
    fn quiet_period(&self) -> Option<u64> {
        Some(self.lap)
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.is_saturated && measure == "messages"
    }

    fn resilience(&self) -> Resilience {
        match self.patience {
            None => Resilience::ANY_DELIVERY,
            Some(_) if self.keeps_its_token => Resilience::by_retrying(1, 0),
            // The wait for the token, and the election's lap.
            Some(patience) => Resilience::by_retrying(1, patience + self.lap),
        }
    }
}

/// Whether the first token lasts, and every site waits for it.
fn needs_no_election(point: &Point) -> bool {
    let outlasts_a_lap = |delay| {
        let lap = point.n() as f64 * (delay + point.number("cs-time").to_f64());
        network::is_calm(point) && point.number("patience").to_f64() > lap
    };
    network::is_faultless(point)
        && (point.get("patience").is_none() || network::constant_delay(point).is_some_and(outlasts_a_lap))
}

fn claims() -> [Claim; 8] {
    let derived = Textbook::of::<TokenRing>("derived");
    // The workload pauses for a lap and a half, and the token needs another half to reach the request.
    let mut idle_laps = derived.low("messages", "2N", |at| 2.0 * at.n);
    idle_laps.statement += " with pauses of 1.5 laps (unbounded in general)";
    let handover = |id, relation, unit, hops: fn(f64) -> f64| {
        let formula = Formula::new(1.0, unit, move |point| hops(point.n() as f64) * network::mean_delay(point));
        Claim::new(id, "At any rate: sync delay", "derived", Assertion::Mean(relation, formula))
            .about("sync_delay")
            .only_if(|point| point.is("delay", "const") && point.value("load").number().is_some())
    };
    [
        idle_laps,
        derived.high("messages", "1", |_| 1.0),
        derived.high("sync_delay", "T", |at| at.t),
        handover("token-ring-least-sync-delay", AtLeast, "T", |_| 1.0),
        handover("token-ring-most-sync-delay", AtMost, "(N − 1)T", |n| n - 1.0),
        derived.low("response_time", "NT/2 + E", |at| at.n * at.t / 2.0 + at.e),
        derived.high("response_time", "N(T + E)", |at| at.n * (at.t + at.e)),
        derived.high("throughput", "1/(T + E)", |at| 1.0 / (at.t + at.e)),
    ]
}
