//! Checks that several mutual exclusion algorithms share, mostly those that hand over directly from site to site.

use std::collections::BTreeSet;

use selfstab::model::Event;
use selfstab::sweep::Evidence;

use crate::support::{many_entries, prepare, sample, watch};

// What the monitor says of a trial that is unsafe, and of one that stalls.
pub const TWO_INSIDE: &str = "two sites are in the critical section at once";
const UNSERVED: &str = "a request is never served";

/// The different things that the monitor complains of in 200 trials.
pub fn complaints(command: &str) -> BTreeSet<String> {
    let job = prepare(&selfstab::protocols::registry(), command);
    let mut complaints = BTreeSet::new();
    for trial in 0..200 {
        watch(&job, trial, |_, event| {
            if let Event::Violation(what) | Event::Remark(what @ UNSERVED) = event {
                complaints.insert(what.to_string());
            }
        });
    }
    complaints
}

/// Checks that the monitor complains of unserved requests, and of nothing else.
#[track_caller]
pub fn assert_only_stalls(command: &str) {
    assert_eq!(Vec::from_iter(complaints(command)), [UNSERVED]);
}

/// Checks all of a protocol's claims, at usual settings and then with very short trials and drifting clocks.
#[track_caller]
pub fn assert_matches_the_table(protocol: &str) {
    let points = "--n 2,3,7 --load low,high --delay const:1,const:3 --cs-time 0.01,0.1,1,5";
    sample(&format!("{protocol} {points} --trials 100")).assert_sound().assert_all_claims();
    let unusual = "--n 2,5 --load low,high --delay const:1 --entries 1,5 --warm-up 1,3 --drift 0,0.5 --cs-time 0.1,5";
    sample(&format!("{protocol} {unusual} --trials 200")).assert_sound().assert_all_claims();
}

/// Checks that a protocol is safe and serves every request, under random delays on these kinds of `links`.
#[track_caller]
pub fn assert_sound_on_links(links: &str, protocol: &str) {
    let points = format!("--n 4 --load low,high,0.2 --delay exp:1 --links {links}");
    sample(&format!("{protocol} {points} {}", many_entries())).assert_sound();
}

/// Checks that every trial sends these `messages` for each entry, and that the row calls this mean certain.
#[track_caller]
pub fn assert_always_sends(messages: f64, command: &str) {
    let results = sample(&format!("{command} --trials 200"));
    let row = results.row("messages");
    assert!(matches!(row.evidence, Evidence::Certain(_)), "{} is left uncertain", row.point);
    assert_eq!(row.mean(), Some(messages));
}

/// Checks that a pause only delays, and that the monitor sees the harm that any other fault does.
#[track_caller]
pub fn assert_faults_are_seen(protocol: &str) {
    let run = |fault| sample(&format!("{protocol} --n 4 --load high,0.2 --delay exp:1 --trials 100 {fault}"));
    run("--faults pause:1@2/9+resume@30").assert_sound();
    for fault in [
        "--loss 0.2",
        "--faults crash:leader@5",
        "--faults crash:0/1@5/9+restart@9/10",
        // Stale messages can only let a site in too soon, which takes a long stay to show.
        "--faults crash:all@5+restart@5 --cs-time 1",
        "--faults partition:0/1@5+repair@20",
        "--duplication 0.5 --loss 0.05 --links reordering --drift 0.5 --faults crash:2@3+restart@4",
    ] {
        let results = run(fault);
        assert!(results.violations() + results.censored() > 0, "no harm was seen with {fault}");
    }
}
