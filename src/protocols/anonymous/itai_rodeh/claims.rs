//! What has been published about the Itai-Rodeh elections.

use std::f64::consts::E;

use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Claim, Formula, Point};
use crate::stats::Law;

const ITAI_RODEH: &str = "Itai, Rodeh 1990";

/// The election by random ids is in the conference paper.
const ITAI_RODEH_1981: &str = "Itai, Rodeh 1981";

pub(super) fn published() -> Vec<Claim> {
    let sound = |variant| move |point: &Point| point.is("variant", variant) && crate::network::is_sound(point);
    let with_n_ids = |variant| move |point: &Point| sound(variant)(point) && point.whole("ids") == point.n();
    let n_ids = with_n_ids("max-id");
    let max_id_rounds = 2.0 - 1.0 / (E - 1.0);
    let coin_rounds =
        Formula::new(1.0, "ln N/ln(4/3) − 0.673", |point| libm::log(point.n() as f64) / libm::log(4.0 / 3.0) - 0.673);
    let two_id_rounds =
        Formula::new(1.0, "2^(N − 1)/N", |point| libm::exp2(point.n() as f64 - 1.0) / point.n() as f64);
    let volunteer = |point: &Point| point.is("variant", "volunteer");
    let tends_to = |constant| Assertion::Limit(Equals, Formula::of_law(constant, Law::Bounded), Law::Bounded);
    vec![
        Claim::new("max-id-bounded", "max-id, N ids: rounds", "derived", Assertion::Growth(Law::Bounded))
            .about("rounds")
            .only_if(n_ids),
        Claim::new(
            "max-id-rounds",
            "max-id, N ids: rounds, large N",
            "computed as 2 − 1/(e − 1)",
            tends_to(max_id_rounds),
        )
        .about("rounds")
        .only_if(n_ids),
        Claim::new("max-id-messages", "max-id, N ids: messages", ITAI_RODEH_1981, Assertion::Growth(Law::NLog))
            .about("messages")
            .only_if(n_ids),
        Claim::new("volunteer-rounds", "volunteer: rounds, large N", "Lavault, Louchard 2006", tends_to(2.441_715_879))
            .about("rounds")
            .only_if(volunteer),
        Claim::new(
            "volunteer-messages",
            "volunteer: messages",
            ITAI_RODEH,
            Assertion::Mean(AtMost, Formula::of_law(2.442, Law::Linear)),
        )
        .about("messages")
        .only_if(volunteer),
        Claim::new("itai-rodeh-two-ids", "unique-id, 2 ids: rounds", "derived", Assertion::Mean(Equals, two_id_rounds))
            .about("rounds")
            // Much further, and the formula overflows.
            .only_if(|point| {
                point.is("variant", "unique-id") && point.whole("ids") == 2 && (3..=1000).contains(&point.n())
            }),
        Claim::new(
            "itai-rodeh-coin-rounds",
            "coin, N ≥ 64: rounds",
            "computed",
            Assertion::Mean(Equals, coin_rounds.within(0.001)),
        )
        .about("rounds")
        .only_if(sound("coin"))
        .only_if(|point| point.n() >= 64),
        Claim::new("itai-rodeh-coin-messages", "coin: messages", ITAI_RODEH, Assertion::Growth(Law::NLog))
            .about("messages")
            .only_if(sound("coin")),
        Claim::new("itai-rodeh-a-rounds", "fokkink-pang-a, N ids: rounds, large N", "derived", tends_to(max_id_rounds))
            .about("rounds")
            .only_if(with_n_ids("fokkink-pang-a")),
    ]
}
