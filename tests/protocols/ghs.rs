//! Gallager, Humblet and Spira's election: the tree that it builds, its bounds and its assumptions.

use std::collections::BTreeSet;

use selfstab::model::Event;

use crate::support::{many, prepare, sample, watch};

/// The index of the measure `level` in an outcome.
const LEVEL: usize = 2;

#[test]
fn it_connects_over_the_links_of_a_tree_worked_out_by_hand() {
    let graph = "edges:0-1=1/2-3=2/1-2=3/0-3=4/0-2=5/3-4=7/1-4=6";
    let job = prepare(&selfstab::protocols::registry(), &format!("ghs --topology {graph} --delay exp:1"));
    for trial in 0..200 {
        let mut branches = BTreeSet::new();
        let outcome = watch(&job, trial, |_, event| {
            if let Event::Sent { from, to, message, .. } = event
                && format!("{message:?}").starts_with("Connect")
            {
                branches.insert((from.min(to), from.max(to)));
            }
        });
        assert_eq!(Vec::from_iter(branches), [(0, 1), (1, 2), (1, 4), (2, 3)]);
        assert_eq!(outcome.value(LEVEL), Some(2), "two fragments of level 1 merge");
    }
}

#[test]
fn two_processes_each_connect_initiate_and_report() {
    let results = sample("ghs --n 2 --delay const:1 --trials 20");
    assert_eq!(results.mean("time"), 3.0);
    assert_eq!(results.mean("messages"), 6.0);
    assert_eq!(results.mean("level"), 1.0);
}

#[test]
fn every_trial_keeps_within_the_bounds() {
    // These are log₂N and 5N log₂N for N = 64.
    let max_level = 6.0;
    let cost_of_levels = 1920.0;
    let graphs = [("ring", 64.0), ("star", 63.0), ("grid", 112.0), ("random", 192.0), ("complete", 2016.0)];
    for (topology, links) in graphs {
        let results = sample(&format!("ghs --n 64 --topology {topology} --delay const:1 --trials 100"));
        results.assert_sound().assert_no_claim_fails(&["ghs-messages", "ghs-time", "ghs-level"]);
        let bounds = [("messages", cost_of_levels + 2.0 * links), ("time", cost_of_levels), ("level", max_level)];
        for (measure, bound) in bounds {
            assert!(results.row(measure).quantiles.max.unwrap() <= bound, "{measure} on {topology}");
        }
    }
}

/// The monitor compares each trial's tree with Kruskal's.
#[test]
fn it_builds_the_minimum_spanning_tree_on_any_graph() {
    let run = |options| sample(&format!("ghs --trials {} {options}", many()));
    run("--n 16").assert_sound();
    run("--n 9 --topology ring,grid,geometric --starters 1,n --delay lognormal:1/2").assert_sound();
    sample("ghs --n 20000 --topology star,random --trials 1").assert_sound();
}

#[test]
fn it_needs_order_single_delivery_and_its_memory() {
    let run = |options| sample(&format!("ghs --n 10 --trials 500 {options}"));
    for options in ["--links reordering --delay exp:1", "--duplication 0.05", "--loss 0.05"] {
        assert!(run(options).row("time").censored > 50, "{options}");
    }
    assert!(run("--faults crash:leader+restart").violations() > 100);
}

#[test]
fn no_fault_breaks_a_handler_or_a_claim() {
    sample(
        "ghs --n 2,7 --topology ring,geometric --delay const:1,exp:1 --starters 1,n --links fifo,reordering \
         --loss 0,0.1 --duplication 0,0.7 --crashed 0,1 --trials 20 \
         --faults none,restart@1,crash:leader+restart,crash:0@3+restart@4,pause:1@1+resume@9,partition:0@1+repair@4",
    )
    .assert_no_claim_fails(&["ghs-messages", "ghs-time", "ghs-level"]);
}
