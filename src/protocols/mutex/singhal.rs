//! Mutual exclusion by a token that is asked only of the sites that may have it (Singhal 1989).
//!
//! Each site, and the token, has for every site the number of its last known request and a mark if that is taken to be
//! unserved. Site 0 begins with the token, and each site marks those below it. A site asks those that it has marked.
//! It marks the sender of a request with a new number, and if it is waiting and had not asked that site, it does so.
//! As the holder leaves, it and the token each take the other's newer records, with ties going to the token. The token
//! then goes to the next marked site in a circle, or stays until a request comes.
//!
//! With `textbook` that is all, and a request can be stranded. A site that hears of another only when that one has been
//! served drops the request, and never asks it. The other may then fail to mark it, though it rests with the token.
//!
//! With `repaired`, a site that gets the token also sends its request to each unmarked site for which the token has a
//! newer number. That makes this true: if j has had the token since i last did, then i has marked j, or will when a
//! request that is under way arrives. For either j asked i this time, or i has made no request since j last left, and
//! it was true already. So a waiting site comes to ask any site at which the token stays or to which it keeps
//! returning. Links need not keep their order. Under a constant delay no token outruns a request, and nothing is added.

use std::fmt::{self, Debug};

use super::handover;
use crate::error::InputError;
use crate::model::{Choice, Description, Parameter, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};
use crate::stats::{Growth, Law};

/// Singhal's mutual exclusion at one point.
pub struct Singhal {
    is_repaired: bool,
    /// Whether a request can be left unserved for ever, though no message is lost.
    can_strand: bool,
    /// Whether a site that leaves has always marked all others, so that each entry takes a broadcast and the token.
    asks_all: bool,
}

/// What is known of one site: its entries in SN and SV, or in the token's TSN and TSV.
#[derive(Clone, Copy, Default)]
struct Record {
    number: u64,
    is_marked: bool,
}

#[derive(Default)]
pub struct State {
    /// A site never marks itself; its role says what it is doing.
    records: Vec<Record>,
    token: Option<Token>,
}

#[derive(Clone)]
pub struct Token(Box<[Record]>);

#[derive(Clone, Debug)]
pub enum Message {
    Request(u64),
    Token(Token),
}

impl Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} marked", self.0.iter().filter(|record| record.is_marked).count())
    }
}

impl State {
    fn ask(&self, site: usize, net: &mut Context<Message>) {
        net.send(site, Message::Request(self.records[net.me()].number));
    }

    fn hear(&mut self, from: usize, number: u64, net: &mut Context<Message>) {
        let known = self.records[from];
        if number <= known.number {
            return;
        }
        self.records[from] = Record { number, is_marked: true };
        if net.role() == Role::Waiting && !known.is_marked {
            self.ask(from, net);
        } else if let Some(mut token) = self.token.take_if(|_| net.role() != Role::Inside) {
            token.0[from] = self.records[from];
            net.send(from, Message::Token(token));
        }
    }

    /// The repair: asks the sites whose requests the token has outrun, so that they will know where it went.
    fn ask_the_unheard(&self, token: &Token, net: &mut Context<Message>) {
        for (site, (own, carried)) in self.records.iter().zip(&token.0).enumerate() {
            if site != net.me() && !own.is_marked && carried.number > own.number {
                self.ask(site, net);
            }
        }
    }
}

impl Exclusion for Singhal {
    const NAME: &str = "singhal";
    const SUMMARY: &str = "mutual exclusion by a token that a site asks only its likely holders for";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        let variants = vec![
            Choice::new("repaired", "a site also asks those of whose requests it first learns from the token"),
            Choice::new("textbook", "the textbook's rules, which can strand a request under random delays"),
        ];
        description.parameters.push(Parameter::variant("whom a site asks", variants).or("repaired"));
        let textbook = Textbook::of::<Self>(handover::SOURCE);
        // A site asks those that have had the token since it did, whose number is uniform from 0 to N − 1.
        let few = textbook.low("messages", "(N − 1)(N + 2)/(2N)", |at| (at.n - 1.0) * (at.n + 2.0) / (2.0 * at.n));
        description.claims = vec![
            handover::sharpened(few, "about N/2"),
            textbook.high("messages", "N", |at| at.n),
            handover::response_with_a_resting_token(textbook),
        ];
        handover::declare(description, textbook);
        description.measures[1].growth =
            |point| handover::is_tabulated(point).then(|| Growth::in_whole_powers(Law::Linear));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let is_repaired = point.is("variant", "repaired");
        let can_strand = !is_repaired && !point.is("delay", "const");
        Ok(Self { is_repaired, can_strand, asks_all: handover::is_heard_in_time(point, setup, 1) })
    }

    fn boot(&self, state: &mut State, restarted: bool, net: &mut Context<Message>) {
        state.records.clear();
        state.records.extend((0..net.n()).map(|site| Record { number: 0, is_marked: site < net.me() }));
        state.token = (net.me() == 0 && !restarted).then(|| Token(vec![Record::default(); net.n()].into()));
    }

    fn request(&self, state: &mut State, net: &mut Context<Message>) {
        if state.token.is_some() {
            return net.enter();
        }
        state.records[net.me()].number += 1;
        (0..net.n()).filter(|&site| state.records[site].is_marked).for_each(|site| state.ask(site, net));
    }

    fn release(&self, state: &mut State, net: &mut Context<Message>) {
        let Some(mut token) = state.token.take() else { return };
        let me = net.me();
        token.0[me].is_marked = false;
        for (own, carried) in state.records.iter_mut().zip(&mut token.0) {
            if own.number > carried.number {
                *carried = *own;
            } else {
                *own = *carried;
            }
        }
        match (me + 1..net.n()).chain(0..me).find(|&site| state.records[site].is_marked) {
            Some(next) => net.send(next, Message::Token(token)),
            None => state.token = Some(token),
        }
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            Message::Request(number) => state.hear(from, number, net),
            Message::Token(token) => {
                if self.is_repaired {
                    state.ask_the_unheard(&token, net);
                }
                state.token = Some(token);
                net.enter();
            }
        }
    }

    fn reenters(&self) -> bool {
        !self.asks_all
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.asks_all
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, stalls_by_chance: self.can_strand, ..Resilience::NONE }
    }
}
