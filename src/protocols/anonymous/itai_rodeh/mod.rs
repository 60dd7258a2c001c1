//! Itai and Rodeh's elections on an anonymous one-way ring whose size N all processes know.
//!
//! All processes start together as candidates. In each round the candidates make random choices and send them round
//! the ring, and what they learn makes some of them give up and only relay from then on. A trial ends when one process
//! knows that it has won. Links keep their order, every hop is a message, and no announcement follows.
//!
//! | file | what it has |
//! | --- | --- |
//! | `declaration`, `claims`, `growth` | The parameters and measures, the published results, and the laws to fit. |
//! | `variant` | The variants, which differ in how a round thins the candidates out. |
//! | `max_id`, `coin` | The rules that run on the message simulator. `simulated` has what they share. |
//! | `volunteer`, `unique_id` | The rules that run in lockstep. `lockstep` has what they share. |
//! | `kernels` | Fast sampling on the synchronous ring, a whole round at a time. |
//! | `exact` | The exact distribution of the rounds, and the mean of the messages. |

mod claims;
mod coin;
mod declaration;
mod exact;
mod growth;
mod kernels;
mod lockstep;
mod max_id;
mod simulated;
mod unique_id;
mod variant;
mod volunteer;

use self::coin::CoinElection;
use self::declaration::{MESSAGES_INDEX, ROUNDS_INDEX, TIME_INDEX};
use self::exact::Solution;
use self::kernels::{MaxIdKernel, UniqueIdKernel, VolunteerKernel};
use self::max_id::MaxIdElection;
use self::unique_id::UniqueId;
use self::variant::Variant;
use crate::error::{Error, InputError, Result};
use crate::model::{
    Cancel, Description, Exact, Kernel, Number, Observer, Outcome, Point, Protocol, Reach, SIZE, Statistic, Trial,
};
use crate::network::{self, Delay, Elect, ElectionScratch};

/// The simulator reports time, messages and rounds, and the declaration has them in the reverse order.
const FROM_SIMULATOR_ORDER: [usize; 3] = [2, 1, 0];

/// An Itai-Rodeh election at one point.
pub struct ItaiRodeh {
    n: u32,
    variant: Variant,
    /// Whether every hop takes one step, and not a random delay.
    is_synchronous: bool,
    /// Whether the network is as the protocol assumes: without faults, and with links that keep their order.
    is_sound: bool,
    rules: Rules,
}

/// What runs a plain trial.
enum Rules {
    /// `max-id` and both of Fokkink and Pang's variants.
    MaxId(Elect<MaxIdElection>),
    Coin(Elect<CoinElection>),
    Volunteer,
    UniqueId(UniqueId),
}

/// The working memory of a plain trial, with a field for each kind of rules.
#[derive(Default)]
pub struct Scratch {
    max_id: ElectionScratch<MaxIdElection>,
    coin: ElectionScratch<CoinElection>,
    volunteer: volunteer::Candidates,
    unique_id: Vec<unique_id::Draw>,
}

impl Protocol for ItaiRodeh {
    type Scratch = Scratch;

    fn describe() -> Description {
        declaration::description()
    }

    fn new(point: &Point) -> Result<Self, InputError> {
        validate_size(point)?;
        let variant = Variant::of(point);
        let rules = match variant {
            Variant::MaxId { .. } | Variant::FokkinkPangB => Rules::MaxId(Elect::new(point)?),
            Variant::Coin => Rules::Coin(Elect::new(point)?),
            Variant::Volunteer => Rules::Volunteer,
            Variant::UniqueId(election) => Rules::UniqueId(election),
        };
        let delay = point.get("delay").map(Delay::new).transpose()?;
        Ok(Self {
            n: point.n() as u32,
            variant,
            is_synchronous: delay.is_none(),
            is_sound: network::is_faultless_and_fifo(point),
            rules,
        })
    }

    fn trial<O: Observer>(&self, scratch: &mut Scratch, trial: &mut Trial<'_, O>) -> Outcome {
        match &self.rules {
            Rules::MaxId(election) => election.trial(&mut scratch.max_id, trial).reordered(FROM_SIMULATOR_ORDER),
            Rules::Coin(election) => election.trial(&mut scratch.coin, trial).reordered(FROM_SIMULATOR_ORDER),
            Rules::Volunteer => volunteer::elect(self.n.into(), &mut scratch.volunteer, trial),
            Rules::UniqueId(election) => election.elect(&mut scratch.unique_id, trial),
        }
    }

    fn kernel(&self) -> Option<Box<dyn Kernel + '_>> {
        match self.variant {
            Variant::MaxId { ids } if self.is_synchronous => Some(Box::new(MaxIdKernel::new(self.n.into(), ids))),
            Variant::Volunteer => Some(Box::new(VolunteerKernel::new(self.n.into()))),
            Variant::UniqueId(election) => Some(Box::new(UniqueIdKernel::new(election))),
            Variant::MaxId { .. } | Variant::FokkinkPangB | Variant::Coin => None,
        }
    }

    fn block_size(&self) -> usize {
        let n = self.n as usize;
        match self.variant {
            Variant::MaxId { .. } if self.is_synchronous => (1 << 17) / n,
            Variant::MaxId { .. } | Variant::FokkinkPangB => (1 << 13) / n,
            Variant::Coin => (1 << 11) / n,
            Variant::Volunteer => 1 << 14,
            Variant::UniqueId(election) => election.block_size(),
        }
    }

    fn ticks_per_unit(&self, index: usize) -> [Number; 2] {
        match &self.rules {
            Rules::MaxId(election) => election.ticks_per_unit(index),
            Rules::Coin(election) => election.ticks_per_unit(index),
            Rules::Volunteer | Rules::UniqueId(_) => [Number::ONE; 2],
        }
    }

    fn tail_scale(&self, index: usize) -> f64 {
        match &self.rules {
            Rules::MaxId(election) => election.tail_scale(index),
            Rules::Coin(election) => election.tail_scale(index),
            Rules::Volunteer | Rules::UniqueId(_) => 0.0,
        }
    }

    fn is_monitored(&self) -> bool {
        !self.is_synchronous
    }

    fn reach(&self, index: usize, statistic: Statistic) -> Reach {
        if !self.is_sound {
            return Err("nothing is known of a ring that loses, repeats or reorders messages, or has faults".to_owned());
        }
        if index == MESSAGES_INDEX && statistic != Statistic::Mean && self.per_round(index).is_none() {
            return Err("only the mean of the messages is known".to_owned());
        }
        if index == TIME_INDEX && !self.is_synchronous {
            return Err("time is known only on the synchronous ring".to_owned());
        }
        Solution::reach(self.variant, self.n.into(), statistic)
    }

    fn exact(&self, index: usize, statistics: &[Statistic], cancel: &Cancel) -> Result<Vec<Exact>> {
        let solution = Solution::new(self.variant, self.n.into(), cancel).ok_or(Error::Interrupted)?;
        let Some(per_round) = self.per_round(index) else {
            return Ok(solution.mean_messages().into_iter().collect());
        };
        Ok(statistics.iter().filter_map(|&statistic| solution.of_rounds_times(per_round, statistic)).collect())
    }
}

impl ItaiRodeh {
    /// How much each round adds to the measure at `index`, if that is always the same.
    fn per_round(&self, index: usize) -> Option<f64> {
        let n = f64::from(self.n);
        match (index, self.variant) {
            (ROUNDS_INDEX, _) => Some(1.0),
            // Each link carries a bit and a counter.
            (MESSAGES_INDEX, Variant::Coin) => Some(2.0 * n),
            // Each link carries every id.
            (MESSAGES_INDEX, Variant::UniqueId(_)) => Some(n * n),
            (TIME_INDEX, _) if self.is_synchronous => Some(n),
            _ => None,
        }
    }
}

/// Refuses a ring that is too large for the simulator, unless the variant is `volunteer`.
fn validate_size(point: &Point) -> Result<(), InputError> {
    let variant = point.value("variant").name();
    if variant != "volunteer"
        && let Err(problem) = declaration::NEEDS.size_parameter().domain.admit(Number::whole(point.n()))
    {
        let message = format!("with variant {variant} {problem}, or variant volunteer");
        return Err(InputError::setting(SIZE, point.n(), message));
    }
    Ok(())
}
