//! What a working link does to a message: it delays it, and may lose it, duplicate it or keep it in order.

use std::sync::Arc;

use super::fifo::LatestArrivals;
use crate::graph::Topology;
use crate::network::config::delay::Delay;
use crate::network::config::link_delays::LinkDelays;
use crate::network::config::setup::Setup;
use crate::random::{Coin, Stream};

/// The behaviour of all the links.
pub struct Channels {
    delay: Delay,
    link_delays: Option<Arc<LinkDelays>>,
    loss: Option<Coin>,
    duplication: Option<Coin>,
    is_fifo: bool,
    latest_arrivals: LatestArrivals,
}

impl Channels {
    pub fn new(setup: &Setup) -> Self {
        Self {
            delay: setup.delay,
            link_delays: setup.link_delays.clone(),
            loss: setup.loss,
            duplication: setup.duplication,
            is_fifo: setup.is_fifo,
            latest_arrivals: LatestArrivals::default(),
        }
    }

    pub fn reset(&mut self, setup: &Setup) {
        self.latest_arrivals.reset(setup.n, matches!(setup.topology, Topology::Complete));
    }

    /// Whether every message arrives just once, and all links have the same law of delays.
    pub fn are_plain(&self) -> bool {
        self.loss.is_none() && self.duplication.is_none() && self.link_delays.is_none()
    }

    /// Draws whether a message is lost.
    #[inline]
    pub fn draw_loss(&self, rng: &mut Stream) -> bool {
        self.loss.is_some_and(|coin| coin.toss(rng))
    }

    /// Draws whether a message arrives twice.
    #[inline]
    pub fn draw_duplication(&self, rng: &mut Stream) -> bool {
        self.duplication.is_some_and(|coin| coin.toss(rng))
    }

    /// Draws the ticks that a message takes on a link, if it need not wait for another.
    pub fn draw_delay(&self, from: usize, to: usize, rng: &mut Stream) -> u64 {
        let ticks = self.delay.draw(rng);
        match &self.link_delays {
            Some(link_delays) => link_delays.scale(from, to, ticks),
            None => ticks,
        }
    }

    /// Draws when a message that is sent `now` arrives.
    pub fn draw_arrival(&mut self, from: usize, to: usize, now: u64, rng: &mut Stream) -> u64 {
        let ticks = self.draw_delay(from, to, rng);
        self.keep_order(from, to, now.saturating_add(ticks))
    }

    /// A faster [`Self::draw_arrival`] for channels that [are plain](Self::are_plain).
    #[inline(always)]
    pub fn draw_plain_arrival(&mut self, from: usize, to: usize, now: u64, rng: &mut Stream) -> u64 {
        let ticks = self.delay.draw(rng);
        self.keep_order(from, to, now.saturating_add(ticks))
    }

    /// On a FIFO link, postpones an arrival until that of the message before it.
    #[inline(always)]
    fn keep_order(&mut self, from: usize, to: usize, arrival: u64) -> u64 {
        if !self.is_fifo {
            return arrival;
        }
        let latest = self.latest_arrivals.on_link(from, to);
        *latest = arrival.max(*latest);
        *latest
    }
}
