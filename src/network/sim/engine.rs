//! Taking events from the queue, until one is for a process to handle.

use std::fmt::Debug;

use super::context::{Content, Context, Item};
use super::log::Logged;
use super::queue::{MAX_WAITING, Queue};
use super::world::{Health, News, SILENCE, Signal, World};
use crate::model::Trial;
use crate::network::Setup;

/// The events between two looks at the cancel flag and the caps.
const STRETCH: u64 = 256;

/// The mean delays that a fault without a time waits, unless the protocol says.
const USUAL_REST: u64 = 10;

/// What the current process is to handle.
pub(crate) enum Input<M> {
    Message(usize, M),
    Timer(usize),
    Restart,
    Link(usize, bool),
    Suspect(usize),
    /// Nothing, but there may be news for the monitor.
    Nothing,
}

/// Why there is no next event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// Nothing more happens, at least until the deadline.
    Quiet,
    /// The trial has met its cut or was cancelled, or its messages would fill the memory.
    Cut,
    /// The trial has had all its events. It can go on if it is allowed more.
    Cap,
}

impl Halt {
    /// Tells a trace why its trial was censored.
    pub fn explain(self, world: &mut World) {
        let reason = match self {
            Self::Quiet => "nothing is left to happen",
            Self::Cut if world.now <= world.cut => "too many messages are on their way",
            Self::Cut => "the cut is reached",
            Self::Cap => "the cap on events is reached, which --max-events raises",
        };
        world.log.add(world.now.min(world.cut), || Logged::Remark(reason.to_owned()));
    }
}

/// How much longer a trial may go on.
pub(crate) struct Allowance {
    /// The time after which nothing is of interest.
    pub deadline: u64,
    stretch: u64,
    events: u64,
}

impl Setup {
    /// The ticks that a fault without a time waits, given the protocol's `own` choice.
    pub(crate) fn rest(&self, own: Option<u64>) -> u64 {
        own.unwrap_or(USUAL_REST * self.delay.mean()).max(1)
    }
}

impl Allowance {
    /// Gives it its full number of events again.
    pub fn renew(&mut self, setup: &Setup) {
        self.events = setup.most_events;
    }
}

impl<M: Clone + Debug> Context<M> {
    /// The context in `slot`, made ready for a trial of a protocol that may need some ticks to come to `rest`.
    pub(crate) fn begin<'a>(
        slot: &'a mut Option<Self>,
        setup: &Setup,
        rest: Option<u64>,
        trial: &Trial<'_, ()>,
        watched: bool,
    ) -> (&'a mut Self, Allowance) {
        let new = || Self { world: World::new(setup, trial.rng.clone()), queue: Queue::default(), held: Vec::new() };
        let context = slot.get_or_insert_with(new);
        context.queue.clear();
        context.held.clear();
        context.reset(trial.rng.clone(), watched, setup.rest(rest));
        context.cut = trial.cut();
        context.flush();
        (context, Allowance { deadline: u64::MAX, stretch: 0, events: setup.most_events })
    }

    /// Moves on to the next event, and makes its process the current one.
    #[inline(always)]
    pub(crate) fn next(&mut self, allowance: &mut Allowance, trial: &Trial<'_, ()>) -> Result<Input<M>, Halt> {
        if allowance.stretch == 0 {
            if trial.must_stop(self.now) || self.queue.len() > MAX_WAITING {
                return Err(Halt::Cut);
            }
            allowance.stretch = allowance.events.min(STRETCH);
            allowance.events = allowance.events.checked_sub(allowance.stretch.max(1)).ok_or(Halt::Cap)?;
        }
        let (time, item) = self.queue.pop().filter(|(time, _)| *time <= allowance.deadline).ok_or(Halt::Quiet)?;
        allowance.stretch -= 1;
        (self.now, self.me) = (time, item.to as usize);
        match item.content {
            _ if time > self.cut => Err(Halt::Cut),
            Content::Message { from, message: Some(message) } if !self.troubled => {
                Ok(Input::Message(from as usize, message))
            }
            // On a large network these take long, and there may be many in one stretch.
            Content::Signal(Signal::Fault | Signal::Travel) if trial.must_stop(time) => Err(Halt::Cut),
            _ => Ok(self.sift(item)),
        }
    }

    #[inline(never)]
    fn sift(&mut self, item: Item<M>) -> Input<M> {
        let (me, now) = (self.me, self.now);
        let health = self.processes[me].health;
        match item.content {
            Content::Signal(Signal::Fault) => self.upset(World::strike),
            Content::Signal(Signal::Travel) => self.upset(World::travel),
            Content::Signal(Signal::Beat { watcher, stamp }) => self.beat(me, watcher as usize, stamp),
            Content::Message { from, ref message }
                if message.is_none()
                    || matches!(health, Health::Crashed | Health::Booting)
                    || !self.reaches(from as usize, me) =>
            {
                self.log.add(now, || Logged::Dropped { from: from as usize, to: me });
            }
            _ if health == Health::Paused => self.held.push(item),
            Content::Message { from, message } => {
                return message.map_or(Input::Nothing, |message| Input::Message(from as usize, message));
            }
            _ if health == Health::Crashed => {}
            Content::Signal(Signal::Pulse { from, stamp }) => self.pulse(me, from as usize, stamp),
            Content::Signal(Signal::Restart) => {
                self.processes[me].health = Health::Up;
                return Input::Restart;
            }
            Content::Signal(Signal::Link { peer, up }) => return Input::Link(peer as usize, up),
            Content::Signal(Signal::Timer { timer, stamp }) => match usize::from(timer) {
                timer if self.stamps[me][timer] != stamp => {}
                SILENCE => return self.stop_watching(me).map_or(Input::Nothing, Input::Suspect),
                timer => return Input::Timer(timer),
            },
        }
        self.flush();
        Input::Nothing
    }

    /// Changes the world, and then the events that are on their way.
    fn upset(&mut self, change: fn(&mut World)) {
        if self.seeks_order && self.is_in_order() {
            self.news.push(News::Order);
        }
        change(&mut self.world);
        let Self { world, queue, held } = self;
        let mut sever = |item: &mut Item<M>| {
            if let Content::Message { from, message } = &mut item.content
                && world.graph.port(*from as usize, item.to as usize).is_none()
            {
                *message = None;
            }
        };
        if world.setup.notices {
            queue.for_each(&mut sever);
            held.iter_mut().for_each(sever);
        }
        let mut released = 0;
        for item in held.extract_if(.., |item| world.processes[item.to as usize].health != Health::Paused) {
            queue.push(world.now, item);
            released += 1;
        }
        // What else is due at this very tick came later, so it goes behind them.
        for _ in 0..if released > 0 { queue.count_at(world.now) - released } else { 0 } {
            queue.pop().into_iter().for_each(|(time, item)| queue.push(time, item));
        }
    }
}
