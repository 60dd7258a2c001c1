//! What has been published about Herman's ring, and the laws that its times follow.
//!
//! A constant that was published for the fair synchronous ring, where D = 1/4, is given in units of
//! N²/4D. It then has its familiar value for every coin and schedule.

use super::diffusion;
use super::formula::Spread;
use crate::model::Relation::{self, AtMost, Equals};
use crate::model::{Assertion, Claim, Formula, Point};
use crate::numerics::waiting;
use crate::stats::{Growth, Law};
use crate::tokens::Start;

const KIEFER: &str = "Kiefer, Murawski, Ouaknine, Worrell, Zhang 2011";

/// The first proved the formula for the fair coin, and the second for every D.
const THREE_TOKENS: &str = "McIver, Morgan 2005; Kiefer, Murawski, Ouaknine, Worrell, Zhang 2011";

/// 4∫(1 − ∏ₖ(1 − exp(−4π²k²t)))dt, the limit of the product formula for the full start.
const FULL_LIMIT: f64 = 4.0 * 0.026_768_079_454_2;

const FULL_BOUND: f64 = 4.0 * 0.0285;

pub(super) fn published() -> Vec<Claim> {
    let fair = |id, statement, source, formula| {
        Claim::new(id, statement, source, Assertion::Mean(AtMost, formula))
            .only_if(|p| p.is("schedule", "sync") && diffusion(p) == Some(0.25))
    };
    let square = |constant| Formula::of_law(constant, Law::Square);
    let with_d = |id, statement, source, assertion| {
        Claim::new(id, statement, source, assertion).only_if(|p| diffusion(p).is_some())
    };
    let bound = |constant| Assertion::Mean(AtMost, scaled(constant));
    let limit = |relation: Relation, constant| Assertion::Limit(relation, scaled(constant), Law::Square);
    let three_gaps = Formula::new(1.0, "abc/DN", |p| gap_product(p).unwrap_or(f64::NAN) / (d(p) * size(p)));
    let even_gaps = Formula::new(1.0, "abc/DN", |p| even_gap_product(p) / (d(p) * size(p)));
    let best_bias = |id, statement, source, says, test| {
        Claim::new(id, statement, source, Assertion::Optimum { over: "r".to_owned(), says, test })
            .only_if(|p| p.is("variant", "bit"))
    };
    vec![
        fair("herman-1990", "Any start, fair coin", "Herman 1990", Formula::of_law(0.5, Law::Square.times_log(1.0))),
        fair(
            "fribourg-2004",
            "Any start, fair coin",
            "Fribourg, Messika, Picaronny 2004; McIver, Morgan 2005",
            square(2.0),
        ),
        fair("nakata-2005", "Any start, fair coin", "Nakata 2005", square(0.93)),
        with_d("kiefer-2011", "Any start", KIEFER, bound(0.64)),
        fair("feng-2014", "Any start, fair coin", "Feng, Zhang 2014", square(0.167)),
        fair("haslegrave-2014", "Any start, fair coin", "Haslegrave 2014", square(0.156)),
        with_d(
            "worst-case",
            "Any start (4/27)",
            "Bruna, Grigore, Kiefer, Ouaknine, Worrell 2015; Csóka, Mészáros, Pongrácz 2015",
            bound(4.0 / 27.0),
        ),
        with_d("equilateral-limit", "Equilateral start, large N (4/27)", THREE_TOKENS, limit(Equals, 4.0 / 27.0))
            .only_if(|p| p.is("start", "equilateral")),
        with_d("three-tokens", "Three tokens with gaps a, b, c", THREE_TOKENS, Assertion::Mean(Equals, three_gaps))
            .only_if(|p| gap_product(p).is_some()),
        with_d("full-bound", "Full start, almost all N (0.0285 N²/D)", KIEFER, bound(FULL_BOUND))
            .only_if(|p| p.is("start", "full"))
            .except(|p| p.n() <= 31 && full_mean(p) > FULL_BOUND * scale(p)),
        with_d("full-limit", "Full start, large N (0.0267681 N²/D)", "computed", limit(Equals, FULL_LIMIT))
            .only_if(|p| p.is("start", "full")),
        with_d(
            "worst-start",
            "Three even gaps are the worst start, N ≤ 21",
            "computed, by a search of all starts",
            Assertion::Mean(Equals, even_gaps),
        )
        .only_if(|p| p.is("start", "worst") && p.get("tokens").is_none() && p.n() <= super::MAX_SEARCHED.into()),
        best_bias(
            "bit-worst",
            "bit, worst start: best r",
            "Kwiatkowska, Norman, Parker 2012",
            "0.5 only up to N = 9".to_owned(),
            fair_up_to_nine,
        )
        .only_if(|p| p.is("start", "worst") && p.get("tokens").is_none()),
        best_bias(
            "bit-random",
            "bit, random start: best r",
            "Volk, Bonakdarpour, Katoen, Aflaki 2022",
            "bias grows with N".to_owned(),
            bias_grows,
        )
        .only_if(|p| p.is("start", "random")),
        with_d("recovery", "M corrupted bits, from N = 4M", KIEFER, Assertion::Growth(Law::Linear))
            .only_if(|p| p.is("start", "flip") && size(p) >= 4.0 * p.value("start").arguments()[0].to_f64()),
    ]
}

fn size(point: &Point) -> f64 {
    point.n() as f64
}

fn d(point: &Point) -> f64 {
    diffusion(point).unwrap_or(f64::NAN)
}

fn scale(point: &Point) -> f64 {
    size(point) * size(point) / (4.0 * d(point))
}

fn scaled(constant: f64) -> Formula {
    Formula::new(constant, "N²/4D", scale)
}

/// The product of the gaps, if the start is three fixed tokens.
fn gap_product(point: &Point) -> Option<f64> {
    let n = point.n() as u32;
    let start = Start::new(point.value("start"), n).ok().filter(|start| start.token_count() == Some(3))?;
    let [a, b, c] = start.fixed(n)?.tokens[..] else { return None };
    Some([b - a, c - b, a + n - c].map(f64::from).iter().product())
}

fn full_mean(point: &Point) -> f64 {
    let spread = Spread { n: point.n(), d: d(point), whole: point.is("schedule", "sync") };
    waiting::moments(spread.whole, spread.slowest(), |t| spread.product(false, t)).0.value
}

/// The mean from three tokens that are spread as evenly as they can be, times DN.
fn even_gap_product(point: &Point) -> f64 {
    (0..3).map(|i| ((point.n() + i) / 3) as f64).product()
}

/// Whether the fair coin is the best one for exactly the sizes up to 9.
fn fair_up_to_nine(best: &[(u64, f64)]) -> Option<bool> {
    (!best.is_empty()).then(|| best.iter().all(|&(n, r)| (r == 0.5) == (n <= 9)))
}

/// The mirror of a best bias is one too, so the lesser of the two must never rise.
fn bias_grows(best: &[(u64, f64)]) -> Option<bool> {
    best.first()
        .zip(best.last())
        .filter(|(first, last)| first.1 != last.1)
        .map(|_| best.is_sorted_by(|a, b| a.1 >= b.1))
}

/// Rounding the tokens' positions makes the lower-order terms periodic in N.
pub(super) fn growth(point: &Point) -> Option<Growth> {
    let start = point.value("start");
    let parts = start.arguments().iter().filter_map(|part| part.as_whole()).fold(0, u64::saturating_add);
    // Uneven gaps are off by a fraction of a process, and so is the distance at which biased bits meet.
    let linear = start.name() == "gaps" || diffusion(point).is_none();
    let period = match start.name() {
        "equilateral" => 3,
        "worst" if point.get("tokens").is_none() => 3,
        "spaced" | "gaps" => parts,
        "full" | "random" => 1,
        // Two of the corrupted places can both last long, which adds a term in log N.
        "flip" => return Some(Growth::new(Law::Linear, &[Law::Log, Law::Bounded])),
        _ => return None,
    };
    let first_correction = if linear { Law::Linear } else { Law::Bounded };
    Some(Growth::new(Law::Square, &[first_correction]).with_period(period))
}
