//! The three variants of the bully election: their costs, and the faults that they do and do not survive.

use selfstab::model::{Event, Role};

use crate::support::{many, prepare, sample, watch};

/// What one trial with ascending ids showed.
#[derive(Default)]
struct Transcript {
    /// Every message with its sender, announcements included.
    sent: Vec<(usize, String)>,
    last_leader: Option<usize>,
}

impl Transcript {
    fn record(options: &str, trial: u64) -> Self {
        let job = prepare(&selfstab::protocols::registry(), &format!("bully --id-order ascending {options}"));
        let mut transcript = Self::default();
        watch(&job, trial, |_, event| match event {
            Event::Sent { from, message, .. } => transcript.sent.push((from, format!("{message:?}"))),
            Event::Role(process, Role::Leader) => transcript.last_leader = Some(process),
            _ => {}
        });
        transcript
    }

    /// The names of the messages that one process sent, in order and without their fields.
    fn sent_by(&self, process: usize) -> Vec<&str> {
        let messages = self.sent.iter().filter(|(from, _)| *from == process);
        messages.map(|(_, message)| message.split('(').next().unwrap()).collect()
    }
}

#[test]
fn the_worst_case_is_the_textbooks_less_the_announcement() {
    for (n, textbook_count) in [(5, 19), (8, 55), (12, 131)] {
        let announcements = n - 2;
        let options = format!("--n {n} --crashed 1 --starters 1 --starter-ids lowest");
        sample(&format!("bully {options} --trials 2000"))
            .assert_mean("messages", (textbook_count - announcements) as f64)
            .assert_mean("time", 5.0)
            .assert_claims(&["bully-worst"]);
        for trial in 0..20 {
            let transcript = Transcript::record(&options, trial);
            assert_eq!(transcript.sent.len(), textbook_count);
            assert_eq!(transcript.last_leader, Some(n - 2));
        }
    }
}

#[test]
fn the_second_highest_asks_once_at_the_start_and_not_at_all_if_it_suspects() {
    sample("bully --n 8 --crashed 1 --starters 1 --starter-ids highest --trials 50")
        .assert_mean("messages", 1.0)
        .assert_mean("time", 4.0)
        .assert_claims(&["bully-best"]);

    let options = "--n 8 --starters 1 --starter-ids highest --delay const:1 --faults crash:leader";
    let transcript = Transcript::record(options, 0);
    assert_eq!(transcript.sent_by(6)[..6], ["Coordinator"; 6]);
    assert_eq!(transcript.last_leader, Some(6));
}

#[test]
fn a_broadcast_takes_one_round() {
    sample("bully --n 8 --variant broadcast --delay const:2 --trials 50")
        .assert_mean("messages", 56.0)
        .assert_mean("time", 2.0)
        .assert_claims(&["bully-broadcast-messages", "bully-broadcast-time"]);
}

/// The last heartbeat left a uniform part of a period before the crash, and took one delay.
#[test]
fn failover_takes_the_detectors_time_and_a_broadcast_one_delay_more() {
    for (variant, failover) in [("textbook", 5.0), ("broadcast", 6.0)] {
        sample(&format!("bully --n 5 --variant {variant} --delay const:1 --faults crash:leader --trials 3000"))
            .assert_mean("failover", failover);
    }
}

#[test]
fn it_is_sound_under_crashes() {
    let run = |options| sample(&format!("bully --n 5 --trials {} {options}", many()));
    run("--variant textbook,broadcast --faults none,crash:leader").assert_sound();
    run("--variant textbook,broadcast --starters 2 --links reordering --duplication 0.1 --drift 0.1 \
         --faults crash:leader+crash:leader")
    .assert_sound();
    run("--id-order ascending --faults crash:4@0/6+crash:3@2/14,crash:1@0/9+restart").assert_sound();
    run("--variant broadcast --faults crash:leader+restart,pause:leader+resume").assert_sound();
}

#[test]
fn a_live_leader_that_is_taken_for_dead_gets_a_rival() {
    let violations = |options| sample(&format!("bully --trials 500 {options}")).violations();
    assert_eq!(violations("--n 2 --delay const:1 --patience 1.9"), 500, "the answer is late");
    assert_eq!(violations("--n 2 --delay const:1 --patience 2.1"), 0);
    assert!(violations("--n 5 --suspect-after 2.2") > 200);
    assert_eq!(violations("--n 5 --faults pause:leader"), 500);
    assert_eq!(violations("--n 5 --faults partition:leader"), 500);
    assert_eq!(violations("--n 5 --faults crash:leader+restart@60"), 500, "it leads before its successor hears");
}

#[test]
fn one_lost_claim_leaves_two_leaders() {
    // Only the greater claim matters, and the detector is too slow to mind lost heartbeats.
    let results = sample("bully --n 2 --variant broadcast --loss 0.1 --suspect-after 30 --trials 4000");
    // The violations are binomial, with 4000 trials and a chance of 0.1.
    let expected = 400.0;
    let std_dev = 19.0;
    assert!((results.violations() as f64 - expected).abs() < 5.0 * std_dev);
}

#[test]
fn no_fault_breaks_a_handler_or_a_claim() {
    let run = |options| {
        sample(&format!(
            "bully --n 2,5 --variant textbook,garcia-molina,broadcast --crashed 0,1 --max-events 2000 {options}"
        ))
    };
    run("--delay const:1,exp:1 --loss 0,0.3 --duplication 0,0.5 --links reordering --trials 10 --faults \
         none,restart@1,crash:all@2+restart,crash:leader+restart,pause:1@1+resume@19,partition:0@1+repair@19")
    .assert_claims(&["bully-worst", "bully-broadcast-messages", "bully-broadcast-time"]);
    run("--delay const:1,uniform:0/2 --starters 1,2,n --starter-ids any,lowest,highest --drift 0,0.9 \
         --suspect-after 1,4.1 --trials 10")
    .assert_claims(&["bully-worst", "bully-best", "bully-broadcast-messages"]);
}

#[test]
fn later_faults_change_neither_the_first_election_nor_the_first_failover() {
    for faults in ["crash:leader+restart", "crash:leader+crash:leader"] {
        let results =
            sample(&format!("bully --n 5 --variant broadcast --delay const:1 --faults {faults} --trials 4000"));
        results.assert_mean("failover", 6.0);
        assert_eq!(results.mean("time"), 1.0);
    }
    sample("bully --n 4 --variant textbook,broadcast --delay lognormal:1/1.5 --faults crash:leader --trials 200")
        .assert_sound();
    sample("bully --n 5 --variant broadcast --censor-at 5 --trials 200").assert_sound();
}

/// The textbook form has two leaders in every trial here, since the returning process leads before it tells anyone.
#[test]
fn the_halt_phase_keeps_garcia_molinas_form_safe_through_restarts() {
    let run = |options| sample(&format!("bully --variant garcia-molina --n 5 --trials {} {options}", many()));
    run("--faults none,crash:leader,crash:leader+restart@60,crash:leader+restart+crash:leader").assert_sound();
    run("--id-order ascending --faults crash:4@0/6+restart@0/12,crash:4@0/6+crash:3@0/9+restart@2/20").assert_sound();
    run("--starters 1 --crashed 2 --links reordering --drift 0.1 --faults restart@0/15").assert_sound();
}

#[test]
fn garcia_molinas_winner_halts_all_below_it_before_it_leads() {
    let transcript = Transcript::record("--n 4 --variant garcia-molina --starters 1 --starter-ids highest", 0);
    let calls = [["Halt"; 3], ["NewCoordinator"; 3], ["Ready"; 3]].concat();
    assert_eq!(transcript.sent_by(3)[..calls.len()], calls);
    assert_eq!(transcript.last_leader, Some(3));

    // A returning process finds a greater one there, and is taken in when that next checks on the group.
    let transcript = Transcript::record("--n 3 --variant garcia-molina --faults crash:0@10+restart@11", 0);
    assert!(transcript.sent_by(0).contains(&"NotNormal"));

    sample("bully --n 5 --variant garcia-molina --delay const:1 --crashed 1 --trials 50").assert_mean("time", 5.0);
}
