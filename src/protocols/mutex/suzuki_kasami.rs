//! Mutual exclusion by a token that is asked for by broadcast (Suzuki, Kasami 1985).
//!
//! Site 0 begins with the token, and the holder enters without any message. Any other site numbers its request and
//! sends it to all. The token carries the number of each site's last served request, and a queue. As the holder leaves,
//! it queues every site whose next request it has heard, and sends the token to the first in the queue. If there is
//! none, it keeps the token until a request comes.
//!
//! Links need not keep their order. A token that is lost stays lost, and one that arrives twice is two tokens.

use std::collections::VecDeque;
use std::fmt::{self, Debug};

use super::certainty::messages_arrive_within;
use super::claims::{TEXTBOOK, declare_direct_handover, response_time_with_resting_token, sharpened};
use crate::error::InputError;
use crate::model::{Description, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};

const FIRST_HOLDER: usize = 0;

/// Suzuki and Kasami's mutual exclusion at one point.
pub struct SuzukiKasami {
    /// Whether a site that leaves always knows of a request, so that each entry takes a broadcast and the token.
    token_never_rests: bool,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    /// The highest request number from each site: RN in the paper.
    requested: Vec<u64>,
    token: Option<Box<Token>>,
}

#[derive(Clone)]
pub struct Token {
    /// The number of each site's last served request: LN in the paper.
    served: Vec<u64>,
    /// The sites that wait for the token.
    queue: VecDeque<usize>,
    /// Whether each site is in the queue, which spares a search.
    is_queued: Vec<bool>,
}

#[derive(Clone)]
pub enum Message {
    Request { number: u64 },
    Token(Box<Token>),
}

/// The short form that a trace shows.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request { number } => write!(f, "Request({number})"),
            Self::Token(token) => write!(f, "Token({} queued)", token.queue.len()),
        }
    }
}

type Net = Context<Message>;

impl Exclusion for SuzukiKasami {
    const NAME: &str = "suzuki-kasami";
    const SUMMARY: &str = "mutual exclusion by a token that a site asks all others for";
    const NEEDS: Needs = Needs::on(Shape::Complete);
    const TOKEN_MESSAGE: Option<&str> = Some("Token");

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        let textbook = Textbook::of::<Self>(TEXTBOOK);
        // An entry takes N messages, except for the one time in N that the holder itself asks.
        let low_load_messages = textbook.at_low_load("messages", "N − 1", |at| at.n - 1.0);
        description.claims = vec![
            sharpened(low_load_messages, "N, or 0 for the holder"),
            textbook.at_high_load("messages", "N", |at| at.n),
            response_time_with_resting_token(textbook),
        ];
        declare_direct_handover(description, textbook);
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { token_never_rests: messages_arrive_within(point.n() - 1, point, setup) })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Net) {
        site.requested.clear();
        site.requested.resize(net.n(), 0);
        let has_token = net.me() == FIRST_HOLDER && !restarted;
        site.token = has_token.then(|| Box::new(Token::new(net.n())));
    }

    fn request(&self, site: &mut Site, net: &mut Net) {
        if site.token.is_some() {
            net.enter_critical_section();
            return;
        }
        let me = net.me();
        site.requested[me] += 1;
        net.broadcast(Message::Request { number: site.requested[me] });
    }

    fn release(&self, site: &mut Site, net: &mut Net) {
        let Some(mut token) = site.token.take() else { return };
        let me = net.me();
        token.served[me] = site.requested[me];
        for (other, &number) in site.requested.iter().enumerate() {
            token.enqueue_if_unserved(other, number);
        }
        site.pass_or_keep(token, net);
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Request { number } => site.on_request(from, number, net),
            Message::Token(token) => site.on_token(token, net),
        }
    }

    fn keeps_token(&self, site: &Site, _: usize) -> bool {
        site.token.is_some()
    }

    fn reenters(&self) -> bool {
        !self.token_never_rests
    }

    fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.token_never_rests
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, ..Resilience::NONE }
    }
}

impl Site {
    fn on_request(&mut self, from: usize, number: u64, net: &mut Net) {
        self.requested[from] = self.requested[from].max(number);
        if net.role() != Role::Inside
            && let Some(mut token) = self.token.take()
        {
            token.enqueue_if_unserved(from, self.requested[from]);
            self.pass_or_keep(token, net);
        }
    }

    fn on_token(&mut self, token: Box<Token>, net: &mut Net) {
        self.token = Some(token);
        net.enter_critical_section();
    }

    /// Sends the token to the first site in its queue, or keeps it if the queue is empty.
    fn pass_or_keep(&mut self, mut token: Box<Token>, net: &mut Net) {
        match token.dequeue() {
            Some(next) => net.send(next, Message::Token(token)),
            None => self.token = Some(token),
        }
    }
}

impl Token {
    fn new(n: usize) -> Self {
        Self { served: vec![0; n], queue: VecDeque::with_capacity(n), is_queued: vec![false; n] }
    }

    /// Queues a site if its request with this `number` is the next to be served, unless it is queued already.
    fn enqueue_if_unserved(&mut self, site: usize, number: u64) {
        if number == self.served[site] + 1 && !self.is_queued[site] {
            self.is_queued[site] = true;
            self.queue.push_back(site);
        }
    }

    fn dequeue(&mut self) -> Option<usize> {
        let site = self.queue.pop_front()?;
        self.is_queued[site] = false;
        Some(site)
    }
}
