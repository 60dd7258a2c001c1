//! Mutual exclusion by the permission of all (Ricart, Agrawala 1981).
//!
//! A site sends all others a request with a sequence number above any that it has seen, and enters when all have
//! replied. A site replies to a request at once, unless it is inside or is waiting with a lower number; ties go to the
//! lower site. It sends the replies that it has deferred as it leaves.
//!
//! Links need not keep their order. Replies are only counted, so one that arrives twice can let a site in too soon.

use std::fmt::{self, Debug};

use super::certainty::CertainMeasures;
use super::claims::{declare_permission_based, is_tabulated};
use crate::error::InputError;
use crate::model::{Description, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape};

/// Ricart and Agrawala's mutual exclusion at one point.
pub struct RicartAgrawala {
    certain: CertainMeasures,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    /// The highest sequence number that it has seen or used.
    highest_number: u64,
    /// The sequence number of its own request.
    own_number: u64,
    missing_replies: usize,
    /// The sites to which it will reply as it leaves.
    deferred: Vec<usize>,
}

#[derive(Clone, Copy)]
pub enum Message {
    Request { number: u64 },
    Reply,
}

/// The short form that a trace shows.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request { number } => write!(f, "Request({number})"),
            Self::Reply => write!(f, "Reply"),
        }
    }
}

type Net = Context<Message>;

impl Exclusion for RicartAgrawala {
    const NAME: &str = "ricart-agrawala";
    const SUMMARY: &str = "mutual exclusion by the permission of all, which an earlier request defers";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        declare_permission_based::<Self>(description, "2(N − 1)", |at| 2.0 * (at.n - 1.0));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let mut certain = CertainMeasures::new(point, setup);
        // With two sites, each reply is the last that an entry needs, so none is sent before the previous exit.
        certain.messages |= point.n() == 2 && is_tabulated(point);
        Ok(Self { certain })
    }

    fn boot(&self, site: &mut Site, _restarted: bool, _: &mut Net) {
        site.highest_number = 0;
        site.own_number = 0;
        site.missing_replies = 0;
        site.deferred.clear();
    }

    fn request(&self, site: &mut Site, net: &mut Net) {
        site.highest_number += 1;
        site.own_number = site.highest_number;
        site.missing_replies = net.n() - 1;
        net.broadcast(Message::Request { number: site.own_number });
    }

    fn release(&self, site: &mut Site, net: &mut Net) {
        for waiting in site.deferred.drain(..) {
            net.send(waiting, Message::Reply);
        }
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Request { number } => site.on_request(from, number, net),
            Message::Reply => site.on_reply(net),
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.certain.contains(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}

impl Site {
    fn on_request(&mut self, from: usize, number: u64, net: &mut Net) {
        self.highest_number = self.highest_number.max(number);
        let has_priority = match net.role() {
            Role::Inside => true,
            Role::Waiting => (self.own_number, net.me()) < (number, from),
            _ => false,
        };
        if has_priority {
            self.deferred.push(from);
        } else {
            net.send(from, Message::Reply);
        }
    }

    fn on_reply(&mut self, net: &mut Net) {
        self.missing_replies = self.missing_replies.saturating_sub(1);
        if self.missing_replies == 0 {
            net.enter_critical_section();
        }
    }
}
