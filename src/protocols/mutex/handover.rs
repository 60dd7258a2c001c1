//! What several mutual exclusion algorithms have in common, mostly those that hand over from site to site in one message.

use crate::model::{Claim, Description, Point};
use crate::network::{self, Exclusion, Setup, Symbols, Textbook};
use crate::stats::Law;

/// The book with the classical table.
pub const SOURCE: &str = "Singhal, Shivaratri 1994";

/// Declares their times at high load, and how their measures grow.
pub fn declare(description: &mut Description, textbook: Textbook) {
    description.claims.extend([
        textbook.high("sync_delay", "T", |at| at.t),
        textbook.high("response_time", "N(T + E)", |at| at.n * (at.t + at.e)),
        textbook.high("throughput", "1/(T + E)", |at| 1.0 / (at.t + at.e)),
    ]);
    description.measures[0].growth = |point| {
        let law = if point.is("load", "low") { Law::Bounded } else { Law::Linear };
        (is_tabulated(point) && point.is("delay", "const")).then(|| law.into())
    };
    description.measures[1].growth = |point| is_tabulated(point).then(|| Law::Linear.into());
}

/// Declares all the claims of an algorithm that asks every other site, and so has the same `messages` at any load.
pub fn declare_asking_all<E: Exclusion>(description: &mut Description, unit: &str, messages: fn(Symbols) -> f64) {
    let textbook = Textbook::of::<E>(SOURCE);
    description.claims = vec![
        textbook.low("messages", unit, messages),
        textbook.high("messages", unit, messages),
        textbook.low("response_time", "2T + E", |at| 2.0 * at.t + at.e),
    ];
    declare(description, textbook);
}

/// The response at low load where a token rests with its last user, which is the next to ask one time in N.
pub fn response_with_a_resting_token(textbook: Textbook) -> Claim {
    let claim = textbook.low("response_time", "2T(N − 1)/N + E", |at| 2.0 * at.t * (at.n - 1.0) / at.n + at.e);
    sharpened(claim, "2T + E")
}

/// Marks a claim as more exact than the textbook's `wording`.
pub fn sharpened(mut claim: Claim, wording: &str) -> Claim {
    claim.statement += &format!(" (textbook: {wording})");
    "derived".clone_into(&mut claim.source);
    claim
}

/// Whether the load is low or high, and nothing fails.
pub fn is_tabulated(point: &Point) -> bool {
    point.value("load").number().is_none() && network::is_faultless(point)
}

/// Whether at high load all that a site sends as it leaves has arrived before so many others have `left`.
pub fn is_heard_in_time(point: &Point, setup: &Setup, left: u64) -> bool {
    let longest = setup.units(setup.delay.longest());
    let shortest = 2.0 * network::mean_delay(point) - longest;
    let turn = shortest + point.number("cs-time").to_f64() / (1.0 + setup.drift);
    point.is("load", "high")
        && network::is_faultless(point)
        && network::has_bounded_delays(point)
        && left as f64 * turn > longest
}

/// The measures that have one possible value if each entry needs answers to its request.
pub struct Certainties {
    pub messages: bool,
    response_time: bool,
}

impl Certainties {
    pub fn new(point: &Point, setup: &Setup) -> Self {
        let is_alone = point.is("load", "low") && network::is_faultless(point);
        Self {
            messages: is_alone || is_heard_in_time(point, setup, 1) && network::has_fifo_links(point),
            response_time: is_alone && point.is("delay", "const") && setup.drift == 0.0,
        }
    }

    pub fn is_certain(&self, measure: &str) -> bool {
        measure == "messages" && self.messages || measure == "response_time" && self.response_time
    }
}
