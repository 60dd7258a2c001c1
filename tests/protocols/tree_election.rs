//! Election on a tree: who wins, how long it takes, and its assumptions.

use std::collections::BTreeSet;

use selfstab::model::{Event, Role};

use crate::support::{many, prepare, refusal, sample, watch};

/// The index of the measure `messages` in an outcome.
const MESSAGES: usize = 1;

/// The processes that win any of 200 trials, each of which must send exactly `n` messages.
fn winners(n: usize, options: &str) -> Vec<usize> {
    let job = prepare(&selfstab::protocols::registry(), &format!("tree-election --n {n} {options}"));
    let mut winners = BTreeSet::new();
    for trial in 0..200 {
        let mut sent = 0;
        let outcome = watch(&job, trial, |_, event| match event {
            Event::Sent { .. } => sent += 1,
            Event::Role(process, Role::Leader) => {
                winners.insert(process);
            }
            _ => {}
        });
        assert_eq!(sent, n);
        assert_eq!(outcome.value(MESSAGES), Some(n as u64));
    }
    winners.into_iter().collect()
}

#[test]
fn two_messages_cross_at_a_centre_unless_delays_vary() {
    assert_eq!(winners(6, "--topology line --delay const:1"), [2, 3]);
    let lone_centre = winners(7, "--topology line --delay const:1");
    assert!(lone_centre == [2, 3] || lone_centre == [3, 4]);
    assert_eq!(winners(4, "--topology line --delay exp:1"), [0, 1, 2, 3]);
}

#[test]
fn the_time_is_half_the_diameter() {
    for (topology, time) in [("line --n 6", 6.0), ("line --n 7", 7.0), ("star --n 9", 3.0), ("tree --n 15", 7.0)] {
        sample(&format!("tree-election --topology {topology} --delay const:2 --trials 20000"))
            .assert_mean("time", time)
            .assert_claims(&["tree-election-messages", "tree-election-time"]);
    }
}

#[test]
fn it_is_sound_on_any_tree_and_in_any_order() {
    let run = |options| sample(&format!("tree-election --trials {} {options}", many()));
    run("--n 2,12").assert_sound();
    run("--n 9 --topology star,line,random-tree --delay exp:1 --links reordering --duplication 0,0.3").assert_sound();
    sample("tree-election --n 100000 --topology star,tree --trials 1").assert_sound();
}

#[test]
fn it_needs_a_tree_every_message_and_its_memory() {
    assert!(refusal("tree-election --topology edges:0-1/1-2/2-0").contains("needs a tree"));
    let lossy = sample("tree-election --n 9 --loss 0.1 --trials 500");
    assert!(lossy.row("time").censored > 200);
    assert_eq!(lossy.violations(), 0);
    let forgetful = "--n 3 --topology line --delay exp:1 --faults crash:0/1@1+restart@1.1";
    assert!(sample(&format!("tree-election {forgetful} --trials 5000")).violations() > 0);
}

#[test]
fn no_fault_breaks_a_handler_or_a_claim() {
    sample(
        "tree-election --n 2,7 --topology tree,random-tree --delay const:1,exp:1 --id-order random,ascending \
         --loss 0,0.2 --duplication 0,0.5 --crashed 0,1 --links reordering --trials 20 --max-events 3,5000 \
         --faults none,restart@1,crash:leader+restart,crash:0@1+restart@2,pause:1@1+resume@9,partition:0@1+repair@4",
    )
    .assert_no_claim_fails(&["tree-election-messages", "tree-election-time"]);
}
