//! What has been published about the Itai-Rodeh elections, and what we have derived or computed.

use std::f64::consts::E;

use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Claim, Formula, Point};
use crate::network;
use crate::stats::Law;

const JOURNAL_PAPER: &str = "Itai, Rodeh 1990";

/// The election by the greatest random id is in this paper.
const CONFERENCE_PAPER: &str = "Itai, Rodeh 1981";

/// The limit of the mean rounds of `max-id` with N ids, as N grows.
const MAX_ID_LIMIT: f64 = 2.0 - 1.0 / (E - 1.0);

/// The limit of the mean rounds of `volunteer`, as N grows.
const VOLUNTEER_LIMIT: f64 = 2.441_715_879;

pub(super) fn published() -> Vec<Claim> {
    let mut claims = about_max_id();
    claims.extend(about_volunteer());
    claims.push(about_unique_id());
    claims.extend(about_coin());
    claims.push(about_fokkink_pang_a());
    claims
}

fn about_max_id() -> Vec<Claim> {
    let applies = |point: &Point| is_sound_variant(point, "max-id") && has_n_ids(point);
    let limit = tends_to(MAX_ID_LIMIT);
    vec![
        Claim::new("max-id-bounded", "max-id, N ids: rounds", "derived", Assertion::Growth(Law::Bounded))
            .about("rounds")
            .only_if(applies),
        Claim::new("max-id-rounds", "max-id, N ids: rounds, large N", "computed as 2 − 1/(e − 1)", limit)
            .about("rounds")
            .only_if(applies),
        Claim::new("max-id-messages", "max-id, N ids: messages", CONFERENCE_PAPER, Assertion::Growth(Law::NLog))
            .about("messages")
            .only_if(applies),
    ]
}

fn about_volunteer() -> Vec<Claim> {
    let applies = |point: &Point| point.is("variant", "volunteer");
    let rounds = tends_to(VOLUNTEER_LIMIT);
    let messages = Assertion::Mean(AtMost, Formula::of_law(2.442, Law::Linear));
    vec![
        Claim::new("volunteer-rounds", "volunteer: rounds, large N", "Lavault, Louchard 2006", rounds)
            .about("rounds")
            .only_if(applies),
        Claim::new("volunteer-messages", "volunteer: messages", JOURNAL_PAPER, messages)
            .about("messages")
            .only_if(applies),
    ]
}

/// With two ids, a round succeeds only if one process draws one id and all the rest draw the other.
fn about_unique_id() -> Claim {
    let rounds = Formula::new(1.0, "2^(N − 1)/N", |point| {
        let n = point.n() as f64;
        libm::exp2(n - 1.0) / n
    });
    // The formula overflows soon after N = 1000.
    let applies =
        |point: &Point| point.is("variant", "unique-id") && point.whole("ids") == 2 && (3..=1000).contains(&point.n());
    Claim::new("itai-rodeh-two-ids", "unique-id, 2 ids: rounds", "derived", Assertion::Mean(Equals, rounds))
        .about("rounds")
        .only_if(applies)
}

fn about_coin() -> Vec<Claim> {
    let applies = |point: &Point| is_sound_variant(point, "coin");
    // On average a round leaves three quarters of the candidates.
    let formula =
        Formula::new(1.0, "ln N/ln(4/3) − 0.673", |point| libm::log(point.n() as f64) / libm::log(4.0 / 3.0) - 0.673);
    let rounds = Assertion::Mean(Equals, formula.within(0.001));
    vec![
        Claim::new("itai-rodeh-coin-rounds", "coin, N ≥ 64: rounds", "computed", rounds)
            .about("rounds")
            .only_if(applies)
            .only_if(|point| point.n() >= 64),
        Claim::new("itai-rodeh-coin-messages", "coin: messages", JOURNAL_PAPER, Assertion::Growth(Law::NLog))
            .about("messages")
            .only_if(applies),
    ]
}

/// On a sound network this variant runs just as `max-id` does.
fn about_fokkink_pang_a() -> Claim {
    Claim::new("itai-rodeh-a-rounds", "fokkink-pang-a, N ids: rounds, large N", "derived", tends_to(MAX_ID_LIMIT))
        .about("rounds")
        .only_if(|point| is_sound_variant(point, "fokkink-pang-a") && has_n_ids(point))
}

fn tends_to(limit: f64) -> Assertion {
    Assertion::Limit(Equals, Formula::of_law(limit, Law::Bounded), Law::Bounded)
}

fn is_sound_variant(point: &Point, variant: &str) -> bool {
    point.is("variant", variant) && network::is_faultless_and_fifo(point)
}

fn has_n_ids(point: &Point) -> bool {
    point.whole("ids") == point.n()
}
