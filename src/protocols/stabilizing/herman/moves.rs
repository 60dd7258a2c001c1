//! Counting the passes of tokens, which no leap can do.

use crate::model::{Block, Kernel, Outcome, Tallies, Worker};
use crate::tokens::{Configuration, Motion, Start, walk};

/// Follows the tokens alone, move by move. It does not serve a biased `bit`.
pub struct Counting<'a> {
    pub n: u32,
    pub motion: Motion,
    pub start: &'a Start,
}

impl Kernel for Counting<'_> {
    fn worker(&self) -> Worker<'_> {
        let (mut ring, mut positions) = (Configuration::default(), Vec::new());
        Box::new(move |block: &Block<'_>, tallies: &mut Tallies| {
            for (_, mut trial) in block.trials(tallies.cut()) {
                self.start.draw(self.n, &mut trial.rng, &mut ring);
                positions.clear();
                positions.extend(ring.tokens.iter().copied().map(u64::from));
                let walk = match self.motion {
                    Motion::Pass(r) | Motion::Bit(r) => {
                        let coin = r.coin();
                        walk::in_steps(&mut positions, self.n.into(), &mut trial, |_, _, rng| coin.toss(rng))
                    }
                    Motion::Continuous(ticks) => {
                        walk::in_continuous_time(&mut positions, self.n.into(), ticks, &mut trial)
                    }
                };
                tallies.record(Outcome::settled([walk.time, walk.moves]).censored_if(!walk.stable));
            }
        })
    }
}
