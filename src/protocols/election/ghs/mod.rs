//! Election by building the minimum spanning tree (Gallager, Humblet, Spira 1983).
//!
//! A *fragment* is a part of the tree that is already built, and its links are *branches*. Each process begins as a
//! fragment of level 0. A fragment finds its lightest outgoing link, and connects over it. If the fragment at the other
//! end has a higher level, that one absorbs it. Two fragments of one level that choose the same link merge into one of
//! the next level, and that link becomes its *core*, which also names it. When no outgoing link is left, the end of the
//! core with the greater id has won.
//!
//! The algorithm needs links that keep their order and deliver each message once.
//!
//! - [`message`] has what the processes send.
//! - [`process`] has the rules.
//! - [`kruskal`] checks the tree of each trial.
//! - [`claims`] has the published bounds.

mod claims;
mod kruskal;
mod message;
mod process;

use self::claims::LEVEL;
use self::message::{Message, Net};
use self::process::Process;
use crate::error::InputError;
use crate::model::{Description, Measure, Point};
use crate::network::{Election, Needs, Setup, Shape, World};

/// Gallager-Humblet-Spira, which has no parameters of its own.
pub struct Ghs;

impl Election for Ghs {
    const NAME: &str = "ghs";
    const SUMMARY: &str = "Gallager, Humblet and Spira's election by a minimum spanning tree";
    const NEEDS: Needs = Needs::on(Shape::Connected);

    type State = Process;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.measures.push(Measure::new(LEVEL, "the level of the last fragment"));
        description.claims = claims::all();
        description.define("m", "the number of links");
    }

    fn new(point: &Point, setup: &Setup) -> Result<Self, InputError> {
        // Random weights must not silently replace those that a graph file was meant to give.
        if let Some(problem) = setup.why_unweighted() {
            return Err(InputError::setting("topology", point.value("topology").typed(), problem));
        }
        Ok(Self)
    }

    fn boot(&self, process: &mut Process, _: &mut Net) {
        process.reset();
    }

    fn start(&self, process: &mut Process, net: &mut Net) {
        process.wake_up(net);
    }

    fn receive(&self, process: &mut Process, from: usize, message: Message, net: &mut Net) {
        process.wake_up(net);
        if let Some(port) = net.graph().port(net.me(), from) {
            process.receive(port, message, net);
        }
    }

    fn check_final_state(&self, processes: &[Process], world: &mut World) {
        if !kruskal::is_minimum_spanning_tree(world, |process, port| processes[process].is_branch(port)) {
            world.report_violation("the branches are not the minimum spanning tree");
        }
    }

    fn own_measures(&self, processes: &[Process]) -> [Option<u64>; 3] {
        let last_level = processes.iter().map(|process| u64::from(process.level())).max();
        [last_level, None, None]
    }
}
