//! Election by link reversal: how its searches spread, and its safety while the network changes.

use crate::probes::{assert_endures, stories};
use crate::support::{many, sample};

#[test]
fn on_a_still_graph_the_least_id_spreads_a_hop_in_each_delay() {
    sample("link-reversal --n 9 --topology ring --delay const:2 --trials 99").assert_mean("time", 8.0);
    let options = "--topology ring,line,complete,grid --id-order random,descending --crashed 0,1 --delay const:2";
    sample(&format!("link-reversal --n 2,3,10 {options} --trials 200"))
        .assert_sound()
        .assert_claims(&["link-reversal-still"]);
}

#[test]
fn a_timed_crash_of_the_least_id_has_a_failover() {
    let results = sample("link-reversal --n 9 --topology random --id-order ascending --trials 200 --faults crash:0@99");
    assert_eq!(results.row("failover").trials, 200);
}

#[test]
fn a_search_goes_out_and_back_and_then_the_new_leader_spreads() {
    let command = "link-reversal --n 8 --topology line --id-order ascending --delay const:2 --faults crash:leader@100";
    // The seven survivors are six hops from end to end, and each hop takes 2.
    let crossing = 6.0 * 2.0;
    let results = sample(&format!("{command} --trials 99"));
    results.assert_sound();
    assert_eq!(results.mean("failover"), 3.0 * crossing);

    // The first eight wins are those of the start, when each process leads itself.
    let story = stories(command, 1).remove(0);
    assert_eq!(story.wins[8..], [(1, 100.0 + 2.0 * crossing)]);
}

#[test]
fn a_search_that_finds_the_leader_elects_nobody() {
    let story = |faults| {
        let ring = "--n 9 --topology ring --id-order ascending --delay const:1";
        stories(&format!("link-reversal {ring} --faults {faults}"), 1).remove(0)
    };
    let calm = story("none");
    let with_crash = story("crash:1@99");
    // Processes 2, 3 and 4 turn round. Each tells its neighbours, of which 2 has only one left.
    assert_eq!(with_crash.sent - calm.sent, 5);
    assert_eq!(with_crash.wins, calm.wins);
}

#[test]
fn a_leader_that_nobody_replaces_has_a_censored_failover() {
    let alone = sample("link-reversal --n 2 --crashed 1 --faults crash:leader --trials 99");
    assert_eq!(alone.row("failover").censored, 99);
    let paused = sample("link-reversal --n 3 --topology line --faults pause:leader --trials 99");
    assert_eq!(paused.row("failover").censored, 99);
}

#[test]
fn it_is_sound_while_the_processes_move() {
    sample(&format!("link-reversal --n 10 --trials {}", many())).assert_sound();
    let fast = "--degree 3 --speed 0.3 --travel 15 --delay const:1,exp:1";
    sample(&format!("link-reversal --n 7 {fast} --trials {}", many())).assert_sound();
}

#[test]
fn it_is_sound_under_crashes_and_partitions() {
    let timelines = [
        "crash:leader@20",
        "crash:leader+restart",
        "partition:leader+repair",
        "crash:0/1@2+restart@2+crash:leader@3+restart@4",
        "partition:0/1/2@0/4+crash:3@2/6+repair@3/8+restart@4/9+partition:leader@5/12",
    ];
    for network in ["--topology random --degree 3 --delay exp:1", "--degree 3 --speed 0.2 --travel 8 --delay const:1"] {
        sample(&format!("link-reversal --n 6 {network} --faults {} --trials {}", timelines.join(","), many()))
            .assert_sound();
    }
}

#[test]
fn it_is_sound_if_a_process_hears_late_of_its_links() {
    let options = "--degree 3 --speed 0.3 --travel 10 --delay const:1 --faults pause:0/1@1+pause:2@5.5+resume@6";
    sample(&format!("link-reversal --n 6 {options} --trials {}", many())).assert_sound();
}

#[test]
fn lost_or_reordered_heights_trip_the_monitor() {
    for trouble in ["--loss 0.2", "--links reordering --delay exp:1"] {
        let command = format!("link-reversal --n 8 --topology ring --faults crash:leader@5 {trouble} --trials 2000");
        assert!(sample(&command).violations() > 0, "{trouble}");
    }
}

#[test]
fn it_endures_any_network() {
    assert_endures("link-reversal --speed 0.2 --travel 0,5");
}
