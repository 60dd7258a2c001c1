//! Raymond's mutual exclusion on trees.

use selfstab::model::Event;

use crate::support::{many_entries, prepare, sample, watch};

const TREES: &str = "--topology line,star,tree,random-tree";

/// A tree of six sites that are not numbered outwards from site 0.
const SHUFFLED_TREE: &str = "--topology edges:0-4/4-1/4-3/3-2/0-5";

#[test]
fn it_matches_the_table() {
    sample(&format!("raymond --n 2,7,12 {TREES} --load low,high --delay const:3 --cs-time 0.1,5 --trials 200"))
        .assert_sound()
        .assert_all_claims();
}

#[test]
fn a_lone_request_costs_twice_the_distance() {
    // Each tree is given with its size, and the sum of the distances over its unordered pairs of sites.
    for (tree, n, total_distance) in [
        ("--n 7 --topology line", 7.0, 56.0),
        ("--n 7 --topology star", 7.0, 36.0),
        ("--n 7", 7.0, 48.0),
        (SHUFFLED_TREE, 6.0, 31.0),
    ] {
        let mean_distance = 2.0 * total_distance / (n * n);
        sample(&format!("raymond {tree} --load low --delay exp:1 --trials 2000"))
            .assert_mean("messages", 2.0 * mean_distance);
    }
}

#[test]
fn a_saturated_token_tours_any_tree() {
    for tree in ["--n 6 --topology random-tree", SHUFFLED_TREE] {
        sample(&format!("raymond {tree} --delay const:1 --cs-time 0.001,1 --drift 0,0.5 --entries 6,7 --trials 20"))
            .assert_claims(&["raymond-high-throughput"])
            .assert_mean("messages", 4.0 * 5.0 / 6.0);
    }
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    let points = "--load low,high,0.05 --delay exp:1 --links fifo,reordering";
    sample(&format!("raymond --n 7 {TREES} {points} {}", many_entries())).assert_sound();
}

#[test]
fn the_monitor_sees_a_lost_token_and_a_second_one() {
    let run = |options: &str| sample(&format!("raymond --n 7 --trials 200 {options}"));
    for fault in ["--loss 0.2", "--faults crash:leader", "--faults crash:1@20"] {
        assert_eq!(run(fault).censored(), 200, "{fault}");
    }
    assert!(run("--duplication 0.2 --cs-time 3").violations() > 100);
    run("--crashed 3").assert_sound();
}

#[test]
fn a_pause_does_no_harm_and_other_faults_can_stall_it() {
    let points = "raymond --n 2,6 --load low,high,0.2 --delay exp:1 --links reordering --drift 0.3 --trials 20";
    sample(&format!("{points} --faults pause:leader+resume")).assert_sound();
    for faults in ["crash:0@5+restart@9", "crash:all@5+restart@9", "partition:1@5+repair@30"] {
        let results = sample(&format!("{points} --faults {faults} --loss 0,0.1 --duplication 0,0.3"));
        assert!(results.rows.iter().any(|row| row.censored > 0), "{faults}");
    }
}

#[test]
fn duplicates_die_out() {
    let command = "raymond --n 6 --load low --delay exp:1 --links reordering --duplication 0.3";
    let job = prepare(&selfstab::protocols::registry(), command);
    for trial in 0..200 {
        watch(&job, trial, |_, event| {
            if let Event::Remark(remark) = event {
                assert!(!remark.contains("cap"), "trial {trial} ran into a cap");
            }
        });
    }
}
