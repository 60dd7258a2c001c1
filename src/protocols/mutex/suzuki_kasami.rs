//! Mutual exclusion by a token that is asked for by broadcast (Suzuki, Kasami 1985).
//!
//! Site 0 begins with the token, and its holder enters without a word. Any other site numbers its request and sends it
//! to all. The token carries the number of each site's last served request, and a queue. As the holder leaves, it
//! queues every site whose next request it has heard, and sends the token to the first. If there is none, it keeps the
//! token until a request comes.
//!
//! Links need not keep their order. A token that is lost stays lost, and one that arrives twice is two tokens.

use std::collections::VecDeque;
use std::fmt::{self, Debug};

use super::handover;
use crate::error::InputError;
use crate::model::{Description, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};

/// Suzuki and Kasami's mutual exclusion at one point.
pub struct SuzukiKasami {
    /// Whether a site that leaves always knows of a request, so that each entry takes a broadcast and the token.
    never_rests: bool,
}

#[derive(Default)]
pub struct State {
    /// The highest request number from each site: RN in the paper.
    requested: Vec<u64>,
    token: Option<Box<Token>>,
}

#[derive(Clone)]
pub struct Token {
    /// The number of each site's last served request: LN in the paper.
    served: Vec<u64>,
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
}

#[derive(Clone, Debug)]
pub enum Message {
    Request(u64),
    Token(Box<Token>),
}

impl Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} queued", self.queue.len())
    }
}

impl Token {
    fn new(n: usize) -> Self {
        Self { served: vec![0; n], queue: VecDeque::with_capacity(n), is_queued: vec![false; n] }
    }
}

impl State {
    /// If this site has the token, queues those of the `sites` that wait for it, and sends it to the first in the queue.
    fn offer_token(&mut self, sites: impl IntoIterator<Item = usize>, net: &mut Context<Message>) {
        let Some(mut token) = self.token.take() else { return };
        for site in sites {
            if self.requested[site] == token.served[site] + 1 && !token.is_queued[site] {
                token.is_queued[site] = true;
                token.queue.push_back(site);
            }
        }
        match token.queue.pop_front() {
            Some(next) => {
                token.is_queued[next] = false;
                net.send(next, Message::Token(token));
            }
            None => self.token = Some(token),
        }
    }
}

impl Exclusion for SuzukiKasami {
    const NAME: &str = "suzuki-kasami";
    const SUMMARY: &str = "mutual exclusion by a token that a site asks all others for";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        let textbook = Textbook::of::<Self>(handover::SOURCE);
        description.claims = vec![
            handover::sharpened(textbook.low("messages", "N − 1", |at| at.n - 1.0), "N, or 0 for the holder"),
            textbook.high("messages", "N", |at| at.n),
            handover::response_with_a_resting_token(textbook),
        ];
        handover::declare(description, textbook);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { never_rests: handover::is_heard_in_time(point, setup, point.n() - 1) })
    }

    fn boot(&self, state: &mut State, restarted: bool, net: &mut Context<Message>) {
        state.requested.clear();
        state.requested.resize(net.n(), 0);
        state.token = (net.me() == 0 && !restarted).then(|| Box::new(Token::new(net.n())));
    }

    fn request(&self, state: &mut State, net: &mut Context<Message>) {
        if state.token.is_some() {
            return net.enter();
        }
        let me = net.me();
        state.requested[me] += 1;
        net.broadcast(Message::Request(state.requested[me]));
    }

    fn release(&self, state: &mut State, net: &mut Context<Message>) {
        let me = net.me();
        if let Some(token) = &mut state.token {
            token.served[me] = state.requested[me];
        }
        state.offer_token(0..net.n(), net);
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            Message::Request(number) => {
                state.requested[from] = state.requested[from].max(number);
                if net.role() != Role::Inside {
                    state.offer_token([from], net);
                }
            }
            Message::Token(token) => {
                state.token = Some(token);
                net.enter();
            }
        }
    }

    fn reenters(&self) -> bool {
        !self.never_rests
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.never_rests
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, ..Resilience::NONE }
    }
}
