//! Le Lann's election: its message counts, and its need for FIFO links.

use crate::probes::{assert_endures, stories};
use crate::support::{many, sample};

#[test]
fn in_step_it_takes_a_lap_for_each_starter() {
    sample("le-lann --n 9 --delay const:2 --trials 99").assert_mean("messages", 81.0).assert_mean("time", 18.0);
    sample("le-lann --n 9 --starters 4 --delay const:2 --trials 99").assert_mean("messages", 36.0);
    sample("le-lann --n 9 --starters 1 --delay exp:2 --trials 5000")
        .assert_mean("messages", 9.0)
        .assert_mean("time", 18.0);
    sample("le-lann --n 2,3,12 --starters 1,2,n --delay const:0.3,exp:1 --trials 2000").assert_claims(&[
        "le-lann-messages",
        "le-lann-bound",
        "le-lann-time",
    ]);
}

#[test]
fn with_random_delays_the_winner_may_know_before_all_is_sent() {
    let trials = stories("le-lann --n 4 --delay exp:1", 2000);
    for story in &trials {
        assert_eq!(story.sent, 16);
        assert_eq!(story.wins.len(), 1);
        let (winner, _) = story.wins[0];
        assert_eq!(story.ids[winner], 3);
    }
    let counts = || trials.iter().map(|story| story.counted);
    // Every other id has at least been passed on by the winner, which makes N(N + 3)/2 − 1.
    assert_eq!(counts().min(), Some(13));
    assert_eq!(counts().max(), Some(16));
}

#[test]
fn it_is_safe_on_fifo_links() {
    sample(&format!("le-lann --n 2,7 --starters 1,3,n --delay uniform:0.5/1.5,exp:1 --trials {}", many()))
        .assert_sound();
}

#[test]
fn reordering_links_give_two_leaders() {
    assert!(sample("le-lann --n 5 --links reordering --delay exp:1 --trials 2000").violations() > 0);
    assert!(sample("le-lann --n 8 --links reordering --trials 2000 --delay uniform:0/2").violations() > 0);
}

#[test]
fn it_endures_any_network() {
    assert_endures("le-lann --starters 1,2,n");
}
