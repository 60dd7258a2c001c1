//! Suzuki and Kasami's mutual exclusion.

use crate::handover::{
    TWO_INSIDE, assert_always_sends, assert_faults_are_seen, assert_matches_the_table, assert_only_stalls,
    assert_sound_on_links, complaints,
};
use crate::support::sample;

#[test]
fn it_matches_the_table() {
    assert_matches_the_table("suzuki-kasami");
    assert_always_sends(4.0, "suzuki-kasami --n 4 --load high");
}

#[test]
fn at_low_load_the_holder_enters_for_nothing() {
    // At N = 4 the messages are N − 1, and the response time is 2T(N − 1)/N + E.
    sample("suzuki-kasami --n 4 --load low --delay const:1 --entries 100 --trials 500")
        .assert_mean("messages", 3.0)
        .assert_mean("response_time", 1.6);
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    assert_sound_on_links("fifo,reordering", "suzuki-kasami");
}

#[test]
fn it_depends_on_one_token_but_not_on_idle_sites() {
    assert!(complaints("suzuki-kasami --n 4 --delay exp:1 --cs-time 1 --duplication 0.1").contains(TWO_INSIDE));
    assert_only_stalls("suzuki-kasami --n 4 --faults crash:0@0.05+restart@1");
    sample("suzuki-kasami --n 4 --crashed 2 --load low,high --trials 200").assert_sound();
}

#[test]
fn the_monitor_sees_faults() {
    assert_faults_are_seen("suzuki-kasami");
}
