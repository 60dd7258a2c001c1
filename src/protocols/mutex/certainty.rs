//! When the rules of a mutual exclusion algorithm leave a measure only one possible value.
//!
//! Such a measure is called *certain*. Its mean needs no confidence interval.

use crate::model::Point;
use crate::network::{self, Setup};

/// Whether the load is high, and all that a site sends as it leaves arrives before `exits` more sites have left.
pub(super) fn messages_arrive_within(exits: u64, point: &Point, setup: &Setup) -> bool {
    let max_delay = setup.to_units(setup.delay.longest());
    // A bounded delay is constant or uniform, and so is symmetric about its mean.
    let min_delay = 2.0 * network::mean_delay(point) - max_delay;
    let min_stay = point.number("cs-time").to_f64() / (1.0 + setup.drift);
    let min_time_between_exits = min_delay + min_stay;
    point.is("load", "high")
        && network::is_faultless(point)
        && network::has_bounded_delays(point)
        && exits as f64 * min_time_between_exits > max_delay
}

/// Which measures are certain, for an algorithm in which every entry needs answers to its own request.
pub(super) struct CertainMeasures {
    pub(super) messages: bool,
    response_time: bool,
}

impl CertainMeasures {
    pub(super) fn new(point: &Point, setup: &Setup) -> Self {
        let is_uncontended = point.is("load", "low") && network::is_faultless(point);
        let is_in_lockstep = messages_arrive_within(1, point, setup) && network::has_fifo_links(point);
        Self {
            messages: is_uncontended || is_in_lockstep,
            response_time: is_uncontended && point.is("delay", "const") && setup.drift == 0.0,
        }
    }

    pub(super) fn contains(&self, measure: &str) -> bool {
        match measure {
            "messages" => self.messages,
            "response_time" => self.response_time,
            _ => false,
        }
    }
}
