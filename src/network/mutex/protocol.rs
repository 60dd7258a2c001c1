//! Mutual exclusion as handlers, and running it under a workload.

use std::fmt::Debug;

use super::entry_stats::Books;
use super::workload::{Load, MESSAGES, RESPONSE_TIME, Workload, any_site};
use crate::error::InputError;
use crate::model::{Description, Number, Observer, Outcome, Point, Protocol, Role, Trial};
use crate::network::config::resilience::Span;
use crate::network::sim::engine::{Halt, Input};
use crate::network::sim::log::{Logged, Show, watched};
use crate::network::sim::world::{News, WORKLOAD};
use crate::network::{Context, Needs, Resilience, Setup};

/// A mutual exclusion algorithm, as the handlers of one site. Register it as [`Exclude`].
///
/// A site's [role](super::World::role) is waiting from its request, inside from when it calls [`enter`](super::World::enter),
/// and passive again when it leaves.
pub trait Exclusion: Sized + Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it is, in a line.
    const SUMMARY: &'static str;
    /// What it asks of the network. Sites have timers, and their numbers serve as ids.
    const NEEDS: Needs;

    /// The variables of one site.
    type State: Default + Send;
    /// What sites send. A trace shows its `Debug` form.
    type Message: Clone + Debug + Send;

    /// Adds its own parameters and claims to the declaration.
    fn declare(_description: &mut Description) {}

    /// Reads and checks its own parameters.
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError>;

    /// Gives a site its first state, at the start or when it has `restarted` after a crash, with no token.
    fn boot(&self, state: &mut Self::State, restarted: bool, net: &mut Context<Self::Message>);

    /// Runs when the site wants the critical section.
    fn request(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when it has left.
    fn release(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when a message arrives.
    fn receive(&self, state: &mut Self::State, from: usize, message: Self::Message, net: &mut Context<Self::Message>);

    /// Runs when a [timer](Context::set_timer) rings.
    fn on_timer(&self, _state: &mut Self::State, _timer: usize, _net: &mut Context<Self::Message>) {}

    /// At low load a request follows the last exit by one to two of these, in ticks. By default it is four longest delays.
    fn quiet_period(&self) -> Option<u64> {
        None
    }

    /// The troubles that cannot stall it. Under any other, a mean gets no upper limit, since a rare trial may never end.
    fn resilience(&self) -> Resilience {
        Resilience::NONE
    }

    /// Whether a site can enter again and again before it hears of a request, so that trials must be longer.
    fn reenters(&self) -> bool {
        false
    }

    /// Whether the rules leave a measure only one possible value, though delays or requests are random.
    fn is_certain(&self, _measure: &str) -> bool {
        false
    }
}

/// An [`Exclusion`] as a protocol.
pub struct Exclude<E> {
    exclusion: E,
    setup: Setup,
    workload: Workload,
}

/// The working memory of mutual exclusion at one point.
pub struct Sites<E: Exclusion> {
    context: Option<Context<E::Message>>,
    states: Vec<E::State>,
    books: Books,
}

impl<E: Exclusion> Default for Sites<E> {
    fn default() -> Self {
        Self { context: None, states: Vec::new(), books: Books::default() }
    }
}

/// One trial under way.
struct Run<'a, E: Exclusion> {
    protocol: &'a Exclude<E>,
    net: &'a mut Context<E::Message>,
    states: &'a mut [E::State],
    books: &'a mut Books,
    /// At low load, the site whose turn it is.
    turn: Option<usize>,
}

impl<E: Exclusion> Run<'_, E> {
    /// Plans the next request, now that the current site is idle.
    fn idle(&mut self) {
        match self.protocol.workload.pause(self.net) {
            Some(ticks) => self.net.schedule_timer(WORKLOAD, ticks),
            None if self.turn.is_some() => {}
            None => {
                self.turn = any_site(self.net);
                let Some(site) = self.turn else { return };
                let rest = self.net.rest;
                let (me, ticks) = (self.net.me, self.net.between(rest, 2 * rest - 1));
                self.net.me = site;
                self.net.schedule_timer(WORKLOAD, ticks);
                self.net.me = me;
            }
        }
    }

    /// Makes the current site leave if it is inside, and else ask. Returns whether the trial has come nearer to its end.
    fn work(&mut self) -> bool {
        let (Exclude { exclusion, workload, .. }, site) = (self.protocol, self.net.me);
        if self.net.role() == Role::Inside {
            let advanced = self.books.exit(site, workload, self.net);
            self.net.assume(Role::Passive);
            exclusion.release(&mut self.states[site], self.net);
            self.turn = None;
            self.idle();
            return advanced;
        }
        if !self.books.is_closed() {
            self.books.ask(site, self.net.now);
            self.net.assume(Role::Waiting);
            exclusion.request(&mut self.states[site], self.net);
        }
        false
    }

    fn read_news(&mut self) {
        for index in 0..self.net.news.len() {
            match self.net.news[index] {
                News::Role { role: Role::Inside, .. } => {
                    if self.net.leaders > 1 {
                        self.net.violate("two sites are in the critical section at once");
                    }
                    self.books.enter(self.net.now);
                    self.net.schedule_timer(WORKLOAD, self.protocol.workload.stay);
                }
                News::Upset { .. } => {
                    self.books.upset();
                    (0..self.net.n())
                        .filter(|&site| !self.net.is_up(site))
                        .for_each(|site| _ = self.books.forget(site));
                    if self.turn.take_if(|site| !self.net.is_up(*site)).is_some() {
                        self.idle();
                    }
                }
                _ => {}
            }
        }
        self.net.news.clear();
        if self.books.has_opened() || !self.net.setup.defers_faults {
            self.net.wake_timeline();
        }
        self.net.flush();
    }
}

impl<E: Exclusion> Exclude<E> {
    const NEEDS: Needs = E::NEEDS.anonymous().all_starting().with_timers();

    /// The declaration as the algorithm itself leaves it.
    fn own_description() -> Description {
        let mut description = Description::new(E::NAME, E::SUMMARY, Self::NEEDS.size());
        description.measures = Workload::measures();
        E::declare(&mut description);
        description
    }

    fn rest(&self) -> u64 {
        self.exclusion.quiet_period().unwrap_or(4 * self.setup.delay.longest())
    }

    fn run(&self, sites: &mut Sites<E>, trial: &Trial<'_, ()>, mut show: Show<'_>) -> Outcome {
        let (Sites { context, states, books }, exclusion) = (sites, &self.exclusion);
        let (net, mut allowance) = Context::begin(context, &self.setup, Some(self.rest()), trial, show.is_some());
        states.resize_with(self.setup.n, E::State::default);
        books.reset(net);
        let mut run = Run { protocol: self, net, states, books, turn: None };
        for process in 0..run.states.len() {
            run.net.me = process;
            if run.net.is_up(process) {
                exclusion.boot(&mut run.states[process], false, run.net);
                (process >= self.setup.first_site).then(|| run.idle());
            } else {
                // If it is restarted, it must not find what it had stored in the trial before.
                run.states[process] = E::State::default();
            }
        }
        let halt = loop {
            if !run.net.news.is_empty() {
                run.read_news();
                if run.books.is_closed() && run.books.pending == 0 {
                    break Halt::Quiet;
                }
            }
            if let Some(show) = &mut show {
                show(run.net);
            }
            let (input, net) = (run.net.next(&mut allowance, trial), &mut *run.net);
            match input {
                Ok(Input::Message(from, message)) => exclusion.receive(&mut run.states[net.me], from, message, net),
                Ok(Input::Timer(WORKLOAD)) => _ = run.work().then(|| allowance.renew(&self.setup)),
                Ok(Input::Timer(timer)) => exclusion.on_timer(&mut run.states[net.me], timer, net),
                Ok(Input::Restart) => {
                    exclusion.boot(&mut run.states[net.me], true, net);
                    (net.me >= self.setup.first_site).then(|| run.idle());
                }
                Ok(_) => {}
                // Some site may be starving behind the others' entries, which shows once they stop asking.
                Err(Halt::Cap) if !run.books.is_closed() => {
                    run.books.abandon();
                    allowance.renew(&self.setup);
                }
                Err(halt) => break halt,
            }
        };
        let is_stalled = halt == Halt::Quiet && run.books.pending > 0;
        // Of an average over entries that did not all happen, nothing is known but that it is not negative.
        let unknown =
            [true, true, self.workload.load != Load::Low, self.workload.load != Load::Low].map(|has| has.then_some(0));
        let values = run.books.values(&self.workload).filter(|_| halt == Halt::Quiet && !is_stalled);
        if is_stalled {
            let now = run.net.now;
            run.net.log.add(now, || Logged::Remark("a request is never served".to_owned()));
        } else if values.is_none() {
            if run.books.is_closed() { Halt::Cap } else { halt }.explain(run.net);
        }
        show.into_iter().for_each(|show| show(run.net));
        Outcome::settled(values.unwrap_or(unknown))
            .censored_if(values.is_none())
            .violated_if(run.net.violation.is_some())
    }
}

impl<E: Exclusion> Protocol for Exclude<E> {
    type Scratch = Sites<E>;

    fn describe() -> Description {
        let mut description = Self::own_description();
        // The simulator decides how a fault is measured, so its own version of that counts too.
        description.stream_revision =
            |point| (Self::own_description().stream_revision)(point) + u32::from(!point.is("faults", "none"));
        description.parameters.extend(Workload::parameters().into_iter().chain(Self::NEEDS.parameters()));
        description
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        let mut setup = Setup::new(point, Self::NEEDS)?;
        let exclusion = E::new(point, &setup)?;
        let workload = Workload::new(point, &setup, exclusion.reenters())?;
        setup.most_events += point.get("max-events").map_or(workload.idle_events(&setup), |_| 0);
        setup.defers_faults = setup.faults.first().is_some_and(|(_, time)| time.is_none());
        Ok(Self { exclusion, workload, setup })
    }

    fn trial<O: Observer>(&self, sites: &mut Sites<E>, trial: &mut Trial<'_, O>) -> Outcome {
        watched(trial, |trial, show| self.run(sites, trial, show))
    }

    fn block_size(&self) -> usize {
        (20_000 / self.workload.length() / self.setup.n as u64) as usize
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        self.workload.ticks_per_unit(index, &self.setup)
    }

    fn is_certain(&self, index: usize) -> bool {
        self.workload.load == Load::High && self.setup.leaves_nothing_to_chance()
            || self.exclusion.is_certain(&Workload::measures()[index].name)
    }

    fn tail_scale(&self, index: usize) -> f64 {
        let setback = self.setup.rare_delay(self.exclusion.resilience(), Span::WholeTrial, self.rest());
        let sites = self.setup.n as f64;
        let entries = self.workload.entries as f64;
        let long_delay = self.setup.delay.tail_scale() / self.workload.length() as f64;
        match index {
            _ if setback.is_infinite() => setback,
            // Recovering sends a message for each site, and these ticks count the messages of all the entries.
            MESSAGES if setback > 0.0 => sites * self.workload.fineness as f64,
            MESSAGES => 0.0,
            // Every site may be waiting meanwhile.
            RESPONSE_TIME => long_delay + setback * sites / entries,
            _ => long_delay + setback / entries,
        }
    }

    fn is_monitored(&self) -> bool {
        true
    }
}
