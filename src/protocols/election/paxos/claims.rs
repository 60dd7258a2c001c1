//! What is known of Paxos.

use super::BALLOTS;
use crate::model::Relation::Equals;
use crate::model::{Assertion, Claim, Description, Exact, Formula, Point, TIME};
use crate::network;
use crate::stats::Law;

/// A lone proposer with a fixed delay, so that every answer is sent before it has a majority.
pub struct Unopposed {
    others: f64,
    delay: f64,
}

impl Unopposed {
    pub fn at(point: &Point) -> Option<Self> {
        let delay = network::constant_delay(point)?;
        // Less patience than the default may let an acceptor begin a ballot of its own.
        let is_patient = point.get("patience").is_none() || point.number("patience").to_f64() >= 4.0 * delay;
        (network::is_calm(point) && point.whole("crashed") == 0 && network::starter_count(point) == 1 && is_patient)
            .then_some(Self { others: point.n() as f64 - 1.0, delay })
    }

    pub fn value(&self, measure: &str) -> Option<Exact> {
        match measure {
            TIME => Some(Exact::sure(4.0).times(self.delay)),
            "messages" => Some(Exact::sure(4.0 * self.others)),
            BALLOTS => Some(Exact::sure(1.0)),
            _ => None,
        }
    }
}

pub fn declare(description: &mut Description) {
    let unopposed = |id, statement, formula| {
        Claim::new(id, statement, "derived", Assertion::Mean(Equals, formula))
            .only_if(|point| Unopposed::at(point).is_some())
    };
    let messages = Formula::new(4.0, "(N − 1)", |point| point.n() as f64 - 1.0);
    description.claims = vec![
        unopposed("paxos-time", "Lone proposer: time", Formula::new(4.0, "delays", network::mean_delay)),
        unopposed("paxos-messages", "Lone proposer: messages", messages).about("messages"),
    ];
    description.measures[1].growth = |point| Unopposed::at(point).map(|_| Law::Linear.into());
}
