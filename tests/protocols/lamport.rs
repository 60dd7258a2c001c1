//! Lamport's mutual exclusion.

use crate::handover::{
    TWO_INSIDE, assert_always_sends, assert_faults_are_seen, assert_matches_the_table, assert_only_stalls,
    assert_sound_on_links, complaints,
};

#[test]
fn it_matches_the_table() {
    assert_matches_the_table("lamport");
    assert_always_sends(12.0, "lamport --n 5 --load low --delay exp:1");
    assert_always_sends(12.0, "lamport --n 5 --load high --cs-time 1.01");
}

#[test]
fn it_is_safe_and_serves_all_on_links_that_keep_order() {
    assert_sound_on_links("fifo", "lamport");
}

#[test]
fn on_reordering_links_two_sites_get_inside() {
    let command = "lamport --n 2 --delay exp:1 --cs-time 1";
    assert!(complaints(&format!("{command} --links reordering")).contains(TWO_INSIDE));
    assert!(complaints(command).is_empty());
}

#[test]
fn one_site_that_is_down_stops_all() {
    assert_only_stalls("lamport --n 4 --crashed 1");
}

#[test]
fn the_monitor_sees_faults() {
    assert_faults_are_seen("lamport");
}
