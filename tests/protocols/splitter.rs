//! Election with shared registers, by splitters and duels.

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::laws::{assert_exact, assert_share, exact};
use crate::support::{many, prepare, sample, watch};

// The indices of the measures.
const TIME: usize = 0;
const SPLITTERS: usize = 2;

/// The means come from a separate model with named processes, which has 29,431 states for the path at N = 3.
#[test]
fn the_time_has_its_exact_law() {
    // These are for N = 1, 2 and 3.
    let path_means = [6.0, 11.707_632_596_375_5, 16.829_608_776_703_7];
    let single_means = [4.0, 6.15625, 8.520_576_131_687];
    for (variant, means) in [("path", path_means), ("single", single_means)] {
        for (n, mean) in (1..).zip(means) {
            let point = format!("splitter --variant {variant} --n {n}");
            assert_exact(&point, "time", mean, 1e-11);
            sample(&format!("{point} --within 8 --beyond 25")).assert_mean("time", mean).assert_claims(&[]);
        }
    }
    sample("splitter --n 4").assert_mean("time", exact("splitter --n 4", "time"));
}

#[test]
fn the_path_elects_exactly_one() {
    sample("splitter --n 2,3,4 --trials 2e5").assert_sound();
    sample(&format!("splitter --n 1,9,100 --trials {}", many())).assert_sound().assert_claims(&["splitter-stages"]);
    assert!(sample("splitter --n 1e6 --trials 2").assert_sound().mean("time") < 2.1e6);
}

#[test]
fn one_splitter_stops_a_lone_process_but_perhaps_none_of_two() {
    let alone = sample("splitter --variant single --n 1 --trials 100");
    alone.assert_sound().assert_claims(&["splitter-alone"]);
    assert_eq!(alone.mean("accesses"), 4.0);
    assert_share(sample("splitter --variant single --n 2").violations(), 100_000, 0.375);
    assert_share(sample("splitter --variant single --n 3").violations(), 100_000, 0.606_995_88);
}

#[test]
fn at_each_splitter_at_most_one_stops_and_not_all_go_one_way() {
    let job = prepare(&registry(), "splitter --n 4");
    for trial in 0..2000 {
        let mut notes = Vec::new();
        let mut win_times = Vec::new();
        let outcome = watch(&job, trial, |time, event| match event {
            Event::Note(_, note) => notes.push(note.to_string()),
            Event::Role(_, Role::Leader) => win_times.push(time as u64),
            _ => {}
        });
        assert_eq!(win_times, [outcome.value(TIME).unwrap()]);

        for stage in 1..=outcome.value(SPLITTERS).unwrap() {
            let count = |action: &str| {
                let wanted = format!("{action} at stage {stage}");
                notes.iter().filter(|&note| *note == wanted).count()
            };
            let entered = count("writes its name");
            let lost = count("finds the door closed");
            let stopped = count("reads its own name");
            let went_on = count("reads another name");
            assert!(stopped <= 1);
            assert!(lost < entered);
            assert!(went_on < entered);
            assert_eq!(lost + stopped + went_on, entered);
        }
    }
}

#[test]
fn a_cut_censors_only_those_without_a_winner_by_then() {
    let late_chance = exact("splitter --n 3", "time>15");
    let results = sample("splitter --n 3 --censor-at 15");
    assert_share(results.row("time").censored, 100_000, late_chance);
    assert_eq!(results.violations(), 0);
}
