//! Mutual exclusion by a token on a tree (Raymond 1989).
//!
//! Each site points to the neighbour on whose side the token is, and queues its neighbours' requests and its own. It
//! asks that neighbour once for the whole queue. A site that has the token and is not using it serves the head of its
//! queue, and asks for the token back if more are waiting. Site 0 has the token first.
//!
//! Links may reorder. A restarted site has forgotten its queue and where the token is, and does not recover them.
//!
//! The costs depend on the shape of the tree, and are worked out in `claims`.

mod claims;

use std::collections::VecDeque;
use std::sync::OnceLock;

use crate::error::InputError;
use crate::model::{Description, Point, Role, Scope};
use crate::network::{self, Context, Exclusion, Needs, Resilience, Setup, Shape, World};

/// The site that has the token first.
const ROOT: usize = 0;

/// Raymond's algorithm at one point.
pub struct Raymond {
    /// Each site's distance from the root, found in the first trial. It is `None` if each trial has a random tree.
    depths: Option<OnceLock<Vec<usize>>>,
    /// Whether a neighbour's request can arrive while another of its requests is queued.
    requests_may_repeat: bool,
    /// Whether the request that follows the token can come too late to stop its holder from entering again.
    reenters: bool,
    /// The measures that are the same in every trial.
    certain_measures: Vec<String>,
}

/// The variables of one site.
#[derive(Default)]
pub struct Site {
    /// The neighbour on the way to the token, or the site itself if it has the token.
    holder: usize,
    /// The neighbours that wait for the token, and the site itself if it does.
    queue: VecDeque<usize>,
    /// Whether the holder has a request from this site.
    has_asked: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Request,
    Token,
}

type Net = Context<Message>;

impl Exclusion for Raymond {
    const NAME: &str = "raymond";
    const SUMMARY: &str = "Raymond's mutual exclusion, by a token on a tree";
    const NEEDS: Needs = Needs::on(Shape::Tree);
    const TOKEN_MESSAGE: Option<&str> = Some("Token");

    type State = Site;
    type Message = Message;

    fn declare(description: &mut Description) {
        claims::declare::<Self>(description);
        description.define("H", "the harmonic number: H(N) = 1 + 1/2 + … + 1/N");
    }

    fn new(point: &Point, _: &Setup) -> Result<Self, InputError> {
        let has_fixed_tree = !point.is("topology", "random-tree");
        let is_in_lockstep = point.is("load", "high") && point.is("delay", "const");
        Ok(Self {
            depths: has_fixed_tree.then(OnceLock::new),
            requests_may_repeat: !network::is_reliable(point),
            reenters: !is_in_lockstep,
            certain_measures: certain_measures(point),
        })
    }

    fn boot(&self, site: &mut Site, restarted: bool, net: &mut Net) {
        let has_token = net.me() == ROOT && !restarted;
        site.holder = if has_token { ROOT } else { self.parent(net) };
        site.queue.clear();
        site.has_asked = false;
    }

    fn request(&self, site: &mut Site, net: &mut Net) {
        site.queue.push_back(net.me());
        site.serve_queue(net);
    }

    fn release(&self, site: &mut Site, net: &mut Net) {
        site.serve_queue(net);
    }

    fn receive(&self, site: &mut Site, from: usize, message: Message, net: &mut Net) {
        match message {
            Message::Request => self.on_request(site, from),
            Message::Token => site.holder = net.me(),
        }
        site.serve_queue(net);
    }

    fn keeps_token(&self, site: &Site, me: usize) -> bool {
        site.holder == me
    }

    fn reenters(&self) -> bool {
        self.reenters
    }

    fn is_certain(&self, measure: &str) -> bool {
        self.certain_measures.iter().any(|certain| certain == measure)
    }

    fn resilience(&self) -> Resilience {
        Resilience::ANY_DELIVERY
    }
}

impl Raymond {
    fn on_request(&self, site: &mut Site, from: usize) {
        // Duplicates would multiply if they were queued: each sends the token on a trip with another request behind it.
        let is_duplicate = self.requests_may_repeat && site.queue.contains(&from);
        if !is_duplicate {
            site.queue.push_back(from);
        }
    }

    /// The current site's neighbour that is nearest to the root.
    fn parent(&self, world: &World) -> usize {
        let neighbours = world.peers().iter().copied();
        let nearest = match &self.depths {
            Some(depths) => {
                let depths = depths.get_or_init(|| world.graph().distances(ROOT));
                neighbours.min_by_key(|&neighbour| depths[neighbour])
            }
            // In a random tree, a site's parent is its only neighbour with a lower number.
            None => neighbours.min(),
        };
        nearest.unwrap_or(ROOT)
    }
}

impl Site {
    /// Every handler ends with these two steps.
    fn serve_queue(&mut self, net: &mut Net) {
        self.assign_token(net);
        self.make_request(net);
    }

    /// If this site has the token and is not using it, gives it to the head of the queue.
    fn assign_token(&mut self, net: &mut Net) {
        if self.holder != net.me() || net.role() == Role::Inside {
            return;
        }
        let Some(next) = self.queue.pop_front() else { return };
        self.holder = next;
        self.has_asked = false;
        if next == net.me() {
            net.enter_critical_section();
        } else {
            net.send(next, Message::Token);
        }
    }

    /// If the queue waits for a token that is elsewhere, asks for it once.
    fn make_request(&mut self, net: &mut Net) {
        if self.holder != net.me() && !self.queue.is_empty() && !self.has_asked {
            self.has_asked = true;
            net.send(self.holder, Message::Request);
        }
    }
}

/// At high load the token tours the tree, and the tour is as long on one random tree as on another. So wherever a
/// claim about high load applies, its measure has only one possible value.
fn certain_measures(point: &Point) -> Vec<String> {
    if !point.is("load", "high") {
        return Vec::new();
    }
    let claims = &point.description().claims;
    claims.iter().filter(|claim| claim.scope(point) == Scope::Inside).map(|claim| claim.measure.clone()).collect()
}
