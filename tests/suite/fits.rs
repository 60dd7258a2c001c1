//! Fitted constants and verdicts on growth are true as often as they say, on series whose laws are known.

use std::f64::consts::{E, LN_2};

use rayon::prelude::*;
use selfstab::analysis::{Quality, SeriesFit, Verdict, judge};
use selfstab::model::{Assertion, Claim, Formula, Relation};
use selfstab::protocols::registry;
use selfstab::random::{Streams, normal};
use selfstab::sampler::Sampler;
use selfstab::stats::{Growth, Law, Observation, Trend};
use selfstab::sweep::{Job, Method, Row, Sampling, Sweep};

use crate::support::{is_plausible, selfstab};

/// The seeds for each series, range of sizes and trial count.
const SEEDS: u64 = 20;

/// The rate of each kind of false verdict that the manual states.
const FALSE_VERDICTS: f64 = 0.001;

/// A series whose exact means selfstab can compute, with its true law and constant, and a law that it outgrows.
struct Known {
    sweep: &'static str,
    measure: &'static str,
    law: &'static str,
    constant: f64,
    too_slow: Option<&'static str>,
}

fn battery() -> Vec<Known> {
    let known = |sweep, measure, law, constant, too_slow| Known { sweep, measure, law, constant, too_slow };
    let max_id_rounds = 2.0 - 1.0 / (E - 1.0);
    vec![
        known("coin-flip", "time", "log n", 1.0 / LN_2, Some("1")),
        known("radio", "time", "1", E, None),
        known("radio --variant unknown", "time", "log^2 n", 0.5 / (LN_2 * LN_2), Some("log n")),
        known("itai-rodeh", "rounds", "1", max_id_rounds, None),
        known("itai-rodeh", "time", "n", max_id_rounds, Some("n^0.5")),
        known("itai-rodeh", "messages", "n log n", 1.0, Some("n")),
        known("itai-rodeh --variant volunteer", "rounds", "1", 2.441_715_879, None),
        known("chang-roberts", "messages", "n log n", 1.0, Some("n")),
        known("herman", "time", "n^2", 4.0 / 27.0, Some("n^1.5")),
        known("herman --start full", "time", "n^2", 0.107_072_3, Some("n log n")),
        known("herman --start flip:1", "time", "n", 2.0 / 3.0, Some("log^2 n")),
        known("israeli-jalfon --start full", "time", "n^2", 0.5, Some("n^1.5")),
    ]
}

/// Small, odd, narrow and wide. Herman's ring takes those with only odd sizes.
const RANGES: [&str; 8] =
    ["2..8", "4..16:2", "3..15:2", "2..64", "3..99:2", "4..64:x2", "41..201:20", "5,9,17,35,71,139,299"];

fn exact_rows(known: &Known, sizes: &str) -> Option<Vec<Row>> {
    let points = Sweep::from_key(&format!("{} --n {sizes}", known.sweep)).points(&registry()).ok()?;
    let sampling = std::sync::Arc::new(Sampling { method: Method::Exact, ..Sampling::default() });
    let rows = |point| Job::new(&registry(), point, sampling.clone()).unwrap().run(&Sampler::default()).unwrap();
    let mut rows: Vec<Row> = points.into_par_iter().flat_map(rows).collect();
    rows.retain(|row| row.measure == known.measure);
    Some(rows)
}

/// The exact means with the noise of so many trials. Where the deviation is not known, it is a third of the mean.
fn noisy(rows: &[Row], trials: f64, seed: u64) -> Vec<Observation> {
    let mut rng = Streams::new(seed, &format!("{trials} trials up to {}", rows[rows.len() - 1].point)).block(0);
    let observe = |row: &Row| {
        let truth = row.mean().unwrap();
        let std_error = row.std_dev().filter(|&deviation| deviation > 0.0).unwrap_or(truth / 3.0) / trials.sqrt();
        Observation { n: row.point.n(), mean: truth + std_error * normal(&mut rng), std_error }
    };
    rows.iter().map(observe).collect()
}

/// How often each thing happened in the runs of one series.
#[derive(Debug, Default)]
struct Counts {
    runs: u64,
    intervals: u64,
    misses: u64,
    false_violated: u64,
    false_holds: u64,
    true_violated: u64,
    true_holds: u64,
}

impl Counts {
    fn add(&mut self, known: &Known, trend: &Trend) {
        let law = Law::parse(known.law).unwrap();
        self.runs += 1;
        if let Some(constant) = trend.constant(law) {
            let error = (constant.value - known.constant).abs();
            self.intervals += 1;
            self.misses += u64::from(error > constant.half_width(0.05));
            self.false_violated += u64::from(error > constant.half_width(FALSE_VERDICTS));
        }
        self.false_violated += u64::from(trend.outgrows(law, FALSE_VERDICTS));
        self.true_holds += u64::from(trend.stays_within(law, 2.0 * FALSE_VERDICTS));
        if let Some(too_slow) = known.too_slow.map(|text| Law::parse(text).unwrap()) {
            self.false_holds += u64::from(trend.stays_within(too_slow, 2.0 * FALSE_VERDICTS));
            self.true_violated += u64::from(trend.outgrows(too_slow, FALSE_VERDICTS));
        }
    }
}

/// Each series runs with the law that its protocol declares, and as if it declared only its period.
/// Each of the 250 counts exceeds its limit once in a million.
#[test]
fn a_battery_of_known_series_gets_true_intervals_and_verdicts() {
    battery().par_iter().for_each(|known| {
        let name = format!("{} of {}", known.measure, known.sweep);
        let mut all = Counts::default();
        for sizes in RANGES {
            let Some(rows) = exact_rows(known, sizes) else { continue };
            let declared = rows[0].growth().unwrap_or_else(|| panic!("{name} has no law"));
            assert_eq!(declared.law.name(), known.law, "{name}");
            let undeclared = (declared.period > 1).then(|| Growth::from(declared.law).with_period(declared.period));
            let (intervals_before, misses_before) = (all.intervals, all.misses);
            for trials in [1e3, 3e4, 1e6] {
                for seed in 0..SEEDS {
                    let growth = if seed % 2 == 0 { Some(declared.clone()) } else { undeclared.clone() };
                    all.add(known, &Trend::new(noisy(&rows, trials, seed), growth));
                }
            }
            let (intervals, misses) = (all.intervals - intervals_before, all.misses - misses_before);
            assert!(is_plausible(misses, intervals, 0.05), "{name} at {sizes}: {misses} of {intervals} miss");
        }
        assert!(all.misses * 10 <= all.intervals, "{name}: {all:?}");
        assert!(is_plausible(all.false_violated, 2 * all.runs, FALSE_VERDICTS), "{name}: {all:?}");
        assert!(is_plausible(all.false_holds, all.runs, FALSE_VERDICTS), "{name}: {all:?}");
        // Saying nothing would pass all that.
        assert!(2 * all.intervals > all.runs && 20 * all.true_holds > all.runs, "{name}: {all:?}");
        assert!(known.too_slow.is_none() || 20 * all.true_violated > all.runs, "{name}: {all:?}");
    });
}

fn sampled(sweep: &str, measure: &str) -> Vec<Row> {
    let run = |job: Job| job.run(&Sampler::default()).unwrap();
    let mut rows: Vec<Row> = Job::parse(&registry(), sweep).unwrap().into_par_iter().flat_map(run).collect();
    rows.retain(|row| row.measure == measure);
    rows
}

fn verdict(rows: &[Row], assertion: Assertion) -> Verdict {
    judge(&[Claim::new("mine", "Mine", "", assertion).about(&rows[0].measure).into()], rows, &[])[0].verdict
}

/// The same with real trials. At a true rate of 5%, 6 of 10 intervals miss three times in a million.
#[test]
fn sampled_sweeps_cover_their_limits() {
    for (sweep, measure, law, constant) in [
        ("coin-flip --n 2..64 --trials 2e4", "time", Law::Log, 1.0 / LN_2),
        ("itai-rodeh --n 2..64 --trials 2e4", "rounds", Law::Bounded, 2.0 - 1.0 / (E - 1.0)),
        // Each of the ten corrupted places adds 2N/3 in the limit, as one alone does.
        ("herman --n 41..201:20 --start flip:10 --trials 3e4", "time", Law::Linear, 20.0 / 3.0),
    ] {
        let mut misses = 0;
        for seed in 1..=10 {
            let rows = sampled(&format!("{sweep} --seed {seed}"), measure);
            let interval = SeriesFit::all(&rows, None)[0].interval().expect("an interval");
            misses += u64::from(!(interval.low..interval.high.unwrap()).contains(&constant));
            let limit = Assertion::Limit(Relation::Equals, Formula::of_law(constant, law), law);
            assert_eq!(verdict(&rows, limit), Verdict::Consistent, "{sweep} --seed {seed}");
        }
        assert!(misses < 6, "{sweep}: {misses} of 10 miss");
    }
}

#[test]
fn weak_data_do_not_make_a_false_law_hold() {
    for sizes in ["4..16:2", "4..64:x2"] {
        for seed in 1..=20 {
            let rows = sampled(&format!("itai-rodeh --n {sizes} --trials 1000 --seed {seed}"), "messages");
            assert_ne!(verdict(&rows, Assertion::Growth(Law::Linear)), Verdict::Holds, "{sizes} --seed {seed}");
        }
    }
    let rows = sampled("itai-rodeh --n 4..512:x2 --trials 3e4", "messages");
    let verdicts = [Law::Linear, Law::NLog, Law::Square].map(|law| verdict(&rows, Assertion::Growth(law)));
    assert_eq!(verdicts, [Verdict::Violated, Verdict::Holds, Verdict::Holds]);
}

#[test]
fn the_best_law_agrees_with_the_exponent_beside_it() {
    for (sweep, law, exponent) in [
        ("dijkstra --n 8..512:x2,12..384:x2 --trials 2000", "n^1.5", Some(1.5)),
        ("beauquier --n 5,7,9,13,17,25,33,49 --trials 1e4", "n^3", Some(3.0)),
        ("radio --variant unknown --n 4..1e9:x4 --trials 1e4", "log^2 n", None),
    ] {
        let fit = SeriesFit::all(&sampled(sweep, "time"), None).remove(0);
        assert_eq!((fit.fit.law.name().as_str(), fit.quality), (law, Quality::Good), "{sweep}");
        assert_eq!(fit.best, Some(fit.fit.law), "{sweep}");
        if let Some((found, expected)) = fit.exponent.zip(exponent) {
            assert!((found.power.value - expected).abs() < 0.2, "{sweep}: {found:?}");
        }
    }
}

#[test]
fn a_law_that_neither_the_protocol_nor_the_data_name_gets_no_constant() {
    let rows = sampled("itai-rodeh --n 4..16:2 --ids 3 --trials 3000", "messages");
    let fit = SeriesFit::all(&rows, None).remove(0);
    assert_eq!((fit.quality, fit.best, fit.interval()), (Quality::Unclear, None, None));
    let printed = selfstab("run itai-rodeh --n 4..64:x2 --trials 1e4").stdout;
    assert!(printed.contains("exponent of the sampled range") && printed.contains("natural logarithm"), "{printed}");
}

/// N·H(N) is nearly N^1.2 over such a range, Dijkstra's N^1.5 is nearly N^1.4, and the sublinear election's
/// √N log^1.5 N is none of the usual laws.
#[test]
fn a_near_miss_gets_neither_a_constant_nor_a_false_verdict() {
    for seed in 1..=20 {
        let rows = sampled(&format!("chang-roberts --n 4..128:x2 --trials 500 --seed {seed}"), "messages");
        assert_eq!(SeriesFit::all(&rows, Some(Law::power(1.1)))[0].interval(), None);
        let rows = sampled(&format!("dijkstra --n 4..64:x2 --trials 1000 --seed {seed}"), "time");
        assert_ne!(verdict(&rows, Assertion::Growth(Law::power(1.4))), Verdict::Holds, "seed {seed}");
        let rows = sampled(&format!("sublinear --n 16..16384:x2 --trials 200 --seed {seed}"), "messages");
        assert_ne!(verdict(&rows, Assertion::Growth(Law::Linear)), Verdict::Violated, "seed {seed}");
        assert!(SeriesFit::all(&rows, None).iter().all(|fit| fit.best < Some(Law::Linear)), "seed {seed}");
    }
}
