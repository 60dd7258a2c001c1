//! Mutual exclusion by the permission of all (Ricart, Agrawala 1981).
//!
//! A site sends all a request with a number above any that it has seen, and enters when all have replied. It replies
//! at once, unless it is inside or is waiting with a lower number; ties go to the lower site. The replies that it has
//! deferred are sent as it leaves.
//!
//! Links need not keep their order. Replies are only counted, so one that arrives twice can let a site in too soon.

use self::Message::{Reply, Request};
use super::handover::{self, Certainties};
use crate::error::InputError;
use crate::model::{Description, Point, Role};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape};

/// Ricart and Agrawala's mutual exclusion at one point.
pub struct RicartAgrawala(Certainties);

#[derive(Default)]
pub struct State {
    /// The highest number that this site has seen or used.
    highest: u64,
    /// The number of its own request, which stays as it was sent.
    number: u64,
    missing_replies: usize,
    deferred: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request(u64),
    Reply,
}

impl Exclusion for RicartAgrawala {
    const NAME: &str = "ricart-agrawala";
    const SUMMARY: &str = "mutual exclusion by the permission of all, which an earlier request defers";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        handover::declare_asking_all::<Self>(description, "2(N − 1)", |at| 2.0 * (at.n - 1.0));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let mut known = Certainties::new(point, setup);
        // Of two sites, each reply is the last that an entry needs, so none is sent before the previous exit.
        known.messages |= point.n() == 2 && handover::is_tabulated(point);
        Ok(Self(known))
    }

    fn boot(&self, state: &mut State, _: bool, _: &mut Context<Message>) {
        (state.highest, state.number, state.missing_replies) = (0, 0, 0);
        state.deferred.clear();
    }

    fn request(&self, state: &mut State, net: &mut Context<Message>) {
        state.highest += 1;
        (state.number, state.missing_replies) = (state.highest, net.n() - 1);
        net.broadcast(Request(state.number));
    }

    fn release(&self, state: &mut State, net: &mut Context<Message>) {
        state.deferred.drain(..).for_each(|site| net.send(site, Reply));
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            Request(number) => {
                state.highest = state.highest.max(number);
                match net.role() {
                    Role::Inside => state.deferred.push(from),
                    Role::Waiting if (state.number, net.me()) < (number, from) => state.deferred.push(from),
                    _ => net.send(from, Reply),
                }
            }
            Reply => {
                state.missing_replies = state.missing_replies.saturating_sub(1);
                if state.missing_replies == 0 {
                    net.enter();
                }
            }
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}
