//! Mutual exclusion by a token that is asked only of the sites that may have it (Singhal 1989).
//!
//! Each site, and the token, keeps a record of every site: the number of its last known request, and a *mark* if that
//! request is taken to be unserved. Site 0 begins with the token, and each site marks those below it.
//!
//! - A site that wants the token asks the sites that it has marked.
//! - A site that gets a request with a new number marks the sender. If it is waiting and has not asked that site, it
//!   does so. If it has the token and is not using it, it hands it over.
//! - As the holder leaves, it and the token each take the other's newer records, with ties going to the token. The
//!   token then goes to the next marked site in a circle, or stays until a request comes.
//!
//! That is the whole of the variant `textbook`, and it can strand a request. A site that hears of another only after
//! that one has been served drops the request, and never asks it. The other may then fail to mark the site, although
//! the token rests there.
//!
//! In the variant `repaired`, a site that gets the token also sends its request to each unmarked site for which the
//! token has a newer number. This gives an invariant: if j has had the token since i last did, then i has marked j, or
//! will when a request that is under way arrives. For either j asked i this time, or i has made no request since j last
//! left, and the invariant held already. So a waiting site comes to ask any site at which the token stays or to which
//! it keeps returning.
//!
//! Links need not keep their order. Under a constant delay no token outruns a request, and the repair sends nothing.

use std::fmt::{self, Debug};

use super::certainty::messages_arrive_within;
use super::claims::{
    TEXTBOOK, declare_direct_handover, is_tabulated, response_time_with_resting_token, set_growth, sharpened,
};
use crate::error::InputError;
use crate::model::{Choice, Description, Parameter, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};
use crate::stats::{Growth, Law};

const FIRST_HOLDER: usize = 0;

/// Singhal's mutual exclusion at one point.
pub struct Singhal {
    is_repaired: bool,
    /// Whether a request can be left unserved for ever, though no message is lost.
    can_strand: bool,
    /// Whether a site that leaves has always marked all others, so that each entry takes a broadcast and the token.
    always_asks_all: bool,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    /// Its record of each site: SN and SV in the paper. A site never marks itself; its role says what it is doing.
    records: Vec<Record>,
    token: Option<Token>,
}

#[derive(Clone)]
pub struct Token {
    /// Its record of each site: TSN and TSV in the paper.
    records: Box<[Record]>,
}

/// What is known of one site.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The number of its last known request.
    number: u64,
    /// Whether that request is taken to be unserved.
    is_marked: bool,
}

#[derive(Clone)]
pub enum Message {
    Request { number: u64 },
    Token(Token),
}

/// The short form that a trace shows.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request { number } => write!(f, "Request({number})"),
            Self::Token(token) => {
                let marked = token.records.iter().filter(|record| record.is_marked).count();
                write!(f, "Token({marked} marked)")
            }
        }
    }
}

type Net = Context<Message>;

impl Exclusion for Singhal {
    const NAME: &str = "singhal";
    const SUMMARY: &str = "mutual exclusion by a token that a site asks only its likely holders for";
    const NEEDS: Needs = Needs::on(Shape::Complete);
    const TOKEN_MESSAGE: Option<&str> = Some("Token");

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("repaired", "a site also asks those of whose requests it first learns from the token"),
            Choice::new("textbook", "the textbook's rules, which can strand a request under random delays"),
        ];
        description.parameters.push(Parameter::variant("whom a site asks", variants).or("repaired"));

        let textbook = Textbook::of::<Self>(TEXTBOOK);
        // A site asks those that have had the token since it did, whose number is uniform from 0 to N − 1.
        let low_load_messages =
            textbook.at_low_load("messages", "(N − 1)(N + 2)/(2N)", |at| (at.n - 1.0) * (at.n + 2.0) / (2.0 * at.n));
        description.claims = vec![
            sharpened(low_load_messages, "about N/2"),
            textbook.at_high_load("messages", "N", |at| at.n),
            response_time_with_resting_token(textbook),
        ];
        declare_direct_handover(description, textbook);
        set_growth(description, "messages", |point| is_tabulated(point).then(|| Growth::in_whole_powers(Law::Linear)));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let is_repaired = point.is("variant", "repaired");
        Ok(Self {
            is_repaired,
            can_strand: !is_repaired && !point.is("delay", "const"),
            always_asks_all: messages_arrive_within(1, point, setup),
        })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Net) {
        let me = net.me();
        site.records.clear();
        site.records.extend((0..net.n()).map(|other| Record { number: 0, is_marked: other < me }));
        let has_token = me == FIRST_HOLDER && !restarted;
        site.token = has_token.then(|| Token { records: vec![Record::default(); net.n()].into() });
    }

    fn request(&self, site: &mut Site, net: &mut Net) {
        if site.token.is_some() {
            net.enter_critical_section();
            return;
        }
        site.records[net.me()].number += 1;
        for (other, record) in site.records.iter().enumerate() {
            if record.is_marked {
                site.ask(other, net);
            }
        }
    }

    fn release(&self, site: &mut Site, net: &mut Net) {
        let Some(mut token) = site.token.take() else { return };
        token.records[net.me()].is_marked = false;
        site.exchange_records(&mut token);
        match site.next_marked_after(net.me()) {
            Some(next) => net.send(next, Message::Token(token)),
            None => site.token = Some(token),
        }
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Request { number } => site.on_request(from, number, net),
            Message::Token(token) => {
                if self.is_repaired {
                    site.ask_outrun_sites(&token, net);
                }
                site.on_token(token, net);
            }
        }
    }

    fn keeps_token(&self, site: &Site, _: usize) -> bool {
        site.token.is_some()
    }

    fn reenters(&self) -> bool {
        !self.always_asks_all
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.always_asks_all
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, stalls_by_chance: self.can_strand, ..Resilience::NONE }
    }
}

impl Site {
    fn on_request(&mut self, from: usize, number: u64, net: &mut Net) {
        let previous = self.records[from];
        if number <= previous.number {
            return;
        }
        self.records[from] = Record { number, is_marked: true };
        if net.role() == Role::Waiting && !previous.is_marked {
            self.ask(from, net);
        } else if net.role() != Role::Inside
            && let Some(mut token) = self.token.take()
        {
            token.records[from] = self.records[from];
            net.send(from, Message::Token(token));
        }
    }

    fn on_token(&mut self, token: Token, net: &mut Net) {
        self.token = Some(token);
        net.enter_critical_section();
    }

    /// Sends this site's current request to another.
    fn ask(&self, other: usize, net: &mut Net) {
        net.send(other, Message::Request { number: self.records[net.me()].number });
    }

    /// The repair: asks the sites whose requests the token has outrun, so that they will know where it went.
    fn ask_outrun_sites(&self, token: &Token, net: &mut Net) {
        for (other, (own, carried)) in self.records.iter().zip(&token.records).enumerate() {
            if other != net.me() && !own.is_marked && carried.number > own.number {
                self.ask(other, net);
            }
        }
    }

    /// Leaves this site and the token with the newer of their two records of each site. Ties go to the token.
    fn exchange_records(&mut self, token: &mut Token) {
        for (own, carried) in self.records.iter_mut().zip(&mut token.records) {
            if own.number > carried.number {
                *carried = *own;
            } else {
                *own = *carried;
            }
        }
    }

    /// The first marked site after `me`, going round in a circle.
    fn next_marked_after(&self, me: usize) -> Option<usize> {
        let mut others = (me + 1..self.records.len()).chain(0..me);
        others.find(|&other| self.records[other].is_marked)
    }
}
