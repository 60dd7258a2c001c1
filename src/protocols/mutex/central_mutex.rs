//! Mutual exclusion by a coordinator.
//!
//! A site sends a request to the coordinator, enters when it gets a grant, and sends a release as it leaves. The
//! coordinator queues the requests in the order of their arrival, and grants one at a time.
//!
//! The coordinator is process 0, and never enters itself. After a crash it has forgotten who is inside.

use std::collections::VecDeque;

use super::certainty::CertainMeasures;
use super::claims::{TEXTBOOK, is_tabulated};
use crate::error::InputError;
use crate::model::{Description, Point};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape, Textbook};

const COORDINATOR: usize = 0;

/// Mutual exclusion by a coordinator, at one point.
pub struct CentralMutex {
    certain: CertainMeasures,
}

/// The variables of the coordinator. The sites need none.
#[derive(Default)]
pub struct Coordinator {
    /// The sites that have asked and not yet released. The first of them has the grant.
    queue: VecDeque<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request,
    Grant,
    Release,
}

type Net = Context<Message>;

impl Exclusion for CentralMutex {
    const NAME: &str = "central-mutex";
    const SUMMARY: &str = "mutual exclusion by a coordinator, which is process 0";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_server();

    type State = Coordinator;
    type Message = Message;

    fn declare(description: &mut Description) {
        let textbook = Textbook::of::<Self>(TEXTBOOK);
        description.claims = vec![
            textbook.at_low_load("messages", "3", |_| 3.0),
            textbook.at_high_load("messages", "3", |_| 3.0),
            textbook.at_high_load("sync_delay", "2T", |at| 2.0 * at.t),
            textbook.at_low_load("response_time", "2T + E", |at| 2.0 * at.t + at.e),
            textbook.at_high_load("response_time", "N(2T + E)", |at| at.n * (2.0 * at.t + at.e)),
            textbook.at_high_load("throughput", "1/(2T + E)", |at| 1.0 / (2.0 * at.t + at.e)),
        ];
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        let mut certain = CertainMeasures::new(point, setup);
        // Between two exits there are just one release, one request and one grant, whatever the delays.
        certain.messages = is_tabulated(point);
        Ok(Self { certain })
    }

    fn boot(&self, coordinator: &mut Coordinator, _restarted: bool, _: &mut Net) {
        coordinator.queue.clear();
    }

    fn request(&self, _: &mut Coordinator, net: &mut Net) {
        net.send(COORDINATOR, Message::Request);
    }

    fn release(&self, _: &mut Coordinator, net: &mut Net) {
        net.send(COORDINATOR, Message::Release);
    }

    fn receive(&self, coordinator: &mut Coordinator, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Request => coordinator.on_request(from, net),
            Message::Release => coordinator.on_release(from, net),
            Message::Grant => net.enter_critical_section(),
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.certain.contains(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience { reordering: true, ..Resilience::NONE }
    }
}

impl Coordinator {
    fn on_request(&mut self, site: usize, net: &mut Net) {
        if self.queue.is_empty() {
            net.send(site, Message::Grant);
        }
        self.queue.push_back(site);
    }

    fn on_release(&mut self, site: usize, net: &mut Net) {
        // After a duplicate or a restart, a release can come from a site that does not have the grant.
        if self.queue.front() != Some(&site) {
            return;
        }
        self.queue.pop_front();
        if let Some(&next) = self.queue.front() {
            net.send(next, Message::Grant);
        }
    }
}
