//! The network's own behaviour, seen through small protocols that are made for the purpose.

use selfstab::InputError;
use selfstab::model::{Event, Point, Registry, Role};
use selfstab::network::{Context, Elect, Election, Needs, Resilience, Safety, Setup, Shape};

use crate::support::{Results, prepare, refusal, sample, sample_from, watch};

/// An election from a popular tutorial, which is wrong.
struct Naive;

impl Election for Naive {
    const NAME: &str = "naive";
    const SUMMARY: &str = "yields to a greater id, and takes over from a lesser";
    const NEEDS: Needs = Needs::on(Shape::Connected);

    type State = ();
    type Message = u32;

    fn new(_: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self)
    }

    fn start(&self, (): &mut (), net: &mut Context<u32>) {
        net.broadcast(net.id());
    }

    fn receive(&self, (): &mut (), _: usize, id: u32, net: &mut Context<u32>) {
        if id > net.id() {
            net.assume(Role::Passive);
        } else if net.role() != Role::Leader {
            net.assume(Role::Leader);
            net.broadcast(net.id());
        }
    }

    fn safety(&self) -> Safety {
        Safety::Eventual
    }
}

/// The three processes of a [`Ticker`].
const SENDER: usize = 0;
const RECEIVER: usize = 1;
const WATCHER: usize = 2;

/// The sender's only timer.
const TICK_TIMER: usize = 0;

/// The sender leads, and sends the receiver the numbers 1 to 10, one every ten mean delays.
/// The watcher takes over when it suspects the sender.
struct Ticker {
    /// The ticks between two numbers.
    period: u64,
}

impl Election for Ticker {
    const NAME: &str = "ticker";
    const SUMMARY: &str = "counts to ten";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();

    /// How many numbers the process has sent.
    type State = u32;
    type Message = u32;

    fn new(_: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { period: 10 * setup.delay.mean() })
    }

    fn start(&self, _: &mut u32, net: &mut Context<u32>) {
        match net.me() {
            SENDER => {
                net.assume(Role::Leader);
                // The second setting must replace the first, or a number would be sent out of turn.
                net.set_timer(TICK_TIMER, 5 * self.period);
                net.set_timer(TICK_TIMER, self.period);
            }
            WATCHER => net.watch(Some(SENDER)),
            _ => {}
        }
    }

    fn on_timer(&self, count: &mut u32, _: usize, net: &mut Context<u32>) {
        *count += 1;
        net.send(RECEIVER, *count);
        if *count < 10 {
            net.set_timer(TICK_TIMER, self.period);
        }
    }

    fn receive(&self, _: &mut u32, _: usize, number: u32, net: &mut Context<u32>) {
        net.note(format_args!("{number}"));
    }

    fn on_suspicion(&self, _: &mut u32, _: usize, net: &mut Context<u32>) {
        net.assume(Role::Leader);
    }

    /// A suspicion ends the wait at once, so there are no setbacks.
    fn resilience(&self) -> Resilience {
        Resilience { quorum: Some(1), ..Resilience::NONE }
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(20 * self.period)
    }
}

fn registry() -> Registry {
    Registry::default().with::<Elect<Naive>>().with::<Elect<Ticker>>()
}

fn sample_naive(options: &str) -> Results {
    sample_from(&registry(), &format!("naive {options}"))
}

fn sample_ticker(options: &str) -> Results {
    sample_from(&registry(), &format!("ticker --n 3 --trials 5000 {options}"))
}

/// A number that the ticker's receiver got, and when.
#[derive(Debug, PartialEq)]
struct Receipt {
    time: f64,
    number: u32,
}

/// What the receiver gets in one trial of the ticker.
fn receipts(options: &str, trial: u64) -> Vec<Receipt> {
    let job = prepare(&registry(), &format!("ticker --n 3 {options}"));
    let mut receipts = Vec::new();
    watch(&job, trial, |time, event| {
        if let Event::Note(RECEIVER, note) = event
            && let Ok(number) = note.to_string().parse()
        {
            receipts.push(Receipt { time, number });
        }
    });
    receipts
}

/// The times at which the receiver gets its numbers under some faults, if every message takes one unit.
fn receipt_times(faults: &str) -> Vec<u32> {
    let receipts = receipts(&format!("--delay const:1 --faults {faults}"), 0);
    receipts.iter().map(|receipt| receipt.time as u32).collect()
}

#[test]
fn the_monitor_catches_the_wrong_election() {
    let line = sample_naive("--topology edges:1-0/0-2 --id-order ascending --delay exp:1 --trials 500");
    assert_eq!(line.violations(), 500);
    assert_eq!(sample_naive("--n 2 --crashed 1 --trials 9").violations(), 9, "a lone process elects nobody");
    sample_naive("--n 2 --trials 500").assert_sound();
}

#[test]
fn faults_do_what_they_say() {
    assert_eq!(receipt_times("none"), [11, 21, 31, 41, 51, 61, 71, 81, 91, 101]);
    assert_eq!(receipt_times("crash:0@25"), [11, 21]);
    assert_eq!(receipt_times("crash:1@20.5+restart@75"), [11, 81, 91, 101]);
    assert_eq!(receipt_times("partition:1@20.5+repair@70.5"), [11, 81, 91, 101]);
    assert_eq!(receipt_times("pause:1@15+resume@45")[..5], [11, 45, 45, 45, 51]);
    assert_eq!(receipt_times("pause:leader@15+resume@45")[..3], [11, 46, 56]);
    assert_eq!(receipt_times("crash:0@25+restart:0@27")[..4], [11, 21, 38, 48]);
}

#[test]
fn a_link_can_fail_alone_and_a_process_in_one_direction() {
    for silencing in ["cut:0-1", "cut:1-leader", "mute:0", "deafen:1"] {
        assert_eq!(receipt_times(&format!("{silencing}@20.5+repair@70.5")), [11, 81, 91, 101], "{silencing}");
    }
    for harmless in ["cut:1-2", "mute:1", "deafen:0"] {
        assert_eq!(receipt_times(&format!("{harmless}@20.5")), receipt_times("none"), "{harmless}");
    }
}

#[test]
fn a_message_that_arrives_as_a_pause_ends_overtakes_none_that_waited() {
    let receipts = receipts("--delay const:1 --faults pause:1@15+resume@41", 0);
    assert_eq!(receipts[1..4], [2, 3, 4].map(|number| Receipt { time: 41.0, number }));
}

/// The count is within five standard errors.
#[test]
fn a_follower_is_any_process_but_the_leader() {
    let mut receiver_crashes: u32 = 0;
    for trial in 0..400 {
        match receipts("--delay const:1 --faults crash:follower@25", trial).len() {
            2 => receiver_crashes += 1,
            // The watcher has crashed instead.
            10 => {}
            count => panic!("trial {trial} has {count} receipts"),
        }
    }
    assert!(receiver_crashes.abs_diff(200) < 50);
}

/// Each count is within five standard errors.
#[test]
fn messages_are_lost_and_repeated_at_their_rates() {
    // Each of 4,000 messages meets its fate with chance 1/4, so this is √(4000 · 1/4 · 3/4).
    const STANDARD_ERROR: f64 = 27.4;
    let total_receipts = |options| (0..400).map(|trial| receipts(options, trial).len() as f64).sum::<f64>();
    assert!((total_receipts("--loss 0.25") - 3000.0).abs() < 5.0 * STANDARD_ERROR);
    assert!((total_receipts("--duplication 0.25") - 5000.0).abs() < 5.0 * STANDARD_ERROR);
}

#[test]
fn only_reordering_links_reorder() {
    let is_always_in_order = |links: &str| {
        let options = format!("--delay lognormal:1/2 --links {links}");
        (0..300).all(|trial| receipts(&options, trial).is_sorted_by_key(|receipt| receipt.number))
    };
    assert!(is_always_in_order("fifo"));
    assert!(!is_always_in_order("reordering"));
}

#[test]
fn clocks_drift_within_their_bound() {
    let senders_rate = |trial| {
        // The tenth number leaves at 100 on the sender's clock, and takes one unit.
        let sent_at = receipts("--delay const:1 --drift 0.1", trial)[9].time - 1.0;
        100.0 / sent_at
    };
    let rates: Vec<f64> = (0..300).map(senders_rate).collect();
    assert!(rates.iter().all(|rate| (0.9..=1.1).contains(rate)));
    assert!(rates.iter().any(|&rate| rate < 0.91));
    assert!(rates.iter().any(|&rate| rate > 1.09));
}

#[test]
fn the_detector_suspects_the_dead_and_with_too_little_patience_the_living() {
    // The last heartbeat left a uniform part of a period before the crash, and took one delay.
    sample_ticker("--delay const:1 --heartbeat 4 --suspect-after 9 --faults crash:leader")
        .assert_sound()
        .assert_mean("failover", 8.0);
    assert!(sample_ticker("").assert_sound().rows.iter().all(|row| row.measure != "failover"));
    assert!(sample_ticker("--suspect-after 2.5").violations() > 4000);
}

#[test]
fn the_event_cap_censors_a_failover_but_not_the_wait_for_a_timed_fault() {
    assert_eq!(sample_ticker("--max-events 5 --faults crash:leader").row("failover").censored, 5000);
    sample_ticker("--max-events 200 --faults crash:leader@500").assert_sound();
}

#[test]
fn each_topology_has_its_links() {
    for (topology, expected) in [
        ("line", 9),
        ("star", 9),
        ("tree", 9),
        ("random-tree", 9),
        ("grid", 13),
        ("complete", 45),
        ("random --degree 4", 20),
    ] {
        let job = prepare(&registry(), &format!("naive --n 10 --topology {topology}"));
        let mut links = 0;
        watch(&job, 0, |_, event| {
            if let Event::Link { .. } = event {
                links += 1;
            }
        });
        assert_eq!(links, expected, "{topology}");
    }
}

#[test]
fn a_trial_that_cannot_end_is_censored_and_can_be_replayed() {
    let command = "chang-roberts --n 6 --loss 0.01 --trials 3000";
    let job = prepare(&selfstab::protocols::registry(), command);
    let censored_trials: Vec<u64> = (0..3000).filter(|&trial| watch(&job, trial, |_, _| {}).is_censored()).collect();

    let results = sample(command);
    let time = results.row("time");
    assert_eq!(time.censored, censored_trials.len() as u64);
    let replay = format!("selfstab trace chang-roberts --loss 0.01 --n 6 --seed 1 --trial {}", censored_trials[0]);
    assert_eq!(time.replay().unwrap(), replay);

    assert_eq!(sample("chang-roberts --n 50 --max-events 60 --trials 10").row("messages").censored, 10);
}

#[test]
fn each_link_can_have_a_delay_of_its_own() {
    let ring = "chang-roberts --link-delays edges:0-1=1/1-2=10/0-2=100 --starters 1 --links reordering --trials 4000";
    assert!((sample(&format!("{ring} --delay const:2")).mean("time") - 222.0).abs() < 1e-5);
    sample(&format!("{ring} --delay uniform:0.5/1.5")).assert_mean("time", 111.0);
    assert!(refusal("raft --link-delays edges:0-1=1/1-2=10").contains("no delay between 0 and 2"));
}

#[test]
fn bad_networks_are_refused_with_a_remedy() {
    for (options, remedy) in [
        ("--crashed 5", "use at most 4"),
        ("--loss 1", "use one such as 0.01"),
        ("--faults crush:1@5", "did you mean crash?"),
        ("--faults crash:5@1", "use at most 4"),
        ("--faults crash@1", "leader or process numbers"),
        ("--faults crash:1@9+restart@3", "sort them by time"),
        ("--faults cut:0-2", "no link between 0 and 2"),
        ("--faults cut:0/1", "a dash between its two ends"),
        ("--id-order ids:1/2/3/4/1", "the id 1 is there twice"),
        ("--id-order ids:1/2/3", "leave n out"),
        ("--starter-ids ids:7", "no live process has the id 7"),
        ("--faults crash:1@1e15", "use a shorter time"),
    ] {
        assert!(refusal(&format!("chang-roberts --n 5 {options}")).contains(remedy), "{options}");
    }
}
