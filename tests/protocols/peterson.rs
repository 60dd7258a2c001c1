//! Peterson's election: its phases and message counts, and its need for FIFO links.

use crate::probes::{assert_endures, stories};
use crate::support::{many, sample};

/// How often the ids round a ring must be thinned to their peaks until one is left.
fn phases(ids: &[usize]) -> usize {
    let n = ids.len();
    if n == 1 {
        return 0;
    }
    let is_peak = |i: usize| ids[i] > ids[(i + 1) % n] && ids[i] > ids[(i + n - 1) % n];
    let peaks: Vec<usize> = (0..n).filter(|&i| is_peak(i)).map(|i| ids[i]).collect();
    1 + phases(&peaks)
}

#[test]
fn the_messages_have_their_known_mean_and_extremes() {
    for (n, min, mean, max) in [(4, 12, 44.0 / 3.0, 20), (8, 24, 12616.0 / 315.0, 56)] {
        let command = format!("peterson --n {n} --delay exp:1");
        sample(&format!("{command} --trials 2e5"))
            .assert_mean("messages", mean)
            .assert_claims(&["peterson-bound", &format!("peterson-mean-{n}")]);
        let counts: Vec<usize> = stories(&command, 1000).iter().map(|story| story.counted).collect();
        assert_eq!(counts.iter().min(), Some(&min));
        assert_eq!(counts.iter().max(), Some(&max));
    }
    sample("peterson --n 2,3,30 --starters 1,3,5,n --id-order random,ascending,descending --trials 500")
        .assert_claims(&["peterson-bound", "peterson-sorted"]);
}

#[test]
fn under_any_delay_each_phase_takes_two_laps_and_all_are_counted() {
    for (n, delay) in [(2, "exp:1"), (13, "const:1"), (13, "uniform:0.5/1.5"), (40, "lognormal:1/2")] {
        for story in stories(&format!("peterson --n {n} --delay {delay}"), 200) {
            let messages = n * (2 * phases(&story.ids) + 1);
            assert_eq!(story.sent, messages, "{:?}", story.ids);
            assert_eq!(story.counted, messages, "{:?}", story.ids);
        }
    }
}

#[test]
fn the_winner_seldom_owns_the_greatest_id() {
    let mut wins_of_greatest = 0;
    for story in stories("peterson --n 16", 300) {
        let (winner, _) = story.wins[0];
        if story.ids[winner] == 15 {
            wins_of_greatest += 1;
        }
    }
    assert!(wins_of_greatest < 150);
}

#[test]
fn it_is_safe_on_fifo_links() {
    sample(&format!("peterson --n 2,9 --starters 1,4,n --delay uniform:0.5/1.5,exp:1 --trials {}", many()))
        .assert_sound();
}

#[test]
fn reordering_links_give_two_leaders_or_none() {
    let results = sample("peterson --n 8 --links reordering --delay exp:1 --max-events 1000 --trials 5000");
    assert!(results.violations() > 0);
    assert!(results.row("time").censored > 0);
}

#[test]
fn it_endures_any_network() {
    assert_endures("peterson --starters 1,2,n");
}

#[test]
fn a_large_ring_works() {
    sample("peterson --n 100000 --trials 2").assert_sound();
}
