//! Both variants of flooding: their costs on known graphs, and what faults do to them.

use crate::support::{many, sample};

#[test]
fn in_lock_step_it_takes_d_rounds_and_2md_messages() {
    for (topology, links, diameter) in [
        ("line --n 10", 9.0, 9.0),
        ("ring --n 9", 9.0, 4.0),
        ("ring --n 2", 1.0, 1.0),
        ("star --n 10", 9.0, 2.0),
        ("tree --n 10", 9.0, 5.0),
        ("grid --n 10", 13.0, 5.0),
        ("complete --n 10", 45.0, 1.0),
        ("edges:0-1/1-2/2-0/2-3", 4.0, 2.0),
    ] {
        sample(&format!("flood-max --topology {topology} --delay const:2 --trials 50"))
            .assert_mean("time", 2.0 * diameter)
            .assert_mean("messages", 2.0 * links * diameter)
            .assert_claims(&["flood-max-time", "flood-max-messages"]);
    }
}

#[test]
fn with_random_delays_the_winner_can_finish_before_all_have_sent() {
    let results = sample("flood-max --n 10 --topology line --delay exp:1 --trials 2000");
    results.assert_claims(&["flood-max-bound"]);
    // The line has 9 links and a diameter of 9.
    let bound = 2.0 * 9.0 * 9.0;
    assert!(results.mean("messages") < bound);
    assert!(results.row("messages").quantiles.max <= Some(bound));
}

#[test]
fn improvements_reach_all_after_the_winners_eccentricity() {
    let run = |options| sample(&format!("flood-max --variant improving --delay const:1 --trials 5000 {options}"));
    let mean_eccentricity = f64::from(4 + 3 + 2 + 3 + 4) / 5.0;
    run("--n 5 --topology line").assert_mean("time", mean_eccentricity);
    assert_eq!(run("--n 5 --topology line --id-order ascending").mean("time"), 4.0);
    run("--n 2,9 --topology grid,random").assert_claims(&["flood-max-improving-time", "flood-max-improving-bound"]);
}

#[test]
fn it_is_sound_on_any_graph_and_in_any_order() {
    let run = |options| sample(&format!("flood-max --variant rounds,improving --trials {} {options}", many()));
    run("--n 8").assert_sound();
    run(
        "--n 7 --topology ring,geometric,random-tree --starters 1,n --delay exp:1 --links reordering --duplication 0.1",
    )
    .assert_sound();
}

#[test]
fn faults_stall_the_rounds_and_mislead_the_improvements() {
    let run = |options| sample(&format!("flood-max --n 8 --topology line --trials 500 {options}"));
    let stalled = run("--crashed 1");
    assert_eq!(stalled.row("time").censored, 500);
    assert_eq!(stalled.violations(), 0);
    assert!(run("--variant improving --loss 0.1").violations() > 100);
    assert_eq!(run("--variant improving --faults crash:leader").violations(), 500, "the dead are not forgotten");
}

#[test]
fn no_fault_breaks_a_handler_or_a_claim() {
    sample(
        "flood-max --n 2,6 --variant rounds,improving --topology ring,geometric --delay const:1,exp:1 --starters 1,n \
         --loss 0,0.2 --duplication 0,0.5 --crashed 0,1 --links reordering --trials 10 --max-events 9,5000 \
         --faults none,restart@1,crash:leader+restart,crash:0@1+restart@2,pause:1@1+resume@9,partition:0@1+repair@4",
    )
    .assert_no_claim_fails(&["flood-max-bound", "flood-max-improving-bound"]);
}
