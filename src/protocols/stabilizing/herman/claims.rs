//! What has been published about Herman's ring, and the laws by which its time grows.
//!
//! A constant that was published for the fair synchronous ring, where D = 1/4, is given in units of
//! N²/4D. It then has its familiar value for every coin and schedule.

use super::extreme::MAX_SEARCHED;
use super::modes::{Modes, ProductStart};
use super::parameters::diffusion;
use crate::model::Relation::{AtMost, Equals};
use crate::model::{Assertion, Claim, Formula, Point};
use crate::stats::{Growth, Law};
use crate::tokens::Start;

const KIEFER: &str = "Kiefer, Murawski, Ouaknine, Worrell, Zhang 2011";

/// The first paper proved the formula for three tokens with the fair coin, and the second for every D.
const THREE_TOKENS: &str = "McIver, Morgan 2005; Kiefer, Murawski, Ouaknine, Worrell, Zhang 2011";

/// The constant of the worst case, which three equal gaps attain.
const WORST_CASE: f64 = 4.0 / 27.0;

/// 4∫(1 − ∏ₖ(1 − exp(−4π²k²t)))dt, the limit of the product formula for the full start.
const FULL_LIMIT: f64 = 4.0 * 0.026_768_079_454_2;

/// The published bound 0.0285 N²/D on the full start, which holds for almost all N.
const FULL_BOUND: f64 = 4.0 * 0.0285;

/// Exceptions to [`FULL_BOUND`] are looked for up to this size.
const MAX_FULL_EXCEPTION: u64 = 31;

pub(super) fn published() -> Vec<Claim> {
    let mut claims = bounds_for_any_start();
    claims.extend(means_of_particular_starts());
    claims.extend(best_biases());
    claims.push(recovery());
    claims
}

/// The upper bounds on the worst case, from the loosest to the tight one.
fn bounds_for_any_start() -> Vec<Claim> {
    let square = |constant| Formula::of_law(constant, Law::Square);
    vec![
        fair_coin_bound("herman-1990", "Herman 1990", Formula::of_law(0.5, Law::Square.times_log(1.0))),
        fair_coin_bound("fribourg-2004", "Fribourg, Messika, Picaronny 2004; McIver, Morgan 2005", square(2.0)),
        fair_coin_bound("nakata-2005", "Nakata 2005", square(0.93)),
        claim_with_d("kiefer-2011", "Any start", KIEFER, mean_at_most(0.64)).as_headline(Law::Square),
        fair_coin_bound("feng-2014", "Feng, Zhang 2014", square(0.167)),
        fair_coin_bound("haslegrave-2014", "Haslegrave 2014", square(0.156)),
        claim_with_d(
            "worst-case",
            "Any start (4/27)",
            "Bruna, Grigore, Kiefer, Ouaknine, Worrell 2015; Csóka, Mészáros, Pongrácz 2015",
            mean_at_most(WORST_CASE),
        )
        .as_headline(Law::Square),
    ]
}

fn means_of_particular_starts() -> Vec<Claim> {
    let given_gaps = three_token_mean(|point| gap_product(point).unwrap_or(f64::NAN));
    let even_gaps = three_token_mean(even_gap_product);
    vec![
        claim_with_d("equilateral-limit", "Equilateral start, large N (4/27)", THREE_TOKENS, mean_tends_to(WORST_CASE))
            .only_if(|point| point.is("start", "equilateral")),
        claim_with_d("three-tokens", "Three tokens with gaps a, b, c", THREE_TOKENS, given_gaps)
            .only_if(|point| gap_product(point).is_some()),
        claim_with_d("full-bound", "Full start, almost all N (0.0285 N²/D)", KIEFER, mean_at_most(FULL_BOUND))
            .only_if(|point| point.is("start", "full"))
            .except(|point| point.n() <= MAX_FULL_EXCEPTION && full_start_mean(point) > FULL_BOUND * unit(point)),
        claim_with_d("full-limit", "Full start, large N (0.0267681 N²/D)", "computed", mean_tends_to(FULL_LIMIT))
            .only_if(|point| point.is("start", "full")),
        claim_with_d(
            "worst-start",
            "Three even gaps are the worst start, N ≤ 21",
            "computed, by a search of all starts",
            even_gaps,
        )
        .only_if(|point| is_worst_of_all_starts(point) && point.n() <= MAX_SEARCHED.into()),
    ]
}

/// The claims on the coin that makes the variant `bit` fastest.
fn best_biases() -> Vec<Claim> {
    let best_r = |says: &str, test| Assertion::Optimum { over: "r".to_owned(), says: says.to_owned(), test };
    vec![
        Claim::new(
            "bit-worst",
            "bit, worst start: best r",
            "Kwiatkowska, Norman, Parker 2012",
            best_r("0.5 only up to N = 9", is_fair_only_up_to_nine),
        )
        .only_if(|point| point.is("variant", "bit") && is_worst_of_all_starts(point)),
        Claim::new(
            "bit-random",
            "bit, random start: best r",
            "Volk, Bonakdarpour, Katoen, Aflaki 2022",
            best_r("bias grows with N", bias_grows),
        )
        .only_if(|point| point.is("variant", "bit") && point.is("start", "random")),
    ]
}

/// The claim that a few corrupted bits are repaired in linear time.
fn recovery() -> Claim {
    let flips = |point: &Point| point.value("start").arguments()[0].to_f64();
    claim_with_d("recovery", "M corrupted bits, from N = 4M", KIEFER, Assertion::Growth(Law::Linear))
        .only_if(move |point| point.is("start", "flip") && point.n() as f64 >= 4.0 * flips(point))
}

/// A bound on the mean from any start of the synchronous ring with a fair coin.
fn fair_coin_bound(id: &str, source: &str, bound: Formula) -> Claim {
    Claim::new(id, "Any start, fair coin", source, Assertion::Mean(AtMost, bound))
        .only_if(|point| point.is("schedule", "sync") && diffusion(point) == Some(0.25))
}

/// A claim that applies to every ring that has a D.
fn claim_with_d(id: &str, statement: &str, source: &str, assertion: Assertion) -> Claim {
    Claim::new(id, statement, source, assertion).only_if(|point| diffusion(point).is_some())
}

fn mean_at_most(constant: f64) -> Assertion {
    Assertion::Mean(AtMost, Formula::new(constant, "N²/4D", unit))
}

fn mean_tends_to(constant: f64) -> Assertion {
    Assertion::Limit(Equals, Formula::new(constant, "N²/4D", unit), Law::Square)
}

/// The assertion that the mean is abc/DN, where `abc` gives the product of three gaps.
fn three_token_mean(abc: fn(&Point) -> f64) -> Assertion {
    let mean = move |point: &Point| abc(point) / (diffusion_or_nan(point) * point.n() as f64);
    Assertion::Mean(Equals, Formula::new(1.0, "abc/DN", mean))
}

/// N²/4D.
fn unit(point: &Point) -> f64 {
    let n = point.n() as f64;
    n * n / (4.0 * diffusion_or_nan(point))
}

/// D for use in a formula, whose claim does not apply where there is none.
fn diffusion_or_nan(point: &Point) -> f64 {
    diffusion(point).unwrap_or(f64::NAN)
}

/// Whether the start is `worst`, with any number of tokens.
fn is_worst_of_all_starts(point: &Point) -> bool {
    point.is("start", "worst") && point.get("tokens").is_none()
}

/// The product of the gaps, if the start is three fixed tokens.
fn gap_product(point: &Point) -> Option<f64> {
    let n = point.n() as u32;
    let start = Start::new(point.value("start"), n).ok().filter(|start| start.token_count() == Some(3))?;
    let [first, second, third] = start.fixed(n)?.tokens[..] else { return None };
    Some(f64::from(second - first) * f64::from(third - second) * f64::from(first + n - third))
}

/// The product of the gaps between three tokens that are spread as evenly as they can be.
fn even_gap_product(point: &Point) -> f64 {
    (0..3).map(|i| ((point.n() + i) / 3) as f64).product()
}

fn full_start_mean(point: &Point) -> f64 {
    let modes = Modes { n: point.n(), diffusion: diffusion_or_nan(point), discrete: point.is("schedule", "sync") };
    modes.moments(|t| modes.product_tails(ProductStart::Full, t)).mean.value
}

/// Whether the fair coin is the best for exactly the sizes up to 9. The `optima` are sizes, each with its best r.
fn is_fair_only_up_to_nine(optima: &[(u64, f64)]) -> Option<bool> {
    if optima.is_empty() {
        return None;
    }
    Some(optima.iter().all(|&(n, r)| (r == 0.5) == (n <= 9)))
}

/// Whether the best coin gets more biased with the size. There is no verdict if the first and the last are the same.
///
/// If r is a best coin then so is 1 − r. The `optima` have the lesser of the two for each size, so it must never rise.
fn bias_grows(optima: &[(u64, f64)]) -> Option<bool> {
    let (_, first_r) = optima.first()?;
    let (_, last_r) = optima.last()?;
    if first_r == last_r {
        return None;
    }
    Some(optima.is_sorted_by(|(_, earlier_r), (_, later_r)| earlier_r >= later_r))
}

/// How the mean time grows with N. Rounding the tokens' positions makes the lower-order terms periodic in N.
pub(super) fn time_growth(point: &Point) -> Option<Growth> {
    let start = point.value("start");
    let period = match start.name() {
        "equilateral" => 3,
        "worst" if point.get("tokens").is_none() => 3,
        // The ring is divided into as many parts as the arguments add up to.
        "spaced" | "gaps" => start.arguments().iter().filter_map(|part| part.as_whole()).fold(0, u64::saturating_add),
        "full" | "random" | "scattered" => 1,
        // Two of the corrupted places can both last long, which adds a term in log N.
        "flip" => return Some(Growth::new(Law::Linear, &[Law::Log, Law::Bounded])),
        _ => return None,
    };
    // Uneven or random gaps are off by a fraction of a process, and so is the distance at which biased bits meet.
    let has_linear_term = matches!(start.name(), "gaps" | "scattered") || diffusion(point).is_none();
    let first_correction = if has_linear_term { Law::Linear } else { Law::Bounded };
    Some(Growth::new(Law::Square, &[first_correction]).with_period(period))
}
