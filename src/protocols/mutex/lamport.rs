//! Mutual exclusion by a queue of which every site has a copy (Lamport 1978).
//!
//! Every message has a timestamp from its sender's logical clock, and ties go to the lower site. A site sends its
//! request to all others, each of which queues it and replies. The site enters when its request is the earliest in its
//! own queue and it has had a later message from everyone. As it leaves, it tells all to remove the request.
//!
//! A later message proves that no earlier request is on its way only if links keep their order.

use std::fmt::{self, Debug};

use super::certainty::CertainMeasures;
use super::claims::declare_permission_based;
use crate::error::InputError;
use crate::model::{Description, Point};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape};

/// The timestamp that stands for no request. It is later than any real one.
const NO_REQUEST: u64 = u64::MAX;

/// Lamport's mutual exclusion at one point.
pub struct Lamport {
    certain: CertainMeasures,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    clock: u64,
    /// The timestamp of this site's last request.
    requested_at: u64,
    /// What it knows of each other site. A site has one request at a time, so this list serves as the queue.
    peers: Vec<Peer>,
    /// How many peers block its request, which spares a search of the queue on each message. The count is right
    /// only while the site waits, and is set afresh when it asks.
    blockers: usize,
}

#[derive(Clone, Copy)]
struct Peer {
    /// The timestamp of its queued request, or [`NO_REQUEST`].
    requested_at: u64,
    /// The latest timestamp on any message from it.
    last_heard: u64,
}

#[derive(Clone, Copy)]
pub struct Message {
    kind: MessageKind,
    timestamp: u64,
}

#[derive(Clone, Copy, Debug)]
enum MessageKind {
    Request,
    Reply,
    Release,
}

/// A trace shows a message as, for example, `Request(3)`.
impl Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({})", self.kind, self.timestamp)
    }
}

type Net = Context<Message>;

impl Exclusion for Lamport {
    const NAME: &str = "lamport";
    const SUMMARY: &str = "mutual exclusion by a queue of timestamped requests at every site";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        declare_permission_based::<Self>(description, "3(N − 1)", |at| 3.0 * (at.n - 1.0));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { certain: CertainMeasures::new(point, setup) })
    }

    fn boot(&self, site: &mut Site, _restarted: bool, net: &mut Net) {
        site.clock = 0;
        site.requested_at = 0;
        site.blockers = 0;
        site.peers.clear();
        site.peers.resize(net.n(), Peer { requested_at: NO_REQUEST, last_heard: 0 });
    }

    fn request(&self, site: &mut Site, net: &mut Net) {
        let request = site.stamp(MessageKind::Request);
        site.requested_at = request.timestamp;
        // The new timestamp is later than all that the site has heard, so every peer blocks it.
        site.blockers = net.n() - 1;
        net.broadcast(request);
    }

    fn release(&self, site: &mut Site, net: &mut Net) {
        net.broadcast(site.stamp(MessageKind::Release));
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Net) {
        let was_blocking = site.is_blocked_by(from, net.me());

        site.on_timestamp(from, message.timestamp);
        match message.kind {
            MessageKind::Request => site.on_request(from, message.timestamp, net),
            MessageKind::Release => site.on_release(from),
            // A reply matters only for its timestamp.
            MessageKind::Reply => {}
        }

        let is_blocking = site.is_blocked_by(from, net.me());
        site.blockers = site.blockers.saturating_sub(usize::from(was_blocking)) + usize::from(is_blocking);
        if site.blockers == 0 {
            net.enter_critical_section();
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.certain.contains(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, ..Resilience::NONE }
    }
}

impl Site {
    fn on_timestamp(&mut self, from: usize, timestamp: u64) {
        self.clock = self.clock.max(timestamp);
        let peer = &mut self.peers[from];
        peer.last_heard = peer.last_heard.max(timestamp);
    }

    fn on_request(&mut self, from: usize, timestamp: u64, net: &mut Net) {
        self.peers[from].requested_at = timestamp;
        net.send(from, self.stamp(MessageKind::Reply));
    }

    fn on_release(&mut self, from: usize) {
        self.peers[from].requested_at = NO_REQUEST;
    }

    /// Advances the clock, and makes a message with the new time.
    fn stamp(&mut self, kind: MessageKind) -> Message {
        self.clock += 1;
        Message { kind, timestamp: self.clock }
    }

    /// Whether a peer has an earlier request than this site's, or may yet turn out to have one.
    fn is_blocked_by(&self, peer: usize, me: usize) -> bool {
        let Peer { requested_at, last_heard } = self.peers[peer];
        (requested_at.min(last_heard), peer) < (self.requested_at, me)
    }
}
