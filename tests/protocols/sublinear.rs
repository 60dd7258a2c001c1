//! The election with sublinear messages.

use std::collections::BTreeSet;

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::laws::{assert_exact, assert_kernel_is_plain, assert_share};
use crate::support::{prepare, refusal, sample, watch};

/// The index of `messages` among the measures.
const MESSAGES: usize = 1;

#[test]
fn the_requests_have_their_known_mean() {
    for (n, requests, tolerance) in [(100, 405.25, 0.01), (1000, 2321.0, 0.05), (10_000, 11_200.0, 0.5)] {
        assert_exact(&format!("sublinear --n {n}"), "requests", requests, tolerance);
        sample(&format!("sublinear --n {n} --trials 1e4")).assert_mean("requests", requests).assert_claims(&[]);
    }
}

#[test]
fn a_large_network_needs_fewer_messages_than_processes() {
    let results = sample("sublinear --n 1e6,1e9 --trials 2000");
    results.assert_sound().assert_claims(&["sublinear-rounds", "sublinear-messages"]);
    assert!(results.mean("messages") < 4e5);

    let plain_trial = watch(&prepare(&registry(), "sublinear --n 1e6"), 0, |_, _| {});
    assert!(!plain_trial.is_violated());
}

#[test]
fn it_fails_when_nobody_stands() {
    let chance_of_no_candidate = |n: i32| (1.0 - 2.0 * f64::from(n).ln() / f64::from(n)).powi(n);
    assert!((chance_of_no_candidate(100) - 6.36e-5).abs() < 1e-7);
    for (n, trials) in [(3, 50_000), (10, 50_000), (100, 500_000)] {
        let results = sample(&format!("sublinear --n {n} --trials {trials}"));
        results.assert_claims(&["sublinear-messages"]);
        assert_share(results.violations(), trials, chance_of_no_candidate(n));
    }
}

#[test]
fn too_few_referees_let_two_win() {
    // Each of three asks one other, and there is a single winner only if all ask the same, which cannot be.
    assert_eq!(sample("sublinear --n 3 --candidates 3 --referees 1 --trials 1000").violations(), 1000);
    assert!(sample("sublinear --n 1000 --referees 20 --trials 1000").violations() > 500);
}

#[test]
fn the_kernel_has_the_law_of_the_plain_trial() {
    for options in ["--n 3", "--n 4 --referees 1", "--n 6 --referees 2", "--n 8 --candidates 8 --referees 3"] {
        assert_kernel_is_plain(&format!("sublinear {options}"), 100_000);
    }
    assert_kernel_is_plain("sublinear --n 1000", 2000);
    assert_kernel_is_plain("sublinear --n 10000 --candidates 3 --referees 100", 20_000);
}

#[test]
fn a_trace_shows_every_message_and_the_monitor_counts_the_leaders() {
    let job = prepare(&registry(), "sublinear --n 12 --referees 3 --candidates 2");
    for trial in 0..500 {
        let mut sent = BTreeSet::new();
        let mut leaders = 0;
        let outcome = watch(&job, trial, |_, event| match event {
            Event::Sent { from, to, arrives, .. } => {
                assert!(from != to && to < 12);
                let is_new = sent.insert((from, to, arrives));
                assert!(is_new, "{from} sends to {to} twice in one round");
            }
            Event::Role(_, Role::Leader) => leaders += 1,
            _ => {}
        });
        assert_eq!(outcome.value(MESSAGES), Some(sent.len() as u64));
        assert_eq!(outcome.is_violated(), leaders != 1);
    }
}

#[test]
fn too_much_work_is_refused() {
    assert!(refusal("sublinear --n 1e9 --referees 1e8").contains("use fewer referees"));
    assert!(refusal("sublinear --n 1e9 --candidates 500").contains("use fewer candidates"));
    assert!(refusal("sublinear --n 1e4 --candidates 5000").contains("--candidates 5000"));
}
