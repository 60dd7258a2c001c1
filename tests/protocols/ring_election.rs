//! The ring election that skips dead processes: its message counts, and what a death or a return does to it.

use crate::probes::{assert_endures, stories};
use crate::support::{many, sample};

#[test]
fn each_starter_sends_two_laps_and_the_greatest_live_id_wins() {
    for (crashed, starters) in [(0, 1), (0, 9), (3, 1), (3, 4), (8, 1)] {
        let live = 9 - crashed;
        let command = format!("ring-election --n 9 --crashed {crashed} --starters {starters} --delay exp:1");
        for story in stories(&command, 100) {
            assert_eq!(story.sent, 2 * starters * live);
            assert_eq!(story.wins.len(), 1);
            let (winner, _) = story.wins[0];
            assert_eq!(story.ids[winner], live - 1);
        }
    }
}

#[test]
fn a_result_counts_until_it_reaches_the_winner() {
    let run = |options| sample(&format!("ring-election --n 9 --crashed 3 {options} --trials 20000"));
    run("--starters 1 --starter-ids highest --delay exp:2").assert_mean("messages", 6.0).assert_mean("time", 12.0);
    run("--starters 1 --delay exp:2").assert_mean("messages", 8.5).assert_mean("time", 17.0);
    assert_eq!(run("--starters 1 --starter-ids lowest --id-order ascending").mean("messages"), 11.0);
    // All six laps end at once, and the winner's turn comes after 0 to 5 others have sent their results.
    run("--delay const:2").assert_mean("messages", 38.5).assert_mean("time", 12.0);
}

#[test]
fn its_claims_hold() {
    let options = "--crashed 0,1 --starters 1,3,n --starter-ids any,lowest,highest --delay const:2,exp:1";
    sample(&format!("ring-election --n 2,8 {options} --trials 2000")).assert_claims(&[
        "ring-election-bound",
        "ring-election-laps",
        "ring-election-lone",
        "ring-election-time",
    ]);
}

#[test]
fn it_is_safe_on_any_links_with_any_number_dead() {
    let options = "--crashed 0,3,6 --starters 1,n --links fifo,reordering --delay exp:1";
    sample(&format!("ring-election --n 7 {options} --trials {}", many())).assert_sound();
}

#[test]
fn a_death_during_the_lap_leaves_no_leader() {
    let command = "ring-election --n 5 --id-order ascending --starters 1 --starter-ids lowest --delay const:1";
    let story = |faults| stories(&format!("{command} --max-events 500 --faults {faults}"), 1).remove(0);

    let starter_dies = story("crash:0@1.5");
    assert!(starter_dies.wins.is_empty());
    assert!(starter_dies.sent >= 500, "only its starter stops a message");

    let winner_dies = story("crash:4@4.5");
    assert!(winner_dies.wins.is_empty(), "the result names a dead process");
    assert_eq!(winner_dies.sent, 9);
}

#[test]
fn a_greater_process_may_return_after_the_election_but_not_during_it() {
    let command = "ring-election --n 6 --crashed 1 --starters 1";
    sample(&format!("{command} --faults restart@30 --trials 2000")).assert_sound();
    assert!(sample(&format!("{command} --faults restart@3 --trials 2000")).violations() > 0);
}

#[test]
fn it_endures_any_network() {
    assert_endures("ring-election --starters 1,2,n");
}
