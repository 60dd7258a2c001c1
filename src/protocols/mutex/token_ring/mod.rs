//! Mutual exclusion by a token on a one-way ring (Le Lann 1977), with an election to replace a lost token.
//!
//! A site that gets the token enters once if it is waiting, and then passes the token on. Site 0 has it first. That is
//! the whole of the variant `plain`. In the variant `recovering`, messages skip dead sites, and these rules are added:
//!
//! - A site that has not seen the token for a time called its *patience* starts Chang and Roberts' election, for the
//!   next *generation* of the token. Every site stands when it hears of that election. The one that has waited longest
//!   wins, so that losses starve no part of the ring.
//! - The winner makes a token that bears its ballot. A site drops a token whose ballot is below the greatest that it
//!   knows, and sends no ballot while it is inside. So once a ballot has come back to its candidate, no older token is
//!   or will be in use, however short the patience.
//! - During an election a site repeats its greatest ballot after each patience, so a loss undoes no progress. If that
//!   ballot's candidate has died, the site starts the next generation.
//! - A token counts its hops, by which a site knows a duplicate.
//! - Ballots survive a crash, as on a disk. A restarted site may have missed one, so it lets the first token go by.
//!
//! The costs of a ring that keeps its first token are in `claims`.

mod claims;

use std::fmt::{self, Debug};

use self::claims::needs_no_election;
use crate::error::InputError;
use crate::model::{Choice, Description, Domain, Fallback, Parameter, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape};
use crate::protocols::election::chang_roberts::Fate;
use crate::protocols::election::ring_election::pass_over_dead;

const FIRST_HOLDER: usize = 0;

/// A site's only timer.
const PATIENCE_TIMER: usize = 0;

/// The token ring at one point.
pub struct TokenRing {
    /// The patience in ticks, or `None` for the plain variant.
    patience: Option<u64>,
    /// The mean ticks in a lap of a token that nobody uses.
    lap: u64,
    /// Whether the token is never lost, and never taken for lost.
    keeps_its_token: bool,
    /// Whether every hop of the token leads to an entry.
    is_saturated: bool,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    /// The last token that it took. It holds that token only while it is inside.
    last_token: Token,
    /// When it took that token, by its own clock.
    token_taken_at: u64,
    /// The greatest ballot that it knows.
    ballot: Ballot,
    /// When it last sent a message, if it has since its timer was set. This spares setting the timer on each hop.
    last_sent_at: Option<u64>,
    /// Whether it has taken no token since a restart, and so must let the next one go by.
    skips_next_token: bool,
}

/// A site's bid to make the token of a generation. Ballots are compared field by field, in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ballot {
    generation: u64,
    /// The ticks since the candidate last saw a token.
    waited: u64,
    candidate: usize,
}

/// A newer token is greater, and so is the same token further on its way.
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

/// The short form that a trace shows.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(token) => write!(f, "Token({})", token.ballot.generation),
            Self::Elect(ballot) => write!(f, "Elect({}, {})", ballot.generation, ballot.candidate),
        }
    }
}

type Net = Context<Message>;

impl Exclusion for TokenRing {
    const NAME: &str = "token-ring";
    const SUMMARY: &str = "mutual exclusion by a token on a one-way ring, with an election if it is lost";
    const NEEDS: Needs = Needs::on(Shape::Ring);
    const TOKEN_MESSAGE: Option<&str> = Some("Token");

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("recovering", "the sites elect one that makes a new token, and skip the dead"),
            Choice::new("plain", "nothing"),
        ];
        let patience_help =
            "the time without the token that starts an election, by default 2 N (longest delay + cs-time)/(1 − drift)";
        description.parameters.extend([
            Parameter::variant("what follows the loss of the token", variants).or("recovering"),
            Parameter::new("patience", patience_help, Domain::Positive)
                .otherwise(Fallback::Absent)
                .only_with("variant", &["recovering"]),
        ]);
        claims::declare::<Self>(description);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let longest_visit = setup.delay.longest() + setup.to_ticks("cs-time", point.number("cs-time"))?;
        // The slowest clock stretches the stays by 1/(1 − drift), and the fastest runs less than twice too fast.
        let default_patience = (2.0 * setup.n as f64 * longest_visit as f64 / (1.0 - setup.drift)) as u64;
        let patience = setup.parameter_ticks(point, "patience")?.unwrap_or(default_patience);
        let keeps_its_token = needs_no_election(point);
        Ok(Self {
            patience: point.is("variant", "recovering").then_some(patience),
            lap: point.n() * setup.delay.mean(),
            keeps_its_token,
            is_saturated: keeps_its_token && point.is("load", "high"),
        })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Net) {
        if !restarted {
            *site = Site::default();
        }
        if let Some(patience) = self.patience {
            site.last_sent_at = None;
            site.skips_next_token = restarted;
            net.set_timer(PATIENCE_TIMER, patience);
        }
        if net.me() == FIRST_HOLDER && !restarted {
            self.pass_token(site, net);
        }
    }

    /// There is nobody to ask, as the token comes by itself.
    fn request(&self, _: &mut Site, _: &mut Net) {}

    fn release(&self, site: &mut Site, net: &mut Net) {
        self.pass_token(site, net);
        self.pass_ballot(site, net);
    }

    fn receive(&self, site: &mut Site, _from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Token(token) => self.on_token(site, token, net),
            Message::Elect(ballot) => self.on_ballot(site, ballot, net),
        }
    }

    fn on_timer(&self, site: &mut Site, _timer: usize, net: &mut Net) {
        let Some(patience) = self.patience else { return };
        match site.last_sent_at.take() {
            // The patience counts from the last message that the site sent.
            Some(sent_at) => net.set_timer(PATIENCE_TIMER, patience.saturating_sub(net.local_time() - sent_at)),
            None => {
                self.on_patience_exhausted(site, net);
                site.last_sent_at = None;
                net.set_timer(PATIENCE_TIMER, patience);
            }
        }
    }

    /// After one to two whole laps, a request finds the token anywhere on the ring with equal chance.
    fn quiet_period(&self) -> Option<u64> {
        Some(self.lap)
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.is_saturated
    }

    fn resilience(&self) -> Resilience {
        let Some(patience) = self.patience else { return Resilience::ANY_DELIVERY };
        // A lost token costs the wait for it, and then the election's lap.
        let setback = if self.keeps_its_token { 0 } else { patience + self.lap };
        Resilience::by_retrying(1, setback)
    }
}

impl TokenRing {
    fn on_token(&self, site: &mut Site, token: Token, net: &mut Net) {
        if self.recovers() && site.is_outdated(token) {
            net.note(format_args!("drops an old token"));
        } else {
            self.take_token(site, token, net);
        }
    }

    fn on_ballot(&self, site: &mut Site, ballot: Ballot, net: &mut Net) {
        let is_new_election = ballot.generation > site.ballot.generation;
        if is_new_election {
            site.stand(ballot.generation, net);
        }
        match Fate::of(ballot, Some(site.ballot)) {
            Fate::Passed => {
                site.ballot = ballot;
                self.pass_ballot(site, net);
            }
            Fate::Returned if ballot.candidate == net.me() && site.is_electing() => {
                net.note(format_args!("makes the token of generation {}", ballot.generation));
                self.take_token(site, Token { ballot, hops: 0 }, net);
            }
            // The site's own ballot is greater, and has not been sent yet.
            Fate::Swallowed if is_new_election => self.pass_ballot(site, net),
            Fate::Returned | Fate::Swallowed => {}
        }
    }

    /// Repeats the ballot of an election that can still be won, or else starts the next one.
    fn on_patience_exhausted(&self, site: &mut Site, net: &mut Net) {
        if net.role() == Role::Inside {
            return;
        }
        let has_live_candidate = site.is_electing() && net.is_up(site.ballot.candidate);
        if !has_live_candidate {
            site.stand(site.ballot.generation + 1, net);
        }
        self.pass_ballot(site, net);
    }

    /// Enters if the site is waiting, and otherwise passes the token on at once.
    fn take_token(&self, site: &mut Site, token: Token, net: &mut Net) {
        site.last_token = token;
        site.ballot = token.ballot;
        site.token_taken_at = net.local_time();
        if site.skips_next_token {
            site.skips_next_token = false;
        } else {
            net.enter_critical_section();
        }
        if net.role() != Role::Inside {
            self.pass_token(site, net);
        }
    }

    fn pass_token(&self, site: &mut Site, net: &mut Net) {
        let token = Token { hops: site.last_token.hops + 1, ..site.last_token };
        self.pass(site, Message::Token(token), net);
    }

    /// During an election, sends the greatest ballot on. A site that is inside puts this off until it leaves.
    fn pass_ballot(&self, site: &mut Site, net: &mut Net) {
        if site.is_electing() && net.role() != Role::Inside {
            self.pass(site, Message::Elect(site.ballot), net);
        }
    }

    /// Sends a message to the next site, or with recovery to the next one that is alive.
    fn pass(&self, site: &mut Site, message: Message, net: &mut Net) {
        if self.recovers() {
            site.last_sent_at = Some(net.local_time());
            pass_over_dead(message, net);
        } else {
            net.send_to_successor(message);
        }
    }

    fn recovers(&self) -> bool {
        self.patience.is_some()
    }
}

impl Site {
    /// Whether it knows of a ballot whose token it has not seen yet.
    fn is_electing(&self) -> bool {
        self.ballot > self.last_token.ballot
    }

    /// Whether a token is a duplicate, or has been overtaken by an election.
    fn is_outdated(&self, token: Token) -> bool {
        token <= self.last_token || token.ballot < self.ballot
    }

    /// Becomes a candidate in the election for a generation.
    fn stand(&mut self, generation: u64, net: &Net) {
        self.ballot = Ballot { generation, waited: net.local_time() - self.token_taken_at, candidate: net.me() };
    }
}
