//! Ricart and Agrawala's mutual exclusion.

use crate::handover::{
    TWO_INSIDE, assert_always_sends, assert_faults_are_seen, assert_matches_the_table, assert_only_stalls,
    assert_sound_on_links, complaints,
};

#[test]
fn it_matches_the_table() {
    assert_matches_the_table("ricart-agrawala");
    assert_always_sends(8.0, "ricart-agrawala --n 5 --load low --delay exp:1");
    assert_always_sends(8.0, "ricart-agrawala --n 5 --load high --cs-time 1.01");
    assert_always_sends(2.0, "ricart-agrawala --n 2 --load high --delay exp:1 --links reordering");
}

#[test]
fn it_is_safe_and_serves_all_on_any_links() {
    assert_sound_on_links("fifo,reordering", "ricart-agrawala");
}

#[test]
fn a_repeated_reply_lets_two_sites_in() {
    assert!(complaints("ricart-agrawala --n 3 --cs-time 1 --duplication 0.1").contains(TWO_INSIDE));
}

#[test]
fn one_site_that_is_down_stops_all() {
    assert_only_stalls("ricart-agrawala --n 4 --crashed 1");
}

#[test]
fn the_monitor_sees_faults() {
    assert_faults_are_seen("ricart-agrawala");
}
