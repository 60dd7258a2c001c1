//! Election by coin flipping.

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::laws::{assert_exact, assert_kernel_is_plain, assert_share, exact};
use crate::support::{prepare, refusal, sample, watch};

#[test]
fn a_fair_coin_takes_the_known_rounds_and_2n_flips() {
    let fractions = [(2, 2.0), (3, 7.0 / 3.0), (4, 8.0 / 3.0), (5, 133.0 / 45.0), (6, 3.2)];
    let rounded = [(100, 7.151052), (1024, 10.500690)];
    for (n, rounds) in fractions.into_iter().chain(rounded) {
        let tolerance = if n < 100 { 1e-13 } else { 5e-7 };
        let point = format!("coin-flip --n {n}");
        assert_exact(&point, "time", rounds, tolerance);
        assert_exact(&point, "flips", 2.0 * f64::from(n), 1e-10);
        sample(&point).assert_mean("time", rounds).assert_claims(&["coin-flip-flips"]);
    }
    assert_exact("coin-flip --n 2", "time:sd", 2f64.sqrt(), 1e-12);
    assert_exact("coin-flip --n 2", "time:q0.999", 10.0, 0.0);
}

/// After t rounds of a fair coin, the election is over if the greatest of N numbers of t bits is unique.
#[test]
fn the_whole_law_is_that_of_a_unique_maximum() {
    for (n, rounds) in [(5, 1), (5, 7), (1000, 7), (1000, 10), (1000, 16)] {
        let values = 1 << rounds;
        let all_others_below = |value: i32| (f64::from(value) / f64::from(values)).powi(n - 1);
        let within = (0..values).map(all_others_below).sum::<f64>() * f64::from(n) / f64::from(values);
        assert_exact(&format!("coin-flip --n {n}"), &format!("time<={rounds}"), within, 1e-12);
    }
}

#[test]
fn a_billion_processes_take_log_n_rounds() {
    assert_exact("coin-flip --n 1e9", "time", 1e9f64.log2() + 0.5, 1e-4);
    sample("coin-flip --n 100,1e9,1e12 --within 29 --beyond 35 --trials 2e4").assert_claims(&["coin-flip-rounds"]);
}

#[test]
fn any_bias_agrees_with_its_exact_values() {
    // These means are from the recurrence over all numbers of candidates.
    assert_exact("coin-flip --n 200 --r 0.3", "time", 5.565_838_499_949_66, 1e-11);
    assert_exact("coin-flip --n 200 --r 0.9", "time", 47.092_553_775_326, 1e-10);
    assert_exact("coin-flip --n 2 --r 0.0001", "time", 1.0 / (2e-4 * 0.9999), 1e-6);
    let results = sample("coin-flip --n 7,1e9 --r 0.01,0.3,0.9 --variant replay,no-replay --within 9 --trials 4000");
    results.assert_claims(&[]);
    assert!(results.rows.iter().all(|row| row.exact.is_some() && row.censored == 0));
}

#[test]
fn without_replay_all_may_lose() {
    // For large N the chance of a winner is close to 1/(2 ln 2).
    const LIMIT: f64 = 0.72135;
    for (n, winner_chance, tolerance) in [(2, 2.0 / 3.0, 1e-14), (3, 5.0 / 7.0, 1e-14), (1_000_000, LIMIT, 2e-5)] {
        let point = format!("coin-flip --variant no-replay --n {n}");
        assert_exact(&point, "elected", winner_chance, tolerance);
        let results = sample(&point);
        results.assert_mean("elected", winner_chance);
        assert_share(results.violations(), 100_000, 1.0 - winner_chance);
    }
    for n in 10..40 {
        let winner_chance = exact(&format!("coin-flip --variant no-replay --n {n}"), "elected");
        assert!((winner_chance / LIMIT - 1.0).abs() < 0.001, "N = {n}: {winner_chance}");
    }
    sample("coin-flip --variant no-replay --n 10").assert_claims(&["coin-flip-elected"]);
}

#[test]
fn the_kernel_has_the_law_of_the_plain_trial() {
    for options in ["--n 3", "--n 100 --r 0.1", "--n 70 --r 0.8 --variant no-replay", "--n 1e9 --r 0.3"] {
        assert_kernel_is_plain(&format!("coin-flip {options}"), 30_000);
    }
}

#[test]
fn each_process_wins_as_often_and_all_others_give_up() {
    let job = prepare(&registry(), "coin-flip --n 5");
    let mut wins = [0; 5];
    for trial in 0..10_000 {
        let mut roles = [Role::Crashed; 5];
        watch(&job, trial, |_, event| {
            if let Event::Role(process, role) = event {
                roles[process] = role;
            }
        });
        assert_eq!(roles.iter().filter(|&&role| role == Role::Passive).count(), 4);
        let winner = roles.iter().position(|&role| role == Role::Leader).unwrap();
        wins[winner] += 1;
    }
    for count in wins {
        assert_share(count, 10_000, 0.2);
    }
}

#[test]
fn an_extreme_bias_is_censored() {
    let results = sample("coin-flip --n 2,1000 --r 1e-18,0.999999999999999999 --trials 200");
    assert!(results.rows.iter().all(|row| row.censored == 200));
    assert_share(sample("coin-flip --n 2 --max-rounds 3").row("time").censored, 100_000, 0.125);
    assert_share(sample("coin-flip --n 2 --censor-at 2").row("time").censored, 100_000, 0.25);
    assert!(refusal("coin-flip --n 5 --r 1").contains("between 0 and 1"));
}
