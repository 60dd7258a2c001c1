//! The network's own behaviour, seen through small protocols that are made for the purpose.

use selfstab::InputError;
use selfstab::model::{Event, Point, Registry, Role};
use selfstab::network::{Context, Elect, Election, Needs, Resilience, Safety, Setup, Shape};

use crate::support::{prepare, refusal, sample, sample_from, watch};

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

/// Process 0 sends process 1 a number every ten mean delays, ten times, and leads. Process 2 watches it.
struct Ticker(u64);

impl Election for Ticker {
    const NAME: &str = "ticker";
    const SUMMARY: &str = "counts to ten";
    const NEEDS: Needs = Needs::on(Shape::Complete).with_detector().with_failover();
    type State = u32;
    type Message = u32;

    fn new(_: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self(10 * setup.delay.mean()))
    }

    fn start(&self, _: &mut u32, net: &mut Context<u32>) {
        match net.me() {
            0 => {
                net.assume(Role::Leader);
                net.set_timer(0, 5 * self.0);
                net.set_timer(0, self.0);
            }
            2 => net.watch(Some(0)),
            _ => {}
        }
    }

    fn on_timer(&self, count: &mut u32, _: usize, net: &mut Context<u32>) {
        *count += 1;
        net.send(1, *count);
        if *count < 10 {
            net.set_timer(0, self.0);
        }
    }

    fn receive(&self, _: &mut u32, _: usize, count: u32, net: &mut Context<u32>) {
        net.note(format_args!("{count}"));
    }

    fn suspect(&self, _: &mut u32, _: usize, net: &mut Context<u32>) {
        net.assume(Role::Leader);
    }

    /// A suspicion ends the wait at once, so there are no setbacks.
    fn resilience(&self) -> Resilience {
        Resilience { quorum: Some(1), ..Resilience::NONE }
    }

    fn quiet_period(&self) -> Option<u64> {
        Some(20 * self.0)
    }
}

fn registry() -> Registry {
    Registry::default().with::<Elect<Naive>>().with::<Elect<Ticker>>()
}

/// When process 1 gets each number.
fn receipts(options: &str, trial: u64) -> Vec<(f64, u32)> {
    let mut all = Vec::new();
    watch(&prepare(&registry(), &format!("ticker --n 3 {options}")), trial, |time, event| {
        if let Event::Note(1, note) = event {
            all.extend(note.to_string().parse().map(|count| (time, count)));
        }
    });
    all
}

#[test]
fn the_monitor_catches_the_wrong_election() {
    let results =
        sample_from(&registry(), "naive --topology edges:1-0/0-2 --id-order ascending --delay exp:1 --trials 500");
    assert_eq!(results.violations(), 500);
    assert_eq!(
        sample_from(&registry(), "naive --n 2 --crashed 1 --trials 9").violations(),
        9,
        "a lone process elects nobody"
    );
    sample_from(&registry(), "naive --n 2 --trials 500").assert_sound();
}

#[test]
fn faults_do_what_they_say() {
    let times = |faults: &str| {
        Vec::from_iter(receipts(&format!("--delay const:1 --faults {faults}"), 0).iter().map(|r| r.0 as u32))
    };
    assert_eq!(times("none"), [11, 21, 31, 41, 51, 61, 71, 81, 91, 101]);
    assert_eq!(times("crash:0@25"), [11, 21]);
    assert_eq!(times("crash:1@20.5+restart@75"), [11, 81, 91, 101]);
    assert_eq!(times("partition:1@20.5+repair@70.5"), [11, 81, 91, 101]);
    assert_eq!(times("pause:1@15+resume@45")[..5], [11, 45, 45, 45, 51]);
    assert_eq!(times("pause:leader@15+resume@45")[..3], [11, 46, 56]);
    assert_eq!(times("crash:0@25+restart:0@27")[..4], [11, 21, 38, 48]);
}

#[test]
fn a_message_that_arrives_as_a_pause_ends_overtakes_none_that_waited() {
    assert_eq!(receipts("--delay const:1 --faults pause:1@15+resume@41", 0)[1..4], [(41.0, 2), (41.0, 3), (41.0, 4)]);
}

/// Each count is within five standard errors.
#[test]
fn messages_are_lost_and_repeated_at_their_rates() {
    let count = |options| (0..400).map(|trial| receipts(options, trial).len() as f64).sum::<f64>();
    assert!((count("--loss 0.25") - 3000.0).abs() < 5.0 * 27.4);
    assert!((count("--duplication 0.25") - 5000.0).abs() < 5.0 * 27.4);
}

#[test]
fn only_reordering_links_reorder() {
    let ordered = |links: &str| {
        (0..300)
            .all(|trial| receipts(&format!("--delay lognormal:1/2 --links {links}"), trial).is_sorted_by_key(|r| r.1))
    };
    assert!(ordered("fifo") && !ordered("reordering"));
}

#[test]
fn clocks_drift_within_their_bound() {
    let rates: Vec<f64> =
        (0..300).map(|trial| 100.0 / (receipts("--delay const:1 --drift 0.1", trial)[9].0 - 1.0)).collect();
    assert!(rates.iter().all(|rate| (0.9..=1.1).contains(rate)));
    assert!(rates.iter().any(|&rate| rate < 0.91) && rates.iter().any(|&rate| rate > 1.09));
}

#[test]
fn the_detector_suspects_the_dead_and_with_too_little_patience_the_living() {
    let run = |options: &str| sample_from(&registry(), &format!("ticker --n 3 --trials 5000 {options}"));
    // The last heartbeat left a uniform part of a period before the crash, and took one delay.
    run("--delay const:1 --heartbeat 4 --suspect-after 9 --faults crash:leader")
        .assert_sound()
        .assert_mean("failover", 8.0);
    assert!(run("").assert_sound().rows.iter().all(|row| row.measure != "failover"));
    assert_eq!(run("--max-events 5 --faults crash:leader").row("failover").censored, 5000);
    run("--max-events 200 --faults crash:leader@500").assert_sound();
    assert!(run("--suspect-after 2.5").violations() > 4000);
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
        let mut links = 0;
        let work = prepare(&registry(), &format!("naive --n 10 --topology {topology}"));
        watch(&work, 0, |_, event| links += usize::from(matches!(event, Event::Link { .. })));
        assert_eq!(links, expected, "{topology}");
    }
}

#[test]
fn a_trial_that_cannot_end_is_censored_and_can_be_replayed() {
    let command = "chang-roberts --n 6 --loss 0.01 --trials 3000";
    let results = sample(command);
    let (row, work) = (results.row("time"), prepare(&selfstab::protocols::registry(), command));
    let first = (0..).find(|&trial| watch(&work, trial, |_, _| {}).is_censored()).unwrap();
    assert_eq!(
        row.replay().unwrap(),
        format!("selfstab trace chang-roberts --loss 0.01 --n 6 --seed 1 --trial {first}")
    );
    assert_eq!(row.censored, (0..3000).filter(|&trial| watch(&work, trial, |_, _| {}).is_censored()).count() as u64);
    assert_eq!(sample("chang-roberts --n 50 --max-events 60 --trials 10").row("messages").censored, 10);
}

#[test]
fn a_link_can_fail_alone_and_a_process_in_one_direction() {
    let times = |faults: &str| {
        Vec::from_iter(receipts(&format!("--delay const:1 --faults {faults}"), 0).iter().map(|r| r.0 as u32))
    };
    for silencing in ["cut:0-1", "cut:1-leader", "mute:0", "deafen:1"] {
        assert_eq!(times(&format!("{silencing}@20.5+repair@70.5")), [11, 81, 91, 101], "{silencing}");
    }
    for harmless in ["cut:1-2", "mute:1", "deafen:0"] {
        assert_eq!(times(&format!("{harmless}@20.5")), times("none"), "{harmless}");
    }
}

/// The count is within five standard errors.
#[test]
fn a_follower_is_any_process_but_the_leader() {
    let counts =
        Vec::from_iter((0..400).map(|trial| receipts("--delay const:1 --faults crash:follower@25", trial).len()));
    assert!(counts.iter().all(|count| [2, 10].contains(count)));
    assert!(counts.iter().filter(|&&count| count == 2).count().abs_diff(200) < 50);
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
