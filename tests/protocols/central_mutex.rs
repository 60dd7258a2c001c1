//! Mutual exclusion by a coordinator.

use crate::handover::assert_always_sends;
use crate::support::{many_entries, sample};

#[test]
fn it_matches_the_table() {
    sample("central-mutex --n 2,7,15 --load low,high --delay const:1,const:3 --cs-time 0.1,5 --trials 200")
        .assert_sound()
        .assert_all_claims();
    assert_always_sends(3.0, "central-mutex --n 5 --delay exp:1 --links reordering");
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    let points = "--n 5 --load low,high,0.05 --delay exp:1 --links fifo,reordering";
    sample(&format!("central-mutex {points} {}", many_entries())).assert_sound();
}

#[test]
fn the_monitor_sees_a_forgotten_holder_and_a_lost_request() {
    let run = |options: &str| sample(&format!("central-mutex --n 4 --trials 200 {options}"));
    assert!(run("--load 0.01 --cs-time 1000 --faults crash:0@50+restart@51").violations() > 100);
    for fault in ["--loss 0.2", "--faults crash:leader"] {
        let results = run(fault);
        assert_eq!(results.violations(), 0, "{fault}");
        assert_eq!(results.censored(), 200, "{fault}");
    }
    run("--crashed 2").assert_sound();
}

#[test]
fn at_a_low_rate_each_site_thinks_and_is_served_in_turn() {
    // A site's cycle is a pause with mean 1,000, and a response of 2T + E = 2.1 that is seldom held up.
    let results = sample("central-mutex --n 4 --load 0.001 --delay const:1 --entries 2000 --trials 200");
    results.assert_mean("throughput", 4.0 / 1002.1);
    assert!((2.1..2.12).contains(&results.mean("response_time")));
}
