//! Mutual exclusion by a coordinator, which is process 0 and no site.
//!
//! A site sends a request and enters on a grant. The coordinator grants one request at a time, in the order of
//! their arrival, and the next on a release. After a crash it has forgotten the holder.

use std::collections::VecDeque;

use self::Message::{Grant, Release, Request};
use super::handover::{self, Certainties};
use crate::error::InputError;
use crate::model::{Description, Point};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};

const COORDINATOR: usize = 0;

/// Mutual exclusion by a coordinator, at one point.
pub struct CentralMutex(Certainties);

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request,
    Grant,
    Release,
}

impl Exclusion for CentralMutex {
    const NAME: &str = "central-mutex";
    const SUMMARY: &str = "mutual exclusion by a coordinator, which is process 0";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_server();

    /// The coordinator's queue, with the holder first.
    type State = VecDeque<usize>;
    type Message = Message;

    fn declare(description: &mut Description) {
        let textbook = Textbook::of::<Self>(handover::SOURCE);
        description.claims = vec![
            textbook.low("messages", "3", |_| 3.0),
            textbook.high("messages", "3", |_| 3.0),
            textbook.high("sync_delay", "2T", |at| 2.0 * at.t),
            textbook.low("response_time", "2T + E", |at| 2.0 * at.t + at.e),
            textbook.high("response_time", "N(2T + E)", |at| at.n * (2.0 * at.t + at.e)),
            textbook.high("throughput", "1/(2T + E)", |at| 1.0 / (2.0 * at.t + at.e)),
        ];
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        // Between two exits there are just one release, one request and one grant.
        let mut known = Certainties::new(point, setup);
        known.messages = handover::is_tabulated(point);
        Ok(Self(known))
    }

    fn boot(&self, queue: &mut VecDeque<usize>, _: bool, _: &mut Context<Message>) {
        queue.clear();
    }

    fn request(&self, _: &mut VecDeque<usize>, net: &mut Context<Message>) {
        net.send(COORDINATOR, Request);
    }

    fn release(&self, _: &mut VecDeque<usize>, net: &mut Context<Message>) {
        net.send(COORDINATOR, Release);
    }

    fn receive(&self, queue: &mut VecDeque<usize>, from: usize, message: Message, net: &mut Context<Message>) {
        let is_free = match message {
            Request => {
                queue.push_back(from);
                queue.len() == 1
            }
            Release => queue.pop_front_if(|holder| *holder == from).is_some(),
            Grant => return net.enter(),
        };
        if let Some(&next) = queue.front().filter(|_| is_free) {
            net.send(next, Grant);
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, ..Resilience::NONE }
    }
}
