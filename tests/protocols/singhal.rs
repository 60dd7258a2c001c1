//! Singhal's mutual exclusion, with the textbook's rules and with the repair.

use crate::handover::{
    TWO_INSIDE, assert_always_sends, assert_faults_are_seen, assert_matches_the_table, assert_only_stalls,
    assert_sound_on_links, complaints,
};
use crate::support::{many, sample};

#[test]
fn it_matches_the_table() {
    assert_matches_the_table("singhal --variant repaired,textbook");
    assert_always_sends(5.0, "singhal --n 5 --load high --cs-time 1.01");
}

#[test]
fn at_low_load_a_site_asks_about_half_of_the_others() {
    // At N = 7 the messages are (N − 1)(N + 2)/(2N), and the response time is 2T(N − 1)/N + E.
    sample("singhal --n 7 --load low --delay const:1 --entries 100 --trials 500")
        .assert_mean("messages", 27.0 / 7.0)
        .assert_mean("response_time", 12.0 / 7.0 + 0.1);
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    assert_sound_on_links("fifo,reordering", "singhal");
}

#[test]
fn only_the_textbook_rules_strand_a_request() {
    // A later request frees a stranded one, so it shows only at the end of a trial, and short trials show it best.
    let points = "singhal --n 3 --load 0.5 --delay lognormal:1/1.5 --warm-up 1 --entries 12";
    assert_only_stalls(&format!("{points} --variant textbook"));
    sample(&format!("{points} --links fifo,reordering --trials {}", many())).assert_sound();
}

#[test]
fn it_depends_on_one_token_but_not_on_idle_sites() {
    assert!(complaints("singhal --n 4 --delay exp:1 --cs-time 1 --duplication 0.1").contains(TWO_INSIDE));
    assert_only_stalls("singhal --n 4 --faults crash:0@0.05+restart@1");
    sample("singhal --n 4 --crashed 2 --load low,high --trials 200").assert_sound();
}

#[test]
fn the_monitor_sees_faults() {
    assert_faults_are_seen("singhal");
}
