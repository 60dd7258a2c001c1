//! The trait that a mutual exclusion algorithm implements.

use std::fmt::Debug;

use crate::error::InputError;
use crate::model::{Description, Point};
use crate::network::config::needs::Needs;
use crate::network::config::resilience::Resilience;
use crate::network::config::setup::Setup;
use crate::network::sim::context::Context;

/// A mutual exclusion algorithm, as the handlers of one site. Register it as [`Exclude`](crate::network::Exclude).
///
/// A *site* is a process that can ask for the critical section. The implementing type holds the algorithm's settings at
/// one point, and all sites share it. Each site has its own [`State`](Self::State). A handler changes that state, and
/// acts through a [`Context`], which is called `net` here.
///
/// # An entry
///
/// The simulator decides when a site asks and when it leaves, by the options `--load` and `--cs-time`. The algorithm
/// decides only when it enters.
///
/// 1. The simulator makes the site's [role](crate::network::World::role) waiting, and calls [`request`](Self::request).
/// 2. Then or later, one of that site's handlers calls [`net.enter_critical_section()`](crate::network::World::enter_critical_section). Its role is now
///    inside. It is a violation if another site is inside too.
/// 3. After `--cs-time` the simulator makes its role passive again, and calls [`release`](Self::release).
///
/// A trial measures `response_time`, `messages`, `sync_delay` and `throughput` over many entries, after a warm-up. It
/// is censored if a request is never served.
///
/// The network's options may break the algorithm's assumptions, so a handler must not panic on a message that is late,
/// repeated or unexpected.
///
/// # Example
///
/// A token goes round a ring, and a site that is waiting keeps it until it has left.
///
/// ```
/// use selfstab::prelude::*;
/// use selfstab::sweep::Job;
///
/// struct Circulation;
///
/// #[derive(Clone, Debug)]
/// struct Token;
///
/// impl Exclusion for Circulation {
///     const NAME: &str = "circulation";
///     const SUMMARY: &str = "a token goes round the ring";
///     const NEEDS: Needs = Needs::on(Shape::Ring);
///     const TOKEN_MESSAGE: Option<&str> = Some("Token");
///
///     type State = ();
///     type Message = Token;
///
///     fn new(_point: &Point, _setup: &Setup) -> Result<Self, InputError> {
///         Ok(Self)
///     }
///
///     fn boot(&self, _state: &mut (), restarted: bool, net: &mut Context<Token>) {
///         if net.me() == 0 && !restarted {
///             net.send_to_successor(Token);
///         }
///     }
///
///     fn request(&self, _state: &mut (), _net: &mut Context<Token>) {
///         // The token comes by unasked.
///     }
///
///     fn receive(&self, _state: &mut (), _from: usize, token: Token, net: &mut Context<Token>) {
///         if net.role() == Role::Waiting {
///             net.enter_critical_section();
///         } else {
///             net.send_to_successor(token);
///         }
///     }
///
///     fn release(&self, _state: &mut (), net: &mut Context<Token>) {
///         net.send_to_successor(Token);
///     }
/// }
///
/// let registry = Registry::default().with::<Exclude<Circulation>>();
/// let jobs = Job::parse(&registry, "circulation --n 5 --load high --trials 100")?;
/// let rows = jobs[0].run(&Default::default())?;
///
/// // At high load every site is waiting, so each hop of the token leads to an entry.
/// let messages = rows.iter().find(|row| row.measure == "messages").unwrap();
/// assert_eq!(messages.mean(), Some(1.0));
/// assert_eq!(messages.violations, Some(0));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub trait Exclusion: Sized + Send + Sync + 'static {
    /// Its name on the command line.
    const NAME: &'static str;
    /// What it is, in a line.
    const SUMMARY: &'static str;
    /// What it asks of the network. Whatever this says, sites have timers, and their numbers serve as ids.
    const NEEDS: Needs;
    /// If it has a token: the word with which the `Debug` form of the token's message begins.
    ///
    /// An animation then shows the token in those messages, at a site that is inside, and at one that
    /// [keeps](Self::keeps_token) it.
    const TOKEN_MESSAGE: Option<&'static str> = None;

    /// The variables of one site.
    type State: Default + Send;
    /// What sites send. A trace shows its `Debug` form.
    type Message: Clone + Debug + Send;

    /// Adds its own parameters and claims to the declaration. [`Textbook`](crate::network::Textbook) makes the usual
    /// claims.
    ///
    /// The declaration has the size and the measures already. The other parameters are added afterwards.
    fn declare(_description: &mut Description) {}

    /// Reads and checks its own parameters at one point. `setup` is the network there.
    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError>;

    /// Gives a process its first state: at the start, or when it has `restarted` after a crash and so has no token.
    ///
    /// `state` may be left over from an earlier trial, so all of it must be set here.
    fn boot(&self, state: &mut Self::State, restarted: bool, net: &mut Context<Self::Message>);

    /// Runs when the site wants the critical section.
    fn request(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when the site has left the critical section.
    fn release(&self, state: &mut Self::State, net: &mut Context<Self::Message>);

    /// Runs when a message arrives.
    fn receive(&self, state: &mut Self::State, from: usize, message: Self::Message, net: &mut Context<Self::Message>);

    /// Runs when a [timer](Context::set_timer) fires.
    fn on_timer(&self, _state: &mut Self::State, _timer: usize, _net: &mut Context<Self::Message>) {}

    /// Whether the site with the number `me` has the token, although it is not inside. Only an animation asks.
    fn keeps_token(&self, _state: &Self::State, _me: usize) -> bool {
        false
    }

    /// The ticks that it takes to come to rest after an exit, which by default are four longest delays.
    ///
    /// At low load, the pause from an exit to the next request is uniform between one and two quiet periods.
    /// So is the wait before a fault that has no time.
    fn quiet_period(&self) -> Option<u64> {
        None
    }

    /// The troubles that cannot stall it. Under any other, a mean gets no upper limit, since a rare trial may never
    /// end.
    fn resilience(&self) -> Resilience {
        Resilience::NONE
    }

    /// Whether a site can enter again and again before it hears of a request, so that trials must be longer.
    fn reenters(&self) -> bool {
        false
    }

    /// Whether the rules leave the named measure only one possible value, though delays or requests are random.
    fn is_certain(&self, _measure: &str) -> bool {
        false
    }
}
