use std::time::Duration;

use selfstab::model::{Cancel, Event, Exact, Number, Replay, Role, Statistic};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::sweep::PreparedJob;

use crate::support::{Results, many, prepare, refusal, sample, watch};

const ASYNC: &str = "itai-rodeh --schedule async --variant";

fn work(command: &str) -> PreparedJob {
    prepare(&registry(), command)
}

fn plain(command: &str) -> Results {
    let work = work(command);
    let (kernel, trials) = (work.model.plain(), work.sampling.trials);
    let tallies = Sampler::default().sample(&*kernel, &work.streams(), 256, trials, &work.empty_tallies());
    Results { rows: work.rows(&tallies.unwrap()) }
}

fn exact(command: &str, measure: &str, statistic: Statistic) -> Exact {
    let work = work(command);
    let index = work.point.description().measure(measure).unwrap();
    work.model.reach(index, statistic).unwrap();
    work.model.exact(index, &[statistic], &Cancel::new()).unwrap()[0]
}

/// Checks a value, whose error bound must be small, against one that is known to a share `rounding`.
#[track_caller]
fn assert_exact(exact: Exact, truth: f64, rounding: f64) {
    let is_near = (exact.value - truth).abs() <= exact.error + rounding * truth;
    assert!(is_near && exact.error <= 1e-9 * truth, "{exact:?} against {truth}");
}

/// The first values of `unique-id` and of `coin` are from Storm 2.0.0, and the others from recurrences.
#[test]
fn the_reference_values_are_met_by_kernels_plain_trials_and_exact_values() {
    for (point, rounds) in [
        ("unique-id --n 3 --ids 2", 4.0 / 3.0),
        ("unique-id --n 4 --ids 4", 32.0 / 27.0),
        ("unique-id --n 5 --ids 3", 1.35),
        ("unique-id --n 2", 2.0),
        ("unique-id --n 8 --ids 2", 16.0),
        ("unique-id --n 30 --ids 8", 1.955_235_086_940_943),
        ("coin --schedule async --n 3", 10.0 / 3.0),
        ("coin --schedule async --n 4", 30.0 / 7.0),
        ("coin --schedule async --n 6", 5.649_769_585_25),
        ("fokkink-pang-a --schedule async --n 8", 1.497_921_754_8),
        ("volunteer --n 10", 2.365_238_109_1),
    ] {
        let command = format!("itai-rodeh --variant {point} --trials 2e4");
        let [kernel, plain] = [sample(&command), plain(&command)];
        kernel.assert_mean("rounds", rounds).assert_claims(&[]);
        plain.assert_mean("rounds", rounds).assert_mean("messages", exact(&command, "messages", Statistic::Mean).value);
        assert_exact(exact(&command, "rounds", Statistic::Mean), rounds, 1e-10);
    }
}

/// The means are from inclusion and exclusion in whole numbers.
#[test]
fn unique_id_has_its_geometric_law_however_crowded_the_ids() {
    for (point, mean) in [
        ("--n 10 --ids 10", 1.008_182_804_835_337_4),
        ("--n 100 --ids 20", 2.051_941_074_404_943_8),
        ("--n 100 --ids 30", 1.015_094_503_440_060_5),
        ("--n 1000 --ids 150", 1.382_733_986_693_261_5),
        ("--n 200 --ids 3", 5.509_733_035_960_693e32),
        ("--n 64 --ids 2", 2f64.powi(57)),
        ("--n 1e6", 1.0),
        ("--n 2 --ids 1e18", 1.0),
    ] {
        assert_exact(exact(&format!("itai-rodeh --variant unique-id {point}"), "rounds", Statistic::Mean), mean, 2e-16);
    }
    let point = "itai-rodeh --variant unique-id --n 3 --ids 2";
    assert_exact(exact(point, "rounds", Statistic::StdDev), 2.0 / 3.0, 2e-16);
    assert_exact(exact(point, "time", Statistic::Beyond(Number::whole(62))), 0.25f64.powi(20), 0.0);
    assert_exact(exact(point, "messages", Statistic::Quantile(Number::fraction(15, 16))), 18.0, 0.0);
    let point = "itai-rodeh --variant unique-id --n 64 --ids 2";
    assert_exact(exact(point, "time", Statistic::Within(Number::whole(64))), 0.5f64.powi(57), 0.0);
    let median = exact(point, "rounds", Statistic::Quantile(Number::fraction(1, 2)));
    assert_exact(median, 2f64.powi(57) * 2f64.ln(), 2e-16);
    sample(
        "itai-rodeh --variant unique-id --n 2..12,30,100 --ids 2,5,20,n --beyond 100 --censor-at 2000 --trials 3000",
    )
    .assert_claims(&["itai-rodeh-two-ids"]);
}

#[test]
fn a_hopeless_point_is_censored_early_unless_a_cut_is_given() {
    let point = "itai-rodeh --variant unique-id --ids 2";
    let results = sample(&format!("{point} --n 8,64 --trials 5000"));
    assert_eq!(results.rows.iter().map(|row| row.censored).collect::<Vec<_>>(), [0, 0, 0, 5000, 5000, 5000]);
    results.assert_claims(&["itai-rodeh-two-ids"]);
    for results in [plain, sample].map(|run| run(&format!("{point} --n 64 --trials 10"))) {
        let lows: Vec<_> = results.rows.iter().map(|row| row.interval().unwrap().low).collect();
        assert!(
            lows.iter().zip([1001.0, 4_096_000.0, 64_000.0]).all(|(&low, cut)| low > 0.0 && low <= cut),
            "{lows:?}"
        );
    }
    assert!(sample(&format!("{point} --n 19 --trials 100")).rows[0].censored > 50);
    assert_eq!(sample(&format!("{point} --n 19 --trials 100 --censor-at 1e9")).rows[0].censored, 0);
}

#[test]
fn endless_trials_heed_cancelling() {
    for point in ["unique-id --n 64 --ids 2", "unique-id --n 1e6 --ids 2", "volunteer --n 1e9"] {
        let work = work(&format!("itai-rodeh --variant {point} --censor-at 1e18"));
        let (streams, empty) = (work.streams(), work.empty_tallies());
        for kernel in [work.model.plain(), work.model.tuned()] {
            let run = |cancel: &Cancel| {
                Sampler { cancel, ..Sampler::default() }.sample(&*kernel, &streams, 100, 1 << 40, &empty)
            };
            assert!(Cancel::after(Duration::from_millis(20), run).is_err(), "{point}");
        }
        let outcome = Cancel::after(Duration::from_millis(20), |cancel| {
            work.model.replay(Replay { streams: &streams, trial: 0, cut: empty.cut(), cancel }, &mut |_, _| {})
        });
        assert!(outcome.is_censored(), "{point}");
    }
}

#[test]
fn only_volunteer_goes_to_a_billion() {
    let point = "itai-rodeh --variant volunteer --n 1e9";
    sample(point).assert_mean("rounds", 2.441_715_879).assert_mean("time", 2.441_715_879e9).assert_claims(&[]);
    assert_exact(exact(point, "rounds", Statistic::Mean), 2.441_715_879, 1e-9);
    for variant in ["max-id", "unique-id", "coin --schedule async", "fokkink-pang-b --schedule async"] {
        let problem = refusal(&format!("itai-rodeh --n 1000001 --variant {variant}"));
        assert!(["--n 1000001", "at most 1000000", "volunteer"].iter().all(|part| problem.contains(part)), "{problem}");
    }
}

#[test]
fn a_setting_that_does_not_apply_gets_its_remedy() {
    assert!(refusal("itai-rodeh --variant coin --n 8").contains("only with schedule async"));
    assert!(refusal(&format!("{ASYNC} unique-id --n 8")).contains("only with schedule sync"));
    assert!(refusal(&format!("{ASYNC} coin --n 8 --ids 3")).contains("only with variant max-id or unique-id"));
}

#[test]
fn coin_takes_logarithmic_rounds_of_two_laps() {
    let results = sample(&format!("{ASYNC} coin --n 4..128:x2 --delay exp:1 --trials 500"));
    results.assert_sound().assert_claims(&["itai-rodeh-coin-rounds", "itai-rodeh-coin-messages"]);
    assert!((results.mean("messages") - 8.0 * results.mean("rounds")).abs() < 1e-9);
    assert_exact(exact(&format!("{ASYNC} coin --n 1024"), "rounds", Statistic::Mean), 23.421_762_792_014_633, 1e-14);
}

#[test]
fn on_ordered_links_a_runs_just_as_max_id_does() {
    let both =
        ["max-id", "fokkink-pang-a"].map(|variant| work(&format!("{ASYNC} {variant} --n 7 --ids 3 --delay exp:1")));
    let (streams, cancel) = (&both[0].streams(), &Cancel::new());
    for trial in 0..300 {
        let run =
            |work: &PreparedJob| work.model.replay(Replay { streams, trial, cut: u64::MAX, cancel }, &mut |_, _| {});
        assert_eq!(run(&both[0]), run(&both[1]));
    }
    sample(&format!("{ASYNC} fokkink-pang-a --n 4..64:x2 --trials 2000")).assert_claims(&["itai-rodeh-a-rounds"]);
}

/// The means are from the chain of all states when every hop takes one step. Delays do not change what a process receives.
#[test]
fn b_has_the_means_of_its_chain() {
    for (point, rounds, messages) in [("2", 2.0, 5.0), ("3", 2.25, 101.0 / 12.0), ("4 --ids 2", 4.154_762, 19.261_905)]
    {
        let results = sample(&format!("{ASYNC} fokkink-pang-b --n {point} --delay exp:1 --trials 5e4"));
        results.assert_mean("rounds", rounds).assert_mean("messages", messages);
    }
}

#[test]
fn all_are_safe_on_ordered_links() {
    sample(&format!(
        "{ASYNC} coin,fokkink-pang-a,fokkink-pang-b --n 2,3,9 --ids 2,3 --delay exp:1 --trials {}",
        many()
    ))
    .assert_sound();
}

#[test]
fn without_order_all_can_give_up_unless_rounds_are_numbered() {
    let network = "--n 3 --links reordering --delay lognormal:1/2 --trials 5e4";
    assert_eq!(sample(&format!("{ASYNC} max-id {network}")).rows[0].censored, 0);
    for variant in ["fokkink-pang-a", "fokkink-pang-b"] {
        let work = work(&format!("{ASYNC} {variant} {network}"));
        let leaves_all_passive = |trial| {
            let mut roles = [Role::Candidate; 3];
            let outcome = watch(&work, trial, |_, event| {
                if let Event::Role(process, role) = event {
                    roles[process] = role;
                }
            });
            let is_dead = roles == [Role::Passive; 3];
            assert!(!is_dead || outcome.is_violated() && outcome.is_censored());
            is_dead
        };
        assert!((0..50_000).any(leaves_all_passive), "{variant}");
    }
}

#[test]
fn a_broken_network_leaves_dead_ends_and_no_exact_values() {
    let network = "--links reordering --loss 0.05 --duplication 0.2 --faults crash:1@3+restart@5,pause:2@1+resume@4";
    let results = sample(&format!("{ASYNC} coin,fokkink-pang-a,fokkink-pang-b --n 5 {network} --trials 300"));
    assert!(results.rows.iter().all(|row| row.censored > 0 && row.exact.is_none()));
}

#[test]
fn a_trace_shows_each_message_and_one_leader() {
    for point in ["volunteer", "unique-id --ids 3", "coin --schedule async", "fokkink-pang-b --schedule async"] {
        let work = work(&format!("itai-rodeh --n 7 --variant {point}"));
        for trial in 0..50 {
            let (mut sent, mut roles) = (0, [Role::Candidate; 7]);
            let outcome = watch(&work, trial, |_, event| match event {
                Event::Sent { from, to, .. } => sent += u64::from(to == (from + 1) % 7),
                Event::Role(process, role) => roles[process] = role,
                _ => {}
            });
            roles.sort_unstable();
            assert_eq!((outcome.value(1), roles[0], &roles[1..]), (Some(sent), Role::Leader, &[Role::Passive; 6][..]));
        }
    }
}
