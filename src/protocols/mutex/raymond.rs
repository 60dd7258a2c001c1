//! Raymond's mutual exclusion on a tree (1989).
//!
//! Each site points to the neighbour on whose side the token is, and queues the requests of its neighbours and its
//! own. It asks that neighbour once for the whole queue. A site that has the token and is not using it serves the head
//! of its queue, and asks for the token back if more are waiting. Site 0 has the token first.
//!
//! Links may reorder. A restarted site has forgotten its queue and where the token is, and does not recover them.

use std::collections::VecDeque;
use std::sync::OnceLock;

use self::Message::{Request, Token};
use super::handover::sharpened;
use crate::error::InputError;
use crate::model::{Claim, Description, Point, Role, Scope};
use crate::network::{self, Context, Exclusion, Needs, Resilience, Setup, Shape, Symbols, Textbook, World};
use crate::numerics::harmonic;
use crate::stats::{Growth, Law};

const ROOT: usize = 0;

/// Raymond's algorithm at one point.
pub struct Raymond {
    /// Each site's hops from the root, unless each trial has its own tree.
    depths: Option<OnceLock<Vec<usize>>>,
    /// Whether a neighbour's request can arrive while another of its requests is queued.
    may_repeat: bool,
    /// Whether the request that follows the token can come too late to stop its holder from entering again.
    reenters: bool,
    /// The measures that are the same in every trial.
    certain: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request,
    Token,
}

#[derive(Default)]
pub struct Site {
    /// The neighbour on the way to the token, or the site itself.
    holder: usize,
    queue: VecDeque<usize>,
    /// Whether the holder has a request from this site.
    asked: bool,
}

impl Site {
    /// Hands the token on if it can, and then asks for it if it must. Every handler ends with this.
    fn serve(&mut self, net: &mut Context<Message>) {
        let me = net.me();
        if self.holder == me
            && net.role() != Role::Inside
            && let Some(next) = self.queue.pop_front()
        {
            (self.holder, self.asked) = (next, false);
            if next == me { net.enter() } else { net.send(next, Token) }
        }
        if self.holder != me && !self.queue.is_empty() && !self.asked {
            self.asked = true;
            net.send(self.holder, Request);
        }
    }
}

impl Raymond {
    /// The neighbour that is nearest to the root. In a random tree it is the only one with a lower number.
    fn parent(&self, world: &World) -> usize {
        let depths = self.depths.as_ref().map(|depths| depths.get_or_init(|| world.graph().distances(ROOT)));
        let depth = |&peer: &usize| depths.map_or(peer, |depths| depths[peer]);
        world.peers().iter().copied().min_by_key(depth).unwrap_or(ROOT)
    }
}

impl Exclusion for Raymond {
    const NAME: &str = "raymond";
    const SUMMARY: &str = "Raymond's mutual exclusion, by a token on a tree";
    const NEEDS: Needs = Needs::on(Shape::Tree);

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        description.claims = low_load_claims().into_iter().flatten().chain(high_load_claims()).collect();
        description.measures[0].growth = |point| growth(point, Law::Linear);
        description.measures[1].growth = |point| growth(point, Law::Bounded);
        description.measures[2].growth = |point| growth(point, Law::Bounded).filter(|_| point.is("load", "high"));
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        // The tour of a saturated token is as long on one random tree as on another.
        let is_toured = |claim: &&Claim| point.is("load", "high") && claim.scope(point) == Scope::Inside;
        let certain = point.description().claims.iter().filter(is_toured).map(|claim| claim.measure.clone()).collect();
        let depths = (!point.is("topology", "random-tree")).then(OnceLock::new);
        let reenters = !(point.is("load", "high") && point.is("delay", "const"));
        Ok(Self { depths, reenters, may_repeat: !network::is_reliable(point), certain })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Context<Message>) {
        site.holder = if net.me() == ROOT && !restarted { ROOT } else { self.parent(net) };
        site.queue.clear();
        site.asked = false;
    }

    fn request(&self, site: &mut Site, net: &mut Context<Message>) {
        site.queue.push_back(net.me());
        site.serve(net);
    }

    fn release(&self, site: &mut Site, net: &mut Context<Message>) {
        site.serve(net);
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Context<Message>) {
        match message {
            // Queued twice, duplicates would breed: each sends the token on a trip with another request behind it.
            Request if self.may_repeat && site.queue.contains(&from) => {}
            Request => site.queue.push_back(from),
            Token => site.holder = net.me(),
        }
        site.serve(net);
    }

    fn reenters(&self) -> bool {
        self.reenters
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.certain.iter().any(|certain| certain == measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}

/// In a round of N entries the token crosses each link once each way, and so does a request.
fn high_load_claims() -> [Claim; 4] {
    fn round(at: Symbols) -> f64 {
        2.0 * (at.n - 1.0) * at.t + at.n * at.e
    }
    let derived = Textbook::of::<Raymond>("derived");
    [
        sharpened(derived.high("messages", "4(N − 1)/N", |at| 4.0 * (at.n - 1.0) / at.n), "about 4"),
        sharpened(derived.high("sync_delay", "2T(N − 1)/N", |at| 2.0 * at.t * (at.n - 1.0) / at.n), "(T log N)/2"),
        derived.high("response_time", "2(N − 1)T + NE", round),
        derived.high("throughput", "N/(2(N − 1)T + NE)", |at| at.n / round(at)),
    ]
}

/// A request goes from a random site to the one that entered last, and the token comes back the same way.
fn low_load_claims() -> [[Claim; 2]; 4] {
    type Value = fn(Symbols) -> f64;
    let on = |topology: &'static str, hops: &str, messages: Value, response_time: Value| {
        let derived = Textbook::of::<Raymond>("derived");
        let response_time = derived.low("response_time", &format!("T·{hops} + E"), response_time);
        [("O(log N)", derived.low("messages", hops, messages)), ("T log N + E", response_time)].map(
            |(wording, mut claim)| {
                claim.id += &format!("-{topology}");
                claim.statement += &format!(" on a {}", topology.replace('-', " "));
                sharpened(claim, wording).only_if(move |point| point.is("topology", topology))
            },
        )
    };
    [
        on("line", "2(N² − 1)/(3N)", line_trip, |at| at.t * line_trip(at) + at.e),
        on("star", "4(N − 1)²/N²", star_trip, |at| at.t * star_trip(at) + at.e),
        on("tree", "2(mean distance)", binary_tree_trip, |at| at.t * binary_tree_trip(at) + at.e),
        on("random-tree", "(4(N + 1)H(N)/N − 8)", random_tree_trip, |at| at.t * random_tree_trip(at) + at.e),
    ]
}

/// The mean hops there and back between two random sites, which may be the same.
fn line_trip(Symbols { n, .. }: Symbols) -> f64 {
    2.0 * (n * n - 1.0) / (3.0 * n)
}

fn star_trip(Symbols { n, .. }: Symbols) -> f64 {
    4.0 * (n - 1.0) * (n - 1.0) / (n * n)
}

/// The link above a subtree of s sites lies between 2s(N − s) of the N² pairs.
fn binary_tree_trip(Symbols { n, .. }: Symbols) -> f64 {
    let mut sizes = vec![1.0; n as usize];
    (1..sizes.len()).rev().for_each(|site| sizes[(site - 1) / 2] += sizes[site]);
    sizes.iter().map(|size| 4.0 * size * (n - size)).sum::<f64>() / (n * n)
}

fn random_tree_trip(Symbols { n, .. }: Symbols) -> f64 {
    4.0 * (n + 1.0) * harmonic(n) / n - 8.0
}

/// That of a measure which follows the distances in the tree at low load, and a law of its own when `saturated`.
fn growth(point: &Point, saturated: Law) -> Option<Growth> {
    match (point.value("load").name(), point.value("topology").name()) {
        _ if !network::is_faultless(point) => None,
        ("high", _) => point.is("delay", "const").then(|| saturated.into()),
        ("low", "line") => Some(Growth::in_whole_powers(Law::Linear)),
        ("low", "star") => Some(Growth::in_whole_powers(Law::Bounded)),
        ("low", "tree" | "random-tree") => {
            Some(Growth::new(Law::Log, &[Law::Bounded, Law::power(-1.0).times_log(1.0), Law::power(-1.0)]))
        }
        _ => None,
    }
}
