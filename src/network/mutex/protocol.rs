//! An [`Exclusion`] under a workload, as a [`Protocol`].

use super::driver::Driver;
use super::entry_stats::EntryStats;
use super::handlers::Exclusion;
use super::measures::Quantity;
use super::workload::{Load, Workload};
use crate::error::InputError;
use crate::model::{Description, Number, Observer, Outcome, Point, Protocol, Trial};
use crate::network::config::needs::Needs;
use crate::network::config::options::Options;
use crate::network::config::rare_trials::{Span, max_extra_ticks};
use crate::network::config::setup::Setup;
use crate::network::sim::context::Context;
use crate::network::sim::engine::Budget;
use crate::network::sim::log::{LogReader, with_log_reader};

/// The longest delays that an algorithm takes to come to rest, unless it has a quiet period of its own.
const DEFAULT_QUIET_DELAYS: u64 = 4;

/// A block takes about a millisecond if its entries times the number of processes come to this.
const WORK_PER_BLOCK: u64 = 20_000;

/// An [`Exclusion`] as a protocol. Add `Exclude<MyAlgorithm>` to a [`Registry`](crate::model::Registry).
pub struct Exclude<E> {
    exclusion: E,
    setup: Setup,
    workload: Workload,
}

/// The working memory of mutual exclusion at one point.
pub struct ExclusionScratch<E: Exclusion> {
    /// It is built for the first trial.
    context: Option<Context<E::Message>>,
    states: Vec<E::State>,
    stats: EntryStats,
}

impl<E: Exclusion> Default for ExclusionScratch<E> {
    fn default() -> Self {
        Self { context: None, states: Vec::new(), stats: EntryStats::default() }
    }
}

impl<E: Exclusion> Exclude<E> {
    /// The workload needs timers, and it alone decides when a site first acts.
    const NEEDS: Needs = E::NEEDS.anonymous().all_starting().with_timers();

    /// The declaration as the algorithm itself leaves it.
    fn own_description() -> Description {
        let mut description = Description::new(E::NAME, E::SUMMARY, Self::NEEDS.size_parameter());
        description.requirement = Self::NEEDS.requirement();
        description.measures = Quantity::ALL.map(Quantity::measure).into();
        E::declare(&mut description);
        description
    }

    /// The algorithm's own revision of a point's samples, plus the simulator's.
    fn stream_revision(point: &Point) -> u32 {
        // A function pointer can capture nothing, so the algorithm is asked for its own again.
        let own_revision = (Self::own_description().stream_revision)(point);
        // The simulator decides how a fault is measured, so its own version of that counts too.
        let simulator_revision = u32::from(!Options::at(point).faults().is_empty());
        own_revision + simulator_revision
    }

    /// The ticks that the algorithm takes to come to rest.
    fn quiet_period(&self) -> u64 {
        self.exclusion.quiet_period().unwrap_or(DEFAULT_QUIET_DELAYS * self.setup.delay.longest()).max(1)
    }

    fn run_trial(&self, scratch: &mut ExclusionScratch<E>, trial: &Trial<'_, ()>, reader: LogReader<'_>) -> Outcome {
        let quiet_period = self.quiet_period();
        scratch.states.resize_with(self.setup.n, E::State::default);
        let driver = Driver {
            exclusion: &self.exclusion,
            workload: &self.workload,
            quiet_period,
            net: Context::begin_trial(&mut scratch.context, &self.setup, quiet_period, trial, reader.is_some()),
            states: &mut scratch.states,
            stats: &mut scratch.stats,
            budget: Budget::new(&self.setup),
            turn: None,
        };
        driver.run(trial, reader)
    }
}

impl<E: Exclusion> Protocol for Exclude<E> {
    type Scratch = ExclusionScratch<E>;

    fn describe() -> Description {
        let mut description = Self::own_description();
        description.parameters.extend(Workload::parameters());
        description.parameters.extend(Self::NEEDS.parameters());
        description.define("T", "the delay of a message");
        description.define("E", "the time in the critical section");
        description.stream_revision = Self::stream_revision;
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let mut setup = Setup::new(point, Self::NEEDS)?;
        let exclusion = E::new(point, &setup)?;
        let workload = Workload::new(point, &setup, exclusion.reenters())?;
        if Options::at(point).event_cap().is_none() {
            setup.max_events += workload.idle_events(&setup);
        }
        // A first fault that has no time of its own comes after the warm-up.
        setup.defers_faults = setup.faults.first().is_some_and(|first| first.ticks.is_none());
        Ok(Self { exclusion, setup, workload })
    }

    fn trial<O: Observer>(&self, scratch: &mut ExclusionScratch<E>, trial: &mut Trial<'_, O>) -> Outcome {
        with_log_reader(trial, |trial, reader| self.run_trial(scratch, trial, reader))
    }

    fn block_size(&self) -> usize {
        (WORK_PER_BLOCK / self.workload.total_entries() / self.setup.n as u64) as usize
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        if Quantity::ALL[index] == Quantity::Messages {
            [Number::whole(self.workload.measured_entries), Number::whole(self.workload.message_resolution)]
        } else {
            self.setup.delay.ticks_per_unit()
        }
    }

    fn is_certain(&self, index: usize) -> bool {
        let is_every_trial_alike = self.workload.load == Load::High && self.setup.is_deterministic();
        is_every_trial_alike || self.exclusion.is_certain(&Quantity::ALL[index].measure().name)
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let stall = max_extra_ticks(&self.setup, self.exclusion.resilience(), Span::WholeTrial, self.quiet_period());
        if stall.is_infinite() {
            return f64::INFINITY;
        }
        // Each measure is a mean over the entries, which share the cost of one stall or one long delay.
        let sites = self.setup.n as f64;
        let entries = self.workload.measured_entries as f64;
        let long_delay = self.setup.delay.tail_scale() / self.workload.total_entries() as f64;
        match Quantity::ALL[index] {
            // Recovering sends a message for each site, and these ticks count the messages of all the entries.
            Quantity::Messages if stall > 0.0 => sites * self.workload.message_resolution as f64,
            Quantity::Messages => 0.0,
            // Every site may be waiting meanwhile.
            Quantity::ResponseTime => long_delay + stall * sites / entries,
            Quantity::SyncDelay | Quantity::Throughput => long_delay + stall / entries,
        }
    }

    fn is_monitored(&self) -> bool {
        true
    }
}
