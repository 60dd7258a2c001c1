//! Election by building the minimum spanning tree (Gallager, Humblet, Spira 1983).
//!
//! Each process begins as a fragment of level 0. A fragment finds its lightest outgoing link and connects over it.
//! One of a higher level absorbs it; two of one level that choose the same link merge into one of the next level,
//! with that link as its core and its name. When no outgoing link is left, the core's end with the greater id has won.
//!
//! It needs links that keep their order and deliver each message once.

mod claims;
mod kruskal;
mod process;

use crate::error::InputError;
use crate::model::{Description, Measure, Point};
use crate::network::{Context, Election, Needs, Setup, Shape, World};
use process::{Message, Process};

/// Gallager-Humblet-Spira, which has no parameters of its own.
pub struct Ghs;

impl Election for Ghs {
    const NAME: &str = "ghs";
    const SUMMARY: &str = "Gallager, Humblet and Spira's election by a minimum spanning tree";
    const NEEDS: Needs = Needs::on(Shape::Connected);

    type State = Process;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.measures.push(Measure::new("level", "the level of the last fragment"));
        description.claims = claims::published();
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        match setup.weight_doubt() {
            Some(doubt) => Err(InputError::setting("topology", point.value("topology").typed(), doubt)),
            None => Ok(Self),
        }
    }

    fn boot(&self, process: &mut Process, _: &mut Context<Message>) {
        process.forget();
    }

    fn start(&self, process: &mut Process, net: &mut Context<Message>) {
        process.wake(net);
    }

    fn receive(&self, process: &mut Process, from: usize, message: Message, net: &mut Context<Message>) {
        process.wake(net);
        if let Some(port) = net.graph().port(net.me(), from) {
            process.receive(port, message, net);
        }
    }

    fn check(&self, processes: &[Process], world: &mut World) {
        if !kruskal::agrees(world, |process, port| processes[process].is_branch(port)) {
            world.violate("the branches are not the minimum spanning tree");
        }
    }

    fn count(&self, processes: &[Process]) -> [Option<u64>; 3] {
        [processes.iter().map(|process| u64::from(process.level)).max(), None, None]
    }
}
