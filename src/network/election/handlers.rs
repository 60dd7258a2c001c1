//! The trait that a leader election implements.

use std::fmt::Debug;

use super::monitor::Safety;
use crate::error::InputError;
use crate::model::{Description, Exact, Point, Statistic};
use crate::network::config::needs::Needs;
use crate::network::config::resilience::Resilience;
use crate::network::config::setup::Setup;
use crate::network::sim::context::Context;
use crate::network::sim::world::World;

/// A leader election, as the handlers of one process. Register it as [`Elect`](crate::network::Elect).
///
/// The implementing type holds the protocol's settings at one point, and all processes share it. Each process has its
/// own [`State`](Self::State). A handler changes that state, and acts through a [`Context`], which is called `net`
/// here.
/// Only [`new`](Self::new), [`start`](Self::start) and [`receive`](Self::receive) must be written.
///
/// # A trial
///
/// 1. Every live process [boots](Self::boot), and then the starters [start](Self::start), all at time 0.
/// 2. The simulator calls one handler for each event, in the order of time. A handler takes no time.
/// 3. A process says that it has won with [`net.assume(Role::Leader)`](World::assume). That fixes the measures `time`
///    and `messages`, unless its [`safety`](Self::safety) is only eventual.
/// 4. The trial goes on until nothing is left to happen, so that the monitor sees any second leader. A protocol whose
///    timers never stop must give a [`quiet_period`](Self::quiet_period) instead.
///
/// The network's options, such as `--delay`, `--loss` and `--faults`, come with [`NEEDS`](Self::NEEDS). They may break
/// the protocol's assumptions, so a handler must not panic on a message that is late, repeated or unexpected.
///
/// Times are whole numbers of ticks. Base a timeout on [`Setup::delay`], or read one from a parameter with
/// [`Setup::parameter_ticks`].
///
/// # Example
///
/// On a ring, each process sends its id and passes on only greater ones. The one whose id comes back has won.
///
/// ```
/// use selfstab::prelude::*;
/// use selfstab::sweep::Job;
///
/// struct GreatestId;
///
/// impl Election for GreatestId {
///     const NAME: &str = "greatest-id";
///     const SUMMARY: &str = "only the greatest id goes all round the ring";
///     const NEEDS: Needs = Needs::on(Shape::Ring).all_starting();
///
///     type State = ();
///     type Message = u32;
///
///     fn new(_point: &Point, _setup: &Setup) -> Result<Self, InputError> {
///         Ok(Self)
///     }
///
///     fn start(&self, _state: &mut (), net: &mut Context<u32>) {
///         net.assume(Role::Candidate);
///         net.send_to_successor(net.id());
///     }
///
///     fn receive(&self, _state: &mut (), _from: usize, id: u32, net: &mut Context<u32>) {
///         if id > net.id() {
///             net.assume(Role::Passive);
///             net.send_to_successor(id);
///         } else if id == net.id() {
///             net.assume(Role::Leader);
///         }
///     }
///
///     fn resilience(&self) -> Resilience {
///         Resilience::ANY_DELIVERY
///     }
/// }
///
/// let registry = Registry::default().with::<Elect<GreatestId>>();
/// let jobs = Job::parse(&registry, "greatest-id --n 8 --delay const:1 --trials 100")?;
/// let rows = jobs[0].run(&Default::default())?;
///
/// // The winner's id takes one lap, and there is never a second leader.
/// let time = &rows[0];
/// assert_eq!(time.mean(), Some(8.0));
/// assert_eq!(time.violations, Some(0));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub trait Election: Sized + Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it is, in a line.
    const SUMMARY: &'static str;
    /// What it asks of the network.
    const NEEDS: Needs;
    /// The name of the number that [`shown_value`](Self::shown_value) gives, such as "term", if it gives one.
    const SHOWN_VALUE: Option<&'static str> = None;

    /// The variables of one process.
    type State: Default + Send;
    /// What processes send. A trace shows its `Debug` form.
    type Message: Clone + Debug + Send;

    /// Adds its own parameters, claims and up to three [measures](Self::own_measures) to the declaration.
    ///
    /// The declaration has the size and the standard measures already. The network's parameters are added afterwards.
    fn declare(_description: &mut Description) {}

    /// Reads and checks its own parameters at one point. `setup` is the network there.
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError>;

    /// Gives a process its first state, at the start and by default after a crash.
    ///
    /// `state` may be left over from an earlier trial. Clearing its buffers, rather than dropping them, saves
    /// allocations.
    fn boot(&self, state: &mut Self::State, _net: &mut Context<Self::Message>) {
        *state = Self::State::default();
    }

    /// Runs at time 0 in each starter, after all have booted. Any other process first acts when a message wakes it.
    fn start(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when a message arrives. `from` is the sender's number, not its id.
    fn receive(&self, state: &mut Self::State, from: usize, message: Self::Message, net: &mut Context<Self::Message>);

    /// Runs when a [timer](Context::set_timer) fires.
    fn on_timer(&self, _state: &mut Self::State, _timer: usize, _net: &mut Context<Self::Message>) {}

    /// Runs when the [watched](Context::watch) process has been silent for too long.
    fn on_suspicion(&self, _state: &mut Self::State, _peer: usize, _net: &mut Context<Self::Message>) {}

    /// Runs when the link to a peer comes `up` or fails, for [`Shape::Changing`](crate::network::Shape::Changing).
    fn on_link_change(&self, _state: &mut Self::State, _peer: usize, _up: bool, _net: &mut Context<Self::Message>) {}

    /// Runs when a crashed process starts again, with its state as it was. It may keep only what is on stable storage.
    fn restart(&self, state: &mut Self::State, net: &mut Context<Self::Message>) {
        self.boot(state, net);
        self.start(state, net);
    }

    /// A number that an animation writes in a process, after any id. [`SHOWN_VALUE`](Self::SHOWN_VALUE) must name it.
    fn shown_value(&self, _state: &Self::State) -> Option<u64> {
        None
    }

    /// What the monitor checks, and when the election counts as decided.
    fn safety(&self) -> Safety {
        Safety::Unique
    }

    /// For a protocol whose timers never stop: the ticks that it takes to come to rest.
    ///
    /// A trial ends when it has been decided for this long, and a fault without a time waits at least as long.
    /// Any other trial goes on until nothing is left to happen.
    fn quiet_period(&self) -> Option<u64> {
        None
    }

    /// The troubles that cannot stall it. Under any other, a mean gets no upper limit, since a rare trial may never
    /// end.
    ///
    /// By default it survives only crashes, and those only if it has [failover](Needs::with_failover).
    fn resilience(&self) -> Resilience {
        Resilience {
            quorum: Self::NEEDS.has_failover.then_some(1),
            setback: self.quiet_period().unwrap_or(0),
            ..Resilience::NONE
        }
    }

    /// Checks anything further at the end of a trial that was decided and not cut short.
    /// It reports what is wrong with [`World::report_violation`].
    fn check_final_state(&self, _states: &[Self::State], _world: &mut World) {}

    /// The values of its own measures, in the order in which it [declared](Self::declare) them, and `None` for the
    /// rest.
    ///
    /// They are taken when the first election is decided, or else when the trial ends.
    fn own_measures(&self, _states: &[Self::State]) -> [Option<u64>; 3] {
        [None; 3]
    }

    /// Whether the rules leave the named measure only one possible value.
    fn is_certain(&self, _measure: &str) -> bool {
        false
    }

    /// A statistic of the named measure, where a quick formula gives it. Times are in the unit of the delay.
    fn exact(&self, _measure: &str, _statistic: Statistic) -> Option<Exact> {
        None
    }
}
