//! Unusual things that a user's own protocol or sampler may do, none of which may give silently wrong results.

use std::sync::atomic::{AtomicUsize, Ordering};

use selfstab::model::{Cancel, Exact, Reach, Statistic};
use selfstab::prelude::*;
use selfstab::protocols::registry;
use selfstab::sampler::Sampler;

use crate::support::{Results, prepare, sample_from};

/// A protocol whose measures `m1`, `m2` and so on always have the values 1, 2 and so on.
/// It claims to know every quantile exactly, and gives its level as its value, but then leaves out the median.
struct Counter<const MEASURES: usize>;

impl<const MEASURES: usize> Protocol for Counter<MEASURES> {
    type Scratch = ();

    fn describe() -> Description {
        let size = Parameter::new("n", "size", Domain::Whole { least: 1, most: 9, odd: false });
        let measures = (1..=MEASURES).map(|number| Measure::new(&format!("m{number}"), "a count")).collect();
        Description { measures, ..Description::new("counter", "counts", size) }
    }

    fn new(_: &Point) -> Result<Self, InputError> {
        Ok(Self)
    }

    fn trial<O: Observer>(&self, (): &mut (), _: &mut Trial<'_, O>) -> Outcome {
        Outcome::each((1..=MEASURES as u64).map(|value| Some((value, false))))
    }

    fn reach(&self, _: usize, _: Statistic) -> Reach {
        Ok(0.0)
    }

    fn exact(&self, _: usize, statistics: &[Statistic], _: &Cancel) -> selfstab::Result<Vec<Exact>> {
        let value = |statistic: &Statistic| match statistic {
            Statistic::Quantile(level) => Some(level.to_f64()).filter(|&level| level != 0.5),
            _ => Some(1.0),
        };
        Ok(statistics.iter().filter_map(value).map(Exact::sure).collect())
    }
}

#[test]
fn every_measure_gets_its_row() {
    let results = sample_from(&Registry::default().with::<Counter<16>>(), "counter --n 1 --trials 10");
    assert_eq!(results.mean("m7"), 7.0);
    assert_eq!(results.mean("m16"), 16.0);
}

#[test]
#[should_panic(expected = "counter has 17 measures; keep at most 16")]
fn too_many_measures_are_refused() {
    let _ = Registry::default().with::<Counter<17>>();
}

#[test]
fn a_missing_exact_value_moves_no_other() {
    let results =
        sample_from(&Registry::default().with::<Counter<1>>(), "counter --n 1 --quantile 0.5,0.9 --trials 10");
    assert_eq!(results.row("m1").exact_digits(), Some(1.0));
    assert_eq!(results.row("m1:q0.5").exact_digits(), None);
    assert_eq!(results.row("m1:q0.9").exact_digits(), Some(0.9));
}

#[test]
fn a_block_of_any_size_has_hermans_law() {
    // All the trials go into a single block, which is far larger than any that the protocol asks for.
    const TRIALS: u64 = 150_000;
    for start in ["equilateral", "full", "random"] {
        let job = prepare(&registry(), &format!("herman --n 33 --start {start}"));
        let metadata = job.metadata(&Cancel::new()).unwrap();
        let kernel = job.model.tuned();
        let block_size = TRIALS as usize;
        let tallies = Sampler::default().sample(&*kernel, &job.streams(), block_size, TRIALS, &job.empty_tallies());
        let rows = metadata.rows(&job.point, &job.sampling, Some(&tallies.unwrap()));
        assert_eq!(rows[0].trials, TRIALS);
        let exact = rows[0].exact_digits().unwrap();
        Results { rows }.assert_mean("time", exact);
    }
}

/// The highest number that a protocol's own timer can have.
const LAST_TIMER: usize = 3;

/// A site enters one mean delay after it asks, when its last timer fires.
struct Delayed {
    mean_delay: u64,
}

impl Exclusion for Delayed {
    const NAME: &str = "delayed";
    const SUMMARY: &str = "a lone site that waits before it enters";
    const NEEDS: Needs = Needs::on(Shape::Complete);

    type State = ();
    type Message = ();

    fn declare(description: &mut Description) {
        description.stream_revision = revised_above_two;
    }

    fn new(_: &Point, setup: &Setup) -> Result<Self, InputError> {
        Ok(Self { mean_delay: setup.delay.mean() })
    }

    fn boot(&self, (): &mut (), _: bool, _: &mut Context<()>) {}

    fn request(&self, (): &mut (), net: &mut Context<()>) {
        net.set_timer(LAST_TIMER, self.mean_delay);
    }

    fn release(&self, (): &mut (), _: &mut Context<()>) {}

    fn receive(&self, (): &mut (), _: usize, (): (), _: &mut Context<()>) {}

    fn on_timer(&self, (): &mut (), timer: usize, net: &mut Context<()>) {
        assert_eq!(timer, LAST_TIMER);
        net.enter_critical_section();
    }
}

#[test]
fn a_site_has_all_four_timers_to_itself() {
    let registry = Registry::default().with::<Exclude<Delayed>>();
    let results = sample_from(&registry, "delayed --n 2 --crashed 1 --delay const:1 --cs-time 0.5 --trials 10");
    assert_eq!(results.mean("response_time"), 1.5);
}

/// The revision of a protocol whose rules have changed ten times, but only for more than two processes.
fn revised_above_two(point: &Point) -> u32 {
    if point.n() > 2 { 10 } else { 0 }
}

/// An election in which nothing happens, but which has a `stream_revision` of its own.
struct Revised;

impl Election for Revised {
    const NAME: &str = "revised";
    const SUMMARY: &str = "does nothing";
    const NEEDS: Needs = Needs::on(Shape::Ring);

    type State = ();
    type Message = ();

    fn declare(description: &mut Description) {
        description.stream_revision = revised_above_two;
    }

    fn new(_: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self)
    }

    fn start(&self, (): &mut (), _: &mut Context<()>) {}

    fn receive(&self, (): &mut (), _: usize, (): (), _: &mut Context<()>) {}
}

#[test]
fn a_protocols_own_stream_revision_adds_to_the_simulators() {
    let registry = Registry::default().with::<Elect<Revised>>().with::<Exclude<Delayed>>();
    let version = |command: String| prepare(&registry, &command).point.stream_version();
    for protocol in ["revised", "delayed"] {
        assert_eq!(version(format!("{protocol} --n 2")), 1);
        assert_eq!(version(format!("{protocol} --n 3")), 11);
        // The simulator's own revision is 1 where there are faults.
        assert_eq!(version(format!("{protocol} --n 2 --faults crash:0@1")), 2);
        assert_eq!(version(format!("{protocol} --n 3 --faults crash:0@1")), 12);
    }
}

/// A protocol on a ring of eight that asks for the diameter before and after one link fails.
struct Surveyor;

impl Election for Surveyor {
    const NAME: &str = "surveyor";
    const SUMMARY: &str = "asks for the diameter";
    const NEEDS: Needs = Needs::on(Shape::Changing);

    type State = ();
    type Message = ();

    fn new(_: &Point, _: &Setup) -> Result<Self, InputError> {
        Ok(Self)
    }

    fn start(&self, (): &mut (), net: &mut Context<()>) {
        assert_eq!(net.diameter(), 4);
    }

    fn receive(&self, (): &mut (), _: usize, (): (), _: &mut Context<()>) {}

    fn on_link_change(&self, (): &mut (), _: usize, _: bool, net: &mut Context<()>) {
        assert_eq!(net.diameter(), 7);
        LINK_CHANGES.fetch_add(1, Ordering::Relaxed);
    }
}

static LINK_CHANGES: AtomicUsize = AtomicUsize::new(0);

#[test]
fn the_diameter_follows_the_links_that_work() {
    let registry = Registry::default().with::<Elect<Surveyor>>();
    sample_from(&registry, "surveyor --n 8 --topology ring --faults cut:0-1@5 --trials 3");
    // Both ends of the link hear of it in each trial.
    assert_eq!(LINK_CHANGES.load(Ordering::Relaxed), 6);
}
