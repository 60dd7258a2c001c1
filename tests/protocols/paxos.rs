//! Paxos: its costs, its need for a back-off, and its safety on any network.

use selfstab::model::{Event, Role};
use selfstab::protocols::registry;

use crate::support::{many, prepare, sample, watch};

/// The index of the measure `messages` in an outcome.
const MESSAGES: usize = 1;

#[test]
fn a_lone_proposer_takes_two_round_trips() {
    sample("paxos --n 2,3,8 --starters 1 --delay const:2 --backoff 0,9 --faults none,crash:leader --trials 20")
        .assert_claims(&["paxos-time", "paxos-messages"]);

    let job = prepare(&registry(), "paxos --n 5 --starters 1 --delay const:1");
    let mut announcement_times = Vec::new();
    let outcome = watch(&job, 0, |time, event| {
        if let Event::Sent { message, .. } = event
            && time < 5.0
            && format!("{message:?}").starts_with("Chosen")
        {
            announcement_times.push(time.round());
        }
    });
    assert_eq!(outcome.value(MESSAGES), Some(16));
    assert_eq!(announcement_times, [4.0; 4]);
}

#[test]
fn one_try_succeeds_if_both_phases_reach_a_majority() {
    // An acceptor is missed if the request or its answer is lost. A phase needs two of the four other acceptors.
    let miss = 1.0 - 0.7f64.powi(2);
    let none_answers = miss.powi(4);
    let one_answers = 4.0 * (1.0 - miss) * miss.powi(3);
    let phase_succeeds = 1.0 - none_answers - one_answers;
    sample("paxos --n 5 --starters 1 --delay const:1 --loss 0.3 --within 4.5 --censor-at 5 --trials 4e4")
        .assert_mean("time<=4.5", phase_succeeds * phase_succeeds);
}

#[test]
fn proposers_duel_for_ever_without_a_back_off() {
    let results = sample("paxos --n 3 --delay const:1 --backoff 0 --trials 20");
    assert_eq!(results.row("time").censored, 20);
    assert_eq!(results.violations(), 0);
}

#[test]
fn a_shorter_back_off_takes_more_ballots() {
    let ballots = |backoff| sample(&format!("paxos --n 5 --backoff {backoff} --trials 500")).mean("ballots");
    assert!([20, 4, 1].map(ballots).is_sorted());
}

#[test]
fn a_failover_takes_the_detection_and_one_ballot() {
    let cluster = "paxos --n 3 --delay const:1 --heartbeat 4 --suspect-after 9 --backoff 1e6 --faults crash:leader";
    // The last heartbeat left 2 before the crash, on average, and took 1.
    let detection = 9.0 - 2.0 + 1.0;
    let ballot = 4.0;
    sample(&format!("{cluster} --starters 1 --trials 4000")).assert_mean("failover", detection + ballot);
    // The lone survivor of three cannot win.
    assert_eq!(sample(&format!("{cluster} --starters 1 --crashed 1 --trials 5")).row("failover").censored, 5);
}

#[test]
fn one_leader_remains_once_a_fault_is_mended() {
    for faults in ["partition:leader@20+repair@90", "pause:leader@20+resume@90", "crash:leader@50+restart@50"] {
        let job = prepare(&registry(), &format!("paxos --n 3 --faults {faults}"));
        for trial in 0..100 {
            let mut roles = [Role::Passive; 3];
            watch(&job, trial, |_, event| {
                if let Event::Role(process, role) = event {
                    roles[process] = role;
                }
            });
            assert_eq!(roles.iter().filter(|&&role| role == Role::Leader).count(), 1, "{faults}, trial {trial}");
        }
    }
}

#[test]
fn no_instance_has_two_values() {
    for options in [
        "--n 5",
        "--n 4 --starters 2 --faults crash:leader",
        "--n 4 --loss 0.2 --duplication 0.3 --links reordering --delay exp:1 --backoff 4 --suspect-after 9 --drift 0.2",
        "--n 3 --backoff 2 --links reordering --faults crash:all@2/4+restart@2+crash:0/1@4/8+restart@4",
        "--n 3 --faults pause:leader+resume+partition:leader+repair",
        "--n 3 --suspect-after 2.5",
    ] {
        sample(&format!("paxos {options} --trials {}", many())).assert_sound();
    }
    sample("paxos --n 2,3,100 --trials 10").assert_sound();
}

#[test]
fn no_network_breaks_its_safety_or_its_claims() {
    let results = sample(
        "paxos --n 2,5 --delay const:1 --crashed 0,1 --starters 1,n --patience 0.5,4 --backoff 0,5 --loss 0,0.3 \
         --duplication 0,0.3 --drift 0,0.9 --faults none,crash:0@2+restart@3 --max-events 300 --trials 30",
    );
    results.assert_claims(&["paxos-messages"]);
    assert!(results.rows.iter().all(|row| row.violations == Some(0)));
}
