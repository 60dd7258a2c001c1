//! Mutual exclusion by a queue of which every site has a copy (Lamport 1978).
//!
//! Every message bears its sender's logical clock, and ties go to the lower site. A site sends its request to all, and
//! each queues it and replies. It enters when its request is the earliest in its queue and it has had a later message
//! from everyone. As it leaves, it tells all to strike the request out.
//!
//! A later message proves that no earlier request is on its way only if links keep their order.

use self::Message::{Release, Reply, Request};
use super::handover::{self, Certainties};
use crate::error::InputError;
use crate::model::{Description, Point};
use crate::network::{Context, Exclusion, Needs, Resilience, Setup, Shape};

/// Stands for no request, and is later than any.
const NEVER: u64 = u64::MAX;

/// Lamport's mutual exclusion at one point.
pub struct Lamport(Certainties);

#[derive(Default)]
pub struct State {
    clock: u64,
    /// The time of this site's last request.
    asked: u64,
    /// A site has one request at a time, so these serve as the queue.
    peers: Vec<Peer>,
    /// How many of them hold that request up. Counting them spares a search on each message.
    obstacles: usize,
}

#[derive(Clone, Copy)]
struct Peer {
    /// The time of its queued request.
    asked: u64,
    /// The latest time on any message from it.
    heard: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request(u64),
    Reply(u64),
    Release(u64),
}

impl State {
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Whether a site has an earlier request than this one's, or may yet turn out to have.
    fn is_held_up_by(&self, site: usize, me: usize) -> bool {
        let Peer { asked, heard } = self.peers[site];
        (asked.min(heard), site) < (self.asked, me)
    }
}

impl Exclusion for Lamport {
    const NAME: &str = "lamport";
    const SUMMARY: &str = "mutual exclusion by a queue of timestamped requests at every site";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = State;
    type Message = Message;

    fn declare(description: &mut Description) {
        handover::declare_asking_all::<Self>(description, "3(N − 1)", |at| 3.0 * (at.n - 1.0));
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self(Certainties::new(point, setup)))
    }

    fn boot(&self, state: &mut State, _: bool, net: &mut Context<Message>) {
        (state.clock, state.asked, state.obstacles) = (0, 0, 0);
        state.peers.clear();
        state.peers.resize(net.n(), Peer { asked: NEVER, heard: 0 });
    }

    fn request(&self, state: &mut State, net: &mut Context<Message>) {
        // The clock is ahead of all that the site has heard.
        (state.asked, state.obstacles) = (state.tick(), net.n() - 1);
        net.broadcast(Request(state.asked));
    }

    fn release(&self, state: &mut State, net: &mut Context<Message>) {
        net.broadcast(Release(state.tick()));
    }

    fn receive(&self, state: &mut State, from: usize, message: Message, net: &mut Context<Message>) {
        let (Request(time) | Reply(time) | Release(time)) = message;
        // The count is kept true only while the site waits, and is set afresh when it asks.
        state.obstacles = state.obstacles.saturating_sub(usize::from(state.is_held_up_by(from, net.me())));
        state.clock = state.clock.max(time);
        state.peers[from].heard = state.peers[from].heard.max(time);
        match message {
            Request(_) => {
                state.peers[from].asked = time;
                net.send(from, Reply(state.tick()));
            }
            Reply(_) => {}
            Release(_) => state.peers[from].asked = NEVER,
        }
        state.obstacles += usize::from(state.is_held_up_by(from, net.me()));
        if state.obstacles == 0 {
            net.enter();
        }
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.0.is_certain(measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience { duplication: true, ..Resilience::NONE }
    }
}
