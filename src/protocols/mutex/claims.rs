//! The claims and growth laws that several mutual exclusion algorithms share.
//!
//! The classical comparison table gives each algorithm's costs at *low load*, where one site asks at a time, and at
//! *high load*, where a site asks again as soon as it leaves.

use crate::model::{Claim, Description, Point};
use crate::network::{self, Exclusion, Symbols, Textbook};
use crate::stats::{Growth, Law};

/// The book that has the comparison table.
pub(super) const TEXTBOOK: &str = "Singhal, Shivaratri 1994";

/// Whether the table covers a point: the load is low or high, not a rate, and nothing fails.
pub(super) fn is_tabulated(point: &Point) -> bool {
    point.value("load").number().is_none() && network::is_faultless(point)
}

/// Declares how the named measure grows with N.
pub(super) fn set_growth(description: &mut Description, measure: &str, growth: fn(&Point) -> Option<Growth>) {
    let index = description.measure(measure).expect("a measure of the workload");
    description.measures[index].growth = growth;
}

/// Declares what holds of any algorithm in which one message takes the critical section from a site to the next:
/// the times at high load, and how the response time and the messages grow.
pub(super) fn declare_direct_handover(description: &mut Description, textbook: Textbook) {
    description.claims.extend([
        textbook.at_high_load("sync_delay", "T", |at| at.t),
        textbook.at_high_load("response_time", "N(T + E)", |at| at.n * (at.t + at.e)),
        textbook.at_high_load("throughput", "1/(T + E)", |at| 1.0 / (at.t + at.e)),
    ]);
    set_growth(description, "response_time", |point| {
        let law = if point.is("load", "low") { Law::Bounded } else { Law::Linear };
        let is_known = is_tabulated(point) && point.is("delay", "const");
        is_known.then(|| law.into())
    });
    set_growth(description, "messages", |point| is_tabulated(point).then(|| Law::Linear.into()));
}

/// Declares all the claims of an algorithm that asks every other site for permission.
///
/// Such an algorithm sends the same number of `messages` for each entry at any load. `formula` is that number in print.
pub(super) fn declare_permission_based<E: Exclusion>(
    description: &mut Description,
    formula: &str,
    messages: fn(Symbols) -> f64,
) {
    let textbook = Textbook::of::<E>(TEXTBOOK);
    description.claims = vec![
        textbook.at_low_load("messages", formula, messages),
        textbook.at_high_load("messages", formula, messages),
        textbook.at_low_load("response_time", "2T + E", |at| 2.0 * at.t + at.e),
    ];
    declare_direct_handover(description, textbook);
}

/// The response time at low load if the token rests with its last user. One time in N that site is the next to ask,
/// and enters at once.
pub(super) fn response_time_with_resting_token(textbook: Textbook) -> Claim {
    let claim =
        textbook.at_low_load("response_time", "2T(N − 1)/N + E", |at| 2.0 * at.t * (at.n - 1.0) / at.n + at.e);
    sharpened(claim, "2T + E")
}

/// Marks a claim as our own derivation, which is more exact than the entry in the textbook.
pub(super) fn sharpened(mut claim: Claim, textbook_entry: &str) -> Claim {
    claim.statement += &format!(" (textbook: {textbook_entry})");
    claim.source = "derived".to_owned();
    claim
}
