use selfstab::model::{Cancel, Event, Kernel, Number, Statistic};
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;
use selfstab::sweep::PreparedJob;

use crate::support::{prepare, refusal, sample, watch};

fn work(options: &str) -> PreparedJob {
    prepare(&registry(), &format!("dijkstra {options}"))
}

/// The most steps that any start and any choice of movers can take, unless that is over 200.
/// The random scheduler can make every choice, so this is where the exact tail ends.
fn worst(options: &str) -> Option<usize> {
    let tails: Vec<_> = (0..=200).map(|t| Statistic::Beyond(Number::whole(t))).collect();
    work(options).model.exact(0, &tails, &Cancel::new()).unwrap().iter().position(|tail| tail.value == 0.0)
}

#[test]
fn the_means_from_a_random_start() {
    for (n, mean) in [(3, 13.0 / 27.0), (4, 1.604_753), (5, 3.183_003), (6, 5.117_061)] {
        let results = sample(&format!("dijkstra --n {n}"));
        let exact = results.assert_mean("time", mean).row("time").exact.unwrap();
        assert!((exact.value - mean).abs() < 5e-7 && exact.error < 1e-10, "{exact:?}");
    }
}

#[test]
fn the_worst_cases() {
    for (n, steps) in [(4, 13), (5, 24), (6, 38)] {
        assert_eq!(worst(&format!("--n {n}")), Some(steps));
    }
    assert_eq!(worst("--n 4 --states 9"), Some(13));
    // The published 3 needs processes that move at once.
    assert_eq!(worst("--n 3"), Some(2));
    for n in 3..=6 {
        assert_eq!(worst(&format!("--n {n} --schedule sync")), Some(2 * n - 3));
    }
}

#[test]
fn fewer_states_allow_cycles() {
    for n in 4..=6 {
        assert!(worst(&format!("--n {n} --states {}", n - 1)).is_some());
        assert_eq!(worst(&format!("--n {n} --states {} --schedule sync", n - 1)), None);
        assert_eq!(worst(&format!("--n {n} --states {}", n - 2)), None);
    }
}

#[test]
fn exactly_the_starts_that_cycle_are_censored() {
    for options in ["--n 4 --states 3", "--n 7 --states 2", "--n 7 --states 3", "--n 6 --states 4"] {
        let options = format!("{options} --schedule sync");
        let model = work(&options).model;
        let never = model.exact(0, &[Statistic::Beyond(Number::whole(1000))], &Cancel::new()).unwrap()[0].value;
        let censored = sample(&format!("dijkstra {options} --trials 50000")).row("time").censored as f64;
        assert!((censored - 5e4 * never).abs() < 5.0 * (5e4 * never * (1.0 - never)).sqrt(), "{options}");
        assert!(model.reach(0, Statistic::Mean).unwrap_err().contains("infinite"));
    }
    let rare = sample("dijkstra --n 30 --states 29 --schedule sync --trials 1000");
    assert_eq!((rare.row("time").censored, rare.row("time").interval().unwrap().high), (0, None));
}

#[test]
fn samples_agree_with_the_chain_and_the_claims() {
    for options in ["--n 2..5 --states 2,3,n,7", "--n 2..5 --states n,7 --schedule sync"] {
        let results = sample(&format!("dijkstra {options} --within 2 --beyond 5 --trials 20000"));
        assert!(results.rows.iter().all(|row| row.exact.is_some() && row.censored == 0));
        results.assert_claims(&["dijkstra-worst"]);
    }
    sample("dijkstra --n 50 --schedule random,sync --trials 2000").assert_claims(&["dijkstra-worst", "dijkstra-sync"]);

    let exact = work("--n 6 --states 3").model.exact(0, &[Statistic::StdDev], &Cancel::new()).unwrap()[0];
    let sampled = sample("dijkstra --n 6 --states 3").row("time").std_dev().unwrap();
    assert!((sampled / exact.value - 1.0).abs() < 0.03);
}

#[test]
fn the_shift_register_repeats_the_plain_trials() {
    for options in ["--n 2", "--n 3", "--n 40", "--n 9 --states 2", "--n 17 --states 5", "--n 12 --censor-at 10"] {
        let work = work(&format!("{options} --schedule sync"));
        let run = |kernel: &dyn Kernel| {
            Sampler::default().sample(kernel, &work.streams(), 256, 3000, &work.empty_tallies()).unwrap()
        };
        assert_eq!(run(&*work.model.tuned()).measures(), run(&*work.model.plain()).measures(), "{options}");
    }
}

#[test]
fn the_holders_follow_from_the_states_and_never_grow_in_number() {
    for options in ["--n 7", "--n 7 --states 2", "--n 7 --schedule sync"] {
        let work = work(options);
        for trial in 0..100 {
            let (mut states, mut tokens) = (vec![String::new(); 7], 7);
            watch(&work, trial, |_, event| match event {
                Event::Note(process, note) => states[process] = note.to_string().rsplit(' ').next().unwrap().to_owned(),
                Event::Tokens(holders) => {
                    let expected = (0..7).filter(|&i| (states[i] == states[(i + 6) % 7]) == (i == 0));
                    assert!(expected.eq(holders.iter().copied()) && (1..=tokens).contains(&holders.len()));
                    tokens = holders.len();
                }
                _ => {}
            });
            assert_eq!(tokens, 1);
        }
    }
}

#[test]
fn one_state_is_refused() {
    assert!(refusal("dijkstra --n 5 --states 1").contains("use at least 2"));
}
