//! Dijkstra's K-state ring.

use selfstab::model::{Cancel, Event, Exact, Kernel, Number, Statistic};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::sweep::PreparedJob;

use crate::support::{prepare, refusal, sample, watch};

fn prepared(options: &str) -> PreparedJob {
    prepare(&registry(), &format!("dijkstra {options}"))
}

/// Exact statistics of the time.
fn exact_time(options: &str, statistics: &[Statistic]) -> Vec<Exact> {
    prepared(options).model.exact(0, statistics, &Cancel::new()).unwrap()
}

/// The most steps that any start and any choice of movers can take, unless that is over 200.
/// The random scheduler can make every choice, so this is where the exact tail ends.
fn worst_case(options: &str) -> Option<usize> {
    let tails: Vec<_> = (0..=200).map(|t| Statistic::Beyond(Number::whole(t))).collect();
    exact_time(options, &tails).iter().position(|tail| tail.value == 0.0)
}

#[test]
fn the_means_from_a_random_start() {
    for (n, mean) in [(3, 13.0 / 27.0), (4, 1.604_753), (5, 3.183_003), (6, 5.117_061)] {
        let results = sample(&format!("dijkstra --n {n}"));
        let exact = results.assert_mean("time", mean).row("time").exact.unwrap();
        assert!((exact.value - mean).abs() < 5e-7, "{exact:?}");
        assert!(exact.error < 1e-10, "{exact:?}");
    }
}

#[test]
fn the_worst_cases() {
    for (n, steps) in [(4, 13), (5, 24), (6, 38)] {
        assert_eq!(worst_case(&format!("--n {n}")), Some(steps));
    }
    assert_eq!(worst_case("--n 4 --states 9"), Some(13));
    // The published 3 needs processes that move at once.
    assert_eq!(worst_case("--n 3"), Some(2));
    for n in 3..=6 {
        assert_eq!(worst_case(&format!("--n {n} --schedule sync")), Some(2 * n - 3));
    }
}

#[test]
fn fewer_states_allow_cycles() {
    for n in 4..=6 {
        assert!(worst_case(&format!("--n {n} --states {}", n - 1)).is_some());
        assert_eq!(worst_case(&format!("--n {n} --states {} --schedule sync", n - 1)), None);
        assert_eq!(worst_case(&format!("--n {n} --states {}", n - 2)), None);
    }
}

#[test]
fn exactly_the_starts_that_cycle_are_censored() {
    for options in ["--n 4 --states 3", "--n 7 --states 2", "--n 7 --states 3", "--n 6 --states 4"] {
        let options = format!("{options} --schedule sync");
        let cycling = exact_time(&options, &[Statistic::Beyond(Number::whole(1000))])[0].value;
        let censored = sample(&format!("dijkstra {options} --trials 50000")).row("time").censored as f64;
        let expected = 5e4 * cycling;
        let std_dev = (expected * (1.0 - cycling)).sqrt();
        assert!((censored - expected).abs() < 5.0 * std_dev, "{options}");
        assert!(prepared(&options).model.reach(0, Statistic::Mean).unwrap_err().contains("infinite"));
    }
}

#[test]
fn a_cycle_too_rare_to_be_seen_leaves_no_upper_limit() {
    let results = sample("dijkstra --n 30 --states 29 --schedule sync --trials 1000");
    let time = results.row("time");
    assert_eq!(time.censored, 0);
    assert_eq!(time.interval().unwrap().high, None);
}

#[test]
fn samples_agree_with_the_chain_and_the_claims() {
    for options in ["--n 2..5 --states 2,3,n,7", "--n 2..5 --states n,7 --schedule sync"] {
        let results = sample(&format!("dijkstra {options} --within 2 --beyond 5 --trials 20000"));
        assert!(results.rows.iter().all(|row| row.exact.is_some() && row.censored == 0));
        results.assert_claims(&["dijkstra-worst"]);
    }
    sample("dijkstra --n 50 --schedule random,sync --trials 2000").assert_claims(&["dijkstra-worst", "dijkstra-sync"]);

    let exact = exact_time("--n 6 --states 3", &[Statistic::StdDev])[0];
    let sampled = sample("dijkstra --n 6 --states 3").row("time").std_dev().unwrap();
    assert!((sampled / exact.value - 1.0).abs() < 0.03);
}

#[test]
fn the_shift_register_repeats_the_plain_trials() {
    for options in ["--n 2", "--n 3", "--n 40", "--n 9 --states 2", "--n 17 --states 5", "--n 12 --censor-at 10"] {
        let job = prepared(&format!("{options} --schedule sync"));
        let run = |kernel: &dyn Kernel| {
            Sampler::default().sample(kernel, &job.streams(), 256, 3000, &job.empty_tallies()).unwrap()
        };
        assert_eq!(run(&*job.model.tuned()).measures(), run(&*job.model.plain()).measures(), "{options}");
    }
}

#[test]
fn the_holders_follow_from_the_states_and_never_grow_in_number() {
    for options in ["--n 7", "--n 7 --states 2", "--n 7 --schedule sync"] {
        let job = prepared(options);
        for trial in 0..100 {
            let mut states = vec![String::new(); 7];
            let mut tokens = 7;
            watch(&job, trial, |_, event| match event {
                // Each note ends with the process's state.
                Event::Note(process, note) => states[process] = note.to_string().rsplit(' ').next().unwrap().to_owned(),
                Event::Tokens(holders) => {
                    let expected = (0..7).filter(|&i| (states[i] == states[(i + 6) % 7]) == (i == 0));
                    assert!(expected.eq(holders.iter().copied()));
                    assert!((1..=tokens).contains(&holders.len()));
                    tokens = holders.len();
                }
                _ => {}
            });
            assert_eq!(tokens, 1);
        }
    }
}

#[test]
fn too_large_a_chain_is_refused() {
    assert!(prepared("--n 8").model.reach(0, Statistic::Mean).is_ok());
    let limit = prepared("--n 9").model.reach(0, Statistic::Mean).unwrap_err();
    assert!(limit.starts_with("the Markov chain is solved while K^(N − 1) is at most 2097152"), "{limit}");
}

#[test]
fn one_state_is_refused() {
    assert!(refusal("dijkstra --n 5 --states 1").contains("use at least 2"));
}
