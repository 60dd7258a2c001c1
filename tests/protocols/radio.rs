//! Election on a radio channel.

use std::f64::consts::E;

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::laws::{assert_exact, assert_kernel_is_plain, assert_share, exact};
use crate::support::{prepare, sample, watch};

#[test]
fn with_n_known_the_slots_are_geometric() {
    for (n, mean) in [("2", 2.0), ("10", 2.58117), ("100", 2.70468), ("1e9", E)] {
        let point = format!("radio --n {n}");
        assert_exact(&point, "time", mean, 5e-6);
        assert_exact(&point, "messages", mean, 5e-6);
        assert_exact(&point, "time:sd", (mean * (mean - 1.0)).sqrt(), 1e-5);
        sample(&format!("{point} --beyond 5")).assert_mean("time", mean).assert_claims(&["radio-known"]);
        // The election outlasts e ln f slots with a chance of at most 1/f.
        for f in [2f64, 100.0, 1e12] {
            let slots = (E * f.ln()).ceil();
            assert!(exact(&point, &format!("time>{slots}")) <= 1.0 / f);
        }
    }
}

#[test]
fn with_n_unknown_the_slots_grow_as_log_squared() {
    // These means are from a separate sum over the slots.
    for (n, mean) in [(2, 2.135_558_644_180_654), (10, 7.150_807_348_476_9), (1000, 53.536_434_282_785_94)] {
        assert_exact(&format!("radio --variant unknown --n {n}"), "time", mean, 1e-11);
    }
    sample("radio --variant unknown --n 2,3,10,1000,1e9,1e12 --within 50 --trials 1e4")
        .assert_claims(&["radio-unknown"]);
    assert_exact("radio --variant unknown --n 1e12", "time", 1e12f64.log2().powi(2) / 2.0, 20.0);
}

#[test]
fn a_deaf_sender_waits_for_another_to_be_heard() {
    assert_exact("radio --sender deaf --n 2", "time", 6.0, 1e-12);
    assert_exact("radio --sender deaf --n 10", "time", 2.581_174_8 * (1.0 + 10.0 / 9.0), 1e-6);
    sample("radio --sender deaf --variant known,unknown --n 2,10,1e6 --within 6 --trials 2e4").assert_claims(&[]);
}

#[test]
fn with_deaf_senders_the_first_to_be_heard_wins_once_a_second_is() {
    let job = prepare(&registry(), "radio --sender deaf --n 3");
    for trial in 0..200 {
        let mut heard = Vec::new();
        let mut leaders = Vec::new();
        watch(&job, trial, |_, event| match event {
            Event::Note(station, note) if note.to_string() == "is heard" => heard.push(station),
            Event::Role(station, Role::Leader) => leaders.push(station),
            _ => {}
        });
        let witness = heard.pop().unwrap();
        heard.dedup();
        assert_eq!(leaders.len(), 1);
        assert_eq!(heard, leaders, "only the leader is heard before the witness");
        assert_ne!(leaders[0], witness);
    }
}

#[test]
fn the_kernel_has_the_law_of_the_plain_trial() {
    assert_kernel_is_plain("radio --n 10", 50_000);
    assert_kernel_is_plain("radio --n 3 --variant unknown --sender deaf", 50_000);
    assert_kernel_is_plain("radio --n 300 --variant unknown", 5000);
    assert_kernel_is_plain("radio --n 1e6 --variant unknown --sender deaf", 5000);
}

#[test]
fn a_cut_censors() {
    assert_share(sample("radio --n 2 --censor-at 2").row("time").censored, 100_000, 0.25);
}
